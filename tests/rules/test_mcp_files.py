"""`mcp.yaml` and `MCP.yaml`."""

import pytest

from kit import NOBODY, ROLES, TEAM, roles

MCP, FOLDER = "mcp/mcp.yaml", "mcp/wiki/MCP.yaml"
LOCAL = "transport: stdio, command: wiki-mcp"
SSE = "transport: sse, url: 'https://wiki.example.com/sse'"


def server(keys):
    return {MCP: f"servers:\n  - {{ name: wiki, {keys} }}\n"}


def allowing(limit):
    return {"teamai.yaml": TEAM + f"sharing: {{ mcp: {{ {limit} }} }}\n"}


def test_a_full_server_is_quiet(lint):
    keys = "description: Wiki., args: [-y, '${HOME}'], env: { A: b }, timeout: 1000, requires: [node], tools: [codex]"
    assert lint(server(f"{LOCAL}, {keys}")).all == []


def test_only_comments_fail_the_file(lint):
    assert lint({MCP: ""}).all == []
    assert lint({MCP: "# Nothing yet.\n"}).brief == [("fail", "invalid-mcp", MCP, None)]


@pytest.mark.parametrize(
    ("keys", "marked"),
    [
        ("transport: stdio", "name"),
        ("transport: stdio, command: ''", "''"),
        ("transport: stdio, command: 5", "5"),
        ("transport: http, command: a", "name"),
        ("command: a", "name"),
        ("transport: ws, url: a", "ws"),
        (f"{LOCAL}, timeout: 0", "0"),
        (f"{LOCAL}, timeout: 1.5", "1.5"),
        (f"{LOCAL}, args: [--port, 80]", "80"),
        (f"{LOCAL}, env: {{ DEBUG: true }}", "true"),
        (f"{LOCAL}, args: ['${{TEAMAI_MCP_DIR}}/a.js']", "'${TEAMAI_MCP_DIR}/a.js'"),
    ],
)
def test_wrong_shapes(lint, keys, marked):
    assert lint(server(keys)).brief == [("fail", "invalid-mcp", MCP, marked)]


def test_another_tools_format(lint):
    found = lint({MCP: "mcpServers:\n  wiki: { command: a }\n"}).only
    assert (found.rule, "`servers`" in found.says) == ("invalid-mcp", True)


def test_folder_form(lint):
    runs = "transport: stdio\ncommand: node\nargs: ['${TEAMAI_MCP_DIR}/main.js']\n"
    assert lint({FOLDER: runs, "mcp/wiki/main.js": ""}).all == []
    assert lint({FOLDER: runs}).brief == [("fail", "missing-script", FOLDER, "main.js")]
    assert lint({FOLDER: "transport: sse\nurl: a\n"}).brief == [("fail", "invalid-mcp", FOLDER, "sse")]
    assert lint({FOLDER: "transport: stdio\n"}).brief == [("fail", "invalid-mcp", FOLDER, "transport")]


def test_a_timeout_in_seconds(lint):
    found = lint(server(f"{LOCAL}, timeout: 60")).only
    assert found.brief == ("warn", "wrong-timeout-unit", MCP, "60")
    assert "`60000`" in found.says


@pytest.mark.parametrize(("allowed", "is_skipped"), [("npx", True), ("wiki", True), ("wiki-mcp", False), ("", False)])
def test_allowed_commands(lint, allowed, is_skipped):
    outcome = lint({**server(LOCAL), **allowing(f"allowedCommands: [{allowed}], allowedHosts: [a]")})
    assert outcome.brief == [("fail", "server-not-allowed", MCP, "wiki-mcp")] * is_skipped


@pytest.mark.parametrize(
    ("url", "is_skipped"),
    [
        ("https://example.com/mcp", False),
        ("https://A.b.Example.com:8443/${SPACE}", False),
        ("http://[::1]:3000", False),
        ("https://badexample.com", True),
        ("https://example.com.example.org", True),
        ("https://sub.example.net", True),
        ("example.com/mcp", True),
        ("https://[oops", True),
    ],
)
def test_allowed_hosts(lint, url, is_skipped):
    limits = allowing("allowedHosts: ['*.example.com', example.net, '[::1]'], allowedCommands: [a]")
    outcome = lint({**server(f"transport: http, url: '{url}'"), **limits})
    assert outcome.brief == [("fail", "server-not-allowed", MCP, f"'{url}'")] * is_skipped


def test_a_host_from_a_variable_is_judged_as_written(lint):
    outcome = lint({**server("transport: http, url: 'https://${HOST}/mcp'"), **allowing("allowedHosts: [a]")})
    assert "before it fills in variables" in outcome.of("server-not-allowed")[0].says


@pytest.mark.parametrize("program", ["node>=20", "./run", "uv tool"])
def test_requirements_that_are_no_program(lint, program):
    assert lint(server(f"{LOCAL}, requires: [{program}]")).brief == [("fail", "invalid-requirement", MCP, program)]


@pytest.mark.parametrize(
    ("keys", "flags", "expected"),
    [
        (SSE, [], [("info", "sse")]),
        (SSE, ["--tools", "claude"], []),
        (SSE, ["--tools", "claude,codex"], [("warn", "sse")]),
        (SSE, ["--tools", "opencode"], [("fail", "sse")]),
        (f"{SSE}, tools: [claude, codex]", [], [("warn", "codex")]),
        (f"{SSE}, tools: [codex]", [], [("fail", "codex")]),
        (f"{SSE}, tools: [claude]", ["--tools", "claude,codex"], []),
        (f"{LOCAL}, tools: [hermes]", [], [("fail", "hermes")]),
        (LOCAL, ["--tools", "claude,hermes"], []),
    ],
)
def test_transports(lint, keys, flags, expected):
    assert [(found.level, found.marked) for found in lint(server(keys), *flags).all] == expected


def test_an_undeclared_variable_is_info(lint):
    files = server(f"{LOCAL}, args: ['--as=${{WHO}}', '${{WHO}}', $OTHER]")
    assert [found.brief for found in lint(files).all] == [("info", "undeclared-variable", MCP, "${WHO}")]
    assert lint({**files, "env/secrets.yaml": "secrets: [{ key: WHO }]\n"}).all == []
    assert lint({**files, "env/env.yaml": "variables: [{ key: WHO, value: a }]\n"}).all == []


def test_a_variable_that_only_some_members_get(lint):
    files = {ROLES: roles(a={"env": "a"}, b={}), "env/a/secrets.yaml": "secrets: [{ key: WHO }]\n"}
    outcome = lint({**files, **server(f"{LOCAL}, args: ['${{WHO}}']")})
    assert [found.contexts for found in outcome.of("undeclared-variable")] == [[NOBODY, "role b"]]


@pytest.mark.parametrize("text", ["secrets: [\n", "secrets: [{ key: WHO, x: 1 }]\n"])
def test_a_broken_declaration_is_not_reported_again_at_the_server(lint, text):
    outcome = lint({**server(f"{LOCAL}, args: ['${{WHO}}']"), "env/secrets.yaml": text})
    assert [found.path for found in outcome.all] == ["env/secrets.yaml"]
    assert any("MCP servers" in what for what in outcome.scope["notChecked"])
