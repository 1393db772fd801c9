"""The audit of one member on this machine, ready for any output format."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from teamlint import kinds
from teamlint.engine.lint import lint_source
from teamlint.engine.members import members_of, prepare
from teamlint.engine.results import Report
from teamlint.findings import LEVELS, Level
from teamlint.machine.clones import Clone, nearest_folder, open_clone
from teamlint.machine.config import Configs, Identity, MemberConfig, choose_identity, find_configs, serves_another_team
from teamlint.machine.files import LocalFile, Problem, shown
from teamlint.machine.hooks import Hook, PushGate, find_hook, push_gates
from teamlint.machine.judges import (
    API_TOOLS,
    IsolationOf,
    JudgePlan,
    isolation_problems,
    judging_problems,
    plan_judging,
    required_isolation,
    unmet_isolation,
)
from teamlint.machine.models import AliasOverride, LocalModels, Overrides, Switches
from teamlint.machine.preferences import read_preferences
from teamlint.machine.programs import SearchPath, Teamai, Version, ask_versions, installed_teamai
from teamlint.resolve.member import Member
from teamlint.resolve.scoring import Setting, scoring_settings
from teamlint.rules.context import RuleContext
from teamlint.rules.secrets import Secrets
from teamlint.rules.settings import Flags, Membership
from teamlint.source.open import Source
from teamlint.source.scanner import Scanner
from teamlint.source.store import join
from teamlint.team.manifests import MEMBERS_FILE
from teamlint.wording import joined, quote


class Launcher(NamedTuple):
    """What scoring, which lies above this module, knows of the judges that it could launch here."""

    api_judges: dict[str, str]  # the name of the variable that sets each one up
    isolation_here: Callable[[tuple[Path, ...]], IsolationOf]  # given the repos from which no program may be run
    has_gateway: Callable[[str], bool]  # whether a tool calls a host other than its maker's


class JudgeTool(NamedTuple):
    id: str
    path: str
    version: Version
    isolation: str  # with its default model


class Machine(NamedTuple):
    team_root: str
    teamai: Teamai | None
    member: Membership
    member_sources: tuple[str, ...]
    config: str | None
    enabled_tools: tuple[str, ...] | None
    disabled_tools: tuple[str, ...]
    overrides: list[AliasOverride] | None  # None if the file is broken
    switches: dict[str, str] | None  # the profile, by tool; None if the record is broken
    isolation: Setting | None  # None while the team's scoring settings are unusable
    judge_tools: list[JudgeTool]
    api_judges: dict[str, str]  # the name of the variable that sets each one up
    scorers: list[JudgePlan] | None  # None while it is unknown which the member receives
    hook: Hook | None  # None outside git
    push_gates: list[PushGate]
    has_scorers: bool  # whether the team has any, for any member
    problems: list[Problem]
    not_checked: list[str]


class Audit(NamedTuple):
    machine: Machine
    report: Report  # the repo's findings for this member

    @property
    def counts(self) -> dict[Level, int]:
        levels = [problem.level for problem in self.machine.problems]
        return {level: count + levels.count(level) for level, count in self.report.counts.items()}


def audit(
    path: Path | None, choose: Callable[[RuleContext], Membership] | None, timeout: float, launcher: Launcher
) -> Audit:
    """Audits this member's clone and machine.

    `choose` replaces the roles and projects that teamai gives this member.
    """
    configs = find_configs(nearest_folder(path or Path()))
    with open_clone(path, configs) as clone:
        lint = prepare(clone.tree, Flags())
        config = configs.active if configs.active and not serves_another_team(configs.active, lint.team) else None
        teamai = installed_teamai(SearchPath(clone.extent), timeout)
        release = teamai.release if teamai else None
        # An old release gives other roles, and may take a manifest for invalid. teamlint scores with any.
        as_installed = prepare(clone.tree, Flags(teamai=release)).resolver if release else lint.resolver
        if as_installed.team.manifests.invalid:
            as_installed = lint.resolver
        identity = choose_identity(choose(lint) if choose else None, config, configs, as_installed)
        identity = identity._replace(context=lint.resolver.contexts.of(*identity.member))
        report = lint_source(Source(clone.root), Flags(member=identity.member, oldest_teamai=release, no_cache=True))
        return Audit(_examine(clone, lint, report, identity, config, configs, teamai, timeout, launcher), report)


def _examine(
    clone: Clone,
    lint: RuleContext,
    report: Report,
    identity: Identity,
    config: MemberConfig | None,
    configs: Configs,
    teamai: Teamai | None,
    timeout: float,
    launcher: Launcher,
) -> Machine:
    team, resolver = lint.team, lint.resolver
    overrides, switches = Overrides(team), Switches()
    search_path = SearchPath(clone.extent)
    installed = search_path.judges()
    versions = ask_versions(installed, search_path, timeout)
    isolation_of = cache(launcher.isolation_here((clone.extent,)))
    judges = [*installed, *launcher.api_judges]
    tools = [JudgeTool(id, shown(path), versions[id], isolation_of(id, None)) for id, path in installed.items()]

    own_configs = list({each.file.path: each for each in (config, configs.user) if each}.values())
    settings = scoring_settings(resolver, identity.context) if resolver.contexts.known else None
    isolation = (
        required_isolation(settings["isolation"], *read_preferences(config, configs).isolation) if settings else None
    )
    member = Member(members_of(lint), identity.context)
    models = LocalModels(member, overrides, switches)
    received = member.delivered(kinds.SCORER) if resolver.contexts.known else []
    valid = sorted(filterfalse(member.members.is_invalid, received), key=lambda each: each.name)
    plans = [plan_judging(scorer, models, judges, isolation, isolation_of, launcher.has_gateway) for scorer in valid]
    # An alias that maps no judge tool at all is the repo's fault, and is among its findings.
    reported = {result.place.path for result in report.results if result.rule == "alias-unmapped"}
    unreported = [
        plan
        for plan in plans
        if plan.tool or plan.unready or not judges or join(team.tree.prefix, plan.path) not in reported
    ]

    repository = clone.repository()
    hook = find_hook(repository) if repository else None
    gates, gate_problems = push_gates(repository)
    problems = [
        *configs.problems,
        *identity.problems,
        *overrides.problems(),
        *switches.problems(),
        *isolation_problems(own_configs),
        *search_path.problems(),
        *_silent_tools(tools),
        *judging_problems(unreported, judges),
        *unmet_isolation(plans),
        *gate_problems,
    ]
    if hook and hook.gap:
        # Few people commit in the clone that teamai keeps for itself.
        level: Level = "info" if clone.is_teamais else "warn"
        message = f"commits are not linted: {hook.gap.cause}"
        problems.append(Problem(level, "hook-missing", message, hook.gap.help, hook.path))
    machine = Machine(
        team_root=shown(clone.root),
        teamai=teamai,
        member=identity.member,
        member_sources=identity.sources,
        config=shown(config.file.path) if config else None,
        enabled_tools=config.enabled_tools if config else None,
        disabled_tools=config.disabled_tools if config else (),
        overrides=None if overrides.broken else list(overrides.entries.values()),
        switches=None if switches.broken else switches.profiles,
        isolation=isolation,
        judge_tools=tools,
        api_judges=launcher.api_judges,
        scorers=plans if resolver.contexts.known else None,
        hook=hook,
        push_gates=gates,
        has_scorers=bool(team.scorers.items),
        problems=sorted(problems, key=lambda problem: LEVELS.index(problem.level)),
        not_checked=[],
    )
    machine.not_checked.extend(_gaps(machine, lint, identity, [each.name for each in received if each not in valid]))
    masked: Machine = _masked(machine, _masker(lint, [overrides.file, *(each.file for each in own_configs)]))
    return masked


def _silent_tools(tools: list[JudgeTool]) -> Iterator[Problem]:
    for tool in tools:
        if tool.version.failure:
            message = f"{quote(f'{tool.id} --version')} {tool.version.failure}, in a bare environment"
            help = "Run it yourself. If it fails there too, reinstall the tool; if it is just slow, raise --timeout."
            yield Problem("warn", "judge-version-unknown", message, help, tool.path)


def _gaps(machine: Machine, lint: RuleContext, identity: Identity, invalid_scorers: list[str]) -> Iterator[str]:
    if machine.teamai and not machine.teamai.release:
        failure = machine.teamai.version.failure or "printed no release"
        yield f"what your release of teamai does otherwise, since `teamai --version` {failure}"
    if machine.scorers is None:
        yield "your scorers and their isolation, since a manifest is invalid"
    elif machine.isolation is None:
        yield "the isolation, since the team's scoring settings do not load for you"
    if invalid_scorers:
        yield f"how invalid scorers would be judged: {joined(invalid_scorers, most=6)}"
    if machine.switches:
        yield f"whether the settings of {joined(machine.switches)} still hold the recorded switch"
    judges = {plan.tool for plan in machine.scorers or () if plan.tool}
    if judges - API_TOOLS.keys():
        yield "whether the judge tools are signed in"
    if judges & API_TOOLS.keys():
        yield "whether the API judges accept your key and know their models"
    if MEMBERS_FILE in identity.sources:
        yield f"your roles on the remote's default branch; the working tree's {MEMBERS_FILE} was read"
    if machine.hook is None:
        yield "the hook, since git finds no repository here"


def _masker(lint: RuleContext, files: list[LocalFile]) -> Callable[[str], str]:
    masks = [Secrets(Scanner(file.tree), lint.settings.hosts).masker(file.tree.entries) for file in files]
    masks.append(lint.secrets.masker(lint.team.documents.opened))

    @cache
    def mask(text: str) -> str:
        for each in masks:
            text = each(text)
        return text

    return mask


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    """Every string at any depth, so that a new field cannot forget it."""
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {key: _masked(item, mask) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_masked(item, mask) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    return value
