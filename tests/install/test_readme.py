"""The README's examples run as shown, and its Chinese twin shows the same ones."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from kit import PROJECT, git, write

README, TWIN = ((PROJECT / name).read_text(encoding="utf-8") for name in ("README.md", "README.zh-CN.md"))


def blocks(text, language=r"\w+"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def committed_team(folder):
    shutil.copytree(PROJECT / "fixtures/clean", folder)
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Start")
    return folder


def shell(script, folder):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["sh", "-ec", script], cwd=folder, env=env, capture_output=True, encoding="utf-8")


def test_the_twins_have_the_same_examples_and_links():
    assert blocks(README) == blocks(TWIN)
    english, chinese = (re.findall(r"\((docs/.*?)\)", text.replace(".zh-CN", "")) for text in (README, TWIN))
    assert english == chinese


def test_the_first_screen_leads_from_a_clone_to_a_working_hook(published, tmp_path):
    git(tmp_path, "clone", published, "teamlint")
    team = committed_team(tmp_path / "team-repo")
    done = shell(blocks(README, "sh")[0].replace("~", str(tmp_path)), tmp_path / "teamlint")
    assert done.returncode == 0, done.stderr

    git(team, "rm", "scorers/readable.md")
    assert (team / ".git/hooks/pre-push").exists()
    stopped = git(team, "commit", "--message", "Drop a scorer", check=False)
    assert (stopped.returncode, "unknown-scorer" in stopped.stderr) == (1, True)
    write(team, {"workflows/land.yaml": (team / "workflows/land.yaml").read_text().replace("readable, ", "")})
    git(team, "commit", "--all", "--message", "Drop a scorer and its use")


def test_the_output_that_it_shows_is_real(tmp_path):
    team = committed_team(tmp_path / "team")
    examples = blocks(README, "console")
    assert len(examples) == 3
    for example in examples:
        commands = "\n".join(re.findall(r"(?m)^\$ (.*)", example))
        expected = re.sub(r"(?m)^\$ .*\n", "", example)
        commit = git(team, "rev-parse", "--short=7", "main").stdout.strip()
        assert shell(commands, team).stdout == re.sub(r"\b[0-9a-f]{7}\b", commit, expected)
