"""The values that no report quotes, whatever they look like: those of env variables, headers and secrets.

It goes by indentation and brackets, not through a parser, since the quoted line is often one that does not parse.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from teamlint.leaks.model import regex, word_set

Range = tuple[int, int]


class _Mode(Enum):
    OPEN = auto()  # shown, but for what lies under a private key
    RECORD = auto()  # hidden, but for what lies under a public key, so that a mistyped key hides its value too
    HIDDEN = auto()
    NAME = auto()  # shown up to a value that was typed into it
    URL = auto()  # shown up to the end of its host


class _Policy(NamedTuple):
    top: _Mode
    keys: dict[str, _Mode]  # those that a record knows


def _record(lists: str, public: str, **others: _Mode) -> _Policy:
    keys = dict.fromkeys(word_set(lists), _Mode.RECORD) | dict.fromkeys(word_set(f"{public} teamlint"), _Mode.OPEN)
    return _Policy(_Mode.RECORD, keys | others)


_ENV = _record("variables secrets", "description url roles projects", key=_Mode.NAME)
_MCP = _record(
    "servers",
    "name description transport type command args timeout requires tools tool roles role projects project",
    url=_Mode.URL,
)
_PRIVATE_KEY = r"(?i)env(?:ironment|s)?|\w*headers?|secrets?|api_?key"

_KEY = r"""(?:"(?P<double>[^"\n]{1,80})"|'(?P<single>[^'\n]{1,80})'|(?P<bare>[\w.$-][\w.$ -]{0,80}?))[ \t]*+"""
_BLOCK_KEY = rf"""{_KEY}(?::(?=\s|\Z|(?<=["']:))|(?<![:/])=|：)[ \t]*+"""
_LEAD = r"[ \t]*+(?P<comment>#+[ \t]*+)?(?:-[ \t]++)*+(?:export[ \t]++)?"
_PROPERTIES = r"(?:(?:&(?P<anchor>[A-Za-z][\w-]*+)|!!\w++)(?:[ \t]++|\Z))*+"
_IN_FLOW = (
    rf"""(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<comma>,)|(?P<key>{_KEY}:(?=\s|\Z|(?<=["']:)))"""
    r"""|"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[^\s,}\]](?:\{[^{}]*+\}|[^,}\]])*+"""
)
# Inside a value, these name a secret and are none.
_SHOWN = (
    r"\$\{(?:env:)?[A-Za-z_]\w*\}|(?<![^:/])\$(?:HOME|PATH|PWD|USER)\b|"
    r"\$\{?\{.*?\}\}|\{\{.*?\}\}|\A(?:Bearer|Basic|Token) |\A[|>][-+]?\Z"
)
_QUOTED = r"""(["'])(?P<inside>(?:\\.|''|(?!\1).)*+)\1(?:\s++#\s*+(?P<note>.*))?"""
_NAME_BEFORE_VALUE = r"[^=]*+=|[^\s:]++[\s:]++(?=\S{6})"
_HOST = r"\w+://[\w.${}:-]*+(?![^/]*@)/?"


def private_ranges(text: str, path: str) -> list[Range]:
    """Where they stand, in order. None spans a line break."""
    if not (policy := _policy(path)):
        return []
    scan = _Scan(text, policy, frozenset())
    # What an alias brings under a private key is private where it is defined.
    aliases = frozenset(text[start + 1 : end] for start, end in scan.found if text[start] == "*")
    return (_Scan(text, policy, aliases) if aliases else scan).found


def _policy(path: str) -> _Policy | None:
    folder, name = path.partition("/")[0].lower(), path.rpartition("/")[2].lower()
    stem, _, ending = name.rpartition(".")
    if name.startswith(".env") or ending == "env":
        return _ENV
    if ending not in ("yaml", "yml", "json", "md") or folder in ("manifest", ".teamlint.yaml", "tags.yaml"):
        return None
    if ending != "md" and (folder == "env" or stem in ("env", "secrets")):
        return _ENV
    return _MCP if ending != "md" and (folder == "mcp" or stem in ("mcp", ".mcp")) else _Policy(_Mode.OPEN, {})


