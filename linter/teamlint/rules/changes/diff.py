"""A team beside an earlier revision of it, of which only what the change touches is loaded."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, wraps

from teamlint import kinds
from teamlint.errors import NotInClone
from teamlint.findings import Finding
from teamlint.kinds import Kind
from teamlint.resolve.resolver import Resolver
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Check, Rule
from teamlint.rules.secrets import Secrets
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.scanner import Scanner
from teamlint.source.tree import Tree
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.frontmatter import find_block
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.documents import Document
from teamlint.team.items import Item
from teamlint.team.model import Team

_MOST_RENAMES = 500
_MARKERS = frozenset(filter(None, (kind.marker for kind in kinds.KINDS)))


class Diff:
    """One comparison. The *head* is the team that is linted, and the *base* is the earlier revision."""

    def __init__(self, ctx: RuleContext, base: Tree, touched: Collection[str]) -> None:
        self.ctx = ctx
        self.head = ctx.team
        self.base_tree = base
        self.touched = touched

    def touches(self, *prefixes: str) -> bool:
        return any(path.startswith(prefixes) for path in self.touched)

    @cached_property
    def _reach(self) -> set[str]:
        """The touched files, and the markers that make their folders resources."""
        folders: set[str] = set()
        for path in self.touched:
            while (path := posixpath.dirname(path)) and path not in folders:
                folders.add(path)
        return {*self.touched, *(f"{folder}/{marker}" for folder in folders for marker in _MARKERS)}

    @cached_property
    def before(self) -> Team:
        """The base, as far as the change touches it."""
        return self._load(self.base_tree.only(self._reach))

    def base_resolver(self, *prefixes: str) -> Resolver:
        """Who got what in the base, of these files and folders."""
        wanted = (SETTINGS_FILE, "manifest/", *prefixes)
        return Resolver(self._load(self.base_tree.only(it for it in self.base_tree.entries if it.startswith(wanted))))

    def _load(self, tree: Tree) -> Team:
        return Team(tree, self.ctx.settings.extra_tools, self.ctx.scanner.clean, self.head.release)

    def changed(self, kind: Kind) -> list[Item]:
        """The head's items in touched files and folders."""
        return [item for item in self.head.items[kind] if item.path in self._reach]

    def old_items(self, kind: Kind) -> list[Item]:
        """All of the base's items. The head's own stand in for those that are untouched."""
        return [*self.before.items[kind], *(item for item in self.head.items[kind] if item.path not in self._reach)]

    def gone(self, kind: Kind) -> list[Item]:
        """The base's items that are no longer in their namespace under their name."""
        kept = {(item.namespace, item.name) for item in self.changed(kind)}
        return [item for item in self.before.items[kind] if (item.namespace, item.name) not in kept]

    def pairs(self, kind: Kind, text: Callable[[Team, Item], str] | None = None) -> Iterator[tuple[Item | None, Item]]:
        """Each of the head's items that members may get in place of another, behind that one. A new item has None.

        A renamed item is known by its `text`, of which half the words must stay.
        """
        if not self.touches(f"{kind.folder}/"):
            return
        places = {(item.namespace, item.name): item for item in self.old_items(kind)}
        gone = self.gone(kind)
        by_name = {item.name: item for item in gone}
        words = {item: set(text(self.before, item).split()) for item in gone[:_MOST_RENAMES]} if text else {}
        for new in self.changed(kind):
            old = places.get((new.namespace, new.name)) or by_name.get(new.name)
            old = old or places.get((None, new.name))
            yield old or (_most_alike(words, set(text(self.head, new).split())) if text and words else None), new
        arrived = {item.name for item in self.changed(kind)}
        roots = {item.name: item for item in self.head.items[kind] if item.namespace is None}
        yield from ((old, roots[old.name]) for old in gone if old.name in roots and old.name not in arrived)

    def old_node(self, item: Item) -> Node:
        """The data of one of `old_items`."""
        return node_of(self._holder(item), item)

    def old_document(self, item: Item) -> Document | None:
        return self._holder(item).document(item.path)

    def _holder(self, old: Item) -> Team:
        return self.before if old.path in self._reach else self.head

    @property
    def settings(self) -> tuple[Node, Node]:
        """`teamai.yaml` before and after. Both are missing if it is untouched, or no longer parses."""
        old, new = (team.settings.root if team.settings else MISSING for team in (self.before, self.head))
        return (old, new) if SETTINGS_FILE in self.touched and new.type == "mapping" else (MISSING, MISSING)

    @cached_property
    def mask(self) -> Callable[[str], str]:
        """Hides the credentials of the touched files. The report's own masking knows only the head's."""
        old = Secrets(Scanner(self.base_tree, self.ctx.scanner.clean), self.ctx.settings.hosts)
        mask_old = old.masker(self.base_tree.entries.keys() & self.touched)
        mask_new = self.ctx.secrets.masker(self.head.tree.entries.keys() & self.touched)
        return lambda text: mask_new(mask_old(text))

    def findings(self, compare: Callable[["Diff"], Iterable[Finding]]) -> list[Finding]:
        """What one check finds. The scope says where the base could not be read."""
        try:
            self._note_unparsed()
            return list(compare(self))
        except NotInClone as error:
            self.ctx.could_not_check(f"breaking and risky changes. {error}")
            return []

    def _note_unparsed(self) -> None:
        for path, document in self.before.documents.opened.items():
            if (
                path in self.touched
                and path in self.head.tree.entries
                and document.is_unparsed
                and document.role != "markdown-agent"
            ):
                self.ctx.could_not_check(f"what the change takes out of {path}, which did not parse before it")


def node_of(team: Team, item: Item) -> Node:
    """An item's data, or the frontmatter of one that teamai only copies."""
    document = None if item.node else team.document(item.path)
    if document and document.is_unparsed and item.path.endswith(".md"):
        return _key_by_key(document)
    return document.root if document else item.node


def _key_by_key(document: Document) -> Node:
    """The keys that parse by themselves. Claude Code reads them, though a description beside them is not YAML."""
    root = Node("mapping", document.path, 0, 0, {})
    root.entries = {}
    if block := find_block(document.text):
        for key in re.compile(r"(?m)^[^\s#-].*+\n?(?:^(?:[ \t#-].*+)?\r?\n)*+").finditer(
            document.text, block.start, block.end
        ):
            if isinstance(parsed := parse_yaml(document.path, key[0], FRONTMATTER, key.start()), Node):
                root.entries |= parsed.entries
    root.data = {name: value.data for name, value in root.entries.items()}
    return root


def _most_alike(texts: dict[Item, set[str]], words: set[str]) -> Item | None:
    shares = {item: len(own & words) / max(len(own), len(words), 1) for item, own in texts.items()}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else None


def change_check(*rules: Rule) -> Callable[[Callable[[Diff], Iterable[Finding]]], Check]:
    """A check of each diff. A merge has several, and what any of its parents had already is not its doing."""

    def wrap(compare: Callable[[Diff], Iterable[Finding]]) -> Check:
        @wraps(compare)
        def run(ctx: RuleContext) -> Iterator[Finding]:
            first, *others = [diff.findings(compare) for diff in ctx.diffs] or [[]]
            places = [{(each.rule, each.span) for each in found} for found in others]
            return (each for each in first if all((each.rule, each.span) in found for found in places))

        return Check(rules, run)

    return wrap
