"""Findings that are not new: those of `.teamlint-baseline.json`, and those of an earlier revision."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from teamlint.engine.results import Result, fingerprint
from teamlint.findings import LEVELS, Fault, Span
from teamlint.rules.files import INVALID_ENCODING
from teamlint.source.roots import BASELINE_FILE
from teamlint.source.store import Entry, join
from teamlint.source.tree import ENCODINGS, Tree
from teamlint.wording import quote

VERSION = 1

_MOST_ALIKE = 5


class _Entry(NamedTuple):
    """One recorded finding."""

    fingerprint: str
    severity: int
    path: str
    rule: str
    content: str

    @classmethod
    def read(cls, data: dict[str, Any]) -> "_Entry":
        fingerprint, severity = str(data["fingerprint"]), LEVELS.index(data["level"])
        return cls(fingerprint, severity, *(str(data.get(key, "")) for key in ("path", "rule", "content")))

    @classmethod
    def of(cls, result: Result) -> "_Entry":
        return cls(result.fingerprint, LEVELS.index(result.level), result.place.path, result.rule, result.content)

    def moved_to(self, result: Result) -> bool:
        """Whether `result` is this finding, in a file of another name."""
        if not result.excerpt:  # nothing in its fingerprint tells one file from another
            same_name = posixpath.basename(self.path) == posixpath.basename(result.place.path)
            if not (self.content == result.content if self.content else same_name):
                return False
        return fingerprint(self.rule, self.path, result.key) == self.fingerprint


class Baseline:
    """One that cannot be read accepts nothing, and `problem` says why."""

    def __init__(self, tree: Tree | None) -> None:
        self.problem: Fault | None = None
        self._entries: list[_Entry] = []
        self._unused: list[_Entry] = []  # those that no result matched as it stands
        if tree is None or BASELINE_FILE not in tree.entries:
            return
        try:
            document = json.loads(tree.read(BASELINE_FILE).data)
            if document["version"] != VERSION:
                self._reject(f"is in format {quote(str(document['version']))}, not {VERSION}", "Upgrade teamlint.")
                return
            self._entries = [_Entry.read(each) for each in document["findings"]]
        except (ValueError, KeyError, TypeError, RecursionError):
            remedy = "Restore it from git, or write it again with --update-baseline."
            self._reject("cannot be read, perhaps after a merge conflict", remedy)

    def _reject(self, reason: str, help: str) -> None:
        self.problem = Fault("invalid", Span(BASELINE_FILE), f"the baseline {reason}, so it accepts nothing", help)

    def following(self, changed: Iterable[tuple[Result, Result]]) -> str:
        """Its text, once it accepts the second of each pair in place of the first."""
        entries = {each.fingerprint: each for each in self._entries}
        fresh = []
        for old, new in changed:
            entry = _Entry.of(new)
            fresh.append(entry._replace(severity=entries.pop(old.fingerprint, entry).severity))
        return _rendered((entries | {each.fingerprint: each for each in fresh}).values())

    def unaccepted(self, results: list[Result], tree: Tree) -> list[Result]:
        """Those of the tree's results that it does not hold. One that has grown worse since it was recorded is new."""
        held = {each.fingerprint: each for each in self._entries}
        current = {result.fingerprint for result in results}
        self._unused = [entry for entry in held.values() if entry.fingerprint not in current]
        # The entries of files that are gone follow them to their new names.
        moved: dict[str, list[_Entry]] = {}
        for entry in self._unused:
            if not tree.entry(entry.path.removeprefix(f"{tree.prefix}/")):
                moved.setdefault(entry.rule, []).append(entry)

        def accepts(result: Result) -> bool:
            entry = held.get(result.fingerprint)
            candidates = moved.get(result.rule, [])
            if not entry and (entry := next((each for each in candidates if each.moved_to(result)), None)):
                candidates.remove(entry)
            return entry is not None and entry.severity <= LEVELS.index(result.level)

        return [result for result in results if not accepts(result)]

    def unaccepted_as_masked_before(
        self, results: list[Result], other_keys: Callable[[Result], Iterable[tuple[str, str]]]
    ) -> list[Result]:
        """Less what it holds from a release that masked other parts of the same line."""
        unused: dict[tuple[str, str], dict[str, _Entry]] = {}
        for entry in self._unused:
            unused.setdefault((entry.rule, entry.path), {})[entry.fingerprint] = entry

        def accepts(result: Result) -> bool:
            held = unused.get((result.rule, result.place.path), {})
            # Lines that are alike now may have differed, and the other way round.
            numbers = dict.fromkeys((result.key[-1], *map(str, range(1, min(len(held), _MOST_ALIKE) + 1))))
            for key, number in product(dict.fromkeys(other_keys(result)) if held else (), numbers):
                entry = held.get(fingerprint(result.rule, result.place.path, (*key, number)))
                if entry and entry.severity <= LEVELS.index(result.level):
                    del held[entry.fingerprint]
                    return True
            return False

        return [result for result in results if not accepts(result)]

    def unaccepted_in_other_encodings(
        self, results: list[Result], tree: Tree, lint: Callable[[Tree], list[Result]]
    ) -> list[Result]:
        """Less what it holds from a release that decoded GBK, Latin-1 and UTF-16, and so quoted other lines."""
        paths = {result.place.path for result in results} & {entry.path for entry in self._unused}
        inner = (path.removeprefix(f"{tree.prefix}/") for path in paths)
        files = [tree.read(path) for path in inner if tree.entry(path) is Entry.FILE and not tree.read(path).is_utf8]
        if not files:
            return results
        foreign = {join(tree.prefix, file.path) for file in files}
        held = {entry.fingerprint: entry for entry in self._unused if entry.path in foreign}
        garbled = {entry.path for entry in held.values() if entry.rule == INVALID_ENCODING.id}
        # A fingerprint that comes back under some encoding shows that its finding still stands as it was.
        standing = {
            old.fingerprint: old
            for codec in ENCODINGS
            for old in lint(tree.with_texts({file.path: file.read_as(codec) for file in files}))
            if old.fingerprint in held and held[old.fingerprint].severity <= LEVELS.index(old.level)
        }
        left = [each for each in results if each.rule != INVALID_ENCODING.id or each.place.path not in garbled]
        for old in standing.values():
            alike = [each for each in left if (each.rule, each.place.path) == (old.rule, old.place.path)]
            if same := max(alike, key=partial(_likeness, old), default=None):
                left = [each for each in left if each is not same or not any(_likeness(old, same))]
        return left


