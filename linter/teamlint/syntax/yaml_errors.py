"""Saying why YAML does not parse, in the words of the person who typed it."""

import re

from ruamel.yaml.error import MarkedYAMLError

from teamlint.findings import Cause, Fault, Span
from teamlint.syntax.composer import TAB_INDENT, Problem
from teamlint.syntax.look_alikes import ODD_SPACE, WIDE_COLON
from teamlint.syntax.markdown import MERGE_MARKER

CURLY_COLON = Cause(
    "curly quotes do not quote a value, so the `: ` inside them starts a new key", "Use straight quotes."
)
_GLUED_COLON = Cause("a key's colon must be followed by a space", "Put a space after the colon.")
_CODE_FENCE = Cause("a Markdown code fence surrounds the YAML", "Remove the fence's two lines.")
# Characters that editors and input methods put in. Each is looked for near the parser's error.
_LOOK_ALIKES = (
    (r"^ *(\t)", TAB_INDENT),
    (r"^[ \-]*+(?:[\w.-]+:)?([\u00a0\u3000\u2002-\u200a\u202f])", ODD_SPACE),
    (r"^[ \-]*+[\w.-]+ ?(：)", WIDE_COLON),
    (r"^[ \-]*+[\w.-]+: +([“‘]).*: ", CURLY_COLON),
    (r"^ *[A-Za-z_][\w.-]*(:)[^\s:/][^:\n]*$", _GLUED_COLON),
)
_UNCLOSED = {
    "quoted scalar": ("this quote is never closed", "Add the closing quote."),
    "flow sequence": ("this `[` is never closed, or a comma is missing in it", "Add the `]` or the comma."),
    "flow mapping": ("this `{` is never closed, or a comma is missing in it", "Add the `}` or the comma."),
}


def explain(error: MarkedYAMLError, path: str, text: str, offset: int) -> Fault:
    at = error.problem_mark.index if error.problem_mark else 0
    opened_at = error.context_mark.index if error.context_mark else at
    if found := _foreign_line(text) or _look_alike(text, at):
        at, cause = found
    else:
        at, message, help = _by_problem(error, text, at, opened_at)
        cause = Cause(message, help)
    at = max(0, min(at, len(text.rstrip()) - 1))
    return Fault("syntax", Span(path, offset + at, offset + min(at + 1, len(text))), *cause, cause=cause)


def _foreign_line(text: str) -> Problem | None:
    if marker := re.search(r"(?m)^(?:<{7} |={7}\r?$|>{7} )", text):
        return marker.start(), MERGE_MARKER
    return (text.index("`"), _CODE_FENCE) if text.lstrip().startswith("```") else None


def _look_alike(text: str, at: int) -> Problem | None:
    """A parser often notices such a character only on the following line."""
    line_start = text.rfind("\n", 0, at) + 1
    previous_start = text.rfind("\n", 0, len(text[:line_start].rstrip())) + 1
    for start in (line_start, previous_start):
        line = text[start : start + 500].partition("\n")[0]
        for pattern, cause in _LOOK_ALIKES:
            if found := re.match(pattern, line):
                return start + found.start(1), cause
    return None


def _by_problem(error: MarkedYAMLError, text: str, at: int, opened_at: int) -> tuple[int, str, str]:
    problem, context = error.problem or "it is malformed", error.context or ""
    if "escape" in problem:
        message = "this backslash starts no valid escape in a double-quoted value"
        return max(text.rfind("\\", 0, at + 1), 0), message, "Double the backslash, or use single quotes."
    if "mapping values are not allowed" in problem:
        message = "this `:` starts a new key inside a value"
        return at, message, "Put the value in quotes, or line the key up with its neighbours."
    if "expected ':'" in problem:
        message = "this line is neither a `key: value` pair nor a list item"
        return opened_at, message, "Add the colon, or indent the line if it continues the value above."
    if "cannot start any token" in problem or "are not allowed" in problem:
        return at, "an unquoted value cannot start with this character", "Put the value in quotes."
    opener = text[opened_at : opened_at + 1]
    if "block scalar" in context and opener in ("|", ">") and "\n" not in text[opened_at:at]:
        message = f"a value that starts with `{opener}` must have its text on the lines below"
        return opened_at, message, "Put the value in quotes, or move its text down and indent it."
    if any(name in context for name in ("an alias", "an anchor", "a tag")):
        message = f"an unquoted value cannot start with `{opener}`, which has a meaning in YAML"
        return opened_at, message, "Put the value in quotes."
    if "flow node" in context and text[at : at + 1] == ",":
        return at, "no value stands before this comma", "Remove the comma."
    if "node" in context and text[at : at + 1] in (",", "]", "}"):
        return at, "an unquoted value cannot start with this character", "Put the value in quotes."
    if "flow" in context and text[at : at + 1] in ("[", "{") and "\n" not in text[opened_at:at]:
        message = "an unquoted value inside brackets cannot hold another bracket"
        return at, message, "Put the value in quotes, or add the comma if a new value starts here."
    if "flow node" in context and at >= len(text.rstrip()):
        opened_at = max(text.rfind("["), text.rfind("{"), 0)
        context = "flow sequence" if text.startswith("[", opened_at) else "flow mapping"
    for construct, (message, help) in _UNCLOSED.items():
        if construct in context:
            return opened_at, message, help
    if "block mapping" in context or "block collection" in context or "<document start>" in problem:
        if before := text[text.rfind("\n", 0, at) + 1 : at].strip(" -"):
            message = "text follows a value that has already ended"
            if before[-1] in "]}":
                return at, message, "Put the whole value in quotes, since it starts with a bracket."
            return at, message, "Put the whole value in quotes, and escape the quotes inside it."
        return at, "this line does not line up with the ones above", "Indent it as deep as its siblings."
    return at, f"the YAML cannot be parsed: {problem}", "Fix the syntax here, or put the value in quotes."
