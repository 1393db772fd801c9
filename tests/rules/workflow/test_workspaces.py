"""Working copies, deliveries, roles and sandboxes."""

import pytest

from kit import PROJECTS, ROLES, projects, roles, workflow

V = "workflows/v.yaml"
STRICT = "requires: { isolation: sandbox, strict: true }"
TEAMLESS = "workspace: { clone: { commit: " + "a" * 40 + ", team: { treatment: none } } }"
TEAM = {ROLES: roles(dev={}, ops={})}


def around(keys, inner):
    return f"{keys}, workflow: {{ steps: [{{ id: i, {inner} }}] }}"


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("answer: q, output: { n: number }, workspace: read-only", "invalid-workspace: read-only"),
        ("command: x, workspace: { confined: d }", "invalid-workspace: confined"),
        ("prompt: p, workspace: { confined: d }, max_turns: 2", "invalid-workspace: max_turns"),
        ("prompt: p, workspace: { confined: d }, requires: { env: [K] }", "invalid-workspace: env"),
        ("command: x, workspace: { team: {} }, for_each: '[]'", "invalid-workspace: for_each"),
        ("command: x, writes: [a/../b, a/../../b]", "invalid-workspace: a/../../b"),
        ("command: x, workspace: continue", "invalid-workspace: continue"),
        (around("workspace: continue", "command: x, workspace: continue"), "invalid-workspace: continue"),
        (around("workspace: new", "command: x, workspace: continue"), None),
        ("prompt: p, deliver: pr", "invalid-delivery: pr"),
        (around("workspace: new", "prompt: p, deliver: pr"), None),
        (around("deliver: pr", "prompt: p, workspace: new"), "invalid-delivery: pr"),
        (around("deliver: pr, for_each: '[]'", "prompt: p, workspace: new"), None),
        (around("deliver: pr, workspace: new", "command: x"), "invalid-delivery: pr"),
        ("workflow: teamai-import-rules, deliver: pr, workspace: new", None),
        ("command: x, deliver: publish, workspace: { team: {} }", "invalid-delivery: publish"),
        ("command: x, deliver: publish, workspace: { team: { branch: teamai-learnings } }", None),
        ("prompt: p, role: dev, workspace: new", None),
        ("prompt: p, role: dev, workspace: { team: {} }", "ineffective-role: role"),
        (f"prompt: p, role: dev, {TEAMLESS}", "ineffective-role: dev"),
        (around("role: dev", "prompt: p"), "ineffective-role: dev"),
        (around("role: dev", "prompt: p, workspace: new"), None),
        (around("role: dev, workspace: new", "prompt: p, role: dev"), None),
        (around("role: dev, workspace: new", "prompt: p, role: ops"), "ineffective-role: ops"),
        (around("workspace: new", "prompt: p, role: ops"), "ineffective-role: ops"),
        ("prompt: p, permissions: unattended, requires: { isolation: sandbox }", "sandbox-conflict: unattended"),
        (around(STRICT, "prompt: p, permissions: unattended, requires: { isolation: none, strict: false }"), None),
        (around(STRICT, "command: x, requires: { env: [GH_TOKEN] }"), "sandbox-conflict: GH_TOKEN"),
        ("command: x, requires: { isolation: sandbox, env: [GH_TOKEN] }", None),
        (around("requires: { env: [K] }", "command: x, env: { K: v }"), "step-env-conflict: K"),
    ],
)
def test_one_step(marks, keys, expected):
    assert marks(f"id: a, {keys}", files=TEAM) == ([f"fail {expected}"] if expected else [])


def test_the_header_opens_a_copy_with_the_default_role(marks):
    assert marks("id: a, prompt: p", top="workspace: new\ndefaults: { role: dev }", files=TEAM) == []
    assert marks("id: a, prompt: p", top="defaults: { role: dev }", files=TEAM) == ["fail ineffective-role: dev"]


def test_a_session_keeps_its_role(marks):
    first, second = "id: a, prompt: p, workspace: new, role: dev", "id: b, needs: [a], prompt: p, session: { from: a }"
    assert marks(first, second + ", workspace: new, role: dev", files=TEAM) == []
    assert marks(first, second, files=TEAM) == ["fail invalid-session: a"]


def test_roles_are_followed_into_called_workflows(marks):
    opens = {**TEAM, V: workflow("v", "id: a, prompt: p, workspace: new")}
    assert marks("id: a, workflow: v, role: dev", files=opens) == []
    continues = {**TEAM, V: workflow("v", "id: a, prompt: p, workspace: continue, role: ops")}
    assert marks("id: a, workflow: v, workspace: new, role: ops", files=continues) == []
    assert marks("id: a, workflow: v, workspace: new, role: dev", files=continues) == ["fail ineffective-role: v"]


def test_the_caller_that_supplies_no_copy_is_at_fault(flow):
    files = {
        V: workflow("v", "id: a, command: x, workspace: continue"),
        "workflows/u.yaml": workflow("u", "id: a, workflow: v, workspace: new, deliver: pr"),
    }
    assert flow("id: a, workflow: v", files=files).brief == [("fail", "invalid-workspace", "workflows/w.yaml", "v")]


def test_a_sandbox_holds_in_a_called_workflow(marks):
    files = {V: workflow("v", "id: a, prompt: p, permissions: unattended, requires: { env: [GH_TOKEN] }")}
    assert marks(f"id: a, workflow: v, {STRICT}", files=files) == ["fail sandbox-conflict: GH_TOKEN"]


def test_env_that_is_a_secret_for_some_members(flow):
    files = {
        PROJECTS: projects(api={}, web={"env": "web"}),
        "env/web/secrets.yaml": "secrets:\n  - { key: REGION, description: Where to deploy. }\n",
    }
    found = flow("id: a, command: x, env: { REGION: west }", files=files).only
    assert (found.level, found.rule, found.contexts) == ("fail", "step-env-conflict", ["project web"])
