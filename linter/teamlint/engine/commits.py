"""Leaks in a range of commits. A secret that a later commit removes is still published with them."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from teamlint.engine.config import Config
from teamlint.engine.results import Report, Result, digest
from teamlint.engine.run import Run
from teamlint.engine.suppressions import SECRETS_BASELINE
from teamlint.leaks.model import UNSCANNED, HostPolicy, Leak
from teamlint.rules.leaks import INTERNAL_ADDRESS, LEAKED_CREDENTIAL
from teamlint.rules.secrets import leaks_in, value_of
from teamlint.rules.settings import Flags
from teamlint.source.git import Repository
from teamlint.source.objects import ObjectStore
from teamlint.source.revisions import changed_files, messages
from teamlint.source.roots import CONFIG_FILE, SETTINGS_FILE
from teamlint.source.store import Blob, Entry, MemoryStore, join
from teamlint.source.tree import File, Tree

# A message is reported as if it were this file.
MESSAGE_FILE = "COMMIT_EDITMSG"

_CATEGORY = "leaks"
_RULES = {"credential": LEAKED_CREDENTIAL.id, "address": INTERNAL_ADDRESS.id}
_REWRITE = "Rewrite the commits without it: removing it in a later one is not enough."


class Area(NamedTuple):
    """A folder whose history is scanned, and what decides about its leaks."""

    root: str
    config: Tree | None  # the team whose settings count
    known: Sequence[Tree]  # a leak that one of these holds is reported there, or is published already
    own_comments: bool = True  # a commit's own ignore comments count
    addresses: bool = True  # else only credentials are reported


def with_commit_leaks(
    report: Report,
    repository: Repository,
    commits: list[str],
    areas: Sequence[Area],
    flags: Flags,
    tag: str | None = None,
) -> Report:
    """The report, and each leak of these commits once, at the first that has it. `tag` has a message too."""
    results, not_checked = list(report.results), list(report.scope.not_checked)
    changes = changed_files(repository, commits, [area.root for area in areas]) if areas else {}
    for area in areas:
        scan = _Scan(repository, area, flags)
        results += scan.results({tag: {}, **changes} if tag else changes)
        not_checked += scan.not_checked
    scope = report.scope._replace(commits=len(changes), not_checked=not_checked)
    return report._replace(results=results, scope=scope)


class _Scan:
    """The scan of one area. Only a file with a new leak is given to the rules."""

    def __init__(self, repository: Repository, area: Area, flags: Flags) -> None:
        self._repository = repository
        self._area = area
        self._flags = flags
        self._seen: set[str] = set()  # the leaks that are reported or known
        self.not_checked: list[str] = []

    def results(self, changes: dict[str, dict[str, str]]) -> Iterator[Result]:
        prefix = self._area.root and self._area.root + "/"
        written = {
            commit: {path: id for path, id in files.items() if path.startswith(prefix)}
            for commit, files in changes.items()
        }
        # In a product repo, only the commits that touch the team are the team's.
        said = messages(self._repository, [commit for commit, files in written.items() if files or not prefix])
        objects = {f"{id}:{path}": (Entry.FILE, id) for files in written.values() for path, id in files.items()}
        with closing(ObjectStore(self._repository, objects, complete=True)) as store:
            for commit, message in said.items():
                keys = [f"{id}:{path}" for path, id in written[commit].items()]
                for path, blob in zip(written[commit], store.read(keys), strict=True):
                    yield from self._in_file(commit, path, blob, addresses=self._area.addresses)
                yield from self._in_file(commit, prefix + MESSAGE_FILE, message, addresses=False)

    def _in_file(self, commit: str, path: str, blob: Blob, *, addresses: bool) -> Iterator[Result]:
        root = self._area.root
        file = File(path.removeprefix(root and root + "/"), blob)
        if not file.is_whole and not file.is_binary:
            self.not_checked.append(f"a file in commit {commit[:7]}, which is too large to scan for leaks")
        fresh = {
            leak.start: (leak, value)
            for leak, value in self._leaks(file)
            if (addresses or leak.kind == "credential") and self._is_selected(leak) and not self._is_known(value)
        }
        if not fresh:
            return
        tree = Tree(MemoryStore(self._settings_files() | {path: blob}), root, root)
        flags = Flags(select=(_CATEGORY,), ignore=self._flags.ignore, no_ignores=self._flags.no_ignores)
        run = Run(tree, flags, tree if self._area.own_comments else self._area.config)
        for finding, result in zip(run.findings, run.results, strict=True):
            if finding.span.path == file.path and finding.span.start in fresh and finding.rule in _RULES.values():
                leak, value = fresh[finding.span.start]
                if value not in self._seen:
                    self._seen.add(value)
                    yield _in_commit(result, leak, commit, is_message=file.path == MESSAGE_FILE)

    def _leaks(self, file: File) -> list[tuple[Leak, str]]:
        return [(leak, value_of(leak, file)) for leak in leaks_in(file, self._hosts) if leak.label != UNSCANNED]

    def _is_selected(self, leak: Leak) -> bool:
        select = self._flags.select
        return not select or _CATEGORY in select or _RULES[leak.kind] in select

    def _is_known(self, value: str) -> bool:
        if value not in self._seen:
            holders = [file for file in self._unscanned if value in file.decoded.replace("\0", "")]
            self._unscanned.difference_update(holders)
            self._seen.update(known for file in holders for _, known in self._leaks(file))
        return value in self._seen

    @cached_property
    def _unscanned(self) -> set[File]:
        """The files of the known trees. Each is scanned only once it turns out to hold a leak's text."""
        return {
            file
            for tree in self._area.known
            for file in tree.stream([path for path, entry in tree.entries.items() if entry is Entry.FILE])
        }

    @cached_property
    def _hosts(self) -> HostPolicy:
        return Config(self._area.config, with_plugins=False).settings.hosts if self._area.config else HostPolicy()

    def _settings_files(self) -> dict[str, Blob]:
        config = self._area.config
        if not config or not self._area.own_comments:
            return {}
        root = self._area.root
        files = {join(root, name): config.read(name) for name in (CONFIG_FILE, SETTINGS_FILE, SECRETS_BASELINE)}
        if accepted := config.read_from_top(SECRETS_BASELINE):
            files[SECRETS_BASELINE] = accepted
        return {path: Blob.of(file.data) for path, file in files.items() if file.data}


def _in_commit(result: Result, leak: Leak, commit: str, *, is_message: bool) -> Result:
    where = f"the message of {commit[:7]}" if is_message else f"commit {commit[:7]}"
    doubt = "may be a sample, but " if leak.is_doubtful else ""
    help = f"Revoke it if it was ever pushed. {_REWRITE}" if leak.kind == "credential" else _REWRITE
    return result._replace(
        message=f"this {leak.label} {doubt}is in {where}, which everyone who gets the repo can read",
        help=f"If it is real, {help[0].lower()}{help[1:]}" if doubt else help,
        fingerprint=digest(result.fingerprint, commit),
        commit=commit,
    )
