"""Which member and which repo `teamlint doctor` audits."""

import shutil
from hashlib import sha256

import pytest

from kit import MEMBERS, PROJECTS, ROLES, TEAM, git, projects, roles, scorer, workflow, write

# Only the project `web` brings the scorer that the workflow needs.
NEEDS_WEB = {
    ROLES: roles(dev={}, ops={}),
    PROJECTS: projects(web={"scorers": "web"}),
    "scorers/web/tidy.md": scorer(),
    "workflows/ship.yaml": workflow("ship", "id: a, prompt: Go, scorers: [tidy]"),
}


def holders(report):
    return report["member"]["roles"], report["member"]["projects"]


def test_a_sound_machine_has_no_problem(machine):
    report = machine.audit()
    assert (report["ok"], report["problems"], report["findings"], report["notChecked"]) == (True, [], [], [])


def test_the_findings_are_those_of_the_whole_context(machine):
    write(machine.team, NEEDS_WEB)
    machine.install("claude")
    machine.configure("primaryRole: dev\nadditionalRoles: [ops]\nprojects: [web]")
    mine, other = machine.audit(), machine.audit("--role", "dev")
    assert (holders(mine), mine.rules, mine["ok"]) == ((["dev", "ops"], ["web"]), [], True)
    assert (holders(other), other.rules) == ((["dev"], []), ["scorer-not-received"])


@pytest.mark.parametrize(
    ("config", "id", "left", "hint"),
    [
        ("primaryRole: dev\nadditionalRoles: [opps]\nprojects: [web]", "role-undeclared", ([], ["web"]), "`ops`"),
        ("primaryRole: dev\nprojects: [web, wbe]", "project-undeclared", (["dev"], []), "`web`"),
    ],
)
def test_an_undeclared_id_in_the_config_is_a_problem(machine, config, id, left, hint):
    write(machine.team, {ROLES: roles(dev={}, ops={}), PROJECTS: projects(web={})})
    machine.configure(config)
    report = machine.audit()
    assert (report.brief, holders(report)) == ([("fail", id)], left)
    assert f"Did you mean {hint}?" in report.only["help"]


def test_the_team_can_assign_the_roles(machine):
    write(machine.team, {ROLES: roles(dev={}, ops={}), MEMBERS: "version: 1\nmembers: { member: [ops] }\n"})
    machine.configure("primaryRole: gone")
    report = machine.audit()
    assert (holders(report), report.brief) == ((["ops"], []), [])
    assert report["member"]["sources"] == ["~/.teamai/config.yaml", MEMBERS]


def test_a_member_who_is_assigned_no_role_gets_no_namespace(machine):
    write(machine.team, {ROLES: roles(ops={"scorers": "ops"}), "scorers/ops/a.md": scorer()})
    assert len(machine.audit()["scorers"]) == 1
    write(machine.team, {MEMBERS: "version: 1\n"})
    assert machine.audit()["scorers"] == []


def test_a_broken_manifest_leaves_the_scorers_unchecked(machine):
    write(machine.team, {ROLES: "roles: [", "scorers/a.md": scorer()})
    machine.configure("primaryRole: dev")
    report = machine.audit()
    assert (report["ok"], report.brief, report["scorers"], report["isolation"]) == (False, [], None, None)
    assert "manifest is invalid" in report["notChecked"][0]


def test_without_a_config_the_member_is_unknown(machine):
    write(machine.team, {ROLES: roles(dev={})})
    shutil.rmtree(machine.home / ".teamai")
    assert machine.audit().brief == [("warn", "member-unknown")]
    assert machine.audit("--role", "dev").brief == []
    assert not (machine.home / ".teamai").exists()


def test_the_roles_of_another_team_are_not_used(machine):
    write(machine.home / "other", {"teamai.yaml": "team: other\nrepo: https://git.example.com/other.git\n"})
    machine.configure("primaryRole: dev", clone="~/other")
    report = machine.audit()
    assert (report.brief, holders(report)) == ([("info", "member-unknown")], ([], []))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "it is empty"),
        ("repo: [", "not valid YAML"),
        ("- a", "must be a mapping"),
        ("username: a", "`repo.localPath`"),
        ("repo: { localPath: a, remote: b }\nusername: a\nprojects: web", "`projects` must be a list"),
    ],
)
def test_a_broken_config_is_a_problem(machine, text, says):
    machine.teamai({"config.yaml": text})
    report = machine.audit()
    assert (report.brief, report.only["path"]) == ([("fail", "member-config-invalid")], "~/.teamai/config.yaml")
    assert says in report.only["message"]


def test_away_from_a_team_the_configs_clone_is_used(machine):
    clone = write(machine.home / ".teamai/team-repo", {"teamai.yaml": TEAM})
    git(clone, "init")
    machine.configure(clone="~/.teamai/team-repo")
    lookalike = write(machine.home / "product", {"rules/style.md": "Be brief.\n"})
    for cwd in (machine.home, machine.bin, lookalike):
        report = machine.audit(cwd=cwd)
        assert report["root"] == "~/.teamai/team-repo"
        assert report.brief == [("warn", "push-gate-missing"), ("info", "hook-missing")]


def test_a_projects_config_outranks_the_users_in_every_work_tree(machine):
    write(machine.team, {ROLES: roles(dev={}, ops={})})
    machine.configure("primaryRole: dev\nscoring: { isolation: verified }")
    product = write(machine.home / "product", {"src/main.c": ""})
    git(product, "init")
    machine.commit(product)
    git(product, "worktree", "add", "../linked")
    config = f"projects/product-{sha256(bytes(product)).hexdigest()[:16]}/config.yaml"
    machine.configure("scope: project\nprimaryRole: ops", at=config)
    for cwd in (product / "src", machine.home / "linked"):
        report = machine.audit(cwd=cwd)
        assert (holders(report), report["member"]["config"]) == ((["ops"], []), f"~/.teamai/{config}")
        assert report["isolation"] == {"value": "verified", "path": "~/.teamai/config.yaml"}


def test_a_team_inside_a_product_repo(machine):
    config = "repo: { localPath: /moved, remote: r, kind: self }\nusername: a\nscope: project\nprimaryRole: dev\n"
    product = machine.home / "product"
    write(product / ".teamai", {"teamai.yaml": TEAM + "mode: self\n", ROLES: roles(dev={}), "config.yaml": config})
    for _ in ("without git", "with git"):
        report = machine.audit(cwd=product)
        assert (report["root"], holders(report)) == ("~/product/.teamai", (["dev"], []))
        git(product, "init")


@pytest.mark.parametrize(
    ("config", "arguments", "says"),
    [
        (None, [], "teamai is not set up"),
        ("repo: [", [], "not valid YAML"),
        ("repo: { localPath: ~/gone, remote: r }\nusername: a", [], "`~/gone`, which is not there"),
        ("repo: { localPath: ~/team, remote: r }\nusername: a", ["."], "No TeamAI team repo"),
        (None, ["nowhere"], "does not exist"),
        (None, ["../team", "--role", "dev"], "`dev`"),
    ],
)
def test_it_says_in_one_line_why_it_cannot_run(machine, config, arguments, says):
    machine.teamai({"config.yaml": config})
    done = machine.run("doctor", *arguments, cwd=machine.bin)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert says in done.stderr
