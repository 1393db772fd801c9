"""The leaks in a tree, found once: for the leak rules, and to keep them out of every report."""

import re
from collections.abc import Callable, Iterable

from teamlint.leaks import HostPolicy, Leak, find_leaks, redact
from teamlint.leaks.masking import Masker
from teamlint.rules.background import Background
from teamlint.rules.settings import CONFIG_FILE
from teamlint.source.store import Entry
from teamlint.source.tree import File, Tree

# Masking a shorter value wherever it occurs would garble ordinary words.
_SHORTEST_MASKED = 6
# Characters kept in memory for the second core. The rest is read and scanned file by file.
_MOST_HELD = 40_000_000
_DECLARED_VALUE = r"""\bvalue["']?:[ \t]+(\S[^\r\n]*)"""

_Plain = dict[str, list[tuple[object, ...]]]


class Secrets:
    def __init__(self, tree: Tree, hosts: HostPolicy) -> None:
        self._tree = tree
        self.hosts = hosts
        self.commented: set[str] = set()  # noted here, since no other pass sees every file
        self._leaks: dict[str, list[Leak]] = {}
        self._ahead: Background[_Plain] | None = None
        self._found_ahead: _Plain = {}

    def scan_ahead(self, paths: list[str]) -> None:
        """Start on these files while the other rules run."""
        if self._ahead:
            return
        files, size = [], 0
        for file in self._tree.stream(paths):
            self._tree.keep(file)
            files.append(file)
            size += len(file.text or "")
            if size > _MOST_HELD:
                break
        self._ahead = Background(lambda: {file.path: list(map(tuple, self._find(file))) for file in files})

    def scan(self, file: File) -> list[Leak]:
        if self._ahead:
            self._found_ahead, self._ahead = self._ahead.result(), None
        if file.path not in self._leaks:
            found = self._found_ahead.pop(file.path, None)
            self._leaks[file.path] = self._find(file) if found is None else list(map(Leak._make, found))
            if "teamlint:" in (file.text or ""):
                self.commented.add(file.path)
            if self._leaks[file.path] or file.path in self.commented:
                self._tree.keep(file)  # its lines may be quoted
        return self._leaks[file.path]

    def _find(self, file: File) -> list[Leak]:
        return find_leaks(file.text or "", file.path, self.hosts)

    def credentials(self, path: str) -> list[Leak]:
        file = self._tree.read(path)
        found = [leak for leak in self.scan(file) if leak.kind == "credential"]
        return _with_declared_values(file.text or "", found) if path.endswith("/secrets.yaml") else found

    def masker(self, quoted_paths: Iterable[str]) -> Callable[[str], str]:
        """Masks every credential found so far or in these files, even where nothing marks it as one."""
        values = set()
        for path in {*quoted_paths, *(path for path, leaks in self._leaks.items() if leaks)}:
            text = self._tree.read(path).text or ""
            for leak in self.credentials(path):
                value = text[leak.start : leak.end]
                # A message quotes a value as YAML reads it: without escapes, and folded into one line.
                values |= {value, *value.split(), *re.split(r"\\.|''", value)}
        known = Masker.verbatim(value for value in values if len(value) >= _SHORTEST_MASKED)
        return lambda text: redact(known(text))


def head_start(tree: Tree, configured_by: Tree | None) -> Secrets | None:
    """Starts the scan before the config is parsed, unless the config may have a say in it."""
    config = configured_by.read(CONFIG_FILE).text if configured_by and CONFIG_FILE in configured_by.entries else ""
    if re.search(r"(?m)^[^#\n]*(?:allowed-hosts|internal-domains|exclude)", config or ""):
        return None
    secrets = Secrets(tree, HostPolicy())
    secrets.scan_ahead([path for path, entry in tree.entries.items() if entry is Entry.FILE])
    return secrets


def _with_declared_values(text: str, found: list[Leak]) -> list[Leak]:
    """A `value` in `secrets.yaml` is a secret by declaration, whatever it looks like."""
    values = [Leak("credential", "secret", *value.span(1)) for value in re.finditer(_DECLARED_VALUE, text)]
    merged: list[Leak] = []
    for leak in sorted(found + values, key=lambda leak: leak.start):
        if merged and leak.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, leak.end))
        else:
            merged.append(leak)
    return merged
