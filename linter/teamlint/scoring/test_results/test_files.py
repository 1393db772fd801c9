"""Which files are tests, and of what, going by their paths alone."""

import re
from collections import defaultdict
from collections.abc import Iterable
from posixpath import basename, dirname, splitext

_SUFFIXES = {
    "python": "py",
    "go": "go",
    "rust": "rs",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "jvm": "java kt scala groovy",
    "c": "c cc cpp cxx h hpp",
    "ruby": "rb",
    "php": "php",
    "c#": "cs",
    "swift": "swift",
    "elixir": "ex exs",
    "dart": "dart",
    "shell": "sh bash bats",
}
_LANGUAGES = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "e2e"}
_LAYOUT_FOLDERS = {*_TEST_FOLDERS, "src", "lib", "main", "unit", "integration", ""}
_TEST_AFFIX = re.compile(r"^(?:tests?[_-]|Test(?=[A-Z]))|(?:[._-](?:tests?|spec)|(?<=[a-z0-9])(?:Tests?|Spec|IT))$")
_NAMED_BY_FOLDER = {"__init__", "index", "mod", "test", "tests"}


def language_of(path: str) -> str | None:
    """A file's programming language, or None if it is not program code."""
    return _LANGUAGES.get(splitext(path)[1])


def is_test(path: str) -> bool:
    language, stem = language_of(path), splitext(basename(path))[0]
    if language == "go":
        return stem.endswith("_test")
    in_test_folder = not _TEST_FOLDERS.isdisjoint(path.split("/")[:-1])
    return bool(language) and (in_test_folder or stem in ("test", "tests") or bool(_TEST_AFFIX.search(stem)))


class RelatedTests:
    """Finds the tests of a source file among a repo's paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._tests: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._sources: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._owned: dict[tuple[str, str], dict[str, list[str]]] = {}
        for path in sorted(set(paths)):
            if language_of(path):
                (self._tests if is_test(path) else self._sources)[_subject(path)].append(path)

    def tests_of(self, path: str) -> list[str]:
        """A file's tests. Where sources share a name, a test belongs to those whose folders are most like its own."""
        subject = _subject(path)
        if subject[0] == "go":
            return self._tests.get(subject, [])
        if subject not in self._owned:
            self._owned[subject] = self._share_out(subject)
        return self._owned[subject].get(path, [])

    def _share_out(self, subject: tuple[str, str]) -> dict[str, list[str]]:
        folders = {source: _folders(source) for source in self._sources.get(subject, ())}
        owned = defaultdict(list)
        for test in self._tests.get(subject, ()):
            own = _folders(test)
            shared = {source: len(own & theirs) for source, theirs in folders.items()}
            most = max(shared.values(), default=0)
            for source, count in shared.items():
                if count == most:
                    owned[source].append(test)
        return owned


def _subject(path: str) -> tuple[str, str]:
    """The language, and the name that a file shares with its tests. Go's tests are of a whole folder."""
    language = language_of(path) or ""
    if language == "go":
        return language, dirname(path)
    name = _TEST_AFFIX.sub("", splitext(basename(path))[0])
    if name in _NAMED_BY_FOLDER:
        name = next((each for each in reversed(path.split("/")[:-1]) if each not in _LAYOUT_FOLDERS), name)
    return language, name.lower().replace("_", "").replace("-", "")


def _folders(path: str) -> set[str]:
    return {_TEST_AFFIX.sub("", folder) for folder in path.split("/")[:-1]} - _LAYOUT_FOLDERS
