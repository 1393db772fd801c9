"""The expressions and templates of workflows, parsed with their offsets in the file."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from teamlint.findings import Span
from teamlint.syntax.nodes import Node
from teamlint.wording import listed, quote, suggestion

FUNCTIONS = ("length", "any", "all", "filter")
ORDERINGS = ("<", "<=", ">", ">=")
EQUALITIES = ("==", "!=")
MAX_DEPTH = 100

_TAIL = r"(?:\.[A-Za-z0-9_-]++|\[(?:0|[1-9][0-9]*+)\])*+"
_TOKEN = re.compile(
    r"(?P<string>'(?:[^']|'')*+')|(?P<number>-?[0-9]++(?:\.[0-9]++)?)"
    rf"|(?P<word>[A-Za-z_][A-Za-z0-9_-]*+{_TAIL})"
    rf"|(?P<element>\.(?:(?:[A-Za-z0-9_-]++|\[(?:0|[1-9][0-9]*+)\]){_TAIL})?)"
    r"|(?P<symbol>[=!<>]=|&&|\|\||[!<>()\[\],])|(?P<bad>\S)"
)
_PART = re.compile(r"\[[0-9]+\]|[A-Za-z0-9_-]+")
_CONSTANTS = {"true": "boolean", "false": "boolean", "null": "null"}
_NO_ARITHMETIC = "Expressions have no arithmetic. Work the value out in a command step."
_ADVICE = {
    '"': "Put strings in single quotes.",
    "'": "Close the string. Inside it, write `''` for a quote.",
    **dict.fromkeys(("{", "}", "$"), "Write the expression bare, with no `{{ }}` around it or inside it."),
    "=": "Compare with `==`.",
    "|": "Write `||` for “or”. There are no filters.",
    **dict.fromkeys(("&", "and"), "Write `&&`."),
    "or": "Write `||`.",
    "not": "Write `!`.",
    "!": "Put the negation in parentheses, as in `a == (!b)`.",
    **dict.fromkeys("+-*/%", _NO_ARITHMETIC),
    **dict.fromkeys(EQUALITIES + ORDERINGS, "A comparison takes two values. Join several with `&&`."),
}


class Token(NamedTuple):
    kind: str  # a group of `_TOKEN`, or `end`
    text: str
    start: int
    end: int


class Part(NamedTuple):
    """One name or `[index]` of a path."""

    text: str
    start: int
    end: int

    @property
    def is_index(self) -> bool:
        return self.text.startswith("[")


class Expression(NamedTuple):
    """A node of a parsed expression. `kind` is `path`, `element`, a literal's type, an operator or a function."""

    kind: str
    start: int
    end: int
    value: str = ""  # a literal's text, without quotes
    operands: tuple["Expression", ...] = ()
    parts: tuple[Part, ...] = ()

    def walk(self) -> Iterator["Expression"]:
        pending = [self]
        while pending:
            yield (expression := pending.pop())
            pending += reversed(expression.operands)


class BadExpression(Exception):
    def __init__(self, start: int, end: int, message: str, help: str) -> None:
        self.start, self.end, self.message, self.help = start, end, message, help


def tokens(text: str, start: int, end: int) -> Iterator[Token]:
    for found in _TOKEN.finditer(text, start, end):
        yield Token(found.lastgroup or "bad", found[0], *found.span())


def parse(text: str, start: int, end: int) -> Expression:
    """Raises `BadExpression`. What the paths name is left to the caller."""
    return _Parser(text, start, end).whole()


