"""What can be missing from evidence, and which of it bears on a verdict."""

from collections.abc import Iterable

# Without these there is no verdict.
BLOCKING = ("no_checkout", "commit_missing")
# Never recorded, of no concern to the change, or shortened as in nearly every transcript and marked in place.
_MINOR = (
    *("transcript_not_found", "no_recorded_range", "files_omitted"),
    *("tool_arguments_cut", "tool_result_cut", "commits_cut"),
)


def real(gaps: Iterable[str]) -> list[str]:
    return [gap for gap in dict.fromkeys(gaps) if gap not in _MINOR]


def ordered(gaps: Iterable[str]) -> list[str]:
    """Each once, the real ones first."""
    return sorted(dict.fromkeys(gaps), key=_MINOR.__contains__)
