"""A driver of `teamlint score` that runs in the test's own process, under a clock that the test moves."""

import json
from datetime import timedelta

from click.testing import CliRunner

from teamlint.cli.group import teamlint
from teamlint.scoring.store import clock


class Clock:
    def __init__(self, monkeypatch):
        self.start, self.minute = clock.now(), 0
        monkeypatch.setattr(clock, "now", lambda: self.start + timedelta(minutes=self.minute))

    def stamp(self, minute):
        return clock.stamp(self.start + timedelta(minutes=minute))


def score(*arguments, input=None):
    """The envelope, with what went to standard error under `stderr`."""
    done = CliRunner().invoke(teamlint, ["score", *map(str, arguments)], input, standalone_mode=False)
    if done.exception:
        raise done.exception
    (line,) = done.stdout.splitlines()
    envelope = json.loads(line)
    assert done.return_value == ("error" in envelope)
    return envelope | {"stderr": done.stderr}


def code(envelope):
    return envelope["error"]["code"]


class Driver:
    def __init__(self, name="a", tools=("claude",), isolation="best-effort", flags=(), **can):
        self.identity = {"kind": "ci", "machine": name, "workspace": "/srv/app"}
        self.can = {"isolation": isolation, "tools": list(tools), **can}
        self.flags = flags

    def next_payload(self, *running):
        return json.dumps({"driver": self.identity | {"can": {"judge": self.can}}, "running": running})

    def submit_payload(self, answer="ok", outcome="success", **judge):
        """`answer` is a label, a label by scorer, or the very answer."""
        if isinstance(answer, str):
            answer = {"label": answer, "reasoning": f"It is {answer}."}
        elif answer and all(isinstance(each, str) for each in answer.values()) and "label" not in answer:
            answer = {name: {"label": each, "reasoning": f"It is {each}."} for name, each in answer.items()}
        answered = {"answer": answer} if outcome == "success" else {}
        return json.dumps({"driver": self.identity, "outcome": outcome, **answered, "judge": judge})

    def next(self, *running):
        return score("--next", "--json", self.next_payload(*running), *self.flags)["data"]

    def lease(self, *running):
        return self.next(*running)["lease"]

    def submit(self, lease, *arguments, **options):
        payload = self.submit_payload(*arguments, **options)
        return score("--lease", lease["ref"], "--submit", "--stdin", *self.flags, input=payload)

    def judge(self, lease, *flags):
        return score("--lease", lease["ref"], "--json", json.dumps({"driver": self.identity}), *flags, *self.flags)


def attempt(machine, lease):
    return json.loads((machine.data / "scores/attempts" / f"{lease['ref']}.json").read_bytes())


def attempts(machine):
    return [json.loads(path.read_bytes()) for path in machine.data.glob("scores/attempts/*/a*.json")]


def logged(machine):
    path = machine.data / "scores/labels.jsonl"
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []


def passes(count, **fields):
    """The `steps` of a run whose step `fix` has succeeded this many times."""
    earlier = [{"pass": n, "outcome": "success", "outputs": {"try": n}, **fields} for n in range(1, count)]
    return [{"id": "fix", "status": "succeeded", "pass": count, "passes": earlier, "outputs": {"try": count}, **fields}]
