import pytest

from scoring.kits.machine import Machine
from teamlint.scoring import errors


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A member's machine, which this process is on too."""
    monkeypatch.setattr(errors, "_said", set())
    return Machine(tmp_path).enter(monkeypatch)
