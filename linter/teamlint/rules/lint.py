"""One run over one team: what rules read, and where they say what they could not check."""

from collections.abc import Iterable
from typing import NamedTuple

from teamlint.findings import Level
from teamlint.resolve.audience import MAX_COMBINATIONS, Audience
from teamlint.resolve.contexts import NOBODY
from teamlint.resolve.resolver import Resolver
from teamlint.rules.secrets import Secrets
from teamlint.rules.settings import Settings
from teamlint.team.model import Team


class Harm(NamedTuple):
    """Who a fault hurts, and the level that follows from it."""

    level: Level
    contexts: tuple[str, ...]


class Lint:
    def __init__(self, team: Team, settings: Settings) -> None:
        self.team = team
        self.settings = settings
        self.resolver = Resolver(team)
        self.secrets = Secrets(team.tree, settings.hosts)
        self.skipped: dict[str, str] = {}  # the reason, by path
        self.not_checked = list(team.tree.not_checked)

    def could_not_check(self, what: str) -> None:
        if what not in self.not_checked:
            self.not_checked.append(what)

    def harm(self, audiences: Iterable[Audience], *, review_fails: bool = False) -> Harm | None:
        """None if the audiences hold nobody. `review_fails` says that teamai's own review reports the fault."""
        contexts = self.resolver.contexts
        affected = contexts.smallest(audiences)
        if not affected:
            return None
        if not affected.complete:
            self.could_not_check(f"a finding lists at most {MAX_COMBINATIONS:,} of its combinations")
        # Where there are roles, members are expected to pick one.
        only_the_roleless = affected.singles == NOBODY and bool(contexts.roles) and not review_fails
        level: Level = "fail" if affected.singles and not only_the_roleless else "warn"
        return Harm(level, contexts.labels(affected))

    def labels(self, *audiences: Audience) -> tuple[str, ...]:
        harm = self.harm(audiences)
        return harm.contexts if harm else ()
