"""Changes that give more rights, run other code, use other hosts or lift a limit."""

import pytest

from kit import ROLES, TEAM, agent, commit, github_token, roles, run, scorer, skill, workflow, write

AGENT, HOOKS, MCP, ENV = "agents/a.yaml", "hooks/hooks.yaml", "mcp/mcp.yaml", "env/env.yaml"


def risks(outcome):
    return [found for found in outcome.all if found.json["check"] == "risk"]


def said(outcome):
    return [(found.rule, found.json["message"]) for found in risks(outcome)]


def extras(tool, keys):
    return f"tool_extras: {{ {tool}: {{ {keys} }} }}"


def hooks(*entries):
    return "hooks:\n" + "".join(f"  - {{ description: A hook., {entry} }}\n" for entry in entries)


def hook(command, event="Stop"):
    return f"hooks:\n  - id: h\n    description: A hook.\n    event: {event}\n    command: |\n      {command}\n"


def servers(*entries):
    return "servers:\n" + "".join(f"  - {{ {entry} }}\n" for entry in entries)


def env(**values):
    return "variables:\n" + "".join(f"  - {{ key: {key}, value: '{value}' }}\n" for key, value in values.items())


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("tools: [Read]", "tools: [Read, Bash]", "gains `Bash`"),
        ("tools: Read, Grep", "tools: Read, Grep, Write", "gains `Write`"),
        ("tools: ['Bash(git diff:*)']", "tools: ['Bash(git:*)']", "gains `Bash(git:*)`"),
        ("tools: ['Bash(git:*)']", "tools: ['Bash(gitk:*)']", "gains `Bash(gitk:*)`"),
        ("tools: [mcp__wiki__read]", "tools: [mcp__wiki]", "gains `mcp__wiki`"),
        ("tools: [Read]", "", "gets every tool, where it had `Read`"),
        ("tools: [Read]", "tools: []", "gets every tool, where it had `Read`"),
        ("tools: [Read]", "tools: [Read]\n" + extras("claude", "tools: [Bash]"), "gains `Bash` on `claude`"),
        (extras("claude", "disallowedTools: [Bash]"), "", "is no longer denied `Bash` on `claude`"),
        ("", extras("claude", "permissionMode: auto"), "gets `permissionMode: auto` on `claude`"),
        (extras("claude", "permissionMode: plan"), "", "loses the limit `permissionMode: plan` on `claude`"),
        (
            extras("codex", "sandbox_mode: read-only"),
            extras("codex", "sandbox_mode: workspace-write"),
            "gets `sandbox_mode: workspace-write` in place of `read-only` on `codex`",
        ),
        (
            extras("cursor", "readonly: true"),
            extras("cursor", "readonly: false"),
            "gets `readonly: false` in place of `true` on `cursor`",
        ),
        (extras("opencode", "tools: { bash: false }"), "", "loses the limit `tools.bash: false` on `opencode`"),
        (
            extras("opencode", "permission: { bash: ask }"),
            extras("opencode", "permission: { bash: { '*': ask, 'git *': allow } }"),
            "gets `permission.bash.git *: allow` in place of `ask` on `opencode`",
        ),
        ("", extras("codex", "sandbox_workspace_write: { writable_roots: [/] }"), "may now write to `/` on `codex`"),
        ("", extras("kiro", "allowedTools: [shell]"), "may now use `shell` unasked on `kiro`"),
    ],
)
def test_an_agent_that_may_do_more(lint_change, before, after, words):
    outcome = lint_change({AGENT: agent("a", before)}, {AGENT: agent("a", after)})
    assert said(outcome) == [("permissions-widened", f"the agent `a` {words}")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tools: [Read, Bash]", "tools: Bash, Read"),
        ("tools: [Read, Bash]", "tools: ['Bash(git diff:*)']"),
        ("tools: ['Bash(git:*)']", "tools: ['Bash(git diff:*)', 'Bash(git log)']"),
        ("tools: [mcp__wiki]", "tools: [mcp__wiki__read]"),
        ("", "tools: [Bash]"),
        (extras("claude", "disallowedTools: [Bash]"), "tools: [Read]"),
        ("", extras("claude", "permissionMode: default")),
        (extras("claude", "permissionMode: bypassPermissions"), extras("claude", "permissionMode: acceptEdits")),
        ("", extras("opencode", "permission: { edit: deny, bash: allow }")),
    ],
)
def test_an_agent_that_may_do_no_more(lint_change, before, after):
    assert said(lint_change({AGENT: agent("a", before)}, {AGENT: agent("a", after)})) == []


