"""The places where a team's prose names something."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from teamlint import kinds
from teamlint.findings import Span
from teamlint.source.roots import BASELINE_FILE
from teamlint.source.store import Entry
from teamlint.team.calibration import is_in_case
from teamlint.team.items import Item
from teamlint.team.layout import is_generated
from teamlint.team.model import Team
from teamlint.team.settings import CULTURE_FILE

if TYPE_CHECKING:  # a commit hook may need `mentions`, and never the index
    from teamlint.references.index import Index

_NOUNS = {
    "skill": "skills?|技能",
    "rule": "rules?|规则|规范",
    "agent": "(?:sub-?)?agents?|代理|智能体",
    "scorer": "scorers?|rubrics?|评分",
    "alias": "alias(?:es)?|models?|别名|模型",
    "workflow": "workflows?|工作流",
    "role": "roles?|角色",
    "project": "projects?|项目",
    "namespace": "namespaces?|命名空间",
}
# What happened once stays true, and code speaks of its own things.
_HISTORY = r"(?i)(?:\A|/)(?:change-?log|history|release-?notes)(?:\.\w+)?\Z|\Alearnings/"
_TEXTS = (".md", ".mdc", ".txt", ".yaml")
_REACH = 200


def whole_words(names: Iterable[str]) -> re.Pattern[str]:
    """Finds these names where they are no part of a longer one. Chinese text may touch them."""
    words = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", re.ASCII)


def mentions(team: Team, items: Sequence[Item]) -> Iterator[tuple[Item, Item | None, Span]]:
    """Each place that names one of these, with the resource that the place is part of."""
    by_word: dict[str, list[Item]] = {}
    for item in items:
        by_word.setdefault(item.name.rpartition("/")[2], []).append(item)
    if not by_word:
        return
    pattern = whole_words(by_word)
    others = [item for kind, own in team.items.items() if not kind.is_any_file for item in own]
    taken = {(item.kind, item.name) for item in others}
    folders = kinds.prefixes("instructions", "text")
    paths = [
        path
        for path, entry in team.tree.entries.items()
        if entry is Entry.FILE and (path == CULTURE_FILE or path.startswith(folders)) and path.endswith(_TEXTS)
    ]
    for file in team.tree.stream([path for path in paths if not _is_history(team, path)]):
        text = file.opening if file.has_any(*by_word) else ""
        for found in pattern.finditer(text):
            before = text[max(0, found.start() - _REACH) : found.start()]
            after = text[found.end() : found.end() + _REACH].partition("\n")[0]
            if file.path.endswith(".yaml") and re.match(r"\s*#(?![^\n]*`)", before.rpartition("\n")[2]):
                continue
            for item in by_word[found[0]]:
                is_shared = any((kind, item.name) in taken for kind in team.items if kind is not item.kind)
                if _names(item, before, found[0], after, is_shared=is_shared):
                    yield item, team.owner_of(file.path), Span(file.path, *found.span())
                    break


def _is_history(team: Team, path: str) -> bool:
    """An agent or a workflow may be named `changelog` too."""
    owner = team.owner_of(path)
    return re.search(_HISTORY, path) is not None and not (owner and owner.path == path)


def _names(item: Item, lead: str, word: str, after: str, *, is_shared: bool) -> bool:
    """Whether the word means this item. `is_shared` says that a resource of another kind has the name too."""
    noun, before = _NOUNS[item.kind.id], lead.rpartition("\n")[2]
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


class Mention(NamedTuple):
    """A name that is written where nothing resolves it."""

    span: Span
    is_likely: bool  # else it may well be an ordinary word


def mentions_of(index: "Index", kind: str, name: str) -> list[Mention]:
    """The places that have the name as a word, and that are no reference, to this or to anything else.

    A person reads these, so unlike `mentions` it leaves nothing out for being doubtful.
    """
    team, tree = index.team, index.team.tree
    word = whole_words([name])
    links = {tree.follow(path): path for path, entry in tree.entries.items() if entry is Entry.LINK}
    paths = [
        path
        for path, entry in tree.entries.items()
        if entry is Entry.FILE and not (path == BASELINE_FILE or is_generated(path) or is_in_case(path))
    ]
    found = []
    for file in tree.stream(sorted(paths)):
        text = file.opening if name.encode("utf-8", "surrogateescape") in file.data else ""
        for start, end in map(re.Match.span, word.finditer(text)):
            uses = (each for path in (file.path, links.get(file.path, file.path)) for each in index.uses_in(path))
            if not any(each.name == name and (each.span.start or 0) <= start < (each.span.end or 0) for each in uses):
                before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
                after = text[end : end + _REACH].partition("\n")[0]
                is_likely = _is_set_apart(kind, before, name, after) and not _is_history(team, file.path)
                found.append(Mention(Span(file.path, start, end), is_likely))
    return found


def _is_set_apart(kind: str, before: str, name: str, after: str) -> bool:
    """Whether a word is coined, marked up, part of a path, a value of its own, or on a line with its kind."""
    return bool(
        re.search(r"[-_\d]", name)
        or re.search(r"[`*\"'“「/@]\Z", before)
        or re.match(r"[`/]|\.(?:md|yaml)\b", after)
        or (re.search(r"(?:[-:,] |[\[(=])\Z", before) and re.match(r"[,\])]|\s*(?:[#}]|\Z)", after))
        or re.search(rf"(?ai)(?<![a-z])(?:{_NOUNS[kind]})(?![a-z])", f"{before} {after}")
    )
