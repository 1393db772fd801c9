"""A skill's frontmatter, and its links as they are once teamai has installed each skill by itself."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple
from unicodedata import east_asian_width

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext, Scan
from teamlint.rules.files import (
    DOCUMENT_RULES,
    INVALID_FRONTMATTER,
    NAME_MISMATCH,
    document_findings,
    note_unparsed,
)
from teamlint.rules.layout import UNREAD_FILE
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.source.tree import File, Tree
from teamlint.syntax.markdown import Link, code_finder, language_finder, relative_links
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import validate
from teamlint.team.items import Item
from teamlint.team.layout import files_below, is_copied
from teamlint.team.markdown import is_readable, open_copied, skill_submodules
from teamlint.team.names import why_unsafe
from teamlint.wording import Suggestion, correction, counted, did_you_mean, quote, suggestion

INVALID_SKILL = Rule("invalid-skill", "warn", "format", "A skill's name or description is missing or out of bounds.")
BROKEN_SKILL_LINK = Rule("broken-skill-link", "warn", "format", "A link in a skill leads nowhere once installed.")
CROSS_SKILL_LINK = Rule("cross-skill-link", "info", "format", "A link works only for members who get another skill.")

_MISPLACED = r"(?m)\A\W*---|^description:"  # frontmatter that was meant, and is lost
_SHORTEST_DESCRIPTION = 15
_LONGEST_DESCRIPTION = 1024


def _check_skill(file: File, _: None) -> Iterator[Finding]:
    if is_readable(file):
        document = open_copied(file, kinds.SKILL)
        yield from (_if_repaired(finding, file) for finding in document_findings(document))
        if frontmatter := document.root:
            yield from _check_shape(file.path.split("/")[-2], frontmatter)
            yield from _check_description(frontmatter["description"])


def _if_repaired(finding: Finding, file: File) -> Finding:
    """Pull gives a skill that has only prose a name and a description."""
    if finding.rule != INVALID_FRONTMATTER.id or not file.opening.strip() or re.search(_MISPLACED, file.opening):
        return finding
    message = "the file has no frontmatter, so teamai takes its heading or first line for the description"
    return finding._replace(level="warn", review_fails=True, message=message)


_SKILLS = Scan(_check_skill, lambda ctx: {path: None for path, kind in ctx.team.copied.items() if kind is kinds.SKILL})


@check(INVALID_SKILL, NAME_MISMATCH, *DOCUMENT_RULES, scans=[_SKILLS])
def skills(ctx: RuleContext) -> Iterator[Finding]:
    for submodule in skill_submodules(ctx.team.tree):
        ctx.could_not_check(f"the skills in the submodule {submodule.path}")
    found = {file.path: findings for file, findings in ctx.scan(_SKILLS)}
    note_unparsed(ctx, [path for path in ctx.team.copied if path in found], "the skill's name and description")
    return (finding for findings in found.values() for finding in findings)


def _check_shape(folder: str, frontmatter: Node) -> Iterator[Finding]:
    name = frontmatter["name"]
    mismatched = bool(name.string and name.text.strip() and name.text != folder)
    if mismatched:
        message = f"the skill is named {quote(name.text)}, but its folder says {quote(folder)}"
        help = f"Write {quote(f'name: {folder}')}, or rename the folder."
        yield NAME_MISMATCH.at(name.span, message, correction(help, name.text, folder), level="warn", review_fails=True)
    name_is_reported = mismatched or why_unsafe(folder)
    for fault in validate(frontmatter, "skill"):
        if not (name_is_reported and fault.span == name.span and fault.without_value):
            yield INVALID_SKILL.at(
                fault.span, fault.message, fault.help, fix=fault.fix and fault.fix._replace(safe=False)
            )


def _check_description(description: Node) -> Iterator[Finding]:
    if description.string is None:
        return
    text = description.text.strip()
    length = len(text)
    # A Chinese, Japanese or Korean letter says at least as much as two Latin ones.
    doubled = sum(char.isalpha() and east_asian_width(char) == "W" for char in text[:_SHORTEST_DESCRIPTION])
    if length + doubled < _SHORTEST_DESCRIPTION:
        state = f"has only {counted(length, 'character')}" if length else "is blank"
        message = f"the description {state}, so a model cannot tell when to use the skill"
        least = f"{_SHORTEST_DESCRIPTION} characters"
        least += ", where a Chinese, Japanese or Korean one counts as two" if doubled else ""
        help = f"Say what the skill does and when to use it, in at least {least}."
        yield INVALID_SKILL.at(description.span, message, help)
    elif length > _LONGEST_DESCRIPTION:
        message = f"the description has {length:,} characters, and tools accept at most {_LONGEST_DESCRIPTION:,}"
        yield INVALID_SKILL.at(description.key_span, message, "Move the details into the skill's text.")


_PLACEHOLDER = r"(?i)[{$<*|^…]|\.\.\.|(?:\A|/)(?:path[/_-]to[/_-]|your[_-]|x{3,}\b|filename\.|路径/|文件名\.)"
# Any other word without a `.` or a `/` is taken for a placeholder, an argument or a part of a pattern.
_USUAL_NAMES = (
    *("license", "licence", "notice", "readme", "changelog", "makefile", "dockerfile"),
    *("references", "reference", "scripts", "assets", "examples", "templates", "docs"),
)
_OWN_FOLDERS = ("references", "scripts", "assets", "./references", "References", "Scripts", "Assets")
_NAMED_FILE = r"(?<![\[`])`(?:\./)?((?:[Rr]eferences|[Ss]cripts|[Aa]ssets)/[\w./-]*\w\.[A-Za-z]\w*)(?:#[^`\s]*)?`(?!\])"
# The line speaks of a file that some skill might have, or that is yet to be written.
_SUPPOSED = (
    r"(?i)\be\.g\.|/(?:example|foo|my)[.-]|\b(?:for example|example:|examples\**:|such as|would|could|like `"
    r"|creat(?:e|ing)\b|generat|sav(?:e|ed|ing)\b"
    r"|(?:keep|store|put|record) (?:[\w-]+ ){1,4}(?:in|under) `"
    r"|writ(?:e|ing|ten) (?:\w+ ){0,3}to|if (?:it |one |that file )?(?:exists|is present|present|available)|optional)"
    r"|例如|比如|如 ?`|创建|新建|生成|写入|保存|如果?存在|若存在"
)
# Comparing names is slow, and a skill that lacks this many files does not suffer from typos.
_MOST_SUGGESTIONS = 50


class _Problem(NamedTuple):
    rule: Rule
    effect: str  # to follow the link's target
    help: str
    symlink: str | None = None
    missing: str | None = None  # the path from the team root


class _Layout:
    """Where the skills and their files lie, which is all that a link depends on besides its own file."""

    def __init__(self, ctx: RuleContext) -> None:
        self.tree = ctx.team.tree  # for its paths only
        self.skills = ctx.resolver.definitions(kinds.SKILL)
        self.owners = {
            path: skill for skill in ctx.team.items[kinds.SKILL] for path, _ in self.tree.below(skill.folder or "")
        }

    @cached_property
    def in_lower_case(self) -> set[str]:
        return set(map(str.lower, self.owners))

    @cached_property
    def inner_paths(self) -> set[str]:
        """Those of all skills' files, each from its own skill."""
        return {path[len(skill.folder or "") + 1 :] for path, skill in self.owners.items()}

    def __repr__(self) -> str:
        entries = self.tree.entries
        return repr((list(entries), {path: entry for path, entry in entries.items() if entry is not Entry.FILE}))


