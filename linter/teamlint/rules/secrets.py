"""The leaks in a tree, found once: for the leak rules, and to keep them out of every report."""

import re
from collections.abc import Callable, Iterable

from teamlint.leaks.masking import redact, verbatim_masker
from teamlint.leaks.model import UNSCANNED, HostPolicy, Leak
from teamlint.source.scanner import Scanner
from teamlint.source.tree import File

MOST_PER_FILE = 1000  # of credentials, and of addresses, that are reported

# Masking a shorter value wherever it occurs would garble ordinary words.
_SHORTEST_MASKED = 6
_DECLARED_VALUE = r"""\bvalue["']?:[ \t]+(\S[^\r\n]*)"""


def leaks_in(file: File, hosts: HostPolicy) -> list[Leak]:
    """The scan of one file. Binary data is scanned too, since it may be UTF-16."""
    from teamlint.leaks.scan import find_leaks, find_leaks_in_binary  # which a cached run never needs

    if not file.is_whole:
        return []
    if file.is_binary:
        return find_leaks_in_binary(file.decoded, file.path, hosts)
    return find_leaks(file.decoded, file.path, hosts, MOST_PER_FILE)


def value_of(leak: Leak, file: File) -> str:
    """Its text, which in UTF-16 has a NUL between the characters."""
    return file.decoded[leak.start : leak.end].replace("\0", "")


class Secrets:
    """The credentials of a tree, to keep them out of every report."""

    def __init__(self, scanner: Scanner, hosts: HostPolicy) -> None:
        self._scanner = scanner
        self._hosts = hosts
        self.also_quoted: set[str] = set()  # files that a plugin's messages may quote

    def credentials(self, file: File) -> list[Leak]:
        found = [leak for leak in self._scanner.result(leaks_in, file.path, self._hosts) if leak.kind == "credential"]
        return _with_declared_values(file.decoded, found) if file.path.endswith("/secrets.yaml") else found

    def masker(self, paths: Iterable[str]) -> Callable[[str], str]:
        """A function that masks each credential of these files, even where nothing marks it as one."""
        values = set()
        for file in map(self._scanner.tree.read, {*paths, *self.also_quoted}):
            for leak in self.credentials(file):
                value = "" if leak.label == UNSCANNED else value_of(leak, file)
                # A message quotes a value as YAML reads it: without escapes, and folded into one line.
                values |= {value, *value.split(), *re.split(r"\\.|''", value)}
        known = verbatim_masker([value for value in values if len(value) >= _SHORTEST_MASKED])
        return lambda text: self._scanner.clean.recall(redact, known(text))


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