class _Parser:
    def __init__(self, text: str, start: int, end: int) -> None:
        self._tokens = tokens(text, start, end)
        self._last = self._next = Token("end", "", start, start)
        self._open_calls = 0  # those that bind `.`
        self._take()

    def whole(self) -> Expression:
        if self._next.kind == "end":
            help = "Write one, or remove the key."
            raise BadExpression(self._next.start, self._next.end, "the expression is empty", help)
        expression = self._chain("||", 0)
        if self._next.kind != "end":
            raise self._unexpected("an operator")
        return expression

    def _take(self) -> Token:
        self._last = self._next
        self._next = next(self._tokens, None) or self._last._replace(kind="end", text="")
        return self._last

    def _expect(self, symbol: str, help: str = "") -> Token:
        if self._next.text != symbol:
            raise self._unexpected(quote(symbol), help)
        return self._take()

    def _unexpected(self, wanted: str, help: str = "") -> BadExpression:
        token = self._next
        if token.kind == "end":
            message = f"the expression ends where {wanted} should follow"
        else:
            message = f"the expression has {quote(token.text)} where {wanted} should be"
        if token.text == "[" and self._last.kind in ("word", "element"):
            help = "An index is a whole number with no leading zero, as in `[0]`. Read a field as `.name`."
        help = help or _ADVICE.get(token.text, f"Add {wanted}, or remove what is left over.")
        return BadExpression(token.start, token.end, message, help)

    def _chain(self, operator: str, depth: int) -> Expression:
        operands: list[Expression] = []
        while not operands or (self._next.text == operator and self._take()):
            deeper = depth + len(operands)
            operands.append(self._chain("&&", deeper) if operator == "||" else self._negation(deeper + 1))
        return operands[0] if len(operands) == 1 else _joined(operator, *operands)

    def _negation(self, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            message = f"the expression nests or chains more than {MAX_DEPTH} levels deep"
            raise BadExpression(self._next.start, self._next.end, message, "Split it between steps.")
        if self._next.text != "!":
            return self._relation(EQUALITIES, depth)
        start = self._take().start
        operand = self._negation(depth + 1)
        return Expression("!", start, operand.end, operands=(operand,))

    def _relation(self, operators: tuple[str, ...], depth: int) -> Expression:
        is_outer = operators is EQUALITIES
        left = self._relation(ORDERINGS, depth) if is_outer else self._value(depth)
        if self._next.text not in operators:
            return left
        operator = self._take().text
        return _joined(operator, left, self._relation(ORDERINGS, depth) if is_outer else self._value(depth))

    def _value(self, depth: int) -> Expression:
        if self._next.kind in ("end", "bad", "symbol") and self._next.text not in ("(", "["):
            raise self._unexpected("a value")
        kind, text, start, end = token = self._take()
        if kind == "string":
            return Expression(kind, start, end, text[1:-1].replace("''", "'"))
        if kind == "number" or text in _CONSTANTS:
            return Expression(_CONSTANTS.get(text, kind), start, end, text)
        if text == "[":
            return Expression("array", start, self._expect("]", "The only list that can be written is `[]`.").end)
        if text == "(":
            inner = self._chain("||", depth)
            self._expect(")")
            return inner
        if text == "not":
            raise BadExpression(start, end, "`not` is not an operator", _ADVICE[text])
        if kind == "word" and self._next.text == "(":
            return self._call(token, depth)
        if kind == "element" and text[1:].isdigit():
            raise BadExpression(start, end, f"{quote(text)} is not a number", f"Write {quote('0' + text)}.")
        if kind == "element" and not self._open_calls:
            message = f"{quote(text)} means an element of a list, but there is none here"
            raise BadExpression(start, end, message, "Use it in the second argument of `any`, `all` or `filter`.")
        parts = tuple(Part(found[0], start + found.start(), start + found.end()) for found in _PART.finditer(text))
        return Expression("path" if kind == "word" else kind, start, end, text, parts=parts)

    def _call(self, name: Token, depth: int) -> Expression:
        if name.text not in FUNCTIONS:
            help = suggestion(name.text, FUNCTIONS, f"The functions are {listed(FUNCTIONS)}.")
            raise BadExpression(name.start, name.end, f"there is no function {quote(name.text)}", help)
        self._take()
        operands = [self._chain("||", depth)]
        if name.text != "length":
            self._expect(",", f"Give it a list and a condition, as in `{name.text}(list, .size > 0)`.")
            self._open_calls += 1
            operands.append(self._chain("||", depth))
            self._open_calls -= 1
        return Expression(name.text, name.start, self._expect(")").end, operands=tuple(operands))


def _joined(operator: str, *operands: Expression) -> Expression:
    return Expression(operator, operands[0].start, operands[-1].end, operands=operands)


def is_always_false(expression: Expression) -> bool:
    """Whether it reads no path and comes out false."""
    if any(each.kind == "path" for each in expression.walk()):
        return False
    return not _is_true(_constant(expression))


def _is_true(value: object) -> bool:
    return value == () or bool(value)


def _constant(expression: Expression) -> object:
    """Without a path, the only list is the empty one, so no function looks at an element."""
    kind, text = expression.kind, expression.value
    fixed = {"string": text, "boolean": text == "true", "array": (), "filter": (), "length": 0.0, "all": True}
    if kind in fixed or kind in ("any", "null", "element"):
        return fixed.get(kind, False if kind == "any" else None)
    if kind == "number":
        return float(text)
    values = list(map(_constant, expression.operands))
    if kind in ("!", "&&", "||"):
        truths = list(map(_is_true, values))
        return all(truths) if kind == "&&" else any(truths) != (kind == "!")
    left, right = values
    if kind in EQUALITIES:
        return (type(left) is type(right) and left == right) == (kind == "==")
    if not (isinstance(left, float) and isinstance(right, float)):
        return False
    return {"<": left < right, "<=": left <= right, ">": left > right, ">=": left >= right}[kind]


_ROOT = re.compile(r"\s*+(?:(?:inputs|steps|with|run)\.|(?P<item>item)(?![A-Za-z0-9_-]))")
_STEP_READ = re.compile(r"steps?\.[A-Za-z0-9_-]++\.(?:outcome|end|outputs|passes|results|choice|note)(?![\w-])")


class Braces(NamedTuple):
    """The offsets of what stands between `{{` and `}}`."""

    start: int
    end: int
    is_template: bool


def scan(text: str, *, has_item: bool, honours_escapes: bool = True) -> Iterator[Braces]:
    """Every pair of double braces that is not escaped. A command has no escapes."""
    offset = 0
    for piece in text.split("\\{{") if honours_escapes else [text]:
        close = 0
        while (first := piece.find("{{", close)) >= 0 and (close := piece.find("}}", first + 2)) >= 0:
            start = piece.rfind("{{", first, close) + 2
            if not (honours_escapes and piece.endswith("${{", 0, start)):
                yield Braces(offset + start, offset + close, _is_template(piece, start, close, has_item))
        offset += len(piece) + len("\\{{")


def _has_root(text: str, start: int, end: int, has_item: bool) -> bool:
    root = _ROOT.match(text, start, end)
    return root is not None and (has_item or not root["item"])


def _is_template(text: str, start: int, end: int, has_item: bool) -> bool:
    if _has_root(text, start, end, has_item):
        return True
    # Where a value may begin, any root counts. Inside a foreign call, only the read of a step does.
    state, callee = "strong", None
    for token in tokens(text, start, end):
        if token.text == "(" and callee:
            state = "strong" if callee in FUNCTIONS else "weak"
        elif token.text not in ("(", "!"):
            if state == "strong" and _has_root(text, token.start, end, has_item):
                return True
            if state != "off" and _STEP_READ.match(token.text):
                return True
            state = "off"
        callee = token.text if token.kind == "word" and "." not in token.text else None
    return False


_WRITTEN_CHARACTER = {
    "'": r"''|\S",
    '"': r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\s\S])|\S",
}
_BLANK_ESCAPES = "tnvfrN_LP"


