import json

import pytest

from kit import ROLES, roles, workflow

A = "id: a, command: x"
XS = "inputs: { xs: [string] }"


@pytest.fixture
def rules_for(flow):
    """With no inputs declared, a template that reads one fails, and literal text does not."""

    def check(text, key="prompt", extra=""):
        outcome = flow(A, f"id: b, needs: [a], {extra}{key}: {json.dumps(text)}")
        return [found.rule for found in outcome.findings if found.level == "fail"]

    return check


@pytest.mark.parametrize(
    "text",
    [
        *("{{ user.name }}", "{{.Id}}", "{{ inputs }}", "{{ input.x }}", "{{ 1 == inputs.n }}"),
        *("{{ upper(inputs.x) }}", "${{ inputs.x }}", "{{ item }}", r"\{{ inputs.x }}", "{{ inputs.x"),
        *(r"{{ inputs.x \{{ y }}", r"\{{{ inputs.x }}", "{{" * 50_000, "{{ " + "'" * 50_001 + " }}"),
    ],
    ids=lambda text: text[:30],
)
def test_literal_text(rules_for, text):
    assert rules_for(text) == []


@pytest.mark.parametrize(
    "text",
    ["{{inputs.x}}", "{{ !inputs.dry }}", "{{ length(inputs.xs) > 1 }}", "{{{ inputs.x }}}", "{{ {{ inputs.x }}"],
)
def test_templates(rules_for, text):
    assert rules_for(text) == ["unknown-value"]


@pytest.mark.parametrize(
    "text",
    ["{{ inputs.x | trim }}", "{{ step.a.outcome }}", "{{ size(steps.a.results) }}", "{{ length(with.xs) }}"],
)
def test_templates_that_do_not_parse(rules_for, text):
    assert rules_for(text) == ["invalid-template"]


def test_item_is_a_template_only_where_it_is_bound(rules_for):
    assert rules_for("{{ item | trim }}") == []
    assert rules_for("{{ item | trim }}", extra="for_each: '[]', ") == ["invalid-template"]
    assert rules_for("{{ items | trim }} {{ item.any.thing }}", extra="for_each: '[]', ") == []


def test_a_command_has_no_escape(rules_for):
    assert rules_for(r"echo \{{ inputs.x }}", "command") == ["template-in-command"]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("prompt: '{{ with.u }}', with: { t: 1 }", "fail unknown-value: u"),
        ("prompt: p, with: { t: [{ u: '{{ with.t }}' }] }", "fail invalid-template: with.t"),
        ("command: x, env: { K: '{{ inputs.z }}' }", "fail unknown-value: z"),
        ("approve: { message: '{{ inputs.z }}' }", "fail unknown-value: z"),
        ("choose: { message: '{{ inputs.z }}', options: [x, y] }", "fail unknown-value: z"),
        ("prompt: p, model: 'm-{{ steps.a.outputs.m }}'", None),
        ("prompt: p, model: '{{ steps.a.outcome }}'", "fail invalid-template: steps.a.outcome"),
        ("prompt: p, model: 'm {{ inputs.s }}'", "fail invalid-template: m {{ inputs.s }}"),
        ("prompt: p, model: '{{ input.s }}'", "fail invalid-template: {{ input.s }}"),
        ("prompt: p, workspace: { confined: '{{ run.id }}' }", "fail invalid-template: run.id"),
        ("prompt: p, workspace: { team: { branch: '{{ !inputs.s }}' } }", "fail invalid-template: !inputs.s"),
        ("command: x, writes: ['{{ inputs.s }}/../..']", None),
        ("command: x, writes: ['{{ steps.a.outputs.d }}']", "fail invalid-template: steps.a.outputs.d"),
        ("command: x, for_each: { items: '[]', max_parallel: '{{ inputs.n }}' }", None),
        ("command: x, for_each: { items: '[]', max_parallel: '{{ inputs.s }}' }", "fail type-mismatch: inputs.s"),
        (
            "command: x, for_each: { items: '[]', max_parallel: '1{{inputs.n}}' }",
            "fail invalid-template: 1{{inputs.n}}",
        ),
        ("command: x, for_each: inputs.s", "fail type-mismatch: inputs.s"),
        ("prompt: p, workspace: new, for_each: '[]', role: '{{ item.role }}'", None),
        ("prompt: p, workspace: new, role: '{{ item }}'", "fail invalid-template: {{ item }}"),
        ("prompt: p, workspace: new, role: '{{ inputs.s }}'", "fail invalid-template: inputs.s"),
        ("prompt: 'Fix {{ input.s }}'", "warn mistyped-template: input.s"),
        ("prompt: 'Fix {{ s }}'", "warn mistyped-template: s"),
        ("prompt: 'Fix {{ Steps.a.outcome }} {{ step.name }}'", "warn mistyped-template: Steps.a.outcome"),
        (
            "prompt: Read $TEAMAI_WORKFLOW_DIR, workspace: { confined: d }",
            "warn invalid-workspace: TEAMAI_WORKFLOW_DIR",
        ),
    ],
)
def test_what_each_place_allows(marks, keys, expected):
    first = "id: a, prompt: '{{ inputs.s }} {{ inputs.n }}'"
    found = marks(first, f"id: b, needs: [a], {keys}", top="inputs: { s: string, n: number }")
    assert found == ([expected] if expected else [])


def test_a_finding_points_inside_the_prompt_file(flow):
    files = {
        ROLES: roles(dev={"prompts": "dev"}),
        "prompts/p.md": "Fix {{ inputs.xs }}.\n",
        "prompts/dev/p.md": "# 修复\n\nFix {{ inputs.sx }}.\n",
    }
    found = flow("id: a, prompt_file: prompts/p.md", top=XS, files=files).only
    assert found.brief == ("fail", "unknown-value", "prompts/dev/p.md", "sx")
    assert found.contexts == ["no role or project", "role dev"]
    assert [(note["path"], note["line"]) for note in found.json["related"]] == [("workflows/w.yaml", 6)]


def test_a_shared_prompt_file_is_checked_for_each_step_and_reported_once(lint):
    step = "id: a, prompt_file: prompts/p.md"
    files = {f"workflows/{name}.yaml": workflow(name, step) for name in "uv"}
    files |= {"workflows/w.yaml": workflow("w", step, top=XS), "prompts/p.md": "{{ inputs.xs }}\n"}
    assert [note["path"] for note in lint(files).only.json["related"]] == ["workflows/u.yaml", "workflows/v.yaml"]


def test_an_unused_input(marks):
    assert marks("id: a, prompt: '${{ inputs.xs }}'", top=XS) == ["warn unused-input: xs"]
    assert marks("id: a, prompt: '{{ input.xs }}'", top=XS) == ["warn mistyped-template: input.xs"]
    assert marks("id: a, prompt_file: prompts/p.md", top=XS) == ["fail unknown-prompt-file: prompts/p.md"]
