"""`teamlint impact`."""

import re
from pathlib import Path

import click

from teamlint.cli.options import chosen_format, colour_option, json_option
from teamlint.cli.output import emit
from teamlint.cli.team_choices import chosen_tools, require_known, teamai_option, tools_option
from teamlint.engine.members import changes_to_review, members_of, prepare
from teamlint.impact.compare import Impact
from teamlint.releases import Version, release_of
from teamlint.report import impact_markdown
from teamlint.report.impact import render
from teamlint.report.impact_json import is_changed, team_data
from teamlint.report.members import VERSION, Writer, release_data
from teamlint.report.terminal import log_json
from teamlint.rules.settings import Flags
from teamlint.source.revisions import open_comparison


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@click.option(
    "--path",
    type=click.Path(path_type=Path, readable=False),
    default=".",
    help="The team repo, or a folder in it. The default is the current folder.",
)
@tools_option
@teamai_option
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json", "markdown"]),
    help="The report's format. The default is text. Markdown suits a pull request.",
)
@json_option
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
@colour_option
def impact(
    base: str,
    head: str | None,
    path: Path,
    tools: tuple[str, ...],
    teamai: Version | None,
    format_name: str | None,
    as_json: bool,
    verbose: bool,
    color: str,
) -> None:
    """Show whom a change affects and how, with what is breaking or risky first.

    Compares HEAD, or else the working tree, with the commit where it left BASE, as a pull request does. BASE..HEAD
    and BASE...HEAD mean the same. Env values are never printed.

    Exits 0 whether or not anything changed, and 2 if it could not run.
    """
    format_name = chosen_format(format_name, as_json)
    base, head = _revisions(base, head)
    with open_comparison(path, base, head) as comparison:
        pairs = [
            (prepare(each.base, Flags(teamai=teamai)), prepare(each.head, Flags(teamai=teamai)), each.touched)
            for each in comparison.teams
        ]
        lints = [lint for old, new, _ in pairs for lint in (old, new)]
        require_known("tool", tools, [id for lint in lints for id in lint.team.tools], lints)
        teams = []
        for old, new, touched in pairs:
            ids = chosen_tools(tools, new, old)
            found = Impact(members_of(old, new), members_of(new, old), touched, ids)
            teams.append(team_data(found, *changes_to_review(old, new, touched), ids, Writer(new, old)))
    document = {
        "version": VERSION,
        "base": {"ref": base, "commit": comparison.base_id},
        "head": {"ref": head, "commit": comparison.head_id} if head else None,
        "teamai": release_data(release_of(teamai)),
        "changed": any(map(is_changed, teams)),
        "complete": all(team["complete"] for team in teams),
        "teams": teams,
    }
    if format_name == "json":
        emit(log_json(document))
    elif format_name == "markdown":
        emit(impact_markdown.render(document, verbose=verbose), for_program=True)
    else:
        emit(render(document, verbose=verbose), color)


def _revisions(base: str, head: str | None) -> tuple[str, str | None]:
    """As in git, an end of a range that is left out is the current commit."""
    if not base or head == "":
        raise click.UsageError("An empty text names no revision. Give a branch, a tag or a commit.")
    ends = re.split(r"\.{2,3}", base, maxsplit=1)
    if len(ends) == 1:
        return base, head
    if head is not None:
        raise click.UsageError("Give a range, or BASE and HEAD, not both.")
    return ends[0] or "HEAD", ends[1] or "HEAD"
