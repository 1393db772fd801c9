"""Secrets in the column of a Markdown table whose heading names a secret."""

from collections.abc import Iterator

from teamlint.leaks.literals import Place, secret_at
from teamlint.leaks.model import Document, Leak, regex

_RULE = r"[ |:]*+-[- |:]*+\r?\n"


def rows_below(document: Document, position: int) -> int | None:
    """Where the first row starts, if the position lies in a table's heading."""
    heading = regex(rf"[^\n]{{0,300}}+\n{_RULE}").match(document.text, position, position + 2000)
    return heading.end() if heading else None


def secrets_in_column(document: Document, position: int, column: int, place: Place) -> Iterator[Leak]:
    row_pattern = regex(rf"(?!{_RULE})[ \t]*+\|?+(?:[^|\n]*+\|){{{column}}}[ \t]*+(?P<rest>[^\n]*+)\n?")
    while (row := row_pattern.match(document.text, position)) and "|" in row[0]:
        yield from secret_at(document, row.start("rest"), place, "|")
        position = row.end()