def _markdown_files(ctx: RuleContext) -> dict[str, _Layout]:
    layout = ctx.files_of(_Layout)
    return {
        path: layout
        for path in layout.owners
        if path.lower().endswith((".md", ".markdown")) and layout.tree.entries[path] is Entry.FILE and is_copied(path)
    }


def _find_links(file: File, layout: _Layout) -> Iterator[tuple[Link, _Problem]]:
    """The first link to each target that has a problem."""
    path, text = file.path, file.opening
    suspects = [(link, problem) for link in relative_links(text) if (problem := _problem(layout, path, link.target))]
    is_code = code_finder(text) if suspects else bool
    reported = set()
    for link, problem in suspects:
        if not (link.target in reported or is_code(link.start) or _is_placeholder(layout.tree, path, link.target)):
            reported.add(link.target)
            yield link, problem
    for link, problem in (
        _named_files(layout, path, text) if file.has_any(*(f"`{each}/" for each in _OWN_FOLDERS)) else ()
    ):
        if link.target not in reported:
            reported.add(link.target)
            yield link, problem


def _problem(layout: _Layout, source: str, target: str) -> _Problem | None:
    """A model reads a path from the file or from the skill's root, whichever leads somewhere."""
    if not (problem := _follow(layout, source, target)) or problem.rule is not BROKEN_SKILL_LINK:
        return problem
    from_root = _follow(layout, layout.owners[source].path, target)
    return problem if from_root and from_root.rule is BROKEN_SKILL_LINK else from_root


