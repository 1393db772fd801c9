"""Patterns as in `.gitignore`. Import it on demand: pathspec is slow to load."""

import re
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

_STAR = re.escape("[^/]*")
_ONE_CHARACTER = r"(?:\\[^/]|\[\^?+\]?+(?:\\.|[^\]\\])*+\](?![*+])|[^\\\[\]/()*+?.^$|])"
# The first alternative consumes what could otherwise be mistaken for a star.
_BETWEEN_STARS = rf"{_ONE_CHARACTER}|{_STAR}({_ONE_CHARACTER}*+)(?={_STAR})"


def compile_patterns(lines: Iterable[str]) -> GitIgnoreSpec:
    """Raises `ValueError` or `re.error` on a malformed one."""
    spec = GitIgnoreSpec.from_lines(lines, backend="simple")
    for pattern in spec.patterns:
        if pattern.regex:
            pattern.regex = re.compile(re.sub(_BETWEEN_STARS, _first_match_only, pattern.regex.pattern))
    return spec


def _first_match_only(found: re.Match[str]) -> str:
    """Text between two stars may as well match at its first chance. Trying each takes minutes for `*a*a*a*a*a*a*b`."""
    return found[0] if found[1] is None else f"(?>[^/]*?{found[1]})"
