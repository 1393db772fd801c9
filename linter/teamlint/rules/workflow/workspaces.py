"""What a step's own keys settle about its workspace and what it delivers."""

import posixpath
import re
from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.workflow.catalog import INEFFECTIVE_ROLE, INVALID_DELIVERY, INVALID_WORKSPACE
from teamlint.syntax.expressions import scan
from teamlint.syntax.schema import load_schema
from teamlint.team.workflows import ACTIONS, Step, reference
from teamlint.wording import listed, quote

_CONFINED_KEYS = {
    *(*ACTIONS, "workspace", "id", "needs", "if", "with", "model", "output"),
    *("end", "loop", "break", "timeout", "requires", "continue_on_failure"),
}
_KINDS_BY_WORKSPACE = {"team": ("command", "prompt"), "confined": ("prompt",)}
_PUBLISHED_BRANCHES = ("teamai-reports", "teamai-learnings")


def is_teamless_clone(step: Step) -> bool:
    return step.node["workspace"]["clone"]["team"]["treatment"].text == "none"


def workspace_findings(step: Step) -> Iterator[Finding]:
    if step.kind in (None, "none") or step.flow.is_finally:
        return
    if step.workspace not in (None, "?"):
        yield from _workspace(step)
    if "deliver" in step.node and step.kind != "answer" and step.workspace not in ("?", "confined"):
        yield from _delivery(step)
    for entry in step.node["writes"].strings:
        path = posixpath.normpath(entry.text.replace("\\", "/"))
        escapes = not entry.text.strip() or re.match(r"/|[A-Za-z]:/|\.\.(?:/|\Z)", path)
        if escapes and not any(braces.is_template for braces in scan(entry.text, has_item=False)):
            message = f"{quote(entry.text)} is not a path inside the checkout"
            yield INVALID_WORKSPACE.at(entry.span, message, "Write a relative path, such as `docs/`.")


def _workspace(step: Step) -> Iterator[Finding]:
    node, form = step.node, step.workspace or ""
    kinds = _KINDS_BY_WORKSPACE.get(form, ())
    if step.kind == "answer" and form != "new":
        message = "the only workspace of an answer step is `new`"
        yield INVALID_WORKSPACE.at(node["workspace"].span, message, "Remove it, or write `workspace: new`.")
    elif kinds and step.kind not in kinds:
        message = f"a {step.kind} step cannot run in a `{form}` workspace"
        yield INVALID_WORKSPACE.at(node["workspace"][form].key_span, message, f"Set it on a {' or '.join(kinds)} step.")
    elif form == "team":
        for key in ("for_each", "scorers", "role") if step.kind == "prompt" else ("for_each",):
            if key in node:
                rule = INEFFECTIVE_ROLE if key == "role" else INVALID_WORKSPACE
                yield rule.at(node[key].key_span, f"a step in the team's repo cannot have `{key}`", "Remove it.")
    elif form == "confined":
        known = load_schema("workflow")["definitions"]["step"]["properties"].keys() - {"env", "writes", "choose"}
        barred = [value for key, value in node.entries.items() if key in known and key not in _CONFINED_KEYS]
        for value in [*barred, *([node["requires"]["env"]] if node["requires"]["env"].items else [])]:
            message = f"a confined step cannot have {quote(value.key.text if value.key else '')}"
            yield INVALID_WORKSPACE.at(value.key_span, message, "Remove it, or choose another workspace.")
    elif is_teamless_clone(step) and "role" in node and step.kind in ("prompt", "workflow"):
        message = "a clone with `treatment: none` gets nothing from the team, so it has no role"
        yield INEFFECTIVE_ROLE.at(node["role"].span, message, "Remove `role`.")


def _delivery(step: Step) -> Iterator[Finding]:
    deliver, workspace = step.node["deliver"], step.workspace
    if reference(deliver) == "publish":
        if step.node["workspace"]["team"]["branch"].text not in _PUBLISHED_BRANCHES:
            message = f"a step can publish only from the team's branch {listed(_PUBLISHED_BRANCHES, 'or')}"
            yield INVALID_DELIVERY.at(deliver.span, message, "Add `workspace: { team: { branch: teamai-reports } }`.")
    elif reference(deliver) == "pr":
        help = "Give the step `workspace: new`."
        if workspace == "read-only" or (workspace is None and step.kind == "command"):
            yield INVALID_DELIVERY.at(deliver.span, "the step is read-only, so it has no change to deliver", help)
        elif step.kind == "workflow" and workspace not in ("new", "team") and "for_each" not in step.node:
            message = "the step has no branch of its own to deliver, so teamai refuses to start the workflow"
            yield INVALID_DELIVERY.at(deliver.span, message, help)
