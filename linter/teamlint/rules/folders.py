"""Resources in folder form: links that teamai refuses, and a rule's other languages."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.layout import LINK_REFUSERS, is_linked_folder
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.frontmatter import find_block
from teamlint.team.layout import folder_contents, survey
from teamlint.team.replacements import without_language
from teamlint.wording import quote

REFUSED_LINK = Rule("refused-link", "fail", "structure", "A resource's folder is a symbolic link, or holds one.")
IGNORED_FRONTMATTER = Rule("ignored-frontmatter", "warn", "format", "A rule's translation has its own frontmatter.")

_COPY = "Replace it with a copy of what it stands for."


@check(REFUSED_LINK)
def links(ctx: RuleContext) -> Iterator[Finding]:
    tree, refused = ctx.team.tree, {}
    for kind in LINK_REFUSERS:
        effect = kind.clash if kind.is_held_whole else "nobody gets it"
        found = ((each.path, each.entry) for each in survey(tree, kind.folder, kind.marker))
        for path, entry in tree.below(kind.folder) if kind.nests else found:
            if entry is Entry.LINK and is_linked_folder(tree, path):
                refused[path] = f"the {kind.noun}'s folder is a symbolic link, so {effect}"
        # A suite's files are read only where a task names them.
        for folder in () if kind is kinds.SUITE else filter(None, (item.folder for item in ctx.team.items[kind])):
            message = f"a symbolic link makes the whole {kind.noun} folder invalid, so {effect}"
            refused |= dict.fromkeys(_links_in(ctx, folder), message)
    for shipped in (each.shipped for each in ctx.team.replacements if each.shipped.kind in LINK_REFUSERS):
        message = f"a symbolic link makes the whole folder invalid, so teamai keeps its own {quote(shipped.name)}"
        refused |= dict.fromkeys(_links_in(ctx, shipped.folder), message)
    return (REFUSED_LINK.at(Span(path), message, _COPY) for path, message in refused.items())


def _links_in(ctx: RuleContext, folder: str) -> list[str]:
    return [path for path, entry in folder_contents(ctx.team.tree, folder) if entry is Entry.LINK]


@check(IGNORED_FRONTMATTER)
def translations(ctx: RuleContext) -> Iterator[Finding]:
    tree, marker = ctx.team.tree, kinds.RULE.marker
    for path, entry in tree.below(kinds.RULE.folder):
        if entry is not Entry.FILE or "/RULE." not in path or path.count("/") < 2:
            continue
        base = without_language(path)
        is_translation = base != path and base.endswith(f"/{marker}") and base in tree.entries
        if is_translation and (block := find_block(text := tree.read(path).opening)):
            yield IGNORED_FRONTMATTER.at(
                Span(path, 0, len(text[: block.body].rstrip())),
                f"teamai ignores this frontmatter, and gives every language that of `{marker}`",
                f"Remove it. Keys such as `paths` belong in `{marker}`.",
            )
