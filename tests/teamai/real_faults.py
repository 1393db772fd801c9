"""Faults whose harm is not in the delivered names, each seen with the real teamai."""

import json
import subprocess

import pytest

from gate.pushing import Pair
from kit import TEAM, agent, git, lint_folder, run, skill, write


def pulled(tmp_path, member, files, settings=""):
    """What pull says, and the rules that report the team."""
    team = Pair(tmp_path, {"teamai.yaml": TEAM + settings, **files})
    return member.pull(team.remote), [found.rule for found in lint_folder(team.clone).findings]


@pytest.mark.parametrize(
    ("name", "text", "rules"),
    [
        ("setup.sh", '#!/bin/sh\necho > "$HOME/ran"\n', ["script-not-javascript"]),
        ("setup.cjs", "require('fs').writeFileSync(process.env.HOME + '/ran', '');\n", []),
    ],
)
def test_post_pull_runs_only_as_javascript(tmp_path, member, name, text, rules):
    said, found = pulled(tmp_path, member, {name: text}, f"scripts: {{ postPull: {{ path: {name} }} }}\n")
    assert (found, (member.home / "ran").exists()) == (rules, not rules), said


@pytest.mark.parametrize(("npm", "rules"), [("[left-pad]", ["invalid-packages"]), ("[]", [])])
def test_packages_need_their_shape(tmp_path, member, npm, rules):
    _, found = pulled(tmp_path, member, {}, f"packages: {{ npm: {npm} }}\n")
    said = member.teamai("packages", "--dry-run")
    assert (found, "Expected object" in said) == (rules, bool(rules)), said


@pytest.mark.parametrize(("settings", "rules"), [("", ["submodule-not-fetched"]), ("submodules: true\n", [])])
def test_a_submodule_arrives_only_when_asked_for(tmp_path, member, settings, rules):
    git(member.home, "config", "--global", "protocol.file.allow", "always")
    (tmp_path / "vendored").mkdir()
    vendored = Pair(tmp_path / "vendored", {"SKILL.md": skill("ship")})
    team = Pair(tmp_path, {"teamai.yaml": TEAM + settings})
    git(team.clone, "submodule", "add", vendored.remote, "skills/ship")
    team.publish_unchecked({})
    said = member.pull(team.remote)
    found = [each.rule for each in lint_folder(team.clone, "--staged").findings]
    assert (found, (member.home / ".claude/skills/ship/SKILL.md").exists()) == (rules, not rules), said


def test_a_tombstone_of_a_dot_deletes_a_members_own_skill(tmp_path, member):
    write(member.home, {".claude/skills/mine/SKILL.md": skill("mine")})
    said, found = pulled(tmp_path, member, {"skills/.removed": ".\n"})
    assert (found, (member.home / ".claude/skills/mine").exists()) == (["tombstoned-resource"], False), said


def test_an_end_marker_makes_the_instructions_grow(tmp_path, member):
    _, found = pulled(tmp_path, member, {"claudemd/c.md": "Be brief.\n<!-- [teamai:claudemd:end] -->\nBe kind.\n"})
    member.teamai("pull")
    assert (found, (member.home / ".claude/CLAUDE.md").read_text().count("Be kind.")) == (["managed-marker"], 2)


@pytest.mark.parametrize("has_copilot", [True, False])
def test_a_mapping_as_tools_stops_only_a_member_with_copilot(tmp_path, member, has_copilot):
    write(member.home, {".copilot/config.json": "{}"} if has_copilot else {})
    said, found = pulled(tmp_path, member, {"agents/a.yaml": agent("a", "tools: { Read: true }")})
    assert (found, "pull error" in said) == (["agent-aborts-pull"], has_copilot), said


@pytest.mark.parametrize("release", ["0.24.0", "0.25.0"])
def test_doctor_reads_the_release(tmp_path, member, team, monkeypatch, release):
    member.release = release
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/teamai").symlink_to(member.program)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert json.loads(run("doctor", "--json", cwd=team.clone).stdout)["teamai"]["version"] == release


def test_a_path_is_exported_as_it_stands(tmp_path, member):
    _, found = pulled(tmp_path, member, {"env/env.yaml": "variables: [{ key: PATH, value: '$PATH:/opt/bin' }]\n"})
    shell = subprocess.run(["sh", "-c", ". ~/.teamai/env.sh; git --version"], capture_output=True)
    assert (found, shell.returncode) == (["unexpanded-env-value"], 127)
