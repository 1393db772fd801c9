"""A kind of resource is one row of the table."""

import json
import subprocess
import sys

from kit import TEAM, write

WITH_A_NEW_KIND = """
from teamlint import kinds
kinds.KINDS.append(kinds.Kind("style", "output style", "styles", kinds.Unfiltered.EVERYTHING, endings=(".md",)))
from teamlint.cli import main
main()
"""


def test_a_new_row_is_delivered_shown_and_checked(tmp_path):
    files = {"styles/terse.md": "Be\u200b brief.\n<<<<<<< HEAD\n", "styles/long.markdown": "Say more.\n"}
    write(tmp_path, {"teamai.yaml": TEAM, **files})

    def output(command):
        words = [sys.executable, "-c", WITH_A_NEW_KIND, command, "--json"]
        return json.loads(subprocess.run(words, cwd=tmp_path, capture_output=True, check=True).stdout)

    assert [(each["type"], each["name"]) for each in output("show")["teams"][0]["received"]] == [("style", "terse")]
    rules = [each["rule"] for each in output("check")["findings"]]
    assert rules == ["unread-file", "invisible-character", "merge-conflict-marker"]
