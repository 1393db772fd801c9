"""A member's file of one month on the reports branch, and adding labels to it.

Newer teamai writes to the same file, with more keys, more kinds of judge and one model label per tool and model.
So a line is only ever replaced when nothing is lost by it under either merge key. Every other byte stays.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from teamlint.scoring.labels.label import merge_key, scored_at
from teamlint.scoring.labels.store import read_label
from teamlint.scoring.store.json import Json, canon, compact, encoded

FOLDER = "scores"
SUFFIX = ".jsonl"


def _keys(*plain: str, **nested: Json) -> Json:
    return {key: {} for key in plain} | nested


_KNOWN = _keys(
    *("scorer", "label", "score", "passed", "source", "scoredAt"),
    rubric=_keys("sourceHash", "teamRevision"),
    subject=_keys("runId", "step", "pass"),
    used=_keys("skills"),
    judge=_keys(
        *("kind", "tool", "isolation", "access", "batched"),
        model=_keys("requested", "reported", "alias"),
        effort=_keys("requested", "reported"),
        usage=_keys("inputTokens", "outputTokens", cost=_keys("amount", "unit")),
    ),
)


class Merge(NamedTuple):
    content: bytes
    outdated: list[Json]  # left out, since the file has another label in their place that is no older


def month_file(label: Json) -> str:
    return f"{label['scoredAt'][:7]}{SUFFIX}"


def add_labels(content: bytes, labels: Iterable[Json]) -> Merge:
    lines = content.removesuffix(b"\n").split(b"\n") if content else []
    before, outdated = list(lines), []
    rivals: dict[object, dict[int, Json]] = defaultdict(dict)
    for at, line in enumerate(lines):
        if there := read_label(line):
            rivals[_finest_key(there)][at] = there
    for label in labels:
        same = rivals[_finest_key(label)]
        if any(scored_at(there) >= scored_at(label) for there in same.values()):
            outdated += [] if label in same.values() else [label]
            continue
        at = next((at for at, there in same.items() if _has_only(_KNOWN, there)), len(lines))
        lines[at : at + 1] = [encoded(compact(label))]
        same[at] = label
    return Merge(content if lines == before else b"".join(line + b"\n" for line in lines), outdated)


def _finest_key(label: Json) -> object:
    return merge_key(label), label["judge"].get("tool"), canon(label["judge"].get("model"))


def _has_only(known: Json, value: Any) -> bool:
    return not isinstance(value, dict) or all(key in known and _has_only(known[key], value[key]) for key in value)
