"""The cross-family panel."""

import pytest

from kit import write
from scoring.kits.calibration import FAILS, by_model, calibrate, cases, votes
from scoring.kits.machine import TIDY
from scoring.kits.model_server import Says, error

GPT, CLAUDE = "openai:gpt-a", "anthropic:claude-a"
RIGHT = ("ok", "messy")


def panel(*judges):
    return [word for judge in judges for word in ("--panel", judge)]


def drift(done):
    return {family["family"]: family["drift"] for family in done.result["families"]}


@pytest.fixture(autouse=True)
def two_cases(machine):
    write(machine.team, cases(*RIGHT))


def test_families_that_agree(server):
    server.script = votes(*RIGHT)
    done = calibrate(*panel(GPT, CLAUDE, GPT, "openai:qwen3:8b", "openai:house-model"), "--json")
    assert (done.status, done.result["status"], done.result["leftOut"]) == (0, "agreed", ["openai:house-model"])
    assert drift(done) == {"alibaba": [], "anthropic": [], "openai": []}
    assert sorted(request.model for request in server.requests) == sorted(["gpt-a", "claude-a", "qwen3:8b"] * 2)


def test_a_large_family_hides_no_drift(machine, server, snapshot):
    large = {f"gpt-{name}": votes(*RIGHT) for name in "abc"}
    server.script = by_model(large | {"gpt-d": votes("messy", "messy"), "claude-a": votes("ok", "ok")})
    judges = panel(*(f"openai:gpt-{name}" for name in "abcd"), CLAUDE)
    done = calibrate(*judges, "--json")
    assert (done.status, drift(done)) == (1, {"anthropic": ["case-1"], "openai": []})
    assert calibrate(*judges).out.replace(str(machine.data), "DATA") == snapshot


@pytest.mark.parametrize("steps", [["messy", "ok"], [Says(text="Hm.")]])
def test_a_tie_or_nonsense_is_no_agreement(server, steps):
    server.script = by_model({"gpt-a": votes(*RIGHT), "claude-a": votes("ok", steps)})
    done = calibrate(*panel(GPT, CLAUDE), "--repeats", 2, "--json")
    assert (done.status, drift(done)) == (1, {"anthropic": ["case-1"], "openai": []})


@pytest.mark.parametrize(
    ("judges", "says"),
    [
        ([GPT], "has only `openai`"),
        ([GPT, "openai:gpt-b"], "has only `openai`"),
        ([CLAUDE, "openai:claude-b"], "has only `anthropic`"),
        ([CLAUDE, "openai:house-model"], "The maker of `openai:house-model` is not known"),
        ([GPT, CLAUDE, "opencode:google/gemini-a"], "`opencode` is not on PATH"),
        ([GPT, "anthropic"], "has no default model"),
    ],
)
def test_it_is_skipped_before_any_call(server, judges, says):
    done = calibrate(*panel(*judges))
    assert (done.status, done.out.startswith("tidy: SKIPPED. "), server.requests) == (3, True, [])
    assert says in done.out


def test_a_family_without_a_key_is_skipped(machine, server):
    without = {"ANTHROPIC_API_KEY": None, "ANTHROPIC_BASE_URL": None}
    done = machine.run("calibrate", *panel(GPT, CLAUDE), env=without)
    assert (done.returncode, "has no key" in done.stdout, server.requests) == (3, True, [])


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (error(401), "refused the key"),
        (error(503), "is failing"),
        (Says("messy", model="gpt-a"), "`gpt-a`, which is of another family"),
        (Says("messy", model="/srv/qwen3.gguf"), "`qwen3.gguf`, which is of another family"),
    ],
)
def test_a_family_that_drops_out_is_not_replaced(server, step, says):
    server.script = by_model({"gpt-a": votes(*RIGHT), "qwen-a": votes(*RIGHT), "claude-a": votes("ok", step)})
    done = calibrate(*panel(GPT, CLAUDE, "openai:qwen-a"), "--jobs", 3, "--json")
    assert (done.status, sorted(done.result), done.result["status"]) == (3, ["reason", "scorer", "status"], "skipped")
    assert "`anthropic:claude-a` is unavailable" in done.result["reason"]
    assert says in done.result["reason"]


def test_a_skipped_panel_hides_no_drift_on_another_scorer(machine, server):
    write(machine.team, cases("messy", scorer="neat") | {"scorers/neat.md": TIDY})
    server.script = by_model({"gpt-a": votes("ok", "messy"), "claude-a": votes("ok", error(401))})
    done = calibrate(*panel(GPT, CLAUDE), "--json")
    assert (done.status, [each["status"] for each in done.json["results"]]) == (1, ["drift", "skipped"])


def test_no_call_follows_the_loss_of_a_family(server):
    server.script = [error(401)]
    assert (calibrate(*panel(GPT, CLAUDE), "--repeats", 5).status, len(server.requests)) == (3, 1)


def test_one_failed_call_does_not_undo_a_majority(server):
    server.script = by_model({"gpt-a": votes(*RIGHT), "claude-a": votes("ok", ["messy", FAILS, "messy"])})
    done = calibrate(*panel(GPT, CLAUDE), "--repeats", 3)
    assert (done.status, "1 call failed" in done.out) == (0, True)


def test_a_mistyped_tool_is_an_error(server):
    assert calibrate(*panel(GPT, "antropic:claude-a")).status == 2
