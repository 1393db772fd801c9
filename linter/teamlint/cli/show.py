"""`teamlint show`."""

from collections.abc import Sequence
from pathlib import Path

import click

from teamlint.cli.output import colour_option, emit
from teamlint.cli.team_choices import chosen_tools, require_known, split_names
from teamlint.errors import CannotRun
from teamlint.report import show_graph, show_text
from teamlint.report.logs import log_json
from teamlint.report.member_data import VERSION, Writer
from teamlint.report.show_data import team_data
from teamlint.resolve.delivery import Delivery
from teamlint.resolve.member import Member, Members
from teamlint.rules.engine import prepare
from teamlint.rules.lint import Lint
from teamlint.rules.refusals import refused_workflows
from teamlint.rules.settings import Flags
from teamlint.source.opening import Source, open_trees


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), default=".")
@click.option("--role", "roles", metavar="ID", multiple=True, help="A role that the member has. Repeatable.")
@click.option("--project", "projects", metavar="ID", multiple=True, help="A project of theirs. Repeatable.")
@click.option("--tool", "tools", metavar="ID", multiple=True, callback=split_names, help="Give models for this tool.")
@click.option("--staged", is_flag=True, help="Read exactly what the next commit would hold.")
@click.option("--branch", metavar="REF", help="Read REF, or else origin/REF, without checking it out.")
@click.option("--graph", is_flag=True, help="Draw their workflows and what those refer to, as Mermaid.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
@colour_option
def show(
    path: Path,
    roles: tuple[str, ...],
    projects: tuple[str, ...],
    tools: tuple[str, ...],
    staged: bool,
    branch: str | None,
    graph: bool,
    as_json: bool,
    verbose: bool,
    color: str,
) -> None:
    """Show what one member receives, and why.

    Lists each item with its file, what is withheld, the scoring settings, and the model of each agent, step and
    scorer. Env values are never printed.
    """
    if staged and branch is not None:
        raise click.UsageError("Give --staged or --branch, not both.")
    if graph and as_json:
        raise click.UsageError("Give --graph or --json, not both.")
    source = Source(path, staged, branch)
    with open_trees(source) as trees:
        lints = _declaring([prepare(tree, Flags()) for tree in trees], roles, projects)
        require_known("tool", tools, [id for lint in lints for id in lint.team.tools], lints)
        drawn, teams = [], []
        for lint in lints:
            ids = chosen_tools(tools, lint)
            member = Member(Members(lint.resolver, refused_workflows(lint)), lint.resolver.contexts.of(roles, projects))
            delivery, write = Delivery(member, [lint.team.tools[id] for id in ids]), Writer(lint)
            drawn.append((delivery, write))
            teams += [] if graph else [team_data(delivery, ids, write)]
        document = {"version": VERSION, "source": source.name, "branch": branch, "teams": teams}
        if graph:
            emit(show_graph.render(drawn), for_program=True)
        elif as_json:
            emit(log_json(document))
        else:
            group_tools = [not (tools or lint.settings.tools) for lint in lints]
            emit(show_text.render(document, group_tools=group_tools, verbose=verbose), color)


def _declaring(lints: list[Lint], roles: Sequence[str], projects: Sequence[str]) -> list[Lint]:
    """The teams in which this member can exist. A broken manifest may declare anything."""
    wanted = {("role", id) for id in roles} | {("project", id) for id in projects}
    found = [
        lint
        for lint in lints
        if lint.team.manifests.broken or wanted <= {(each.type, each.id) for each in lint.team.manifests.holders}
    ]
    if not found:
        require_known("role", roles, [each.id for lint in lints for each in lint.team.manifests.roles], lints)
        require_known("project", projects, [each.id for lint in lints for each in lint.team.manifests.projects], lints)
        raise CannotRun("No one team here declares all of these roles and projects. Give those of one team.")
    return found
