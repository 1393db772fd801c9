"""The names inside paths: in links, patterns and commands."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from teamlint import kinds
from teamlint.references.model import RESOURCES, Home, Part
from teamlint.resolve.resolver import Resolver
from teamlint.source.store import Entry
from teamlint.syntax.markdown import code_finder, link_target, relative_links
from teamlint.team.calibration import ANSWERS
from teamlint.team.calibration import FOLDER as CALIBRATION
from teamlint.team.items import Item
from teamlint.team.scripts import COMMAND_WORD

_Segment = tuple[str, int, int]  # what it says, and where it is written


class Paths:
    """The files and folders of a team that are named after something, and the paths that lead through them."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._team = resolver.team
        self._tree = resolver.team.tree

    @cached_property
    def namespaces(self) -> dict[str, tuple[kinds.Kind, str]]:
        """Each folder of a namespace, with the name that the manifests have for it.

        Among docs, wiki pages and prompts, a folder that no manifest lists is only a folder, and reaches everyone.
        """
        team, resolver = self._team, self._resolver
        found: dict[str, tuple[kinds.Kind, str]] = {}
        for kind in kinds.KINDS:
            folders = self._tree.children(kind.folder)
            lists = (holder.node["resources"][kind.key] for holder in team.manifests.holders)
            listed = {name.text for names in lists for name in names.strings} if folders else set()
            used = (
                set()
                if kind in (kinds.DOC, kinds.WIKI, kinds.PROMPT)
                else {item.namespace for item in team.items[kind]}
            )
            used |= team.entries[kind].files.keys() if kind in team.entries else set()
            used |= {each.namespace for each in team.scorers.settings} if kind is kinds.SCORER else set()
            for name, entry in folders.items():
                spelling = resolver.contexts.listed_spelling(kind, name) if resolver.listers(kind, name) else None
                if entry is not Entry.FILE and (spelling or name in listed or name in used):
                    found.setdefault(f"{kind.folder}/{name}", (kind, name if name in listed else spelling or name))
        return found

    @cached_property
    def homes(self) -> dict[str, Home]:
        homes = {path: Home("namespace", name) for path, (_, name) in self.namespaces.items()}
        homes |= self._replaced_prompt_folders(homes)
        for kind in RESOURCES.values():
            for item in () if kind.list_file else self._team.items[kind]:
                ending = "" if item.folder else posixpath.splitext(item.path)[1]
                homes[item.folder or item.path] = Home(kind.id, item.name, ending)
        scorers = self._resolver.definitions(kinds.SCORER)
        for name, entry in self._tree.children(CALIBRATION).items():
            if entry is Entry.FOLDER and (name in scorers or ANSWERS in self._tree.children(f"{CALIBRATION}/{name}")):
                homes[f"{CALIBRATION}/{name}"] = Home("scorer", name)
        return homes

    def _replaced_prompt_folders(self, homes: Mapping[str, Home]) -> dict[str, Home]:
        """`prompts/a/b/x.md` replaces `prompts/b/x.md` for a step that names the latter, so it follows `b`."""
        read = self._team.named_prompts
        return {
            f"prompts/{item.namespace}/{folder}": homes[f"prompts/{folder}"]
            for item in self._team.items[kinds.PROMPT]
            if item.namespace and item.name in read and f"prompts/{(folder := item.name.partition('/')[0])}" in homes
        }

    @cached_property
    def _installed(self) -> dict[str, Home]:
        """The skills, as they lie in a tool's folder."""
        return {f"skills/{skill.name}": Home("skill", skill.name) for skill in self._team.items[kinds.SKILL]}

    def in_path(self, text: str, base: str = "") -> list[Part]:
        return _walk(base, _segments(text, r"[^/\\]+"), self.homes)[1]

    def in_links(self, path: str, text: str, owner: Item | None) -> Iterator[Part]:
        """A skill's link may be meant for where the skill is installed, and start from its top."""
        is_code = cache(lambda: code_finder(text))
        for link in relative_links(text):
            start = link.start + text.startswith("<", link.start)
            end = start + len(re.split(r"[#?>]", text[start : link.end], maxsplit=1)[0])
            segments = [(link_target(said), first, last) for said, first, last in _segments(text, "[^/]+", start, end)]
            if (parts := self._in_link(path, segments, owner)) and not is_code()(link.start):
                yield from parts

    def _in_link(self, path: str, segments: list[_Segment], owner: Item | None) -> list[Part]:
        target, parts = _walk(posixpath.dirname(path), segments, self.homes)
        if self._tree.entry(target) or not (owner and owner.kind is kinds.SKILL):
            return parts
        top = f"skills/{owner.name}"
        bases = (top + posixpath.dirname(path).removeprefix(owner.folder or ""), top)
        installed = (_walk(base, segments, self._installed)[1] for base in bases)
        return [part._replace(home=None) for part in next(filter(None, installed), [])] or parts

    def in_command(self, text: str) -> Iterator[Part]:
        """Those in a path that ends in one of the team's files, in a clone or in a tool's folder of skills."""
        for word in re.finditer(COMMAND_WORD, text):
            segments = _segments(text, "[^/]+", *word.span())
            said = [each[0] for each in segments]
            for at in (at for at in range(len(said) - 1) if self._tree.children(said[at])):
                if self._tree.entry("/".join(said[at:])):
                    yield from _walk("", segments[at:], self.homes)[1]
                    break
                skills = self._resolver.definitions(kinds.SKILL).get(said[at + 1], ()) if said[at] == "skills" else ()
                if any(self._tree.entry("/".join([skill.folder or "", *said[at + 2 :]])) for skill in skills):
                    yield Part("skill", *segments[at + 1])
                    break

    def in_pattern(self, text: str, base: str = "") -> Iterator[Part]:
        """A part of a pattern is a name only if it is spelt out, and all that it matches is named after one thing."""
        from teamlint.source.patterns import compile_patterns

        start, prefix = len(text) - len(text.removeprefix("!").removeprefix("./")), base and base + "/"
        anchor = "/" * ("/" in text[start:].rstrip("/"))
        for said, first, last in _segments(text, "[^/]+", start):
            written = said.removesuffix(".*")
            name = re.sub(r"\\(.)", r"\1", written)
            names = [name] if written == said else [f"{name}.md", f"{name}.yaml"]
            paths = [path for name in names for path in self._by_name.get(name, ()) if path.startswith(prefix)]
            if self.homes.keys().isdisjoint(paths):
                continue
            try:
                matches = compile_patterns([anchor + text[start:last].lstrip("/")]).match_file
            except (ValueError, re.error):
                return
            paths = [path for path in paths if matches(path[len(prefix) :])]
            homes = [self.homes.get(path) for path in paths]
            if len({home and home[:2] for home in homes}) == 1 and (home := homes[0]):
                end = first + len(written.removesuffix(home.ending))
                yield Part(home.kind, home.name, first, end, paths[0] if len(paths) == 1 else None)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The files and folders, by their own name."""
        found: dict[str, list[str]] = {}
        pending = [""]
        for folder in pending:
            for name, entry in self._tree.children(folder).items():
                found.setdefault(name, []).append(path := posixpath.join(folder, name))
                pending += [path] if entry is Entry.FOLDER else []
        return found


def _segments(text: str, pattern: str, start: int = 0, end: int | None = None) -> list[_Segment]:
    found = re.compile(pattern).finditer(text, start, len(text) if end is None else end)
    return [(each[0], *each.span()) for each in found]


def _walk(base: str, segments: Iterable[_Segment], homes: Mapping[str, Home]) -> tuple[str, list[Part]]:
    """Where a path leads, and the names on its way."""
    parts = []
    for said, start, end in segments:
        base = posixpath.normpath(posixpath.join(base, said))
        if said not in (".", "..") and (home := homes.get(base)):
            parts.append(Part(home.kind, home.name, start, end - len(home.ending), base))
    return base, parts
