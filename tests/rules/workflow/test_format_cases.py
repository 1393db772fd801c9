"""The numbered cases of the workflow format, each with every failure and warning that it gives."""

import pytest

from kit import ROLES, roles, scorer, workflow

A = "id: a, command: x"
B = "id: b, needs: [a], "
LOOP = A + ", loop: { back_to: a, max_iterations: 2, while: steps.a.outputs.more }"
DEEP_READ = B + "prompt: '{{ steps.a.outputs.any.thing }}'"
V = {"workflows/v.yaml": workflow("v", "id: a, prompt: '{{ inputs.n }}'", top="inputs: { n: number }")}


def row(number, *steps, gives="", top="", files=None):
    return pytest.param(steps, top, files, [gives] if gives else [], id=str(number))


@pytest.mark.parametrize(
    ("steps", "top", "files", "expected"),
    [
        row(1, A),
        row(2, A, files={"workflows/w.yaml": workflow("other", A)}, gives="fail name-mismatch: other"),
        row(3, A, "id: b, command: x", gives="fail missing-needs: b"),
        row(4, "id: b, needs: [c], command: x", "id: c, needs: [], command: x"),
        row(5, A, "id: b, needs: a, command: x", gives="fail invalid-workflow: a"),
        row(6, A, "id: b, needs: [z], command: x", gives="fail unknown-step: z"),
        row(7, "id: a, needs: [a], command: x", gives="fail step-cycle: a"),
        row(8, "id: a.b, command: x", gives="fail invalid-workflow: a.b"),
        row("9a", A + ", prompt: y", gives="fail invalid-workflow: prompt"),
        row("9b", "id: a", gives="fail invalid-workflow: id"),
        row(10, A + ", name: Build", gives="fail unknown-key: name"),
        row("11a", A + ", scorers: [s]", gives="fail misplaced-step-key: scorers"),
        row("11b", "id: a, prompt: p, env: { K: v }", gives="fail misplaced-step-key: env"),
        row(
            12,
            "id: a, prompt: p, scorers: { names: [s, s] }",
            files={"scorers/s.md": scorer()},
            gives="fail invalid-workflow: s",
        ),
        row(13, "id: a, command: 'echo ${{ inputs.v }}'", gives="fail template-in-command: {{ inputs.v }}"),
        row(14, "id: a, command: \"docker inspect -f '{{.Id}}' c\""),
        row(15, "id: a, prompt: '${{ inputs.v }} {{ item }} {{ foo }}'"),
        row(16, "id: a, prompt: '{{ inputs.v }}'", gives="fail unknown-value: v"),
        row(17, A, "id: b, needs: [], prompt: '{{ steps.a.outcome }}'", gives="fail step-out-of-reach: steps.a"),
        row(18, A, DEEP_READ),
        row(19, A + ", output: { n: number }", DEEP_READ, gives="fail unknown-value: any"),
        row(20, A, B + "if: 'steps.a.outcome == \"failed\"', command: x", gives='fail invalid-expression: "'),
        row(21, A, B + "if: steps.a.outcome == 'succeeded', command: x", gives="warn impossible-comparison: succeeded"),
        row(22, A + ", if: false", gives="fail false-condition: false"),
        row(23, A + ", if: length(inputs.s) > 0", top="inputs: { s: string }", gives="fail type-mismatch: inputs.s"),
        row(
            24,
            A + ", for_each: inputs.xs, if: item != ''",
            top="inputs: { xs: [string] }",
            gives="fail unknown-value: item",
        ),
        row("25a", A, top="inputs: { n: integer }", gives="fail invalid-workflow: integer"),
        row("25b", A, top="inputs: {}", gives="fail invalid-workflow: {}"),
        row("25c", A, top="inputs: { j: json }", gives="fail invalid-type: json"),
        row(26, "id: a, choose: { message: m, options: [yes, no] }"),
        row(
            27,
            "id: a, approve: m",
            B + "if: steps.a.choice == 'ok', command: x",
            gives="fail impossible-comparison: ok",
        ),
        row(28, A, top="ends: { done: succeeded }", gives="fail invalid-end: done"),
        row(29, LOOP),
        row(30, LOOP, top="loop: { max_iterations: 2 }", gives="fail invalid-loop: loop"),
        row(31, "id: a, workflow: w", gives="fail workflow-cycle: w"),
        row(32, "id: a, workflow: v", files=V, gives="fail input-mismatch: v"),
        row(33, "id: a, workflow: v, with: { n: hello }", files=V, gives="fail type-mismatch: hello"),
        row(
            34,
            "id: a, workflow: { steps: [{ id: i, command: x }] }",
            B + "prompt: '{{ steps.a.outputs.r }}'",
            gives="fail undeclared-output: r",
        ),
        row(35, "id: a, prompt: '{{ with.t }}', with: { t: hi }"),
        row(36, "id: a, prompt_file: docs/p.md", gives="fail unknown-prompt-file: docs/p.md"),
        row(37, A + ", timeout: 90m"),
        row(38, A + ", timeout: 1h30m", gives="fail invalid-workflow: 1h30m"),
        row(39, "id: a, answer: q", gives="fail invalid-workflow: answer"),
        row(
            40,
            A,
            top="finally: [{ id: f, if: steps.a.outcome == 'failed', command: x }]",
            gives="fail step-out-of-reach: steps.a",
        ),
        row(41, A + ", deliver: pr", gives="fail invalid-delivery: pr"),
        row(42, "id: a, prompt: p, role: dev", files={ROLES: roles(dev={})}, gives="fail ineffective-role: dev"),
        row(43, "id: a, prompt: p, model: fast", gives="fail alias-unmapped: fast"),
        row(44, "id: a, prompt: p, model: { name: fast }"),
    ],
)
def test_case(marks, steps, top, files, expected):
    assert marks(*steps, top=top, files=files) == expected
