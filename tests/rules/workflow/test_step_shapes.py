import pytest

from kit import scorer, workflow

A = "id: a, command: x"
W = "workflows/w.yaml"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("id: 1, command: x", "invalid-workflow: 1"),
        ("id: a, command: ' '", "invalid-workflow: ' '"),
        ("id: a, command: x, timeout: null", "invalid-workflow: null"),
        ("id: a, command: x, timeout: 0s", "invalid-workflow: 0s"),
        ("id: a, command: x, timeout: 30", "invalid-workflow: 30"),
        ("id: a, command: x, timeout: 9007199254740992ms", "invalid-workflow: 9007199254740992ms"),
        ("id: a, comand: x", "unknown-key: comand"),
        ("id: a, prompt: p, scorers: s", "invalid-workflow: s"),
        ("id: a, prompt: p, scorers: []", "invalid-workflow: []"),
        ("id: a, prompt: p, scorers: [-1]", "invalid-workflow: -1"),
        ("id: a, prompt: p, scorers: { batch: true }", "invalid-workflow: scorers"),
        ("id: a, command: x, scorers: [gone]", "misplaced-step-key: scorers"),
        ("id: a, command: x, interactive: true", "misplaced-step-key: interactive"),
        ("id: a, answer: q, output: { n: number }, model: m", "misplaced-step-key: model"),
        ("id: a, answer: q, output: string", "invalid-workflow: string"),
        ("id: a, choose: { message: m, options: [go, stop], default: og }", "invalid-workflow: og"),
        ("id: a, approve: m, choose: { message: m, options: [go, stop] }", "misplaced-step-key: choose"),
        ("id: a, command: x, approve: m, for_each: '[]'", "misplaced-step-key: for_each"),
        ("id: a, with: { n: 1 }, workflow: { steps: [{ id: i, command: x }] }", "misplaced-step-key: with"),
    ],
)
def test_a_step_of_the_wrong_shape(marks, step, expected):
    assert marks(step) == [f"fail {expected}"]


@pytest.mark.parametrize(
    "step",
    [
        "id: on, command: x",
        "id: ' a ', command: x, interactive: false",
        "id: a, command: x, timeout: 9007199254740991ms",
        "id: a, prompt: p, scorers: [s]",
        "id: a, prompt: p, scorers: { names: [s], batch: true, sampling: all, start: auto }",
        "id: a, scorers: [s], workflow: { steps: [{ id: a, prompt: p }] }",
    ],
)
def test_valid_steps(marks, step):
    assert marks(step, files={"scorers/s.md": scorer()}) == []


def test_a_yaml_alias_is_one_finding(marks):
    steps = A, "id: b, needs: &n [z], command: x", "id: c, needs: *n, command: x"
    assert marks(*steps) == ["fail unknown-step: z", "fail invalid-workflow: *n"]


def test_a_merge_key_is_one_finding(lint):
    text = workflow("w") + "  - &base { id: a, command: x }\n  - { <<: *base, id: b }\n"
    assert lint({W: text}).brief == [("fail", "unknown-key", W, "<<")]


def test_finally_takes_only_commands_and_ids_of_its_own(marks):
    assert marks(A, top="finally: [{ id: f, command: x }, { id: g, needs: [f], command: x }]") == []
    assert marks(A, top="finally: [{ id: f, prompt: p }]") == ["fail misplaced-step-key: prompt"]
    assert marks(A, top="finally: [{ id: a, command: x }]") == ["fail duplicate-step: a"]
    assert marks(A, top="finally: [{ id: f, needs: [a], command: x }]") == ["fail unknown-step: a"]


def test_an_unknown_step_suggests_the_nearest(flow):
    found = flow("id: build, command: x", "id: b, needs: [biuld], command: x").only
    assert (found.rule, found.marked, found.json["help"]) == ("unknown-step", "biuld", "Did you mean `build`?")


def test_an_inner_step_cannot_need_an_outer_one(flow):
    found = flow(A, "id: b, needs: [a], workflow: { steps: [{ id: i, needs: [a], command: x }] }").only
    assert found.rule == "unknown-step"
    assert "its own list" in found.says


def test_a_cycle_is_spelled_out_once(flow):
    found = flow("id: a, needs: [c], command: x", "id: b, needs: [a], command: x", "id: c, needs: [b], command: x").only
    assert (found.rule, found.marked) == ("step-cycle", "c")
    assert "a → c → b → a" in found.says


def test_a_long_cycle(flow):
    steps = [f"id: s{n}, needs: [s{(n + 1) % 3000}], command: x" for n in range(3000)]
    assert flow(*steps).only.rule == "step-cycle"
