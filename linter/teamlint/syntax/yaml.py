"""Parsing YAML text into nodes."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from _ruamel_yaml import CParser
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scanner import Scanner

from teamlint.findings import Fault, Span
from teamlint.source.store import MAX_CHARACTERS
from teamlint.syntax.composer import BadYaml, Composer
from teamlint.syntax.dialects import Dialect
from teamlint.syntax.look_alikes import retyped
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml_errors import CURLY_COLON, explain

# Text to teamai's parsers, but line breaks or errors to ours. Each is swapped for a private-use
# character while parsing, which keeps every offset.
_MISREAD = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_STAND_IN = 0xF0000
_ALLOWED_IN_FRONTMATTER = "\x85\u2028\u2029\ufeff"
# The pure-Python parser reads about 100 kB a second.
_MOST_REPARSED = 500_000


def parse_yaml(path: str, text: str, dialect: Dialect, offset: int = 0) -> Node | Fault:
    """The one document in `text`, which starts at `offset` in its file, or why it cannot be read."""
    if len(text) > MAX_CHARACTERS:
        message = f"the YAML is longer than {MAX_CHARACTERS:,} characters, so it was not checked"
        return Fault("limit", Span(path), message, "Split it, or move long text to files of its own.")
    parsed = _parse(path, text, dialect, offset)
    if isinstance(parsed, Node) or parsed.kind != "syntax":
        return parsed
    # The parser may trip far from a look-alike character. It is the cause if the text parses without it.
    for meant, places, cause in retyped(text):
        if cause is not parsed.cause and isinstance(_parse(path, meant, dialect, offset), Node):
            noticed = (parsed.span.start or offset) - offset
            at = offset + min(places, key=lambda place: abs(place - noticed))
            return (
                parsed if parsed.cause is CURLY_COLON else Fault("syntax", Span(path, at, at + 1), *cause, cause=cause)
            )
    return parsed


def _parse(path: str, text: str, dialect: Dialect, offset: int) -> Node | Fault:
    misread = set(_MISREAD.findall(text))
    if dialect.is_legacy and (refused := misread.difference(_ALLOWED_IN_FRONTMATTER)):
        at = min(map(text.index, refused))
        message = f"the control character U+{ord(text[at]):04X} is not allowed in frontmatter"
        return Fault("syntax", Span(path, offset + at, offset + at + 1), message, "Delete it.")
    restore = {_STAND_IN + ord(char): ord(char) for char in misread}
    readable = text.translate({code: stand_in for stand_in, code in restore.items()}) if misread else text
    if not dialect.is_legacy and "\r" in text:
        # To teamai's parser, a carriage return alone ends no line.
        if "\r" in text.rstrip() and "\n" not in text.rstrip():
            at = offset + text.index("\r")
            message = "lines end with a carriage return alone, so they are read as one line"
            return Fault("syntax", Span(path, at, at + 1), message, "Save the file with LF or CRLF line ends.")
        readable, count = re.subn(r"\r(?![\r\n]|\Z)", chr(_STAND_IN + ord("\r")), readable)
        if count:
            restore[_STAND_IN + ord("\r")] = ord("\r")

    def compose(events: Iterable[Any]) -> Node:
        return Composer(path, text, offset, dialect, restore).compose(events)

    try:
        try:
            return compose(iter(CParser(readable).get_event, None))
        except YAMLError as error:
            first_error = error
        # libyaml knows YAML 1.1 only, and refuses some valid text, such as `{ needs:[a] }`.
        if len(text) > _MOST_REPARSED and getattr(first_error, "problem", "") != "found unexpected ':'":
            raise first_error
        return compose(yaml_1_2_events(readable))
    except BadYaml as error:
        return error.fault
    except MarkedYAMLError as error:
        return explain(error, path, text, offset)
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        # The pure-Python parser lets a few of Python's own errors through, as on `"\UFFFFFFFF"`.
        reason = str(error).partition("\n")[0]
        return Fault("syntax", Span(path), f"the YAML cannot be parsed: {reason}", "Fix the syntax.")


# Tabs may separate, though not indent. This parser refuses both, so it is given spaces.
_SEPARATING_TABS = r"(?m)^[ \t]+(?=#|\r?$)|(?<=\S)[ \t]+"


class _Scanner(Scanner):
    def scan_plain(self) -> Any:
        """Ends a key at the colon of `{needs:[a]}`."""
        token = super().scan_plain()
        in_mapping = self.flow_context[-1:] == ["{"]
        if in_mapping and token.value[1:].endswith(":") and self.reader.peek() in "[{,}":
            self.reader.pointer -= 1
            self.reader.index -= 1
            self.reader.column -= 1
            token.value, token.end_mark = token.value[:-1], self.reader.get_mark()
        return token


def yaml_1_2_events(text: str) -> Iterator[Any]:
    parser = YAML(typ="safe", pure=True)
    parser.Scanner = _Scanner
    for event in parser.parse(re.sub(_SEPARATING_TABS, lambda run: " " * len(run[0]), text)):
        if not getattr(event, "value", "").isascii():
            # JSON writes a character beyond U+FFFF as two escapes.
            event.value = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield event
