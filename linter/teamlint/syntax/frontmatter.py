"""Finding the YAML block at the top of a Markdown file."""

import re
from typing import NamedTuple

from teamlint.findings import Fault, Fix, Span

_OPENING = re.compile(r"---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


class Block(NamedTuple):
    start: int
    end: int  # where teamai's parser stops reading
    closing: int  # where the closing `---` starts
    body: int


def find_block(text: str) -> Block | None:
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None
    # teamai's parser stops at any line that merely starts with three dashes.
    end = text.index("\n---", opening.end() - 1) + 1
    return Block(opening.end(), end, closing.start(), closing.end())


def why_missing(path: str, text: str) -> Fault:
    """Why `find_block` found nothing."""
    dashes = len(text) - len(text.lstrip("\ufeff \t\r\n\u00a0\u3000"))
    span = Span(path, dashes, dashes + len(text[dashes : dashes + 80].partition("\n")[0].rstrip()))
    if not text.startswith("---", dashes):
        message, help = "the file has no frontmatter", "Start it with a YAML block between two `---` lines."
    elif dashes:
        message = "the frontmatter does not start at the very top of the file, so teamai sees none"
        help = "Remove the blank lines and spaces before this `---`."
    elif _OPENING.match(text) or text.strip() == "---":
        message = "the frontmatter is never closed, so teamai sees none"
        help = "End it with a line that holds only `---`."
    else:
        message = "the first line holds more than `---`, so teamai sees no frontmatter"
        help = "Leave only `---` on it, and end lines with LF or CRLF."
    fix = Fix(Span(path, 0, dashes), "") if dashes and find_block(text[dashes:]) else None
    return Fault("frontmatter", span, message, help, fix=fix)


def without_tab_indents(yaml: str) -> str:
    """The block as teamai's parser sees it: a tab ends the indentation and adds nothing to it.

    Each run moves to the end of the line above, which keeps the offset of every word.
    """
    moved = re.sub(r"(\r?\n *)(\t[ \t]*)", lambda found: " " * len(found[2]) + found[1], yaml)
    return re.sub(r"\A\t[ \t]*", lambda found: "\n" * len(found[0]), moved)


def tab_indent(span: Span) -> Fault:
    message = "a tab indents this line: teamai counts it as no indentation, and stricter YAML readers refuse it"
    return Fault("syntax", span, message, "Indent with spaces.", "warn")


def cut_short(path: str, text: str, block: Block) -> Fault | None:
    """A fault if a line of dashes hides keys from teamai."""
    line, _, hidden = text[block.end : block.closing].partition("\n")
    if not hidden.strip():
        return None
    span = Span(path, block.end, block.end + len(line.rstrip()))
    message = "teamai stops reading the frontmatter at this line, and ignores the keys below it"
    return Fault("frontmatter", span, message, "Remove the line, or make it exactly `---`.", "warn")
