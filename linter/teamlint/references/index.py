"""The one index of a team's names."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Span
from teamlint.references.finder import Finder
from teamlint.references.keys import KEYS, meaning_at
from teamlint.references.model import KINDS, RESOURCES, Definition, Reference
from teamlint.references.paths import Paths
from teamlint.resolve.audience import Audience
from teamlint.resolve.resolver import Resolver
from teamlint.source.store import Entry
from teamlint.team.default_scorers import VARIABLES
from teamlint.team.documents import Document
from teamlint.team.items import Item
from teamlint.team.markdown import full_name

_RESOLVED = RESOURCES | {"prompt": kinds.PROMPT}


class Expected(NamedTuple):
    """The kind of name that belongs in a place, and those that the team has."""

    kind: str
    names: list[str]


class Index:
    """Definitions and references. It reads a file only when it is asked about it."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.team = resolver.team
        self.paths = Paths(resolver)
        self._finder = Finder(resolver, self.paths)
        self._documents: dict[str, Document | None] = {}
        self._found: dict[str, list[Reference]] = {}

    def document(self, path: str) -> Document | None:
        """The file as YAML or frontmatter, if it is of a kind that can hold a name there."""
        if path not in self._documents:
            self._documents[path] = self._finder.document(path) if path in self.team.tree.entries else None
        return self._documents[path]

    def uses_in(self, path: str) -> list[Reference]:
        """As `in_file`, but a value that an anchor shares comes once for each of its uses."""
        if path not in self._found:
            is_file = self.team.tree.entries.get(path) in (Entry.FILE, Entry.LINK)
            self._found[path] = list(self._finder.references(path, self.document(path))) if is_file else []
        return self._found[path]

    def in_file(self, path: str) -> list[Reference]:
        """In the order of the file."""
        distinct = {(each.kind, each.name, each.span): each for each in reversed(self.uses_in(path))}
        return sorted(distinct.values(), key=lambda each: (each.span.start, each.span.end))

    def at(self, path: str, offset: int) -> Reference | None:
        """The innermost name around an offset, or just before it."""
        around = [
            each
            for each in self.in_file(path)
            if each.form != "symlink" and (each.span.start or 0) <= offset <= (each.span.end or 0)
        ]
        return min(around, key=lambda each: (each.span.end or 0) - (each.span.start or 0), default=None)

    def references(self, kind: str, name: str) -> list[Reference]:
        """With those that declare it."""
        return list(self._by_name.get((kind, name), ()))

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Reference]]:
        found: dict[tuple[str, str], list[Reference]] = {}
        for path in sorted(self.team.tree.entries):
            for each in self.in_file(path):
                found.setdefault((each.kind, each.name), []).append(each)
        return found

    def names(self, kind: str) -> list[str]:
        """Those that are defined. A namespace is, by a folder or by a manifest's list."""
        if kind in _RESOLVED:
            return sorted(self.resolver.definitions(_RESOLVED[kind]))
        holders = self.team.manifests.holders
        if kind != "namespace":
            return sorted(holder.id for holder in holders if holder.type == kind)
        listed = {name.text for holder in holders for names in holder.namespaces.values() for name in names}
        return sorted(listed | {name for _, name in self.paths.namespaces.values()})

    def definitions(self, kind: str, name: str) -> list[Definition]:
        resolver, everyone = self.resolver, self.resolver.contexts.everyone
        if kind in _RESOLVED:
            items = resolver.definitions(_RESOLVED[kind]).get(name, [])
            return [Definition(kind, name, self._name_of(item), resolver.audience(item), item) for item in items]
        if kind == "namespace":
            return [
                Definition(kind, name, Span(path), self._readers(owner, path.rpartition("/")[2]))
                for path, (owner, spelling) in self.paths.namespaces.items()
                if spelling == name
            ]
        bits = {holder.label: bit for bit, holder in resolver.contexts.holders.items()}
        return [
            Definition(kind, name, each.node["id"].span, Audience(everyone.allowed, (bits.get(each.label, 1),)))
            for each in self.team.manifests.holders
            if (each.type, each.id) == (kind, name)
        ]

    def _name_of(self, item: Item) -> Span:
        if item.span.start is not None:
            return item.span
        return next((each.span for each in self.uses_in(item.path) if each.declares), item.span)

    def _readers(self, kind: kinds.Kind, folder: str) -> Audience:
        everyone = self.resolver.contexts.everyone
        if kind.shares_unlisted and not self.resolver.listers(kind, folder):
            return everyone
        return Audience(everyone.allowed, (self.resolver.activators(kind, folder),))

    def targets(self, reference: Reference) -> dict[Definition, Audience]:
        """The definitions that a reference can stand for, each with the members for whom it does."""
        found = self.definitions(reference.kind, reference.name)
        if reference.declares:
            return {each: each.audience for each in found if each.span.path == reference.span.path}
        if led_to := [each for each in found if reference.home and reference.home in _paths_of(each)]:
            return {each: each.audience for each in led_to}
        if reference.kind == "namespace" and ".resources." in reference.key:
            key = reference.key.rpartition(".")[2]
            found = [each for each in found if self.paths.namespaces[each.span.path][0].key == key]
        if reference.user is None or reference.kind not in _RESOLVED:
            return {each: each.audience for each in found}
        return {each: each.audience & self.resolver.audience(reference.user) for each in found}

    def labels(self, audience: Audience) -> tuple[str, ...]:
        """Its smallest contexts. Empty while a manifest is broken."""
        contexts = self.resolver.contexts
        return contexts.labels(contexts.smallest([audience]))

    def expected(self, path: str, keys: Sequence[str], *, as_key: bool = False) -> Expected | None:
        """What belongs under these keys of a file, which need not parse. The levels of lists are left out."""
        document = self.document(path)
        meaning = document and meaning_at(document.role, [*keys, KEYS] if as_key else keys)
        if meaning == "model":
            return Expected("alias", self.names("alias"))
        if meaning == "prompt" and not path.endswith(f"/{kinds.WORKFLOW.marker}"):
            return Expected(meaning, [f"{kinds.PROMPT.folder}/{name}" for name in self.names(meaning)])
        if meaning == "namespace":
            owners = [kind for kind in kinds.KINDS if kind.key == keys[-1]]
            used = {item.namespace for kind in owners for item in self.team.items[kind] if item.namespace}
            return Expected(meaning, sorted(used))
        if meaning == "rule":
            return Expected(meaning, sorted(map(full_name, self.team.items[kinds.RULE])))
        kind = "skill" if meaning == "public" else meaning
        return Expected(kind, [name for name in self.names(kind) if name not in VARIABLES]) if kind in KINDS else None


def _paths_of(definition: Definition) -> tuple[str, str | None]:
    return definition.span.path, definition.item.folder if definition.item else None
