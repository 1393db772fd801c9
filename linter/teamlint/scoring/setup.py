"""The team as one member has it on this machine: scorers, settings, models and the data folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from teamlint import kinds
from teamlint.engine.members import members_of, prepare
from teamlint.errors import CannotRun
from teamlint.machine.clones import Clone, nearest_folder, open_clone
from teamlint.machine.config import Configs, choose_identity, find_configs, serves_another_team
from teamlint.machine.judges import IsolationOf, required_isolation, strictest
from teamlint.machine.models import LocalModels, Overrides, Switches
from teamlint.machine.preferences import Preferences, read_preferences
from teamlint.resolve.member import Member
from teamlint.resolve.scoring import scoring_settings, why_unusable
from teamlint.rules.context import RuleContext
from teamlint.rules.settings import Flags, Membership
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.judges.choice import judge_of
from teamlint.scoring.rubrics import Rubric, pin_scorer, read_rubric
from teamlint.scoring.store.home import Home, team_home
from teamlint.source.roots import CONFIG_FILE
from teamlint.team import default_scorers
from teamlint.team.items import Item
from teamlint.wording import listed, quote, suggestion

ChooseMember = Callable[[RuleContext], Membership]


class Policy(NamedTuple):
    """The team's settings as they are now, under the member's own choice."""

    isolation: str
    batch: bool
    minimum_test_strength: Mapping[str, int]  # by scorer

    def isolation_for(self, rubrics: Sequence[Rubric]) -> str:
        return strictest(self.isolation, *(rubric.isolation for rubric in rubrics))


class Setup:
    """A team's clone, with the member who scores from it."""

    def __init__(self, clone: Clone, configs: Configs, choose: ChooseMember | None) -> None:
        self.clone = clone
        self.lint = prepare(clone.tree, Flags())
        self.team = self.lint.team
        self._configs = configs
        self._own = configs.active if configs.active and not serves_another_team(configs.active, self.team) else None
        identity = choose_identity(choose(self.lint) if choose else None, self._own, configs, self.lint.resolver)
        self.context = identity.context
        self.member = Member(members_of(self.lint), self.context)
        self.is_invalid = self.member.members.is_invalid
        for problem in identity.problems:
            if problem.level == "fail":
                warn(f"{problem.path}: {problem.message}. {problem.help}")

    @cached_property
    def home(self) -> Home:
        return team_home(self.clone)

    @cached_property
    def preferences(self) -> Preferences:
        return read_preferences(self._own, self._configs)

    def received(self, kind: kinds.Kind) -> dict[str, Item]:
        """By name. While a manifest is broken, only what is at the root."""
        if self.lint.resolver.contexts.known:
            return {item.name: item for item in self.member.delivered(kind)}
        return {item.name: item for item in self.team.items[kind] if item.namespace is None}

    @cached_property
    def policy(self) -> Policy:
        """The settings in force. Raises `scoring_settings_invalid`, which stops all scoring."""
        if unusable := why_unusable(self.lint.resolver, self.context):
            if unusable.clashing_key:
                raise _settings_invalid(f"two of your `scoring.yaml` differ in {quote(unusable.clashing_key)}")
            raise _settings_invalid(f"{listed(unusable.paths)} cannot be loaded")
        if self.lint.settings.minimum_test_strength_is_unreadable:
            raise _settings_invalid(f"the minimum test strengths in {quote(CONFIG_FILE)} cannot be read")
        settings = scoring_settings(self.lint.resolver, self.context)
        assert settings
        isolation = required_isolation(settings["isolation"], *self.preferences.isolation).value
        return Policy(isolation, settings["batch"].value, self.lint.settings.minimum_test_strength)

    def rubric(self, name: str) -> Rubric:
        """The scorer as the member receives it now, pinned. Raises `scorer_not_found`."""
        scorers = {id: each for id, each in self.received(kinds.SCORER).items() if id not in default_scorers.VARIABLES}
        if name in scorers and not self.is_invalid(scorers[name]):
            return read_rubric(name, pin_scorer(self.clone, scorers[name]))
        if name in scorers:
            cause = f"The scorer {quote(name)} is invalid. `teamlint check` says why."
        elif name in self.lint.resolver.definitions(kinds.SCORER):
            cause = f"The scorer {quote(name)} is not delivered to you. Give --role or --project; see `teamlint show`."
        else:
            known = f"You receive {listed(sorted(scorers))}." if scorers else "You receive no scorer."
            cause = f"There is no scorer {quote(name)}. {suggestion(name, scorers, '')} {known}".replace("  ", " ")
        raise ScoringError("scorer_not_found", cause)

    @property
    def valid_scorers(self) -> list[Item]:
        return [each for each in self.received(kinds.SCORER).values() if not self.is_invalid(each)]

    def judge_for(self, rubric: Rubric, tools: Sequence[str], model: str | None = None) -> Judge:
        """Raises `judge_model_unavailable`. `model`, a name or an alias, stands in for the rubric's own."""
        return judge_of(self.models, rubric, tools, model)

    def local_judge(self, rubric: Rubric, tools: Sequence[str], model: str | None, isolation_of: IsolationOf) -> Judge:
        """The first of `tools` that has a model for the rubric, and can be launched here with its isolation."""
        return judge_of(self.models, rubric, tools, model, self.policy.isolation_for([rubric]), isolation_of)

    @cached_property
    def models(self) -> LocalModels:
        return LocalModels(self.member, Overrides(self.team), Switches())


@contextmanager
def open_setup(team: Path | None, choose: ChooseMember | None = None) -> Iterator[Setup]:
    """Opens the team at `team`, else around the current folder, else teamai's clone. Raises `not_initialized`."""
    configs = find_configs(nearest_folder(team or Path()))
    with ExitStack() as stack:
        try:
            clone = stack.enter_context(open_clone(team, configs, "with --team"))
        except CannotRun as error:
            raise ScoringError("not_initialized", str(error)) from error
        yield Setup(clone, configs, choose)


def _settings_invalid(cause: str) -> ScoringError:
    return ScoringError("scoring_settings_invalid", f"Nothing is scored while {cause}. `teamlint check` says why.")
