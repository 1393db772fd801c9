"""The roles and projects that teamai gives the member of a config."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.member.config import Configs, MemberConfig
from teamlint.member.files import LocalFile, shown
from teamlint.member.problems import Problem
from teamlint.resolve.assignments import assigned_roles
from teamlint.resolve.audience import Context
from teamlint.resolve.contexts import NOBODY
from teamlint.resolve.resolver import Resolver
from teamlint.rules.settings import Member
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.manifests import MEMBERS_FILE, Holder
from teamlint.team.model import Team
from teamlint.wording import listed, quote, suggestion


class Identity(NamedTuple):
    member: Member
    context: Context
    sources: tuple[str, ...] = ()  # the files that decide it
    problems: tuple[Problem, ...] = ()


def serves_another_team(config: MemberConfig, team: Team) -> bool:
    """Only when both the name and the address differ, since a branch may change either."""
    file = LocalFile(config.clone / SETTINGS_FILE)
    if not file.exists or not team.settings:
        return False
    theirs, ours = file.documents.yaml(file.name, "teamai").root, team.settings.root
    return all(theirs[key] and ours[key] and theirs[key].text != ours[key].text for key in ("team", "repo"))


def choose_identity(
    chosen: Member | None, config: MemberConfig | None, configs: Configs, resolver: Resolver
) -> Identity:
    """`chosen` comes from flags. `config` is the active one of `configs`, if it is for this team."""
    if chosen is not None:
        return Identity(chosen, resolver.contexts.of(*chosen))
    if config:
        return identify(config, resolver)
    if configs.problems and not configs.active:
        return Identity(Member(), NOBODY)  # the broken config is the cause
    cause = "teamai is set up for another team here" if configs.active else "teamai is not set up here"
    problem = Problem(
        "warn" if resolver.team.manifests.holders else "info",
        "member-unknown",
        f"{cause}, so this audit is for a member with no role or project",
        "Give --role and --project, or run doctor in a folder where `teamai init` has set this team up.",
        shown(configs.active.file.path) if configs.active else None,
    )
    return Identity(Member(), NOBODY, problems=(problem,))


def identify(config: MemberConfig, resolver: Resolver) -> Identity:
    manifests, contexts, sources = resolver.team.manifests, resolver.contexts, (shown(config.file.path),)
    if manifests.broken:  # no id can be told from a mistyped one
        return Identity(Member(config.roles, config.projects), NOBODY, sources)
    # One undeclared id makes teamai pass over every id of that kind.
    lost_projects = tuple(_undeclared(config, "project", config.projects, manifests.projects))
    projects = () if lost_projects else config.projects
    if (roles := assigned_roles(manifests, config.username)) is not None:
        member = Member(roles, projects, assigned=True)
        return Identity(member, contexts.of(*member), (*sources, MEMBERS_FILE), lost_projects)
    lost_roles = tuple(_undeclared(config, "role", config.roles, manifests.roles))
    member = Member(() if lost_roles else config.roles, projects)
    return Identity(member, contexts.of(*member), sources, lost_roles + lost_projects)


def _undeclared(config: MemberConfig, noun: str, ids: tuple[str, ...], holders: list[Holder]) -> Iterator[Problem]:
    declared = [holder.id for holder in holders]
    for id in ids:
        if id not in declared:
            message = f"the team declares no {noun} {quote(id)}, so teamai ignores all of your {noun}s"
            help = f"The team has no {noun}s. Remove it from this file."
            if declared:
                hint = suggestion(id, declared, f"The team has {listed(declared)}.")
                help = f"{hint} Choose with `teamai {noun}s set <{noun}>`."
            yield config.file.problem("fail", f"{noun}-undeclared", message, help)
