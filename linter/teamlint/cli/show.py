"""`teamlint show`."""

from pathlib import Path

import click

from teamlint.cli.options import chosen_format, colour_option, json_option, text_or_json_option
from teamlint.cli.output import emit
from teamlint.cli.team_choices import chosen_members, chosen_tools, require_known, teamai_option, tools_option
from teamlint.engine.members import members_of, prepare
from teamlint.machine.clones import config_outside_team, nearest_folder
from teamlint.machine.config import find_configs, identify
from teamlint.machine.files import shown
from teamlint.releases import Version, release_of
from teamlint.report.graph import render_graph
from teamlint.report.members import VERSION, Writer, release_data
from teamlint.report.show import render, team_data
from teamlint.report.terminal import log_json, log_safe
from teamlint.resolve.delivery import Delivery
from teamlint.resolve.member import Member
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--role", "roles", metavar="ID", multiple=True, help="A role that the member has. Repeatable.")
@click.option("--project", "projects", metavar="ID", multiple=True, help="A project of theirs. Repeatable.")
@click.option("--user", metavar="NAME", help="Take the roles that members.yaml gives this user.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="A tag that they subscribe to. Repeatable.")
@tools_option
@teamai_option
@click.option("--staged", is_flag=True, help="Read exactly what the next commit would hold.")
@click.option("--branch", metavar="REF", help="Read REF, or else origin/REF, without checking it out.")
@click.option("--graph", is_flag=True, help="Draw their workflows and what those refer to, as Mermaid.")
@text_or_json_option
@json_option
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
@colour_option
def show(
    path: Path | None,
    roles: tuple[str, ...],
    projects: tuple[str, ...],
    user: str | None,
    tags: tuple[str, ...],
    tools: tuple[str, ...],
    teamai: Version | None,
    staged: bool,
    branch: str | None,
    graph: bool,
    format_name: str | None,
    as_json: bool,
    verbose: bool,
    color: str,
) -> None:
    """Show what one member receives, and why.

    Lists each item with its file, what is withheld, the scoring settings, and the model of each agent, step and
    scorer. Env values are never printed. Outside any team, it shows what you receive from teamai's clone.
    """
    if staged and branch is not None:
        raise click.UsageError("Give --staged or --branch, not both.")
    if user is not None and roles:
        raise click.UsageError("Give --user or --role, not both.")
    if graph and (as_json or format_name):
        raise click.UsageError(f"Give --graph or {'--json' if as_json else '--format'}, not both.")
    format_name = chosen_format(format_name, as_json)
    configs = None if path or staged or branch is not None else find_configs(nearest_folder(Path()))
    config = config_outside_team(configs) if configs else None
    source = Source(config.clone if config else path or Path(), staged, branch, complete=True)
    with open_trees(source) as trees:
        chosen = chosen_members([prepare(tree, Flags(teamai=teamai)) for tree in trees], roles, projects, user)
        if config and not (roles or projects or user is not None):
            chosen = [(lint, identify(config, lint.resolver).member) for lint, _ in chosen]
        if config and format_name == "text" and not graph:
            emit(log_safe(f"From teamai's clone, {shown(config.clone)}.") + "\n\n")
        lints = [lint for lint, _ in chosen]
        require_known("tool", tools, [id for lint in lints for id in lint.team.tools], lints)
        tagged = ((lint.team, item) for lint in lints for items in lint.team.items.values() for item in items)
        require_known(
            "tag", tags, sorted({tag for team, item in tagged for tag in team.tags_of(item)} if tags else ()), lints
        )
        if config and not (roles or projects or tags or user is not None):
            tags = config.tags
        drawn, teams = [], []
        for lint, who in chosen:
            ids = chosen_tools(tools, lint)
            member = Member(members_of(lint), lint.resolver.contexts.of(*who), tags)
            delivery, write = Delivery(member, [lint.team.tools[id] for id in ids]), Writer(lint)
            drawn.append((delivery, write))
            teams += [] if graph else [team_data(delivery, ids, write, user)]
        document = {
            "version": VERSION,
            "source": source.name,
            "branch": branch,
            "teamai": release_data(release_of(teamai)),
            "teams": teams,
        }
        if graph:
            emit(render_graph(drawn), for_program=True)
        elif format_name == "json":
            emit(log_json(document))
        else:
            group_tools = [not (tools or lint.settings.tools) for lint in lints]
            emit(render(document, group_tools=group_tools, verbose=verbose), color)
