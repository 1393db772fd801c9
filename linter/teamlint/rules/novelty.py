"""Which findings a branch introduces, wherever they are."""

import re
from collections.abc import Callable, Collection, Hashable

from teamlint.findings import LEVELS
from teamlint.rules.results import Result


def introduced(
    results: list[Result], earlier: list[Result], earlier_contexts: Collection[str], paths: Collection[str]
) -> list[Result]:
    """Those of `results` that `earlier` did not have, or that have grown worse. `paths` are today's files."""
    # Each pass pairs what the one before left over: the same line, an edited line, a renamed file.
    passes: list[tuple[Callable[[Result], Hashable], Callable[[Result], bool]]] = [
        (lambda each: (each.place.path, _cause(each), each.excerpt and each.excerpt.text.strip()), lambda _: True),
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
