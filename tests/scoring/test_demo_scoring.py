"""`make demo-scoring`, on a machine whose own judge, keys and data it must leave alone."""

import subprocess
import sys

from kit import PROJECT


def test_the_demo_goes_from_a_scratch_repo_to_the_page(machine):
    (machine.bin / "claude").write_text(f"#!/bin/sh\n: > '{machine.user}/judge-was-run'\n")
    (machine.bin / "claude").chmod(0o755)
    scratch, page = machine.folder / "scratch", machine.folder / "build" / "report.html"
    scratch.mkdir()
    env = machine.env | {"TMPDIR": str(scratch), "TEAMLINT_MEMBER": "inherited"}
    command = [sys.executable, PROJECT / "examples/scoring-demo/run.py", page]
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")

    said = " ".join(done.stdout.split())
    expected = (
        "The judge is scripted",
        "These are scripted too",
        "and 35 labels in",
        "accuracy 75.0%",
        "tested 12/16 75% 51–90% tidy 10/16 62% 39–82%",
        "Over time (verdicts by week)",
        "tidy 2/3 67% 21–94% 1 0 0",
        "Read 35 labels on this machine and 35 published by 1 member",
    )
    assert [part for part in expected if part not in said] == []
    html = page.read_text(encoding="utf-8")
    assert "scripted judge, scripted hand labels" in html
    assert "saw the diff" in html
    assert not any(part in html for part in ("Scripted rule", "inherited"))
    assert (list(machine.user.iterdir()), list(scratch.iterdir()), machine.data.exists()) == ([], [], False)
