"""The files that a patch changes, in the order in which a judge should look at them."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from teamlint.scoring.store.json import Json
from teamlint.scoring.test_results.test_files import RelatedTests, is_test, language_of

_HUNK = re.compile(r"@@ -[0-9]+(?:,([0-9]{1,12}))? \+[0-9]+(?:,([0-9]{1,12}))? @@")
_QUOTED = r'"(?:[^"\\]|\\[0-3][0-7][0-7]|\\[abfnrtv"\\])*+"'
_START = "diff --git "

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


class FileChange(NamedTuple):
    """What a patch does to one file."""

    path: str
    added: int
    removed: int
    deleted: bool = False
    binary: bool = False
    renamed_from: str | None = None


def changes_in(diff_text: str) -> list[FileChange]:
    """The change to each path, summed where the text joins several patches."""
    changes: dict[str, FileChange] = {}
    for change in _each_change(diff_text):
        if earlier := changes.get(change.path):
            change = change._replace(added=earlier.added + change.added, removed=earlier.removed + change.removed)
        changes[change.path] = change
    return list(changes.values())


def _each_change(text: str) -> Iterator[FileChange]:
    for section in re.split(f"(?m)^(?={_START})", text.removeprefix("\ufeff")):
        change, old = FileChange("", 0, 0), ""
        lines = iter(section.split("\n"))
        for line in lines:
            line = line.removesuffix("\r")
            if line.startswith(_START):
                change = change._replace(path=_path_named_twice(line.removeprefix(_START)))
            elif hunk := _HUNK.match(line):
                added, removed = _count(lines, int(hunk[1] or 1), int(hunk[2] or 1))
                change = change._replace(added=change.added + added, removed=change.removed + removed)
            elif line.startswith(("rename to ", "copy to ")):
                change = change._replace(path=_unquoted(line.split(" ", 2)[2]))
            elif line.startswith("rename from "):
                change = change._replace(renamed_from=_unquoted(line.split(" ", 2)[2]))
            elif line.startswith("deleted file mode "):
                change = change._replace(deleted=True)
            elif line.startswith(("Binary files ", "GIT binary patch")):
                change = change._replace(binary=True)
            elif line.startswith("--- "):
                old = _marked_path(line)
            elif line.startswith("+++ ") and not section.startswith(_START):  # a patch without git's headers
                if change.path:
                    yield change
                new = _marked_path(line)
                change = FileChange(old if new == "/dev/null" else new, 0, 0, deleted=new == "/dev/null")
        if change.path:
            yield change


def _count(lines: Iterator[str], old: int, new: int) -> tuple[int, int]:
    """The lines that a hunk adds and removes. It is read by its length, since a removed `-- x` looks like a header."""
    added = removed = 0
    while (old > 0 or new > 0) and (line := next(lines, None)) is not None:
        added += line.startswith("+")
        removed += line.startswith("-")
        old -= not line.startswith(("+", "\\"))
        new -= not line.startswith(("-", "\\"))
    return added, removed


def _path_named_twice(names: str) -> str:
    """The path in `a/x y b/x y`, whose halves are equally long. A rename gives its names on later lines."""
    old, new = _unquoted(names[: len(names) // 2]), _unquoted(names[len(names) // 2 + 1 :])
    return new if old == new else new.partition("/")[2]


def _marked_path(line: str) -> str:
    return re.sub("^[ab]/", "", _unquoted(line[4:].partition("\t")[0]))


def _unquoted(name: str) -> str:
    if not re.fullmatch(_QUOTED, name):
        return name
    return (
        codecs.decode(name[1:-1].encode(errors="replace"), "unicode_escape").encode("latin-1").decode(errors="replace")
    )


def by_risk(changes: Sequence[FileChange], repo_paths: Iterable[str]) -> list[Json]:
    """The changes, riskiest first, each as `{path, added, removed, risk, parts: {size, sensitive, untested}}`."""
    deleted = {change.path for change in changes if change.deleted}
    related = RelatedTests({*repo_paths, *(change.path for change in changes)} - deleted)
    rated: list[Json] = []
    for change in changes:
        paths = (change.path, change.renamed_from or "")
        parts = {
            "size": _size(change),
            "sensitive": _SENSITIVE if any(map(_is_sensitive, paths)) else 0,
            "untested": _UNTESTED if _loses_or_lacks_a_test(change, related) else 0,
        }
        lines = {"added": change.added, "removed": change.removed}
        rated.append({"path": change.path, **lines, "risk": sum(parts.values()), "parts": parts})
    return sorted(rated, key=lambda each: (-each["risk"], each["path"]))


def _size(change: FileChange) -> int:
    if change.binary:
        return _BINARY_SIZE
    return min(_LARGEST_SIZE, round(_PER_DOUBLING * math.log2(1 + change.added + change.removed)))


def _is_sensitive(path: str) -> bool:
    if is_test(path):
        return False
    words = (word.lower() for word in _WORD.findall(path))
    return bool(_SENSITIVE_PATHS.search(path)) or any(map(_SENSITIVE_WORDS.fullmatch, words))


def _loses_or_lacks_a_test(change: FileChange, related: RelatedTests) -> bool:
    if is_test(change.path):
        return change.deleted
    return bool(language_of(change.path)) and not change.deleted and not related.tests_of(change.path)
