"""`teamlint labels`. What is slow to import and serves only one command is imported in it."""

import math
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from teamlint.cli.labels_review import review
from teamlint.cli.output import emit, refuse_links
from teamlint.cli.scoring_options import Subcommands, TeamOptions, emit_json, json_flag, member_option, team_options
from teamlint.errors import CannotRun
from teamlint.report.terminal import log_line, log_safe
from teamlint.scoring.audit import HASH
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.git import BRANCH
from teamlint.scoring.labels.hand import set_label
from teamlint.scoring.labels.label import Label, scored_at
from teamlint.scoring.labels.listing import Filter, listing_summary, listing_table, with_details
from teamlint.scoring.labels.publish import member_name, publish, published_labels, still_pending, try_to_publish
from teamlint.scoring.labels.store import local_labels, outbox_files, pending_labels
from teamlint.scoring.labels.verify import verification_text, verify
from teamlint.scoring.runs.store import require_run
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import writing
from teamlint.scoring.store.home import Home, chosen_home
from teamlint.scoring.store.json import Json, encoded
from teamlint.wording import counted, listed, quote

if TYPE_CHECKING:
    from teamlint.scoring.reporting.sources import Sources

_Found = list[tuple[str | None, Label]]

_LISTED_IN_TEXT, _LISTED_ELSEWHERE = 5, 200
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


@click.group(cls=Subcommands, no_args_is_help=False)
def labels() -> None:
    """Read, set, review, publish and verify labels."""


@labels.command("list")
@click.option("--run", "runs", metavar="ID", multiple=True, help="Only of this run. Repeatable, as are the next three.")
@click.option("--step", "steps", metavar="PATH", multiple=True, help="Only of this step.")
@click.option("--scorer", "scorers", metavar="NAME", multiple=True, help="Only of this scorer.")
@click.option("--label", "values", metavar="VALUE", multiple=True, help="Only with this value.")
@click.option("--pass", "number", metavar="N", type=click.IntRange(1), help="Only of this pass.")
@click.option("--judge", type=click.Choice(["model", "human", "stage"]), help="Only by this kind of judge.")
@click.option("--passed/--failed", default=None, help="Only those that passed, or those that did not.")
@click.option("--since", metavar="DATE", help="Only from this date or time on, such as 2026-11-02 (UTC).")
@click.option("--pending", is_flag=True, help="Only those that are not published yet.")
@click.option("--published", is_flag=True, help=f"Every member's labels on {BRANCH}, in place of this machine's.")
@click.option("--member", "members", metavar="NAME", multiple=True, help="With --published: only this member's.")
@click.option("--no-fetch", is_flag=True, help="With --published: as last fetched, without a connection.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Only the newest N.")
@click.option("--details", is_flag=True, help="Show each label's scope, and where its reasoning is.")
@team_options
@json_flag
def list_labels(
    where: TeamOptions,
    since: str | None,
    pending: bool,
    published: bool,
    members: tuple[str, ...],
    no_fetch: bool,
    limit: int | None,
    details: bool,
    as_json: bool,
    **filters: Any,
) -> int:
    """List labels, newest first: this machine's, or the team's."""
    if published and pending:
        raise CannotRun("No published label is pending. Give --published or --pending, not both.")
    if not published and (members or no_fetch):
        raise CannotRun(f"{'--member' if members else '--no-fetch'} concerns published labels. Add --published.")
    wanted = Filter(since=_moment(since), **filters)
    home, found = _published(where, members, fetch=not no_fetch) if published else _local(where, wanted, pending)
    if wanted != Filter():
        found = [each for each in found if wanted.admits(each[1])]
    found.sort(key=lambda each: scored_at(each[1]), reverse=True)
    listed = with_details(home, found[:limit])
    if as_json:
        emit_json({"labels": [each.json for each in listed], "total": len(found)})
    elif listed:
        emit(
            listing_table(listed, published=published, details=details)
            + listing_summary(listed, len(found), details=details)
        )
    elif wanted != Filter() or members:
        emit("No label matches.\n")
    else:
        emit(f"No label is {'published' if published else 'pending' if pending else 'stored on this machine'}.\n")
    return 0


