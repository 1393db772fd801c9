"""Building blocks for tests: tiny team repos, and the findings that they give."""

import json
import os
import random
import string
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from teamlint.cli.group import teamlint

PROJECT = Path(__file__).parent.parent
TEAM = "team: orchard\nrepo: https://git.example.com/orchard/team.git\n"
NOBODY = "no role or project"
ROLES, PROJECTS, MEMBERS = "manifest/roles.yaml", "manifest/projects.yaml", "manifest/members.yaml"
ALIASES = "models/aliases.yaml"


class Found(NamedTuple):
    """A finding, with the text that its position marks."""

    level: str
    rule: str
    path: str
    marked: str | None
    contexts: list[str]
    json: dict

    @property
    def says(self):
        return f"{self.json['message']} {self.json['help']}"

    @property
    def brief(self):
        return self.level, self.rule, self.path, self.marked


class Outcome(NamedTuple):
    status: int
    all: list[Found]
    scope: dict
    output: str

    @property
    def findings(self):
        """Failures and warnings."""
        return [found for found in self.all if found.level != "info"]

    @property
    def brief(self):
        return [found.brief for found in self.findings]

    @property
    def only(self):
        assert len(self.findings) == 1, [found.json for found in self.findings]
        return self.findings[0]

    def of(self, rule):
        return [found for found in self.all if found.rule == rule]


def write(folder, files):
    """Text is written as UTF-8 with its own line ends. None removes a file."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def lint_folder(folder, *arguments):
    """Lints in this process, which is quick. `run` starts the real command."""
    done = CliRunner().invoke(teamlint, ["check", str(folder), "--json", *arguments], standalone_mode=False)
    if done.exception:
        raise done.exception
    report = json.loads(done.stdout)
    found = [
        Found(each["level"], each["rule"], each["path"], _marked(folder, each), each["contexts"], each)
        for each in report["findings"]
    ]
    return Outcome(done.return_value, found, report["scope"], done.stdout)


def _marked(folder, finding):
    path = folder / finding["path"]
    if finding["line"] is None or not path.is_file():
        return None
    lines = path.read_bytes().decode("utf-8-sig", "replace").split("\n")[finding["line"] - 1 : finding["endLine"]]
    if not lines:
        return None
    lines[-1] = lines[-1][: finding["endColumn"] - 1]
    return "\n".join(lines)[finding["column"] - 1 :]


def run(*arguments, cwd, env=None):
    command = [sys.executable, "-m", "teamlint", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, encoding="utf-8")


def git(folder, *arguments, check=True):
    return subprocess.run(["git", *map(str, arguments)], cwd=folder, check=check, capture_output=True, encoding="utf-8")


def commit(folder, files=()):
    """Writes the files and commits everything, in a new repository if there is none."""
    write(folder, dict(files))
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Change the team")
    return folder


def made_up(length, seed=0):
    """Random letters and digits, for a secret that must not be in the source."""
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


def github_token(seed=0):
    return "gh" + "p_" + made_up(36, seed)


def scorer(extra="", prompt="Say whether the tests cover the change."):
    labels = (
        "labels:\n"
        "  - { value: covered, score: 1, description: Each branch has a test. }\n"
        "  - { value: bare, score: 0, description: Some branch has none. }\n"
    )
    return f"---\n{labels}passingScore: 1\n{_line(extra)}---\n{prompt}\n"


def workflow(name, *steps, top=""):
    """Each step is the inside of a flow mapping: `id: a, command: make`."""
    listed = "".join(f"  - {{ {step} }}\n" for step in steps)
    return f"schemaVersion: v1alpha1\nname: {name}\ndescription: Gets a change out.\n{_line(top)}steps:\n{listed}"


def agent(name, extra=""):
    return f"name: {name}\ndescription: Looks over a change.\ninstructions: List what is wrong.\n{_line(extra)}"


def skill(name, body="Tag the commit, then publish.", extra=""):
    return f"---\nname: {name}\ndescription: Use it to cut a release.\n{_line(extra)}---\n{body}\n"


def aliases(**tools_by_name):
    return "aliases:\n" + "".join(f"  {name}: {{ {tools} }}\n" for name, tools in tools_by_name.items())


def roles(**lists_by_id):
    """`roles(dev={"scorers": "a, b"})`"""
    return _manifest("roles", {id: {"knowledge": "", "skills": "", **lists} for id, lists in lists_by_id.items()})


def projects(**lists_by_id):
    return _manifest("projects", lists_by_id)


def _manifest(key, lists_by_id):
    text = f"version: 1\n{key}:\n"
    for id, lists in lists_by_id.items():
        resources = ", ".join(f"{name}: [{namespaces}]" for name, namespaces in lists.items())
        text += f"  - id: {id}\n    resources: {{ {resources} }}\n"
    return text


def _line(text):
    return text and text + "\n"
