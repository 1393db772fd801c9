"""One finding for a slip, with help that fixes it."""

import pytest

from kit import ALIASES, ROLES, aliases, roles, scorer, skill, workflow

MCP, FLOW = "mcp/mcp.yaml", "workflows/land.yaml"


@pytest.mark.parametrize(
    ("path", "text", "written", "meant"),
    [
        (MCP, "servers: [{ name: a, type: stdio, command: a }]\n", "type", "transport"),
        (MCP, "servers: [{ name: a, transport: http, serverUrl: 'https://example.com' }]\n", "serverUrl", "url"),
        (MCP, "mcpServers: [{ name: a, transport: stdio, command: a }]\n", "mcpServers", "servers"),
        ("hooks/hooks.yaml", "hooks: [{ id: a, description: A., event: Stop, run: a }]\n", "run", "command"),
        ("env/env.yaml", "variables: [{ name: A, value: b }]\n", "name", "key"),
        ("agents/a.yaml", "name: a\ndescription: Looks.\nprompt: Look.\n", "prompt", "instructions"),
        (FLOW, workflow("land", "id: a, command: a", "id: b, command: b, depends_on: [a]"), "depends_on", "needs"),
        (FLOW, workflow("land", "id: a, run: make"), "run", "command"),
        (
            FLOW,
            workflow("land", "id: a, command: a, continue-on-error: true"),
            "continue-on-error",
            "continue_on_failure",
        ),
    ],
)
def test_words_from_other_formats(lint, path, text, written, meant):
    found = lint({path: text}).only
    assert found.marked == written
    assert found.json["help"] in (f"Rename `{written}` to `{meant}`.", f"Did you mean `{meant}`?")
    assert lint({path: text.replace(f"{written}:", f"{meant}:")}).findings == []


def test_a_percent_sign(lint):
    assert lint({"scorers/a.md": scorer("samplingRate: 25%")}).only.json["help"] == "Write `25`, without `%`."


@pytest.mark.parametrize("empty", ["[]", "''"])
def test_an_empty_alias_entry(lint, empty):
    assert lint({ALIASES: aliases(fast=f"claude: {empty}")}).only.json["help"].startswith("Name a model")


def test_a_mistyped_resource_key_needs_no_upgrade(lint):
    found = lint({ROLES: roles(dev={"modles": ""})}, "--oldest-teamai", "0.25.0").only
    assert (found.level, found.marked, found.json["help"]) == ("fail", "modles", "Did you mean `models`?")


@pytest.mark.parametrize("key", ["scorers", "workflows"])
def test_no_release_is_promised_for_an_undated_key(lint, key):
    help = lint({ROLES: roles(dev={key: ""})}, "--oldest-teamai", "0.25.0").only.json["help"]
    assert ("is unknown" in help, "upgrade to 0.26.0" in help) == (True, False)


def test_a_namespace_with_a_space(lint):
    manifest = {ROLES: roles(dev={"knowledge": "Data Team", "skills": "Data Team"})}
    outcome = lint({**manifest, "skills/Data Team/x/SKILL.md": skill("x")})
    assert [(found.level, found.rule) for found in outcome.all] == [("info", "namespace-without-folder")]
    assert "`[Data, Team]`" in lint(manifest).findings[0].says
