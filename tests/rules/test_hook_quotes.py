"""Quotes that a hook's command loses, or never had."""

import json
import subprocess

import pytest

JSON = '{"decision":"block"}'


def running(command):
    entry = {"id": "a", "description": "A.", "event": "Stop", "command": command}
    return {"hooks/hooks.yaml": json.dumps({"hooks": [entry]}, ensure_ascii=False)}


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("""sh -c 'curl -d '{"text":"done"}' $URL'""", "removes them"),
        ("bash -c 'awk '{print$1}''", "removes them"),
        ("bash -c 'find . -name '*.py''", "removes them"),
        ("bash -c 'python3 -c 'print(1)''", "splits this code"),
        ('curl --data={"text": "done"} $URL', "single quotes"),
        ("bash -c “make lint”", "straight quotes"),
        ("true && git commit -m ‘save work’", "straight quotes"),
    ],
)
def test_lost_quotes(lint, command, says):
    found = lint(running(command)).only
    assert (found.brief[:2], says in found.says) == (("warn", "broken-quoting"), True)


@pytest.mark.parametrize("command", [f"echo {JSON}", f"bash -c 'echo '{JSON}''", f"echo '{JSON}'"])
def test_json_is_reported_when_the_shell_changes_it(lint, command):
    printed = subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True).stdout.strip()
    assert [found.rule for found in lint(running(command)).all] == ["broken-quoting"] * (printed != JSON)


@pytest.mark.parametrize(
    "command",
    [
        "echo 请先阅读 “团队规范”",
        "bash -c 'notify-send \"a “b c”\"'",
        'cp {"a b",c}.txt out',
        'jq {"a":.b} f',
        """bash -c 'ls '"$DIR"/*' | wc -l'""",
    ],
)
def test_quotes_that_work(lint, command):
    assert lint(running(command)).all == []
