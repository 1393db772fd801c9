"""Which of a pass's test runs still count, once later runs of the same tests have replaced earlier ones."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from teamlint.scoring.testing.commands import Invocation
from teamlint.scoring.testing.result import Result

# Keeps a log of very many different runs linear. Older runs simply go on counting.
_MOST_COMPARED = 50


class Attempt(NamedTuple):
    result: Result  # not `finished` where the output was not recognised
    invocation: Invocation | None
    source: int  # which command's output it is in
    text: str


def still_counting(attempts: Iterable[Attempt]) -> list[Attempt]:
    standing: list[Attempt] = []
    for later in attempts:
        recent = standing[-_MOST_COMPARED:]
        standing[-_MOST_COMPARED:] = [earlier for earlier in recent if not _replaces(later, earlier)]
        standing.append(later)
    return standing


def _replaces(later: Attempt, earlier: Attempt) -> bool:
    new, old = later.result, earlier.result
    if old.fails and not (new.finished and new.total):
        return False  # skipping tests, or hiding their output, mends nothing
    if new.framework and old.framework and new.framework != old.framework:
        return False
    asked, asked_before = later.invocation, earlier.invocation
    if asked and later.source == earlier.source:
        return False  # one command ran both, as tox does for each Python
    if asked and asked_before:
        if not _may_be_one_folder(asked.folder, asked_before.folder):
            return False
        if (asked.program, asked.arguments) == (asked_before.program, asked_before.arguments):
            return True
    if not new.finished or not new.total:
        return False
    if not old.finished:
        return bool(old.framework or (asked and asked_before and asked.program == asked_before.program)) and (
            not asked or asked.is_whole_suite
        )
    wanted = old.failing if old.fails else old.passing
    if wanted and all(_ran(later, name) for name in wanted):
        return True
    if (wanted and new.passing and not (asked and asked.is_cut)) or _is_filtered(later):
        return False
    # No names to go by.
    if asked and asked.program:
        return asked.is_whole_suite and new.total >= old.passed + old.failed
    return new.total == old.total or not (old.passed or old.failed)


def _ran(attempt: Attempt, name: str) -> bool:
    result, asked = attempt.result, attempt.invocation
    file, _, test = name.partition("::")
    if name in result.failing or (test and name in result.passing):
        return True
    if _is_filtered(attempt):
        word = asked.name_filter.strip("^$") if asked and asked.name_filter else ""
        if not (re.fullmatch(r"[\w/]+", word) and word in test):
            return False
        if asked and not asked.targets:
            return True
    targets = asked.targets if asked else ()
    if any(name == target or name.startswith((f"{target}/", f"{target}::", f"{target}[")) for target in targets):
        return True
    return file in result.passing and not any(target.startswith(f"{file}::") for target in targets)


def _is_filtered(attempt: Attempt) -> bool:
    return attempt.result.filtered or bool(attempt.invocation and attempt.invocation.name_filter is not None)


def _may_be_one_folder(first: str, second: str) -> bool:
    """A shell may keep its folder between commands, so one without `cd` can be anywhere."""
    short, long = sorted((first, second), key=len)
    return not short or short == long or long.endswith(f"/{short}")
