"""A shell command cut into words, keeping how each part was quoted, which `shlex` forgets."""

from typing import Literal, NamedTuple

_OPERATORS = ";&|<>()\n"
_BLANKS = " \t\r"
_DEEPEST = 40

PartKind = Literal["'", '"', "bare", "special", "operator"]


class Part(NamedTuple):
    kind: PartKind  # `special` is an escape or an expansion
    start: int
    end: int


Word = list[Part]


class Unclosed(Exception):
    def __init__(self, at: int) -> None:
        self.at = at


class Unsure(Exception):
    """The command uses syntax that only a full parser could follow."""


def split_words(command: str) -> list[Word]:
    """Each operator is a word of its own. Raises `Unclosed` at a quote that never ends."""
    if "<<" in command.replace("<<<", "") or ("$(" in command and "esac" in command):
        raise Unsure
    words: list[Word] = []
    at, in_word = 0, False
    while at < len(command):
        char = command[at]
        if char in _BLANKS or command.startswith("\\\n", at):
            at, in_word = at + 1 + (char == "\\"), in_word and char == "\\"
        elif char == "#" and not in_word:
            at = _line_end(command, at)
        else:
            part = _part(command, at)
            if not in_word or part.kind == "operator":
                words.append([])
            words[-1].append(part)
            at, in_word = part.end, part.kind != "operator"
    return words


def _part(command: str, at: int) -> Part:
    char = command[at]
    if char in _OPERATORS:
        return Part("operator", at, at + 1)
    if char in "'\"\\$`":
        return Part("'" if char == "'" else '"' if char == '"' else "special", at, _skip(command, at, 0, quoted=False))
    end = at
    while end < len(command) and command[end] not in "'\"\\$`" + _OPERATORS + _BLANKS:
        end += 1
    return Part("bare", at, end)


def _skip(command: str, at: int, depth: int, *, quoted: bool) -> int:
    """Where the character, quotation or expansion that starts at `at` ends."""
    if depth > _DEEPEST:
        raise Unsure
    char, pair = command[at], command[at : at + 2]
    if char == "\\" or pair == "$$":
        return min(at + 2, len(command))
    if char == "'" and not quoted:
        if (end := command.find("'", at + 1)) < 0:
            raise Unclosed(at)
        return end + 1
    if char == "`" or (pair == "$'" and not quoted):
        return _past_unescaped(command, at)
    if char == '"':
        return _past_closer(command, at, '"', depth, quoted=True)
    if pair == "${":
        return _past_closer(command, at + 1, "}", depth, quoted=quoted)
    if pair == "$(":
        return _past_closer(command, at + 1, ")", depth, quoted=False)
    if char == "(" and not quoted:
        return _past_closer(command, at, ")", depth, quoted=False)
    end = at + 1
    while char == "$" and end < len(command) and (command[end].isalnum() or command[end] == "_"):
        end += 1
    return end


def _past_closer(command: str, opener: int, closer: str, depth: int, *, quoted: bool) -> int:
    at = opener + 1
    while at < len(command) and command[at] != closer:
        char = command[at]
        if closer == "}" and (char == "(" or (char == "'" and quoted)):  # shells disagree on these
            raise Unsure
        if closer == ")" and char == "#" and command[at - 1] in _BLANKS + _OPERATORS:
            at = _line_end(command, at)
        else:
            at = _skip(command, at, depth + 1, quoted=quoted)
    if at < len(command):
        return at + 1
    raise Unclosed(opener) if closer == '"' else Unsure


def _past_unescaped(command: str, opener: int) -> int:
    at = opener + (command[opener] == "$")
    closer = command[at]
    at += 1
    while at < len(command) and command[at] != closer:
        at += 1 + (command[at] == "\\")
    if at >= len(command):
        raise Unsure
    return at + 1


def _line_end(command: str, at: int) -> int:
    end = command.find("\n", at)
    return len(command) if end < 0 else end