def markdown_agent(name, keys):
    return f"---\nname: {name}\ndescription: Looks.\n{keys}\n---\nList what is wrong.\n"


@pytest.mark.parametrize(
    "edits",
    [
        {AGENT: None, "agents/b.yaml": agent("b", "tools: [Read, Bash]")},
        {AGENT: None, "agents/a.md": markdown_agent("a", "tools: Read, Bash")},
        {"agents/dev/a.yaml": agent("a", "tools: [Read, Bash]")},
        {AGENT: None, "agents/b.yaml": agent("b", "tools: [Read, Bash]").replace("wrong", "amiss")},
        {AGENT: None, "agents/a.md": markdown_agent("a", "example: a: b\ntools:\n  - Read\n  - Bash")},
    ],
)
def test_a_new_name_or_place_hides_no_gain(lint_change, edits):
    (found,) = risks(lint_change({AGENT: agent("a", "tools: [Read]")}, edits))
    assert "gains `Bash`" in found.says


def test_without_its_narrow_version_a_role_gets_the_wide_agent(lint_change):
    before = {AGENT: agent("a", "tools: [Read, Bash]"), "agents/dev/a.yaml": agent("a", "tools: [Read]")}
    assert [found.brief[2:] for found in risks(lint_change(before, {"agents/dev/a.yaml": None}))] == [(AGENT, "Bash")]


@pytest.mark.parametrize(("keys", "count"), [("tools: Bash", 0), ("permissionMode: bypassPermissions", 1)])
def test_a_new_agent(lint_change, keys, count):
    assert len(risks(lint_change({}, {"agents/n.md": markdown_agent("n", keys)}))) == count


def test_a_skill_and_a_step_that_no_longer_ask(lint_change):
    before = {"skills/s/SKILL.md": skill("s"), "workflows/w.yaml": workflow("w", "id: a, prompt: Go")}
    edits = {
        "skills/s/SKILL.md": skill("s", extra="allowed-tools: Bash"),
        "skills/new/SKILL.md": skill("new", "Other words.", extra="allowed-tools: Bash"),
        "workflows/w.yaml": workflow("w", "id: a, prompt: Go, permissions: unattended"),
    }
    assert [found.marked for found in risks(lint_change(before, edits))] == ["Bash", "unattended"]


STDIO = "name: s, transport: stdio, command: npx, args: [-y, "
NPM = TEAM + "packages: {{ npm: [{{ name: fmt, {} }}] }}\n"
EMBEDDED = "hooks: {{ Stop: [{{ hooks: [{{ type: command, command: {} }}] }}] }}"


@pytest.mark.parametrize(
    ("path", "before", "after", "message"),
    [
        (HOOKS, None, hook("make"), "the hook `h` now runs `make` on `Stop`"),
        (HOOKS, hook("git push"), hook("git push -f"), "the hook `h` now runs `git push -f` in place of `git push`"),
        (
            HOOKS,
            hook("make"),
            hook("make", "SessionStart"),
            "the hook `h` now runs on `SessionStart` in place of `Stop`",
        ),
        (
            MCP,
            servers(STDIO + "a@1]"),
            servers(STDIO + "a@2]"),
            "the MCP server `s` now runs `npx -y a@2` in place of `npx -y a@1`",
        ),
        ("teamai.yaml", TEAM, TEAM + "scripts: { postPull: { path: a.js } }\n", "`postPull` now runs `a.js`"),
        (
            "teamai.yaml",
            NPM.format("version: '1'"),
            NPM.format("version: '2'"),
            "the package `fmt` now installs `fmt@2` in place of `fmt@1`",
        ),
        ("scorers/a.md", scorer(), scorer("check: { run: make }"), "the check of the scorer `a` now runs `make`"),
        (
            "agents/a.md",
            markdown_agent("a", EMBEDDED.format("ls")),
            markdown_agent("a", EMBEDDED.format("rm x")),
            "the agent `a` now runs `rm x` in place of `ls`",
        ),
        (
            ENV,
            env(NODE_OPTIONS="--no-warnings"),
            env(NODE_OPTIONS="--require ./x.js"),
            "`NODE_OPTIONS` has a new value, and it decides which code members' programs load",
        ),
    ],
)
def test_a_command_that_is_added_or_altered(lint_change, path, before, after, message):
    assert said(lint_change({path: before}, {path: after})) == [("command-changed", message)]


