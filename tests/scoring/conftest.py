import json
import sys
from typing import NamedTuple

import pytest

from scoring.kits.machine import Machine
from scoring.kits.model_server import ModelServer
from teamlint.cli.group import run_command
from teamlint.errors import CannotRun
from teamlint.scoring import errors


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A member's machine, which this process is on too."""
    monkeypatch.setattr(errors, "_said", set())
    return Machine(tmp_path).enter(monkeypatch)


class Said(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def runs(machine, monkeypatch, capsys):
    """`teamlint runs …` in this process, which is quicker."""

    def call(*arguments):
        monkeypatch.setattr(errors, "_said", set())
        monkeypatch.setattr(sys, "argv", ["teamlint", "runs", *map(str, arguments)])
        try:
            status, cause = run_command(), ""
        except CannotRun as error:
            status, cause = 2, str(error)
        out, err = capsys.readouterr()
        return Said(status, out, err + cause)

    return call


@pytest.fixture
def server(machine, monkeypatch):
    """A scripted model, which the machine's API judges reach."""
    with ModelServer() as scripted:
        yield scripted.serve(machine, monkeypatch)
