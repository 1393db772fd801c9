"""The speed and memory that teamlint aims for."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from benchmarks.teams import floods
from benchmarks.timing import Run

Key = tuple[str, str]  # a team and a program


class Target(NamedTuple):
    """A bound on a figure, or on its ratio to the same figure of another job."""

    text: str
    figure: Literal["wall", "memory"]
    of: Key
    per: Key | None
    bound: Literal["at least", "at most", "under"]
    limit: float

    def value(self, medians: Mapping[Key, Run]) -> float | None:
        if self.of not in medians or (self.per and self.per not in medians):
            return None
        value: float = getattr(medians[self.of], self.figure)
        return value / getattr(medians[self.per], self.figure) if self.per else value

    def is_met_by(self, value: float) -> bool:
        return {"at least": value >= self.limit, "at most": value <= self.limit, "under": value < self.limit}[
            self.bound
        ]


def repeat(team: str) -> str:
    return f"{team}, repeat"


def commit(team: str) -> str:
    return f"{team}, commit"


def first_commit(team: str) -> str:
    return f"{team}, first commit"


def edited(team: str) -> str:
    return f"{team}, one edit"


def tenfold(team: str) -> str:
    return f"{team}-x10"


_SKILLS, _SMALL, _LARGE = (("skills", "teamlint"), ("small", "teamlint"), ("large", "teamlint"))
_AGNIX = ("skills", "agnix")

TARGETS = (
    Target("skills: skillsaw's time over ours", "wall", ("skills", "skillsaw"), _SKILLS, "at least", 10),
    Target("skills: detect-secrets' time over ours", "wall", ("skills", "detect-secrets"), _SKILLS, "at least", 40),
    Target("skills, `--no-cache`: our time over agnix's", "wall", _SKILLS, _AGNIX, "at most", 1.5),
    Target("skills, repeat: our time over agnix's", "wall", (repeat("skills"), "teamlint"), _AGNIX, "under", 1),
    Target("small, `--staged`: our time over `python -c pass`", "wall", _SMALL, ("small", "python"), "at most", 12),
    Target("large: time", "wall", _LARGE, None, "under", 3),
    Target("large: memory", "memory", _LARGE, None, "under", 300e6),
    *(
        Target(f"{team}: a push through the gate", "wall", (f"{team}, pushed", "git"), None, "under", 1)
        for team in ("small", "skills")
    ),
    *(
        Target(
            f"{name}: time over that of its clean twin", "wall", (name, "teamlint"), (twin, "teamlint"), "at most", 3
        )
        for team in floods.LEAKY
        for name, twin in ((team, floods.clean_twin(team)), (tenfold(team), tenfold(floods.clean_twin(team))))
    ),
    *(
        Target(f"{team}: the hook's time over that with nothing to compare", "wall", of, per, "at most", 1.3)
        for team in ("small", "skills", "large")
        for of, per in [((commit(team), "teamlint"), (first_commit(team), "teamlint"))]
    ),
    *(
        Target(f"{team}: the server's answer to an edit", "wall", (edited(team), "teamlint"), None, "under", 0.15)
        for team in ("skills", "medium")
    ),
    Target("history: `score --next`, evidence aside", "wall", ("history", "teamlint"), None, "under", 1),
    *(
        target
        for team, us in (_SKILLS, _SMALL, _LARGE)
        for target in (
            Target(f"{team} ten times: growth in time", "wall", (tenfold(team), us), (team, us), "at most", 12),
            Target(f"{team} ten times: growth in memory", "memory", (tenfold(team), us), (team, us), "at most", 12),
        )
    ),
)