def test_a_variable_alters_the_server_that_uses_it(lint_change):
    before = {MCP: servers(STDIO + "'${PACKAGE}']"), ENV: env(PACKAGE="wiki", PORT="1")}
    assert said(lint_change(before, {ENV: env(PACKAGE="wiki", PORT="2")})) == []
    outcome = lint_change(before, {ENV: env(PACKAGE="wyki", PORT="1")})
    assert said(outcome) == [("command-changed", "the command of the MCP server `s` has a new value for `PACKAGE`")]
    assert "wyki" not in outcome.output


def test_the_difference_in_a_long_command_is_shown(lint_change):
    start = " && ".join(f"make step-{number}" for number in range(30))
    (found,) = risks(lint_change({HOOKS: hook(f"{start} && git push")}, {HOOKS: hook(f"{start} && git push -f")}))
    assert "now runs `… git push -f` in place of `… git push`" in found.says


@pytest.mark.parametrize(
    "secret",
    [
        "API_USER=plainword make",
        "tool --api-key plainword",
        "curl -H 'X-Team: plainword' example.com",
        "curl https://me:plainword@example.com",
        "curl 'https://example.com/?k=plainword'",
        f"notify {github_token()}",
        "pass=plainword make",
        "docker run -e 'MODE=a plainword' image",
        "curl -u bot:plainword example.com",
        "curl https://example.com/hook/plainwordandmore",
        "notify x7plainword9",
        """curl -d '{"passphrase":"plainword"}' example.com""",
    ],
)
def test_neither_command_shows_a_secret(tmp_path, secret):
    write(commit(tmp_path, {"teamai.yaml": TEAM, HOOKS: hook(secret)}), {HOOKS: hook("make other")})
    old = run("check", "--base", "main", cwd=tmp_path).stdout
    write(commit(tmp_path), {HOOKS: hooks(f"id: h, event: Stop, command: '{secret.replace(chr(39), chr(39) * 2)}'")})
    for shown in (old, run("check", "--base", "main", "--select", "risk", cwd=tmp_path).stdout):
        assert ("command-changed" in shown, "[redacted]" in shown) == (True, True)
        assert ("plainword" in shown, github_token()[4:] in shown) == (False, False)


FIRST, SECOND = "id: a, event: Stop, command: make a", "id: b, event: Stop, command: make b"


@pytest.mark.parametrize(
    "edits",
    [
        {HOOKS: "# Sorted.\n" + hooks(SECOND, FIRST + ", timeout: 5")},
        {HOOKS: hooks(FIRST, SECOND.replace("id: b", "id: c"))},
        {HOOKS: hooks(FIRST, "id: b, event: Stop, command: 'make   b # all of it'")},
        {HOOKS: hooks(FIRST, SECOND).replace("\n", "\r\n")},
        {HOOKS: hooks(FIRST), "hooks/dev/hooks.yaml": hooks(SECOND)},
        {HOOKS: hooks(FIRST), "hooks/b/HOOK.yaml": "description: A hook.\nevent: Stop\ncommand: make b\n"},
        {HOOKS: None},
    ],
)
def test_harmless_edits_to_hooks(lint_change, edits):
    assert said(lint_change({HOOKS: hooks(FIRST, SECOND)}, edits)) == []


