"""Running each forge's scripts as its runner would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from clones import LEAK, load
from kit import PROJECT

ACTION = load(PROJECT / "action.yml")
NEW_FAULT = {"docs/new.md": LEAK.replace("19", "20")}
PUSH_BRANCH = "teamai/push/member/20260101-120000"
SCRIPT = ".ci/teamlint.sh"


def evaluate(expression, github):
    """GitHub's `&&` and `||` bind and yield as Python's `and` and `or` do."""
    code = " ".join(expression.strip("${ }").split()).replace("&&", "and").replace("||", "or")
    code = re.sub(r"github\.([\w.]+)", lambda found: repr(github.get(found[1], "")), code)
    return eval(code, {"startsWith": str.startswith})


def run_step(id, work, outputs=None, action=PROJECT, github=None, **inputs):
    """Runs a step's script as the runner would."""
    inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
    assert inputs.keys() <= ACTION["inputs"].keys()
    values = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in ACTION["inputs"].items()}
    if "base" not in inputs:
        values["inputs.base"] = evaluate(values["inputs.base"], github or {})
    values |= {
        "steps.python.outputs.python-path": sys.executable,
        "steps.install.outputs.command": str(Path(sys.executable).with_name("teamlint")),
        **(outputs or {}),
    }
    (step,) = [step for step in ACTION["runs"]["steps"] if step["id"] == id]
    env = {name: values[value.strip("${ }")] for name, value in step["env"].items()}
    temp = work.parent
    env |= {"RUNNER_TEMP": temp, "GITHUB_ACTION_PATH": action}
    env |= {"GITHUB_OUTPUT": temp / "output", "GITHUB_STEP_SUMMARY": temp / "summary"}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=work, env={**os.environ, **env}, capture_output=True, encoding="utf-8")


def run_job(job_file, work, install=False, **variables):
    """Without `install`, the job's first lines give way to the teamlint that runs these tests."""
    script = load(job_file)["teamlint"]["script"]
    if not install:
        script = [_stand_in_venv(work), *script[3:]]
    variables = {"CI_PROJECT_ID": "1", "CI_DEFAULT_BRANCH": "main", **variables}
    return _run(["bash", "-eo", "pipefail", "-c", "\n".join(script)], work, variables)


def run_command(line, written, work, install=False, **variables):
    """Runs a line that calls the shell script of `written`. `install` is as for a GitLab job."""
    script = (written / SCRIPT).read_text()
    if not install:
        script, count = re.subn(r"(?s)venv=\$\(mktemp.*? install [^\n]*", _stand_in_venv(work), script)
        assert (count, "rm " in script) == (1, False)
    (work / SCRIPT).parent.mkdir(exist_ok=True)
    (work / SCRIPT).write_text(script)
    shell = shutil.which("dash") or "sh"  # it has nothing beyond POSIX
    return _run([shell, "-c", re.sub("^sh ", f"{shell} ", line)], work, variables)


def run_cnb(written, work, key, event, branch):
    (pipeline,) = load(written / ".cnb.yml")[key][event]
    (stage,) = pipeline["stages"]
    return run_command(stage["script"], written, work, CNB_BRANCH=branch, CNB_DEFAULT_BRANCH="main")


def _stand_in_venv(work):
    (work.parent / "bin").symlink_to(Path(sys.executable).parent)
    return f"venv={work.parent}"


def _run(command, work, variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "TMPDIR": str(work.parent), **variables}
    return subprocess.run(command, cwd=work, env=env, capture_output=True, encoding="utf-8")