def _likeness(old: Result, new: Result) -> tuple[bool, bool]:
    """Whether they mark the same text, and whether they stand on the same line."""
    lines = {each.place.start and each.place.start.line for each in (old, new)}
    return old.marked == new.marked, len(lines) == 1


def render_baseline(results: Iterable[Result]) -> str:
    return _rendered(map(_Entry.of, results))


def _rendered(held: Iterable[_Entry]) -> str:
    """One finding a line, in a fixed order, so that its diffs are easy to read and to merge."""
    keys = ("path", "rule", "level", "fingerprint", "content")
    entries = sorted((each.path, each.rule, LEVELS[each.severity], each.fingerprint, each.content) for each in held)
    lines = [json.dumps({key: value for key, value in zip(keys, each, strict=True) if value}) for each in entries]
    findings = "[\n    " + ",\n    ".join(lines) + "\n  ]" if lines else "[]"
    return f'{{\n  "version": {VERSION},\n  "findings": {findings}\n}}\n'


def introduced(
    results: list[Result], earlier: list[Result], earlier_contexts: Collection[str], paths: Collection[str]
) -> list[Result]:
    """Those of `results` that `earlier` did not have, or that have grown worse. `paths` are today's files."""
    # Each pass pairs what the one before left over: the same line, an edited line, a renamed file.
    passes: list[tuple[Callable[[Result], Hashable], Callable[[Result], bool]]] = [
        (lambda each: (each.place.path, _cause(each), each.key[0]), lambda _: True),
        (lambda each: (each.place.path, _cause(each)), lambda _: True),
        (_cause, lambda each: each.place.path not in paths),
    ]
    unpaired, left, worse = list(results), list(earlier), set()
    for key, eligible in passes:
        waiting: dict[Hashable, list[Result]] = {}
        for old in filter(eligible, reversed(left)):
            waiting.setdefault(key(old), []).append(old)
        pairs = {new.fingerprint: waiting[key(new)].pop() for new in unpaired if waiting.get(key(new))}
        worse |= {
            new.fingerprint
            for new in unpaired
            if new.fingerprint in pairs and _is_worse(new, pairs[new.fingerprint], earlier_contexts)
        }
        taken = {old.fingerprint for old in pairs.values()}
        unpaired = [new for new in unpaired if new.fingerprint not in pairs]
        left = [old for old in left if old.fingerprint not in taken]
    fresh = worse | {new.fingerprint for new in unpaired}
    return [result for result in results if result.fingerprint in fresh]


def _cause(result: Result) -> Hashable:
    """The message without the field's address, which changes when a step is added above it."""
    return result.rule, result.marked, re.sub(r"\[[0-9]+\]", "", result.message)


def _is_worse(new: Result, old: Result, earlier_contexts: Collection[str]) -> bool:
    """A new role that shares an old fault makes it no worse. An old role that used to be spared does."""
    if LEVELS.index(new.level) < LEVELS.index(old.level):
        return True
    hurt = set(old.contexts)
    return any(
        all(part in earlier_contexts and part not in hurt for part in label.split(" + "))
        for label in set(new.contexts) - hurt
    )
