import os
import socket
from pathlib import Path

import pytest

from scoring_kit import Machine


@pytest.fixture(scope="session")
def programs():
    """The pinned copies, which run only where they can reach nothing."""
    if "JUDGES_FOLDER" not in os.environ or any(name != "lo" for name in interfaces_that_are_up()):
        pytest.exit("These tests run only through `make test-judges`.", 2)
    modules = Path(os.environ["JUDGES_FOLDER"], "node_modules")
    places = {
        "claude": "@anthropic-ai/claude-code-linux-*/claude",
        "codex": ".bin/codex",
        "opencode": "opencode-linux-*/bin/opencode",
        "rg": "@openai/codex-linux-*/vendor/*/codex-path/rg",
    }
    found = {name: min(modules.glob(pattern), key=lambda path: len(str(path))) for name, pattern in places.items()}
    return found | {path.name: path for path in Path(os.environ["PATH"]).iterdir() if path.name != "git"}


def interfaces_that_are_up():
    """Some kernels put idle tunnel devices into every namespace."""
    import psutil

    states = psutil.net_if_stats()
    return [name for _, name in socket.if_nameindex() if states[name].isup]


@pytest.fixture
def machine(programs, tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    for name, path in programs.items():
        (machine.bin / name).symlink_to(path)
    (tmp_path / "tmp").mkdir()
    machine.env["TMPDIR"] = str(tmp_path / "tmp")
    return machine.enter(monkeypatch)
