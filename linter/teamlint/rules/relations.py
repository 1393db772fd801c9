"""The `related` frontmatter of rules and docs."""

import posixpath
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding
from teamlint.rules.context import RuleContext, Scan
from teamlint.rules.rule import Rule, check
from teamlint.source.tree import File
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document
from teamlint.team.markdown import open_relations, skill_submodules
from teamlint.wording import listed, quote, suggestion

INVALID_RELATION = Rule("invalid-relation", "fail", "relations", "A `related` entry has a shape that teamai refuses.")
DANGLING_RELATION = Rule("dangling-relation", "warn", "relations", "A `related` entry names nothing, or its own file.")

_TARGET_FOLDERS = {
    "MAPS_TO": ("teamwiki/",),
    "REFERENCES": ("rules/", "docs/", "learnings/", "skills/", "teamwiki/"),
    "SUPERSEDES": ("rules/", "docs/", "learnings/"),
    "CONFLICTS_WITH": ("rules/", "docs/", "learnings/"),
}


def _rules_and_docs(ctx: RuleContext) -> dict[str, None]:
    items = (*ctx.team.items[kinds.RULE], *ctx.team.items[kinds.DOC])
    return dict.fromkeys(item.path for item in items if item.path.endswith(".md"))


def _find_relations(file: File, _: None) -> list[Document]:
    return [document] if (document := open_relations(file)) else []


_RELATIONS = Scan(_find_relations, _rules_and_docs)


@check(INVALID_RELATION, DANGLING_RELATION, scans=[_RELATIONS])
def relations(ctx: RuleContext) -> Iterator[Finding]:
    items, declaring = ctx.team.items, [document for _, (document,) in ctx.scan(_RELATIONS)]
    if not declaring:
        return
    targets = {item.path for kind in (kinds.RULE, kinds.DOC, kinds.WIKI) for item in items[kind]}
    targets |= {skill.folder for skill in items[kinds.SKILL] if skill.folder}
    for document in declaring:
        if document.root:
            yield from _check_block(ctx, document.root["related"], targets)
        for fault in [] if document.root else document.faults[:1]:
            message = f"teamai ignores `related`, since the frontmatter does not parse: {fault.message}"
            yield INVALID_RELATION.at(fault.span, message, fault.help)


def _check_block(ctx: RuleContext, related: Node, targets: set[str]) -> Iterator[Finding]:
    if related.type not in ("mapping", "null", "missing"):
        help = "Put each path under a relation, as in `related: { REFERENCES: [docs/api.md] }`."
        yield INVALID_RELATION.at(related.key_span, "`related` is not a mapping, so teamai ignores it", help)
    for key, value in related.entries.items():
        relation = key.upper()
        if relation not in _TARGET_FOLDERS:
            help = suggestion(relation, _TARGET_FOLDERS, f"Use {listed(_TARGET_FOLDERS, 'or')}.")
            yield INVALID_RELATION.at(value.key_span, f"{quote(key)} is not a relation between resources", help)
            continue
        for target in value.items if value.type == "list" else [value]:
            if target.type == "string":
                yield from _check_target(ctx, relation, target, targets)
            else:
                message = f"{quote(key)} takes a path or a list of paths, so teamai ignores this"
                yield INVALID_RELATION.at(target.span, message, "Write a path such as `docs/api.md`.")


def _check_target(ctx: RuleContext, relation: str, written: Node, targets: set[str]) -> Iterator[Finding]:
    path = posixpath.normpath(written.text.replace("\\", "/"))
    if path.startswith("skills/"):
        path = path[:-9] if path.lower().endswith("/skill.md") else path
    elif not path.endswith(".md"):
        path += ".md"
    allowed = [
        folder for folder in _TARGET_FOLDERS[relation] if folder != "rules/" or _may_name_rule(relation, written)
    ]
    if path == written.path:
        yield DANGLING_RELATION.at(written.span, "the file names itself, so teamai ignores this", "Remove the entry.")
    elif not path.startswith(tuple(allowed)):
        message = f"{quote(relation)} cannot point at {quote(written.text)} from here, so teamai ignores it"
        help = f"Write a path from the team root that starts with {listed(allowed, 'or')}."
        yield INVALID_RELATION.at(written.span, message, help)
    elif path.startswith("learnings/"):
        if path not in ctx.team.tree.entries:
            ctx.could_not_check("the learnings that `related` names, which teamai keeps on a branch of their own")
    elif path not in targets and not any(f"{path}/".startswith(f"{s.path}/") for s in skill_submodules(ctx.team.tree)):
        help = suggestion(path, targets, "Correct the path, or remove the entry.")
        yield DANGLING_RELATION.at(written.span, f"there is no resource {quote(path)}, so teamai ignores this", help)


def _may_name_rule(relation: str, written: Node) -> bool:
    """Only a rule can supersede a rule."""
    return relation != "SUPERSEDES" or written.path.startswith("rules/")
