"""A skill's frontmatter, and its links as they are once teamai has installed each skill by itself."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import INVALID_ENCODING, INVALID_FRONTMATTER, INVALID_YAML, NAME_MISMATCH
from teamlint.rules.layout import UNREAD_FILE
from teamlint.rules.rule import Rule, check
from teamlint.rules.unparsed import note_unparsed
from teamlint.source.store import Entry
from teamlint.syntax.markdown import code_finder, relative_links
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import validate
from teamlint.team.items import Item
from teamlint.team.layout import files_below, is_copied
from teamlint.team.markdown import open_skill, read_texts, readable, skill_submodules
from teamlint.team.names import why_unsafe
from teamlint.wording import counted, quote, suggestion

INVALID_SKILL = Rule("invalid-skill", "warn", "format", "A skill's name or description is missing or out of bounds.")
BROKEN_SKILL_LINK = Rule("broken-skill-link", "warn", "format", "A link in a skill leads nowhere once installed.")
CROSS_SKILL_LINK = Rule("cross-skill-link", "info", "format", "A link works only for members who get another skill.")

_SHORTEST_DESCRIPTION = 15
_LONGEST_DESCRIPTION = 1024


@check(INVALID_SKILL, NAME_MISMATCH, INVALID_YAML, INVALID_FRONTMATTER, INVALID_ENCODING)
def skills(ctx: RuleContext) -> Iterator[Finding]:
    team = ctx.team
    for submodule in skill_submodules(team.tree):
        ctx.could_not_check(f"the skills in the submodule {submodule.path}")
    documents = {skill: open_skill(team.documents, skill) for skill in readable(team.tree, team.items[kinds.SKILL])}
    loss = "a tool that reads YAML strictly gets no name or description, and does not offer the skill"
    note_unparsed(ctx, documents.values(), loss=loss, unchecked="the skill's name and description")
    for skill, document in documents.items():
        if frontmatter := document.root:
            yield from _check_shape(skill, frontmatter)
            yield from _check_description(frontmatter["description"])


def _check_shape(skill: Item, frontmatter: Node) -> Iterator[Finding]:
    name = frontmatter["name"]
    mismatched = bool(name.string and name.text.strip() and name.text != skill.name)
    if mismatched:
        message = f"the skill is named {quote(name.text)}, but its folder says {quote(skill.name)}"
        yield NAME_MISMATCH.at(name.span, message, f"Write {quote(f'name: {skill.name}')}, or rename the folder.")
    name_is_reported = mismatched or why_unsafe(skill.name)
    for fault in validate(frontmatter, "skill"):
        if not (name_is_reported and fault.span == name.span and fault.without_value):
            yield INVALID_SKILL.at(fault.span, fault.message, fault.help)


def _check_description(description: Node) -> Iterator[Finding]:
    if description.string is None:
        return
    length = len(description.text.strip())
    if length < _SHORTEST_DESCRIPTION:
        state = f"has only {counted(length, 'character')}" if length else "is blank"
        message = f"the description {state}, so a model cannot tell when to use the skill"
        help = f"Say what the skill does and when to use it, in at least {_SHORTEST_DESCRIPTION} characters."
        yield INVALID_SKILL.at(description.span, message, help)
    elif length > _LONGEST_DESCRIPTION:
        message = f"the description has {length:,} characters, and tools accept at most {_LONGEST_DESCRIPTION:,}"
        yield INVALID_SKILL.at(description.key_span, message, "Move the details into the skill's text.")


_PLACEHOLDER = r"(?i)[{$<*|^…]|\.\.\.|(?:\A|/)(?:path[/_-]to[/_-]|your[_-]|x{3,}\b|路径/|文件名\.)"
# Any other word without a `.` or a `/` is taken for a placeholder, an argument or a part of a pattern.
_USUAL_NAMES = (
    *("license", "licence", "notice", "readme", "changelog", "makefile", "dockerfile"),
    *("references", "reference", "scripts", "assets", "examples", "templates", "docs"),
)
# Comparing names is slow, and a skill that lacks this many files does not suffer from typos.
_MOST_SUGGESTIONS = 50


class _Problem(NamedTuple):
    rule: Rule
    effect: str  # to follow the link's target
    help: str
    symlink: str | None = None
    missing: str | None = None  # the path from the team root


@check(BROKEN_SKILL_LINK, CROSS_SKILL_LINK, UNREAD_FILE)
def skill_links(ctx: RuleContext) -> Iterator[Finding]:
    tree = ctx.team.tree
    contents = {skill: list(tree.below(skill.folder)) for skill in ctx.team.items[kinds.SKILL] if skill.folder}
    owners = {
        path: skill
        for skill, entries in contents.items()
        for path, entry in entries
        if entry is Entry.FILE and path.lower().endswith((".md", ".markdown")) and is_copied(path)
    }
    symlinks = {path for entries in contents.values() for path, entry in entries if entry is Entry.LINK}
    suggestions = 0
    for path, text in read_texts(tree, list(owners)):
        skill = owners[path]
        suspects = [
            (link, problem) for link in relative_links(text) if (problem := _follow(ctx, skill, path, link.target))
        ]
        is_code = code_finder(text) if suspects else bool
        reported = set()
        for link, problem in suspects:
            if link.target in reported or is_code(link.start) or _is_placeholder(ctx, path, link.target):
                continue
            reported.add(link.target)
            symlinks.discard(problem.symlink or "")
            help = problem.help
            if problem.missing and (suggestions := suggestions + 1) <= _MOST_SUGGESTIONS:
                help = _nearest_file(ctx, skill, path, problem.missing, help)
            yield problem.rule.at(Span(path, link.start, link.end), f"{quote(link.target)} {problem.effect}", help)
    for path in filter(is_copied, symlinks):
        message = "teamai does not copy a symbolic link with its skill, so members lack this"
        yield UNREAD_FILE.at(Span(path), message, "Replace it with a copy of what it stands for.")


def _is_placeholder(ctx: RuleContext, source: str, target: str) -> bool:
    if "." in target or "/" in target:
        return re.search(_PLACEHOLDER, target) is not None
    siblings = (name.lower().partition(".")[0] for name in ctx.team.tree.children(posixpath.dirname(source)))
    return target.lower() not in (*_USUAL_NAMES, *siblings)


def _follow(ctx: RuleContext, skill: Item, source: str, target: str) -> _Problem | None:
    home = skill.folder or ""
    inside = posixpath.normpath(posixpath.join(posixpath.dirname(source[len(home) + 1 :]), target))
    first, _, rest = inside.partition("/")
    if first != "..":
        return _arrive(ctx, home, inside, target)
    name, _, inside = rest.partition("/")
    if name == skill.name:
        return _arrive(ctx, home, inside, target)
    if others := ctx.resolver.definitions(kinds.SKILL).get(name):
        problems = [_arrive(ctx, other.folder or "", inside, target) for other in others]
        if all(problems):
            return problems[0]
        help = "Keep both skills in one namespace, or copy the file into this skill."
        return _Problem(CROSS_SKILL_LINK, f"works only for members who also get the skill {quote(name)}", help)
    if name != ".." and any(each.name == name or not each.namespace for each in skill_submodules(ctx.team.tree)):
        return None
    help = "Move the file into the skill. Skills are installed side by side, so another one is `../<name>/`."
    return _Problem(BROKEN_SKILL_LINK, "leaves the skill, so it leads nowhere on members' machines", help)


def _arrive(ctx: RuleContext, home: str, inside: str, target: str) -> _Problem | None:
    tree, path = ctx.team.tree, home
    for part in inside.split("/") if inside not in ("", ".") else ():
        path = f"{path}/{part}"
        entry = tree.entry(path)
        if entry is Entry.SUBMODULE:
            return None
        if entry is Entry.LINK:
            help = "Replace the symbolic link with a copy of what it stands for."
            return _Problem(BROKEN_SKILL_LINK, "leads to a symbolic link, which teamai does not copy", help, path)
        if entry is None:
            help = "Add the file, or correct the link. Case matters."
            return _Problem(BROKEN_SKILL_LINK, f"is not in {quote(home + '/')}", help, missing=f"{home}/{inside}")
    if not is_copied(path):
        return _Problem(BROKEN_SKILL_LINK, "has a name that teamai does not copy", "Link to another file.")
    if target.endswith("/") and tree.entry(path) is not Entry.FOLDER:
        return _Problem(BROKEN_SKILL_LINK, "is a file, not a folder", "Remove the last `/`.")
    return None


def _nearest_file(ctx: RuleContext, skill: Item, source: str, missing: str, otherwise: str) -> str:
    folder = posixpath.dirname(source)

    def from_source(path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{folder}")

    files = [from_source(path) for path in files_below(ctx.team.tree, skill.folder or "") if path != source]
    moved = [path for path in files if posixpath.basename(path).lower() == posixpath.basename(missing).lower()]
    return f"Did you mean {quote(moved[0])}?" if len(moved) == 1 else suggestion(from_source(missing), files, otherwise)
