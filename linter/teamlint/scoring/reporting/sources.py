"""The labels that a report counts: where they come from, which of several counts, and what could not be read."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeVar

from teamlint.errors import CannotRun, NoTeam
from teamlint.scoring.errors import warn
from teamlint.scoring.labels.git import BRANCH, NoOrigin, ReportsBranch
from teamlint.scoring.labels.label import Label, scored_at
from teamlint.scoring.labels.publish import labels_on
from teamlint.scoring.labels.store import logged_labels, read_outbox
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

_ITEM_INDEX = re.compile(r"\[[0-9]+\]")

_UNREAD = "Published labels were not read."


class JudgeModel(NamedTuple):
    """The tool and the model that gave a label."""

    tool: str
    name: str | None  # None for a tool's default, of which the label says nothing


class Rating(NamedTuple):
    """A label, with what the tables group it by."""

    label: Label
    member: str | None  # who published it
    scorer: str
    version: str  # of the rubric
    subject: tuple[object, ...]
    model: JudgeModel | None  # None for a hand label
    passed: bool
    scored: datetime
    dated: datetime  # where it falls in time; see `current`

    @classmethod
    def of(cls, label: Label, member: str | None = None) -> "Rating":
        about, judge, scored = label["subject"], label["judge"], scored_at(label)
        subject: tuple[object, ...]
        if label["source"] == "workflow":
            subject = about["runId"], about["step"], about["pass"]
        else:
            subject = about["platform"], about["sessionId"]
        names = judge.get("model", {})
        model = (
            JudgeModel(judge["tool"], names.get("reported") or names.get("requested"))
            if judge["kind"] == "model"
            else None
        )
        version = label["rubric"]["sourceHash"]
        return cls(label, member, label["scorer"], version, subject, model, label["passed"], scored, scored)

    @property
    def step(self) -> str | None:
        """The step's path, in which the items of a loop are one step. None for a session."""
        return _ITEM_INDEX.sub("[]", self.label["subject"]["step"]) if self.label["source"] == "workflow" else None


def distinct(ratings: Iterable[Rating]) -> list[Rating]:
    """Every version of every label, once. The first copy is kept, and learns from a later one who published it."""
    found: dict[object, Rating] = {}
    for rating in ratings:
        key = rating.scorer, rating.version, rating.subject, rating.model, rating.scored
        if (first := found.setdefault(key, rating)).member is None and rating.member is not None:
            found[key] = first._replace(member=rating.member)
    return list(found.values())


def current(ratings: Iterable[Rating]) -> list[Rating]:
    """The ratings, without those that their judge has since replaced.

    A hand label takes the date of the model's label for the same work, so that a correction moves nothing in time.
    """
    kept = best(ratings, lambda rating: (rating.scorer, rating.version, rating.subject, rating.model)).values()
    judged = models_verdicts(kept)
    return [
        rating._replace(dated=other.scored) if not rating.model and (other := judged.get(work_of(rating))) else rating
        for rating in kept
    ]


def work_of(rating: Rating) -> tuple[str, object]:
    return rating.scorer, rating.subject


def models_verdicts(ratings: Iterable[Rating]) -> dict[tuple[str, object], Rating]:
    return best((rating for rating in ratings if rating.model), work_of)


def best(ratings: Iterable[Rating], key: Callable[[Rating], Key]) -> dict[Key, Rating]:
    """The rating that counts for each key: a hand label over a model's, then the newest, then the first."""
    found: dict[Key, Rating] = {}
    for rating in ratings:
        other = found.setdefault(at := key(rating), rating)
        if other is not rating and (not rating.model, rating.scored) > (not other.model, other.scored):
            found[at] = rating
    return found


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups: dict[Key, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


class ReportGap(NamedTuple):
    """Something that a report lacks."""

    code: str
    message: str


class PublishedLabels(NamedTuple):
    """What could be read of the reports branch."""

    status: str  # `fetched`, `cached` or `unread`
    labels: list[tuple[str, Label]]
    gaps: list[ReportGap]


class Sources(NamedTuple):
    """All labels that were read for a report."""

    home: Home
    team: str | None
    versions: list[Rating]  # replaced labels too
    read: Json
    gaps: list[ReportGap]


def read_team(setup: Setup, *, fetch: bool) -> Sources:
    try:
        published = _published(ReportsBranch(setup.clone, online=fetch), fetch)
    except CannotRun as error:
        code = "no_origin" if isinstance(error, NoOrigin) else "published_unreadable"
        published = PublishedLabels("unread", [], [ReportGap(code, f"{_UNREAD} {error}")])
    settings = setup.team.settings
    return _together(setup.home, settings.root["team"].string if settings else None, published)


def read_without_team(home: Home, why: CannotRun) -> Sources:
    cause = "Run this in the team repo, or give `--team`." if NoTeam.caused(why) else why
    return _together(home, None, PublishedLabels("unread", [], [ReportGap("no_team", f"{_UNREAD} {cause}")]))


def _published(branch: ReportsBranch, fetch: bool) -> PublishedLabels:
    gaps: list[ReportGap] = []
    status, tip = "cached", branch.last_fetched()
    if fetch:
        try:
            status, tip = "fetched", branch.fetch()
        except CannotRun as error:
            lacking = "Labels published since the last fetch are missing." if tip else _UNREAD
            gaps.append(ReportGap("fetch_failed", f"{lacking} {error}"))
    if status == "cached" and not tip:
        never = ReportGap("never_fetched", f"{_UNREAD} This clone has never fetched `{BRANCH}`.")
        return PublishedLabels("unread", [], gaps or [never])
    left_out = ReportGap(
        "published_lines_skipped", "Some published lines are damaged or of a newer kind, and do not count."
    )
    return PublishedLabels(status, labels_on(branch, tip, partial(_note, gaps, left_out)), gaps)


def _together(home: Home, team: str | None, published: PublishedLabels) -> Sources:
    gaps = list(published.gaps)
    left_out = ReportGap("local_lines_skipped", "Some labels on this machine are damaged, and do not count.")
    on_skip = partial(_note, gaps, left_out)
    pending = read_outbox(home, on_skip).values()  # first, since publishing moves a label from there to the log
    local = distinct(map(Rating.of, [*logged_labels(home, on_skip=on_skip), *pending]))
    shared = distinct(Rating.of(label, member) for member, label in published.labels)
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


def _note(gaps: list[ReportGap], gap: ReportGap, detail: str) -> None:
    """Warns, and adds a gap, since whoever is sent the page never sees a warning."""
    warn(detail)
    if gap not in gaps:
        gaps.append(gap)
