"""The parts of `teamlint check` that change the working copy. Imported only when one is asked for."""

from contextlib import ExitStack

import click

from teamlint.cli.output import emit
from teamlint.engine.baseline import render_baseline
from teamlint.engine.fix import Fixer
from teamlint.engine.only import moved, require_known
from teamlint.engine.run import Run
from teamlint.report.details import location
from teamlint.report.patch import render_patch
from teamlint.report.terminal import inert, log_line
from teamlint.rules.files import INVALID_CONFIG
from teamlint.rules.settings import Flags
from teamlint.source.atomic import replace_file
from teamlint.source.draft import save_all
from teamlint.source.open import Source, open_trees
from teamlint.source.revisions import merge_base, repository_at, trees_at
from teamlint.source.roots import BASELINE_FILE
from teamlint.source.store import join
from teamlint.source.tree import Tree
from teamlint.wording import counted


def require_working_tree(source: Source, flags: Flags, *, fixes: bool, update_baseline: bool) -> None:
    base = None if update_baseline and not fixes else flags.base
    if source.staged or {source.branch, base, flags.config_from, flags.commits_since} != {None}:
        others = f"--staged, --branch, {'--base, ' * fixes}--commits-since and --config-from"
        raise click.UsageError(f"Fixes and the baseline are made from the working tree: leave out {others}.")
    if update_baseline and (flags.select or flags.ignore or flags.only or flags.no_ignores):
        raise click.UsageError("--update-baseline records every finding, so it takes no flag that picks some.")


def fix(source: Source, flags: Flags, *, unsafe: bool) -> Flags:
    """The flags for the report that follows, in which `--only` has followed the files that moved."""
    with open_trees(source) as trees:
        fixers = _fixers(source, trees, flags, unsafe)
        save_all([fixer.draft for fixer in fixers])
    _tell("Fixed", fixers)
    for fixer in fixers:
        flags = flags._replace(only=moved(flags.only, fixer.draft))
    return flags


def preview(source: Source, flags: Flags, colour: str, *, unsafe: bool) -> bool:
    """Whether there is anything to fix."""
    with open_trees(source) as trees:
        fixers = _fixers(source, trees, flags, unsafe)
        lines = [line for fixer in fixers for line in fixer.diff()]
    emit(render_patch(lines), colour)
    _tell("Would fix", fixers)
    return bool(lines)


def update_baseline(source: Source, flags: Flags) -> None:
    """With `--base`, it also records the findings about the change."""
    with ExitStack() as stack:
        trees, base = stack.enter_context(open_trees(source)), {}
        if flags.base is not None:
            commit = merge_base(source.path, flags.base)
            base = stack.enter_context(trees_at(repository_at(source.path, flags.base), source.path, commit))
        for tree in trees:
            found = Run(tree, flags, tree, compared=[base[tree.prefix]] if tree.prefix in base else None).results
            results = [result for result in found if result.level != "info" and result.rule != INVALID_CONFIG.id]
            replace_file(tree.on_disk(BASELINE_FILE), render_baseline(results).encode())
            path = inert(join(tree.prefix, BASELINE_FILE))
            click.echo(f"Recorded {counted(len(results), 'finding')} in {path}.", err=True)


def _fixers(source: Source, trees: list[Tree], flags: Flags, unsafe: bool) -> list[Fixer]:
    require_known(flags.only, source, trees)
    return [Fixer(tree, flags, unsafe=unsafe) for tree in trees]


def _tell(verb: str, fixers: list[Fixer]) -> None:
    faults, files = sum(fixer.applied for fixer in fixers), sum(len(fixer.draft.changes) for fixer in fixers)
    extent = f"{counted(faults, 'fault')} in {counted(files, 'file')}" if faults else "nothing"
    click.echo(f"{verb} {extent}.", err=True)
    for result in (result for fixer in fixers for result in fixer.held):
        line = f"Held back the fix for {result.rule} at {location(result.place)}, since {result.fix_held}."
        click.echo(log_line(line), err=True)
