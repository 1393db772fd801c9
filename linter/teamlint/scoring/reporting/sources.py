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
from teamlint.scoring.labels.label import (
    JudgeKind,
    JudgeModel,
    Label,
    Session,
    judge_kind,
    judge_model,
    rank,
    scored_at,
    work_judged,
)
from teamlint.scoring.labels.publish import labels_on
from teamlint.scoring.labels.store import logged_labels, read_outbox
from teamlint.scoring.reporting.origins import Origins
from teamlint.scoring.rubrics import Pin
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json
from teamlint.team.sampling_rate import without_rate

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

_ITEM_INDEX = re.compile(r"\[[0-9]+\]")

_UNREAD = "Published labels were not read."


class Rating(NamedTuple):
    """A label, with what the tables group it by."""

    label: Label
    member: str | None  # who published it
    scorer: str
    version: str  # of the rubric; see `_across_rates`
    subject: Subject | Session
    kind: JudgeKind
    model: JudgeModel | None  # None for a hand label or a stage's
    passed: bool
    scored: datetime
    dated: datetime  # where it falls in time; see `current`

    @classmethod
    def of(cls, label: Label, member: str | None = None) -> "Rating":
        scorer, version, scored = label["scorer"], label["rubric"]["sourceHash"], scored_at(label)
        judge = judge_kind(label), judge_model(label)
        return cls(label, member, scorer, version, work_judged(label), *judge, label["passed"], scored, scored)

    @property
    def by_hand(self) -> bool:
        return self.kind == "human"

    @property
    def source(self) -> object:
        """Equal for the labels that one judge gave to one question."""
        return self.scorer, self.version, self.subject, self.kind, self.model

    @property
    def step(self) -> str | None:
        """The step's path, in which the items of a loop are one step. None for a session."""
        return _ITEM_INDEX.sub("[]", self.label["subject"]["step"]) if self.label["source"] == "workflow" else None


def distinct(ratings: Iterable[Rating]) -> list[Rating]:
    """Every version of every label, once. The first copy is kept, and learns from a later one who published it."""
    found: dict[object, Rating] = {}
    for rating in ratings:
        key = rating.source, rating.scored
        if (first := found.setdefault(key, rating)).member is None and rating.member is not None:
            found[key] = first._replace(member=rating.member)
    return list(found.values())


def current(ratings: Iterable[Rating]) -> list[Rating]:
    """The ratings, without those that their judge has since replaced.

    A hand label takes the date of the label that it overrules, so that a correction moves nothing in time.
    """
    kept = best(ratings, lambda rating: rating.source).values()
    judged = best((rating for rating in kept if not rating.by_hand), work_of)
    return [
        rating._replace(dated=other.scored) if rating.by_hand and (other := judged.get(work_of(rating))) else rating
        for rating in kept
    ]


def work_of(rating: Rating) -> tuple[str, object]:
    return rating.scorer, rating.subject


def best(ratings: Iterable[Rating], key: Callable[[Rating], Key]) -> dict[Key, Rating]:
    """The rating that counts for each key: the first of the highest rank."""
    found: dict[Key, Rating] = {}
    for rating in ratings:
        other = found.setdefault(at := key(rating), rating)
        if other is not rating and rank(rating.label) > rank(other.label):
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

    origins: Origins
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
    return _together(Origins(setup.home, setup), settings.root["team"].string if settings else None, published)


def read_without_team(home: Home, why: CannotRun) -> Sources:
    cause = "Run this in the team repo, or give `--team`." if NoTeam.caused(why) else why
    return _together(
        Origins(home, None), None, PublishedLabels("unread", [], [ReportGap("no_team", f"{_UNREAD} {cause}")])
    )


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


def _together(origins: Origins, team: str | None, published: PublishedLabels) -> Sources:
    home, gaps = origins.home, list(published.gaps)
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
    return Sources(origins, team, _across_rates(origins, versions), read, gaps)


def _across_rates(origins: Origins, ratings: list[Rating]) -> list[Rating]:
    """Gives the versions of a rubric that are known to differ only in `samplingRate` the hash of the first used."""
    first: dict[object, str] = {}
    renamed = {}
    for scorer, own in grouped(ratings, lambda rating: rating.scorer).items():
        if len(versions := grouped(own, lambda rating: rating.version)) > 1:
            for version in sorted(versions, key=lambda each: min(rating.scored for rating in versions[each])):
                if pin := origins.pin(versions[version][0].label):
                    question = Pin.freeze(without_rate(pin.content), files=pin.files).source_hash
                    renamed[scorer, version] = first.setdefault((scorer, question), version)
    return [
        rating._replace(version=shared) if (shared := renamed.get((rating.scorer, rating.version))) else rating
        for rating in ratings
    ]


def _note(gaps: list[ReportGap], gap: ReportGap, detail: str) -> None:
    """Warns, and adds a gap, since whoever is sent the page never sees a warning."""
    warn(detail)
    if gap not in gaps:
        gaps.append(gap)
