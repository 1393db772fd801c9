"""The shape of steps that a schema cannot state well, and the graph of `needs`."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping

from teamlint.findings import Finding, Note
from teamlint.rules.context import RuleContext
from teamlint.rules.files import INVALID_WORKFLOW
from teamlint.rules.rule import Rule, check
from teamlint.rules.workflow.cycles import find_cycles, spelled_out
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import load_schema
from teamlint.syntax.schema_messages import meant_key
from teamlint.team.durations import milliseconds
from teamlint.team.names import is_token
from teamlint.team.workflows import ACTIONS, Flow, Step, Workflow, reference
from teamlint.wording import joined, listed, quote, shortlist, suggestion

MISPLACED_STEP_KEY = Rule(
    "misplaced-step-key", "fail", "workflows", "A key is not allowed on its kind of step.", refuses=True
)
MISSING_NEEDS = Rule("missing-needs", "fail", "workflows", "A step after the first has no `needs`.", refuses=True)
DUPLICATE_STEP = Rule("duplicate-step", "fail", "workflows", "Two steps have one id.", refuses=True)
UNKNOWN_STEP = Rule("unknown-step", "fail", "workflows", "A step names a step that does not exist.", refuses=True)
STEP_CYCLE = Rule("step-cycle", "fail", "workflows", "Steps wait for each other.", refuses=True)

# The kinds of step that may have each key. Keys that are not listed suit every kind.
_KINDS_BY_KEY = {
    key: kinds.split()
    for kinds, keys in {
        "command": "env writes",
        "prompt": "agent model tool max_turns permissions",
        "command prompt": "session",
        "command prompt answer": "output",
        "prompt workflow": "with role scorers budget on_limit",
        "command prompt workflow": "deliver requires",
        "command prompt answer workflow": "for_each workspace timeout continue_on_failure",
        "command prompt workflow none": "approve interactive",
        "none": "choose",
    }.items()
    for key in keys.split()
}
_FINALLY_KEYS = ("id", "needs", "if", "command", "env", "output", "timeout")
_STANDS_ALONE = ("end", "approve", "choose")

_EXCLUSIVE = (("approve", "choose"), ("approve", "for_each"))


@check(INVALID_WORKFLOW, MISPLACED_STEP_KEY)
def step_shapes(ctx: RuleContext) -> Iterator[Finding]:
    return _in_each_workflow(ctx, _shapes)


def _in_each_workflow(ctx: RuleContext, find: Callable[[Workflow], Iterator[Finding]]) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        yield from ctx.scanner.clean.unless_found_clean(find(workflow), (find, workflow))


def _shapes(workflow: Workflow) -> Iterator[Finding]:
    known = load_schema("workflow")["definitions"]["step"]["properties"]
    yield from _yaml_aliases(workflow.node)
    yield from _duration(workflow.node["timeout"])
    for step in workflow.steps:
        yield from _actions(step, [key for key in step.node.entries if key not in known])
        yield from _duration(step.node["timeout"])
        yield from _values(step)
        for key, value in step.node.entries.items():
            if key in known and (reason := _why_misplaced(step, key)):
                yield MISPLACED_STEP_KEY.at(value.key_span, *reason)


def _yaml_aliases(root: Node) -> Iterator[Finding]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_alias:
            message = "teamai does not expand YAML aliases in a workflow"
            yield INVALID_WORKFLOW.at(node.span, message, "Write the value out here.")
        else:
            pending += node.items
            # `<<` is reported as an unknown key.
            pending += [
                value for key, value in node.entries.items() if key != "<<" and (key != "with" or value.is_alias)
            ]


def _duration(node: Node) -> Iterator[Finding]:
    if (milliseconds(node.string or "") or 0) >= 2**53:
        yield INVALID_WORKFLOW.at(node.span, f"{quote(node.text)} is longer than teamai can count", "Shorten it.")


def _values(step: Step) -> Iterator[Finding]:
    default, options = step.node["choose"]["default"], step.node["choose"]["options"]
    names = [option.text for option in options.items]
    if default.type == "string" and names and default.text not in names:
        help = suggestion(default.text, names, f"Use {listed(names, 'or')}.")
        yield INVALID_WORKFLOW.at(default.span, f"the default {quote(default.text)} is not one of the options", help)
    # The schema sees values, while teamai takes the text of a scorer's name that is a number.
    for index, scorer in enumerate(scorers := step.scorers):
        if scorer.type == "number" and not is_token(scorer.text):
            message = f"{quote(scorer.text)} is not a scorer's name"
            yield INVALID_WORKFLOW.at(scorer.span, message, "Write the name of the scorer's file, without `.md`.")
        elif scorer.type != "string" and any(
            other.text == scorer.text and other.type == "string" for other in scorers[:index] + scorers[index + 1 :]
        ):
            yield INVALID_WORKFLOW.at(scorer.span, f"`scorers` lists {quote(scorer.text)} twice", "Remove the repeat.")


def _actions(step: Step, unknown_keys: list[str]) -> Iterator[Finding]:
    node = step.node
    if len(step.actions) > 1:
        message = f"the step has {listed(step.actions)}, but may have only one action"
        yield INVALID_WORKFLOW.at(node[step.actions[1]].key_span, message, "Split it into one step for each.")
    # A mistyped action has already been reported as an unknown key.
    elif not step.actions and not any(key in node for key in _STANDS_ALONE):
        if not any(meant_key(key, ACTIONS) or key == "<<" for key in unknown_keys):
            actions = listed(("command",) if step.flow.is_finally else ACTIONS, "or")
            yield INVALID_WORKFLOW.at(node.key_span, "the step has no action", f"Add {actions}.")
    elif step.kind == "answer" and node["output"].type != "mapping":
        span = node["output"].span if node["output"] else node[step.actions[0]].key_span
        message = "an answer step needs an `output` that is a mapping"
        yield INVALID_WORKFLOW.at(span, message, "Describe the answer, as in `output: { verdict: string }`.")


def _why_misplaced(step: Step, key: str) -> tuple[str, str] | None:
    node, kind = step.node, step.kind
    if step.flow.is_finally:
        if key in _FINALLY_KEYS:
            return None
        return f"a `finally` step cannot have {quote(key)}", f"Use only {listed(_FINALLY_KEYS)} there."
    if kind is None or (kind == "none" and not any(other in node for other in _STANDS_ALONE)):
        return None
    kinds = _KINDS_BY_KEY.get(key, [kind])
    if key == "interactive" and node[key].data is True:
        kinds = ["prompt"]
    if key == "role" and kind == "command" and node["workspace"]["clone"]["team"]["revision"]:
        return None
    if kind not in kinds:
        this = {"none": "a step without an action", "answer": "an answer step"}.get(kind, f"a {kind} step")
        suited = joined((each for each in kinds if each != "none"), "or")
        help = f"Remove it, or move it to a {suited} step." if suited else "Move it to a step of its own."
        return f"{this} cannot have {quote(key)}", help
    if key == "with" and step.inline:
        return "an inline workflow takes no `with`", "Remove it: the inner steps read the file's own inputs."
    if other := next((first for first, second in _EXCLUSIVE if key == second and first in node), None):
        return f"a step cannot have both {quote(other)} and {quote(key)}", "Split it into two steps."
    return None


@check(MISSING_NEEDS, DUPLICATE_STEP, UNKNOWN_STEP, STEP_CYCLE)
def step_graph(ctx: RuleContext) -> Iterator[Finding]:
    return _in_each_workflow(ctx, _graph)


def _graph(workflow: Workflow) -> Iterator[Finding]:
    for flow in workflow.flows:
        yield from _ids(workflow, flow)
        yield from _needs(workflow, flow)
        yield from _cycles(flow)


def _ids(workflow: Workflow, flow: Flow) -> Iterator[Finding]:
    taken = flow.by_id | workflow.top.by_id if flow.is_finally else flow.by_id
    for step in flow.steps:
        if step.id and (first := taken[step.id]) is not step:
            related = [Note(first.node["id"].span, "also used here")]
            message = f"two steps have the id {quote(step.id)}"
            yield DUPLICATE_STEP.at(step.node["id"].span, message, "Rename one.", related=related)


def _needs(workflow: Workflow, flow: Flow) -> Iterator[Finding]:
    for previous, step in zip(flow.steps, flow.steps[1:], strict=False):
        if "needs" not in step.node and not any(key == "<<" or meant_key(key, ["needs"]) for key in step.node.entries):
            before = previous.id or "<step>"
            yield MISSING_NEEDS.at(
                step.node["id"].span if step.id else step.node.key_span,
                f"the step {quote(step.path)} has no `needs`, which every step but the first must have",
                f"Add {quote(f'needs: [{before}]')} to run it after that step, or `needs: []`.",
            )
    for step in flow.steps if not flow.has_unnamed_step else ():
        # A loop and a session have rules of their own; here only the name must exist.
        outer = flow.host.flow.by_id if flow.host else {}
        named: list[tuple[Node, Mapping[str, Step]]] = [(need, flow.by_id) for need in step.needs]
        named += [(step.node[key][inner], flow.by_id) for key, inner in (("loop", "back_to"), ("workflow", "from"))]
        if "session" in step.node:
            named.append((step.node["session"]["from"], ChainMap(flow.by_id, outer)))
        for node, known in named:
            name = reference(node)
            if name and name not in known and len(flow.steps) > 1000:  # too many to sort for each hint
                yield UNKNOWN_STEP.at(node.span, f"there is no step {quote(name)} here", "Name a step of this list.")
            elif name and name not in known:
                elsewhere = any(name in other.by_id for other in workflow.flows)
                advice = (
                    "A step can name only the steps of its own list."
                    if elsewhere
                    else f"The steps here are {listed(sorted(known))}."
                )
                others = (id for id in known if id != step.id)
                yield UNKNOWN_STEP.at(
                    node.span, f"there is no step {quote(name)} here", suggestion(name, shortlist(name, others), advice)
                )


def _cycles(flow: Flow) -> Iterator[Finding]:
    edges = {
        step.id: [need.text for need in step.needs] for step in flow.steps if step.id and flow.by_id[step.id] is step
    }
    for cycles in find_cycles(edges):
        cycle = next(cycles)
        need = next(need for need in flow.by_id[cycle[0]].needs if need.text == cycle[1 % len(cycle)])
        message = f"steps wait for each other: {spelled_out(cycle)}"
        yield STEP_CYCLE.at(need.span, message, "Remove one of these `needs`. To repeat steps, use `loop`.")
