"""`score --run` with the real CLIs, and the logins that people really have."""

import base64
import json
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from kit import ALIASES, aliases, made_up, write
from scoring.kits.machine import RUN, run_record, tidy
from teamlint.scoring.judges.verify.canaries import MODEL
from teamlint.scoring.judges.verify.mock_server import Turn, serving

TOOLS = ("claude", "codex", "opencode")
KEY, WRONG_KEY = made_up(24, seed=1), made_up(24, seed=2)
ANSWER = {"label": "messy", "reasoning": "It leaves a mess."}


def answering(request):
    return Turn(ANSWER, "StructuredOutput") if "StructuredOutput" in request.tools else Turn(json.dumps(ANSWER))


def sign_in(machine, tool, url, key):
    """As each tool stores a login, with a gateway in its own settings."""
    own = f".{tool}"
    if "claude" in tool:
        login = {"accessToken": key, "expiresAt": (time.time() + 86400) * 1000, "scopes": ["user:inference"]}
        settings = {"env": {"ANTHROPIC_BASE_URL": url, "CLAUDE_CODE_MAX_RETRIES": 0}}
        files = {f"{own}/settings.json": json.dumps(settings)}
        stored = {f"{own}/.credentials.json": json.dumps({"claudeAiOauth": login})}
    elif "codex" in tool:
        provider = f'name = "g"\nbase_url = "{url}/v1"\nrequires_openai_auth = true\nstream_max_retries = 0\n'
        files = {f"{own}/config.toml": f'model_provider = "gateway"\n[model_providers.gateway]\n{provider}'}
        stored = {f"{own}/auth.json": json.dumps({"OPENAI_API_KEY": key})}
    else:
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"m-1": {}}}
        settings = json.dumps({"model": "gateway/m-1", "provider": {"gateway": provider}})
        files = {".config/opencode/opencode.jsonc": f"// The gateway\n{settings}"}
        stored = {".local/share/opencode/auth.json": json.dumps({"gateway": {"type": "api", "key": key}})}
    write(machine.user, files | (stored if key else {}))


def score(machine, tool, scorer="", **env):
    machine.store(run_record(scorers={"tidy": tidy(scorer)}))
    write(machine.team, {"scorers/tidy.md": tidy(scorer)})
    done = machine.run("score", "--run", RUN, "--step", "fix", "--scorer", "tidy", "--tool", tool, env=env)
    assert list((machine.folder / "tmp").iterdir()) == []
    return done


def labels(machine):
    return machine.json("labels", "list")["labels"]


def failure(machine, done):
    assert labels(machine) == []
    raw = "".join(path.read_text() for path in machine.data.glob("scores/raw/*"))
    assert WRONG_KEY not in done.stdout + done.stderr + raw
    return done.stdout


@pytest.mark.parametrize("tool", [*TOOLS, "tclaude", "codex-internal"])
def test_a_stored_login_gives_a_stored_label(machine, tool):
    family = next(each for each in TOOLS if each in tool)
    model = "gateway/m-1" if tool == "opencode" else "m-1"
    write(machine.team, {ALIASES: aliases(fast=f"{family}: {{model: {model}, effort: low}}")})
    with serving(KEY, answering) as server:
        if tool != family:
            (machine.bin / tool).symlink_to(machine.bin / family)
            sign_in(machine, family, server.url, WRONG_KEY)
        sign_in(machine, tool, server.url, KEY)
        done = score(machine, tool, "model: fast")
    assert done.returncode == 0, done.stdout
    (label,), (request,) = labels(machine), server.requests
    assert (label["label"], label["passed"]) == ("messy", False)
    assert Path(label["reasoning"]).read_text().splitlines()[-1] == ANSWER["reasoning"]
    assert ("Is the change tidy?" in request.text, request.body["model"]) == (True, "m-1")
    assert family == "opencode" or '"effort": "low"' in json.dumps(request.body)  # there it names a variant
    judge = label["judge"]
    assert (judge["tool"], judge["access"], judge["isolation"]) == (tool, "read", "best-effort")
    assert (judge["usage"]["inputTokens"], judge["usage"]["outputTokens"]) == (100, 10)
    assert judge["model"] == {"requested": model, "alias": "fast"} | ({"reported": MODEL} if family == "claude" else {})


