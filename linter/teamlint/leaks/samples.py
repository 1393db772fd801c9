"""Where a text only shows something: fenced blocks, code spans, tests and what it calls an example."""

from bisect import bisect_right
from functools import lru_cache

from teamlint.leaks.model import Document, regex, word_set

_CODE_SUFFIXES = word_set(
    "c cc cjs cpp cs cts dart ex exs go gradle groovy h hpp java js jsx kt kts lua m mjs mts php pl pm "
    "py pyi r rb rs scala svelte swift tf ts tsx vue"
)
_LANGUAGES = _CODE_SUFFIXES | word_set(
    "solidity c# c++ csharp elixir golang hcl javascript kotlin objc perl python python3 ruby rust terraform typescript"
)
_FENCE = r"(?m)^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+|~{3,}+)[ ]?([\w#+]*+)([^`\n]*+)$"
_SAMPLE_FOLDERS = word_set("test tests spec testdata fixtures mocks example examples sample samples demo evals")
_SAMPLE_NAME = r"(?i)(?:^|[._-])(?:test|spec|example|sample|template|mock)s?(?![a-z])"
_EXAMPLE = r"(?i)\bexamples?\b(?!\.\w)|\be\.g\.|\bsuch as\b|\bfor instance\b|示例|例[如：:]|比如|样例|举例"
_RESPONSE = r"(?i)(?:example|sample)[ \w]{0,16}response|response (?:example|sample)|(?:返回|响应)[^\n]{0,4}[示样]例"


def is_program(path: str) -> bool:
    _, dot, suffix = path.rpartition(".")
    return bool(dot) and suffix.lower() in _CODE_SUFFIXES


@lru_cache(maxsize=1)
def is_sample_file(path: str) -> bool:
    """Whether its name makes it a test or an example. A note called `test-env.md` is neither."""
    *folders, name = path.split("/")
    # A namespace or a skill may have any name.
    if any(folder.strip("_") in _SAMPLE_FOLDERS for folder in folders[2:]) or folders[:1] == ["tests"]:
        return True
    is_sample = is_program(name) or regex(r"(?i)example|sample|template").search(name) is not None
    return is_sample and regex(_SAMPLE_NAME).search(name) is not None


def is_fenced(document: Document, position: int) -> bool:
    return _language_at(document.text, position) is not None


def is_shown_as_code(document: Document, position: int) -> bool:
    """Whether it lies in a fenced block, or in a code span that holds more than this one value."""
    if is_fenced(document, position):
        return True
    before = document.line_before(position)
    if "\\n" in before and document.is_minified(position):  # a whole document inside a string of JSON
        return True
    return not document.is_code and before.count("`") % 2 == 1 and not before.endswith("`")


def is_called_example(document: Document, position: int) -> bool:
    return regex(_EXAMPLE).search(document.line_before(position)) is not None


def is_sample_response(document: Document, position: int) -> bool:
    """Whether it lies in a fenced block that an API's manual introduces as an example of what a server returns."""
    starts, languages = _blocks(document.text)
    block = bisect_right(starts, position) - 1
    lead = document.text[max(starts[block - 1], starts[block] - 120) : starts[block]]
    return languages[block] is not None and regex(_RESPONSE).search(lead) is not None


def is_fenced_syntax(document: Document, position: int) -> bool:
    """Whether it lies in a fenced block of program code, outside its strings and comments."""
    return _language_at(document.text, position) in _LANGUAGES and document._replace(is_code=True).is_syntax(position)


def _language_at(text: str, position: int) -> str | None:
    """The language of the fenced block around the position: empty if it names none, None outside any block."""
    starts, languages = _blocks(text)
    return languages[bisect_right(starts, position) - 1]


@lru_cache(maxsize=1)
def _blocks(text: str) -> tuple[list[int], list[str | None]]:
    starts, fence = [0], ""
    languages: list[str | None] = [None]
    for line in regex(_FENCE).finditer(text) if "```" in text or "~~~" in text else ():
        if not fence or (line[1].startswith(fence) and not line[2] and not line[3].strip()):
            starts.append(line.end())
            languages.append(None if fence else line[2].lower())
            fence = "" if fence else line[1]
    return starts, languages
