import json
import os
import shutil
import subprocess
import sys

import pytest

from kit import TEAM, git, write


class Machine:
    """A scratch home with a team's clone in it, and a PATH that holds only git and fake judge tools."""

    def __init__(self, folder):
        self.home = folder.resolve() / "home"
        self.bin = self.home / "bin"
        self.bin.mkdir(parents=True)
        (self.bin / "git").symlink_to(shutil.which("git"))
        self.team = write(self.home / "team", {"teamai.yaml": TEAM})
        git(self.team, "init")
        self.script(self.team / ".git/hooks/pre-commit", "exec teamlint check --staged")
        self.script(self.team / ".git/hooks/pre-push", 'exec teamlint hook pre-push "$@"')
        self.configure()

    def script(self, path, body):
        write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
        path.chmod(0o755)
        return path

    def install(self, *tools):
        for tool in tools:
            self.script(self.bin / tool, f"echo '{tool}-cli 1.2.3 (fake)'")

    def commit(self, folder):
        git(folder, "add", "-A")
        git(folder, "commit", "--no-verify", "--allow-empty", "-m", "Start")

    def teamai(self, files):
        write(self.home / ".teamai", files)

    def configure(self, extra="", at="config.yaml", clone="~/team"):
        repo = f"repo: {{ localPath: '{clone}', remote: 'https://git.example.com/orchard/team.git' }}"
        self.teamai({at: f"{repo}\nusername: member\n{extra}\n"})

    def run(self, *arguments, cwd=None, env=None, module="teamlint"):
        environment = {name: os.environ[name] for name in ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")}
        environment |= {"HOME": str(self.home), "PATH": str(self.bin), "TEAMLINT_DEBUG": "1", **(env or {})}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.run(
            command, cwd=cwd or self.team, env=environment, input="typed\n", capture_output=True, encoding="utf-8"
        )

    def audit(self, *arguments, **options):
        done = self.run("doctor", "--json", *arguments, **options)
        assert done.stderr == ""
        report = Audit(json.loads(done.stdout))
        assert done.returncode == (0 if report["ok"] else 1)
        return report


class Audit(dict):
    @property
    def brief(self):
        return [(problem["level"], problem["rule"]) for problem in self["problems"]]

    @property
    def only(self):
        assert len(self["problems"]) == 1, self["problems"]
        return self["problems"][0]

    @property
    def rules(self):
        return [finding["rule"] for finding in self["findings"] if finding["level"] != "info"]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
