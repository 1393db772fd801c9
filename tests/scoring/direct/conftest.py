import tempfile

import pytest

from kit import git
from scoring.kits.machine import TIDY, commit, tidy


@pytest.fixture
def repo(machine, server, monkeypatch):
    """A product repo, on a branch with one commit. `main` has moved on since."""
    repo = machine.folder / "product"
    commit(repo, {"app.py": "print(1)\n", "scorers/tidy.md": TIDY, "scorers/brief.md": tidy(prompt="Is it brief?")})
    git(repo, "branch", "work")
    commit(repo, {"later.py": "print('only on main')\n"})
    git(repo, "checkout", "-q", "work")
    commit(repo, {"app.py": "print(2)\n"})
    (temporary := machine.folder / "tmp").mkdir()
    machine.env["TMPDIR"] = str(temporary)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.chdir(repo)
    return repo
