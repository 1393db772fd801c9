"""Which steps an expression may read, and which of their fields."""

import pytest

A = "id: a, command: x"
LOOP = "loop: { back_to: a, max_iterations: 2 }"


def reading(path):
    return f"prompt: '{{{{ {path} }}}}'"


def inline(*steps, top=""):
    return "workflow: { " + top + "steps: [" + ", ".join(f"{{ {step} }}" for step in steps) + "] }"


@pytest.mark.parametrize(
    ("keys", "path", "wrong"),
    [
        ("command: x", "results", "results"),
        ("command: x", "choice", "choice"),
        ("command: x", "passes[0].note", "note"),
        ("command: x", "pr.url", "pr"),
        ("command: x", "failure.reason", "reason"),
        ("command: x", "branches[0]", None),
        ("approve: m", "passes[1].choice", None),
        ("prompt: p, workspace: new, deliver: pr", "pr.url", None),
        ("prompt: p, workspace: new, deliver: pr", "pr.number", "number"),
        ("prompt: p, workspace: new, deliver: pr, for_each: '[]'", "pr", "pr"),
        ("prompt: p, workspace: new, deliver: pr, for_each: '[]'", "results[0].pr.url", None),
        ("command: x, for_each: '[]'", "outputs", "outputs"),
        ("command: x, for_each: '[]'", "passes[0].outputs", "outputs"),
        ("command: x, for_each: '[]'", "passes[0].results[0].item.any", None),
        ("command: x, for_each: '[]', output: { n: number }", "results[0].outputs.m", "m"),
    ],
)
def test_fields_of_a_step(marks, keys, path, wrong):
    found = marks(f"id: a, {keys}", f"id: b, needs: [a], {reading('steps.a.' + path)}")
    assert found == ([f"fail unknown-value: {wrong}"] if wrong else [])


def test_a_step_reads_itself_only_after_it_has_run(marks):
    assert marks(A + ", break: steps.a.outputs.done") == []
    assert marks(f"{A}, if: steps.a.outputs.done, {LOOP}") == ["fail step-out-of-reach: steps.a"]


def test_a_later_step_is_read_only_inside_a_loop(marks):
    first = f"id: a, {reading('steps.b.outcome')}"
    assert marks(first, f"id: b, needs: [a], command: x, {LOOP}") == []
    assert marks(first, "id: b, needs: [a], command: x") == ["fail step-out-of-reach: steps.b"]
    outside = marks(first, "id: b, needs: [a], command: x", f"id: c, needs: [a], command: x, {LOOP}")
    assert outside == ["fail step-out-of-reach: steps.b"]


def test_an_inline_workflow_reads_what_its_host_can(marks):
    inner = inline("id: i, " + inline(f"id: j, {reading('steps.a.outcome')}"))
    assert marks(A, f"id: b, needs: [a], {inner}") == []
    assert marks(A, f"id: b, needs: [], {inner}") == ["fail step-out-of-reach: steps.a"]
    hiding = inline(f"id: i, {reading('steps.a.outcome')}", "id: a, needs: [], command: x")
    assert marks(A, f"id: b, needs: [a], {hiding}") == ["fail step-out-of-reach: steps.a"]


def test_item_is_bound_at_any_depth_under_for_each(marks):
    assert marks("id: a, for_each: '[]', " + inline("id: i, " + inline(A + ", if: item.ok"))) == []
    assert marks(A + ", for_each: item.all") == ["fail unknown-value: item"]


def test_outputs(marks):
    assert marks(A, top="finally: [{ id: f, command: x }]\noutputs: { o: steps.f.outcome, p: steps.a.outcome }") == []
    assert marks(A, top="outputs: { o: run.id }") == ["fail invalid-expression: run.id"]
    inner = inline("id: i, command: x", top="outputs: { o: steps.a.outcome }, ")
    assert marks(A, f"id: b, needs: [a], {inner}") == ["fail step-out-of-reach: steps.a"]


def test_the_end_of_a_sub_workflow(marks):
    first = "id: a, " + inline("id: i, end: done", top="ends: { done: succeeded }, ")
    assert marks(first, "id: b, needs: [a], command: x, if: steps.a.end == 'done'") == []
    assert marks(first, "id: b, needs: [a], command: x, if: steps.a.end == 'dne'") == [
        "fail impossible-comparison: dne"
    ]


@pytest.mark.parametrize(("needs", "cause"), [("", "missing-needs: b"), ("needs: [z], ", "unknown-step: z")])
def test_broken_needs_cause_no_second_finding(marks, needs, cause):
    assert marks(A, f"id: b, {needs}command: x", f"id: c, needs: [b], {reading('steps.a.outcome')}") == [
        f"fail {cause}"
    ]


def test_a_long_chain(marks):
    chain = [f"id: s{n}, needs: [s{n - 1}], {reading('steps.s0.outcome')}" for n in range(1, 5000)]
    assert marks(f"id: s0, {reading('steps.s4999.outcome')}", *chain) == ["fail step-out-of-reach: steps.s4999"]
