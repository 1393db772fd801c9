"""The files that a coverage report shows to have been run."""

import re
from collections.abc import Iterator

from teamlint.scoring.testing.kinship import language_of
from teamlint.scoring.testing.result import COUNT, SECONDS, lines_like

_ROWS = lines_like(
    # coverage.py, where a file without statements has 100%
    rf"(?P<python>\S{{1,500}}\.py) ++(?P<statements>{COUNT})(?: ++{COUNT}(?![%.0-9])){{1,3}} ++(?P<percent>{SECONDS})%",
    # go tool cover -func
    rf"(?P<go>\S{{1,500}}\.go):{COUNT}:\t++\S++\t++(?P<of_function>{SECONDS})%$",
    # Istanbul and node, which indent files below their folders
    r"(?:[#ℹ] )?(?P<indent> *+)(?P<name>[^\s|]++(?: files)?) *+\| *+(?P<of_row>"
    + SECONDS
    + r")? *+\|[ 0-9.]*+\|[ 0-9.]*+\|",
    r"SF:(?P<lcov>.++)(?:\n(?!SF:|LH:)[A-Z]++:.*+)*+\nLH:(?P<hit>" + COUNT + ")",
)
_COBERTURA = re.compile(r"<class ([^<>]*+)>")


def covered_files(text: str) -> Iterator[tuple[int, str, bool]]:
    """For each row: where it is, its file, and whether any of that was run."""
    folders: list[tuple[int, str]] = []
    for row in _ROWS.finditer(text):
        if row["python"]:
            yield row.end(), row["python"], bool(float(row["percent"]) and int(row["statements"]))
        elif row["go"]:
            yield row.end(), f"/{row['go']}", bool(float(row["of_function"]))
        elif row["lcov"]:
            yield row.end(), row["lcov"], bool(int(row["hit"]))
        elif language_of(row["name"]):
            above = [name for indent, name in folders if indent < len(row["indent"])]
            yield row.end(), "/".join([*above, row["name"]]), bool(float(row["of_row"] or 0))
        else:
            folders = [folder for folder in folders[-50:] if folder[0] < len(row["indent"])]
            if row["name"].lower() != "all files":
                folders.append((len(row["indent"]), row["name"]))
    for tag in _COBERTURA.finditer(text):
        file, rate = re.search(r'\bfilename="([^"]++)"', tag[1]), re.search(rf'\bline-rate="({SECONDS})', tag[1])
        if file and rate:
            yield tag.end(), file[1], bool(float(rate[1]))
