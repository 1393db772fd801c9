"""Resources that are mostly text: skills, rules, claudemd, prompts, docs, wiki and learnings."""

import re
from collections.abc import Iterable, Iterator

from teamlint.findings import Fault, Span
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.syntax.frontmatter import find_block
from teamlint.team import kinds
from teamlint.team.documents import Document, Documents, parse_frontmatter
from teamlint.team.kinds import Item, Kind
from teamlint.team.layout import Found, files_below, is_skipped, survey


def find_skills(tree: Tree) -> Iterator[Item]:
    for found in survey(tree, "skills", "SKILL.md"):
        if found.marker and not is_skipped(found.name):
            yield Item(kinds.SKILL, found.name, found.namespace, Span(found.marker), folder=found.path)


def find_rules(tree: Tree) -> Iterator[Item]:
    """A rule's name is its path below its namespace, so only a first-level one can replace a root rule."""
    for found in survey(tree, "rules", "RULE.md"):
        if found.marker:
            yield Item(kinds.RULE, found.name, found.namespace, Span(found.marker), folder=found.path)
        elif name := found.stem(".md"):
            yield Item(kinds.RULE, name, found.namespace, Span(found.path))
        elif found.namespace and found.entry is Entry.FOLDER:
            for path in files_below(tree, found.path):
                if path.endswith(".md"):
                    yield Item(kinds.RULE, path.split("/", 2)[2].removesuffix(".md"), found.namespace, Span(path))


def find_claudemd(tree: Tree) -> Iterator[Item]:
    for found in survey(tree, "claudemd"):
        if found.stem(".md"):
            yield Item(kinds.CLAUDEMD, found.name, found.namespace, Span(found.path))


def find_prompts(tree: Tree) -> Iterator[Item]:
    """A file in a folder answers to two names: its whole path, and as a namespace's version of the rest."""
    for path in files_below(tree, "prompts"):
        name = path.removeprefix("prompts/")
        yield Item(kinds.PROMPT, name, None, Span(path))
        namespace, _, rest = name.partition("/")
        if rest:
            yield Item(kinds.PROMPT, rest, namespace, Span(path))


def find_pages(tree: Tree, kind: Kind) -> Iterator[Item]:
    """Files that are delivered under their whole path, so that none replaces another."""
    for path in files_below(tree, kind.folder):
        name = path[len(kind.folder) + 1 :]
        yield Item(kind, name, name.partition("/")[0] if "/" in name else None, Span(path))


def full_name(item: Item) -> str:
    """The name behind its namespace, which is how `tags.yaml` speaks of a rule."""
    return f"{item.namespace}/{item.name}" if item.namespace else item.name


def skill_submodules(tree: Tree) -> list[Found]:
    """Skills, or at the root whole namespaces, whose files are in another repository."""
    return [found for found in survey(tree, "skills", "SKILL.md") if found.entry is Entry.SUBMODULE]


# Several checks read the same small files. Past this much, reading again beats holding them all.
_MOST_KEPT_BYTES = 16 * 1024 * 1024


def read_texts(tree: Tree, paths: list[str]) -> Iterator[tuple[str, str]]:
    """The path and text of each regular file that has text. Read nothing else from the tree meanwhile."""
    room = _MOST_KEPT_BYTES
    for file in tree.stream(paths):
        if file.size <= room:
            room -= file.size
            tree.keep(file)
        if file.text is not None:
            yield file.path, tree.opening(file)


def readable(tree: Tree, items: Iterable[Item]) -> list[Item]:
    """Loads the items' files in bulk, and leaves out links and files that cannot be read."""
    regular = [item for item in items if tree.entry(item.path) is Entry.FILE]
    tree.preload(item.path for item in regular)
    return [item for item in regular if is_readable(tree, item.path)]


def is_readable(tree: Tree, path: str) -> bool:
    """False for a file that the leak scan reports as unreadable or too large. Opening it would report it twice."""
    file = tree.read(path)
    return file.text is not None or file.binary


def soften(document: Document, *kinds: str) -> None:
    """Makes the document's faults of these kinds warnings."""
    document.faults = [fault._replace(level="warn") if fault.kind in kinds else fault for fault in document.faults]


def open_skill(documents: Documents, skill: Item) -> Document:
    document = documents.markdown(skill.path, "skill", required=True, garbled="warn")
    soften(document, "syntax")
    return document


def open_rule(documents: Documents, rule: Item) -> Document:
    document = documents.markdown(rule.path, "rule", required=False, garbled="warn")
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
    soften(document, "syntax", "encoding")
    return document


def declares_relations(text: str) -> bool:
    block = find_block(text)
    if block is None or "related" not in (written := text[block.start : block.end]):
        return False
    return re.search(r"""(?m)^["']?related["']?[ \t]*:""", written) is not None


def _unscoping(fault: Fault) -> Fault:
    return fault._replace(help=f"{fault.help} Until then teamai ignores the frontmatter, `paths` included.")
