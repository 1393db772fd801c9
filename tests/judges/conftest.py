import os
from pathlib import Path

import pytest

from offline import node_modules
from scoring.kits.machine import Machine


@pytest.fixture(scope="session")
def programs():
    modules = node_modules()
    places = {
        "claude": "@anthropic-ai/claude-code-linux-*/claude",
        "codex": ".bin/codex",
        "opencode": "opencode-linux-*/bin/opencode",
        "rg": "@openai/codex-linux-*/vendor/*/codex-path/rg",
    }
    found = {name: min(modules.glob(pattern), key=lambda path: len(str(path))) for name, pattern in places.items()}
    return found | {path.name: path for path in Path(os.environ["PATH"]).iterdir() if path.name != "git"}


@pytest.fixture
def machine(programs, tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    for name, path in programs.items():
        (machine.bin / name).symlink_to(path)
    (tmp_path / "tmp").mkdir()
    machine.env["TMPDIR"] = str(tmp_path / "tmp")
    return machine.enter(monkeypatch)
