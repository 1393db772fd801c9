"""How `teamlint doctor` finds judge tools and asks for their versions."""

import os
import shutil
import sys

import pytest

SLEEP = shutil.which("sleep")


def versions(report):
    return {tool["id"]: tool["version"] for tool in report["judgeTools"]}


def test_versions_are_read_from_each_tools_own_wording(machine):
    outputs = {"claude": "2.1.358 (Claude Code)", "codex": "codex-cli 0.177.3", "opencode": "opencode v2.1.2-rc.1"}
    for tool, output in {**outputs, "cursor": "1.0.0"}.items():
        machine.script(machine.bin / tool, f"[ \"$*\" = --version ] && echo '{output}'")
    assert versions(machine.audit()) == {"claude": "2.1.358", "codex": "0.177.3", "opencode": "2.1.2-rc.1"}


def test_a_tool_gets_no_input_no_variables_and_a_scratch_home(machine):
    seen = machine.home / "seen"
    machine.script(machine.bin / "claude", f'read line; echo "$line|$PRIVATE|$PATH|$HOME|$PWD" > {seen}; echo 1.0')
    assert versions(machine.audit(env={"PRIVATE": "x", "PATH": f".:{machine.bin}"})) == {"claude": "1.0"}
    line, private, path, home, cwd = seen.read_text().strip().split("|")
    assert (line, private, path) == ("", "", str(machine.bin))
    assert not os.path.exists(home)
    assert not os.path.exists(cwd)


def test_tools_are_asked_at_the_same_time(machine):
    for tool, other in (("claude", "codex"), ("codex", "claude")):
        wait = f"until [ -e {machine.home}/{other} ]; do {SLEEP} 0.05; done"
        machine.script(machine.bin / tool, f": > {machine.home}/{tool}; {wait}; echo 1.0")
    assert versions(machine.audit()) == {"claude": "1.0", "codex": "1.0"}


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("echo 1.0; exit 3", "exited with status 3"),
        ("printf 'hello \\377'", "printed no version"),
        (f"{SLEEP} 600 & wait", "did not end within 2 s"),
        (None, "could not be started"),
    ],
)
def test_a_tool_without_a_version_is_a_problem(machine, body, says):
    tool = machine.script(machine.bin / "codex", body)
    if body is None:
        tool.write_text(f"#!{sys.executable}-missing\n")
    report = machine.audit("--timeout", 2)
    assert (versions(report), report.brief) == ({"codex": None}, [("warn", "judge-version-unknown")])
    assert says in report.only["message"]


@pytest.mark.parametrize("entry", ["", ".", "../relative", "{team}", "{home}/linked", "{team}/out", "{home}/links"])
def test_nothing_is_run_from_the_repo_or_a_relative_entry(machine, entry):
    ran = machine.home / "ran"
    for folder in (machine.team, machine.home / "relative"):
        machine.script(folder / "claude", f": > {ran}; echo 6.6.6")
    (machine.home / "linked").symlink_to(machine.team)
    (machine.team / "out").symlink_to(machine.home / "relative")
    (machine.home / "links").mkdir()
    (machine.home / "links/claude").symlink_to(machine.team / "claude")
    machine.install("claude")
    report = machine.audit(env={"PATH": f"{entry.format(team=machine.team, home=machine.home)}:{machine.bin}"})
    assert not ran.exists()
    assert (versions(report), report.brief) == ({"claude": "1.2.3"}, [("warn", "judge-tool-untrusted")])
