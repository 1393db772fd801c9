"""`teamlint impact` for a pull request: what a reviewer must see, and the rest folded away."""

from collections.abc import Iterator
from contextlib import contextmanager

from teamlint.report.impact import MARKS, Line, Section, Wording, place
from teamlint.report.markdown import code, sentence
from teamlint.report.members import Data
from teamlint.wording import counted

_EFFECTS = {"added": "added", "removed": "removed", "altered": "changed", "broken": "**broken**", "fixed": "fixed"}
# GitHub refuses a comment of more than 65,536 characters.
_ROOM = 56_000
_MOST_OPEN = 12  # rows of one sort that stand outside a fold
_MOST_VALUES, _LONGEST_VALUE = 12, 200


class _Page:
    """Tables, for as long as there is room."""

    def __init__(self, *, verbose: bool) -> None:
        self.blocks: list[str] = []
        self.left_out = 0
        self.is_cut = False
        self._room = float("inf") if verbose else _ROOM

    def table(self, head: str, rows: list[str]) -> None:
        kept = [text for text in (head, *rows) if self._fits(text)]
        self.left_out += len(rows) - len(kept[1:])
        if len(kept) > bool(rows):
            self.blocks.append("\n".join(kept))

    def sections(self, sections: list[Section]) -> None:
        for title, lines, remark in sections:
            rows = [f"| {_EFFECTS[line.effect]} | {line.subject} | {line.detail} |" for line in lines]
            self.table(f"#### {title}\n\n" + ("| | What | How |\n|---|---|---|" if lines else remark), rows)

    @contextmanager
    def folded(self, summary: str) -> Iterator[None]:
        self.blocks.append(f"<details>\n<summary>{summary}</summary>")
        yield
        self.blocks.append("</details>")

    def _fits(self, text: str) -> bool:
        self._room -= len(text) + 1
        self.is_cut |= self._room <= 0
        return not self.is_cut


def render(document: Data, *, verbose: bool) -> str:
    wording, page = Wording(code, verbose=verbose), _Page(verbose=verbose)
    page.blocks.append("### What members receive")
    for team in document["teams"]:
        if len(document["teams"]) > 1:
            page.blocks.append(f"#### Team {code(team['root'])}")
        page.blocks += [wording.verdict(team), *(f"> {notice}" for notice in wording.notices(team))]
        _review(page, [_row(entry, wording.reach(entry, team)) for entry in team["review"]])
        _deliveries(page, list(wording.sections(team)), folds=bool(team["review"]))
        page.blocks += wording.footnotes(team)
    if page.is_cut:
        page.blocks.append(
            f"Cut short to fit a comment, without {counted(page.left_out, 'change')}. `--verbose` lists all."
        )
    return "\n\n".join([*page.blocks, f"Compared {wording.span(document)}."]) + "\n"


def _review(page: _Page, rows: list[str]) -> None:
    head = "| | Change | Before | After | Reaches |\n|---|---|---|---|---|"
    if rows:
        page.table(head, rows[:_MOST_OPEN])
    if rest := rows[_MOST_OPEN:]:
        with page.folded(counted(len(rest), "more breaking or risky change")):
            page.table(head, rest)


def _row(entry: Data, reach: str) -> str:
    mark = MARKS[entry["category"]].lower()
    change = f"{sentence(entry['message'])} ({code(place(entry))})"
    return f"| **{mark}** | {change} | {_values(entry['before'])} | {_values(entry['after'])} | {reach} |"


def _values(values: list[str]) -> str:
    shown = (
        code(each if len(each) <= _LONGEST_VALUE else f"{each[:_LONGEST_VALUE]}…") for each in values[:_MOST_VALUES]
    )
    return ", ".join(shown) + ", …" * (len(values) > _MOST_VALUES)


def _deliveries(page: _Page, sections: list[Section], *, folds: bool) -> None:
    """What breaks comes first, so that it is neither folded nor left out."""
    broken, rest = [], []
    room = _MOST_OPEN
    for section in sorted(sections, key=lambda section: not any(map(_breaks, section.lines))):
        lines = sorted(section.lines, key=lambda line: not _breaks(line))
        count = min(room, sum(map(_breaks, lines)))
        room -= count
        broken += [section._replace(lines=lines[:count])] * bool(count)
        rest += [section._replace(lines=lines[count:])] * (count < len(lines) or not lines)
    size = sum(len(section.lines) or 1 for section in rest)
    page.sections(broken)
    if size > _MOST_OPEN or (rest and (folds or broken)):
        with page.folded(f"{counted(size, 'change')} in what members receive"):
            page.sections(rest)
    else:
        page.sections(rest)


def _breaks(line: Line) -> bool:
    return line.effect == "broken"
