"""The `protect` globs of a check, in a scorer or a benchmark task. They are git's `:(glob)` pathspecs."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document
from teamlint.wording import quote


def is_protected(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob matches the path, or a folder above it."""
    parts = path.split("/")
    return any(_matches(parts, glob) for glob in globs)


def _matches(parts: list[str], glob: str) -> bool:
    depths = {0}  # how many parts the segments so far can have matched
    for segment in glob.replace("[^", "[!").split("/"):
        if segment == "**":
            depths = set(range(min(depths), len(parts) + 1))
        else:
            depths = {depth + 1 for depth in depths if depth < len(parts) and fnmatchcase(parts[depth], segment)}
        if not depths:
            return False
    return True


def check_globs(document: Document, protect: Node) -> None:
    for glob in protect.strings:
        if glob.text and (reason := _why_bad_glob(glob.text)):
            help = "Write a glob relative to the repo, such as `tests/**`."
            document.reject(glob.span, f"the protected glob {quote(glob.text)} {reason}", help)


def _why_bad_glob(glob: str) -> str | None:
    if glob.startswith(":"):
        return "starts with `:`"
    if "\\" in glob:
        return "holds a backslash"
    for segment in glob.split("/"):
        if segment in ("", ".", ".."):
            return "has an empty, `.` or `..` part"
        if reason := _why_bad_class(segment):
            return reason
    return None


def _why_bad_class(segment: str) -> str | None:
    # A `]` right after the opening bracket, or after its negation, is an ordinary member.
    for members, closing in re.findall(r"\[[!^]?(\]?[^\]]*)(\]?)", segment):
        if not closing:
            return "has a `[` that is not closed before the next `/`"
        if re.search(r"\[:[A-Za-z]+:$", members):
            return "uses a named class such as `[:alpha:]`"
        if any(last and first > last for first, last in re.findall(r"(.)(?:-(.))?", members)):
            return "has a range that runs backwards"
    return None
