"""Every format comes out whole, whatever the terminal can show."""

import os
import subprocess
import sys

import pytest

from kit import TEAM, agent, write
from teamlint.cli.output import FORMATS

PATH = "agents/发布 café.yaml"
LOCALES = {
    "ascii": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    "cp1252": {"PYTHONIOENCODING": "cp1252"},
}


def output(folder, format, env):
    command = [sys.executable, "-m", "teamlint", "review", "--format", format]
    done = subprocess.run(command, cwd=folder, env={**os.environ, **env}, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    return done.stdout


@pytest.mark.parametrize("format", FORMATS)
def test_formats(tmp_path, format):
    write(tmp_path, {"teamai.yaml": TEAM, PATH: agent("审查 é😀")})
    usual = output(tmp_path, format, {"PYTHONUTF8": "1"})
    assert b"name-mismatch" in usual
    for encoding, env in LOCALES.items():
        seen = output(tmp_path, format, env)
        if format in ("text", "concise"):
            assert b"name-mismatch" in seen
            assert PATH.encode(encoding, "backslashreplace") in seen or PATH.encode() in seen
        else:  # a program reads it, as UTF-8
            assert seen == usual
