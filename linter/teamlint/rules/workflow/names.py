"""Aliases of workflows, and the names that teamai keeps for itself."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow.catalog import SKIPPED_WORKFLOW_FOLDER, WORKFLOW_ALIAS_CLASH
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team.items import Item
from teamlint.team.layout import Found, survey
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.team.workflows import BUILT_IN_FOLDERS, BUILT_INS, MARKER, SCORE, Workflow
from teamlint.wording import quote, suggestion


def alias_findings(ctx: RuleContext) -> Iterator[Finding]:
    earlier: dict[str, list[Workflow]] = {}
    for workflow in ctx.team.workflows:
        node = workflow.node["alias"]
        if not (alias := node.string):
            continue
        if alias in (workflow.name, SCORE):
            owner = "this workflow" if alias == workflow.name else "teamai's scoring workflow"
            yield WORKFLOW_ALIAS_CLASH.at(node.span, f"{quote(alias)} is the name of {owner}", "Remove the alias.")
            continue
        rivals: dict[Item, Node] = {
            each: each.node["name"] for each in ctx.resolver.definitions(kinds.WORKFLOW).get(alias, ())
        }
        rivals |= {each: each.node["alias"] for each in earlier.get(alias, [])[:10] if each.name != workflow.name}
        earlier.setdefault(alias, []).append(workflow)
        audience = ctx.resolver.audience(workflow)
        shared = {each: both for each in rivals if (both := audience & ctx.resolver.audience(each))}
        if harm := ctx.harm(shared.values(), review_fails=True):
            yield WORKFLOW_ALIAS_CLASH.at(
                node.span,
                f"{quote(alias)} already starts the workflow {quote(next(iter(shared)).name)}",
                "Choose another alias.",
                level=harm.level,
                contexts=harm.contexts,
                related=[Note(rivals[each].span if rivals[each] else each.span, "taken here") for each in shared],
            )


def folder_findings(ctx: RuleContext) -> Iterator[Finding]:
    for found in survey(ctx.team.tree, "workflows", MARKER):
        namespace = found.namespace or ""
        if found.name.startswith(".") or namespace.startswith(".") or namespace in ("runs", *BUILT_IN_FOLDERS):
            continue
        if found.entry is Entry.LINK:
            yield from _link(ctx, found)
        elif found.entry is Entry.FOLDER and not found.marker and found.name in BUILT_IN_FOLDERS:
            ctx.could_not_check(f"whether {found.path}, in a namespace, changes teamai's own workflow")
        elif found.marker and found.name.startswith(BUILT_IN_PREFIX) and found.name not in BUILT_INS:
            message = f"teamai skips a `{BUILT_IN_PREFIX}` folder that is not one of its own workflows"
            help = suggestion(found.name, BUILT_IN_FOLDERS, f"Rename it without `{BUILT_IN_PREFIX}`.")
            yield SKIPPED_WORKFLOW_FOLDER.at(Span(found.marker), message, help, level="warn")


def _link(ctx: RuleContext, found: Found) -> Iterator[Finding]:
    tree = ctx.team.tree
    path = tree.follow(found.path)
    if MARKER in tree.children(path):
        message = "teamai refuses a workflow folder that is a symbolic link"
        yield SKIPPED_WORKFLOW_FOLDER.at(Span(found.path), message, "Move the folder itself here.")
    elif path.startswith(("/", "..")) and not found.name.endswith(".yaml"):
        ctx.could_not_check(f"whether the link {found.path}, which leaves the team, leads to a workflow folder")
