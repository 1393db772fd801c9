"""Workflows: `workflows/[<ns>/]<name>.yaml` and the folder form, as lists of steps."""

import re
from collections.abc import Iterable, Iterator

from teamlint import kinds
from teamlint.findings import Span
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.documents import Documents
from teamlint.team.items import Item
from teamlint.team.layout import folder_faults, survey
from teamlint.team.names import BUILT_IN_PREFIX, is_token
from teamlint.team.replacements import SHIPPED

MARKER = str(kinds.WORKFLOW.marker)
SCORE = "teamai-score"
ACTIONS = ("command", "prompt", "prompt_file", "workflow", "answer", "answer_file")
_INPUT = r"\s*\{\{\s*inputs\.([\w-]+)\s*\}\}\s*"

BUILT_IN_FOLDERS = frozenset(each.name for each in SHIPPED.values() if each.kind is kinds.WORKFLOW)
BUILT_INS = BUILT_IN_FOLDERS | {
    BUILT_IN_PREFIX + name
    for name in (
        *("benchmark", "ci-extract-mr", "codebase-enrich", "import-from-iwiki", "import-learnings"),
        *("import-rules", "new-scorer", "score", "self-improvement", "session-to-task", "sessions-to-tasks"),
        *("share-learnings", "share-learnings-from-sessions", "share-session", "try-scorer"),
    )
}


def reference(node: Node) -> str | None:
    """The name that a key such as `agent` gives. None if the schema has already refused it."""
    name = (node.string or "").strip()
    return name if is_token(name) and not node.is_alias else None


def _written(node: Node) -> Node:
    """teamai refuses a YAML alias, which is reported as such, so what it stands for is not looked at."""
    return MISSING if node.is_alias else node


def path_parts(written: str) -> list[str] | None:
    """The segments of a `prompt_file` or `answer_file`. None if it is absolute or climbs with `..`."""
    parts = [part for part in re.split(r"[/\\]", written) if part not in ("", ".")]
    return None if ".." in parts or re.match(r"/|\\\\|[A-Za-z]:[/\\]", written) else parts


class Step:
    """One step of a workflow."""

    def __init__(self, node: Node, flow: "Flow") -> None:
        self.node = node
        self.flow = flow
        self.id = reference(node["id"])
        self.actions = [key for key in node.entries if key in ACTIONS]
        # `command`, `prompt`, `answer`, `workflow` or `none`. None for a step with several actions.
        self.kind = None if len(self.actions) > 1 else (self.actions or ["none"])[0].removesuffix("_file")
        self.agent, self.tool = reference(node["agent"]), reference(node["tool"])
        self.text_file = _written(node["prompt_file"] or node["answer_file"])
        # Missing for a clone that is pinned to a revision, which takes its roles from there.
        self.role = MISSING if node["workspace"]["clone"]["team"]["revision"] else node["role"]
        self.workspace = _workspace(node["workspace"])
        inner = node["workflow"]
        self.callee = reference(inner)  # the workflow that it runs by name
        is_inline = "steps" in inner and "from" not in inner and not inner.is_alias
        self.inline = Flow(inner, "steps", self) if is_inline else None

    @property
    def path(self) -> str:
        """Its id behind those of the steps around it, as in `outer.inner`."""
        own = self.id or "?"
        return f"{self.flow.host.path}.{own}" if self.flow.host else own

    @property
    def needs(self) -> list[Node]:
        return [need for need in _written(self.node["needs"]).strings if is_token(need.text) and not need.is_alias]

    @property
    def scorers(self) -> list[Node]:
        """The names in either form of `scorers`."""
        listed = _written(self.node["scorers"])
        names = listed.items or _written(listed["names"]).items
        return [name for name in names if _written(name).type in ("string", "number", "boolean")]


def _workspace(node: Node) -> str | None:
    """`read-only`, `new`, `continue`, `team`, `confined` or `clone`. None if absent, `?` if invalid."""
    if not node:
        return None
    if len(node.entries) == 1 and (form := next(iter(node.entries))) in ("team", "confined", "clone"):
        return form
    return mode if (mode := reference(node)) in ("read-only", "new", "continue") else "?"


