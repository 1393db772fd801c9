"""`teamlint rename`."""

from pathlib import Path

import click

from teamlint.cli.options import chosen_format, colour_option, json_option, text_or_json_option
from teamlint.cli.output import emit
from teamlint.engine.members import prepare
from teamlint.engine.patch import masked_diff
from teamlint.engine.rename import plan_rename
from teamlint.errors import CannotRun
from teamlint.references.index import Index
from teamlint.references.model import KINDS
from teamlint.report.patch import render_patch
from teamlint.report.references import rename_data, render_rename
from teamlint.report.terminal import log_json
from teamlint.rules.context import RuleContext
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees
from teamlint.wording import listed, quote


@click.command()
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.argument("old")
@click.argument("new")
@click.argument("path", type=click.Path(path_type=Path, readable=False), default=".")
@click.option("--diff", is_flag=True, help="Print what would change, and write nothing.")
@text_or_json_option
@json_option
@click.option("-v", "--verbose", is_flag=True, help="List every line that still has the old name.")
@colour_option
def rename(
    kind: str,
    old: str,
    new: str,
    path: Path,
    diff: bool,
    format_name: str | None,
    as_json: bool,
    verbose: bool,
    color: str,
) -> None:
    """Rename something, with its files and every reference to it.

    KIND is scorer, alias, agent, workflow, skill, role, project or namespace. It writes all or nothing, and refuses a
    name that would change what a member receives or add a finding.
    """
    format_name = chosen_format(format_name, as_json)
    with open_trees(Source(path)) as trees:
        before = _team_with([prepare(tree, Flags()) for tree in trees], kind, old)
        plan = plan_rename(before.team.tree, kind, old, new)
        draft = plan.draft(before.team.tree)
        draft.check()
        after = prepare(draft.as_tree(), Flags())
        document = rename_data(before if diff else after, plan, written=not diff)
        lines = list(masked_diff(draft, before, after)) if diff else []
        if not diff:
            draft.save()
    if format_name == "json":
        emit(log_json(document | {"diff": "".join(f"{line}\n" for line in lines) if diff else None}))
    else:
        emit(render_patch(lines) + "\n" * bool(lines) + render_rename(document, verbose=verbose), color)


def _team_with(lints: list[RuleContext], kind: str, name: str) -> RuleContext:
    """A product repo can hold several teams, whose names have nothing to do with each other."""
    found = [lint for lint in lints if name in Index(lint.resolver).names(kind)]
    if len(found) > 1:
        roots = listed(lint.team.tree.prefix or "." for lint in found)
        raise CannotRun(f"The teams {roots} each have the {kind} {quote(name)}. Give the folder of one as PATH.")
    return (found or lints)[0]
