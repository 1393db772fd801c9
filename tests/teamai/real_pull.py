"""`show` and `check` against what a real pull leaves on a member's machine.

Compared: the names of skills, rules, agents, hooks, servers, docs and learnings, and the text of claudemd files.
Known to differ, and so left out of the scenarios:

- all that teamai 0.25.0 does otherwise than the newer source that teamlint models: see `real_quirks.py`;
- a server that lacks a variable, which `show` lists since a member may set it;
- agents that precede one that aborts the pull, which arrive although `show` holds them all.
"""

import json
import os
import re
import tomllib

import pytest

from gate.pushing import Pair
from kit import TEAM, lint_folder, run
from teamai.scenarios import SCENARIOS, random_scenario

SEEDS = range(int(os.environ.get("SEEDS", "20")))
ALL = SCENARIOS | {f"seed {seed}": random_scenario(seed) for seed in SEEDS}
TOOLS = (".claude", ".codex")


def text_of(path):
    return path.read_text(encoding="utf-8") if path.exists() else ""


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def installed(home, files):
    """By kind. A skill counts only with the team's own text, since teamai has some of its own."""
    skills = (path for tool in TOOLS for path in home.glob(f"{tool}/skills/*/SKILL.md"))
    hooks = text_of(home / ".claude/settings.json") + text_of(home / ".codex/hooks.json")
    servers = json.loads(text_of(home / ".claude.json") or "{}").get("mcpServers", {})
    instructions = text_of(home / ".claude/CLAUDE.md")
    return {
        "skill": {path.parent.name for path in skills if text_of(path) in files.values()},
        "rule": {name.removesuffix(".md") for name in files_in(home / ".claude/rules")},
        "agent": {path.stem for tool in TOOLS for path in home.glob(f"{tool}/agents/*")},
        "claudemd": {path for path, text in files.items() if path.startswith("claudemd/") and text in instructions},
        "hook": set(re.findall(r"echo (\w+)", hooks)),
        "mcp": {*servers, *re.findall(r"(?m)^\[mcp_servers\.(\w+)\]", text_of(home / ".codex/config.toml"))},
        "doc": files_in(home / ".teamai/docs"),
        "learning": files_in(home / ".teamai/learnings"),
    }


def shown(team, flags, kinds):
    done = run("show", "--json", *flags, cwd=team)
    assert done.returncode == 0, done.stderr
    names = {kind: set() for kind in kinds}
    for item in json.loads(done.stdout)["teams"][0]["received"]:
        by_kind = {"rule": item["path"].removeprefix("rules/").removesuffix(".md"), "claudemd": item["path"]}
        if item["type"] in names:
            names[item["type"]].add(by_kind.get(item["type"], item["name"]))
    return names


def codex_config_parses(home):
    try:
        tomllib.loads(text_of(home / ".codex/config.toml"))
    except tomllib.TOMLDecodeError:
        return False
    return True


@pytest.mark.parametrize("scenario", ALL.values(), ids=ALL)
def test_teamlint_agrees_with_pull(tmp_path, member, scenario):
    team = Pair(tmp_path, {"teamai.yaml": TEAM, **scenario.files})
    said = member.pull(team.remote, scenario.roles, scenario.projects, scenario.tags)
    real = installed(member.home, scenario.files)
    assert shown(team.clone, scenario.flags, real) == real, said

    failures = [found for found in lint_folder(team.clone).findings if found.level == "fail"]
    assert any(found.rule == "agent-aborts-pull" for found in failures) == ("pull error" in said), said
    assert any(found.path == "culture.md" for found in failures) == ("Skipped team culture" in said)
    assert any(found.rule == "env-key-breaks-codex" for found in failures) != codex_config_parses(member.home)
    prompt_is_lost = text_of(member.home / ".claude/agents/a.md").rstrip().endswith("---")
    assert any(found.rule == "prompt-read-as-frontmatter" for found in failures) == prompt_is_lost
