"""Linting a source: each of its team roots, less what a baseline or a base branch already holds."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from teamlint.rules.baseline import Baseline
from teamlint.rules.results import Report, Result, Scope
from teamlint.rules.secrets import head_start
from teamlint.rules.settings import Flags
from teamlint.source.history import merge_base, trees_at
from teamlint.source.opening import Source, open_trees
from teamlint.source.tree import Tree

# The parsers and the rules are imported only once the leak scan is under way on another core.
if TYPE_CHECKING:
    from teamlint.rules.lint import Lint
    from teamlint.rules.run import Run


def lint_source(source: Source, flags: Flags) -> Report:
    with ExitStack() as stack:
        trees = stack.enter_context(open_trees(source))
        earlier = {}
        if flags.base is not None:
            earlier = stack.enter_context(trees_at(source.path, merge_base(source.path, flags.base, source.branch)))
        trusted = None if flags.config_from is None else stack.enter_context(trees_at(source.path, flags.config_from))

        def trusted_for(tree: Tree) -> Tree | None:
            return tree if trusted is None else trusted.get(tree.prefix)

        parts = [_lint_tree(tree, earlier.get(tree.prefix), flags, trusted_for) for tree in trees]
    scopes = [scope for _, scope in parts]
    scope = Scope(
        source.name,
        sum(scope.files for scope in scopes),
        sum(scope.contexts for scope in scopes),
        sum(scope.suppressed for scope in scopes),
        {path: reason for scope in scopes for path, reason in scope.skipped.items()},
        list(dict.fromkeys(what for scope in scopes for what in scope.not_checked)),
        flags.base,
    )
    return Report(source.branch, [result for results, _ in parts for result in results], scope)


def prepare(tree: Tree, flags: Flags) -> "Lint":
    """Load a team under its own config."""
    from teamlint.rules.run import load

    return load(tree, flags, tree)[0]


def _lint_tree(
    tree: Tree, earlier: Tree | None, flags: Flags, trusted_for: Callable[[Tree], Tree | None]
) -> tuple[list[Result], Scope]:
    secrets = None if flags.select or flags.ignore else head_start(tree, trusted_for(tree))
    from teamlint.rules.run import Run

    run = Run(tree, flags, trusted_for(tree), secrets)
    lint, results = run.lint, run.results
    if earlier:
        results = _introduced(run, Run(earlier, flags, trusted_for(earlier)))
    baseline = Baseline(None if flags.no_ignores else trusted_for(tree))
    results = [result for result in results if not baseline.accepts(result)]
    skipped = {run.placer.path(path): reason for path, reason in sorted(lint.skipped.items())}
    return results, Scope(
        source="",
        files=len(tree.entries) - len(skipped),
        contexts=len(lint.resolver.contexts) if flags.member is None else 1,
        suppressed=run.suppressed + len(run.results) - len(results),
        skipped=skipped,
        not_checked=[run.placer.mask(what) for what in lint.not_checked],
    )


def _introduced(run: "Run", earlier: "Run") -> list[Result]:
    from teamlint.resolve.audience import bits
    from teamlint.rules.novelty import introduced

    contexts, tree = earlier.lint.resolver.contexts, run.lint.team.tree
    labels = set(map(contexts.label, bits(contexts.everyone.allowed)))
    remaining = {earlier.placer.path(each.span.path) for each in earlier.findings if tree.entry(each.span.path)}
    return introduced(run.results, earlier.results, labels, remaining)