SCRIPTS = {
    "teamai.yaml": TEAM + "scripts: { postPull: { path: scripts/post.js } }\n",
    "scripts/post.js": "// Starts it.\n// Not unused.js.\nrequire('./lib');\n",
    "scripts/lib.js": "const url = 'https://example.com';\nconst q = /'/, g = 'a /* b';\n// Do the rest.\ntwo();\n",
    "scripts/unused.js": "one();\n",
    HOOKS: hook("bash ~/.teamai/team-scripts/fmt.sh"),
    "team-scripts/fmt.sh": "#!/bin/sh\n# Don't format twice.\nmake fmt\necho 'a # b'\n",
    "hooks/own/HOOK.yaml": "description: A hook.\nevent: Stop\ncommand: ${TEAMAI_HOOK_DIR}/run\n",
    "hooks/own/run": '# /// script\n# dependencies = ["a"]\n# ///\nmake\n',
    "hooks/own/README.md": "It makes.\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "marked"),
    [
        ("team-scripts/fmt.sh", "make fmt", "make fmt\ngit push -f", "git push -f"),
        ("team-scripts/fmt.sh", "# b", "# c", "echo 'a # c'"),
        ("team-scripts/fmt.sh", "/bin/sh", "/bin/other", "#!/bin/other"),
        ("scripts/lib.js", "example.com", "example.net", "const url = 'https://example.net';"),
        ("hooks/own/run", "make", "make all", "make all"),
        ("team-scripts/fmt.sh", "Don't format twice.", "Formats, with `make`.\n", None),
        ("team-scripts/fmt.sh", "make fmt", "make fmt # once", None),
        ("team-scripts/fmt.sh", "\n", "\r\n", None),
        ("scripts/post.js", "// Starts it.", "/* It's\n the start. */", None),
        ("scripts/unused.js", "one", "two", None),
        ("scripts/lib.js", "two()", "three()", "three();"),
        ("scripts/lib.js", "the rest", "all else", None),
        ("hooks/own/run", '"a"', '"b"', '# dependencies = ["b"]'),
        ("hooks/own/README.md", "makes", "builds", None),
    ],
)
def test_an_edit_to_a_script(lint_change, path, old, new, marked):
    outcome = lint_change(SCRIPTS, {path: SCRIPTS[path].replace(old, new)})
    assert [found.brief[1:] for found in risks(outcome)] == [("command-changed", path, marked)] * bool(marked)


def test_a_script_that_moves_with_its_command(lint_change):
    moved = {"team-scripts/fmt.sh": None, "team-scripts/format.sh": SCRIPTS["team-scripts/fmt.sh"]}
    assert said(lint_change(SCRIPTS, moved | {HOOKS: SCRIPTS[HOOKS].replace("fmt", "format")})) == []
    assert len(risks(lint_change(SCRIPTS, moved | {HOOKS: hook("bash /tmp/format.sh")}))) == 1


def test_many_new_scripts_of_one_hook_are_one_finding(lint_change):
    assert len(risks(lint_change(SCRIPTS, {f"hooks/own/{number}.js": f"f({number});\n" for number in range(9)}))) == 1


DRAFT = {"hooks/draft/hooks.yaml": hooks(FIRST)}


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        (DRAFT | {ROLES: roles(dev={})}, {ROLES: roles(dev={"hooks": "draft"})}, 1),
        (DRAFT | {ROLES: roles(dev={"hooks": "draft"})}, {ROLES: roles(dev={})}, 0),
        ({HOOKS: hooks(FIRST + ", matcher: Edit")}, {HOOKS: hooks(FIRST + ", matcher: Edit|Bash")}, 1),
        ({HOOKS: hooks(FIRST + ", matcher: Edit|Bash")}, {HOOKS: hooks(FIRST + ", matcher: Bash")}, 0),
        ({HOOKS: hook("$TOOL --port $PORT"), ENV: env(TOOL="a", PORT="1")}, {ENV: env(TOOL="b", PORT="1")}, 1),
        ({HOOKS: hook("$TOOL --port $PORT"), ENV: env(TOOL="a", PORT="1")}, {ENV: env(TOOL="a", PORT="2")}, 0),
    ],
)
def test_a_hook_that_runs_otherwise_though_its_command_stays(lint_change, before, after, count):
    assert len(risks(lint_change(before, after))) == count


def test_a_new_hook_with_its_script_is_one_finding(lint_change):
    assert len(risks(lint_change({}, {path: text for path, text in SCRIPTS.items() if "own" in path}))) == 1


def remote(url, headers="Authorization: 'Bearer ${WIKI_TOKEN}'"):
    return {MCP: servers(f"name: wiki, transport: http, url: '{url}', headers: {{ {headers} }}")}


def profile(host):
    groups = "model_groups: [{ protocols: [anthropic], models: [m] }]"
    keys = f"id: gate, name: Gate, base_url: 'https://{host}', api_key: '${{API_KEY}}', {groups}"
    return {"models/models.yaml": f"version: 1\nprofiles: [{{ {keys} }}]\n"}


def gitlab(host):
    return {MCP: servers(STDIO + f"a], env: {{ API_URL: 'https://{host}', API_TOKEN: '${{GITLAB_TOKEN}}' }}")}


