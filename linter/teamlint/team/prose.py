"""Resources that are mostly text: skills, rules, claudemd, prompts, docs, wiki and learnings."""

from collections.abc import Iterator

from teamlint.findings import Span
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team import kinds
from teamlint.team.items import Item
from teamlint.team.kinds import Kind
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
