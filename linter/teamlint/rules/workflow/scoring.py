"""Running or replacing teamai's own workflows, of which those that judge have a contract."""

import re
from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.context import RuleContext
from teamlint.rules.workflow.catalog import UNSAFE_SCORING_WORKFLOW
from teamlint.syntax.nodes import Node
from teamlint.team.workflows import BUILT_INS, SCORE, Step, Workflow
from teamlint.wording import listed, quote

_JUDGING = (SCORE, "teamai-finished-sessions", "teamai-try-scorer")
_KEPT_STEPS = ("score.evidence", "score.label", "score.write", "score.settle")
_LATER_KEPT_STEPS = ("plan", "score.judge", "score.publish")
_START_OVER = "Start from teamai's own file."
_JUDGE_READS = ("steps.evidence.outputs.rubric", "steps.evidence.outputs.schema")


def scoring_findings(ctx: RuleContext) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        if workflow.name in BUILT_INS:
            ctx.could_not_check(
                f"whether {workflow.path} keeps what teamai expects of its own {workflow.name}, "
                "which depends on each member's release"
            )
        if workflow.name == SCORE and workflow.node.entries:
            yield from _score_override(workflow.node)
            yield from _score_steps(ctx, workflow) if ctx.team.documents[workflow.path].is_valid else ()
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


def _score_steps(ctx: RuleContext, workflow: Workflow) -> Iterator[Finding]:
    """What every release refuses fails. Each also compares the steps with its own, which is not checked."""
    refusal = f"teamai refuses a replacement of `{SCORE}`"
    paths, steps = {step.path for step in workflow.steps}, workflow.node["steps"].key_span
    kept = [*_KEPT_STEPS, *["score.check"] * any(scorer.node["check"] for scorer in ctx.team.scorers.items)]
    if missing := [path for path in kept if path not in paths]:
        message = f"{refusal} that lacks {listed(missing)} among its steps"
        yield UNSAFE_SCORING_WORKFLOW.at(steps, message, _START_OVER)
        return
    later = f"newer releases refuse a replacement of `{SCORE}`"
    if missing := [path for path in _LATER_KEPT_STEPS if path not in paths]:
        message = f"{later} that lacks {listed(missing)} among its steps"
        yield UNSAFE_SCORING_WORKFLOW.at(steps, message, _START_OVER, level="warn")
    if setup := workflow.node["setup"]:
        yield UNSAFE_SCORING_WORKFLOW.at(setup.key_span, f"{later} that has `setup`", "Remove it.", level="warn")
    for step in workflow.steps:
        for node, what, help in _score_step_faults(step):
            yield UNSAFE_SCORING_WORKFLOW.at(node.key_span, f"{refusal} {what}", help)


def _score_step_faults(step: Step) -> Iterator[tuple[Node, str, str]]:
    node = step.node
    if step.kind == "command" and not node["command"].text.strip().startswith("teamai score "):
        yield node["command"], "that runs another command than `teamai score`", "Run only the commands that it ships."
    if step.kind == "workflow" and not (step.path == "score" and step.inline):
        yield node["workflow"], "that runs a workflow outside the step `score`", "Remove the step."
    if step.kind != "prompt":
        return
    prompt, folder = node[step.actions[0]], node["workspace"]["confined"]
    source = re.fullmatch(r"\{\{\s*steps\.([\w-]+)\.outputs\.[\w-]+\s*\}\}", folder.text.strip())
    if not source or ("needs" in node and source[1] not in node["needs"].data):
        help = 'Write `workspace: { confined: "{{ steps.evidence.outputs.dir }}" }`, and list `evidence` in `needs`.'
        yield folder or prompt, "whose prompt is not confined to the output of a step that it needs", help
    if "scorers" in node:
        yield node["scorers"], "whose prompt is scored in turn", "Remove `scorers`."
    if "prompt" in node and (unread := [read for read in _JUDGE_READS if read not in prompt.text]):
        yield prompt, f"whose prompt does not read {listed(unread)}", "Put each into the prompt, between `{{` and `}}`."
