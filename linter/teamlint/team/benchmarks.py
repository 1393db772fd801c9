"""Benchmark suites: `benchmarks/[<ns>/]<name>/SUITE.yaml`, with their arms and their tasks."""

import json
import re
from collections.abc import Iterator
from itertools import product
from math import prod

from teamlint import kinds
from teamlint.findings import Span
from teamlint.source.store import Entry
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.benchmark_tasks import NAME, check_nested_paths, load_task
from teamlint.team.documents import Document, Documents, withhold_values
from teamlint.team.durations import milliseconds
from teamlint.team.items import Item
from teamlint.team.layout import is_skipped
from teamlint.team.names import why_unsafe
from teamlint.wording import correction, listed, quote

MARKERS = (str(kinds.SUITE.marker), "suite.yaml")
# What an arm may change, in the order in which a matrix names its arms.
_ARM_KEYS = ("tool", "model", "team", "workflow", "role")
_MOST_MATRIX_ARMS = 12


class Suite(Item):
    def __init__(self, folder: str, namespace: str | None, document: Document, tasks: list[Document]) -> None:
        super().__init__(kinds.SUITE, folder.rpartition("/")[2], namespace, Span(document.path), document.root, folder)
        self.tasks = tasks

    @property
    def has_other_revision(self) -> bool:
        """Whether an arm runs on another revision of the team, which has workflows and roles of its own."""
        return any(team.string not in (None, "pulled", "none") for team in self.values("team"))

    def values(self, key: str) -> list[Node]:
        """What `defaults`, the arms and the matrix give this key."""
        owners = (self.node["defaults"], *self.node["arms"].items)
        return [*(owner[key] for owner in owners if owner[key]), *self.node["matrix"][key].items]


def load_suites(documents: Documents) -> Iterator[Suite]:
    for outer in _folders(documents, kinds.SUITE.folder):
        if suite := _load(documents, outer, None):
            yield suite
        else:
            namespace = outer.rpartition("/")[2]
            yield from filter(None, (_load(documents, inner, namespace) for inner in _folders(documents, outer)))


def _folders(documents: Documents, parent: str) -> list[str]:
    names = (name for name, entry in documents.tree.children(parent).items() if entry is Entry.FOLDER)
    return [f"{parent}/{name}" for name in names if not (name.startswith(".") or is_skipped(name) or why_unsafe(name))]


def _load(documents: Documents, folder: str, namespace: str | None) -> Suite | None:
    tree = documents.tree
    markers = [f"{folder}/{name}" for name in MARKERS if tree.children(folder).get(name) is Entry.FILE]
    if not markers:
        return None
    document = documents.yaml(markers[0], "benchmark-suite")
    document.check_shape()
    document.faults = withhold_values(document.faults, [document.root["repo"]])
    paths = [f"{folder}/tasks/{name}" for name in tree.children(f"{folder}/tasks") if name.endswith(".yaml")]
    tasks = [load_task(documents, path, folder) for path in paths if tree.entry(path) is Entry.FILE]
    suite = Suite(folder, namespace, document, tasks)
    if document.is_valid:
        _check_suite(document, suite)
    if len(markers) > 1:
        message = f"the folder holds both {listed(MARKERS)}, so teamai reads neither"
        document.reject(Span(markers[1]), message, f"Keep only `{MARKERS[0]}`.")
    return suite


def _check_suite(document: Document, suite: Suite) -> None:
    root = document.root
    if root["name"].text != suite.name:
        message = f"the suite is named {quote(root['name'].text)}, but its folder is {quote(suite.name)}"
        help = correction("Give both the same name.", root["name"].text, suite.name, safe=True)
        document.reject(root["name"].span, message, help)
    if not suite.tasks:
        document.reject(
            Span(document.path), "the suite has no task", f"Add {quote(f'{suite.folder}/tasks/<name>.yaml')}."
        )
    trial, whole = root["trial"]["timeout"], root["timeout"]
    if trial and (milliseconds(trial.text) or 0) >= (milliseconds(whole.text) or 0):
        message = f"a trial's `timeout` must be shorter than the whole run's, {quote(whole.text)}"
        document.reject(trial.span, message, "Shorten it, or lengthen the suite's `timeout`.")
    for team in suite.values("team"):
        check_nested_paths(document, team["without"])
    if root["arms"] and root["matrix"]:
        document.reject(root["matrix"].key_span, "a suite cannot have both `arms` and `matrix`", "Remove one of them.")
    elif root["arms"]:
        _check_arms(document, root["defaults"], root["arms"].items)
    elif root["matrix"]:
        _check_matrix(document, root["defaults"], root["matrix"])
    else:
        document.reject(root.key_span, "the suite has neither `arms` nor `matrix`", "Add `arms: [{ name: base }]`.")


def _meaning(key: str, value: Node) -> str:
    """A text that is equal for two values that teamai takes for the same."""
    if key == "team" and value.type != "string":
        return json.dumps(sorted(value["without"].data)) if value else "pulled"
    return value.text


def _check_arms(document: Document, defaults: Node, arms: list[Node]) -> None:
    names, baseline = set(), MISSING
    for arm in arms:
        name = arm["name"]
        changed = [key for key in _ARM_KEYS if key in arm and _meaning(key, arm[key]) != _meaning(key, defaults[key])]
        if name.text in names:
            document.reject(name.span, f"two arms are named {quote(name.text)}", "Rename one.")
        elif len(changed) > 1:
            message = f"the arm {quote(name.text)} changes {listed(changed)}, and may change only one key of `defaults`"
            document.reject(name.span, message, "Change one of them, or cross them with `matrix`.")
        elif not changed and baseline:
            message = f"the arms {listed([baseline.text, name.text])} both leave `defaults` as it is"
            document.reject(name.span, message, "Remove one, or have it change a key.")
        elif not changed:
            baseline = name
        names.add(name.text)
        _check_role(document, name, arm["role"] or defaults["role"], [arm["team"] or defaults["team"]])


def _check_role(document: Document, at: Node, role: Node, teams: list[Node]) -> None:
    if role and any(team.text == "none" for team in teams):
        message = "an arm has a `role`, but `team: none` leaves nothing for a role to select"
        document.reject(at.span, message, "Remove the role, or give that arm a team.")


def _check_matrix(document: Document, defaults: Node, matrix: Node) -> None:
    varied = [matrix[key].items for key in _ARM_KEYS if len(matrix[key].items) > 1]
    if not varied:
        document.reject(matrix.key_span, "the matrix varies nothing", "List two values or more under one key.")
        return
    if (count := prod(map(len, varied))) > _MOST_MATRIX_ARMS:
        message = f"the matrix makes {count:,} arms, and teamai runs at most {_MOST_MATRIX_ARMS}"
        document.reject(matrix.key_span, message, "List fewer values, or split the suite.")
        return
    teams = matrix["team"].items or [defaults["team"]]
    _check_role(document, matrix.key or matrix, matrix["role"] or defaults["role"], teams)
    names = ["-".join(map(_name_part, values)) for values in product(*varied)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        message = f"the matrix gives two arms the name {quote(twice)}"
        document.reject(matrix.key_span, message, "List values that differ in more than punctuation.")
    elif odd := next((name for name in names if not NAME.fullmatch(name)), None):
        message = f"the matrix names an arm {quote(odd)}, which does not start with a letter or digit"
        document.reject(matrix.key_span, message, "Change that value, or list `arms` instead.")


def _name_part(value: Node) -> str:
    text = value.string or "-".join(["without", *sorted(value["without"].data)])
    return re.sub(r"[^A-Za-z0-9_-]+", "-", text)
