"""Text that is safe in a CI log, where a runner obeys commands that it finds in the output."""

import json
import re

from teamlint.report.terminal import inert

# GitHub obeys `##[command]` and Azure `##vso[command]` anywhere in a line.
_COMMAND = r"(?<=#)#(?=(?:vso)?\[)"


def defused(text: str, escape: str = r"\x23") -> str:
    """With the second `#` of each such command written as `escape`, which differs by format."""
    return re.sub(_COMMAND, lambda _: escape, text) if "##" in text else text


def log_safe(text: str) -> str:
    return defused(inert(text))


def log_line(text: str) -> str:
    """For text that starts a line, where GitHub also obeys `::command::`."""
    safe = log_safe(text)
    return safe.replace(":", r"\x3a", 1) if safe.lstrip().startswith("::") else safe


def log_json(document: object) -> str:
    return defused(json.dumps(document), r"\u0023") + "\n"
