"""`roles.yaml`, `projects.yaml` and `members.yaml`."""

import pytest

from kit import ALIASES, MEMBERS, NOBODY, PROJECTS, ROLES, agent, aliases, projects, roles, scorer

DEV = roles(dev={})


@pytest.mark.parametrize(
    "files",
    [
        {PROJECTS: "version: 2.5\n"},
        {PROJECTS: projects(**{"...": {}, ".a": {}, "a_b-c.D": {}})},
        {ROLES: DEV + "defaults: { role: dev }\n"},
        {ROLES: roles(dev={"docs": "Big Team, 前端, console, com0, a, a"})},
        {ROLES: roles(dev={"learnings": "'a/b'"})},
        {ROLES: roles(dev={"docs": "Web", "wiki": "web, team-codebase"})},
        {ROLES: DEV, MEMBERS: "version: 1\nmembers: { ann: [dev], bo: [] }\ndefault: [dev]\n"},
    ],
)
def test_valid(lint, files):
    assert [found.brief for found in lint(files).findings if found.rule.startswith(("invalid-", "unknown-"))] == []


@pytest.mark.parametrize(
    ("path", "text", "marked", "says"),
    [
        (ROLES, DEV.replace("knowledge: [], ", ""), "resources", "`knowledge`"),
        (ROLES, DEV.replace("knowledge", "knowlege"), "knowlege", "Rename `knowlege` to `knowledge`"),
        (ROLES, DEV.replace("skills: []", "skills: "), "skills", "`[]`"),
        (ROLES, DEV.replace("version: 1", "version: '1'"), "'1'", "Remove the quotes"),
        (ROLES, "version: 1\nroles: []\n", "[]", "at least 1 item"),
        (ROLES, roles(dev={}, ops={}).replace("ops", "dev"), "dev", "declared twice"),
        (ROLES, roles(dev={"agents": "2024"}), "2024", "Put it in quotes"),
        (ROLES, roles(dev={"agents": "a/b"}), "a/b", "holds `/`"),
        (ROLES, roles(dev={"agents": "''"}), "''", "is empty"),
        (ROLES, roles(dev={"agents": "a."}), "a.", "ends in a dot"),
        (ROLES, roles(dev={"agents": '"a\\tb"'}), '"a\\tb"', "control character"),
        (ROLES, roles(dev={"agents": "Com¹.txt"}), "Com¹.txt", "device name"),
        (ROLES, roles(dev={"docs": "Team-Codebase"}), "Team-Codebase", "reserved"),
        (ROLES, roles(dev={"agents": "é, e\u0301"}), "e\u0301", "how Unicode encodes them"),
        (PROJECTS, projects(**{"..": {}}), "..", "other than `.` and `..`"),
        (PROJECTS, projects(**{"my app": {}}), "my app", "letters, digits"),
        (PROJECTS, "version: 1\nprojects: [{ id: web }]\n", "id", "`resources`"),
        (MEMBERS, "version: 1\nmembers: { Ann: [], ann: [] }\n", "ann", "differ only in case"),
        (MEMBERS, "version: 1\nmembers: { ann: dev }\n", "dev", "`[dev]`"),
    ],
)
def test_invalid(lint, path, text, marked, says):
    found = lint({path: text}).only
    assert found.brief == ("fail", "invalid-manifest", path, marked)
    assert says in found.says


@pytest.mark.parametrize("path", [ROLES, PROJECTS, MEMBERS])
def test_an_empty_file_is_invalid(lint, path):
    assert lint({path: ""}).only.brief[:3] == ("fail", "invalid-manifest", path)


def test_an_unknown_resource_key_warns(lint):
    (found,) = lint({ROLES: roles(dev={"scorer": "a"})}).of("unknown-key")
    assert found.brief == ("warn", "unknown-key", ROLES, "scorer")
    assert "`scorers`" in found.says


def test_two_spellings_across_the_files(lint):
    found = lint({ROLES: roles(dev={"skills": "Web"}), PROJECTS: projects(app={"skills": "web"})}).only
    assert found.brief == ("fail", "invalid-manifest", PROJECTS, "web")
    assert [note["path"] for note in found.json["related"]] == [ROLES]


def test_a_bad_name_is_one_finding_however_often_it_is_listed(lint):
    found = lint({ROLES: roles(dev={"skills": "a/b", "agents": "a/b"}), PROJECTS: projects(app={"env": "a/b"})}).only
    assert found.brief == ("fail", "invalid-manifest", ROLES, "a/b")
    assert [note["path"] for note in found.json["related"]] == [ROLES, PROJECTS]


def test_an_undeclared_role_is_dropped(lint):
    (found,) = lint({ROLES: DEV, MEMBERS: "version: 1\nmembers: { ann: [dve] }\n"}).of("unknown-role")
    assert found.brief == ("fail", "unknown-role", MEMBERS, "dve")
    assert "Did you mean `dev`?" in found.says


@pytest.mark.parametrize(
    ("members", "unassigned"),
    [
        ("default: [dev]", False),
        ("members: { ann: [dev] }", True),
        ("default: [dev]\nmembers: { ann: [] }", True),
        ("default: [gone]", True),
        ("default: [dev]\nmembers: 5", True),
    ],
)
def test_who_can_be_assigned_no_role(lint, members, unassigned):
    outcome = lint({ROLES: DEV, MEMBERS: f"version: 1\n{members}\n", "agents/a.yaml": agent("a", "model: fast")})
    (found,) = outcome.of("alias-unmapped")
    assert found.contexts == [NOBODY, *["assigned no role"] * unassigned, "role dev"]


def test_a_broken_manifest_leaves_only_faults_that_need_no_context(lint):
    outcome = lint(
        {
            ROLES: "roles: [",
            ALIASES: aliases(deep="claude: opus"),
            "models/ops/aliases.yaml": aliases(fast="claude: haiku"),
            "scorers/a/read.md": scorer("model: fast"),
            "scorers/b/read.md": scorer("model: strong"),
        }
    )
    assert [(found.rule, found.path, found.contexts) for found in outcome.findings] == [
        ("invalid-yaml", ROLES, []),
        ("alias-unmapped", "scorers/b/read.md", []),
    ]
    assert any("who receives" in what for what in outcome.scope["notChecked"])
    assert not any("roles that other files name" in what for what in outcome.scope["notChecked"])


def test_assignments_are_not_checked_against_a_broken_roles_file(lint):
    outcome = lint({ROLES: "roles: [", MEMBERS: "version: 1\ndefault: [dev]\n"})
    assert outcome.only.path == ROLES
    assert any("roles that other files name" in what for what in outcome.scope["notChecked"])
