"""`teamlint refs`."""

from pathlib import Path

import click

from teamlint.cli.options import chosen_format, colour_option, json_option, text_or_json_option
from teamlint.cli.output import emit
from teamlint.engine.members import prepare
from teamlint.errors import CannotRun
from teamlint.machine.clones import config_outside_team, nearest_folder
from teamlint.machine.config import find_configs
from teamlint.machine.files import shown
from teamlint.references.index import Index
from teamlint.references.model import KINDS
from teamlint.references.refusals import unknown_name
from teamlint.report.members import Writer
from teamlint.report.references import VERSION, refs_data, render_refs
from teamlint.report.terminal import log_json, log_safe
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees


@click.command()
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.argument("name")
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@text_or_json_option
@json_option
@click.option("-v", "--verbose", is_flag=True, help="Cut no list short.")
@colour_option
def refs(
    kind: str, name: str, path: Path | None, format_name: str | None, as_json: bool, verbose: bool, color: str
) -> int:
    """List where a name is defined and used, and for whom.

    KIND is scorer, alias, agent, workflow, skill, role, project or namespace. Exits 1 if the name is used but not
    defined, or if a file that may use it cannot be read.
    """
    format_name = chosen_format(format_name, as_json)
    config = None if path else config_outside_team(find_configs(nearest_folder(Path())))
    with open_trees(Source(config.clone if config else path or Path())) as trees:
        lints = [prepare(tree, Flags()) for tree in trees]
        indexes = [Index(lint.resolver) for lint in lints]
        teams = [refs_data(lint, index, kind, name) for lint, index in zip(lints, indexes, strict=True)]
        if not (teams := [team for team in teams if team["defined"] or team["references"] or team["unread"]]):
            raise CannotRun(Writer(*lints).text(unknown_name(indexes[0], kind, name)))
    document = {"version": VERSION, "kind": kind, "teams": teams}
    if format_name == "json":
        emit(log_json(document))
    else:
        origin = log_safe(f"From teamai's clone, {shown(config.clone)}.") + "\n\n" if config else ""
        emit(origin + render_refs(document, verbose=verbose), color)
    return int(any(team["unread"] or not team["defined"] for team in teams))