def _named_files(layout: _Layout, source: str, text: str) -> Iterator[tuple[Link, _Problem]]:
    """Files of the skill that its prose names in backticks, and that it lacks."""
    home, language = layout.owners[source].folder, cache(lambda: language_finder(text))
    for named in re.finditer(_NAMED_FILE, text):
        target = named[1]
        problem = _problem(layout, source, target)
        if (
            not (problem and problem.missing)
            or re.search(_PLACEHOLDER, target)
            or language()(named.start()) is not None
        ):
            continue
        in_any_case = f"{home}/{target}".lower() in layout.in_lower_case
        line = _with_lead_in(text, named.start())
        # The other folders are as often those of the user's project, and another skill may have the file.
        is_own = (
            target.startswith("references/") and target not in layout.inner_paths and not re.search(_SUPPOSED, line)
        )
        if in_any_case or is_own:
            yield Link(target, *named.span(1)), problem


_LINKS = Scan(_find_links, _markdown_files)


@check(BROKEN_SKILL_LINK, CROSS_SKILL_LINK, UNREAD_FILE, scans=[_LINKS])
def skill_links(ctx: RuleContext) -> Iterator[Finding]:
    tree, owners = ctx.team.tree, ctx.files_of(_Layout).owners
    symlinks = {path for path in owners if tree.entries[path] is Entry.LINK}
    suggestions = 0
    for file, found in sorted(ctx.scan(_LINKS), key=lambda each: each[0].path):
        for link, problem in found:
            symlinks.discard(problem.symlink or "")
            help = problem.help
            if problem.missing and (suggestions := suggestions + 1) <= _MOST_SUGGESTIONS:
                help = _nearest_file(tree, owners[file.path], file.path, problem.missing, help)
            yield problem.rule.at(Span(file.path, link.start, link.end), f"{quote(link.target)} {problem.effect}", help)
    for path in filter(is_copied, symlinks):
        message = "teamai does not copy a symbolic link with its skill, so members lack this"
        yield UNREAD_FILE.at(Span(path), message, "Replace it with a copy of what it stands for.")


def _with_lead_in(text: str, offset: int) -> str:
    """The line at an offset. For an item of a list, also the line that opens the list."""
    *above, line = text[max(0, offset - 1000) : offset].split("\n")
    item = re.compile(r"\s*[-*] ").match
    lead_in = next((each for each in reversed(above) if each.strip() and not item(each)), "") if item(line) else ""
    return f"{lead_in} {line}" + text[offset : offset + 200].partition("\n")[0]


def _is_placeholder(tree: Tree, source: str, target: str) -> bool:
    first = target.partition("/")[0]
    if (
        "." not in target
        and "/" in target.rstrip("/")
        and first not in (*_USUAL_NAMES, *tree.children(posixpath.dirname(source)))
    ):
        return True  # such as `wiki/runbook`, in a template
    if "." in target or "/" in target:
        return re.search(_PLACEHOLDER, target) is not None
    siblings = (name.lower().partition(".")[0] for name in tree.children(posixpath.dirname(source)))
    return target.lower() not in (*_USUAL_NAMES, *siblings)


def _follow(layout: _Layout, source: str, target: str) -> _Problem | None:
    tree, skill = layout.tree, layout.owners[source]
    home = skill.folder or ""
    inside = posixpath.normpath(posixpath.join(posixpath.dirname(source[len(home) + 1 :]), target))
    first, _, rest = inside.partition("/")
    if first != "..":
        return _arrive(tree, home, inside, target)
    name, _, inside = rest.removeprefix("../skills/").partition("/")  # as every tool calls their folder
    if name == skill.name:
        return _arrive(tree, home, inside, target)
    if others := layout.skills.get(name):
        problems = [_arrive(tree, other.folder or "", inside, target) for other in others]
        if all(problems):
            return problems[0]
        help = "Keep both skills in one namespace, or copy the file into this skill."
        return _Problem(CROSS_SKILL_LINK, f"works only for members who also get the skill {quote(name)}", help)
    if name != ".." and any(each.name == name or not each.namespace for each in skill_submodules(tree)):
        return None
    help = "Move the file into the skill. Skills are installed side by side, so another one is `../<name>/`."
    return _Problem(BROKEN_SKILL_LINK, "leaves the skill, so it leads nowhere on members' machines", help)


def _arrive(tree: Tree, home: str, inside: str, target: str) -> _Problem | None:
    path = home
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


def _nearest_file(tree: Tree, skill: Item, source: str, missing: str, otherwise: str) -> str:
    folder = posixpath.dirname(source)

    def from_source(path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{folder}")

    files = [from_source(path) for path in files_below(tree, skill.folder or "") if path != source]
    moved = [path for path in files if posixpath.basename(path).lower() == posixpath.basename(missing).lower()]
    help = (
        did_you_mean(from_source(missing), moved[0])
        if len(moved) == 1
        else suggestion(from_source(missing), files, otherwise)
    )
    # Written as it stands, such a name would end the link, and with it the finding.
    return str(help) if isinstance(help, Suggestion) and re.search(r"[\s()<>#?%`]", help.meant) else help
