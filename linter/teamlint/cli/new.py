"""`teamlint new`."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from teamlint.cli.output import emit
from teamlint.errors import CannotRun, NoTeam
from teamlint.report.concise import headline
from teamlint.report.terminal import log_json, log_line
from teamlint.scaffold.new import RESOURCES, TEAM, Starter, new_resource, new_team
from teamlint.source.git import NoRepository, find_repository
from teamlint.source.open import Source, open_trees
from teamlint.source.roots import EMBEDDED_ROOT
from teamlint.wording import joined, listed, quote

_TO_WRITE = {
    "scorer": "your own labels and prompt",
    "workflow": "your own description, inputs and steps",
    "agent": "your own description, instructions and tools",
    "skill": "your own description and instructions",
    TEAM: "the URL of your repo, and its provider",
}


@click.command()
@click.argument("kind", type=click.Choice([*RESOURCES, TEAM]), metavar="KIND")
@click.argument("name")
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def new(kind: str, name: str, path: Path | None, as_json: bool) -> None:
    """Write a starter for a scorer, workflow, agent, skill or team.

    A resource goes into the team repo at or around PATH, and its NAME may be NAMESPACE/NAME. A team goes into the
    folder PATH, which by default is NAME. It overwrites nothing.
    """
    starter = new_team(name, path) if kind == TEAM else _in_team(kind, name, path or Path())
    steps = list(_next_steps(starter))
    emit(_json(starter, steps) if as_json else "".join(f"{log_line(line)}\n" for line in _lines(starter, steps)))


def _in_team(kind: str, name: str, path: Path) -> Starter:
    try:
        with open_trees(Source(path)) as trees:
            if len(trees) > 1:
                teams = listed((os.path.relpath(tree.on_disk("")) for tree in trees), "or")
                raise CannotRun(f"There are several teams here. Give {teams} as PATH.")
            return new_resource(trees[0], RESOURCES[kind], name)
    except NoTeam as error:
        raise NoTeam(f"{error} `teamlint new team NAME` starts one.") from error


def _next_steps(starter: Starter) -> Iterator[str]:
    file, root = (os.path.relpath(each) for each in (starter.file, starter.root))
    try:
        repository = find_repository(starter.root)
    except NoRepository:
        repository = None
    yield f"Edit {quote(file)}: write {_TO_WRITE[starter.kind]}."
    if starter.kind == TEAM:
        where = "" if root == "." else f" in {quote(root)}"
        if not repository or (repository.top != starter.root and starter.root.name != EMBEDDED_ROOT):
            yield f"Run `git init`{where}."
        yield f"Run `teamlint new skill NAME`{where} for a first skill, and `teamlint init` for the hooks and CI."
        yield "Commit and push. Members then join with `teamai init URL`."
        return
    if repository and repository.attempt("check-ignore", "--", str(starter.file)).stdout:
        yield "Change `.gitignore`: git ignores the file, so it is neither checked nor delivered."
    if starter.kind == "scorer":
        yield f"List it on a workflow's step, as {quote(f'scorers: [{starter.name}]')}, or use `teamlint judge range`."
    is_inside = Path.cwd().is_relative_to(starter.root)
    yield f"Run {quote('teamlint' if is_inside else shlex.join(['teamlint', 'check', root]))}, and commit."


def _lines(starter: Starter, steps: list[str]) -> Iterator[str]:
    yield f"Created {os.path.relpath(starter.file)}"
    if starter.receivers is not None:
        who = "every member" if starter.is_for_everyone else joined(starter.receivers, most=12) or "nobody"
        yield f"It goes to: {who}."
    elif starter.kind != TEAM:
        yield "Who gets it is unknown, since a manifest is invalid."
    if starter.findings:
        yield from ["", "With it, the team has new findings:", *map(headline, starter.findings)]
    yield from ["", "Next:", *(f"{number}. {step}" for number, step in enumerate(steps, 1))]


def _json(starter: Starter, steps: list[str]) -> str:
    return log_json(
        {
            "version": 1,
            "kind": starter.kind,
            "name": starter.name,
            "namespace": starter.namespace,
            "path": os.path.relpath(starter.file),
            "contexts": starter.receivers,
            "findings": [
                {"level": each.level, "rule": each.rule, "path": each.place.path, "message": each.message}
                for each in starter.findings
            ],
            "next": steps,
        }
    )
