"""`teamlint impact`, as a comment on a pull request."""

from collections.abc import Iterator

from teamlint.report.impact_words import Section, Wording
from teamlint.report.markup import code
from teamlint.report.member_data import Data
from teamlint.wording import counted

_EFFECTS = {"added": "added", "removed": "removed", "altered": "changed", "broken": "**broken**", "mended": "mended"}
# GitHub refuses a comment of more than 65,536 characters.
_ROOM = 56_000


def render(document: Data, *, verbose: bool) -> str:
    wording = Wording(code, verbose=verbose)
    blocks = ["### What members receive"]
    room, left_out = _ROOM, 0
    for team in document["teams"]:
        if len(document["teams"]) > 1:
            blocks.append(f"#### Team {code(team['root'])}")
        blocks += [wording.verdict(team), *(f"> {notice}" for notice in wording.notices(team))]
        # If there is no room for all, what breaks must not be the part that is left out.
        sections = sorted(wording.sections(team), key=lambda section: not _breaks(section))
        for section in sections:
            head = _head(section)
            room -= len(head)
            rows = []
            for row in _rows(section):
                if verbose or (room := room - len(row) - 1) > 0:
                    rows.append(row)
            left_out += len(section.lines) - len(rows)
            if rows or (not section.lines and (verbose or room > 0)):
                blocks.append("\n".join([head, *rows]))
        blocks += wording.footnotes(team)
    if room <= 0 and not verbose:
        blocks.append(f"Cut short to fit a comment, without {counted(left_out, 'change')}. `--verbose` lists all.")
    return "\n\n".join([*blocks, f"Compared {wording.span(document)}."]) + "\n"


def _breaks(section: Section) -> bool:
    return any(line.effect == "broken" for line in section.lines)


def _head(section: Section) -> str:
    return f"#### {section.title}\n\n" + ("| | What | How |\n|---|---|---|" if section.lines else section.remark)


def _rows(section: Section) -> Iterator[str]:
    for line in sorted(section.lines, key=lambda line: line.effect != "broken"):
        yield f"| {_EFFECTS[line.effect]} | {line.subject} | {line.detail} |"
