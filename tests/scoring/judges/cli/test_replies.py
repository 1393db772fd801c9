"""What is made of a CLI judge's output."""

import json

import pytest

from kit import github_token, made_up
from scoring.kits.fake_judges import ANSWER, RESULT, call, install, printing
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.cli.launcher import run_cli

KEY = made_up(24, seed=1)
UNAVAILABLE, FAILED = "judge_tool_unavailable", "judge_failed"


def reply(machine, tool, *output):
    install(machine, tool, printing(*output))
    return run_cli(call(machine, tool))


def failure(machine, tool, *output):
    with pytest.raises(JudgeFailure) as raised:
        reply(machine, tool, *output)
    return raised.value


def said(model, id="a", **usage):
    return {"type": "assistant", "message": {"id": id, "model": model, "usage": usage}}


def test_claude_names_the_servers_model_and_counts_cached_tokens(machine):
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 40, "cache_read_input_tokens": 500, "output_tokens": 7}
    lines = [{"type": "system", "model": "asked"}, said("served"), RESULT | {"usage": usage, "total_cost_usd": 0.25}]
    spent = {"inputTokens": 543, "outputTokens": 7, "cost": {"amount": 0.25, "unit": "USD"}}
    assert reply(machine, "claude", lines)[:4] == (ANSWER, "read", "served", spent)


def test_what_a_crashed_claude_had_spent_is_reported(machine):
    lines = [said("m", input_tokens=5), said("m", input_tokens=5), said("m", "b", input_tokens=6, output_tokens=1)]
    error = failure(machine, "claude", lines, "first\nOut of memory.\n", 9)
    assert str(error) == "`claude` exited with status 9 (Out of memory). Fix that, or use another tool."
    assert (error.code, error.usage) == (FAILED, {"inputTokens": 11, "outputTokens": 1})
    assert error.output.endswith('"output_tokens": 1}}}\n\nfirst\nOut of memory.\n')


def test_codex_answers_with_its_last_message_despite_warnings(machine):
    items = [{"type": "error", "message": "401 Unauthorized"}, *({"type": "agent_message", "text": x} for x in "ab")]
    lines = [{"type": "item.completed", "item": item} for item in items]
    lines.append({"type": "turn.completed", "usage": {"input_tokens": 9, "cached_input_tokens": 4, "output_tokens": 2}})
    assert reply(machine, "codex", lines)[:4] == ("b", "read", None, {"inputTokens": 9, "outputTokens": 2})


def test_codex_may_answer_in_its_file_alone(machine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    install(machine, "codex", f"import sys; open(sys.argv[sys.argv.index('-o') + 1], 'w').write('Prose and {KEY}')")
    got = run_cli(call(machine, "codex"))
    assert got.answer == got.output == "Prose and <REDACTED:key>"


def test_opencode_answers_with_its_last_step_and_pays_for_all(machine):
    end = {"tokens": {"input": 1, "output": 2, "reasoning": 20, "cache": {"read": 10}}, "cost": 0.5}
    steps = [[("step_start", {}), ("text", {"text": text}), ("step_finish", end)] for text in ("Reading.", "{}")]
    got = reply(machine, "opencode", [{"type": type, "part": part} for step in steps for type, part in step])
    assert (got.answer, got.usage) == (
        "{}",
        {"inputTokens": 22, "outputTokens": 44, "cost": {"amount": 1, "unit": "USD"}},
    )


@pytest.mark.parametrize("whole", [RESULT, [{"type": "message", "text": "Authentication required"}, RESULT]])
def test_codebuddy_prints_one_document(machine, whole):
    assert reply(machine, "codebuddy", json.dumps(whole, indent=2)).answer == ANSWER


@pytest.mark.parametrize(
    ("tool", "output", "code", "says"),
    [
        ("claude", ([RESULT | {"is_error": True, "result": "Not logged in"}], "", 1), UNAVAILABLE, "ANTHROPIC_API_KEY"),
        ("tclaude", ([RESULT | {"is_error": True, "api_error_status": 401}], "", 1), UNAVAILABLE, "Run `tclaude`"),
        ("claude", ([RESULT | {"is_error": True, "result": "Overloaded"}],), FAILED, "failed (Overloaded)"),
        ("claude", ("", "Not logged in", 1), UNAVAILABLE, "is not signed in (Not logged in)"),
        ("codex", ([{"type": "error", "message": "401 Unauthorized"}], "", 1), UNAVAILABLE, "codex login"),
        ("claude", ([RESULT], "", 3), FAILED, "status 3."),
        ("codex", ([{"type": "turn.failed", "error": {"message": "401 Unauthorized"}}],), UNAVAILABLE, "codex login"),
        ("codex", ([{"type": "turn.failed", "error": {"message": "429"}}], "", 1), FAILED, "failed (429)"),
        ("opencode", ([{"type": "error", "error": {"data": {"statusCode": 401}}}], "", 1), UNAVAILABLE, "auth login"),
        ("opencode", ([{"type": "error", "error": {"name": "UnknownError"}}], 'a error="Full"'), FAILED, "(Full)"),
        ("codebuddy", ("Authentication required. Use /login\n",), UNAVAILABLE, "CODEBUDDY_API_KEY"),
        ("codebuddy", ([{"type": "result", "result": "Authentication required"}],), UNAVAILABLE, "not signed in"),
    ],
)
def test_failures(machine, tool, output, code, says):
    error = failure(machine, tool, *output)
    assert (error.code, says in str(error)) == (code, True), error


def test_a_tool_that_cannot_start(machine):
    install(machine, "codex", "").write_text("#!/nowhere/node\n")
    with pytest.raises(JudgeFailure, match="could not be started: no such file or directory") as raised:
        run_cli(call(machine, "codex"))
    assert raised.value.code == UNAVAILABLE


@pytest.mark.parametrize("tool", ["claude", "codex", "opencode", "codebuddy"])
def test_output_of_any_shape_is_left_to_the_validator(machine, tool):
    odd = dict.fromkeys(("message", "usage", "item", "part", "result", "total_cost_usd"), (-1,))
    kinds = ("assistant", "result", "item.completed", "turn.completed", "step_finish", "text", [])
    text = "Hello\n{broken\n" + "".join(json.dumps(odd | {"type": kind}) + "\n" for kind in kinds)
    got = reply(machine, tool, text)
    assert (got.answer, got.model, got.usage, got.output) == ("", None, None, text)


def test_no_key_is_repeated(machine, monkeypatch):
    password = made_up(12, seed=2)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway: Bearer {KEY}")
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:{password}@proxy.example.com")
    error = failure(machine, "claude", "", f"Refused {KEY}, {password} and {github_token()}", 1)
    assert str(error).count("<REDACTED:") == error.output.count("<REDACTED:") == 3
    assert not any(secret in f"{error}{error.output}" for secret in (KEY, password, github_token()))