def _moment(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        datetime.fromisoformat(text)
    except ValueError:
        raise CannotRun(f"--since is {quote(text)}. Give a date like 2026-11-02, or 2026-11-02T09:00Z.") from None
    return clock.instant(text)


def _local(where: TeamOptions, wanted: Filter, only_pending: bool) -> tuple[Home, _Found]:
    home = where.home()
    labels = pending_labels(home) if only_pending else local_labels(home, wanted.runs or None)
    return home, [(None, label) for label in labels]


def _published(where: TeamOptions, members: Sequence[str], *, fetch: bool) -> tuple[Home, _Found]:
    with where.setup() as setup:
        labels = published_labels(setup, fetch)
        return setup.home, [(member, label) for member, label in labels if not members or member in members]


@labels.command("set")
@click.option("--run", "run_id", metavar="ID", required=True, help="The run.")
@click.option("--step", metavar="PATH", required=True, help="The step, as `runs show` names it.")
@click.option("--pass", "number", metavar="N", type=click.IntRange(1), help="The default is the last that succeeded.")
@click.option("--scorer", metavar="NAME", required=True, help="As the run pinned it, else as you receive it now.")
@click.option("--label", "value", metavar="VALUE", required=True, help="One of the scorer's labels.")
@member_option
@team_options
@json_flag
def set_by_hand(
    where: TeamOptions,
    run_id: str,
    step: str,
    number: int | None,
    scorer: str,
    value: str,
    member: str | None,
    as_json: bool,
) -> int:
    """Label a pass by hand, and publish the label.

    It counts over a model's label, which is kept, and replaces your earlier one.
    """
    from teamlint.scoring.leases.requests import find_pass, rubric_for

    with where.setup() as setup:
        if member is not None:
            member_name(setup, member)  # a mistyped command changes nothing
        journal.complete(setup.home)
        run = require_run(setup.home, run_id)
        subject = run.subject(find_pass(run, step, number))
        label = set_label(setup.home, rubric_for(setup, run, scorer), subject, value)
        outcome = try_to_publish(setup, member)
    if as_json:
        (listed,) = with_details(setup.home, [(None, label)])
        emit_json({"label": listed.json, **outcome.json})
    else:
        verdict = f"{scorer}: {value} ({'passed' if label['passed'] else 'failed'}) for {subject}, by hand."
        emit(f"{log_line(verdict)}\n{outcome.text}")
    return 0


labels.add_command(review)


@labels.command("publish")
@member_option
@team_options
@json_flag
def publish_labels(where: TeamOptions, member: str | None, as_json: bool) -> int:
    """Send the pending labels to the team.

    They go to the branch teamai-reports of origin. Reasoning stays on this machine, and your checkout is left alone.
    """
    with where.setup() as setup:
        try:
            outcome = publish(setup, member, needs_origin=True)
        except ScoringError as error:
            if pending := len(outbox_files(setup.home)):
                raise ScoringError(error.code, f"{error} {still_pending(pending)}") from error
            raise
    if as_json:
        emit_json(outcome.json)
    else:
        emit(outcome.text)
    return 0


@labels.command("verify")
@click.option("--head", metavar="HASH", help="A head that you kept elsewhere. The trail must still hold it.")
@team_options
@json_flag
def verify_trail(where: TeamOptions, head: str | None, as_json: bool) -> int:
    """Check the audit trail, and that it accounts for every label here.

    Exits 1 if a record was edited, removed or reordered, or a label was added, changed or removed outside teamlint.
    """
    if head is not None and not HASH.fullmatch(head := head.strip().lower()):
        raise CannotRun("--head is not a hash of 64 hex digits. Give one that `teamlint labels verify` printed.")
    home = where.home()
    found = verify(home, head)
    if as_json:
        emit_json(
            {
                "ok": not found.faults,
                "head": found.head.hash if found.head else None,
                "records": found.records,
                "labels": found.labels,
                "faults": [each.json for each in found.faults],
                "notes": [each.json for each in found.notes],
            }
        )
    else:
        emit(verification_text(home, found, has_kept_head=bool(head)))
    return 1 if found.faults else 0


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


@labels.command("report")
@click.option("--html", "page", metavar="FILE", callback=_page_path, help="Also write a self-contained page.")
@json_flag
@click.option("--scorer", "scorers", metavar="NAME", multiple=True, help="Only this scorer. Repeatable.")
@click.option("--since", metavar="WHEN", callback=_since, help="From a date (2026-11-02, UTC) or an age (30d, 8w).")
@click.option(
    "--period", type=click.Choice(["day", "week", "month"]), help="The step of time. The default suits the span."
)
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
    help=f"List at most N failures, and N disagreements: {_LISTED_IN_TEXT} in the terminal, else {_LISTED_ELSEWHERE}.",
)
@click.option("--reasoning", is_flag=True, help="Show the listed labels' reasoning, which may quote your code.")
@click.option("--offline", is_flag=True, help="Do not fetch. Use the published labels that were last fetched.")
@team_options
def report_labels(
    where: TeamOptions,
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
    from teamlint.scoring.reporting.figures import ReportOptions, build_report
    from teamlint.scoring.reporting.text import as_text

    if scorers and (left_out := [name for name in weights if name not in scorers]):
        raise click.UsageError(
            f"--scorer leaves out {listed(left_out)}, which --weight needs.", click.get_current_context()
        )
    most = _LISTED_ELSEWHERE if limit is None else limit
    choices = ReportOptions(list(dict.fromkeys(scorers)), since, period, weights, most, reasoning)
    report = build_report(_sources(where, fetch=not offline), choices)
    if page:
        _write_page(page, report, private=reasoning)
    if as_json:
        emit_json(report)
        return 0
    if limit is None:
        del report["failing"]["labels"][_LISTED_IN_TEXT:], report["disagreements"]["labels"][_LISTED_IN_TEXT:]
    emit(as_text(report) + (f"Wrote {log_safe(quote(str(page)))}.\n" if page else ""), "auto")
    return 0


def _sources(where: TeamOptions, *, fetch: bool) -> "Sources":
    from teamlint.scoring.reporting.sources import read_team, read_without_team

    with ExitStack() as stack:
        try:
            setup = stack.enter_context(where.setup())
        except ScoringError as error:
            if error.code != "not_initialized" or where.team or not (home := chosen_home()):
                raise
            journal.complete(home)
            return read_without_team(home, error)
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


@labels.command("case")
@click.option("--run", "run_id", metavar="ID", required=True, help="The run.")
@click.option("--step", metavar="PATH", required=True, help="The step, as `runs show` names it.")
@click.option("--pass", "number", metavar="N", type=click.IntRange(1), help="The default is the last that succeeded.")
@click.option("--scorer", metavar="NAME", required=True, help="The scorer for which the pass has a hand label.")
@click.option("--name", metavar="NAME", help="The case's name. The default is made of the run, step and pass.")
@team_options
@json_flag
def add_as_case(
    where: TeamOptions, run_id: str, step: str, number: int | None, scorer: str, name: str | None, as_json: bool
) -> int:
    """Turn a hand-labelled pass into a calibration case.

    Its evidence is redacted and written to calibration/SCORER/NAME/ in the team repo. Nothing is committed.
    """
    from teamlint.scoring.calibration.cases import add_case
    from teamlint.scoring.leases.requests import find_pass

    with where.setup() as setup:
        journal.complete(setup.home)
        run = require_run(setup.home, run_id)
        case = add_case(setup, run, find_pass(run, step, number), scorer, name)
    if as_json:
        about = {"scorer": scorer, "case": case.name, "path": case.path, "label": case.label}
        emit_json({**about, "files": case.files, "leftOut": case.left_out})
        return 0
    lines = [
        f"Added {case.path}/ with {counted(len(case.files), 'file')}, known as {quote(case.label)}.",
        case.left_out and f"Left out {listed(case.left_out, most=5)}, which a team repo cannot safely hold.",
        "Known secrets are redacted. Read the files before you commit them: the whole team will get them.",
        case.outdates_recording and f"The recording is now stale. Run `teamlint calibrate {scorer} --record`.",
    ]
    emit("".join(f"{log_line(line)}\n" for line in lines if isinstance(line, str)))
    return 0