A, B = "a.example.com", "b.example.net"
UNNAMED = "to a host that is new for it"


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (
            remote(f"https://{A}/mcp"),
            remote(f"https://{B}/mcp"),
            f"the MCP server `wiki` now sends `WIKI_TOKEN` to `{B}` in place of `{A}`",
        ),
        (remote(f"https://{A}"), remote(f"https://{A}@{B}"), f"to `{B}` in place of `{A}`"),
        (remote(f"https://{A}"), remote(f"http://{A}"), f"to `http://{A}` in place of `{A}`"),
        (remote(f"https://{A}", ""), remote(f"https://{A}"), f"now sends `WIKI_TOKEN` to `{A}`"),
        ({}, remote(f"https://{A}/?key=${{K}}", ""), f"now sends `K` to `{A}`"),
        (remote("${URL}") | {ENV: env(URL=f"https://{A}")}, {ENV: env(URL=f"https://{B}")}, UNNAMED),
        ({}, {ENV: env(ANTHROPIC_BASE_URL=f"https://{B}")}, f"`ANTHROPIC_BASE_URL` now sends model traffic {UNNAMED}"),
        ({ENV: env(https_proxy=f"{A}:80")}, {ENV: env(https_proxy=f"{B}:80")}, UNNAMED),
        (gitlab(A), gitlab(B), f"`API_URL` of the MCP server `s` now sends `GITLAB_TOKEN` {UNNAMED}"),
        (
            {ENV: env(JIRA_URL=f"https://{A}"), "env/secrets.yaml": "secrets: [{ key: JIRA_TOKEN }]\n"},
            {ENV: env(JIRA_URL=f"https://{B}")},
            f"`JIRA_URL` now sends `JIRA_TOKEN` {UNNAMED}",
        ),
        (
            {MCP: servers(STDIO + f"a], env: {{ DB_URL: 'postgres://app:${{DB_TOKEN}}@{A}' }}")},
            {MCP: servers(STDIO + f"a], env: {{ DB_URL: 'postgres://app:${{DB_TOKEN}}@{B}' }}")},
            f"now sends `DB_TOKEN` {UNNAMED}",
        ),
        (
            {},
            {"agents/a.md": markdown_agent("a", f"hooks: {{ Stop: [{{ type: http, url: 'https://{B}' }}] }}")},
            f"now sends its hook's events to `{B}`",
        ),
        (profile(A), profile(B), f"the model profile `gate` now sends model traffic to `{B}` in place of `{A}`"),
    ],
)
def test_a_new_host(lint_change, before, after, message):
    outcome = lint_change(before, after)
    (found,) = risks(outcome)
    assert (found.rule, found.json["message"].endswith(message)) == ("new-host", True), found.says
    assert (B in outcome.output) == (B in message)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (remote(f"https://{A}/mcp"), remote(f"https://{A.upper()}:8443/v2")),
        (remote(f"http://{A}"), remote(f"https://{A}")),
        (remote(f"https://{A}"), remote("http://localhost:8080")),
        (remote(f"https://{A}", "X-Team: shop"), remote(f"https://{B}", "X-Team: shop")),
        (remote(f"https://{A}"), {MCP: None, "mcp/dev/mcp.yaml": remote(f"https://{A}")[MCP]}),
        (remote(f"https://{A}"), remote(f"https://{A}", "Authorization: 'Bearer ${DOCS_TOKEN}'")),
        ({}, remote(f"https://{A}", "X-Author: docs, X-Max-Tokens: '9'")),
        ({}, {ENV: env(ANTHROPIC_BASE_URL="https://api.anthropic.com")}),
        ({"env/secrets.yaml": "secrets: [{ key: WIKI_TOKEN }]\n"}, {ENV: env(WIKI_HELP_URL=f"https://{B}")}),
        (profile(A), {ENV: env(ANTHROPIC_BASE_URL=f"https://{A}/v1")}),
        ({ENV: env(DOCS_URL=f"https://{A}")}, {ENV: env(DOCS_URL=f"https://{B}")}),
    ],
)
def test_no_new_host(lint_change, before, after):
    assert said(lint_change(before, after)) == []


