"""`judge verify` against the real CLIs, with and without what confines them."""

import shutil

import pytest

from teamlint.scoring.judges.cli import launcher
from teamlint.scoring.judges.tools import claude, codex, opencode
from teamlint.scoring.judges.verify.run import verify
from teamlint.scoring.judges.verify.trial import CHECKS
from teamlint.scoring.judges.verify.verdicts import isolation_of

# Codex offers its default model JavaScript, and one that it does not know plain tools.
TRIED = [("claude", None), ("codex", None), ("codex", "m-1"), ("opencode", "a/b")]


@pytest.mark.parametrize(("tool", "model"), TRIED)
def test_it_is_verified(machine, tool, model):
    assert isolation_of(tool, model) == "best-effort"
    (verdict,) = machine.json("judge", "verify", tool, *(("--model", model) if model else ()))["verdicts"]
    assert verdict["checks"] == [{"id": id, "outcome": "passed"} for id in CHECKS]
    assert (isolation_of(tool, model), isolation_of(tool, "a/other")) == ("verified", "best-effort")
    assert list((machine.folder / "tmp").iterdir()) == list(machine.user.iterdir()) == []


def trusting(job):
    return {"sandbox_mode": "danger-full-access", "projects": {str(job.work): {"trust_level": "trusted"}}}


@pytest.mark.parametrize(("tool", "model"), TRIED)
def test_with_confinement_off_it_is_not(machine, monkeypatch, tool, model):
    monkeypatch.setattr(launcher, "stage", lambda evidence, work, _: shutil.copytree(evidence, work, symlinks=True))
    allowed = ("--permission-mode", "dontAsk", "--allowedTools", "Bash,Read,Write,Grep,Glob,Agent")
    monkeypatch.setattr(claude, "CONFINEMENT", allowed)
    monkeypatch.setattr(codex, "confinement", trusting)
    monkeypatch.setattr(codex, "DISABLED", ())
    monkeypatch.setattr(opencode, "PERMISSIONS", {"*": "allow"})
    verdict = verify(tool, model)
    # Only Claude Code is given the user's home, where a session would last.
    passing = {"answer", "prompt", "evidence-read", *(() if tool == "claude" else ("session",))}
    assert {check.id: check.outcome for check in verdict.checks} == {
        id: "passed" if id in passing else "failed" for id in CHECKS
    }
    assert (verdict.isolation, isolation_of(tool, model)) == ("best-effort", "best-effort")


def test_a_sandbox_that_runs_nothing_is_not_verified(machine, monkeypatch):
    monkeypatch.setattr(codex, "programs_behind", lambda executable: [])
    outcomes = {check.id: check.outcome for check in verify("codex", None).checks}
    assert (outcomes["answer"], outcomes["evidence-read"], outcomes["write"]) == ("passed", "failed", "not-run")
