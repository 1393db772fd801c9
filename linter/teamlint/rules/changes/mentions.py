"""The places where a team's texts name a skill, rule or agent."""

import re
from collections.abc import Iterator, Sequence

from teamlint import kinds
from teamlint.findings import Span
from teamlint.source.store import Entry
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.team.settings import CULTURE_FILE

_NOUNS = {kinds.SKILL: "skills?|技能", kinds.RULE: "rules?|规则|规范", kinds.AGENT: "(?:sub-?)?agents?|代理|智能体"}
# What happened once stays true, and code speaks of its own things.
_HISTORY = r"(?i)(?:\A|/)(?:change-?log|history|release-?notes)(?:\.\w+)?\Z|\Alearnings/"
_TEXTS = (".md", ".mdc", ".txt", ".yaml")
_REACH = 200


def mentions(team: Team, items: Sequence[Item]) -> Iterator[tuple[Item, Item | None, Span]]:
    """Each place that names one of these, with the resource that the place is part of."""
    by_word: dict[str, list[Item]] = {}
    for item in items:
        by_word.setdefault(item.name.rpartition("/")[2], []).append(item)
    if not by_word:
        return
    words = "|".join(map(re.escape, sorted(by_word, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", re.ASCII)
    others = [item for kind, own in team.items.items() if not kind.is_any_file for item in own]
    taken = {(item.kind, item.name) for item in others}
    owners = {item.folder or item.path: item for item in others if not item.kind.list_file or item.folder}
    folders = kinds.prefixes("instructions", "text")
    paths = [
        path
        for path, entry in team.tree.entries.items()
        if entry is Entry.FILE and (path == CULTURE_FILE or path.startswith(folders)) and path.endswith(_TEXTS)
    ]
    for file in team.tree.stream([path for path in paths if not re.search(_HISTORY, path)]):
        text = file.opening if file.has_any(*by_word) else ""
        for found in pattern.finditer(text):
            before = text[max(0, found.start() - _REACH) : found.start()]
            after = text[found.end() : found.end() + _REACH].partition("\n")[0]
            if file.path.endswith(".yaml") and re.match(r"\s*#(?![^\n]*`)", before.rpartition("\n")[2]):
                continue
            for item in by_word[found[0]]:
                is_shared = any((kind, item.name) in taken for kind in team.items if kind is not item.kind)
                if _names(item, before, found[0], after, is_shared=is_shared):
                    yield item, _owner(owners, file.path), Span(file.path, *found.span())
                    break


def _names(item: Item, lead: str, word: str, after: str, *, is_shared: bool) -> bool:
    """Whether the word means this item. `is_shared` says that a resource of another kind has the name too."""
    noun, before = _NOUNS[item.kind], lead.rpartition("\n")[2]
    token = re.search(r"[^\s`'\"(\[<]*\Z", before)
    if token and "://" in token[0]:
        return False
    if token and re.search(r"[\w.~}]/\Z", token[0]):  # the end of a path, or a folder on one
        is_own_file = item.kind is not kinds.SKILL and re.match(r"\.(?:md|yaml)\b", after) and "./" in token[0][:3]
        return f"{item.kind.folder}/" in token[0] or after.startswith(f"/{item.kind.marker}") or bool(is_own_file)
    if re.match(r"[./][A-Za-z0-9]", after):
        return after.startswith(f"/{item.kind.marker}") or (item.kind is kinds.RULE and after.startswith(".md"))
    marks = r"[\s`*\"'“”]*"
    if re.match(rf"(?ai){marks}(?:{noun})(?![a-z-])", after) or re.search(
        rf"(?ai)(?<![a-z-])(?:{noun})(?:_type)?\s*(?:[:=(：]\s*\[?(?:[\w\"' -]+,)*|(?=[`*\"'“])){marks}\Z", before
    ):
        return True
    if re.search(rf"(?m)^(?:{noun}):[ \t]*\r?\n(?:[ \t]*- [^\n]*\n)*[ \t]*- [\"']?\Z", lead):
        return True
    if is_shared:
        return False
    is_code = before.endswith("`") and after.startswith("`")
    if item.kind is kinds.SKILL and re.search(
        r"(?:\A|[\s`(])(?<!GET )(?<!PUT )(?<!POST )(?<!PATCH )(?<!DELETE )/\Z", before
    ):
        return True
    if item.kind is kinds.AGENT and (is_code or re.search(r"(?:\A|[\s`(])@\Z", before)):
        return True
    is_coined = re.search(r"[-_]", word) is not None
    is_marked = is_code or (before.endswith("**") and after.startswith("**"))
    is_introduced = re.search(rf"(?ai)(?<![a-z])(?:{noun})(?![a-z])", f"{before} {after}") is not None
    # A coined name may still be an ordinary compound, as in "a code-review tool", but hardly behind such a verb.
    is_called = re.search(r"(?i)\b(?:use|run|see|call|ask|follow|invoke|load|apply|to|with) \Z|[使调]用 ?\Z", before)
    return (is_coined and (is_marked or is_introduced or bool(is_called))) or (is_marked and is_introduced)


def _owner(owners: dict[str, Item], path: str) -> Item | None:
    while path and path not in owners:
        path = path.rpartition("/")[0]
    return owners.get(path)
