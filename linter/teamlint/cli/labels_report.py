"""`teamlint labels report`."""

import math
import os
import re
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path

import click

from teamlint.cli.output import emit, refuse_links
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import log_safe
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels import journal
from teamlint.scoring.reporting.figures import PERIODS, Choices, build_report
from teamlint.scoring.reporting.sources import Sources, read_team, read_without_team
from teamlint.scoring.reporting.text import as_text
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import writing
from teamlint.scoring.store.home import chosen_home
from teamlint.scoring.store.json import Json, encoded
from teamlint.wording import listed, quote

_LISTED_IN_TEXT, _LISTED_ELSEWHERE = 5, 200
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


def _since(_context: click.Context, _option: click.Parameter, value: str | None) -> datetime | None:
    if value is None:
        return None
    if age := re.fullmatch(r"([0-9]{1,4})([hdw])", value):
        return clock.now() - timedelta(hours=int(age[1]) * _HOURS[age[2]])
    moment = clock.instant(f"{value}-01" if re.fullmatch(r"[0-9]{4}-[0-9]{2}", value) else value)
    if moment == clock.LONG_AGO and not value.startswith("1970-01"):
        raise click.BadParameter("write a date, such as 2026-11-02, or an age, such as 12h, 30d or 8w.")
    return moment


def _weights(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for value in values:
        name, _, number = value.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not name or not 0 < weight < math.inf:
            raise click.BadParameter(f"{quote(value)} is not a scorer and a number above 0, as in `tests=2`.")
        if name in weights:
            raise click.BadParameter(f"{quote(name)} has two weights.")
        weights[name] = weight
    return weights


def _page_path(_context: click.Context, _option: click.Parameter, value: str | None) -> Path | None:
    if value is not None and (not value or value.startswith("-")):
        raise click.BadParameter("it needs the name of a file to write, such as report.html.")
    return Path(value) if value else None


@click.command("report")
@click.option("--html", "page", metavar="FILE", callback=_page_path, help="Also write a self-contained page.")
@json_flag
@click.option("--scorer", "scorers", metavar="NAME", multiple=True, help="Only this scorer. Repeatable.")
@click.option("--since", metavar="WHEN", callback=_since, help="From a date (2026-11-02, UTC) or an age (30d, 8w).")
@click.option("--period", type=click.Choice(PERIODS), help="The step of time. The default suits the span.")
@click.option(
    "--weight",
    "weights",
    metavar="NAME=W",
    multiple=True,
    callback=_weights,
    help="Count this scorer W times in a weighted total. Repeatable.",
)
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(min=0),
    help=f"List at most N failing labels: {_LISTED_IN_TEXT} in the terminal, else {_LISTED_ELSEWHERE}.",
)
@click.option("--reasoning", is_flag=True, help="Show the reasoning of failing labels, which may quote your code.")
@click.option("--offline", is_flag=True, help="Do not fetch. Use the published labels that were last fetched.")
@team_options
def command(
    where: Where,
    page: Path | None,
    as_json: bool,
    scorers: tuple[str, ...],
    since: datetime | None,
    period: str | None,
    weights: dict[str, float],
    limit: int | None,
    reasoning: bool,
    offline: bool,
) -> int:
    """Report pass rates, agreement with hand labels, and spend.

    Reads this machine's labels and those that the team has published.
    """
    if scorers and (left_out := [name for name in weights if name not in scorers]):
        raise click.UsageError(
            f"--scorer leaves out {listed(left_out)}, which --weight needs.", click.get_current_context()
        )
    most = _LISTED_ELSEWHERE if limit is None else limit
    choices = Choices(list(dict.fromkeys(scorers)), since, period, weights, most, reasoning)
    report = build_report(_sources(where, fetch=not offline), choices)
    if page:
        _write_page(page, report, private=reasoning)
    if as_json:
        emit_json(report)
        return 0
    if limit is None:
        del report["failing"]["labels"][_LISTED_IN_TEXT:]
    emit(as_text(report) + (f"Wrote {log_safe(quote(str(page)))}.\n" if page else ""), "auto")
    return 0


def _sources(where: Where, *, fetch: bool) -> Sources:
    with ExitStack() as stack:
        try:
            setup = stack.enter_context(where.setup())
        except ScoringError as refusal:
            if refusal.code != "not_initialized" or where.team or not (home := chosen_home()):
                raise
            journal.complete(home)
            return read_without_team(home, refusal)
        journal.complete(setup.home)
        return read_team(setup, fetch=fetch)


def _write_page(path: Path, report: Json, *, private: bool) -> None:
    from teamlint.scoring.reporting.page import as_page

    content = encoded(as_page(report))
    refuse_links(path)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            if private and path.is_file():
                path.chmod(0o600)  # it may have been there before
            file.write(content)
