"""Reading the references out of one file."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from teamlint import kinds
from teamlint.findings import Span
from teamlint.references.keys import DECLARING, ROUTES, STEP, Routes, values_at
from teamlint.references.model import Form, Part, Reference
from teamlint.references.paths import Paths
from teamlint.references.scalars import locate
from teamlint.resolve.resolver import Resolver
from teamlint.source.roots import CONFIG_FILE
from teamlint.source.store import Entry
from teamlint.syntax.markdown import MARKDOWN_ENDINGS
from teamlint.syntax.nodes import Node
from teamlint.team import calibration
from teamlint.team.benchmarks import Suite
from teamlint.team.documents import Document, open_yaml
from teamlint.team.items import Item
from teamlint.team.layout import is_generated
from teamlint.team.markdown import open_relations
from teamlint.team.workflows import SCORE, Workflow, model_inputs, prompt_name

_FORMS: dict[str, Form] = {
    "path": "path",
    "relation": "path",
    "prompt": "path",
    "pattern": "pattern",
    "command": "command",
}
# The pattern in each line of these files.
_PATTERNS = {
    ".gitignore": r"(?m)^[^#\s](?:.*\S)?",
    **dict.fromkeys((".gitattributes", "CODEOWNERS"), r"(?m)^[^#\s]\S*"),
}
_CODEOWNERS = (".github/CODEOWNERS", ".gitlab/CODEOWNERS", "docs/CODEOWNERS")  # which speak of the whole repo
_ROUTING = r"teamai:routing:(?:([^:]+):)?([^:]+)"


class Finder:
    def __init__(self, resolver: Resolver, paths: Paths) -> None:
        self._team = resolver.team
        self._tree = resolver.team.tree
        self._paths = paths

    def document(self, path: str) -> Document | None:
        """The file as YAML or frontmatter, if it is of a kind that can hold a name there."""
        folder, _, name = path.rpartition("/")
        if path == CONFIG_FILE:
            return open_yaml(self._tree.read(path), "teamlint")
        if path == calibration.THRESHOLDS_FILE:
            return open_yaml(self._tree.read(path), "calibration-thresholds")
        if name == calibration.RECORDING and posixpath.dirname(folder) == calibration.FOLDER:
            return open_yaml(self._tree.read(path), "calibration-recording")
        if path.startswith(f"{kinds.DOC.folder}/") and name.endswith(".md"):
            return open_relations(self._tree.read(path))
        document = self._team.document(path)
        return document if document and document.role in ROUTES else None

    def references(self, path: str, document: Document | None) -> Iterator[Reference]:
        """A value that an anchor shares comes once for each of its uses."""
        owner = self._team.owner_of(path)
        if document:
            yield from self._in_document(document, owner)
        for part, key, form in self._outside_yaml(path, owner):
            span = Span(path, part.start, part.end)
            yield Reference(part.kind, part.name, span, key, owner, form=form, home=part.home)

    def _outside_yaml(self, path: str, owner: Item | None) -> Iterator[tuple[Part, str, Form]]:
        folder, _, name = path.rpartition("/")
        if self._tree.entry(path) is Entry.LINK:
            target = self._tree.blob(path).data.decode("utf-8", "surrogateescape")
            parts = [] if target.startswith("/") else self._paths.in_path(target, folder)
            yield from ((part, "symbolic link", "symlink") for part in parts)
        elif name == ".removed":
            yield from ((part, "removed", "name") for part in self._tombstones(path))
        elif name in _PATTERNS and not _is_evidence(path, owner):
            base = "" if path in _CODEOWNERS else folder
            for line in re.finditer(_PATTERNS[name], self._tree.read(path).opening):
                parts = [_shifted(part, line.start()) for part in self._paths.in_pattern(line[0], base)]
                yield from ((part, "pattern", "pattern") for part in parts)
        elif name.lower().endswith(MARKDOWN_ENDINGS) and not (is_generated(path) or _is_evidence(path, owner)):
            parts = list(self._paths.in_links(path, self._tree.read(path).opening, owner))
            yield from ((part, "link", "link") for part in parts)

    def _tombstones(self, path: str) -> Iterator[Part]:
        """A rule's line names a copy on members' machines, which moves only with a rule that the team still has."""
        text, tombstones = self._tree.read(path).text or "", self._team.tombstones
        for (kind, name), line in tombstones.lines.items():
            at = text.find(name, line.start, line.end) if line.path == path else -1
            if at >= 0 and kind is not kinds.RULE:
                yield Part(kind.id, name, at, at + len(name))
            elif at >= 0 and line in map(tombstones.of, self._team.items[kind]):
                yield from (_shifted(part, at) for part in self._paths.in_path(name, kind.folder))

    def _in_document(self, document: Document, owner: Item | None) -> Iterator[Reference]:
        routes = ROUTES[document.role]
        if isinstance(owner, Suite) and owner.has_other_revision:
            routes = {route: meaning for route, meaning in routes.items() if meaning not in ("workflow", "role")}
        yield from self._along(document, document.root, routes, owner)
        if not isinstance(owner, Workflow):
            return
        for step in owner.steps:
            routes = dict(STEP)
            if step.callee != SCORE:
                del routes["with.scorers"]
            if not step.role:
                del routes["role"]
            if owner.folder:  # its text files lie in its own folder
                del routes["prompt_file"], routes["answer_file"]
            yield from self._along(document, step.node, routes, owner)
            if name := prompt_name(owner, step):
                key = step.text_file.key
                yield Reference("prompt", name, step.text_file.span, key.text if key else "", owner)
        yield from self._in_model_inputs(document, owner)

    def _along(self, document: Document, root: Node, routes: Routes, owner: Item | None) -> Iterator[Reference]:
        for route, meaning in routes.items():
            for keys, node in values_at(root, route.split(".")):
                if route == "name" and not (owner and node.text == owner.name):
                    continue  # teamai goes by the path, and a finding says that the two differ
                for part in self._parts(meaning, node.text):
                    found = _reference(document, node, part, ".".join(keys), owner or self._entry_at(node))
                    yield found._replace(declares=route in DECLARING, form=_FORMS.get(meaning, "name"))

    def _parts(self, meaning: str, text: str) -> Iterator[Part]:
        paths, name = self._paths, text.strip()
        start = text.find(name)
        if meaning in ("path", "relation", "prompt"):
            yield from paths.in_path(text)
        elif meaning == "pattern":
            yield from paths.in_pattern(text)
        elif meaning == "command":
            yield from paths.in_command(text)
        elif meaning == "rule":
            yield from paths.in_path(text.rpartition("/")[0], kinds.RULE.folder)
        elif meaning == "public" and "/" in text:
            yield from paths.in_path(text, kinds.SKILL.folder)
        elif meaning == "scorer" and (routing := re.fullmatch(_ROUTING, text)):
            if routing[1]:
                yield Part("namespace", routing[1], *routing.span(1), f"{kinds.SKILL.folder}/{routing[1]}")
            yield Part("skill", routing[2], *routing.span(2))
        elif meaning == "tool":
            for call in re.finditer(r"\b(?:Agent|Task)\(([^()]*)", text):
                words = re.compile(r"[^\s,]+").finditer(text, *call.span(1))
                yield from (Part("agent", word[0], *word.span()) for word in words)
        elif meaning == "skill" and "," in text:  # as Claude Code's agents list them
            yield from (Part(meaning, word[0], *word.span()) for word in re.finditer(r"[^\s,]+", text))
        elif meaning == "model" and name and "{{" not in name:
            yield Part("alias" if text in self._team.aliases.names else "model", text, 0, len(text))
        elif name and "{{" not in name:
            yield Part("skill" if meaning == "public" else meaning, name, start, start + len(name))

    def _entry_at(self, node: Node) -> Item | None:
        entries = (item for each in self._team.entries.values() for item in each.written if item.path == node.path)
        return next((item for item in entries if item.node.start <= node.start < item.node.end), None)

    @cached_property
    def _model_inputs(self) -> list[tuple[Workflow, str, Node]]:
        return list(model_inputs(self._team.workflows))

    def _in_model_inputs(self, document: Document, workflow: Workflow) -> Iterator[Reference]:
        """The values of each input that a `model` reads: those given, those of its enum, and those compared with."""
        given = {node: name for _, name, node in self._model_inputs if node.string and node.path == document.path}
        for node, name in given.items():
            key = "defaults.inputs" if node is workflow.node["defaults"]["inputs"][name] else "with"
            for part in self._parts("model", node.text):
                yield _reference(document, node, part, f"{key}.{name}", workflow)
        for name in dict.fromkeys(name for owner, name, _ in self._model_inputs if owner is workflow):
            enum, read = workflow.node["inputs"][name], rf"(?<![\w.-])inputs\.{re.escape(name)}(?![\w.-])"
            words = [(enum, word.span()) for word in re.finditer(r"[^\s|]+", enum.text) if "|" in enum.text]
            for node in scalars_in(workflow.node):
                compared = re.finditer(rf"{read}\s*[!=]=\s*'([^']+)'|'([^']+)'\s*[!=]=\s*{read}", node.text)
                words += ((node, found.span(found.lastindex or 0)) for found in compared)
            for node, (start, end) in words:
                for part in self._parts("model", node.text[start:end]):
                    yield _reference(document, node, _shifted(part, start), f"inputs.{name}", workflow)


def scalars_in(node: Node) -> Iterator[Node]:
    """Every key and value at any depth, once for each of its uses."""
    if node.type not in ("mapping", "list"):
        yield node
    for inner in (*node.items, *node.entries.values()):
        yield from [inner.key] if inner.key and node.entries else []
        yield from scalars_in(inner)


def _reference(document: Document, node: Node, part: Part, key: str, owner: Item | None) -> Reference:
    inside = part.start, part.end
    span = Span(node.path, *locate(node, document.text, *inside) or (node.start, node.end))
    return Reference(part.kind, part.name, span, key, owner, home=part.home, node=node, inside=inside)


def _shifted(part: Part, by: int) -> Part:
    return part._replace(start=part.start + by, end=part.end + by)


def _is_evidence(path: str, owner: Item | None) -> bool:
    """Whether a judge reads the file as it is, so that an edit would change what was measured."""
    return calibration.is_in_case(path) or (owner is not None and owner.kind is kinds.SCORER)
