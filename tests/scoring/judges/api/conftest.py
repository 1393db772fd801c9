import pytest

from scoring.kits.machine import TIDY
from scoring.kits.model_server import ModelServer
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api import client
from teamlint.scoring.judges.call import Call
from teamlint.scoring.judges.launch import run_api
from teamlint.scoring.rubrics import Pin, answer_schema, read_rubric


@pytest.fixture
def server(machine, monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(client, "_formats", {})  # a port may come up again
    with ModelServer() as server:
        yield server.serve(machine, monkeypatch)


@pytest.fixture
def ask(server, tmp_path):
    (tmp_path / "prompt.md").write_text("Is the change tidy? 整洁", encoding="utf-8")

    def ask(tool="openai", scorers=("tidy",), model="m-1", **options):
        schema = answer_schema([read_rubric(name, Pin.freeze(TIDY)) for name in scorers])
        return run_api(Call(tool, tmp_path, schema, model, **options))

    return ask


@pytest.fixture
def failure(ask):
    def failure(*arguments, **options):
        with pytest.raises(JudgeFailure) as raised:
            ask(*arguments, **options)
        return raised.value

    return failure