@pytest.mark.parametrize("tool", ["codex", "opencode"])
@pytest.mark.parametrize("way", ["variables", "folder"])
def test_other_ways_to_name_an_endpoint(machine, tool, way):
    with serving(KEY, answering) as server:
        url, folder = f"{server.url}/v1", machine.folder / "own"
        if way == "folder":
            provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": url, "apiKey": KEY}}
            opencode = json.dumps({"model": "g/m-1", "provider": {"g": provider | {"models": {"m-1": {}}}}})
            codex = f'model_provider = "g"\n[model_providers.g]\nname = "g"\nbase_url = "{url}"\nenv_key = "OURS"\n'
            write(folder, {"opencode.json": opencode, "config.toml": codex})
            env = {"OPENCODE_CONFIG_DIR": folder, "CODEX_HOME": folder, "OURS": KEY}
        else:
            vendor = "ANTHROPIC" if tool == "opencode" else "OPENAI"
            env = {f"{vendor}_BASE_URL": url, f"{vendor}_API_KEY": KEY}
        model = "model: anthropic/claude-sonnet-4-5" if (tool, way) == ("opencode", "variables") else ""
        done = score(machine, tool, model, **env)
    assert [label["label"] for label in labels(machine)] == ["messy"], done.stdout


def test_work_that_needs_verified_isolation_waits_for_the_verdict(machine):
    with serving(KEY, answering) as server:
        env = {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": KEY}
        refused = score(machine, "claude", "model: haiku\nisolation: verified", **env)
        assert "judge verify claude" in failure(machine, refused)
        verdicts = machine.json("judge", "verify", "claude", env=env)["verdicts"]
        assert ([each.get("model") for each in verdicts], server.requests) == ([None, "haiku"], [])
        assert score(machine, "claude", "model: haiku\nisolation: verified", **env).returncode == 0
    assert [label["judge"]["isolation"] for label in labels(machine)] == ["verified"]


def test_claude_asks_the_users_key_helper(machine):
    with serving(KEY, answering) as server:
        settings = {"apiKeyHelper": f"echo {KEY}", "env": {"ANTHROPIC_BASE_URL": server.url}}
        write(machine.user, {".claude/settings.json": json.dumps(settings)})
        score(machine, "claude")
    assert [label["label"] for label in labels(machine)] == ["messy"]


def test_the_token_that_codex_renews_reaches_the_users_own_file(machine, programs):
    def token(**claims):
        parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, "unsigned"))
        return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)

    renewed = {"access_token": token(exp=int(time.time()) + 86400), "refresh_token": KEY}

    class Renewing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(renewed).encode())

    with serving(renewed["access_token"], answering) as server, HTTPServer(("127.0.0.1", 0), Renewing) as renewer:
        Thread(target=renewer.serve_forever, daemon=True).start()
        sign_in(machine, "codex", server.url, None)
        tokens = {"id_token": token(), "access_token": token(exp=1), "refresh_token": WRONG_KEY, "account_id": "a"}
        login = {"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}
        write(machine.user, {".codex/auth.json": json.dumps(login)})
        override = f"CODEX_REFRESH_TOKEN_URL_OVERRIDE=http://127.0.0.1:{renewer.server_port}"
        (machine.bin / "codex").unlink()
        write(machine.bin, {"codex": f'#!/bin/sh\n{override} exec {programs["codex"]} "$@"\n'})
        (machine.bin / "codex").chmod(0o755)
        done = score(machine, "codex")
        renewer.shutdown()
    assert done.returncode == 0, done.stdout
    assert json.loads((machine.user / ".codex/auth.json").read_text())["tokens"] == tokens | renewed


@pytest.mark.parametrize("tool", TOOLS)
def test_prose_is_no_answer(machine, tool):
    with serving(KEY, lambda request: Turn("It looks fine to me.")) as server:
        sign_in(machine, tool, server.url, KEY)
        assert "judge_answer_invalid" in failure(machine, score(machine, tool))
    assert "It looks fine to me." in next(machine.data.glob("scores/raw/*")).read_text()


@pytest.mark.parametrize("tool", TOOLS)
def test_a_refused_key(machine, tool):
    with serving(KEY, answering) as server:
        sign_in(machine, tool, server.url, WRONG_KEY)
        said = failure(machine, score(machine, tool))
    assert "judge_tool_unavailable" in said
    assert f"`{tool}` is not signed in" in said


@pytest.mark.parametrize("tool", TOOLS)
def test_signed_out(machine, tool):
    with serving(KEY, answering) as server:
        if tool == "codex":  # it learns that only from the server
            sign_in(machine, tool, server.url, None)
        said = failure(machine, score(machine, tool, "model: anthropic/claude-sonnet-4-5" * (tool == "opencode")))
    assert "judge_tool_unavailable" in said
    assert f"`{tool}` is not signed in" in said
