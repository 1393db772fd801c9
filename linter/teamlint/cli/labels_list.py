"""`teamlint labels list`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.errors import CannotRun
from teamlint.report.terminal import columns, log_safe
from teamlint.scoring.labels.git import BRANCH
from teamlint.scoring.labels.label import scored_at, subject_name
from teamlint.scoring.labels.listing import Filter, Listed, with_details
from teamlint.scoring.labels.publish import published_labels
from teamlint.scoring.labels.scope import describe
from teamlint.scoring.labels.store import local_labels, pending_labels
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json
from teamlint.wording import counted, quote

_Found = list[tuple[str | None, Json]]


@click.command("list")
@click.option("--run", "runs", metavar="ID", multiple=True, help="Only of this run. Repeatable, as are the next three.")
@click.option("--step", "steps", metavar="PATH", multiple=True, help="Only of this step.")
@click.option("--scorer", "scorers", metavar="NAME", multiple=True, help="Only of this scorer.")
@click.option("--label", "values", metavar="VALUE", multiple=True, help="Only with this value.")
@click.option("--pass", "number", metavar="N", type=click.IntRange(1), help="Only of this pass.")
@click.option("--judge", type=click.Choice(["model", "human"]), help="Only by this kind of judge.")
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
def command(
    where: Where,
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
        emit(_table(listed, published=published, details=details) + _summary(listed, len(found), details=details))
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


def _local(where: Where, wanted: Filter, only_pending: bool) -> tuple[Home, _Found]:
    home = where.home()
    labels = pending_labels(home) if only_pending else local_labels(home, wanted.runs or None)
    return home, [(None, label) for label in labels]


def _published(where: Where, members: Sequence[str], *, fetch: bool) -> tuple[Home, _Found]:
    with where.setup() as setup:
        labels = published_labels(setup, fetch)
        return setup.home, [(member, label) for member, label in labels if not members or member in members]


def _table(listed: Sequence[Listed], *, published: bool, details: bool) -> str:
    heads = ["SCORED (UTC)", "SUBJECT", "SCORER", "LABEL", "RESULT", "JUDGE", "MEMBER" if published else "STATE"]
    head, *rows = columns([heads, *map(_row, listed)]).removesuffix("\n").split("\n")
    lines = [head]
    for each, row in zip(listed, rows, strict=True):
        lines.append(row)
        if details and (scope := each.scope):
            lines.append(f"  scope: {log_safe(describe(scope))}")
        if details and (reasoning := each.reasoning):
            lines.append(f"  reasoning: {log_safe(str(reasoning))}")
    return "\n".join(lines) + "\n"


def _row(each: Listed) -> list[str]:
    label = each.label
    return [
        label["scoredAt"][:16].replace("T", " "),
        subject_name(label),
        label["scorer"],
        label["label"],
        "passed" if label["passed"] else "failed",
        _judge_name(label["judge"]),
        each.member or ("pending" if each.is_pending else "published"),
    ]


def _judge_name(judge: Json) -> str:
    if judge["kind"] == "human":
        return "human"
    model = judge.get("model", {})
    return " ".join(filter(None, [judge["tool"], model.get("reported") or model.get("requested")]))


def _summary(listed: Sequence[Listed], total: int, *, details: bool) -> str:
    failed = [each for each in listed if not each.label["passed"]]
    pending = sum(each.is_pending for each in listed)
    shown = counted(total, "label") if len(listed) == total else f"The newest {len(listed):,} of {total:,} labels"
    counts = [shown, f"{len(failed):,} failed" if failed else "", f"{pending:,} pending" if pending else ""]
    hint = " --details shows where the reasoning is." if not details and any(each.reasoning for each in failed) else ""
    return f"\n{', '.join(filter(None, counts))}.{hint}\n"