class Offsets:
    """YAML changes only white space and escapes, so the other characters pair up one to one."""

    def __init__(self, node: Node, source: str) -> None:
        self._node = node
        start, end = node.start, node.end
        if node.style in _WRITTEN_CHARACTER:
            start, end = source.find(node.style, start) + 1, end - 1
        pattern = re.compile(_WRITTEN_CHARACTER.get(node.style, r"\S"))
        self._starts, self._ends = array("I"), array("I")
        for found in pattern.finditer(source, start, end):
            if not _is_blank(found[0]):
                self._starts.append(found.start())
                self._ends.append(found.end())
        self._read = array("I", (index for index, char in enumerate(node.text) if not char.isspace()))
        # They pair up from the end, since a tag, an anchor or a block's header may come first.
        self._shift = len(self._starts) - len(self._read)

    def span(self, start: int, end: int) -> Span:
        """The whole scalar, if the range holds only white space."""
        first = max(bisect_left(self._read, start) + self._shift, 0)
        last = bisect_left(self._read, end) - 1 + self._shift
        if last < first:
            return self._node.span
        return Span(self._node.path, self._starts[first], self._ends[last])


def _is_blank(written: str) -> bool:
    if len(written) > 2:
        return chr(min(int(written[2:], 16), 0x10FFFF)).isspace()
    return len(written) == 2 and (written[1] in _BLANK_ESCAPES or written[1].isspace())
