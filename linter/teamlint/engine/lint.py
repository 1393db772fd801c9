"""Linting a source: each of its team roots, less what a baseline or an earlier revision already holds."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, nullcontext
from functools import cache
from typing import NamedTuple

from teamlint.engine.cache import open_cache
from teamlint.engine.only import narrowed, require_known
from teamlint.engine.results import Report, Result, Scope
from teamlint.leaks.model import HostPolicy
from teamlint.rules.secrets import leaks_in
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees
from teamlint.source.revisions import merge_base, parents, repository_at, trees_at, unmerged_commits
from teamlint.source.scanner import CleanFiles, Scanner
from teamlint.source.store import Entry
from teamlint.source.tree import Tree

Teams = Mapping[str, Tree]  # the team roots of one revision, by prefix


class Revisions(NamedTuple):
    """The other revisions that have a say in a run."""

    earlier: Sequence[Teams] = ()  # a finding that any of these has is not reported
    trusted: Teams | None = None  # its config, baselines and ignore comments count, in place of the tree's own
    compared: Sequence[Teams] | None = None  # the rules about a change compare with these; None if none was asked for

    def earlier_of(self, root: str) -> list[Tree]:
        return [teams[root] for teams in self.earlier if root in teams]

    def compared_of(self, root: str) -> list[Tree] | None:
        return None if self.compared is None else [teams[root] for teams in self.compared if root in teams]

    def trusted_for(self, tree: Tree) -> Tree | None:
        return tree if self.trusted is None else self.trusted.get(tree.prefix)


def lint_source(source: Source, flags: Flags) -> Report:
    with ExitStack() as stack:
        trees = stack.enter_context(open_trees(source))
        first = flags.base or flags.config_from or flags.commits_since or "HEAD"
        repository = cache(lambda: repository_at(source.path, first))

        def teams_at(ref: str) -> Teams:
            return stack.enter_context(trees_at(repository(), source.path, ref))

        compared = None
        if flags.base is not None and (flags.base != "HEAD" or source.branch is not None):
            compared = [teams_at(merge_base(source.path, flags.base, source.branch))]
        elif flags.base is not None or source.staged:
            compared = list(map(teams_at, parents(repository())))
        trusted = None if flags.config_from is None else teams_at(flags.config_from)
        revisions = Revisions((flags.base and compared) or (), trusted, compared)
        require_known(flags.only, source, [*trees, *(tree for teams in compared or () for tree in teams.values())])
        report = lint_trees(source, trees, flags, revisions)
        if flags.commits_since is not None:
            from teamlint.engine.commits import Area, with_commit_leaks

            commits, boundary = unmerged_commits(repository(), flags.commits_since, source.branch)
            before = Revisions([teams_at(commit) for commit in boundary])
            areas = [
                Area(
                    tree.prefix,
                    revisions.trusted_for(tree),
                    [tree, *before.earlier_of(tree.prefix)],
                    not flags.config_from,
                )
                for tree in trees
            ]
            report = with_commit_leaks(report, repository(), commits, areas, flags)
        return narrowed(report) if flags.only else report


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
        compared=any(scope.compared for scope in scopes),
        language=next((scope.language for scope in scopes if scope.language), None),
        only=tuple(path for scope in scopes for path in scope.only),
    )
    return Report(source.branch, [result for results, _ in parts for result in results], scope)


def _lint_tree(tree: Tree, flags: Flags, revisions: Revisions, clean: CleanFiles) -> tuple[list[Result], Scope]:
    scanner = Scanner(tree, clean)
    # The leak scan is the longest, and needs no model, so other cores start on it while that is imported.
    # If the config turns out to name hosts, their work answers another question, and goes unused.
    files = [] if clean.known else [path for path, entry in tree.entries.items() if entry is Entry.FILE]
    with scanner.helped([(leaks_in, dict.fromkeys(files, HostPolicy()))]):
        from teamlint.engine.run import new_results

        earlier = [(each, revisions.trusted_for(each)) for each in revisions.earlier_of(tree.prefix)]
        return new_results(scanner, flags, revisions.trusted_for(tree), earlier, revisions.compared_of(tree.prefix))
