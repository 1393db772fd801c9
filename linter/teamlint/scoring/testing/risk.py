"""Changed files in the order in which a judge should look at them."""

import math
import re
from collections.abc import Iterable, Sequence

from teamlint.scoring.store.json import Json
from teamlint.scoring.testing.kinship import Kinship, is_test, language_of
from teamlint.scoring.testing.patches import Change, changes_in

__all__ = ["Change", "by_risk", "changes_in"]

_PER_DOUBLING, _LARGEST_SIZE, _BINARY_SIZE = 4, 40, 10
_SENSITIVE, _UNTESTED = 40, 20

_SENSITIVE_WORDS = re.compile(
    r"(?:auth[nz]?|authenticat(?:e|ion|or)|authori[sz](?:e|ation)|oauth|sso|jwt|login|session|permission|acl|rbac"
    r"|security|crypto|encryption|secret|credential|password|token|payment|billing|migration"
    r"|deploy|deployment|terraform|helm|k8s|dockerfile|jenkinsfile|codeowner)s?"
)
_SENSITIVE_PATHS = re.compile(
    r"(?:^|/)(?:\.github/workflows/|\.circleci/|\.env(?:\.|$)|(?:\.gitlab-ci\.yml|package\.json|pyproject\.toml|go\.mod"
    r"|Cargo\.toml|pom\.xml|Gemfile|setup\.py|(?:requirements[\w-]{0,40}\.txt)|build\.gradle(?:\.kts)?)$)|\.(?:sql|tf|pem)$"
)
_WORD = re.compile(r"[A-Z]?[a-z]+(?:8s)?|[A-Z]+(?![a-z])")


def by_risk(changes: Sequence[Change], repo_paths: Iterable[str]) -> list[Json]:
    """`{path, added, removed, risk, parts: {size, sensitive, untested}}`, the riskiest first."""
    deleted = {change.path for change in changes if change.deleted}
    kinship = Kinship({*repo_paths, *(change.path for change in changes)} - deleted)
    rated: list[Json] = []
    for change in changes:
        paths = (change.path, change.renamed_from or "")
        parts = {
            "size": _size(change),
            "sensitive": _SENSITIVE if any(map(_is_sensitive, paths)) else 0,
            "untested": _UNTESTED if _loses_or_lacks_a_test(change, kinship) else 0,
        }
        lines = {"added": change.added, "removed": change.removed}
        rated.append({"path": change.path, **lines, "risk": sum(parts.values()), "parts": parts})
    return sorted(rated, key=lambda each: (-each["risk"], each["path"]))


def _size(change: Change) -> int:
    if change.binary:
        return _BINARY_SIZE
    return min(_LARGEST_SIZE, round(_PER_DOUBLING * math.log2(1 + change.added + change.removed)))


def _is_sensitive(path: str) -> bool:
    if is_test(path):
        return False
    words = (word.lower() for word in _WORD.findall(path))
    return bool(_SENSITIVE_PATHS.search(path)) or any(map(_SENSITIVE_WORDS.fullmatch, words))


def _loses_or_lacks_a_test(change: Change, kinship: Kinship) -> bool:
    if is_test(change.path):
        return change.deleted
    return bool(language_of(change.path)) and not change.deleted and not kinship.tests_of(change.path)
