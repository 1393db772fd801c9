"""Linting a source: each of its team roots, less what a baseline or an earlier revision already holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from typing import NamedTuple

from teamlint.engine.baseline import Baseline, introduced
from teamlint.engine.cache import open_cache
from teamlint.engine.registry import checks_for
from teamlint.engine.results import Report, Result, Scope
from teamlint.engine.run import Run, load
from teamlint.findings import Span
from teamlint.resolve.audience import bits
from teamlint.resolve.member import Members
from teamlint.rules.context import RuleContext
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees
from teamlint.source.revisions import base_commits, trees_at, unmerged_commits
from teamlint.source.scanner import CleanFiles
from teamlint.source.tree import Tree

Teams = Mapping[str, Tree]  # the team roots of one revision, by prefix


class Revisions(NamedTuple):
    """The other revisions that have a say in a run."""

    earlier: Sequence[Teams] = ()  # a finding that any of these has is not reported
    trusted: Teams | None = None  # its config, baselines and ignore comments count, in place of the tree's own

    def earlier_of(self, root: str) -> list[Tree]:
        return [teams[root] for teams in self.earlier if root in teams]

    def trusted_for(self, tree: Tree) -> Tree | None:
        return tree if self.trusted is None else self.trusted.get(tree.prefix)


def lint_source(source: Source, flags: Flags) -> Report:
    with ExitStack() as stack:

        def teams_at(ref: str) -> Teams:
            return stack.enter_context(trees_at(source.path, ref))

        trees = stack.enter_context(open_trees(source))
        revisions = Revisions(
            [] if flags.base is None else list(map(teams_at, base_commits(source.path, flags.base, source.branch))),
            None if flags.config_from is None else teams_at(flags.config_from),
        )
        report = lint_trees(source, trees, flags, revisions)
        if flags.commits_since is None:
            return report
        from teamlint.engine.commits import Area, with_commit_leaks

        repository, (commits, boundary) = unmerged_commits(source.path, flags.commits_since, source.branch)
        before = Revisions([teams_at(commit) for commit in boundary])
        areas = [
            Area(
                tree.prefix, revisions.trusted_for(tree), [tree, *before.earlier_of(tree.prefix)], not flags.config_from
            )
            for tree in trees
        ]
        return with_commit_leaks(report, repository, commits, areas, flags)


def lint_trees(source: Source, trees: Sequence[Tree], flags: Flags, revisions: Revisions) -> Report:
    """One report for these teams of `source`."""
    with nullcontext(CleanFiles()) if flags.no_cache else open_cache(source.path, trees) as clean:
        parts = [_lint_tree(tree, flags, revisions, clean) for tree in trees]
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


def prepare(tree: Tree, flags: Flags) -> RuleContext:
    """Load a team under its own config."""
    return load(tree, flags, tree)[0]


def members_of(ctx: RuleContext, *other_versions: RuleContext) -> Members:
    """What each member receives. The config has no say: switching a rule off does not make teamai accept anything."""

    def refusals() -> Iterator[Span]:
        for check in checks_for(ctx.team.tree):
            if ids := {rule.id for rule in check.rules if rule.refuses}:
                yield from (each.span for each in check.run(ctx) if each.rule in ids and each.level == "fail")

    # An agent that members have from elsewhere is theirs in every version, whichever config says so.
    own_agents = {name for each in (ctx, *other_versions) for name in each.settings.extra_agents}
    return Members(ctx.resolver, refusals, own_agents)


def _lint_tree(tree: Tree, flags: Flags, revisions: Revisions, clean: CleanFiles) -> tuple[list[Result], Scope]:
    trusted = revisions.trusted_for(tree)
    run = Run(tree, flags, trusted, clean)
    ctx = run.ctx
    baseline = Baseline(None if flags.no_ignores else trusted)
    results = baseline.unaccepted(run.results, tree)
    results = baseline.unaccepted_in_other_encodings(
        results, tree, lambda copy: Run(copy, flags, trusted, clean).results
    )
    for earlier in revisions.earlier_of(tree.prefix):
        if results:
            new = _introduced(run, Run(earlier, flags, revisions.trusted_for(earlier), clean))
            results = [result for result in results if result.fingerprint in new]
    skipped = {run.placer.path(path): reason for path, reason in sorted(run.skipped.items())}
    return results, Scope(
        source="",
        files=len(tree.entries) - len(skipped),
        contexts=len(ctx.resolver.contexts) if flags.member is None else 1,
        suppressed=run.suppressed + len(run.results) - len(results),
        skipped=skipped,
        not_checked=[run.placer.mask(what) for what in ctx.not_checked],
    )


def _introduced(run: Run, earlier: Run) -> set[str]:
    """The fingerprints of the findings that are new."""
    contexts, tree = earlier.ctx.resolver.contexts, run.ctx.team.tree
    labels = set(map(contexts.label, bits(contexts.everyone.allowed)))
    remaining = {earlier.placer.path(each.span.path) for each in earlier.findings if tree.entry(each.span.path)}
    return {result.fingerprint for result in introduced(run.results, earlier.results, labels, remaining)}
