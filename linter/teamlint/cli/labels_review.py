"""`teamlint labels review`: the keys, and the walk through the verdicts."""

import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import TeamOptions, member_option, team_options
from teamlint.errors import CannotRun
from teamlint.report.terminal import bold, columns, log_line, log_safe
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.hand import set_label
from teamlint.scoring.labels.label import work_judged
from teamlint.scoring.labels.publish import member_name, try_to_publish
from teamlint.scoring.labels.store import local_labels
from teamlint.scoring.store.home import Home
from teamlint.wording import counted, listed, quote, suggestion

if TYPE_CHECKING:
    from teamlint.scoring.reporting.review import Review

_LABEL_KEYS = "1234567890cefghijklm"  # a scorer has at most 20 labels
_FIRST_LINES = 40


@click.command()
@click.option("--scorer", "scorers", metavar="NAME", multiple=True, help="Only this scorer's. Repeatable.")
@click.option("--failing", is_flag=True, help="Only those that did not pass.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Only the newest N.")
@member_option
@team_options
def review(where: TeamOptions, scorers: tuple[str, ...], failing: bool, limit: int | None, member: str | None) -> int:
    """Check models' verdicts by hand, one key each.

    Shows each verdict on this machine that has no hand label, newest first, with its diff or transcript. A label is
    stored at once, and all are published at the end. Keys may be piped in.
    """
    from teamlint.scoring.reporting.review import reviews, unreviewed

    with where.setup() as setup:
        if member is not None:
            member_name(setup, member)  # a mistyped command changes nothing
        journal.complete(setup.home)
        _require_labels_of(setup.home, scorers)
        if not (waiting := unreviewed(setup.home, scorers, only_failing=failing)):
            emit(f"No {'failing ' * failing}verdict of a model awaits a hand label on this machine.\n")
            return 0
        given: dict[int, bool] = {}
        try:
            with suppress(EOFError):
                _walk(setup.home, islice(reviews(setup, waiting), limit), len(waiting[:limit]), given)
        finally:
            emit(_summary(given, len(waiting)))
            if given:
                emit(try_to_publish(setup, member).text)
    return 0


def _require_labels_of(home: Home, scorers: Collection[str]) -> None:
    known = {label["scorer"] for label in local_labels(home)} if scorers else set()
    for name in scorers:
        if name not in known:
            advice = suggestion(name, known, "`teamlint labels list` shows those that there are.")
            raise CannotRun(f"The scorer {quote(name)} has no labels on this machine. {advice}")


def _walk(home: Home, upcoming: Iterator["Review"], total: int, given: dict[int, bool]) -> None:
    """Asks about each verdict. `given` gains, for each that gets a hand label, whether that is the model's."""
    seen: list[Review] = []
    at = 0
    while True:
        if at == len(seen):
            if (following := next(upcoming, None)) is None:
                return
            seen.append(following)
        each = seen[at]
        values = dict(zip(_LABEL_KEYS, each.rubric.choices, strict=False))
        key = _ask(each, f"{at + 1} of {total}", values, may_go_back=at > 0)
        if key == "q":
            return
        if value := each.label["label"] if key == "a" else values.get(key):
            set_label(home, each.rubric, work_judged(each.label), value)
            given[at] = value == each.label["label"]
            emit(f"Labelled {log_safe(value)}.\n")
        at += -1 if key == "b" else 1


def _ask(each: "Review", place: str, values: dict[str, str], *, may_go_back: bool) -> str:
    heading = log_line(f"{place}: {work_judged(each.label)}" + (f" ({each.origin})" if each.origin else ""))
    rubric = each.rubric
    rows = [
        [key, value, "passes" if rubric.passes(value) else "fails", " ".join(rubric.choices[value].description.split())]
        for key, value in values.items()
    ]
    most: int | None = _FIRST_LINES
    while True:
        work, is_whole = each.work_text(most)
        actions = {"a": "agree", "s": "skip", "b": "back" * may_go_back, "d": "show all" * (not is_whole), "q": "quit"}
        offered = {key: name for key, name in actions.items() if name}
        prompt = ", ".join(f"{bold(key)} {name}" for key, name in offered.items())
        emit(f"\n{bold(heading)}\n\n{work}\n{each.verdict_text}\n{columns(rows, indent='  ')}{prompt}\n", "auto")
        if (key := _key([*values, *offered])) != "d":
            return key
        most = None


def _key(offered: list[str]) -> str:
    """The next of these keys. Raises EOFError at the end of the input."""
    is_terminal = bool(sys.stdin and sys.stdin.isatty())
    while key := click.getchar() if is_terminal else sys.stdin and sys.stdin.buffer.read(1).decode(errors="replace"):
        if key in offered:
            return key
        if not is_terminal and not key.isspace():  # the keys that follow would land on the wrong verdicts
            raise CannotRun(f"{quote(key)} on standard input is not a key here. Give {listed(offered, 'or', None)}.")
    raise EOFError


def _summary(given: dict[int, bool], waiting: int) -> str:
    agreed = f", {sum(given.values()):,} as the model did" if given else ""
    return (
        f"\nLabelled {counted(len(given), 'verdict')}{agreed}. Left without a hand label: {waiting - len(given):,}.\n"
    )
