"""The roles, projects and tools that `show`, `impact` and `doctor` are asked about."""

from collections.abc import Sequence

import click

from teamlint.cli.options import split_names, teamai_version
from teamlint.errors import CannotRun
from teamlint.releases import OLDEST, Version, is_too_old
from teamlint.report.members import Writer
from teamlint.resolve.contexts import assigned_roles
from teamlint.rules.context import RuleContext
from teamlint.rules.settings import Membership
from teamlint.team.manifests import MEMBERS_FILE
from teamlint.wording import listed, quote, suggestion

tools_option = click.option(
    "--tool",
    "--tools",
    "tools",
    metavar="IDS",
    multiple=True,
    callback=split_names,
    help="Give models for these tools.",
)


def _known_version(_context: click.Context, _option: click.Parameter, value: str | None) -> Version | None:
    version = teamai_version(_context, _option, value)
    if version and is_too_old(version):
        raise click.BadParameter(f"teamlint knows no release before {OLDEST.name}.")
    return version


teamai_option = click.option(
    "--teamai", metavar="VERSION", callback=_known_version, help="As this release of teamai delivers it."
)


def chosen_members(
    lints: Sequence[RuleContext], roles: Sequence[str], projects: Sequence[str], user: str | None = None
) -> list[tuple[RuleContext, Membership]]:
    """The teams in which this member can exist, each with the member. A broken manifest may declare anything."""
    if user is not None and not (lints := [lint for lint in lints if lint.team.manifests.members_file]):
        raise CannotRun(f"--user needs {quote(MEMBERS_FILE)}, which the team does not have. Give --role instead.")
    role_ids = [each.id for lint in lints for each in lint.team.manifests.roles]
    project_ids = [each.id for lint in lints for each in lint.team.manifests.projects]
    roles, projects = _split_undeclared(roles, role_ids), _split_undeclared(projects, project_ids)
    wanted = {("role", id) for id in roles} | {("project", id) for id in projects}
    found = [
        lint
        for lint in lints
        if lint.team.manifests.invalid or wanted <= {(each.type, each.id) for each in lint.team.manifests.holders}
    ]
    if not found:
        require_known("role", roles, role_ids, lints)
        require_known("project", projects, project_ids, lints)
        raise CannotRun("No one team here declares all of these roles and projects. Give those of one team.")
    if user is None:
        return [(lint, Membership(roles, projects)) for lint in found]
    return [
        (lint, Membership(assigned_roles(lint.team.manifests, user) or (), projects, assigned=True)) for lint in found
    ]


def _split_undeclared(values: Sequence[str], declared: Sequence[str]) -> tuple[str, ...]:
    """An id may itself hold a comma."""
    lists = ([value] if value in declared else [id.strip() for id in value.split(",")] for value in values)
    return tuple(dict.fromkeys(id for ids in lists for id in ids))


def require_known(noun: str, wanted: Sequence[str], known: Sequence[str], lints: Sequence[RuleContext]) -> None:
    for name in wanted:
        if name not in known:
            choices = listed(dict.fromkeys(known), "or", None if noun == "tool" else 12)
            advice = suggestion(name, known, f"Use {choices}." if known else f"The team declares no {noun}.")
            raise CannotRun(Writer(*lints).text(f"There is no {noun} {quote(name)}. {advice}"))


def chosen_tools(flagged: Sequence[str], *lints: RuleContext) -> list[str]:
    """Those of the flag, else of the config, else all. `lints` are versions of one team."""
    known = dict.fromkeys(id for lint in lints for id in lint.team.tools)
    configured = [id for lint in lints for id in lint.settings.tools]
    return [id for id in dict.fromkeys(flagged or configured or known) if id in known]
