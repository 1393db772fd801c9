"""Declared types, ends, loops, sessions and limits."""

import pytest

A = "id: a, command: x"
ENDS = "ends: { done: succeeded }"


def looping(id, needs, back_to):
    return f"id: {id}, needs: [{needs}], command: x, loop: {{ back_to: {back_to}, max_iterations: 2 }}"


@pytest.mark.parametrize(
    ("output", "wrong"),
    [
        ("{ a: json, b: [json], c: workflow, d: 'x | | x' }", None),
        ("string | number", "string | number"),
        ("workflow", "workflow"),
        ("{ a: [workflow] }", "workflow"),
        ("{ a: workflow, b: 'workflow' }", "'workflow'"),
    ],
)
def test_types(marks, output, wrong):
    assert marks(f"{A}, output: {output}") == ([f"fail invalid-type: {wrong}"] if wrong else [])


def test_ends(marks):
    assert marks(A + ", end: done", "id: b, needs: [a], command: x", top=ENDS) == []
    assert marks(A + ", end: dnoe", top=ENDS) == ["fail invalid-end: dnoe"]
    assert marks("id: a, end: done", "id: b, needs: [a], command: x", top=ENDS) == ["fail invalid-end: a"]
    inner = "id: b, needs: [], workflow: { steps: [{ id: i, end: 'done' }] }"
    assert marks(A + ", end: done", inner, top=ENDS) == ["fail invalid-end: 'done'"]


@pytest.mark.parametrize(
    ("steps", "marked", "says"),
    [
        ([A, looping("b", "", "a")], "a", "does not run before"),
        ([A, looping("b", "a", "a"), looping("c", "a", "a")], "loop", "two loops repeat the step `a`"),
        ([A, "id: b, needs: [a], command: x, break: true", looping("c", "b", "a")], "break", "loop of `c`"),
        ([A + ", for_each: '[]', break: true"], "break", "`for_each`"),
        (
            [A, "id: b, needs: [], command: x", looping("c", "a, b", "a"), looping("d", "a, b", "b")],
            "loop",
            "wait for each other",
        ),
    ],
)
def test_loops(flow, steps, marked, says):
    found = flow(*steps).only
    assert (found.level, found.rule, found.marked) == ("fail", "invalid-loop", marked)
    assert says in found.says


def test_loops_in_a_row_and_a_break_beside_them(marks):
    assert marks(A, looping("b", "a", "a"), looping("c", "a", "c"), "id: d, needs: [a], command: x, break: true") == []


def test_a_loop_cannot_end(marks):
    assert marks(looping("a", "", "a") + ", end: done", top=ENDS) == ["fail invalid-loop: end"]


def test_sessions(marks):
    resume = "prompt: p, session: { from: a }"
    inner = f"workflow: {{ steps: [{{ id: i, {resume} }}] }}"
    assert marks("id: a, prompt: p", f"id: b, needs: [a], {inner}") == []
    assert marks("id: a, prompt: p", f"id: b, needs: [], {inner}") == ["fail invalid-session: a"]
    assert marks("id: a, prompt: p, for_each: '[]'", f"id: b, needs: [a], {resume}") == ["fail invalid-session: a"]


@pytest.mark.parametrize(
    ("keys", "wrong"),
    [
        ("budget: { tokens: 9 }, on_limit: end_turn", None),
        ("max_turns: 3, on_limit: fail", None),
        ("budget: { tokens: 9 }", "budget"),
        ("on_limit: end_turn", "on_limit"),
        ("on_limit: end_turn, timeout: 1m, for_each: '[]'", "on_limit"),
    ],
)
def test_limits(marks, keys, wrong):
    assert marks(f"id: a, prompt: p, {keys}") == ([f"fail invalid-limit: {wrong}"] if wrong else [])
