"""The text edits that put a new name in place of references."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote as percent_encoded

from teamlint.errors import CannotRun
from teamlint.references.finder import scalars_in
from teamlint.references.keys import ROUTES
from teamlint.references.model import Reference
from teamlint.references.scalars import edits_in, written_out
from teamlint.source.edits import Edit, applied
from teamlint.source.tree import File
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import load_schema
from teamlint.team.documents import Document
from teamlint.wording import quote


def edits_for(references: list[Reference], document: Document | None, new: str) -> list[Edit]:
    """`references` are those of one file, with one for each use of a value that an anchor shares."""
    edits = {Edit(each.span.start or 0, each.span.end or 0, _spelt(each, new)) for each in references if not each.node}
    changes: dict[Node, Counter[Edit]] = {}
    for each in filter(lambda each: each.node, references):
        changes.setdefault(each.node, Counter())[Edit(*each.inside, _spelt(each, new))] += 1
    if document and changes:
        edits.update(_in_values(document, changes))
    return sorted(edits)


def _spelt(reference: Reference, name: str) -> str:
    if reference.form == "link":
        return re.sub(r"[\s%#?()<>&\[\]]", lambda char: percent_encoded(char[0]), name)
    if reference.form == "pattern":
        return re.sub(r"[*?\[\]]|^[!#]", r"\\\g<0>", name)
    if reference.form == "command" and not re.fullmatch(r"[\w.-]+", name):
        raise CannotRun(
            f"A command in {quote(reference.span.path)} has the name in a path, where a shell may misread "
            f"{quote(name)}. Choose a name of letters, digits, `.`, `_` and `-`."
        )
    return name


def _in_values(document: Document, changes: dict[Node, Counter[Edit]]) -> Iterator[Edit]:
    """An anchored value is edited where it is written. An alias that must then say something else is written out."""
    text, uses = document.text, Counter(_read_scalars(document))
    for node, counts in changes.items():
        if uses[node] > min(counts.values()):
            raise CannotRun(
                f"In {quote(document.path)}, a YAML anchor shares {quote(node.text)} with a place where it means "
                "something else. Write that list or mapping out in one of the two."
            )
    for anchored, aliases in _anchors(document).items():
        wanted = {node: applied(node.text, changes.get(node, ())) for node in (anchored, *aliases)}
        if not uses[anchored] and (user := next((alias for alias in aliases if alias in changes), None)):
            changes[anchored], wanted[anchored] = changes[user], wanted[user]  # it only holds the value for others
        for alias in aliases:
            changes.pop(alias, None)
            if wanted[alias] != wanted[anchored]:
                yield written_out(alias, text, wanted[alias])
    for node, counts in changes.items():
        yield from edits_in(node, text, list(counts))


def _read_scalars(document: Document) -> Iterator[Node]:
    """Those under the keys that take effect. Teams keep anchors under others."""
    known = {route.partition(".")[0] for route in ROUTES[document.role]}
    known |= load_schema("rule" if document.role == "relations" else document.role).get("properties", {}).keys()
    for key, value in document.root.entries.items():
        if key in known and (document.role, key) != ("roles", "defaults"):
            yield from scalars_in(value)


def _anchors(document: Document) -> dict[Node, list[Node]]:
    """Each scalar that has aliases, with them."""
    named: dict[str, Node] = {}
    found: dict[Node, list[Node]] = {}
    for node in sorted(set(scalars_in(document.root)), key=lambda node: node.start):
        written = document.text[node.start : node.end]
        if node.is_alias and written[1:] in named:
            found.setdefault(named[written[1:]], []).append(node)
        elif anchor := re.match(r"(?:!\S*\s+)?&(\S+)", written):
            named[anchor[1]] = node
    return found


def edited_bytes(file: File, edits: list[Edit]) -> bytes:
    """The file with these edits. Its BOM stays, and so do bytes that are not UTF-8."""
    if not file.is_utf8 and not all(edit.text.isascii() for edit in edits):
        raise CannotRun(f"{quote(file.path)} is not UTF-8, so the name cannot be written in it. Save it as UTF-8.")
    text = file.data.decode("utf-8", "surrogateescape")
    bom = len(text) - len(text.removeprefix("\ufeff"))
    if file.is_utf8:
        edits = [Edit(start + bom, end + bom, new) for start, end, new in edits]
    else:
        # One U+FFFD of the decoded text may stand for several bytes, but both texts have the same other characters.
        kept = [found.start() for found in re.compile("[^\ufffd\udc80-\udcff]").finditer(text, bom)]
        ranks = ((at - file.decoded.count("\ufffd", 0, at) for at in (start, end)) for start, end, _ in edits)
        edits = [
            Edit(kept[start], kept[end - 1] + 1, edit.text) for (start, end), edit in zip(ranks, edits, strict=True)
        ]
    return applied(text, edits).encode("utf-8", "surrogateescape")
