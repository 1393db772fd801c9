"""A member's machine, with the real teamai on it."""

import json
import os
import subprocess
import time

from kit import git, write
from offline import node_modules

URL = "https://git.example.com/orchard/team.git"
TOOLS = ("claude", "codex", "cursor", "codebuddy", "qoder")


class Member:
    def __init__(self, folder, monkeypatch):
        self.modules, self.home = node_modules(), folder / "home"
        self.release = "0.25.0"
        (self.home / ".claude").mkdir(parents=True)  # teamai takes a tool's folder for the tool
        write(self.home, {".gitconfig": "[user]\nname = member\nemail = member@example.com\n"})
        git(folder, "config", "--file", self.home / ".gitconfig", "init.defaultBranch", "main")
        monkeypatch.delenv("GIT_CONFIG_GLOBAL")
        for name, value in {"HOME": str(self.home), "SHELL": "/bin/bash", "NO_COLOR": "1"}.items():
            monkeypatch.setenv(name, value)

    @property
    def program(self):
        return self.modules / ("teamai-cli" if self.release == "0.25.0" else f"teamai-{self.release}") / "dist/index.js"

    def serve(self, remote):
        """Has git reach this bare repo at the team's URL."""
        git(self.home, "config", "--global", f"url.{remote}.insteadOf", URL)

    def teamai(self, *arguments, cwd=None):
        """What it prints. Its exit status tells little: without a forge, a push that went through exits 1."""
        if arguments[0] == "push":
            time.sleep(1 - time.time() % 1)  # its branch is named for the second
        command = ["node", self.program, *map(os.fspath, arguments)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=cwd or self.home, encoding="utf-8", timeout=120, **streams).stdout

    def join(self, scope="user", cwd=None):
        said = self.teamai("init", URL, "--scope", scope, "--agent", "claude", "--force", cwd=cwd)
        assert "✖" not in said, said
        self.teamai("pull", cwd=cwd)

    def pull(self, remote, roles=(), projects=(), tags=()):
        """A first pull, with `TOOLS` installed. `teamai init` is left out: it refuses some faulty teams."""
        clone = self.home / ".teamai/team-repo"
        for tool in TOOLS:
            (self.home / f".{tool}").mkdir(exist_ok=True)
        git(self.home, "clone", remote, clone)
        config = {"repo": {"localPath": str(clone), "remote": str(remote)}, "username": "member", "scope": "user"}
        config |= {"updatePolicy": "skip", "projects": projects, "subscribedTags": tags, "additionalRoles": roles[1:]}
        write(self.home, {".teamai/config.yaml": json.dumps(config | ({"primaryRole": roles[0]} if roles else {}))})
        return self.teamai("pull")
