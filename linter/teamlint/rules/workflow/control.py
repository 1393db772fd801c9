"""Ends, loops, sessions and limits: the rules that one list of steps settles."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note
from teamlint.rules.workflow.catalog import INVALID_END, INVALID_LIMIT, INVALID_LOOP, INVALID_SESSION
from teamlint.rules.workflow.cycles import find_cycles, spelled_out
from teamlint.rules.workflow.scope import Order, Scope
from teamlint.rules.workflow.types import has_mistyped
from teamlint.team.names import is_token
from teamlint.team.workflows import Flow, Step, reference
from teamlint.wording import listed, nearest, quote, shortlist, suggestion


def control_findings(scope: Scope) -> Iterator[Finding]:
    for flow in scope.workflow.top.with_inner_flows():
        yield from _ends(flow)
        if any("loop" in step.node for step in flow.steps):
            yield from _loops(flow, scope.order(flow))
        for step in flow.steps:
            if "for_each" in step.node and step.actions:
                for key in (key for key in ("loop", "end", "break") if key in step.node):
                    help = f"Move `{key}` into a workflow that this step runs, or to a later step."
                    yield INVALID_LOOP.at(step.node[key].key_span, f"a step with `for_each` cannot have `{key}`", help)
            if "session" in step.node:
                yield from _session(scope, step)
            if step.kind in ("prompt", "workflow"):
                yield from _limits(step)


def _ends(flow: Flow) -> Iterator[Finding]:
    ends = flow.node["ends"]
    enders = [step for step in flow.steps if "end" in step.node]
    if not ends and not enders:
        return
    used = {reference(step.node["end"]) for step in enders}
    is_legible = bool(ends.entries) or not (ends or has_mistyped(flow.node, "ends"))
    for step in enders if is_legible else ():
        if (name := reference(step.node["end"])) and name not in ends:
            used.add(meant := nearest(name, shortlist(name, ends.entries)) or name)
            owner = "this inline workflow" if flow.host else "the workflow"
            help = f"Add {quote(f'{name}: succeeded')} or {quote(f'{name}: failed')} to the `ends` of {owner}."
            help = suggestion(name, [meant], help)
            yield INVALID_END.at(step.node["end"].span, f"{owner} declares no end {quote(name)}", help)
    unused = [name for name in ends.entries if name not in used and is_token(name)]
    if unused and None not in used and not flow.has_unnamed_step:
        inner = {reference(step.node["end"]) for each in flow.with_inner_flows() for step in each.steps}
        for name in unused:
            help = f"Give a step {quote(f'end: {name}')}, or remove it."
            help = "An inline workflow does not see these `ends`. Move it there." if name in inner else help
            yield INVALID_END.at(ends[name].key_span, f"no step reaches the end {quote(name)}", help)
    bare = {step.id for step in enders if step.kind == "none" and flow.by_id.get(step.id or "") is step}
    for need in (need for step in flow.steps for need in step.needs if need.text in bare):
        message = f"{quote(need.text)} only ends the workflow, so no step can follow it"
        yield INVALID_END.at(need.span, message, "Need the steps before it, and use an `if`.")


def _loops(flow: Flow, order: Order) -> Iterator[Finding]:
    owners: dict[Step, Step] = {}  # of the loop that repeats each step
    for step in flow.steps:
        loop = step.node["loop"]
        if not loop or "for_each" in step.node:
            continue
        if "loop" in flow.node:
            related = [Note(flow.node["loop"].key_span, "the workflow's own loop")]
            message = "a step cannot loop inside a workflow that loops"
            yield INVALID_LOOP.at(loop.key_span, message, "Move one loop into an inline workflow.", related=related)
        if "end" in step.node:
            message = "a step cannot have both `loop` and `end`"
            yield INVALID_LOOP.at(step.node["end"].key_span, message, "Move `end` to a step that needs this one.")
        if (start := order.back_to(step)) and step in order.ancestors and step not in order.ranges:
            message = f"the loop goes back to {quote(start.path)}, which does not run before this step"
            yield INVALID_LOOP.at(loop["back_to"].span, message, "Name this step, or one that it needs.")
        repeated = list(order.steps(order.ranges.get(step, 0)))
        if shared := next((each for each in repeated if each in owners), None):
            related = [Note(owners[shared].node["loop"].key_span, "the other loop")]
            message = f"two loops repeat the step {quote(shared.path)}"
            yield INVALID_LOOP.at(loop.key_span, message, "Move one loop into an inline workflow.", related=related)
        else:
            owners |= dict.fromkeys(repeated, step)
    for step, owner in owners.items():
        if "break" in step.node and "for_each" not in step.node:
            message = f"`break` leaves a workflow's loop, and cannot be used in the loop of {quote(owner.path)}"
            yield INVALID_LOOP.at(step.node["break"].key_span, message, "End that loop with its `while`.")
    yield from _loop_waits(order, owners)


def _loop_waits(order: Order, owners: dict[Step, Step]) -> Iterator[Finding]:
    """A step can read only what it reaches through `needs`, so its reads add no wait of their own."""
    if len(set(owners.values())) < 2:
        return
    edges = {
        step: [
            *order.needs[step],
            *(owners[need] for need in order.needs[step] if owners.get(need) not in (None, owners.get(step))),
        ]
        for step in order.bit
        if step in order.ancestors
    }
    for cycles in find_cycles(edges):
        cycle = next(cycles)
        owner = next(step for step in cycle if owners.get(step) is step)
        message = f"loops wait for each other to end: {spelled_out([step.path for step in cycle])}"
        help = "A step that needs a step in another loop waits for that whole loop. Remove one of these `needs`."
        yield INVALID_LOOP.at(owner.node["loop"].key_span, message, help)


def session_source(step: Step) -> Step | None:
    name, host = reference(step.node["session"]["from"]) or "", step.flow.host
    return step.flow.by_id.get(name) or (host.flow.by_id.get(name) if host else None)


def _session(scope: Scope, step: Step) -> Iterator[Finding]:
    if not (source := session_source(step)):
        return
    span, name = step.node["session"]["from"].span, quote(source.path)
    waiter = step if source.flow is step.flow else step.flow.host or step
    if "for_each" in source.node:
        message = f"{name} has a session for each item, so there is no single one to resume"
        yield INVALID_SESSION.at(span, message, "Resume it inside the workflow that each item runs.")
    elif not scope.order(source.flow).may_precede(source, waiter):
        message = f"the step resumes the session of {name}, but does not wait for it"
        yield INVALID_SESSION.at(span, message, f"Name a step that {quote(waiter.path)} needs.")


def _limits(step: Step) -> Iterator[Finding]:
    node, on_limit = step.node, step.node["on_limit"]
    limits = ("timeout", "max_turns", "budget") if step.kind == "prompt" else ("timeout", "budget")
    if step.kind == "prompt" and "budget" in node and (not on_limit or on_limit.text == "fail"):
        message = "a prompt step can have a `budget` only with `on_limit: end_turn`"
        yield INVALID_LIMIT.at(node["budget"].key_span, message, "Add that, or set the budget on the workflow.")
    elif on_limit and "for_each" in node:
        message = "a step with `for_each` cannot have `on_limit`"
        yield INVALID_LIMIT.at(on_limit.key_span, message, "Set it inside a workflow that each item runs.")
    elif on_limit and not any(key in node or has_mistyped(node, key) for key in limits):
        message = "the step has `on_limit`, but no limit to reach"
        yield INVALID_LIMIT.at(on_limit.key_span, message, f"Add {listed(limits, 'or')}, or remove it.")
