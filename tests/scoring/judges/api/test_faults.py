"""Each way in which an endpoint says no has its own message, and none holds a secret."""

import json
from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.kits.model_server import KEY, Raw, Says, error
from teamlint.scoring.judges.tools import VENDORS

FAILED, NO_TOOL, NO_MODEL = "judge_failed", "judge_tool_unavailable", "judge_model_unavailable"
TOO_LONG = (FAILED, "The prompt is too long")
UNKNOWN = (NO_MODEL, "does not know the model `m-1`")
NO_QUOTA = (NO_TOOL, "has no quota left")
SPENT = {"inputTokens": 120, "outputTokens": 30}

FINAL = {
    "anthropic, long": (error(400, "prompt is too long: 210000 tokens > 200000 maximum"), *TOO_LONG),
    "openai, long": (error(400, code="context_length_exceeded"), *TOO_LONG),
    "openai, per minute": (error(429, "Request too large for m-1 on tokens per min (TPM)"), *TOO_LONG),
    "vllm, long": (Raw(400, {"object": "error", "message": "This model's maximum context length is 8192"}), *TOO_LONG),
    "llama.cpp, long": (error(400, code=400, type="exceed_context_size_error"), *TOO_LONG),
    "gateway, long": (Raw(413, b"<html>Too Large</html>"), *TOO_LONG),
    "anthropic, model": (error(404, "model: m-1", type="not_found_error"), *UNKNOWN),
    "openai, model": (error(403, code="model_not_found"), *UNKNOWN),
    "ollama, model": (Raw(404, {"error": "model 'm-1' not found"}), *UNKNOWN),
    "vllm, model": (error(404, "The model `m-1` does not exist.", type="NotFoundError"), *UNKNOWN),
    "openai, quota": (error(429, code="insufficient_quota"), *NO_QUOTA),
    "openai, credit": (error(429, code="credit_balance_exhausted"), *NO_QUOTA),
    "openai, cap": (error(429, code="organization_usage_limit_exceeded"), *NO_QUOTA),
    "anthropic, cap": (error(429, details={"error_code": "enforced_spend_limit_reached"}), *NO_QUOTA),
    "anthropic, limit": (error(400, "You have reached your specified API usage limits."), *NO_QUOTA),
    "billing": (error(402), *NO_QUOTA),
    "error under 200": (Raw(200, {"error": {"code": 402, "message": "Pay."}}), *NO_QUOTA),
    "bad key": (error(401), NO_TOOL, "refused the key in OPENAI_API_KEY (HTTP 401): Scripted error. Set"),
    "bad request": (error(400, "No\n  schemas."), FAILED, "rejected the request (HTTP 400): No schemas. Check"),
    "told not to": (Raw(500, b"Broken", {"x-should-retry": "false"}), FAILED, "overloaded (HTTP 500): Broken."),
    "a web page": (Raw(200, b"<html>Sign in</html>"), FAILED, "is not JSON. Check OPENAI_BASE_URL"),
    "no text": (Raw(200, b"\xff\xfe\x00"), FAILED, "is not JSON"),
    "deep": (Raw(200, b"[" * 100_000), FAILED, "is not JSON"),
    "other JSON": (Raw(200, {"choices": []}), FAILED, "is JSON, but no reply of this API"),
}


@pytest.mark.parametrize(("response", "code", "words"), FINAL.values(), ids=FINAL)
def test_what_cannot_succeed_is_asked_once(server, failure, response, code, words):
    server.script = [response, "ok"]
    failed = failure()
    assert (failed.code, len(server.requests)) == (code, 1)
    assert words in str(failed)
    assert failed.output


@pytest.mark.parametrize(
    ("tool", "step", "code", "words"),
    [
        ("anthropic", Says(text="I decline.", ending="refusal"), FAILED, "refused to judge this: I decline."),
        ("openai", Says(text="", ending="content_filter"), FAILED, "refused to judge this: a content filter"),
        (
            "anthropic",
            Says("ok", ending="max_tokens"),
            FAILED,
            "cut off before its end: its `stop_reason` is",
        ),
        ("anthropic", Says("ok", ending="model_context_window_exceeded"), FAILED, "was cut off"),
        ("openai", Says("ok", ending="length"), FAILED, "was cut off before its end: its `finish_reason` is `length`"),
        ("anthropic", Says("ok", ending="schema_enforcement_failed"), "judge_answer_invalid", "fits the schema"),
        ("openai", Says(text=" "), "judge_answer_invalid", "gave no answer"),
    ],
)
def test_a_reply_that_is_of_no_use_keeps_its_spend(server, failure, tool, step, code, words):
    server.script = [step]
    failed = failure(tool)
    assert (failed.code, failed.usage, len(server.requests)) == (code, SPENT, 1)
    assert words in str(failed)
    assert json.loads(failed.output)["model"] == "m-1"


