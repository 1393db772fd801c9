"""What a CLI judge is started with."""

import json
import os
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from kit import made_up, write
from scoring.kits.fake_judges import ANSWER, SCHEMA, call, install, install_recorder
from teamlint.machine.programs import JUDGES
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.cli.launcher import installed, run_cli

KEY = made_up(24, seed=1)
FAMILIES = ("claude", "codex", "opencode", "codebuddy")


def started(machine, tool, files=None, **fields):
    seen = install_recorder(machine, tool)
    run_cli(call(machine, tool, files, **fields))
    return seen()


def after(seen, flag):
    return seen["arguments"][seen["arguments"].index(flag) + 1]


@pytest.mark.parametrize("tool", JUDGES)
def test_every_tool_answers_in_a_bare_environment(machine, monkeypatch, tool):
    passed = {"HTTPS_PROXY": "http://proxy.example.com:8080", "no_proxy": "a", "NODE_EXTRA_CA_CERTS": "/ca.pem"}
    kept = ("GITHUB_TOKEN", "STRIPE_API_KEY", "AWS_SECRET_ACCESS_KEY", "NODE_OPTIONS", "BASH_ENV", "SSH_AUTH_SOCK")
    for name, value in (passed | dict.fromkeys(kept, KEY)).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", f".:{machine.team}/bin:{machine.bin}")
    seen = install_recorder(machine, tool)
    reply = run_cli(call(machine, tool, untrusted=(machine.team,)))
    assert reply.answer in (ANSWER, json.dumps(ANSWER))
    assert reply.access == ("full" if tool == "codebuddy" else "read")
    assert seen()["env"].items() >= (passed | {"TEAMAI_LAUNCHED_BY": "scorer", "PATH": str(machine.bin)}).items()
    assert KEY not in json.dumps(seen())
    assert not os.path.exists(seen()["scratch"])


def test_no_tool_comes_from_an_untrusted_repo(machine, monkeypatch):
    install_recorder(machine, "codex")
    install_recorder(machine, "claude")
    (machine.bin / "claude").rename(machine.team / "claude")
    monkeypatch.setenv("PATH", f":{machine.team}:{machine.bin}")
    assert installed((machine.user, machine.team)) == {"codex": machine.bin / "codex"}
    with pytest.raises(JudgeFailure, match="`claude` is not on PATH") as failure:
        run_cli(call(machine, "claude", untrusted=(machine.team,)))
    assert (failure.value.code, (machine.folder / "seen.json").exists()) == ("judge_tool_unavailable", False)


@pytest.mark.parametrize("tool", FAMILIES)
def test_a_long_prompt_arrives_whole_and_is_no_argument(machine, tool):
    prompt = "/cost @note.txt\r\n" + "证据 and more\n" * 40_000
    seen = started(machine, tool, {"prompt.md": prompt.encode()})
    if tool == "claude":
        assert after(seen, "--append-system-prompt-file") == f"{seen['scratch']}/prompt.md"
        assert (seen["files"]["prompt.md"], "@note" in seen["input"]) == (prompt, False)
    else:
        assert seen["input"].endswith(f"\n{prompt}")
    assert "证据" not in str(seen["arguments"])


def test_codebuddy_gets_no_mention_that_leads_out_of_the_evidence(machine):
    out = ("/etc/passwd", "~/.netrc", "../x", "repo/../../x", '"a b/../../x"', "'/a b'", r"C:\x", r"..\x", "file:///x")
    kept = '@@ -1 +1 @@ @property me@example.com @scope/name @"a b" @repo/a..b @wait... ../x'
    seen = started(machine, "codebuddy", {"prompt.md": f"{kept} @" + " @".join(out)})
    assert seen["input"].endswith(f"\n{kept} @ " + " @ ".join(out))


