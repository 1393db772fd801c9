"""Aliases of workflows, and the names that teamai keeps for itself."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow.catalog import SKIPPED_WORKFLOW_FOLDER, UNSAFE_SCORING_WORKFLOW, WORKFLOW_ALIAS_CLASH
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team.items import Item
from teamlint.team.layout import Found, survey
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.team.workflows import BUILT_IN_FOLDERS, BUILT_INS, MARKER, SCORE, Workflow
from teamlint.wording import quote, suggestion

_JUDGING = (SCORE, "teamai-finished-sessions", "teamai-try-scorer")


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


def scoring_findings(ctx: RuleContext) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        if workflow.name in BUILT_INS:
            ctx.could_not_check(
                f"whether {workflow.path} keeps what teamai expects of its own {workflow.name}, "
                "which depends on each member's release"
            )
        if workflow.name == SCORE and workflow.node.entries:
            yield from _score_override(workflow.node)
        for step in workflow.steps:
            if step.callee in _JUDGING and "scorers" in step.node:
                message = f"{quote(step.callee)} judges work, and cannot itself be scored"
                help = "Remove `scorers`. To choose the judges, pass `with: { scorers: [name] }`."
                help = help if step.callee == SCORE else "Remove `scorers`."
                yield UNSAFE_SCORING_WORKFLOW.at(step.node["scorers"].key_span, message, help)
            if step.callee == SCORE and "timeout" not in step.node:
                message = f"the step runs `{SCORE}` with no `timeout`, so a judge that never answers holds up the run"
                help = "Add one, such as `timeout: 30m`."
                yield UNSAFE_SCORING_WORKFLOW.at(step.node["workflow"].span, message, help, level="warn")


def _score_override(node: Node) -> Iterator[Finding]:
    demands = [("private", "true", not node["private"] or node["private"].data is False)]
    demands.append(("invoke", "deny", node["invoke"].text in ("allow", "ask")))
    for key, wanted, is_broken in demands:
        if is_broken:
            span = node[key].span if node[key] else (node["name"] or node).key_span
            message = f"teamai refuses a replacement of `{SCORE}` without `{key}: {wanted}`"
            yield UNSAFE_SCORING_WORKFLOW.at(span, message, f"Write `{key}: {wanted}`.")


def folder_findings(ctx: RuleContext) -> Iterator[Finding]:
    overrides: dict[str, None] = {}
    for found in survey(ctx.team.tree, "workflows", MARKER):
        if found.namespace in BUILT_IN_FOLDERS:
            overrides[f"workflows/{found.namespace}"] = None
        elif found.name.startswith(".") or (found.namespace or "").startswith(".") or found.namespace == "runs":
            continue
        elif found.entry is Entry.LINK:
            yield from _link(ctx, found)
        elif found.entry is Entry.FOLDER and not found.marker and found.name in BUILT_IN_FOLDERS:
            overrides[found.path] = None
        elif found.marker and found.name.startswith(BUILT_IN_PREFIX) and found.name not in BUILT_INS:
            message = f"teamai skips a `{BUILT_IN_PREFIX}` folder that is not one of its own workflows"
            help = suggestion(found.name, BUILT_IN_FOLDERS, f"Rename it without `{BUILT_IN_PREFIX}`.")
            yield SKIPPED_WORKFLOW_FOLDER.at(Span(found.marker), message, help, level="warn")
    for folder in overrides:
        ctx.could_not_check(f"whether each file in {folder} replaces one of teamai's own, which depends on the release")


def _link(ctx: RuleContext, found: Found) -> Iterator[Finding]:
    tree = ctx.team.tree
    path = tree.follow(found.path)
    if MARKER in tree.children(path):
        message = "teamai refuses a workflow folder that is a symbolic link"
        yield SKIPPED_WORKFLOW_FOLDER.at(Span(found.path), message, "Move the folder itself here.")
    elif path.startswith(("/", "..")) and not found.name.endswith(".yaml"):
        ctx.could_not_check(f"whether the link {found.path}, which leaves the team, leads to a workflow folder")
