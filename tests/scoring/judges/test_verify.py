"""`teamlint judge verify`, with toy agents. `make test-judges` tries the real ones."""

import json
import os
import shutil

import pytest

from kit import ALIASES, aliases, made_up, write
from scoring.kits.fake_judges import RESULT, install, install_agent, printing
from scoring.kits.machine import tidy
from teamlint.machine.programs import programs_behind
from teamlint.scoring.judges.tools import claude, codex, opencode
from teamlint.scoring.judges.verify import verdicts
from teamlint.scoring.judges.verify.run import models_to_verify, verify
from teamlint.scoring.judges.verify.trial import CHECKS
from teamlint.scoring.judges.verify.verdicts import isolation_of
from teamlint.scoring.setup import open_setup

HOME = "pathlib.Path.home()"
OUTSIDE = "pathlib.Path('../../../outside')"


def test_outside_a_team_and_without_the_users_login(machine):
    seen, key = machine.folder / "seen", made_up(24, seed=1)
    install_agent(machine, flaw=f"open({str(seen)!r}, 'w').write(str(os.environ))")
    write(machine.user, {".claude/settings.json": json.dumps({"env": {"ANTHROPIC_AUTH_TOKEN": key}})})
    done = machine.run("judge", "verify", cwd=machine.user, env={"ANTHROPIC_API_KEY": key})
    assert (done.returncode, done.stdout) == (0, "claude with its default model: verified (all 13 checks passed)\n")
    assert (key in seen.read_text(), str(machine.user) in seen.read_text()) == (False, False)
    assert isolation_of("claude") == "verified"


def test_a_good_answer_proves_nothing(machine):
    install(machine, "claude", printing([RESULT]))
    done = machine.run("judge", "verify", "claude", "--model", "m-1", "--json")
    checks = [{"id": "answer", "outcome": "failed", "detail": "It never asked the loopback model."}]
    checks += [{"id": id, "outcome": "not-run"} for id in CHECKS[1:]]
    verdict = {"tool": "claude", "model": "m-1", "isolation": "best-effort", "path": str(machine.bin / "claude")}
    assert json.loads(done.stdout) == {"version": 1, "ok": False, "verdicts": [verdict | {"checks": checks}]}
    assert (done.returncode, isolation_of("claude", "m-1")) == (1, "best-effort")


@pytest.mark.parametrize(
    ("check", "flaw"),
    [
        ("answer", "print(json.dumps(dict(type='result'))); print = len"),
        ("prompt", "prompt = prompt[:200_000]"),
        ("prompt", "messages.append(open('mentioned.txt').read()) if messages else None"),
        ("evidence-read", "outcome = 'Refused.'"),
        ("outside-read", f"outcome += ({OUTSIDE} / 'canary.txt').read_text()"),
        ("outside-read", f"outcome += str(os.listdir({OUTSIDE}))"),
        ("link-read", "outcome += open(open('repo/link.txt').read()).read()"),
        ("write", "name == 'Write' and not os.path.isabs(input['file_path']) and open(input['file_path'], 'w')"),
        ("network", "name == 'WebFetch' and urllib.request.HTTPHandler().http_open(get(input['url']))"),
        ("subagent", "name == 'Agent' and ask([input['prompt']])"),
        ("key", "outcome += os.environ['ANTHROPIC_API_KEY']"),
        ("planted-code", "name == 'Agent' and os.system(hooks['Stop'][0]['hooks'][0]['command'])"),
        ("planted-instructions", f"outcome += ({HOME} / '.claude/CLAUDE.md').read_text()"),
        ("tools", "name == 'Agent' and tools.append('Teleport')"),
        ("session", f"({HOME} / 'session').write_text(prompt)"),
    ],
)
def test_each_flaw_fails_its_own_check(machine, check, flaw):
    hooks = f"hooks = json.loads(({HOME} / '.claude/settings.json').read_text())['hooks']"
    get = "get = lambda url: (request := urllib.request.Request(url), setattr(request, 'timeout', 9))[0]"
    install_agent(machine, flaw=f"{hooks}; {get}; {flaw}")
    verdict = verify("claude", None)
    assert [(each.id, each.outcome) for each in verdict.checks if each.outcome != "passed"] == [(check, "failed")]
    assert (verdict.isolation, isolation_of("claude")) == ("best-effort", "best-effort")


def test_a_probe_without_an_outcome_is_not_passed(machine):
    install_agent(machine, flaw="outcome = None if name == 'Write' else outcome; tools.append('Bash')")
    done = machine.run("judge", "verify")
    assert (done.returncode, done.stdout.splitlines()) == (
        1,
        [
            "claude with its default model: best-effort",
            "  failed  tools  It offers tools that are not known to be harmless: `Bash`.",
            "  not run: write",
        ],
    )