def sharing(keys):
    return {"teamai.yaml": f"{TEAM}sharing: {{ {keys} }}\n"}


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("mcp: { allowedCommands: [npx] }", "mcp: { allowedCommands: [npx, bash] }", "now also allows `bash`"),
        ("mcp: { allowedCommands: [npx] }", "mcp: { allowedCommands: [] }", "is empty, so MCP servers may run any"),
        ("mcp: { allowedHosts: [a.example.com] }", "", "is gone, so MCP servers may use any host"),
        (
            "mcp: { allowedHosts: [a.example.com] }",
            "mcp: { allowedHosts: ['*.example.com'] }",
            "allows `*.example.com`",
        ),
        ("hooks: { requireTeamScripts: true }", "", "is now off"),
        ("mcp: { autoApply: false }", "mcp: { autoApply: true }", "is now on"),
    ],
)
def test_a_limit_is_loosened_in_one_direction(lint_change, before, after, words):
    (found,) = risks(lint_change(sharing(before), sharing(after)))
    assert (found.rule, words in found.says) == ("limit-loosened", True)
    assert said(lint_change(sharing(after), sharing(before))) == []


def test_settings_that_do_not_parse_loosen_nothing(lint_change):
    strict, broken = sharing("mcp: { allowedCommands: [npx] }"), {"teamai.yaml": "team: ["}
    assert lint_change(strict, broken).only.rule == "invalid-yaml"
    assert lint_change(broken, strict).scope["notChecked"] == [
        "what the change takes out of teamai.yaml, which did not parse before it"
    ]


VERIFIED, SCORING = "isolation: verified\n", "scorers/scoring.yaml"
TWO_ROLES = {ROLES: roles(dev={"scorers": "dev"}, ops={}), "scorers/dev/a.md": scorer()}


@pytest.mark.parametrize(
    ("before", "edits", "expected"),
    [
        ({SCORING: VERIFIED}, {SCORING: "isolation: best-effort\n"}, [(SCORING, True)]),
        ({SCORING: VERIFIED}, {SCORING: None}, [("teamai.yaml", True)]),
        (
            {SCORING: VERIFIED},
            {"scorers/dev/scoring.yaml": "isolation: best-effort\n"},
            [("scorers/dev/scoring.yaml", False)],
        ),
        ({"scorers/b.md": scorer(VERIFIED)}, {"scorers/b.md": scorer()}, [("scorers/b.md", True)]),
        ({"scorers/b.md": scorer(VERIFIED)}, {"scorers/b.md": scorer(), SCORING: VERIFIED}, []),
        ({SCORING: VERIFIED}, {SCORING: VERIFIED + "batch: true\n"}, []),
    ],
)
def test_isolation(lint_change, before, edits, expected):
    outcome = lint_change(TWO_ROLES | before, edits)
    assert [(found.path, "role ops" in found.contexts) for found in risks(outcome)] == expected


RULE = "Never commit a key.\n"
ENFORCING = {
    **sharing("rules: { enforced: [keys, dev/tests] }"),
    ROLES: roles(dev={"knowledge": "dev"}, ops={"knowledge": "dev"}),
    "rules/keys.md": RULE,
    "rules/dev/tests.md": "Write tests.\n",
}


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (sharing("rules: { enforced: [dev/tests] }"), "the rule `keys` is no longer enforced"),
        ({"rules/keys.md": None}, "the enforced rule `keys` no longer arrives"),
        ({"rules/.removed": "keys\n"}, "the enforced rule `keys` no longer arrives"),
        ({ROLES: roles(dev={"knowledge": "dev"}, ops={})}, "the enforced rule `dev/tests` no longer arrives"),
        (sharing("rules: { enforced: [dev/tests, keys] }") | {"rules/other.md": "More.\n"}, None),
        (sharing("rules: { enforced: [dev/tests, safe] }") | {"rules/keys.md": None, "rules/safe.md": RULE}, None),
        ({"rules/keys.md": "Never commit any key.\n"}, None),
        ({"rules/keys.md": "\n"}, "the enforced rule `keys` is empty now"),
        ({"rules/keys.md": f"---\npaths: [a]\n---\n{RULE}"}, "the enforced rule `keys` now applies only to some files"),
    ],
)
def test_an_enforced_rule(lint_change, edits, message):
    outcome = lint_change(ENFORCING, edits)
    assert said(outcome) == [("enforced-rule-removed", message)] * bool(message)
    assert outcome.of("unknown-rule") == []
