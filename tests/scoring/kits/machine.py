"""Building blocks for tests of the scoring runtime: a member's machine, run records and labels."""

import json
import os
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

from kit import TEAM, git, write
from teamlint.scoring.rubrics import Pin
from teamlint.scoring.store import clock
from teamlint.scoring.store.home import Home

TIDY = (
    "---\nlabels:\n  - {value: ok, score: 1, description: Clean.}\n"
    "  - {value: messy, score: 0, description: Not clean.}\n"
    "passingScore: 1\nsamplingRate: 100\n---\nIs the change tidy?\n"
)
RUN = "r0123456789abcdef"


def tidy(extra="", prompt="Is the change tidy?"):
    """TIDY with more keys, or another prompt."""
    return TIDY.replace("---\nIs the change tidy?", f"{extra and extra + chr(10)}---\n{prompt}")


def ago(**delta):
    return clock.stamp(clock.now() - timedelta(**delta))


def run_record(id=RUN, scorers=None, **fields):
    """A run whose step `fix` has succeeded once. `scorers` is each one's text, by name."""
    scorers = {"tidy": TIDY} if scorers is None else scorers
    step = {"id": "fix", "prompt": "Fix it.", "scorers": {"names": list(scorers)}}
    return {
        "schemaVersion": "v1alpha1",
        "id": id,
        "name": "bugfix",
        "revision": 1,
        "status": "succeeded",
        "createdAt": ago(hours=2),
        "updatedAt": ago(hours=1),
        "settledAttempts": [],
        "definition": {"schemaVersion": "v1alpha1", "name": "bugfix", "description": "Fix a bug.", "steps": [step]},
        "scorers": {name: Pin.freeze(text, f"scorers/{name}.md").json for name, text in scorers.items()},
        "steps": [{"id": "fix", "status": "succeeded", "outputs": {"note": "done"}}],
        **fields,
    }


def label(value="ok", run=RUN, number=1, **fields):
    """A model's label for TIDY."""
    return {
        "scorer": "tidy",
        "rubric": Pin.freeze(TIDY).version,
        "label": value,
        "score": int(value == "ok"),
        "passed": value == "ok",
        "source": "workflow",
        "subject": {"runId": run, "step": "fix", "pass": number},
        "judge": {"kind": "model", "tool": "claude", "isolation": "best-effort", "access": "full"},
        "scoredAt": "2026-11-02T09:05:00.000Z",
        **fields,
    }


def commit(repo, files, message="Change"):
    """Returns the commit. A folder that is no repo yet becomes one."""
    write(repo, files)
    if not (repo / ".git").exists():
        git(repo, "init", "-q")
    git(repo, "add", "-A")
    git(repo, "commit", "-q", "--allow-empty", "-m", message)
    return git(repo, "rev-parse", "HEAD").stdout.strip()


class Machine:
    """One member's machine. Its PATH holds git and `self.bin`, so no judge that is really installed can be found."""

    def __init__(self, folder, files=None):
        self.folder = folder
        self.user, self.bin, self.data = folder / "user", folder / "bin", folder / "data"
        self.team = write(folder / "team", {"teamai.yaml": TEAM, "scorers/tidy.md": TIDY, **(files or {})})
        self.user.mkdir()
        self.bin.mkdir()
        (self.bin / "git").symlink_to(shutil.which("git"))
        self.env = {
            **{name: os.environ[name] for name in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")},
            "PATH": str(self.bin),
            "HOME": str(self.user),
            "LANG": "C.UTF-8",
            "TEAMLINT_HOME": str(self.data),
            "TEAMLINT_DEBUG": "1",
        }

    @property
    def home(self):
        return Home(self.data)

    def command(self, *arguments):
        return [sys.executable, "-m", "teamlint", *map(str, arguments)]

    def run(self, *arguments, input="", env=None, cwd=None):
        """The real command. None in `env` removes a variable."""
        merged = {name: str(value) for name, value in (self.env | (env or {})).items() if value is not None}
        options = {"cwd": cwd or self.team, "env": merged, "input": input, "capture_output": True, "encoding": "utf-8"}
        return subprocess.run(self.command(*arguments), **options)

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def enter(self, monkeypatch):
        """For code that runs in this process, which is quicker."""
        for name in list(os.environ):
            if not name.startswith("PYTEST"):
                monkeypatch.delenv(name)
        for name, value in self.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(self.team)
        return self

    def install(self):
        """Puts `teamlint` on its PATH."""
        (self.bin / "teamlint").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m teamlint "$@"\n')
        (self.bin / "teamlint").chmod(0o755)

    def store(self, record):
        """Puts a run record straight into the data folder."""
        write(self.data, {f"workflows/runs/{record['id']}.json": json.dumps(record)})
        return record

    def with_remote(self, remote=None):
        """Commits the team, and gives it a bare `origin`, which is returned."""
        commit(self.team, {})
        if remote is None:
            remote = self.folder / "remote.git"
            git(self.folder, "init", "-q", "--bare", remote)
            git(self.team, "push", "-q", remote, "main")
        git(self.team, "remote", "add", "origin", remote)
        git(self.team, "fetch", "-q", "origin")
        return Path(remote)
