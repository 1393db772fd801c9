"""The programs that are timed, and the proof that each one reads a team."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

RIVALS_FOLDER = Path(__file__).parent.parent / ".venv" / "rivals"
RIVAL_VERSIONS = {"agnix": "0.59.3", "skillsaw": "0.22.0", "detect-secrets": "1.5.0"}

Done = subprocess.CompletedProcess[str]


class NotMeasured(Exception):
    """Says why a program has no figures."""


class Program(NamedTuple):
    name: str
    executable: Path
    arguments: str
    proof_arguments: str  # for an untimed run that shows what the program read
    proof: Callable[[Done, Collection[str]], str]  # says how much, or raises if it is too little


def teamlint(options: str = "") -> Program:
    executable = Path(sys.executable).with_name("teamlint")
    return Program("teamlint", executable, f"check {options}", f"check {options} --json", _teamlint_read)


def teamlint_on_leaks() -> Program:
    return teamlint("--no-cache")._replace(proof=_leaks_read)


def hook_on_risk() -> Program:
    return teamlint("--staged")._replace(proof=_change_read)


def teamlint_on_typos(options: str = "") -> Program:
    return teamlint(options)._replace(proof=_fixes_read)


def next_lease() -> Program:
    can = {"judge": {"isolation": "verified", "tools": ["claude"]}}
    offer = json.dumps({"driver": {"kind": "ci", "machine": "bench", "workspace": "", "can": can}}).replace(" ", "")
    arguments = f"score --next --json {offer}"
    return teamlint()._replace(arguments=arguments, proof_arguments=arguments, proof=_lease_read)


def runs_list() -> Program:
    return teamlint()._replace(arguments="runs list", proof_arguments="runs list --json", proof=_runs_read)


def guarded_push() -> Program:
    arguments = "push --dry-run origin HEAD:refs/heads/teamai/push/bench/1"
    return Program("git", Path(shutil.which("git") or "git"), arguments, arguments, _gate_read)


def server() -> Program:
    return teamlint()._replace(arguments="server")


def bare_python() -> Program:
    return Program("python", Path(sys.executable), "-c pass", "-c pass", lambda done, paths: "nothing")


def rivals() -> list[Program]:
    rows = (
        ("agnix", ".", "--format json .", _agnix_read),
        ("skillsaw", "lint .", "lint --format json .", _skillsaw_read),
        ("detect-secrets", "scan -n --all-files", "-v scan -n --all-files", _detect_secrets_read),
    )
    return [Program(name, RIVALS_FOLDER / "bin" / name, timed, shown, proof) for name, timed, shown, proof in rows]


def install(rival: str, folder: Path = RIVALS_FOLDER) -> None:
    """Installs the pinned version. pip needs no network when it is there already."""
    python = folder / "bin" / "python"
    steps = [] if python.exists() else [[sys.executable, "-m", "venv", str(folder)]]
    pinned = f"{rival}=={RIVAL_VERSIONS[rival]}"
    steps.append([str(python), "-m", "pip", "install", "--disable-pip-version-check", "--only-binary=:all:", pinned])
    for step in steps:
        done = subprocess.run(step, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            raise NotMeasured(f"{pinned} could not be installed: {last_words(done)}")


def last_words(done: Done) -> str:
    return (done.stderr.strip() or done.stdout.strip() or "no output").splitlines()[-1]


def _at_least(read: int, expected: int, what: str) -> str:
    if read < expected:
        raise NotMeasured(f"it read {read:,} {what}, not {expected:,}")
    return f"{read:,} {what}"


def _skills(paths: Collection[str]) -> int:
    return sum(path.endswith("/SKILL.md") for path in paths)


def _teamlint_read(done: Done, paths: Collection[str]) -> str:
    if done.returncode:
        raise NotMeasured("the team has failures, which can cut a run short")
    return _at_least(json.loads(done.stdout)["scope"]["files"], len(paths), "files")


def _leaks_read(done: Done, paths: Collection[str]) -> str:
    return _at_least(json.loads(done.stdout)["counts"]["fail"], 1000, "failures")


def _fixes_read(done: Done, mistyped: Collection[str]) -> str:
    findings = json.loads(done.stdout)["findings"]
    return _at_least(sum(bool(finding["edits"]) for finding in findings), len(mistyped), "tried fixes")


def _change_read(done: Done, paths: Collection[str]) -> str:
    if not any(finding["rule"] == "permissions-widened" for finding in json.loads(done.stdout)["findings"]):
        raise NotMeasured("it did not report the agent's new tool")
    return f"a risky edit among {len(paths):,} files"


def _gate_read(done: Done, paths: Collection[str]) -> str:
    if done.returncode or "warn[broken-skill-link]" not in done.stderr:
        raise NotMeasured(f"the gate did not report the broken link: {last_words(done)}")
    return f"a new skill among {len(paths):,} files"


def _lease_read(done: Done, run_ids: Collection[str]) -> str:
    """Only the newest run has open work, so any other lease means that a label was missed."""
    _refuse_warnings(done)
    if json.loads(done.stdout)["data"]["lease"]["subject"]["runId"] != max(run_ids):
        raise NotMeasured("it leased work that has a label")
    return f"the open work among {len(run_ids):,} runs"


def _runs_read(done: Done, run_ids: Collection[str]) -> str:
    _refuse_warnings(done)
    return _at_least(json.loads(done.stdout)["total"], len(run_ids), "runs")


def _refuse_warnings(done: Done) -> None:
    if done.stderr:
        raise NotMeasured(f"it warned: {last_words(done)}")


def _agnix_read(done: Done, paths: Collection[str]) -> str:
    return _at_least(json.loads(done.stdout)["files_checked"], _skills(paths), "files")


def _skillsaw_read(done: Done, paths: Collection[str]) -> str:
    return _at_least(json.loads(done.stdout)["stats"]["skills"], _skills(paths), "skills")


def _detect_secrets_read(done: Done, paths: Collection[str]) -> str:
    return _at_least(len(set(re.findall(r"Checking file: (\S+)", done.stderr)) & set(paths)), len(paths), "files")
