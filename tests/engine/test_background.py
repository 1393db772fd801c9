"""The leak scan's second process never changes a result."""

import json
import os
import subprocess
import sys

import pytest

from kit import TEAM, github_token, write

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)


def python(code, cwd=None):
    done = subprocess.run([sys.executable, "-c", code], cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.stderr == ""
    return done.stdout


WORK = """
import os, signal
from teamlint.rules.background import Background
me = os.getpid()
def work():
    if os.getpid() != me:
        {mishap}
    return ["here" if os.getpid() == me else "there", "x" * 1_000_000]
{setup}
print(Background(work).result()[0])
"""


@pytest.mark.parametrize(
    ("setup", "mishap", "done"),
    [
        ("", "pass", "there"),
        ("import _thread, time; _thread.start_new_thread(time.sleep, (9,))", "pass", "here"),
        ("", "raise MemoryError", "here"),
        ("", "os.kill(os.getpid(), signal.SIGKILL)", "here"),
        ("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", "pass", "here"),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", "pass", "here"),
    ],
)
def test_the_work_is_always_done(setup, mishap, done):
    assert python(WORK.format(setup=setup, mishap=mishap)) == f"{done}\n"


def test_one_core_and_two_give_the_same_report(tmp_path):
    files = {f"docs/{n}.md": f"说明 {github_token(n)} at 10.42.7.{n + 1}\n" for n in range(30)}
    write(tmp_path, {"teamai.yaml": TEAM, "docs/logo.png": b"\x89PNG\0\0\0\1\2\3", **files})
    lint = "import os, sys; from teamlint.cli import main; sys.argv[1:] = ['--json']; {}; main()"
    two = python(lint.format("pass"), tmp_path)
    assert json.loads(two)["counts"]["fail"] == 60
    assert python(lint.format("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"), tmp_path) == two
