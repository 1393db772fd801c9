"""Labels for tests of `labels report`, and running it."""

import json

from click.testing import CliRunner

from kit import git, write
from scoring.kits.machine import commit, label
from teamlint.cli.group import teamlint

OTHER_VERSION = {"sourceHash": "b" * 64}


def judged(value="ok", run=1, day="2026-11-02", step="fix", judge=None, **fields):
    """A model's label on the run with this number."""
    made = label(value, subject={"runId": f"r{run:016x}", "step": step, "pass": 1}, scoredAt=f"{day}T09:00:00.000Z")
    return made | {"judge": made["judge"] | (judge or {})} | fields


def by_hand(*arguments, **fields):
    return judged(*arguments, **fields) | {"judge": {"kind": "human"}}


def lines(labels):
    return "".join(json.dumps(each) + "\n" for each in labels)


def keep(machine, *labels):
    write(machine.data, {"scores/labels.jsonl": lines(labels)})


def publish(machine, remote, files):
    """From another clone, as another member would. `files` are below `scores/`."""
    other = machine.folder / "other"
    commit(other, {f"scores/{name}": text for name, text in files.items()})
    git(other, "push", "-q", remote, "HEAD:refs/heads/teamai-reports")


def text(*arguments):
    """In this process, which is quick."""
    done = CliRunner().invoke(
        teamlint, ["labels", "report", *map(str, arguments)], standalone_mode=False, catch_exceptions=False
    )
    assert done.return_value == 0
    return done.stdout


def report(*arguments):
    return json.loads(text("--json", *arguments))


def counts(rows, *keys):
    return [(*(row[key] for key in keys), row["passed"], row["total"]) for row in rows]
