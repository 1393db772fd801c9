"""What the API judges send, and what they make of a good reply."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from scoring.kits.model_server import KEY, REASONING, Raw, Says
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api.endpoint import endpoint_of
from teamlint.scoring.judges.api.vendor import Question
from teamlint.scoring.judges.launch import configured, require_model
from teamlint.scoring.judges.tools import VENDORS

MESSAGES = [{"role": "user", "content": "Is the change tidy? 整洁"}]
SCHEMA = {
    "type": "object",
    "required": ["label", "reasoning"],
    "additionalProperties": False,
    "properties": {"label": {"type": "string", "enum": ["ok", "messy"]}, "reasoning": {"type": "string"}},
}
both_tools = pytest.mark.parametrize("tool", VENDORS)


def test_the_request_to_anthropic(server, ask):
    ask("anthropic", effort="low")
    (request,) = server.requests
    assert request.path == "/v1/messages"
    assert (request.headers["x-api-key"], request.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert "authorization" not in request.headers
    output_config = {"format": {"type": "json_schema", "schema": SCHEMA}, "effort": "low"}
    assert request.body == {"model": "m-1", "max_tokens": 20_000, "messages": MESSAGES, "output_config": output_config}


def test_the_request_to_openai(server, ask):
    ask("openai", effort="low")
    (request,) = server.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    shape = {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": SCHEMA}}
    assert request.body == {"model": "m-1", "messages": MESSAGES, "response_format": shape, "reasoning_effort": "low"}


@both_tools
def test_a_reply(server, ask, tool):
    server.script = [Says("messy", tokens=(7, 3), model="m-1-0901")]
    reply = ask(tool)
    assert json.loads(reply.answer) == {"label": "messy", "reasoning": REASONING}
    assert (reply.access, reply.model, reply.usage) == ("answer", "m-1-0901", {"inputTokens": 7, "outputTokens": 3})
    assert "effort" not in json.dumps(server.requests[0].body)


@both_tools
def test_a_batch_has_typed_labels_whatever_its_scorers_are_called(server, ask, tool):
    ask(tool, scorers=("enum", "properties"))
    assert server.requests[0].schema["properties"] == {"enum": SCHEMA, "properties": SCHEMA}


def test_cached_tokens_count_once_and_thinking_is_not_the_answer(server, ask):
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "{"}, {"type": "text", "text": "}"}]
    usage = {"input_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 10, "output_tokens": 2}
    included = {"prompt_tokens": 105, "prompt_tokens_details": {"cached_tokens": 90}, "completion_tokens": 2}
    server.script = [
        Raw(200, {"content": content, "usage": usage}),
        Raw(200, {"choices": [{"message": {"content": "{}", "reasoning_content": "Hm."}}], "usage": included}),
    ]
    for reply in (ask("anthropic"), ask("openai")):
        assert (reply.answer, reply.usage) == ("{}", {"inputTokens": 105, "outputTokens": 2})


@pytest.mark.parametrize("usage", [None, [], "x", {"prompt_tokens": -1, "completion_tokens": True}])
def test_usage_that_is_of_no_use_is_left_out(server, ask, usage):
    server.script = [Raw(200, {"choices": [{"message": {"content": "{}"}}], "usage": usage, "model": 3})]
    reply = ask()
    assert (reply.usage, reply.model) == (None, None)


def test_the_auth_token_is_a_bearer_token_and_the_key_comes_first(server, ask, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", " token-1\n")
    ask("anthropic")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    ask("anthropic")
    sent = [(each.headers.get("x-api-key"), each.headers.get("authorization")) for each in server.requests]
    assert sent == [(KEY, None), (None, "Bearer token-1")]


@both_tools
def test_a_local_endpoint_needs_no_key(server, ask, monkeypatch, tool):
    monkeypatch.delenv(f"{tool.upper()}_API_KEY")
    ask(tool)
    assert not {"authorization", "x-api-key"} & set(server.requests[0].headers)


def test_a_gateway_keeps_its_path_and_query(server, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/team/v1/?api-version=7")
    ask()
    assert server.requests[0].path == "/team/v1/chat/completions?api-version=7"


@pytest.mark.parametrize(
    ("tool", "base", "paths"),
    [
        ("anthropic", "/v1/", ["/v1/messages"]),
        ("anthropic", "/team", ["/team/v1/messages"]),
        ("openai", "", ["/chat/completions", "/v1/chat/completions"]),
        ("openai", "/team/", ["/team/chat/completions", "/team/v1/chat/completions"]),
    ],
)
def test_a_base_url_may_have_v1_or_not(server, ask, monkeypatch, tool, base, paths):
    monkeypatch.setenv(f"{tool.upper()}_BASE_URL", server.url + base)
    assert json.loads(ask(tool).answer)["label"] == "ok"
    assert [each.path for each in server.requests] == paths


ANSWER = {"label": "messy", "reasoning": "Why."}
WRITTEN = json.dumps(ANSWER)


@pytest.mark.parametrize(
    ("tool", "body"),
    [
        ("anthropic", {"content": [{"text": WRITTEN}]}),
        ("anthropic", {"content": WRITTEN}),
        ("anthropic", {"content": [{"type": "text", "text": "Here."}, {"type": "tool_use", "input": ANSWER}]}),
        ("openai", {"choices": [{"message": {"content": ANSWER}}]}),
        ("openai", {"choices": [{"message": {"content": WRITTEN, "tool_calls": []}}]}),
        ("openai", {"choices": [{"message": {"content": None, "tool_calls": [{"function": {"arguments": WRITTEN}}]}}]}),
    ],
)
def test_an_answer_is_found_where_a_gateway_puts_it(server, ask, tool, body):
    server.script = [Raw(200, body)]
    assert json.loads(ask(tool).answer) == ANSWER


def test_the_default_endpoints(machine, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    urls = [endpoint_of(vendor).url.url for vendor in VENDORS.values()]
    assert urls == ["https://api.anthropic.com/v1/messages", "https://api.openai.com/v1/chat/completions"]


@pytest.mark.parametrize(("host", "store"), [("api.openai.com", False), ("eu.api.openai.com", False), ("llm", None)])
def test_openai_itself_is_told_to_store_nothing(host, store):
    assert VENDORS["openai"].request(Question("?", {}, "m-1", None), host).get("store") is store


@both_tools
def test_no_key_and_no_endpoint(machine, tool):
    with pytest.raises(JudgeFailure, match=f"no key. Set {tool.upper()}_API_KEY") as raised:
        endpoint_of(VENDORS[tool])
    assert raised.value.code == "judge_tool_unavailable"


@pytest.mark.parametrize(
    ("variables", "tools"),
    [
        ({"OPENAI_API_KEY": " "}, []),
        ({"OPENAI_BASE_URL": "x"}, ["openai"]),
        ({"OPENAI_API_KEY": "x", "ANTHROPIC_AUTH_TOKEN": "x"}, ["anthropic", "openai"]),
    ],
)
def test_configured(machine, monkeypatch, variables, tools):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert configured() == tools


@pytest.mark.parametrize("model", [None, " ", "haiku", "Sonnet", "opus", "opusplan", "sonnet[1m]", "claude-x-5[1m]"])
@both_tools
def test_only_a_full_model_id_is_sent(server, failure, tool, model):
    error = failure(tool, model=model)
    assert (error.code, server.requests) == ("judge_model_unavailable", [])
    assert "Give a full model id" in str(error)
    require_model("claude", model)


def test_calls_at_once_each_get_their_own_reply(server, ask):
    together = Barrier(8, timeout=30)

    def when_all_have_come(request):
        together.wait()
        return Says("ok", reasoning=request.model)

    server.script = when_all_have_come
    models = [f"m-{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda model: json.loads(ask(model=model).answer)["reasoning"], models)) == models


def test_listing_the_tools_imports_no_http_client():
    code = "import sys, teamlint.scoring.judges.launch as api; api.configured(); print('urllib3' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