class _Level(NamedTuple):
    indent: int
    mode: _Mode
    is_text: bool = False  # deeper lines go on with a value, so none of them has a key


class _Scan:
    def __init__(self, text: str, policy: _Policy, private_anchors: frozenset[str]) -> None:
        self._text, self._policy, self._anchors = text, policy, private_anchors
        self._levels = [_Level(-1, policy.top)]
        self._brackets: list[_Mode] = []  # those that are open
        self._mode = policy.top  # of the next value inside them
        self.found: list[Range] = []
        for line in re.finditer(r"[^\r\n]*\S", text):
            self._line(*line.span())

    def _line(self, start: int, end: int) -> None:
        text, levels = self._text, self._levels
        lead = regex(_LEAD).match(text, start, end)
        at = lead.end() if lead else start
        if self._brackets and (at - start > levels[-1].indent or text[at : at + 1] in '"}]'):
            return self._flow(start, end)
        self._brackets = []
        is_comment = bool(lead and lead["comment"])
        while not is_comment and levels[-1].indent >= at - start:
            levels.pop()
        mode = levels[-1].mode
        if levels[-1].is_text and not is_comment:
            return self._value(end - len(text[start:end].lstrip()), end, mode)
        if is_comment:  # it may be any line, put out of use
            mode = self._policy.top if mode is not _Mode.HIDDEN or text.startswith("teamlint:", at) else mode
        indent, key = at - start, regex(_BLOCK_KEY).match(text, at, end)
        if key and (mode is not _Mode.OPEN or "=" not in key[0]):
            mode, at = self._under(mode, key), key.end()
        if properties := regex(_PROPERTIES).match(text, at, end):
            mode, at = _Mode.HIDDEN if properties["anchor"] in self._anchors else mode, properties.end()
        is_flow = text[at:end].startswith(("{", "[")) and not text.startswith("{{", at)
        if not is_comment and (key or is_flow):
            has_text = (at < end and not is_flow) or (key is not None and key["bare"] == "value")
            levels.append(_Level(indent if key else indent - 1, mode, has_text and mode is _Mode.HIDDEN))
        self._mode = mode
        return self._flow(at, end) if is_flow else self._value(at, end, mode)

    def _flow(self, start: int, end: int) -> None:
        brackets = self._brackets
        for token in regex(_IN_FLOW).finditer(self._text, start, end):
            if token["open"]:
                brackets.append(self._mode)
            elif token["key"]:
                self._mode = self._under(brackets[-1] if brackets else self._mode, token)
            elif token["close"] or token["comma"]:
                outer = brackets.pop() if token["close"] and brackets else self._mode
                self._mode = brackets[-1] if brackets else outer
            else:
                self._value(*token.span(), self._mode)

    def _under(self, mode: _Mode, key: re.Match[str]) -> _Mode:
        name = key["bare"] or key["double"] or key["single"]
        if mode is _Mode.RECORD:
            return self._policy.keys.get(name, _Mode.HIDDEN)
        return _Mode.HIDDEN if mode is _Mode.HIDDEN or regex(_PRIVATE_KEY).fullmatch(name) else _Mode.OPEN

    def _value(self, start: int, end: int, mode: _Mode) -> None:
        if mode is not _Mode.OPEN:
            self.found += _hidden_parts(self._text, start, end, mode)


def _hidden_parts(text: str, start: int, end: int, mode: _Mode) -> Iterator[Range]:
    value = text[start:end].rstrip()
    if quoted := regex(_QUOTED).fullmatch(value):
        yield from _hidden_parts(text, start + quoted.start("inside"), start + quoted.end("inside"), mode)
        yield from [(start + quoted.start("note"), start + quoted.end("note"))] if quoted["note"] else ()
        return
    at = 0
    if mode is _Mode.NAME:
        at = name.end() if (name := regex(_NAME_BEFORE_VALUE).match(value)) else len(value)
    elif mode is _Mode.URL and (host := regex(_HOST).match(value)):
        at = host.end()
    for shown in (*regex(_SHOWN).finditer(value, at), None):
        part = value[at : shown.start() if shown else None]
        if part.strip(" \t/:"):
            yield start + at, start + at + len(part)
        at = shown.end() if shown else at
