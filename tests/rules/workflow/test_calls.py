"""Steps that run other workflows."""

import pytest

from kit import PROJECTS, projects, workflow

A = "id: a, command: x"
READ_ALL = "id: a, prompt: '{{ run.id && inputs }}'"
V = "workflows/v.yaml"
PLAN = A + ", output: { plan: workflow }"


@pytest.mark.parametrize(
    ("type", "value", "expected"),
    [
        ("number", "'{{ inputs.n }}'", None),
        ("string", "'#{{ inputs.n }}'", None),
        ("small | big", "'{{ inputs.s }}'", None),
        ("[{ n: number }]", "[{ n: 1, extra: x }]", None),
        ("string", "'{{ inputs.n }}'", "fail type-mismatch: '{{ inputs.n }}'"),
        ("number", "' {{ inputs.n }}'", "fail type-mismatch: ' {{ inputs.n }}'"),
        ("[number]", "'{{ inputs.xs }}'", "warn type-mismatch: '{{ inputs.xs }}'"),
        ("small | big", "huge", "fail type-mismatch: huge"),
        ("boolean", "yes", "fail type-mismatch: yes"),
        ("number", ".inf", "fail type-mismatch: .inf"),
        ("[{ n: number }]", "[{ n: x }]", "fail type-mismatch: x"),
        ("{ n: number, m: number }", "{ n: 1 }", "fail type-mismatch: it"),
    ],
)
def test_values_against_types(marks, type, value, expected):
    found = marks(
        READ_ALL,
        f"id: b, needs: [], workflow: v, with: {{ it: {value} }}",
        top="inputs: { n: number, s: string, xs: [string] }",
        files={V: workflow("v", READ_ALL, top=f"inputs: {{ it: {type} }}")},
    )
    assert found == ([expected] if expected else [])


def test_keys_against_inputs(marks):
    files = {V: workflow("v", READ_ALL, top="inputs: { name: string, n: number }\ndefaults: { inputs: { n: 1 } }")}
    assert marks("id: a, workflow: v, with: { name: x }", files=files) == []
    assert marks("id: a, workflow: v, with: { nmae: x }", files=files) == ["fail input-mismatch: nmae"]


def test_defaults_against_inputs(marks):
    top = "inputs: { n: number }\ndefaults: { inputs: { n: '1', m: 1 } }"
    assert marks(READ_ALL, top=top) == ["fail type-mismatch: '1'", "fail input-mismatch: m"]


def test_a_target_that_differs_by_namespace(flow):
    files = {
        PROJECTS: projects(api={}, web={"workflows": "web"}),
        V: workflow("v", A, top="outputs: { log: steps.a.outputs.log }"),
        "workflows/web/v.yaml": workflow("v", READ_ALL, top="inputs: { n: number }"),
    }
    outcome = flow("id: a, workflow: v", "id: b, needs: [a], prompt: '{{ steps.a.outputs.log }}'", files=files)
    assert [(found.level, found.rule, found.contexts) for found in outcome.findings] == [
        ("fail", "input-mismatch", ["project web"]),
        ("fail", "undeclared-output", ["project web"]),
    ]


def test_targets_that_cannot_be_run(marks):
    cleans_up = {V: workflow("v", A, top="finally: [{ id: f, command: x }]")}
    assert marks("id: a, workflow: v", files=cleans_up) == ["fail invalid-call: v"]
    assert marks("id: a, workflow: teamai-benchmark") == ["fail invalid-call: teamai-benchmark"]
    writes = {V: workflow("v", A, top="workspace: new")}
    assert marks("id: a, workflow: v, workspace: read-only", files=writes) == ["fail invalid-call: read-only"]


def test_generated_workflows(marks):
    assert marks(PLAN, "id: b, needs: [a], workflow: { from: a }, with: { any: 1 }") == []
    assert marks(A, "id: b, needs: [a], workflow: { from: a }") == ["fail invalid-call: a"]
    assert marks(PLAN, "id: b, needs: [], workflow: { from: a }") == ["fail invalid-call: a"]


def test_a_generator_runs_once(marks):
    loop = "id: b, needs: [a], command: x, loop: { back_to: a, max_iterations: 2 }"
    assert marks(PLAN, loop) == ["fail repeated-generator: workflow"]
    assert marks(f"id: o, for_each: '[]', workflow: {{ steps: [{{ {PLAN} }}] }}") == [
        "fail repeated-generator: workflow"
    ]
    files = {"workflows/u.yaml": workflow("u", PLAN), V: workflow("v", "id: a, workflow: u")}
    assert marks("id: a, workflow: v", files=files) == []
    assert marks("id: a, workflow: v, for_each: '[]'", files=files) == ["fail repeated-generator: v"]


def test_a_copy_is_handed_down_a_long_chain_of_calls(lint):
    files = {f"workflows/w{n}.yaml": workflow(f"w{n}", f"id: a, workflow: w{n + 1}") for n in range(1, 1500)}
    files["workflows/w1500.yaml"] = workflow("w1500", A + ", workspace: continue")
    assert lint(files).only.rule == "invalid-workspace"
    assert lint({**files, "workflows/w0.yaml": workflow("w0", "id: a, workflow: w1, workspace: new")}).brief == []
