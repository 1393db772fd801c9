"""The slow, pure-Python YAML 1.2 parser, for text that libyaml refuses."""

import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scanner import Scanner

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
