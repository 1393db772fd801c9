"""The guide to scorers and the driver protocol run as shown, and the Chinese guide shows the same."""

import json
import re
import subprocess
import sys

import pytest

from kit import PROJECT, git, lint_folder, write
from scoring.kits.drivers import score
from scoring.kits.machine import commit, run_record
from scoring.kits.model_server import ModelServer

PAGE, TWIN, PROTOCOL = (
    (PROJECT / "docs" / name).read_text(encoding="utf-8")
    for name in ("guide/write-a-scorer.md", "guide/write-a-scorer.zh-CN.md", "reference/scoring/protocol.md")
)


def blocks(text, language=r"\w+"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def test_the_twins_have_the_same_examples_and_names():
    assert blocks(PAGE) == blocks(TWIN)
    assert set(re.findall(r"`([^`\n]+)`", PAGE)) == set(re.findall(r"`([^`\n]+)`", TWIN))


@pytest.fixture
def remote(machine):
    """The `origin` of a team that is set up as the guide assumes."""
    (scorer,), (workflow,) = blocks(PAGE, "markdown"), blocks(PAGE, "yaml")
    write(machine.team, {"scorers/tidy.md": scorer, "workflows/bugfix.yaml": workflow})
    assert lint_folder(machine.team).brief == []
    app = machine.user / "app"
    commit(app, {"app.py": "a = 1\n"})
    git(app, "switch", "-c", "bugfix")
    commit(app, {"app.py": "a = 2\n"})
    (machine.user / "team-repo").symlink_to(machine.team)
    machine.install()
    return machine.with_remote()


def published(remote):
    lines = git(remote, "grep", "-h", "scoredAt", "teamai-reports", "--", "scores/unknown").stdout.splitlines()
    return [(label["judge"]["kind"], label["label"]) for label in map(json.loads, lines)]


def test_from_a_scorer_file_to_a_published_label_and_a_calibration(machine, remote, monkeypatch):
    with ModelServer(["ok"]) as server:
        server.serve(machine, monkeypatch, "openai")
        output = subprocess.check_output(["/bin/sh", "-ec", "".join(blocks(PAGE, "sh"))], text=True)
    assert len(server.requests) == 5  # the branch, the pass, and the case three times
    assert published(remote) == [("model", "ok"), ("human", "ok")]
    assert "replayed from calibration/tidy/recording.json" in output
    assert "tidy" in (machine.team / "report.html").read_text(encoding="utf-8")


def test_the_example_driver_publishes_a_label(machine, remote):
    record = re.search(r"teamlint runs record .*--quiet", PAGE)[0]
    subprocess.run(["/bin/sh", "-ec", record], cwd=machine.team, check=True)
    output = subprocess.check_output([sys.executable, PROJECT / "examples/driver.py"], cwd=machine.team, text=True)
    assert (output, published(remote)) == ("tidy: ok, published\n", [("model", "ok")])


def test_the_payloads_are_accepted(machine):
    machine.store(run_record())
    ask, answer = blocks(PROTOCOL, "json")
    ref = score("--next", "--json", ask)["data"]["lease"]["ref"]
    assert score("--lease", ref, "--submit", "--json", answer)["data"]["label"]["passed"]