class Flow:
    """One list of steps: a file's top level, its `finally`, or an inline workflow."""

    def __init__(self, node: Node, key: str, host: Step | None = None) -> None:
        self.is_finally = key == "finally"
        self.node = MISSING if self.is_finally else node  # holds its `outputs`, `ends` and `loop`
        self.host = host
        listed = [] if node[key].is_alias else node[key].items
        self.steps = [Step(item, self) for item in listed if item.type == "mapping" and not item.is_alias]
        self.by_id = {step.id: step for step in reversed(self.steps) if step.id}
        # An id that could not be read may be the one that another step needs.
        self.has_unnamed_step = sum(bool(step.id) for step in self.steps) < len(listed)

    def with_inner_flows(self) -> Iterator["Flow"]:
        yield self
        for step in self.steps:
            if step.inline:
                yield from step.inline.with_inner_flows()


class Workflow(Item):
    def __init__(self, name: str, namespace: str | None, path: str, node: Node, folder: str | None) -> None:
        super().__init__(kinds.WORKFLOW, name, namespace, Span(path), node, folder)
        self.top = Flow(node, "steps")
        self.final = Flow(node, "finally")
        self.flows = [*self.top.with_inner_flows(), self.final]
        self.steps = [step for flow in self.flows for step in flow.steps]
        self.default_model = node["defaults"]["model"]


def load_workflows(documents: Documents) -> Iterator[Workflow]:
    for found in survey(documents.tree, "workflows", MARKER):
        name = found.name if found.marker else found.stem(".yaml")
        if not name or not _is_read(found.namespace, name, in_folder=bool(found.marker)):
            continue
        document = documents.yaml(found.marker or found.path, "workflow")
        document.check_shape()
        if found.marker:
            document.faults += folder_faults(documents.tree, found.path, found.marker, "workflow")
        folder = found.path if found.marker else None
        yield documents.clean.recall(Workflow, name, found.namespace, document.path, document.root, folder)


def _is_read(namespace: str | None, name: str, *, in_folder: bool) -> bool:
    if namespace and (namespace.startswith(".") or namespace in BUILT_IN_FOLDERS or namespace == "runs"):
        return False
    return not in_folder or name in BUILT_INS or not name.startswith((".", BUILT_IN_PREFIX))


def prompt_name(workflow: Workflow, step: Step) -> str | None:
    """The name under `prompts/` that a step reads. A workflow in folder form reads only its own files."""
    parts = path_parts(step.text_file.string or "") or []
    return "/".join(parts[1:]) if not workflow.folder and len(parts) > 1 and parts[0] == "prompts" else None


def own_text_file(workflow: Workflow, step: Step) -> str | None:
    """The path that a step reads in the folder of a workflow in folder form."""
    return workflow.folder and "/".join([workflow.folder, *(path_parts(step.text_file.string or "") or [])])


def model_inputs(workflows: Iterable[Workflow]) -> Iterator[tuple[Workflow, str, Node]]:
    """The defaults and arguments that reach a step's `model: "{{ inputs.NAME }}"`, through any number of calls.

    Each comes with the workflow that declares the input, and the input's name.
    """
    calls: dict[str | None, list[tuple[Workflow, Node]]] = {}
    pending: list[tuple[Workflow, Node]] = []
    for workflow in workflows:
        for step in workflow.steps:
            calls.setdefault(step.callee, []).append((workflow, step.node["with"]))
            pending.append((workflow, step.node["model"]))
    seen = set()
    for workflow, value in pending:
        if (read := re.fullmatch(_INPUT, value.text)) and (workflow, name := read[1]) not in seen:
            seen.add((workflow, name))
            given = [(caller, arguments[name]) for caller, arguments in calls.get(workflow.name, ())]
            pending += given
            for model in (workflow.node["defaults"]["inputs"][name], *(node for _, node in given)):
                yield workflow, name, model
