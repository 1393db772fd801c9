"""The leaks in a tree, found once: for the leak rules, and to keep them out of every report."""

import re
from collections.abc import Callable, Iterable

from teamlint.leaks import MASK, HostPolicy, Leak, find_leaks, redact
from teamlint.source.tree import File, Tree

# Masking a shorter value wherever it occurs would garble ordinary words.
_SHORTEST_MASKED = 6


class Secrets:
    def __init__(self, tree: Tree, hosts: HostPolicy) -> None:
        self._tree = tree
        self._hosts = hosts
        self._leaks: dict[str, list[Leak]] = {}

    def scan(self, file: File) -> list[Leak]:
        if file.path not in self._leaks:
            self._leaks[file.path] = find_leaks(file.text or "", file.path, self._hosts)
            if self._leaks[file.path]:
                self._tree.keep(file)  # its lines will be quoted
        return self._leaks[file.path]

    def credentials(self, path: str) -> list[Leak]:
        return [leak for leak in self.scan(self._tree.read(path)) if leak.kind == "credential"]

    def masker(self, quoted_paths: Iterable[str]) -> Callable[[str], str]:
        """Masks every credential found so far or in these files, even where nothing marks it as one."""
        values = set()
        for path in {*quoted_paths, *(path for path, leaks in self._leaks.items() if leaks)}:
            text = self._tree.read(path).text or ""
            for leak in self.credentials(path):
                value = text[leak.start : leak.end]
                # A message quotes a value as YAML reads it: without escapes, and folded into one line.
                values |= {value, *value.split(), *re.split(r"\\.|''", value)}
        ordered = sorted((value for value in values if len(value) >= _SHORTEST_MASKED), key=len, reverse=True)
        if not ordered:
            return redact
        known = re.compile("|".join(map(re.escape, ordered)))
        return lambda text: redact(known.sub(MASK, text))