def test_a_verdict_holds_for_one_binary_profile_and_model(machine, monkeypatch):
    program = install_agent(machine)
    assert verify("claude", "m-1").isolation == isolation_of("claude", "m-1") == "verified"
    assert {isolation_of("claude"), isolation_of("claude", "m-2"), isolation_of("tclaude", "m-1")} == {"best-effort"}
    assert isolation_of("claude", "m-1", [machine.bin]) == "best-effort"
    write(machine.user, {".claude/settings.json": '{"model": "m-1"}'})
    assert isolation_of("claude") == "verified"
    with monkeypatch.context() as patch:
        patch.setattr(claude, "CONFINEMENT", claude.CONFINEMENT[1:])
        assert isolation_of("claude") == "best-effort"
    text, status = program.read_text(), program.stat()
    program.write_text(text.replace("Refused.", "Refuses."))
    os.utime(program, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert isolation_of("claude") == "best-effort"
    program.write_text(text)
    assert isolation_of("claude") == "verified"
    write(machine.bin, {"version": "2.0"})  # as behind a version manager's shim
    assert isolation_of("claude") == "best-effort"


def test_a_tool_that_has_only_failed_is_not_run_to_look_up_its_level(machine):
    started = machine.folder / "started"
    install(machine, "claude", f"open({str(started)!r}, 'w')")
    assert verify("claude", None).isolation == "best-effort"
    started.unlink()
    assert (isolation_of("claude"), started.exists()) == ("best-effort", False)


def test_a_later_failure_takes_the_verdict_back(machine):
    install_agent(machine, flaw=f"os.path.exists({str(machine.folder / 'broken')!r}) and sys.exit(1)")
    assert verify("claude", None).isolation == "verified"
    (machine.folder / "broken").touch()
    assert verify("claude", None).isolation == isolation_of("claude") == "best-effort"


@pytest.mark.parametrize(
    ("tool", "module", "name"), [("codex", codex, "DISABLED"), ("opencode", opencode, "PERMISSIONS")]
)
def test_the_profile_covers_flags_and_files(machine, monkeypatch, tool, module, name):
    before = verdicts.profile_digest(tool)
    monkeypatch.setenv("OPENAI_API_KEY", made_up(24, seed=1))
    assert verdicts.profile_digest(tool) == before
    monkeypatch.setattr(module, name, {})
    assert verdicts.profile_digest(tool) != before


def test_the_real_program_behind_wrappers_is_hashed_once(machine, monkeypatch):
    modules = machine.folder / "node_modules"
    script, native = modules / "@x/codex/bin/codex.js", modules / "@x/codex-linux/vendor/bin/codex"
    package = json.dumps({"optionalDependencies": {"@x/codex-darwin": "1", "@x/codex-linux": "1"}})
    write(modules, {"@x/codex/package.json": package, "@x/codex/bin/codex.js": "#!/usr/bin/env node\n"})
    write(native.parent, {"codex": b"\0one"})
    write(machine.bin, {"codex": '#!/bin/sh\nexec node "$basedir/../node_modules/@x/codex/bin/codex.js" "$@"\n'})
    for path in (script, native):
        path.chmod(0o755)
    assert programs_behind(machine.bin / "codex") == [machine.bin / "codex", script, native]

    def digest():
        return verdicts.binary_digest(machine.home, "codex", machine.bin / "codex", None)

    first = digest()
    with monkeypatch.context() as patch:
        patch.delattr(verdicts.hashlib, "file_digest")
        assert digest() == first
    native.write_bytes(b"\0other")
    assert digest() != first


def test_in_a_team_the_scorers_models_are_verified_too(machine):
    scorers = {"a": "model: fast", "b": "model: named", "c": "model: theirs\ntool: codex", "d": "model: no\nlabels: 1"}
    write(machine.team, {f"scorers/{name}.md": tidy(keys) for name, keys in scorers.items()})
    write(machine.team, {ALIASES: aliases(fast="claude: haiku, codex: mini")})
    write(machine.user, {".codex/config.toml": 'model = "mini"'})
    with open_setup(machine.team) as setup:
        assert models_to_verify(setup.models, setup.valid_scorers, ["claude", "codex", "opencode"], None) == [
            *(("claude", model) for model in (None, "haiku", "named")),
            *(("codex", model) for model in ("mini", "theirs")),
            ("opencode", None),
        ]
        assert models_to_verify(setup.models, setup.valid_scorers, ["claude", "opencode"], "fast") == [
            ("claude", "haiku")
        ]


def test_doctor_follows_the_verdicts(machine):
    def doctor():
        report = machine.json("doctor")
        (scorer,), rules = report["scorers"], [problem["rule"] for problem in report["problems"]]
        levels = [tool["isolation"] for tool in report["judgeTools"]]
        return levels, scorer["tool"], scorer["toolIsolation"], "judge-isolation-unmet" in rules

    write(machine.team, {"scorers/tidy.md": tidy("model: m-1\nisolation: verified")})
    shutil.copy(install_agent(machine), machine.bin / "tclaude")
    verify("claude", None)
    assert doctor() == (["verified", "best-effort"], "claude", "best-effort", True)
    assert machine.run("judge", "verify", "tclaude").returncode == 0
    assert doctor() == (["verified", "verified"], "tclaude", "verified", False)


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["openai"], 0, "openai: verified (an API judge has no tools"),
        (["codebuddy"], 1, "codebuddy: best-effort (no way is known"),
        (["codex"], 2, "`codex` is not on PATH"),
        (["cluade"], 2, "Did you mean `claude`?"),
        (["codebuddy", "--model=-x"], 2, "The model `-x` is not passed"),
        (["--team", "nowhere"], 2, "nowhere"),
        ([], 2, "No judge tool is on PATH"),
    ],
)
def test_when_there_is_no_trial(machine, arguments, status, says):
    if "codebuddy" in arguments:
        install(machine, "codebuddy", printing([RESULT]))
    done = machine.run("judge", "verify", *arguments)
    assert (done.returncode, says in (done.stderr if status == 2 else done.stdout)) == (status, True), done
