"""`env.yaml` and `secrets.yaml`."""

import pytest

from kit import NOBODY, PROJECTS, ROLES, projects, roles

ENV, SECRETS = "env/env.yaml", "env/secrets.yaml"


def env(*entries):
    return "variables:\n" + "".join(f"  - {{ {entry} }}\n" for entry in entries)


def secrets(*entries):
    return env(*entries).replace("variables", "secrets")


@pytest.mark.parametrize("path", [ENV, SECRETS, "hooks/hooks.yaml", "models/models.yaml"])
@pytest.mark.parametrize("text", ["", "# Nothing yet.\n", "{}\n"])
def test_empty_files_are_valid(lint, path, text):
    assert lint({path: text}).all == []


def test_row_34_an_unquoted_number_fails_the_file(lint):
    found = lint({ENV: env("key: PORT, value: 8080")}).only
    assert (found.brief, found.json["help"]) == (("fail", "invalid-env", ENV, "8080"), "Put it in quotes.")


def test_row_35_a_namespace_that_nobody_reads_does_not_fail(lint):
    assert lint({"env/prod/env.yaml": env("key: A, value: x")}).status == 0


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("REGION: eu\nZONE: a\n", "REGION"),
        ("variable: []\n", "variable"),
        ("variables:\n", "variables"),
        ("variables:\n  REGION: eu\n", "variables"),
        (env("key: A"), "key"),
        (env("key: A, value: true"), "true"),
        (env("key: A, value: x, projects: shop"), "shop"),
    ],
)
def test_wrong_shapes_are_reported_once(lint, text, marked):
    assert [found.brief for found in lint({ENV: text}).all] == [("fail", "invalid-env", ENV, marked)]


def test_an_extra_top_level_key_is_only_noted(lint):
    outcome = lint({ENV: "owner: ops\n" + env("key: A, value: x")})
    assert [found.brief for found in outcome.all] == [("info", "unknown-key", ENV, "owner")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (ENV, env("key: PIN, value: 47110")),
        (ENV, "PIN=47110\n"),
        (ENV, "variables: PIN=47110\n"),
        (ENV, "variables:\n  - PIN=47110\n"),
        (ENV, env("key: PIN=47110, value: x")),
        (ENV, env("key: PIN, value: ab,47110x")),
        (SECRETS, secrets("key: PIN=47110")),
        (SECRETS, secrets("key: PIN, value: '47110'")),
        ("mcp/mcp.yaml", "servers:\n  - { name: a, transport: stdio, command: a, env: { PIN: 47110 } }\n"),
        ("mcp/mcp.yaml", "servers:\n  - { name: a, transport: stdio, command: a, args: --pin 47110 }\n"),
        ("teamai.yaml", "team: a\nrepo: b\nsharing: { webhooks: { endpoints: [{ type: json, secret: 47110 }] } }\n"),
    ],
)
def test_no_message_repeats_a_value(lint, path, text):
    outcome = lint({path: text})
    assert outcome.status == 1
    assert [found.says for found in outcome.all if "47110" in found.says] == []


@pytest.mark.parametrize("key", ["A B", "MY-KEY", "1ST", "密钥", "A.B", ""])
def test_keys_that_no_shell_accepts(lint, key):
    assert lint({ENV: env(f"key: '{key}', value: x")}).brief == [("fail", "invalid-env-key", ENV, f"'{key}'")]


@pytest.mark.parametrize("key", ["ENV", "home", "__teamai_x", "precmd_functions", "TEAMAI_HOOK_DIR"])
def test_reserved_keys(lint, key):
    assert lint({ENV: env(f"key: {key}, value: x")}).brief == [("fail", "reserved-env-key", ENV, key)]


def test_keys_that_only_resemble_reserved_ones(lint):
    keys = ("NODE_ENV", "_x1", "GOPATH", "TEAMAI_MODE", "TEAMAI_ENV_SH_PATH")
    assert lint({ENV: env(*(f"key: {key}, value: x" for key in keys))}).all == []


@pytest.mark.parametrize(
    ("extra", "rule"),
    [("roles: [a]", "per-entry-scope"), ("projects: [a]", "per-entry-scope"), ("x: 1", "unknown-key")],
)
def test_a_dropped_entry_fails_and_does_not_clash(lint, extra, rule):
    outcome = lint({ROLES: roles(a={}), ENV: env("key: A, value: x", f"key: A, value: y, {extra}")})
    assert outcome.brief == [("fail", rule, ENV, extra.partition(":")[0])]


def test_the_entries_of_a_broken_file_still_clash(lint):
    outcome = lint({ROLES: roles(a={}), ENV: env("key: A, value: 1", "key: A, value: y")})
    assert [found.rule for found in outcome.findings] == ["invalid-env", "name-clash"]


def test_a_dropped_entry_names_those_who_read_its_file(lint):
    files = {ROLES: roles(a={"env": "a"}, b={}), "env/a/env.yaml": env("key: A, value: x, projects: [p]")}
    assert [found.contexts for found in lint(files).of("per-entry-scope")] == [["role a"]]


def test_a_secret_with_a_value(lint):
    found = lint({SECRETS: secrets("key: A, value: x")}).only
    assert found.brief == ("fail", "unknown-key", SECRETS, "value")
    assert "revoke" in found.says


def test_a_secret_needs_a_shell_name(lint):
    assert lint({SECRETS: secrets("key: a-b")}).brief == [("fail", "invalid-secrets", SECRETS, "a-b")]


def test_a_key_that_is_also_a_secret(lint):
    found = lint({ENV: env("key: A, value: x"), SECRETS: secrets("key: A", "key: B")}).only
    assert (found.brief, found.contexts) == (("fail", "env-key-is-secret", ENV, "A"), [NOBODY])
    assert found.json["related"][0]["path"] == SECRETS


def test_a_key_that_is_a_secret_only_in_a_combination(lint):
    files = {"env/a/env.yaml": env("key: A, value: x"), "env/p/secrets.yaml": secrets("key: A")}
    found = lint({ROLES: roles(a={"env": "a"}), PROJECTS: projects(p={"env": "p"}), **files}).only
    assert (found.level, found.rule, found.contexts) == ("warn", "env-key-is-secret", ["role a + project p"])
