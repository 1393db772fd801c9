import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kit import workflow
from teamlint.syntax.expressions import BadExpression, is_always_false, parse

W = "workflows/w.yaml"
INPUTS = "inputs: { n: number, s: string, ok: boolean, size: small | big, xs: [{ n: number, tags: [string] }] }"


@pytest.fixture
def condition(marks):
    def check(text):
        first = "id: unit-test, command: x, env: { ALL: '{{ !inputs }}{{ inputs.n || inputs }}' }, output: { j: json }"
        return marks(first, f"id: b, needs: [unit-test], command: x, if: {json.dumps(text)}", top=INPUTS)

    return check


@pytest.mark.parametrize(
    "text",
    [
        "true",
        "[]",
        "all([], false)",
        "1 != true",
        "!inputs.n == 1",
        "inputs.n >= -1.5 == true",
        "inputs.s == 'it''s' ||\n inputs.s == null",
        "steps.unit-test.outcome=='failed'&&run.id!=''",
        "steps.unit-test.failure.code == 'timeout'",
        "steps.unit-test.outputs.j != null",
        "any(inputs.xs, .n > 0 && all(.tags, . != '' ) && .tags[0] == 'a')",
        "length(filter(inputs.xs, .n > inputs.xs[10].n)) > 1",
        "(" * 99 + "inputs.ok" + ")" * 99,
        "any(inputs.xs, inputs.ok == " * 99 + "inputs.ok" + ")" * 99,
        " && ".join(["inputs.ok"] * 100),
    ],
)
def test_valid(condition, text):
    assert condition(text) == []


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("{{ inputs.ok }}", "{"),
        ("inputs.s == 'open", "'"),
        ("inputs.n = 1", "="),
        ("inputs.n + 1", "+"),
        ("inputs.n > .5", ".5"),
        ("inputs.n > 1e3", "e3"),
        ("inputs.ok == !true", "!"),
        ("1 < inputs.n < 3", "<"),
        ("inputs.ok and true", "and"),
        ("not inputs.ok", "not"),
        ("inputs.ok &&", "&&"),
        ("(inputs.ok", "inputs.ok"),
        ("inputs.xs == [1]", "1"),
        ("inputs.xs[01]", "["),
        ("any(., true)", "."),
        ("any(inputs.xs)", ")"),
        ("size(inputs.xs)", "size"),
        ("env.CI", "env"),
        ("with.x", "with.x"),
        ("inputs.size == small", "small"),
        ("steps.unit-test", "steps.unit-test"),
        ("(" * 100 + "true" + ")" * 100, "true"),
        ("!" * 5000 + "true", "!"),
        (" && ".join(["inputs.ok"] * 100 + ["true"]), "true"),
    ],
)
def test_syntax(condition, text, marked):
    assert condition(text) == [f"fail invalid-expression: {marked}"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("inputs.s < 1", "fail type-mismatch: inputs.s"),
        ("inputs.n < '1'", "fail type-mismatch: '1'"),
        ("filter(inputs.xs, true) > 1", "fail type-mismatch: filter(inputs.xs, true)"),
        ("any(inputs.n, .x)", "fail type-mismatch: inputs.n"),
        ("any(inputs.xs, .m)", "fail unknown-value: m"),
        ("any(inputs.xs, any(.tags, .n))", "fail unknown-value: n"),
        ("inputs.xs.n", "fail unknown-value: n"),
        ("inputs.s[0]", "fail unknown-value: [0]"),
        ("steps.unit-test.outputs.j.x", "fail unknown-value: x"),
        ("steps.unit-test.output.j", "fail unknown-value: output"),
        ("steps.unit-test.outcome.x", "fail unknown-value: x"),
        ("steps.unit-tset.outcome", "fail unknown-step: unit-tset"),
        ("run.name", "warn unknown-value: run.name"),
        ("'huge' != inputs.size", "warn impossible-comparison: huge"),
        ("inputs.ok == 'true'", "warn impossible-comparison: 'true'"),
        *((text, f"fail false-condition: {text}") for text in ("0", "''", "null", "![]", "1 == '1'", "any([], true)")),
        ("length([]) > 0 || 2 <= 1", "fail false-condition: length([]) > 0 || 2 <= 1"),
    ],
)
def test_meaning(condition, text, expected):
    assert condition(text) == [expected]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "scalar",
    [
        "'''好'' == ''it''''s'' || inputs.gone'",
        "\"'\\u597d\\x20\\t\\\\' ==\\n\\\n      '\\\"' || inputs.gone\"",
        "inputs.gone ||\n      '😀' == ''",
        ">- # inputs.gone\n      '😀' == ''\n\n        || inputs.gone\n      || true\n",
        "|+\n      inputs.gone\n      || true\n\n    # inputs.gone",
        "&name !!str 'inputs.gone'",
    ],
)
def test_a_finding_points_inside_any_scalar(lint, scalar, newline):
    text = workflow("w") + f"  - id: a\n    if: {scalar}\n    command: x\n"
    found = lint({W: text.replace("\n", newline)}).only
    assert (found.rule, found.marked) == ("unknown-value", "gone")
    assert "#" not in text.split("\n")[found.json["line"] - 1]


@pytest.mark.parametrize(
    ("written", "level", "tag"), [("!inputs.dry", "fail", "!inputs.dry"), ("! inputs.dry", "warn", "!")]
)
def test_a_leading_bang_that_yaml_takes_for_a_tag(lint, written, level, tag):
    text = workflow("w", top="inputs: { dry: boolean }") + f"  - id: a\n    if: {written}\n    command: x\n"
    assert lint({W: text}).brief == [(level, "invalid-expression", W, tag)]


PIECES = ["(", ")", "[", "]", ",", "!", "==", "<", "&&", "||", "'", "1", ".", "a", " ", "any(", "length(", "null", "[]"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_parses_or_has_a_fault_inside_it(text):
    try:
        result = parse(text, 0, len(text))
        is_always_false(result)
    except BadExpression as bad:
        result = bad
    assert 0 <= result.start <= result.end <= len(text)