def test_the_judge_works_on_a_copy_with_nothing_to_obey(machine):
    files = {"repo/AGENTS.md": "a", "repo/AGENTS.md.evidence": "b", "repo/sub/Claude.MD": "c", ".opencode/x.js": "d"}
    asked = call(machine, "opencode", files)
    (asked.evidence / "repo/link").symlink_to(machine.user)
    os.mkfifo(asked.evidence / "pipe")
    seen = install_recorder(machine, "opencode", then="open('prompt.md', 'w').write('Changed')")
    run_cli(asked)
    assert {name[5:]: text for name, text in seen()["files"].items() if name.startswith("work/")} == {
        ".git/HEAD": "ref: refs/heads/main\n",
        ".opencode.evidence/x.js": "d",
        "prompt.md": "Is it tidy?",
        "repo/AGENTS.md.evidence": "b",
        "repo/AGENTS.md.evidence.evidence": "a",
        "repo/link": str(machine.user),
        "repo/sub/Claude.MD.evidence": "c",
    }
    assert (seen()["links"], (asked.evidence / "prompt.md").read_text()) == ([], "Is it tidy?")


def test_the_model_the_effort_and_the_schema(machine):
    asked = {"model": "arn:aws/claude-opus@1[1m]", "effort": "low"}
    claude, codex, opencode, codebuddy = (started(machine, tool, **asked) for tool in FAMILIES)
    assert {after(seen, "--model") for seen in (claude, codex, opencode, codebuddy)} == {asked["model"]}
    assert (after(claude, "--effort"), after(opencode, "--variant")) == ("low", "low")
    assert tomllib.loads(codex["files"]["codex/config.toml"])["model_reasoning_effort"] == "low"
    assert json.loads(after(claude, "--json-schema")) == json.loads(after(codebuddy, "--json-schema")) == SCHEMA
    assert json.loads(codex["files"]["schema.json"])["properties"]["label"] == {
        "type": "string",
        "enum": ["ok", "a & b"],
    }
    assert '"enum":["ok","a & b"]' in opencode["input"]


@pytest.mark.parametrize("field", ["model", "effort"])
@pytest.mark.parametrize("name", ["--yolo", 'x"\nsandbox_mode = "y', "{file:~/.netrc}", "a b", "a\n", "a&b", "a\0"])
def test_a_name_cannot_be_a_flag_or_a_setting(machine, field, name):
    with pytest.raises(JudgeFailure, match=f"(?s)The {field} .* is not passed to a judge"):
        started(machine, "codex", **{field: name})
    assert not (machine.folder / "seen.json").exists()


def test_the_sandbox_of_codex_shows_its_program_but_no_wrapper_or_neighbour(machine):
    native = write(machine.user, {"codex": b"\0", "codex-resources/bwrap": b"\0"}) / "codex"
    native.chmod(0o755)
    seen = install_recorder(machine, "codex", then=f"# exec {native}")
    run_cli(call(machine, "codex"))
    readable = [":minimal", f"{seen()['scratch']}/work", str(native), f"{native}-resources"]
    profile = tomllib.loads(seen()["files"]["codex/config.toml"])["permissions"]["judge"]
    assert profile == {"network": {"enabled": False}, "filesystem": dict.fromkeys(readable, "read")}


def test_calls_run_side_by_side(machine):
    meeting = machine.folder / "meeting"
    meeting.mkdir()
    code = f"""
        import json, os, time
        prompt = open("prompt.md").read()
        open(f"{meeting}/{{prompt}}", "w").close()
        while len(os.listdir("{meeting}")) < 4:
            time.sleep(0.02)
        print(json.dumps(dict(type="result", result=prompt)))
    """
    install(machine, "claude", code)
    folders = [write(machine.folder / name, {"prompt.md": name}) for name in "abcd"]
    calls = [call(machine, "claude", timeout=60)._replace(evidence=folder) for folder in folders]
    with ThreadPoolExecutor(4) as pool:
        assert [reply.answer for reply in pool.map(run_cli, calls)] == list("abcd")
