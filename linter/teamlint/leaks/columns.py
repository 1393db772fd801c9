"""Secrets known by their column: in a Markdown table, in CSV, in a `.pgpass` line, or alone in a file."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import PASSWORD, ValuePlace, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.values import JUDGED_LENGTH

_TABLE_RULE = r"[ |:]*+-[- |:]*+\r?\n"


def rows_below(document: Document, position: int) -> int | None:
    """Where the first row starts, if the position lies in a table's heading."""
    heading = regex(rf"[^\n]{{0,300}}+\n{_TABLE_RULE}").match(document.text, position, position + 2000)
    return heading.end() if heading else None


def secrets_in_column(document: Document, position: int, column: int, place: ValuePlace) -> Iterator[Leak]:
    row_pattern = regex(rf"(?!{_TABLE_RULE})[ \t]*+\|?+(?:[^|\n]*+\|){{{column}}}[ \t]*+(?P<rest>[^\n]*+)\n?")
    while (row := row_pattern.match(document.text, position)) and "|" in row[0]:
        yield from secret_at(document, row.start("rest"), place.in_table(), "|")
        position = row.end()


_TITLE = r"\"?[^\s,;\"|(){}=:][^\t\n,;\"|{}=:]{0,40}+\"?"
_CSV_HEADING = rf"[ ]*+{_TITLE}(?P<comma>[,;\t])(?:{_TITLE}(?P=comma)){{0,60}}+{_TITLE}\r?\n"
# From a fence or a title to the last row, which is the last line with a separator.
_PASTED_CSV = r"(?:(?P<fence>```\w++\r?\n)|.[\w\" ]{1,40}+(?=[,;\t\r\n]))[^\n]{0,1000}+(?:\n[^\n,;\t]*+[,;\t][^\n]*+)++"
_LONGEST_SECRET = 10_000


def _secrets_in_csv(document: Document, start: int, end: int, heading: str, comma: str) -> Iterator[Leak]:
    places = [names.place_of(title.strip("\"' \r\n")) for title in heading.split(comma)]
    cell = regex(rf"[ ]*+(?:\"((?:[^\"\n]|\"\")*+)\"|([^{comma}\r\n]*+))[^{comma}\n]*+{comma}?")
    for row in regex(r"[^\n]++").finditer(document.text, start, end) if any(places) else ():
        for place, found in zip(places, cell.finditer(document.text, *row.span()), strict=False):
            value = found[group := found.lastindex or 0].rstrip()
            if place and " " not in value and place.in_table().holds(value[:JUDGED_LENGTH]):
                yield credential(place.label, found.start(group), found.start(group) + len(value))


def _read_csv(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    """Rows that were pasted into another file."""
    start = match.end("fence") if match["fence"] else match.start() - len(document.line_before(match.start()))
    is_pasted = not document.is_code and not document.path.endswith((".csv", ".tsv"))
    if is_pasted and (heading := regex(_CSV_HEADING).match(document.text, start)):
        yield from _secrets_in_csv(document, heading.end(), match.end(), heading[0], heading["comma"])


_PGPASS_LINE = r"(?m)^[^#:\n]++:(?:\d++|\*):[^:\n]++:[^:\n]++:([!-~]++)"
_PGPASS_REST = r"(?<=[\w*]):(?:\d{4}|\*):[\w*-]++:[\w*.@-]++:(?=[!-~]{6})"


def _read_pgpass(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    before = document.line_before(match.start())
    if regex(r"(?:^|[\s\"'`])[\w.*-]++$").search(before):  # not the middle of an ARN or an IPv6 address
        yield from secret_at(document, match.end(), PASSWORD, before)


def secrets_by_file_name(document: Document) -> Iterator[Leak]:
    """The secrets of a file whose name tells its format, or that it holds one secret."""
    text, name = document.text, document.path.rpartition("/")[2].lower()
    if name.endswith((".csv", ".tsv")):
        heading = text.partition("\n")[0]
        yield from _secrets_in_csv(document, len(heading), len(text), heading, max(",;\t", key=heading.count))
    elif "pgpass" in name:
        for line in regex(_PGPASS_LINE).finditer(text):
            if PASSWORD.certain().holds(line[1][:JUDGED_LENGTH]):
                yield credential(PASSWORD.label, *line.span(1))
    elif name and len(text) < _LONGEST_SECRET and text.find(" ") < 0 and len(words := text.split()) == 1:
        place = names.place_of(name.removesuffix(".txt").lstrip("."))
        if place and place.holds(words[0][:JUDGED_LENGTH]):
            yield credential(place.label, text.index(words[0]), len(text.rstrip()))


DETECTORS = (
    Detector(
        ("```csv", "```tsv", ",password", "\tpassword", ";password", ',"password"', ",token", ",secret", ",api_key"),
        _PASTED_CSV,
        _read_csv,
    ),
    Detector((":5432:", ":5433:", ":6432:", ":5439:", ":*:"), _PGPASS_REST, _read_pgpass),
)
