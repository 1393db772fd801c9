import pytest

from scoring.kits.model_server import ModelServer


@pytest.fixture
def server(machine, monkeypatch):
    with ModelServer() as scripted:
        yield scripted.serve(machine, monkeypatch)
