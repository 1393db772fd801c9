"""Resources that are mostly text: skills, rules, claudemd, prompts, docs, wiki and learnings."""

import posixpath
import re
from collections.abc import Collection, Iterator

from teamlint import kinds
from teamlint.findings import Fault, Span
from teamlint.kinds import Kind
from teamlint.releases import Quirk
from teamlint.source.store import Entry
from teamlint.source.tree import File, Tree
from teamlint.syntax.frontmatter import find_block
from teamlint.team.documents import Document, open_markdown, open_text, parse_frontmatter
from teamlint.team.items import Item
from teamlint.team.layout import Found, children, files_below, is_skipped, marker_of, survey


def find_items(tree: Tree, kind: Kind, quirks: Collection[Quirk] = ()) -> Iterator[Item]:
    """The items of a kind that teamai only copies."""
    if kind.is_any_file:
        yield from _any_files(tree, kind)
        return
    for found in survey(tree, kind.folder, marker_of(kind, quirks)):
        if kind is kinds.SKILL:
            yield from _skill(found, quirks)
        elif found.marker:
            yield Item(kind, found.name, found.namespace, Span(found.marker), folder=found.path)
        elif name := next(filter(None, map(found.stem, kind.endings)), None):
            yield Item(kind, found.name if kind is kinds.CLAUDEMD else name, found.namespace, Span(found.path))
        elif kind.nests and found.namespace and found.entry is Entry.FOLDER:
            # The name is the path below the namespace, so only a first-level item can replace the root's.
            for path in files_below(tree, found.path):
                if path.endswith(kind.endings):
                    yield Item(kind, path.split("/", 2)[2].rpartition(".")[0], found.namespace, Span(path))


def _skill(found: Found, quirks: Collection[Quirk]) -> Iterator[Item]:
    is_taken = Quirk.ANY_FOLDER_IS_A_SKILL in quirks and found.namespace and found.entry is Entry.FOLDER
    if (found.marker or is_taken) and not is_skipped(found.name):
        yield Item(kinds.SKILL, found.name, found.namespace, Span(found.marker or found.path), folder=found.path)


def listed_only_items(tree: Tree, kind: Kind, listed: Collection[str], quirks: Collection[Quirk]) -> Iterator[Item]:
    """Those that only a manifest's listing finds: inside a root skill, or in a namespace that is written as a path."""
    for namespace in sorted(listed) if kind in (kinds.SKILL, kinds.CLAUDEMD) else ():
        folder = posixpath.normpath(f"{kind.folder}/{namespace}")
        is_path = "/" in namespace and Quirk.ANY_NAMESPACE_NAME in quirks
        if is_path or (kind.marker and f"{kind.folder}/{namespace}/{kind.marker}" in tree.entries):
            for found in children(tree, folder, namespace, kind.marker):
                if kind is kinds.SKILL:
                    yield from _skill(found, quirks)
                elif found.stem(".md"):
                    yield Item(kind, found.name, namespace, Span(found.path))


def _any_files(tree: Tree, kind: Kind) -> Iterator[Item]:
    """Files that are delivered under their whole path, so that none replaces another."""
    for path in files_below(tree, kind.folder):
        name = path[len(kind.folder) + 1 :]
        if kind in (kinds.DOC, kinds.LEARNING) and "/." in path:
            continue
        if kind is kinds.LEARNING and not name.endswith(".md") and "/" not in name:
            continue
        folder, _, rest = name.partition("/")
        if kind is kinds.PROMPT:
            # In a folder it answers to two names: its whole path, and as a namespace's version of the rest.
            yield Item(kind, name, None, Span(path))
            yield from [Item(kind, rest, folder, Span(path))] if rest else []
        else:
            yield Item(kind, name, folder if rest else None, Span(path))


def full_name(item: Item) -> str:
    """The name behind its namespace, which is how `tags.yaml` speaks of a rule."""
    return f"{item.namespace}/{item.name}" if item.namespace else item.name


def is_installed_flat(item: Item) -> bool:
    """Whether it is installed under its name alone. A rule keeps its namespace, and a folder may replace teamai's."""
    return item.kind is not kinds.RULE or not (item.namespace or item.folder)


def skill_submodules(tree: Tree) -> list[Found]:
    """Skills, or at the root whole namespaces, whose files are in another repository."""
    return [found for found in survey(tree, kinds.SKILL.folder, kinds.SKILL.marker) if found.entry is Entry.SUBMODULE]


def is_copied_kind(kind: Kind) -> bool:
    """Whether each item is a text that teamai copies whatever is wrong inside, so that its faults only warn."""
    return not (kind.is_parsed or kind.is_any_file)


def is_readable(file: File) -> bool:
    """False for a file that the leak scan reports as unreadable or too large. Opening it would report it twice."""
    return file.is_whole or file.is_binary


def open_copied(file: File, kind: Kind) -> Document:
    """The main file of a skill, a rule or another item that teamai copies."""
    if kind is kinds.SKILL:
        return _open_skill(file)
    document = _open_rule(file) if kind is kinds.RULE else open_text(file, kind.id)
    document.soften("syntax", "encoding")
    return document


def _open_skill(file: File) -> Document:
    document = open_markdown(file, "skill", required=True, garbled="warn")
    document.soften("syntax")
    document.explain_unparsed(
        "a tool that reads YAML strictly gets no name or description, and does not offer the skill"
    )
    return document


def _open_rule(file: File) -> Document:
    document = open_markdown(file, "rule", required=False)
    if any(fault.kind == "syntax" for fault in document.faults):
        # teamai tries again with such globs quoted. A letter in place of the `*` does the same and keeps offsets.
        lenient = re.sub(r"""(?m)^([ \t]*+(?:-|[\w.-]++:)[ \t]++)[*&](?=[^"'\n]*$)""", r"\1x", document.text)
        others = [fault for fault in document.faults if fault.kind == "encoding"]
        document.faults = []
        parse_frontmatter(document, lenient, required=False)
        faults = [_unscoping(fault) if fault.kind == "syntax" else fault for fault in document.faults]
        # Where relations are lost too, the finding about them says so, and fails.
        lost_relations = declares_relations(document.text)
        document.faults = others + [fault for fault in faults if fault.kind != "syntax" or not lost_relations]
    return document


def open_relations(file: File) -> Document | None:
    """The frontmatter of a rule or doc that has `related`, for which teamai tolerates no unquoted glob."""
    if not declares_relations(file.opening):
        return None
    document = Document(file.path, "relations", file.opening)
    parse_frontmatter(document, document.text, required=False)
    return document


def declares_relations(text: str) -> bool:
    block = find_block(text)
    if block is None or "related" not in (written := text[block.start : block.end]):
        return False
    return re.search(r"""(?m)^["']?related["']?[ \t]*:""", written) is not None


def _unscoping(fault: Fault) -> Fault:
    return fault._replace(help=f"{fault.help} Until then teamai ignores the frontmatter, `paths` included.")
