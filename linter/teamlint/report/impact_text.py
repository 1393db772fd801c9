"""`teamlint impact`, for a terminal. With colour codes, which the caller strips where they are unwanted."""

from collections.abc import Iterator

from click import style

from teamlint.report.impact_words import Section, Wording
from teamlint.report.logs import log_line
from teamlint.report.member_data import Data
from teamlint.report.member_words import aligned

_SIGNS = {
    "added": ("+", "green"),
    "removed": ("-", "red"),
    "altered": ("~", "yellow"),
    "broken": ("!", "red"),
    "mended": ("+", "green"),
}


def render(document: Data, *, verbose: bool) -> str:
    wording = Wording(log_line, verbose=verbose)
    blocks = []
    for team in document["teams"]:
        if len(document["teams"]) > 1:
            blocks.append(style(f"Team {log_line(team['root'])}", bold=True, underline=True))
        colour = "red" if team["stoppedBy"]["after"] else None
        blocks.append("\n".join(style(notice, fg=colour, bold=True) for notice in wording.notices(team)))
        blocks += ["\n".join(_section(section)) for section in wording.sections(team)]
        blocks.append("\n".join([style(wording.verdict(team), bold=True), *wording.footnotes(team)]))
    return "\n\n".join(filter(None, blocks)) + f"\nCompared {wording.span(document)}.\n"


def _section(section: Section) -> Iterator[str]:
    yield style(section.title, bold=True)
    rows = aligned([(line.subject, line.detail) for line in section.lines])
    for line, (subject, detail) in zip(section.lines, rows, strict=True):
        sign, colour = _SIGNS[line.effect]
        yield f"  {style(f'{sign} {subject}', fg=colour, bold=line.effect == 'broken')}  {detail}"
    if not section.lines:
        yield f"  {section.remark}"
