"""The types of inputs, outputs, steps and expressions."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from teamlint.findings import Finding
from teamlint.rules.workflow.catalog import INVALID_TYPE
from teamlint.syntax.nodes import Node
from teamlint.team.names import is_token
from teamlint.team.workflows import Step, Workflow, reference
from teamlint.wording import listed, near_miss, quote

SCALARS = ("string", "number", "boolean")
_NOUNS = {"string": "text", "array": "a list", "object": "an object", "null": "null", "json": "`json`"}


class Type(NamedTuple):
    kind: str  # a scalar, `null`, `array`, `object`, `json` or `unknown`
    options: tuple[str, ...] = ()  # the only values of a string, if known
    item: "Type | None" = None
    fields: "Mapping[str, Type]" = MappingProxyType({})
    absent: Mapping[str, tuple[str, str]] = MappingProxyType({})  # message and help for a field it lacks
    step: Step | None = None  # for a step's `choice`, and the `outputs` and `end` of its sub-workflow

    @property
    def is_known(self) -> bool:
        return self.kind not in ("unknown", "json")

    @property
    def noun(self) -> str:
        return listed(self.options, "or") if self.options else _NOUNS.get(self.kind, f"a {self.kind}")


UNKNOWN, STRING, NUMBER, BOOLEAN = map(Type, ("unknown", *SCALARS))


def _choices(node: Node) -> list[str]:
    return [part for part in map(str.strip, (node.string or "").split("|")) if part]


def declared(node: Node) -> Type:
    """The type that a node declares.

    Whatever is invalid is of unknown type, so that its readers get no second finding.
    """
    if node.is_alias:
        return UNKNOWN
    if node.entries and all(is_token(name) and "." not in name for name in node.entries):
        return Type("object", fields={name: declared(field) for name, field in node.entries.items()})
    if len(node.items) == 1:
        return Type("array", item=declared(node.items[0]))
    choices = _choices(node)
    if len(choices) > 1 and all(is_token(choice) and choice not in SCALARS for choice in choices):
        return Type("string", tuple(dict.fromkeys(choices)))
    return Type(word) if (word := node.text.strip()) in (*SCALARS, "json") else UNKNOWN


def workflow_fields(step: Step) -> list[Node]:
    """The fields of its `output` that hold a generated workflow."""
    return [field for field in step.node["output"].entries.values() if field.text.strip() == "workflow"]


def leaves(root: Node) -> Iterator[Node]:
    """The scalars at any depth, but not those behind a YAML alias."""
    pending = [root] if root else []
    while pending:
        node = pending.pop()
        if node.type in ("list", "mapping") and not node.is_alias:
            pending += reversed([*node.items, *node.entries.values()])
        elif not node.is_alias:
            yield node


def declaration_findings(workflow: Workflow) -> Iterator[Finding]:
    """What the schema lets through, since it uses one definition of a type everywhere."""
    yield from _misplaced_types(workflow.node["inputs"], ("json", "workflow"), [])
    for step in workflow.steps:
        if "output" in step.node:
            yield from _misplaced_types(step.node["output"], ("workflow",), workflow_fields(step)[:1])


def _misplaced_types(root: Node, barred: tuple[str, ...], allowed: list[Node]) -> Iterator[Finding]:
    for node in leaves(root):
        word, choices = node.text.strip(), _choices(node)
        if word == "json" and word in barred:
            yield INVALID_TYPE.at(
                node.span, "an input cannot be of type `json`", "Spell out its type, or use `string`."
            )
        elif word in barred and node not in allowed:
            message = "only one direct field of a step's `output` can be of type `workflow`"
            yield INVALID_TYPE.at(node.span, message, "Write `output: { definition: workflow }`, once for each step.")
        elif len(choices) > 1 and all(map(is_token, choices)) and (types := [c for c in choices if c in SCALARS]):
            message = f"`|` lists the words that a value may be, and cannot join the type {quote(types[0])}"
            yield INVALID_TYPE.at(node.span, message, "Use one type, or choices such as `small | big`.")


def has_mistyped(mapping: Node, key: str) -> bool:
    """Whether an absent key is there misspelt. That is an unknown key, and needs no second finding."""
    return key not in mapping and near_miss(key, mapping.entries) is not None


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
