"""The check of a push: the findings that each ref gains, and the leaks in every commit that the remote lacks."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from typing import NamedTuple

from teamlint.engine.lint import Revisions, Teams, lint_trees
from teamlint.engine.results import Report
from teamlint.errors import NoTeam
from teamlint.gate.updates import Remote, Update
from teamlint.machine.clones import SIDE_BRANCHES
from teamlint.rules.settings import Flags
from teamlint.source.git import Repository
from teamlint.source.objects import ObjectStore, open_commit
from teamlint.source.open import Source
from teamlint.source.revisions import Range, commit_range
from teamlint.source.roots import SETTINGS_FILE, find_roots, has_resources
from teamlint.source.store import join
from teamlint.source.tree import Tree
from teamlint.team.settings import stated_language
from teamlint.wording import quote


class CheckedRef(NamedTuple):
    update: Update
    outgoing: Range
    report: Report


class CheckedPush(NamedTuple):
    refs: list[CheckedRef]
    not_checked: list[str]

    @property
    def refused(self) -> list[CheckedRef]:
        return [ref for ref in self.refs if ref.report.reaches("fail")]


def check_push(
    repository: Repository, updates: list[Update], remote: Remote, folder: str, *, on_server: bool
) -> CheckedPush:
    """Checks what a push introduces.

    `folder` is where the team is looked for. A server trusts only the config of its default branch.
    """
    with ExitStack() as stack:
        gate = _Gate(repository, remote, folder, on_server, stack)
        return CheckedPush(list(gate.check(updates)), gate.not_checked)


class _Gate:
    def __init__(self, repository: Repository, remote: Remote, folder: str, on_server: bool, stack: ExitStack) -> None:
        self._repository = repository
        self._remote = remote
        self._folder = folder
        self._on_server = on_server
        self._stack = stack
        self._store = cache(self._open)
        self._teams = cache(self._find_teams)
        self._default = remote.tips.get(remote.default or "")  # the commit whose config counts on a server
        self.not_checked: list[str] = []

    def check(self, updates: list[Update]) -> Iterator[CheckedRef]:
        """The default branch goes first, and a commit that several refs share is checked once."""
        commits = self._commits([id for update in updates for id in (update.old, update.new) if id])
        known = {*self._remote.tips.values(), *(commits[each.old] for each in updates if each.old in commits)}
        for update in sorted(updates, key=lambda update: update.ref != self._remote.default):
            if update.new is None:
                continue
            if update.new not in commits:
                self.not_checked.append(f"{quote(update.name)}, which names no commit")
                continue
            tip = commits[update.new]
            old = commits.get(update.old or "")
            yield self._check(update, tip, old, commit_range(self._repository, tip, known))
            known.add(tip)

    def _check(self, update: Update, tip: str, old: str | None, outgoing: Range) -> CheckedRef:
        if update.ref == self._remote.default:
            self._default = self._default or tip
        if update.ref == self._remote.default and old:
            before = [old]  # a fault that another branch has is still new to members
        elif outgoing.commits:
            before = list(dict.fromkeys([*outgoing.boundary, *([old] if old else [])]))
        else:
            before = [tip]
        default = self._teams(self._default) if self._default else {}
        earlier = [self._teams(commit) for commit in before]
        revisions = Revisions(earlier, default if self._on_server else None, earlier)
        trees = [] if before == [tip] else self._trees(tip, revisions.earlier)
        report = lint_trees(Source(self._repository.top, branch=update.name), trees, Flags(), revisions)
        linted = len(report.scope.not_checked)
        tag = update.new if update.new != tip else None
        if outgoing.commits or tag:
            report = self._with_history(report, update, outgoing, tag, trees, revisions, before, default)
        # The rules fail a file that is too large, but only the tip meets the rules.
        self.not_checked += report.scope.not_checked[linted:]
        if outgoing.commits and not trees and (missed := self._team_elsewhere(tip)):
            self.not_checked.append(f"the team in {quote(missed)} on {quote(update.name)}; name it with --path")
        return CheckedRef(update, outgoing, report)

    def _with_history(
        self,
        report: Report,
        update: Update,
        outgoing: Range,
        tag: str | None,
        trees: list[Tree],
        revisions: Revisions,
        before: list[str],
        default: Teams,
    ) -> Report:
        from teamlint.engine.commits import Area, with_commit_leaks

        own_comments = not self._on_server
        areas = {
            tree.prefix: Area(
                tree.prefix, revisions.trusted_for(tree), [tree, *revisions.earlier_of(tree.prefix)], own_comments
            )
            for tree in trees
        }
        # Without a team, a branch is scanned only where the team would be. A product's files are not ours to judge.
        absent = {root: tree for teams in (*revisions.earlier, default) for root, tree in teams.items()}
        roots: dict[str, Tree | None] = {**absent}
        if update.name in SIDE_BRANCHES:
            roots = {"": next(iter(absent.values()), None)}
        for root, config in roots.items():
            if root not in areas and "" not in areas:
                published = [Tree(self._store(commit), root, root) for commit in before]
                areas[root] = Area(root, config, published, own_comments, addresses=False)
        report = with_commit_leaks(report, self._repository, outgoing.commits, list(areas.values()), Flags(), tag)
        if report.results and absent and not trees:
            report = report._replace(scope=report.scope._replace(language=stated_language(absent.values())))
        return report

    def _trees(self, tip: str, earlier: Sequence[Teams]) -> list[Tree]:
        """The teams of a commit, with those that lost their settings and kept their content."""
        store, trees = self._store(tip), dict(self._teams(tip))
        for root in (root for teams in earlier for root in teams):
            if root not in trees and (store.has(join(root, SETTINGS_FILE)) or has_resources(store, root)):
                trees[root] = Tree(store, root, root)
        return list(trees.values())

    def _team_elsewhere(self, tip: str) -> str | None:
        suffix = "/" + SETTINGS_FILE
        folders = (path.removesuffix(suffix) for path in self._store(tip).listed_paths() if path.endswith(suffix))
        return next((folder for folder in folders if not folder.rpartition("/")[2].startswith(".")), None)

    def _find_teams(self, commit: str) -> Teams:
        """A folder that only looks like a team is none: any product can have `rules/` or `agents/`."""
        store = self._store(commit)
        with suppress(NoTeam):
            roots = find_roots(store, self._folder, in_git=True, where="")
            return {root: Tree(store, root, root) for root in roots if store.has(join(root, SETTINGS_FILE))}
        return {}

    def _open(self, commit: str) -> ObjectStore:
        return self._stack.enter_context(closing(open_commit(self._repository, commit, complete=True)))

    def _commits(self, ids: list[str]) -> dict[str, str]:
        """The commit that each object is or tags. A forced push can replace one that this clone never had."""
        found = {id: self._repository.ask("rev-parse", "--verify", "--quiet", f"{id}^{{commit}}") for id in set(ids)}
        return {id: commit for id, commit in found.items() if commit}
