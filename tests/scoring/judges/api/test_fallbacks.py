"""Servers that take no schema, the temperature, and what the caller learns of an endpoint and its failures."""

import pytest

from scoring.kits.fake_judges import call, install, printing
from scoring.kits.model_server import KEY, Raw, Says, error
from teamlint.scoring import errors
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import Call

NO_FORMAT = error(400, "This response_format type is unavailable now")


def formats(server):
    return [each.body.get("response_format", {}).get("type") for each in server.requests]


@pytest.mark.parametrize(
    "refusal",
    [
        NO_FORMAT,
        error(400, "Not supported with this model.", param="response_format"),
        error(500, "JSON mode is not enabled"),
        Raw(422, {"detail": [{"loc": ["body", "response_format", "type"], "msg": "Input should be 'text'"}]}),
    ],
)
@pytest.mark.parametrize("taken", ["json_object", None])
def test_a_refused_format_gives_way_and_is_not_tried_again(server, ask, refusal, taken):
    server.script = lambda request: "ok" if formats(server)[-1] == taken else refusal
    assert all('"ok"' in ask(model=model).answer for model in ("m-1", "m-1", "m-2"))
    tried = list(dict.fromkeys(["json_schema", "json_object", taken]))
    assert formats(server) == [*tried, taken, *tried]


@pytest.mark.parametrize(("effort", "requests"), [(None, 2), ("low", 3)])
def test_a_gateway_without_output_config(server, ask, capsys, effort, requests):
    refusal = error(400, "output_config: Extra inputs are not permitted")
    server.script = lambda request: refusal if "output_config" in request.body else "ok"
    assert '"ok"' in ask("anthropic", effort=effort).answer
    assert (len(server.requests), "effort is not sent" in capsys.readouterr().err) == (requests, bool(effort))


def test_a_fallback_that_did_not_help_is_forgotten(server, ask, failure):
    server.script = [NO_FORMAT] * 3 + ["ok"]
    assert failure().is_permanent
    ask()
    assert formats(server) == ["json_schema", "json_object", None, "json_schema"]


def test_an_answer_without_a_schema_is_still_validated(server, machine, tmp_path):
    (tmp_path / "prompt.md").write_text("Tidy?")
    server.script = [NO_FORMAT, "splendid"]
    with pytest.raises(JudgeFailure, match="did not answer with one of the scorer's labels"):
        launch.ask(machine.home, Call("openai", tmp_path, {"properties": {"label": {"enum": ["ok"]}}}, "m"), "verified")


@pytest.mark.parametrize("tool", ["anthropic", "openai"])
def test_a_temperature_of_zero_is_sent(server, ask, tool):
    ask(tool, temperature=0)
    assert server.requests[0].body["temperature"] == 0


def test_a_cli_warns_once_of_a_temperature_and_a_long_prompt_is_permanent(machine, capsys, monkeypatch):
    monkeypatch.setattr(errors, "_said", set())
    for said, is_permanent in (("Prompt is too long", True), ("Overloaded", False)):
        install(machine, "claude", printing([], errors=said, status=1))
        with pytest.raises(JudgeFailure, match=said) as raised:
            launch.ask(machine.home, call(machine, "claude", temperature=0), "best-effort")
        assert raised.value.is_permanent is is_permanent
    assert capsys.readouterr().err.count("takes no temperature") == 1


@pytest.mark.parametrize("status", [400, 401, 413])
def test_a_server_may_ask_for_another_attempt(server, ask, failure, status):
    again = Raw(status, {}, {"x-should-retry": "true"})
    server.script = [again, "ok", again]
    assert '"ok"' in ask().answer
    assert (failure().is_permanent, len(server.requests)) == (False, 8)


@pytest.mark.parametrize(
    ("step", "is_permanent"),
    [
        *((error(status), True) for status in (400, 413, 422)),
        (error(500, "the input exceeds the context size"), True),
        (Says(text="", ending="content_filter"), True),
        *((error(status), False) for status in (401, 402, 403, 404, 429, 500)),
        (error(400, "API key not valid."), False),
        (error(400, "Your credit balance is too low."), False),
        (error(400, "Invalid model"), False),
        (error(400, "Unsupported value", param="temperature"), False),
        (lambda handler: None, False),
    ],
)
def test_which_failures_are_permanent(server, failure, step, is_permanent):
    server.script = [step]
    assert failure().is_permanent is is_permanent


def test_an_endpoints_name_tells_it_from_others_and_holds_no_secret(machine, monkeypatch):
    def name(base):
        monkeypatch.setenv("OPENAI_BASE_URL", base)
        return launch.endpoint_name("openai")

    assert (name(""), launch.endpoint_name("codex")) == ("https://api.openai.com/v1", "codex")
    assert name(f"http://ann:{KEY}@localhost:8/v1/") == "http://localhost:8/v1"
    names = {name(f"http://localhost/{rest}{tail}") for rest in (KEY, f"v1?key={KEY}") for tail in "ab"}
    assert (len(names), [each for each in names if KEY[:8] in each]) == (4, [])
