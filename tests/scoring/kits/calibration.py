"""Building blocks for tests of calibration: cases, and a judge that is scripted case by case."""

import json
import re
from collections import Counter
from threading import Lock
from typing import NamedTuple

from click.testing import CliRunner

from scoring.kits.model_server import error
from teamlint.cli.group import teamlint
from teamlint.errors import CannotRun

FOLDER = "calibration/tidy"
ANSWERS, RECORDING, THRESHOLDS = f"{FOLDER}/answers.yaml", f"{FOLDER}/recording.json", "calibration/thresholds.yaml"
JUDGE = ("--tool", "openai", "--model", "gpt-scripted")
FAILS = error(400)


def cases(*known, scorer="tidy"):
    """The cases `case-0`, `case-1` and so on. The judge can tell them apart by `work <number>` alone."""
    answers = "".join(f"  case-{at}: {{ label: {label}, by: model }}\n" for at, label in enumerate(known))
    outputs = {f"calibration/{scorer}/case-{at}/outputs.json": f'{{"did": "work {at}"}}\n' for at in range(len(known))}
    return {f"calibration/{scorer}/answers.yaml": f"version: 1\ncases:\n{answers}", **outputs}


def thresholds(defaults):
    return {THRESHOLDS: f"version: 1\ndefaults: {{ {defaults} }}\n"}


def votes(*by_case):
    """A script for ModelServer. Each case gets a step, or a list with a step for each repeat."""
    asked, lock = Counter(), Lock()

    def script(request):
        number = int(re.search(r"work (\d+)", request.prompt)[1])
        steps = by_case[number] if isinstance(by_case[number], list) else [by_case[number]]
        with lock:
            asked[number] += 1
            return steps[(asked[number] - 1) % len(steps)]

    return script


def by_model(scripts):
    return lambda request: scripts[request.model](request)


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def result(self):
        (only,) = self.json["results"]
        return only


def invoke(*arguments):
    """The command, in this process."""
    done = CliRunner().invoke(teamlint, list(map(str, arguments)), standalone_mode=False)
    if isinstance(done.exception, CannotRun):
        return Done(2, done.stdout, done.stderr + str(done.exception))
    if done.exception:
        raise done.exception
    return Done(done.return_value, done.stdout, done.stderr)


def calibrate(*arguments):
    return invoke("calibrate", *arguments)
