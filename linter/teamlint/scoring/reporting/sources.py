"""Where a report's labels come from, and what could not be read."""

from functools import partial
from typing import NamedTuple

from teamlint.errors import CannotRun, NoTeam
from teamlint.scoring.errors import warn
from teamlint.scoring.labels.branch import BRANCH, NoOrigin, ReportsBranch
from teamlint.scoring.labels.published import labels_on
from teamlint.scoring.labels.store import logged_labels, read_outbox
from teamlint.scoring.reporting.marks import Mark, distinct
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json

_UNREAD = "Published labels were not read."


class Gap(NamedTuple):
    code: str
    message: str


class Published(NamedTuple):
    status: str  # `fetched`, `cached` or `unread`
    labels: list[tuple[str, Json]]
    gaps: list[Gap]


class Sources(NamedTuple):
    home: Home
    team: str | None
    versions: list[Mark]  # replaced labels too
    read: Json
    gaps: list[Gap]


def read_team(setup: Setup, *, fetch: bool) -> Sources:
    try:
        published = _published(ReportsBranch(setup.clone, online=fetch), fetch)
    except CannotRun as error:
        code = "no_origin" if isinstance(error, NoOrigin) else "published_unreadable"
        published = Published("unread", [], [Gap(code, f"{_UNREAD} {error}")])
    settings = setup.team.settings
    return _together(setup.home, settings.root["team"].string if settings else None, published)


def read_without_team(home: Home, why: CannotRun) -> Sources:
    cause = "Run this in the team repo, or give `--team`." if NoTeam.caused(why) else why
    return _together(home, None, Published("unread", [], [Gap("no_team", f"{_UNREAD} {cause}")]))


def _published(branch: ReportsBranch, fetch: bool) -> Published:
    gaps: list[Gap] = []
    status, tip = "cached", branch.last_fetched()
    if fetch:
        try:
            status, tip = "fetched", branch.fetch()
        except CannotRun as error:
            lacking = "Labels published since the last fetch are missing." if tip else _UNREAD
            gaps.append(Gap("fetch_failed", f"{lacking} {error}"))
    if status == "cached" and not tip:
        never = Gap("never_fetched", f"{_UNREAD} This clone has never fetched `{BRANCH}`.")
        return Published("unread", [], gaps or [never])
    left_out = Gap("published_lines_skipped", "Some published lines are damaged or of a newer kind, and do not count.")
    return Published(status, labels_on(branch, tip, partial(_note, gaps, left_out)), gaps)


def _together(home: Home, team: str | None, published: Published) -> Sources:
    gaps = list(published.gaps)
    left_out = Gap("local_lines_skipped", "Some labels on this machine are damaged, and do not count.")
    on_skip = partial(_note, gaps, left_out)
    pending = read_outbox(home, on_skip).values()  # first, since publishing moves a label from there to the log
    local = distinct(map(Mark.of, [*logged_labels(home, on_skip=on_skip), *pending]))
    shared = distinct(Mark.of(label, member) for member, label in published.labels)
    # The local copy comes first, since its scope and reasoning are kept under its exact text.
    versions = distinct([*local, *shared]) if local and shared else local or shared
    read = {
        "local": {"labels": len(local)},
        "published": {
            "status": published.status,
            "labels": len(shared),
            "members": len({member for member, _ in published.labels}),
        },
        "inBoth": len(local) + len(shared) - len(versions),
    }
    return Sources(home, team, versions, read, gaps)


def _note(gaps: list[Gap], gap: Gap, detail: str) -> None:
    """Whoever is sent the page never sees a warning, so it is a gap too."""
    warn(detail)
    if gap not in gaps:
        gaps.append(gap)
