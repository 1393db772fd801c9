"""`show --teamai` and `check --oldest-teamai` against what a real first pull leaves on a member's machine.

Compared for each tool: which copy of each skill, the rules, each agent with its model, the claudemd files, the hooks
and the servers. Compared once: env keys, docs and learnings. Known to differ, and so left out of the teams:

- a server that `requires` a program, which `show` lists since a member may have it;
- a hook's or server's `roles` while `roles.yaml` does not parse, since `show` then knows no role;
- a folder of rules or skills whose name is unsafe on Windows, which `show` does not enter;
- a listed namespace that is a symbolic link, an agent that is not UTF-8, and `docs/node_modules`, which all arrive;
- a Codex config that an env key breaks, where `show` lists the server and `check` fails;
- a hook's event named `constructor`, and a `docs.localDir` that is the clone's own `docs/`;
- on 0.24.0, an agent on the `.removed` list, which Codex keeps.

A `hooks.yaml` of comments alone is rejected and gets no failure, since it has no hook to lose.
"""

import json
import os
import re
import tomllib

import pytest

from gate.pushing import Pair
from kit import TEAM, run
from teamai.member import TOOLS
from teamai.quirks import EXAMPLES
from teamai.random_teams import random_scenario
from teamai.scenarios import HOOKS, SCENARIOS, Scenario

