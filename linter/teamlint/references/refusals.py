"""Why a name cannot be changed, as far as the team shows before anything is tried."""

import posixpath
import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Fault, Span
from teamlint.references.index import Index
from teamlint.references.keys import may_name
from teamlint.references.mentions import whole_words
from teamlint.references.model import KINDS, RESOURCES, Reference
from teamlint.references.names import names_a_path, why_invalid
from teamlint.resolve.contexts import DEFAULT_ROLE
from teamlint.source.store import Entry
from teamlint.source.tree import ENCODINGS
from teamlint.syntax.frontmatter import find_block
from teamlint.team.aliases import TOOL_MODEL_NAMES
from teamlint.team.default_scorers import VARIABLES
from teamlint.team.documents import NOT_UTF8, Document, unread_fault
from teamlint.team.markdown import declares_relations
from teamlint.team.names import fold, how_alike
from teamlint.team.workflows import BUILT_INS
from teamlint.wording import listed, quote, suggestion

_ANOTHER = "Choose another name."


def unknown_name(index: Index, kind: str, name: str) -> str:
    """The message for a name that the team does not define."""
    known = index.names(kind)
    advice = f"The team has {listed(known)}." if known else "The team has none."
    others = [other for other in KINDS if name in index.names(other)]
    if others:
        advice = f"Did you mean the {others[0]} of that name?"
    elif (alone := name.rstrip("/").rpartition("/")[2]) in known:
        advice = f"Give its name alone, {quote(alone)}, which stands for it in every namespace."
    elif path := next(_look_alikes(index, kind, name), None):
        advice = f"teamai does not read {quote(path)} as one. If that is what you mean, rename it by hand."
    elif used := index.references(kind, name):
        advice = (
            f"{_place(index, used[0].span)} still names it. If you have renamed it by hand, undo that first, "
            "so that its references can follow."
        )
    else:
        advice = suggestion(alone, known, advice)
    return f"There is no {kind} {quote(name)}. {advice}"


def _look_alikes(index: Index, kind: str, name: str) -> Iterator[str]:
    """The files and folders of that name in the places where such a thing lies."""
    tree = index.team.tree
    folders = [each.folder for each in kinds.KINDS] if kind == "namespace" else []
    if kind in RESOURCES and names_a_path(kind):
        top = RESOURCES[kind].folder
        folders = [top, *(path for path in index.paths.namespaces if posixpath.dirname(path) == top)]
    for folder in folders:
        for each, entry in tree.children(folder).items():
            if each == name or (kind != "namespace" and entry is Entry.FILE and posixpath.splitext(each)[0] == name):
                yield f"{folder}/{each}"


def refusals(index: Index, kind: str, old: str, new: str) -> Iterator[str]:
    """Each is a cause and a remedy."""
    for fault in unread_files(index, kind, old, new):
        yield f"{_place(index, fault.span)} may name the {kind}, and cannot be read: {fault.message}. {fault.help}"
    for manifest in index.team.manifests.broken:
        fault = next(fault for fault in manifest.faults if fault.level == "fail")
        yield f"Deliveries are unknown while {_place(index, fault.span)} is invalid: {fault.message}. {fault.help}"
    if old not in index.names(kind):
        yield unknown_name(index, kind, old)
    if old == new:
        yield f"The {kind} is named {quote(old)} already."
    if reason := why_invalid(kind, new):
        yield f"{quote(new)} cannot name {'an' if kind[0] == 'a' else 'a'} {kind}: it {reason}. {_ANOTHER}"
    yield from _reserved(index, kind, old, new)
    for other in index.names(kind):
        if other == new or (other != old and names_a_path(kind) and fold(other) == fold(new)):
            alike = "" if other == new else f", and the two {how_alike(other, new)}"
            yield f"The team already has the {kind} {quote(other)}{alike}. {_ANOTHER}"
    for reference in (*index.references(kind, new), *(index.references("model", new) if kind == "alias" else ())):
        yield _captured(index, kind, reference)
    for path in (path for path, home in index.paths.homes.items() if home[:2] == (kind, new)):
        yield f"{quote(path)} exists, and would start to belong to this {kind}. Move it, or choose another name."
    if kind == "namespace":
        yield from _captured_folders(index, old, new)


def unread_files(index: Index, kind: str, *names: str) -> Iterator[Fault]:
    """Why each file cannot be read that may hold a reference to one of these names."""
    for path in index.team.tree.entries:
        if not (document := index.document(path)) or not may_name(document.role, kind):
            continue
        file = index.team.tree.read(path)
        if not file.is_whole and index.team.tree.entry(path) is Entry.FILE:
            yield unread_fault(file)
        elif not file.is_utf8 and any(spelling in file.data for name in names for spelling in _not_in_utf8(name)):
            yield Fault("encoding", Span(path), *NOT_UTF8)
        elif not document.root and document.faults and whole_words(names).search(_meant_as_yaml(document)):
            yield document.faults[0]


def _not_in_utf8(name: str) -> set[bytes]:
    return {name.encode(codec, "replace") for codec in ENCODINGS} - {name.encode("utf-8", "replace"), b"?" * len(name)}


def _meant_as_yaml(document: Document) -> str:
    text = document.text
    if not document.path.endswith(".md"):
        return text
    if block := find_block(text):
        return text[: block.closing] if document.role != "rule" or declares_relations(text) else ""
    return text if re.match(r"\W*---", text) else ""


def _place(index: Index, span: Span) -> str:
    line = index.team.tree.read(span.path).decoded.count("\n", 0, span.start) + 1
    return quote(span.path if span.start is None else f"{span.path}:{line}")


def _reserved(index: Index, kind: str, old: str, new: str) -> Iterator[str]:
    if (kind == "workflow" and old in BUILT_INS) or (kind == "scorer" and old in VARIABLES):
        yield f"{quote(old)} replaces teamai's own {kind}, which takes that very name. Copy it instead."
    if kind == "alias" and new in TOOL_MODEL_NAMES:
        yield f"Tools use {quote(new)} for a model, so teamai drops an alias of that name. {_ANOTHER}"
    if kind == "role" and DEFAULT_ROLE in (old, new) and not index.team.manifests.members_file:
        yield (
            f"teamai gives the role {quote(DEFAULT_ROLE)} to everyone who has none, so those members would receive "
            "something else. Assign roles in `manifest/members.yaml` first."
        )
    for workflow in index.team.workflows if kind == "workflow" else ():
        if workflow.node["alias"].string == new:
            yield f"{quote(new)} is the `alias` in {quote(workflow.path)}. Remove that, or choose another name."


def _captured(index: Index, kind: str, reference: Reference) -> str:
    place, name = _place(index, reference.span), quote(reference.name)
    if reference.key == "removed":
        return (
            f"{place} has teamai delete the {kind} {name} after every pull. Remove that line, or choose another name."
        )
    if reference.kind == "model":
        return f"{place} asks for the model {name}, and would get the alias instead. {_ANOTHER}"
    return f"{place} already names {name}, and would start to mean this {kind}. Correct it, or choose another name."


def _captured_folders(index: Index, old: str, new: str) -> Iterator[str]:
    """A list that has the new name would activate a folder that so far is none of its business."""
    for kind in kinds.KINDS:
        if old in index.resolver.contexts.listed(kind):
            for name, entry in index.team.tree.children(kind.folder).items():
                if entry is not Entry.FILE and fold(name) == fold(new) != fold(old):
                    yield f"{quote(f'{kind.folder}/{name}')} exists, and would become part of the namespace. {_ANOTHER}"
