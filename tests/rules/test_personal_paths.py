"""Paths in one person's home folder."""

import pytest

from kit import TEAM


def hook(command):
    return {"hooks/hooks.yaml": f"hooks:\n  - id: a\n    description: A.\n    event: Stop\n    command: {command}\n"}


def variable(value):
    return {"env/env.yaml": f"variables:\n  - key: A\n    value: {value}\n"}


@pytest.mark.parametrize(
    ("files", "marked"),
    [
        (hook("sh /Users/someone/bin/a.sh"), "/Users/someone"),
        (hook("PATH=$PATH:/home/someone/bin a"), "/home/someone"),
        (hook("docker run -v /home/someone/src:/src image"), "/home/someone"),
        (variable(r"C:\Users\someone\src"), r"C:\Users\someone"),
        (variable("file:///home/某人/src"), "/home/某人"),
        ({"mcp/a/MCP.yaml": "transport: stdio\ncommand: a\nargs: [--in=/home/someone]\n"}, "/home/someone"),
        ({"teamai.yaml": TEAM + "sharing: { docs: { localDir: /Users/someone/docs } }\n"}, "/Users/someone"),
        ({"teamai.yaml": TEAM + "toolPaths: { claude: { skills: /home/someone/s } }\n"}, "/home/someone"),
    ],
)
def test_personal_paths(lint, files, marked):
    assert lint(files).brief == [("warn", "personal-path", next(iter(files)), marked)]


@pytest.mark.parametrize(
    "text",
    [
        "~/bin/a",
        "/home/$USER/a",
        "/Users/${USER}/a",
        "/Users/Shared/a",
        "/home/linuxbrew/.linuxbrew/bin/a",
        "https://example.com/home/start",
        "https://example.com/scim/Users/42",
        "src/home/page",
        "$ROOT/home/page",
        "deploy@example.com:/home/deploy/a",
    ],
)
def test_other_paths(lint, text):
    assert lint({**hook(f"run {text}"), **variable(text)}).of("personal-path") == []


def test_a_path_inside_a_container(lint):
    assert lint(hook("docker run -v .:/home/builder/src -w /home/builder/src image")).all == []
