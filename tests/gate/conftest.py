import pytest

from gate.pushing import Pair


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """`hook install` changes every clone that teamai keeps under HOME."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def pair(tmp_path):
    """A published team, with the hooks in its clone."""
    return Pair(tmp_path).guard("client")


@pytest.fixture(params=["client", "server"])
def either(request, tmp_path):
    """The same, with the gate in the clone or on the server."""
    return Pair(tmp_path).guard(request.param)
