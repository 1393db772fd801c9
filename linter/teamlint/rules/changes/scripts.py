"""The scripts that run on members' machines, and whether a change alters more in them than comments."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Span
from teamlint.rules.changes.diff import Diff
from teamlint.source.store import Entry
from teamlint.source.tree import File
from teamlint.team.items import Item
from teamlint.team.layout import files_below
from teamlint.team.model import Team
from teamlint.team.scripts import is_inert, lifecycle_scripts, named_scripts
from teamlint.wording import quote

_WITH_SLASHES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_WITH_HASHES = ("", ".sh", ".bash", ".zsh", ".py", ".rb", ".pl", ".ps1", ".yaml", ".yml", ".toml")
_PROSE = (".md", ".rst")
# A quotation is matched too, so that no comment is seen inside one. A shebang is code.
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_HASH_COMMENT = rf"(?s)(?P<kept>\A#![^\n]*+|\\.|{_QUOTED})|(?<!\S)#(?![^\n]*\$\()[^\n]*+"
_SLASH_COMMENT = rf"(?s)(?P<kept>\\.|{_QUOTED})|(?<![^\s;])(?://[^\n]*+|/\*.*?(?:\*/|\Z))"


class ChangedScript(NamedTuple):
    span: Span  # of the first line that differs
    runner: str  # as a sentence names it
    item: Item | None
    is_new: bool


def changed_scripts(diff: Diff, reported: Collection[Item | str]) -> Iterator[ChangedScript]:
    """`reported` holds the entries and events whose command has changed, which tells of their new scripts."""
    head, base = diff.head.tree, diff.base_tree
    for path, (runner, item) in _run_files(diff.head).items():
        if path not in diff.touched:
            continue
        lines = _code(head.read(path))
        if path in base.entries:
            old = [line for line, _ in _code(base.read(path))]
            if old != [line for line, _ in lines]:
                first = (span for at, (line, span) in enumerate(lines) if old[at : at + 1] != [line])
                yield ChangedScript(next(first, lines[-1][1] if lines else Span(path)), runner, item, is_new=False)
        elif (item or runner) not in reported and not _was_moved(diff, path, [line for line, _ in lines]):
            yield ChangedScript(lines[0][1] if lines else Span(path), runner, item, is_new=True)


def _was_moved(diff: Diff, path: str, code: list[str]) -> bool:
    name = posixpath.basename(path)
    gone = (each for each in diff.touched if each not in diff.head.tree.entries and posixpath.basename(each) == name)
    return any([line for line, _ in _code(diff.base_tree.read(each))] == code for each in gone)


def _run_files(team: Team) -> dict[str, tuple[str, Item | None]]:
    """Each with what runs it: those that a command names, that lie in its folder, or that such a file names."""
    tree = team.tree
    found: dict[str, tuple[str, Item | None]] = {
        posixpath.normpath(path.text): (quote(event), None) for event, path in lifecycle_scripts(team).items()
    }
    for entry in (*team.items[kinds.HOOK], *team.items[kinds.SERVER]):
        beside = files_below(tree, entry.folder) if entry.folder else ()
        own = (path for path in beside if path != entry.path and not is_inert(path) and not path.endswith(_PROSE))
        for path in (*named_scripts(team, entry), *own):
            found.setdefault(path, (f"the {entry.kind.noun} {quote(entry.name)}", entry))
    pending = [path for path in found if tree.entry(path) in (Entry.FILE, Entry.LINK)]
    for path in pending:
        for used in _loaded_by(team, path):
            if used not in found:
                found[used] = found[path]
                pending.append(used)
    return {path: found[path] for path in pending}


def _loaded_by(team: Team, script: str) -> Iterator[str]:
    """The code beside or below a script whose name it holds, with its ending or as a module."""
    folder, text = posixpath.dirname(script), team.tree.read(script).opening
    nearby = files_below(team.tree, folder) if folder else team.tree.children("")
    candidates = [path for path in nearby if path != script and team.tree.entry(path) is Entry.FILE]
    words = set(re.findall(r"[\w.-]+", text)) if candidates else set()
    words |= {part for word in words for part in word.split(".")}
    for path in candidates:
        stem, ending = posixpath.splitext(posixpath.basename(path))
        is_module = ending in (".py", *_WITH_SLASHES) and ending == posixpath.splitext(script)[1]
        if (stem + ending in words or (is_module and stem in words)) and not path.endswith((*_PROSE, ".yaml")):
            yield path
    for name in re.findall(r"\.\./[\w./-]+", text):
        if team.tree.entry(path := posixpath.normpath(f"{folder}/{name}")) is Entry.FILE and not path.endswith(_PROSE):
            yield path


def _code(file: File) -> list[tuple[str, Span]]:
    """Its lines, less comments and blank ones."""
    if file.text is None:
        return [(f"{file.size} {file.data.hex()}", Span(file.path))]
    ending = posixpath.splitext(file.path)[1]
    pattern = _SLASH_COMMENT if ending in _WITH_SLASHES else _HASH_COMMENT if ending in _WITH_HASHES else None
    text = (
        re.sub(pattern, lambda found: found["kept"] or re.sub(".", " ", found[0]), file.text) if pattern else file.text
    )
    lines = re.finditer(r"(?m)^[ \t]*+(\S(?:[^\n]*\S)?)", text)
    return [(line[0], Span(file.path, *line.span(1))) for line in lines]