SEEDS = int(os.environ.get("SEEDS", "60"))
CASES = {
    **{name: ("0.25.0", scenario) for name, scenario in SCENARIOS.items()},
    **{name: (each.release, Scenario(each.files, roles=each.roles)) for name, each in EXAMPLES.items()},
    **{f"seed {seed}": ("0.25.0", random_scenario(seed, "0.25.0")) for seed in range(SEEDS)},
    **{f"0.24.0, seed {seed}": ("0.24.0", random_scenario(-1 - seed, "0.24.0")) for seed in range(SEEDS // 4)},
}
ABORTING = ("agent-aborts-pull", "not-a-folder", "unusable-path")
INSTRUCTIONS = {"claude": "CLAUDE.md", "codebuddy": "CODEBUDDY.md"}
SERVERS = {"claude": "../.claude.json", "qoder": "settings.json"}
REJECTED = re.compile(
    r"pull error|✖ (?!.*(?:delivered|injected))|Invalid |Skipped \S+\.yaml|Could not load|Failed to sync agent"
)
# A failure in one of these stands for a clash, which shows only once that is fixed.
HIDES_A_CLASH = re.compile(r"^manifest/|/AGENT\.md$|/notes$")


def text_of(path):
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def model_in(path):
    found = re.search(r"""(?m)^model(?::| =) ["']?([^"'\n]*)""", text_of(path))
    return found[1] if found and found[1] != "null" else None


def on_tool(base, tool, files):
    """Each thing that the tool has, as its type and what identifies it."""
    for folder in base.glob("skills/*"):
        if (text := text_of(folder / "SKILL.md")) in ("", *files.values()):  # teamai has skills of its own
            yield "skill", folder.name, text
    if tool != "codex":  # it does not read the folder that its rules are written to
        yield from (("rule", name.rpartition(".")[0]) for name in files_in(base / "rules") if "recall" not in name)
    yield from (("agent", path.stem, model_in(path)) for path in base.glob("agents/*") if "recall" not in path.name)
    instructions = text_of(base / INSTRUCTIONS.get(tool, ""))
    yield from (
        ("claudemd", text) for path, text in files.items() if path.startswith("claudemd/") and text in instructions
    )
    yield from (
        ("hook", id) for id in re.findall(r"echo (\w+)", text_of(base / "settings.json") + text_of(base / "hooks.json"))
    )
    yield from (
        ("mcp", name)
        for name in json.loads(text_of(base / SERVERS.get(tool, "mcp.json")) or "{}").get("mcpServers", {})
    )
    yield from (("mcp", name) for name in re.findall(r"(?m)^\[mcp_servers\.(\w+)\]", text_of(base / "config.toml")))


def installed(home, files):
    data = home / ".teamai"
    return {
        *((tool, *thing) for tool in TOOLS for thing in on_tool(home / f".{tool}", tool, files)),
        *(("env", key) for key in re.findall(r"(?m)^export ([^=]+)=", text_of(data / "env.sh"))),
        *((type, name) for type in ("doc", "learning") for name in files_in(data / f"{type}s")),
    }


def shown(team, flags, files):
    done = run("show", "--json", *flags, cwd=team)
    assert done.returncode == 0, done.stderr
    (member,) = json.loads(done.stdout)["teams"]
    models = {row["path"]: row["tools"] for row in member["models"]}
    takers = {"rule": set(TOOLS) - {"codex"}, "claudemd": INSTRUCTIONS}
    for item in () if member["stoppedBy"] else member["received"]:
        type, name, path = item["type"], item["name"], item["path"]
        if type in ("env", "doc", "learning"):
            yield type, name
            continue
        skipped = {each["tool"] for each in item["skippedOn"]}
        for tool in set(takers.get(type, TOOLS)).intersection(item["onlyOn"] or TOOLS) - skipped:
            match type:
                case "skill":
                    yield tool, type, name, files.get(path, "")
                case "rule":
                    yield tool, type, path.removeprefix("rules/").removesuffix(".md")
                case "agent":
                    yield tool, type, name, models[path][tool]["model"]
                case "claudemd":
                    yield tool, type, files[path]
                case _:
                    yield tool, type, name


def codex_config_parses(home):
    try:
        tomllib.loads(text_of(home / ".codex/config.toml"))
    except tomllib.TOMLDecodeError:
        return False
    return True


@pytest.mark.parametrize(("release", "scenario"), CASES.values(), ids=CASES)
def test_teamlint_agrees_with_pull(tmp_path, member, release, scenario):
    team = Pair(tmp_path, {"teamai.yaml": TEAM, **scenario.files})
    member.release = release
    said = member.pull(team.remote, scenario.roles, scenario.projects, scenario.tags)
    real = installed(member.home, scenario.files)
    assert set(shown(team.clone, [*scenario.flags, "--teamai", release], scenario.files)) == real, said

    findings = json.loads(run("check", "--json", "--oldest-teamai", release, cwd=team.clone).stdout)["findings"]
    failures = [found for found in findings if found["level"] == "fail"]
    rules = {found["rule"] for found in failures}
    # A fault that takes a combination of roles and projects only warns, and names that combination.
    combined = [found for found in findings if any("+" in context for context in found["contexts"])]
    if "Duplicate" in said and "pull error" in said:
        assert any(
            "aborts" in found["message"] or HIDES_A_CLASH.search(found["path"]) for found in failures + combined
        ), said
    elif "pull error" in said:
        assert rules & {*ABORTING, "invalid-agent", "older-teamai-differs"}, said
    for line in filter(REJECTED.search, said.splitlines()):
        named = re.search(r"\w+\.yaml|roles|projects", line)
        if "hooks.yaml" in line and scenario.files[HOOKS].startswith("#"):
            continue
        assert (
            "pull error" in line
            or "ENOTDIR" in line
            or any(not named or named[0] in found["path"] for found in failures)
        ), line
    assert "env-key-breaks-codex" in rules or codex_config_parses(member.home)
    if scenario in SCENARIOS.values():  # these have one fault each, so a failure must have its harm too
        aborts = any(found["rule"] in ABORTING and re.search("aborts|stops", found["message"]) for found in failures)
        assert aborts == ("pull error" in said or "ENOTDIR" in said), said
        assert any(found["path"] == "culture.md" for found in failures) == ("Skipped team culture" in said)
        assert ("env-key-breaks-codex" in rules) != codex_config_parses(member.home)
        prompt_is_lost = text_of(member.home / ".claude/agents/a.md").rstrip().endswith("---")
        assert ("prompt-read-as-frontmatter" in rules) == prompt_is_lost
