"""`docs/scoring.md` runs as shown, and its Chinese twin shows the same."""

import json
import re
import subprocess
import sys

from kit import PROJECT, git, lint_folder, write
from scoring.kits.drivers import score
from scoring.kits.machine import commit, run_record

PAGE, TWIN = ((PROJECT / "docs" / name).read_text(encoding="utf-8") for name in ("scoring.md", "scoring.zh-CN.md"))


def blocks(text, language=r"\w+"):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def test_the_twins_have_the_same_examples_and_names():
    assert blocks(PAGE) == blocks(TWIN)
    assert set(re.findall(r"`([^`\n]+)`", PAGE)) == set(re.findall(r"`([^`\n]+)`", TWIN))


def test_from_a_scorer_file_to_a_published_label(machine):
    write(
        machine.team, {"scorers/tidy.md": blocks(PAGE, "markdown")[0], "workflows/mend.yaml": blocks(PAGE, "yaml")[0]}
    )
    assert lint_folder(machine.team).brief == []
    remote, app = machine.with_remote(), machine.user / "app"
    commit(app, {"app.py": "a = 1\n"})
    git(app, "switch", "-c", "mend")
    commit(app, {"app.py": "a = 2\n"})
    (machine.user / "team-repo").symlink_to(machine.team)
    (machine.user / "teamlint").symlink_to(PROJECT)
    (machine.bin / "python3").symlink_to(sys.executable)
    machine.install()

    (record, read), (judge,) = blocks(PAGE, "sh"), blocks(PAGE, "console")
    command, shown = judge.removeprefix("$ ").split("\n", 1)
    outputs = [subprocess.check_output(["/bin/sh", "-ec", each], text=True) for each in (record, command, read)]
    assert (outputs[1], "tidy" in outputs[2]) == (shown, True)
    (line,) = git(remote, "grep", "-h", "scoredAt", "teamai-reports", "--", "scores/unknown").stdout.splitlines()
    assert (json.loads(line)["label"], "TODO" in line) == ("ok", False)


def test_the_payloads_are_accepted(machine):
    machine.store(run_record())
    ask, answer = blocks(PAGE, "json")
    ref = score("--next", "--json", ask)["data"]["lease"]["ref"]
    assert score("--lease", ref, "--submit", "--json", answer)["data"]["label"]["passed"]
