"""Which files a shell command edits, and whether that leaves an earlier test run out of date."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from posixpath import basename, join, normpath, splitext

from teamlint.scoring.test_results.test_files import language_of

EDIT = "edit"  # `edit PATH…` stands for a call of an agent's editing tool
_ANY = "."  # the whole folder, where a command does not name its files

_PATCHED = re.compile(r"(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b/)([^\t\r\n]{1,500})")
_IN_PLACE = re.compile(r"-[Enprsuz0al]*i.*|--in-place.*")
_TAKES_SCRIPT = re.compile(r"-[Enprsuz0al]*[ef]|--expression|--file")
_DRY_RUN = {"--check", "--stat", "--numstat", "--cached", "--dry-run"}
_INTERPRETER = re.compile(r"python[0-9.]*|node|ruby")
_SCRIPT_WRITES = re.compile(r"write_text\(|writeFile|File\.write\(|open\([^\n]{1,200}, ?(?:mode=)?\\?['\"][wa]")
_QUOTED_FILE = re.compile(r"""(?<=['"])[\w./-]{1,500}\.\w{1,10}(?=\\?['"])""")

_PROSE = re.compile(
    r"(?i)(?!requirements|constraints|cmakelists).*\.(?:md|markdown|rst|adoc|txt)"
    r"|readme|licen[cs]e|notice|authors|changelog|\.gitignore"
)
_READ_BY_BUILDS = re.compile(r"(?:^|/)(?:tests?|testdata|fixtures|__snapshots__|requirements)/(?!README)")
_TEMPORARY = r"(?:(?:/private|/var)?/tmp|\$\{?TMPDIR\}?)/"
_ELSEWHERE = re.compile(rf"{_TEMPORARY}|/dev/|/var/folders/|(?:.*/)?\.(?:git|claude|codex)/")
_OUTPUT = re.compile(
    r"(?:^|/)(?:build|dist|target|out|node_modules|\.?venv|htmlcov|\.?coverage[\w.]*|\.?\w*cache_*)(?:/|$)"
    r"|\.(?:log|out|err|tmp|bak|orig|diff|patch|pyc|pid)$|\$"
)


@lru_cache(maxsize=1)  # a line may have many commands that ask
def patched_files(patch: str) -> list[str]:
    """The files that a patch names, in Codex's form or git's."""
    return _PATCHED.findall(patch) or [_ANY]


def edited_by(words: list[str], program: str, arguments: list[str], line: str) -> list[str]:
    """The files that one simple command changes, redirections aside. `line` also holds its here-documents."""
    operands = [each for each in arguments if each and not each.startswith("-")]
    if program == "git":
        return _edited_by_git(arguments, line)
    if program in (EDIT, "rm", "truncate", "tee", "Set-Content", "Add-Content", "Out-File"):
        return operands
    if program in ("cp", "mv") and operands:
        *sources, target = operands
        targets = [target] if splitext(target)[1] else [join(target, basename(each)) for each in sources]
        return targets + sources * (program == "mv")
    if program in ("patch", "apply_patch"):
        return patched_files(line) if _DRY_RUN.isdisjoint(arguments) else []
    if program in ("find", "xargs"):
        return [_ANY] if {"sed", "perl"} & set(arguments) and any(map(_IN_PLACE.fullmatch, arguments)) else []
    if program in ("sed", "gsed", "perl") and any(map(_IN_PLACE.fullmatch, arguments)):
        files = operands[max(1, sum(bool(_TAKES_SCRIPT.fullmatch(each)) for each in arguments)) :]
        return [_ANY if "$" in each and not splitext(each)[1] else each for each in files] or [_ANY]
    is_inline = {"-", "-c", "-e"} & set(words) or not program or not arguments
    if is_inline and any(_INTERPRETER.fullmatch(basename(each)) for each in words):
        return _edited_by_script(line)
    return []


@lru_cache(maxsize=1)
def _edited_by_script(line: str) -> list[str]:
    """Every file that a script names, if it writes any."""
    return (_QUOTED_FILE.findall(line) or [_ANY]) if _SCRIPT_WRITES.search(line) else []


def _edited_by_git(arguments: list[str], line: str) -> list[str]:
    while arguments and arguments[0] in ("-C", "-c"):
        arguments = arguments[2:]
    action, *operands = [each for each in arguments if not each.startswith("-")] or [""]
    flags = set(arguments)
    if flags & {*_DRY_RUN, "-b", "-B"} or ("--staged" in flags and "--worktree" not in flags):
        return []
    if action == "apply":
        return patched_files(line)
    if action in ("checkout", "restore", "rm", "mv"):
        return operands
    moves = action in ("am", "cherry-pick", "merge", "pull", "rebase", "revert") or "--hard" in flags
    return [_ANY] if moves or (action == "stash" and not flags & {"list", "show", "drop", "clear"}) else []


class Work:
    """The files of the work being judged, as far as they are known."""

    def __init__(self, changed: Sequence[str], repo_paths: Iterable[str]) -> None:
        self._has_diff = bool(changed)
        self._paths = {*changed, *repo_paths}

    def is_changed_by(self, edited: str) -> bool:
        """Whether an edit of that file or folder may change what tests find."""
        path = normpath(edited.replace("\\", "/"))
        if _is_prose(path) or re.fullmatch(f"{_TEMPORARY}[^/]*", path):
            return False
        parts = path.split("/")[-64:]
        endings = ("/".join(parts[at:]) for at in range(len(parts)))
        if path in (_ANY, "*") or path in self._folders or not self._paths.isdisjoint(endings):
            return True
        if self._has_diff:
            return bool(language_of(path)) and not (_ELSEWHERE.match(path) or _OUTPUT.search(path))
        # The checkout itself may be in a temporary folder.
        return bool(language_of(path)) or not (_ELSEWHERE.match(path) or _OUTPUT.search(path))

    @cached_property
    def _folders(self) -> set[str]:
        return {
            path[: slash.start()] for path in self._paths if not _is_prose(path) for slash in re.finditer("/", path)
        }


def _is_prose(path: str) -> bool:
    return bool(_PROSE.fullmatch(basename(path))) and not _READ_BY_BUILDS.search(path)
