"""The audit for the release of teamai that is installed."""

import json

import pytest

from kit import ALIASES, MEMBERS, ROLES, agent, aliases, roles, write

WITH_AN_ALIAS = {ALIASES: aliases(deep="claude: m1"), "agents/a.yaml": agent("a", "model: deep\ntargets: [claude]")}


@pytest.mark.parametrize(
    ("printed", "rules"),
    [("0.25.0", ["older-teamai-differs"]), ("0.26.0-beta.2", ["older-teamai-differs"]), ("0.29.0", [])],
)
def test_the_installed_release_outranks_the_config(machine, printed, rules):
    write(machine.team, WITH_AN_ALIAS | {".teamlint.yaml": "oldest-teamai: 0.24.0\n"})
    machine.script(machine.bin / "teamai", f"echo {printed}")
    report = machine.audit()
    assert report["teamai"] == {"version": printed, "path": "~/bin/teamai"}
    assert [each["rule"] for each in report["findings"] if each["level"] == "fail"] == rules


def test_an_unknown_release_is_not_checked(machine):
    machine.script(machine.bin / "teamai", "exit 3")
    assert "since `teamai --version` exited with status 3" in machine.audit()["notChecked"][0]


def test_a_teamai_inside_the_repo_is_not_run(machine):
    machine.script(machine.team / "bin/teamai", f"echo 0.25.0 > {machine.home}/ran")
    report = machine.audit(env={"PATH": f"{machine.team}/bin:{machine.bin}"})
    assert (report["teamai"], (machine.home / "ran").exists()) == (None, False)


@pytest.mark.parametrize(("release", "role"), [("0.25.0", "dev"), ("0.29.0", "ops")])
def test_only_a_newer_release_assigns_roles(machine, release, role):
    write(machine.team, {ROLES: roles(dev={}, ops={}), MEMBERS: "version: 1\ndefault: [ops]\n"})
    machine.configure("primaryRole: dev")
    machine.script(machine.bin / "teamai", f"echo {release}")
    assert machine.audit()["member"]["roles"] == [role]


def test_init_suggests_the_installed_release_and_does_not_set_it(machine):
    machine.script(machine.bin / "teamai", "echo 0.24.0")
    steps = json.loads(machine.run("init", "--json", "--no-hook", "--ci", "none").stdout)["next"]
    assert "oldest-teamai: 0.24.0" in [step["snippet"] for step in steps]
    assert "\n# oldest-teamai: 0.24.0\n" in (machine.team / ".teamlint.yaml").read_text()


def test_show_outside_the_team_takes_the_members_tags(machine):
    write(machine.team, {"tags.yaml": "rules: { a: [web], b: [db] }\n", "rules/a.md": "A.\n", "rules/b.md": "B.\n"})
    machine.configure("subscribedTags: [web]")
    (team,) = json.loads(machine.run("show", "--json", cwd=machine.home).stdout)["teams"]
    assert [item["name"] for item in team["received"]] == ["a"]
