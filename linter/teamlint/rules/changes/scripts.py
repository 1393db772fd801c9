"""The scripts that run on members' machines, and whether a change alters more in them than comments."""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Span
from teamlint.rules.changes.diff import Diff
from teamlint.source.store import Entry
from teamlint.source.tree import File
from teamlint.team.items import Item
from teamlint.team.layout import files_below
from teamlint.team.scripts import is_inert, lifecycle_scripts, named_scripts
from teamlint.wording import quote

_WITH_SLASHES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_WITH_HASHES = ("", ".sh", ".bash", ".zsh", ".py", ".rb", ".pl", ".ps1", ".yaml", ".yml", ".toml")
_PROSE = (".md", ".rst")
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
# A line is judged by itself, so that one odd quote hides no code below it. Where it is in doubt, it is code.
_HASH_COMMENT = rf"""(?m)^((?:{_QUOTED}|[^"'`\\#\n]|(?<=\S)#)*+)#(?!!)(?![^\n]*\$[({{])[^\n]*+"""
_SLASH_COMMENT = rf"""(?m)^((?:{_QUOTED}|[^"'`\\/\n])*+)(?<![^\s;])//(?![^\n]*\$\{{)[^\n]*+"""
_BLOCK_COMMENT = r"(?m)^([ \t]*+)/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
_SCRIPT_METADATA = "# /// script"  # which names a Python script's dependencies, in comments

_Runner = tuple[str, Item | None]  # as a sentence names it, and its entry


class ChangedScript(NamedTuple):
    span: Span  # of the first line that differs
    runner: str
    item: Item | None
    is_new: bool


class Scripts:
    """Those that one change touches."""

    def __init__(self, diff: Diff) -> None:
        self._diff, self._head, self._base = diff, diff.head.tree, diff.base_tree

    def changed(self, reported: Collection[Item | str]) -> Iterator[ChangedScript]:
        """`reported` holds the entries and events whose command has changed, which tells of their new scripts."""
        for path, (runner, item) in self._run.items():
            lines = _code(self._head.read(path))
            if path in self._base.entries:
                old = _texts(self._base.read(path))
                if old != tuple(line for line, _ in lines):
                    first = (span for at, (line, span) in enumerate(lines) if old[at : at + 1] != (line,))
                    yield ChangedScript(next(first, lines[-1][1] if lines else Span(path)), runner, item, is_new=False)
            elif (item or runner) not in reported and path not in self._moved:
                yield ChangedScript(lines[0][1] if lines else Span(path), runner, item, is_new=True)

    def only_follows_a_move(self, old: str, new: str) -> bool:
        """Whether two commands differ in nothing but the path of a script that has moved."""

        def without(path: str, command: str) -> list[str | None]:
            name = posixpath.basename(path)
            return [None if posixpath.basename(word.strip("\"'")) == name else word for word in command.split()]

        return any(
            None in (words := without(now, new)) and words == without(was, old) and self._names_a_file_in(new, now)
            for now, was in self._moved.items()
        )

    def _names_a_file_in(self, command: str, path: str) -> bool:
        _, item = self._run[path]
        return path in (named_scripts(self._diff.head, item) if item else [posixpath.normpath(command)])

    @cached_property
    def _moved(self) -> dict[str, str]:
        """The old path of each script that is new only in its path."""
        fresh = [path for path in self._run if path not in self._base.entries]
        gone = (path for path in self._diff.touched if fresh and path not in self._head.entries and _may_run(path))
        by_code = {_texts(self._base.read(path)): path for path in gone}
        return {path: old for path in fresh if (old := by_code.get(_texts(self._head.read(path))))}

    @cached_property
    def _run(self) -> dict[str, _Runner]:
        """The touched files that a command names, that lie in its folder, or that such a file names."""
        team, tree = self._diff.head, self._head
        touched = {
            path for path in self._diff.touched if tree.entry(path) in (Entry.FILE, Entry.LINK) and _may_run(path)
        }
        if not touched:
            return {}
        found: dict[str, _Runner] = {
            posixpath.normpath(path.text): (quote(event), None) for event, path in lifecycle_scripts(team).items()
        }
        for entry in (*team.items[kinds.HOOK], *team.items[kinds.SERVER]):
            beside = files_below(tree, entry.folder) if entry.folder else ()
            for path in (*named_scripts(team, entry), *(it for it in beside if it != entry.path and _may_run(it))):
                found.setdefault(path, (f"the {entry.kind.noun} {quote(entry.name)}", entry))
        pending = [path for path in found if tree.entry(path) in (Entry.FILE, Entry.LINK)]
        unclaimed = {path for path in touched - found.keys() if not path.endswith(".yaml")}
        for path in pending if unclaimed else ():
            for used in self._loaded_by(path):
                if used not in found:
                    found[used] = found[path]
                    pending.append(used)
        return {path: found[path] for path in pending if path in touched}

    def _loaded_by(self, script: str) -> Iterator[str]:
        """The files beside or below a script whose name its code holds, with its ending or as a module."""
        folder, ending = posixpath.dirname(script), posixpath.splitext(script)[1]
        code = "\n".join(_texts(self._head.read(script)))
        words = set(re.findall(r"[\w.-]++", code))
        if ending in (".py", *_WITH_SLASHES):
            words |= {part + ending for word in words for part in word.split(".")}
        for name in sorted(words & self._by_name.keys()):
            yield from (it for it in self._by_name[name] if (it.startswith(f"{folder}/") if folder else "/" not in it))
        for name in re.findall(r"(?<![\w.])\.\./[\w./-]++", code):
            if self._head.entry(path := posixpath.normpath(f"{folder}/{name}")) is Entry.FILE and _may_run(path):
                yield path

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, entry in self._head.entries.items():
            if entry is Entry.FILE and _may_run(path) and not path.endswith(".yaml"):
                found.setdefault(posixpath.basename(path), []).append(path)
        return found


def _may_run(path: str) -> bool:
    return not (path.endswith(_PROSE) or is_inert(path))


def _texts(file: File) -> tuple[str, ...]:
    return tuple(line for line, _ in _code(file))


def _code(file: File) -> list[tuple[str, Span]]:
    """Its lines, less comments and blank ones."""

    def blank(found: re.Match[str]) -> str:
        return found[1] + re.sub(".", " ", found[0][len(found[1]) :])

    if (text := file.text) is None:
        return [(f"{file.size} {file.data.hex()}", Span(file.path))]
    ending = posixpath.splitext(file.path)[1]
    if ending in _WITH_SLASHES:
        text = re.sub(_SLASH_COMMENT, blank, re.sub(_BLOCK_COMMENT, blank, text))
    elif ending in _WITH_HASHES:
        start = text.find(_SCRIPT_METADATA)
        end = text.find("# ///", start + len(_SCRIPT_METADATA)) if start >= 0 else -1
        text = re.sub(_HASH_COMMENT, lambda found: found[0] if start <= found.start() < end else blank(found), text)
    lines = re.finditer(r"(?m)^[ \t]*+(\S(?:[^\n]*\S)?)", text)
    return [(line[0], Span(file.path, *line.span(1))) for line in lines]