def test_a_refusal_is_quoted_from_its_own_field(server, failure):
    server.script = [
        Raw(200, {"choices": [{"message": {"content": None, "refusal": "Not this."}, "finish_reason": "stop"}]}),
        Raw(200, {"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "Not this."}}),
    ]
    expected = "The model `m-1` refused to judge this: Not this. Try another model."
    assert [str(failure("openai")), str(failure("anthropic"))] == [expected, expected]


def test_a_prompt_that_ollama_cut_in_silence_gives_no_label(server, ask, failure, tmp_path):
    (tmp_path / "prompt.md").write_text("word " * 5000)
    counts, ollama = iter([2050, 5000]), {"system_fingerprint": "fp_ollama"}
    server.script = lambda request: Raw(200, Says("ok", tokens=(next(counts), 9)).body(request) | ollama)
    failed = failure()
    assert "the server cut it: it read 2,050 tokens of 5,000 words" in str(failed)
    assert failed.usage == {"inputTokens": 2050, "outputTokens": 9}
    assert ask().usage["inputTokens"] == 5000


@pytest.mark.parametrize("tool", VENDORS)
def test_another_servers_low_count_costs_no_answer(server, ask, tmp_path, capsys, tool):
    (tmp_path / "prompt.md").write_text("word " * 5000)
    server.script = [Says("ok", tokens=(1234, 9))]
    assert json.loads(ask(tool, model=tool).answer)["label"] == "ok"
    assert "may have seen only part of the prompt: it reports 1,234 tokens of 5,000 words" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("tool", "path", "advice"),
    [("openai", "", "usually ends in `/v1`"), ("anthropic", "/v1/x", "ends before `/v1/messages`")],
)
def test_a_wrong_path_names_the_convention(server, failure, monkeypatch, tool, path, advice):
    monkeypatch.setenv(f"{tool.upper()}_BASE_URL", server.url + path)
    server.step_for = lambda request: Raw(404, b"404 page not found")
    failed = failure(tool)
    assert failed.code == NO_TOOL
    assert advice in str(failed)


def test_an_endpoint_that_wants_a_key(server, failure, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    server.script = [error(401)]
    assert str(failure("anthropic")).endswith("Set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.")


@pytest.mark.parametrize(
    "form", ["127.0.0.1:{port}/v1", "ftp://u:{key}@127.0.0.1", "http://u:{key}/x@127.0.0.1:{port}"]
)
def test_a_bad_url_is_not_quoted(server, failure, monkeypatch, form):
    monkeypatch.setenv("OPENAI_BASE_URL", form.format(port=server.url.rpartition(":")[2], key=KEY))
    failed = failure()
    assert (failed.code, server.requests) == (NO_TOOL, [])
    assert str(failed).startswith("OPENAI_BASE_URL is not a URL")
    assert KEY not in str(failed)


@pytest.mark.parametrize("tail", ["\nx-other: 1", "…"])
def test_a_key_that_cannot_be_sent(server, failure, monkeypatch, tail):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + tail)
    assert str(failure()) == "OPENAI_API_KEY holds a line break or another character that no key has. Set it again."


@pytest.mark.parametrize(
    "response",
    [
        error(401, f"Bad key {KEY}"),
        error(400, "x" * 290 + KEY),
        Raw(401, f"Bad key {KEY}".encode()),
        Raw(401, b'{"error": "%s"}' % KEY.replace("-", "\\u002d").encode()),
        Says(text=KEY, ending="refusal"),
    ],
)
def test_an_echoed_key_is_masked(server, failure, response):
    server.script = [response]
    failed = failure("anthropic")
    assert "<REDACTED:credential>" in failed.output
    assert KEY[:9] not in f"{failed} {failed.output}"


def test_a_key_in_a_good_reply_is_masked(server, ask):
    server.script = [Says("ok", reasoning=f"See {KEY}.", model=KEY)]
    reply = ask()
    assert json.loads(reply.answer)["reasoning"] == "See <REDACTED:credential>."
    assert KEY not in repr(reply)


def test_a_stand_in_for_a_key_spoils_no_answer(server, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ok")
    assert json.loads(ask().answer)["label"] == "ok"


def test_a_password_in_the_url_is_sent_and_never_shown(server, failure, monkeypatch):
    login = b64encode(b"ann:p@ss").decode()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//ann:p%40ss@") + "/v1")
    server.script = [error(400, f"Saw {login}, p@ss and p%40ss")]
    failed = failure()
    assert server.requests[0].headers["authorization"] == f"Basic {login}"
    assert str(failed).startswith(f"{server.url} rejected")
    assert not [each for each in (login, "p@ss", "p%40ss") if each in f"{failed} {failed.output}"]


def test_evidence_that_is_gone(failure, tmp_path):
    (tmp_path / "prompt.md").unlink()
    assert "is gone" in str(failure())


_KEYS = st.sampled_from(
    ["choices", "message", "content", "type", "text", "tool_use", "input", "usage", "input_tokens", "stop_reason"]
)
_ANY_JSON = st.recursive(
    st.none() | st.integers() | _KEYS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner)
)


@given(_ANY_JSON)
def test_a_body_of_any_shape_can_be_read(body):
    for vendor in VENDORS.values():
        completion = vendor.completion(body)
        assert completion is None or isinstance(completion.text, str)
        assert all(count >= 0 for count in vendor.usage(body).values())
