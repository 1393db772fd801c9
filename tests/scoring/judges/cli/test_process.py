"""However a call ends, no process and no folder is left."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event, Thread

import psutil
import pytest

from scoring.kits.fake_judges import ANSWER, RESULT, call, install
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.cli.launcher import run_cli

# A child in a session of its own, and an orphan in another. All three ignore SIGTERM, and hold the output open.
STUBBORN = """
import json, os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
reading, writing = os.pipe()
for orphaned in (False, True):
    if not os.fork():
        os.setsid()
        if orphaned and os.fork():
            os._exit(0)
        os.write(writing, b"%10d" % os.getpid())
        time.sleep(300)
        os._exit(0)
ids = [os.getpid(), int(os.read(reading, 10)), int(os.read(reading, 10))]
print(json.dumps(dict(type="assistant", message=dict(usage=dict(input_tokens=7)))), flush=True)
with open("{note}.new", "w") as note:
    json.dump([ids, os.path.dirname(os.getcwd())], note)
os.rename("{note}.new", "{note}")
"""
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over an orphan")


class Stubborn:
    def __init__(self, machine, then="time.sleep(300)"):
        self.note = machine.folder / "note"
        install(machine, "claude", STUBBORN.format(note=self.note) + then)

    def wait(self):
        until(self.note.exists)

    @property
    def left(self):
        ids, scratch = json.loads(self.note.read_text())
        return [*filter(psutil.pid_exists, ids), *filter(Path.exists, [Path(scratch)])]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_an_answer(machine):
    tool = Stubborn(machine, f"print({json.dumps(RESULT)!r})")
    assert (run_cli(call(machine, "claude")).answer, tool.left) == (ANSWER, [])


def test_a_timeout(machine):
    tool = Stubborn(machine)
    with pytest.raises(JudgeFailure, match="`claude` did not answer within 4 s, and was stopped") as failure:
        run_cli(call(machine, "claude", timeout=4))
    assert (failure.value.code, failure.value.usage, tool.left) == ("judge_failed", {"inputTokens": 7}, [])


def test_endless_output(machine):
    tool = Stubborn(machine, "while True: print('words ' * 10_000)")
    with pytest.raises(JudgeFailure, match="printed more than 32 MB") as failure:
        run_cli(call(machine, "claude"))
    assert (len(failure.value.output) < 1_100_000, tool.left) == (True, [])


def test_cancelling(machine):
    tool, cancel = Stubborn(machine), Event()
    Thread(target=lambda: (tool.wait(), cancel.set())).start()
    with pytest.raises(KeyboardInterrupt):
        run_cli(call(machine, "claude", cancel=cancel))
    assert tool.left == []


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129), ("SIGKILL", -9)])
def test_a_signal(machine, name, status):
    tool = Stubborn(machine)
    code = f"""
import signal, sys, pathlib
from teamlint.scoring.judges.cli.launcher import Call, run_cli
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
try:
    run_cli(Call("claude", pathlib.Path({str(call(machine, "claude").evidence)!r}), {{}}))
except KeyboardInterrupt:
    sys.exit(130)
"""
    with subprocess.Popen([sys.executable, "-c", code], env=machine.env) as process:
        tool.wait()
        process.send_signal(getattr(signal, name))
    if name == "SIGKILL":  # the supervisor tidies up afterwards
        until(lambda: not tool.left)
    assert (process.returncode, tool.left) == (status, [])
