"""Rows of text as aligned columns."""

from collections.abc import Collection, Sequence

from teamlint.report.logs import log_line, log_safe
from teamlint.report.terminal import width


def columns(rows: Sequence[Sequence[str]], *, right: Collection[int] = (), indent: str = "") -> str:
    """A line for each row. Cells may hold anyone's text. `right` are the columns that hold numbers."""
    safe = [[(log_safe if at else log_line)(cell) for at, cell in enumerate(row)] for row in rows]
    widths = [max(width(row[at]) for row in safe if at < len(row)) for at in range(max(map(len, safe), default=0))]

    def padded(at: int, cell: str) -> str:
        space = " " * (widths[at] - width(cell))
        return space + cell if at in right else cell + space

    return "".join(indent + "  ".join(padded(*each) for each in enumerate(row)).rstrip() + "\n" for row in safe)
