"""The type of `steps.<id>`."""

from teamlint.rules.workflow.hints import has_mistyped
from teamlint.rules.workflow.types import NUMBER, STRING, UNKNOWN, Type, declared
from teamlint.team.workflows import Step, reference
from teamlint.wording import quote

_OUTCOME = Type("string", ("success", "failed", "skipped", "cancelled"))
_PULL_REQUEST = Type("object", fields={"url": STRING})
_FAILURE = Type("object", fields={"code": STRING, "message": STRING})


def step_type(step: Step) -> Type:
    name, node = quote(step.id or ""), step.node
    if has_mistyped(node, "for_each"):
        return UNKNOWN
    absent: dict[str, tuple[str, str]] = {}
    product = {"outputs": _outputs(step)}
    if not node["deliver"] or reference(node["deliver"]) == "publish":
        absent["pr"] = f"the step {name} delivers no pull request", "Give that step `deliver: pr`."
    else:
        product["pr"] = _PULL_REQUEST
    if "for_each" in node:
        result = Type(
            "object", fields={"item": UNKNOWN, "outcome": _OUTCOME, "branch": STRING, **product}, absent=absent
        )
        absent = absent | {
            field: (
                f"the step {name} runs once for each item, so it has no `{field}` of its own",
                f"Read {quote(f'steps.{step.id}.results[0].{field}')}, or all of `results`.",
            )
            for field in product
        }
        product = {"results": Type("array", item=result)}
    else:
        absent["results"] = f"the step {name} has no `for_each`, so it has no `results`", "Read its `outputs`."
    if "approve" in node or "choose" in node:
        product |= {"choice": Type("string", options, step=step) if (options := _options(step)) else STRING}
        product["note"] = STRING
    else:
        why = f"the step {name} asks nobody, so it has no `choice` or `note`", "Read a step with `approve` or `choose`."
        absent |= {"choice": why, "note": why}
    shared = {"outcome": _OUTCOME, "end": Type("string", step=step), **product}
    passes = Type("array", item=Type("object", fields={"pass": NUMBER, **shared}, absent=absent))
    fields = {**shared, "passes": passes, "branches": Type("array", item=STRING), "failure": _FAILURE}
    return Type("object", fields=fields, absent=absent)


def _outputs(step: Step) -> Type:
    return Type("unknown", step=step) if step.kind == "workflow" else declared(step.node["output"])


def _options(step: Step) -> tuple[str, ...]:
    if "choose" not in step.node:
        return "yes", "no"
    return tuple(option.text for option in step.node["choose"]["options"].items)
