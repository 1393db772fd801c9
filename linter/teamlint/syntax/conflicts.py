"""The lines that git writes around a merge conflict."""

import re

from teamlint.syntax.links import code_finder

MERGE_MARKER = ("a merge conflict marker was left in the file", "Finish resolving the conflict.")

# Prompts describe a common format for edits with the same lines, under these labels.
_MARKER = r"(?m)^(?:<{7}|>{7}) (?!(?:SEARCH|REPLACE|ORIGINAL|UPDATED)\b)"


def first_marker(text: str, *, is_markdown: bool) -> tuple[int, int] | None:
    """Markdown may show one as code. A line of `=` alone underlines a heading, so it does not count."""
    if "<<<<<<< " not in text and ">>>>>>> " not in text:
        return None
    is_code = code_finder(text) if is_markdown else None
    starts = (found.start() for found in re.finditer(_MARKER, text))
    return next(((start, start + 7) for start in starts if not (is_code and is_code(start))), None)
