"""What `teamlint doctor` prints, and what it keeps to itself."""

import json
import re

import pytest

from kit import ALIASES, PROJECT, ROLES, aliases, github_token, made_up, roles, scorer, workflow, write

TOKEN, PASSWORD = github_token(), made_up(20, seed=1)


def switch(tool, **more):
    return json.dumps({"version": 1, "agents": {tool: {"profile": "team:gateway", **more}}})


@pytest.fixture
def busy(machine):
    team = {
        ROLES: roles(dev={}),
        ALIASES: aliases(fast="claude: haiku", strong="codex: big", deep="opencode: vendor/deep"),
        "scorers/scoring.yaml": "isolation: best-effort\n",
        "scorers/tidy.md": scorer("model: fast"),
        "scorers/risk.md": scorer("model: strong\nisolation: verified"),
        "scorers/design.md": scorer("model: deep"),
        "scorers/tests.md": scorer(),
        "workflows/ship.yaml": workflow("ship", "id: fix, prompt: Go, scorers: [tidy, rsik]"),
        ".git/hooks/pre-commit": None,
    }
    write(machine.team, team)
    machine.install("claude", "codex")
    machine.configure("primaryRole: dev\nenabledAgents: [claude, cursor]")
    own = aliases(fast="claude: ~, codex: { model: mini, effort: low }")
    machine.teamai({ALIASES: own, "models/managed.json": switch("codex")})
    return machine


def test_the_text(busy, snapshot):
    done = busy.run("doctor")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout == snapshot


def test_the_text_of_a_sound_machine(machine, snapshot):
    done = machine.run("doctor")
    assert (done.returncode, done.stdout) == (0, snapshot)


def test_the_docs_show_every_key_of_the_json(busy):
    busy.install("teamai")

    def shape(value):
        if isinstance(value, dict):
            return {key: None if key in ("findings", "scope") else shape(item) for key, item in value.items()}
        return [shape(item) for item in value[:1]] if isinstance(value, list) and dict in map(type, value) else None

    documented = re.search(
        r"## doctor\s+```json\n(.*?)```", (PROJECT / "docs/reference/json.md").read_text("utf-8"), re.DOTALL
    )[1]
    assert shape(json.loads(documented)) == shape(busy.audit())


def test_it_writes_nothing(busy):
    def state():
        return {path: path.lstat().st_mtime_ns for path in busy.home.rglob("*")}

    busy.script(busy.bin / "claude", 'echo state > "$HOME/.claude.json"; echo 1.0')
    before = state()
    assert busy.audit()["judgeTools"][0]["version"] == "1.0"
    assert state() == before


@pytest.mark.parametrize("flags", [("-v",), ("--json",)])
@pytest.mark.parametrize(
    "files",
    [
        {"config.yaml": f"repo: {{ localPath: ~/team, remote: 'https://a:{PASSWORD}@example.com' }}\nusername: a"},
        {"config.yaml": f"token: !{PASSWORD} x"},
        {"config.yaml": f"repo: {{ localPath: a, remote: b }}\nusername: a\nprimaryRole: {TOKEN}"},
        {ALIASES: aliases(fast=f"claude: {TOKEN}")},
        {ALIASES: f"aliases:\n  password: {PASSWORD}\n"},
        {"models/managed.json": switch("claude", lastWritten={"key": PASSWORD})},
        {"models/managed.json": '{"key": "' + PASSWORD},
    ],
)
def test_no_secret_is_printed(busy, files, flags):
    busy.teamai(files)
    done = busy.run("doctor", *flags)
    assert (done.returncode, done.stderr) == (1, "")
    assert TOKEN[4:14] not in done.stdout
    assert PASSWORD[:10] not in done.stdout


def test_text_from_files_cannot_drive_the_terminal(busy):
    hostile = json.dumps("\x1b[2J\u202e\r")
    busy.teamai({ALIASES: aliases(fast=f"claude: {hostile}, {hostile}: m")})
    done = busy.run("doctor")
    assert done.stdout.count(r"\x1b[2J\u202e\r") == 3
    assert done.stdout.replace("\n", "").isprintable()
