"""`teamlint new`."""

import json
import shutil

import pytest
from click.testing import CliRunner

from kit import (
    PROJECT,
    ROLES,
    TEAM,
    agent,
    commit,
    contents,
    git,
    github_token,
    lint_folder,
    roles,
    run,
    scorer,
    skill,
    workflow,
    write,
)
from teamlint.cli.group import teamlint
from teamlint.errors import CannotRun

KINDS = ("scorer", "workflow", "agent", "skill")
STRICT = ("--profile", "strict", "--fail-on", "warn")


@pytest.fixture
def team(tmp_path, monkeypatch):
    folder = write(tmp_path / "team", {"teamai.yaml": TEAM})
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def with_roles(team):
    return shutil.copytree(PROJECT / "fixtures/clean", team, dirs_exist_ok=True)


def new(*arguments):
    done = CliRunner().invoke(teamlint, ["new", "--json", "--", *map(str, arguments)], standalone_mode=False)
    if done.exception:
        raise done.exception
    return json.loads(done.stdout)


def refusal(folder, *arguments):
    before = sorted(folder.rglob("*")), contents(folder)
    with pytest.raises(CannotRun) as raised:
        new(*arguments)
    assert (sorted(folder.rglob("*")), contents(folder)) == before
    return str(raised.value)


@pytest.mark.parametrize("kinds", [(), *((kind,) for kind in KINDS), KINDS])
def test_starters_are_clean_in_a_new_team(tmp_path, kinds):
    new("team", "orchard", tmp_path)
    for kind in kinds:
        assert new(kind, "first", tmp_path)["contexts"] == ["no role or project"]
    outcome = lint_folder(tmp_path, *STRICT)
    assert (outcome.status, outcome.all, outcome.scope["files"]) == (0, [], 1 + len(kinds))


@pytest.mark.parametrize("name", ["first", "ops/first"])
@pytest.mark.parametrize("kinds", [*((kind,) for kind in KINDS), KINDS])
def test_starters_are_clean_in_a_team_with_roles(with_roles, kinds, name):
    made = [new(kind, name) for kind in kinds]
    assert all(
        "role ops" in each["contexts"] and ("role dev" in each["contexts"]) == (name == "first") for each in made
    )
    assert lint_folder(with_roles, *STRICT).brief == []


def test_what_the_comments_offer_is_valid(team):
    for kind, name in [("scorer", "tidy"), ("workflow", "ship"), ("agent", "critic")]:
        new(kind, name)
    write(team, {"models/aliases.yaml": "aliases:\n  fast: { claude: haiku, codex: small }\n"})
    for path, keys in {"workflows/ship.yaml": ["scorers"], "agents/critic.yaml": ["model", "targets"]}.items():
        for key in keys:
            text = (team / path).read_text()
            assert f"# {key}:" in text
            write(team, {path: text.replace(f"# {key}:", f"{key}:")})
    assert lint_folder(team).all == []


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *((kind, name) for kind in ("workflow", "agent") for name in ("no", "1.0", "Null", "1e3", "NAME")),
        *(("skill", name) for name in ("true", "010", "2026-01-02")),
        *(("agent", name) for name in ("代码审查", "a #b", "&and", "it's", "[x]", "-", "~")),
    ],
)
def test_a_name_stays_text(team, kind, name):
    assert (team / new(kind, name)["path"]).is_file()
    assert lint_folder(team, *STRICT).all == []


@pytest.mark.parametrize(
    ("kind", "name", "files", "says"),
    [
        ("scorer", "x", {"scorers/x.md": scorer()}, "`scorers/x.md` already"),
        ("scorer", "x", {"scorers/x/SCORER.md": scorer()}, "`scorers/x/SCORER.md` already"),
        ("scorer", "x", {"scorers/ops/X.md": "broken"}, "`scorers/ops/X.md` already"),
        ("scorer", "ops/x", {"scorers/x.md": scorer()}, "or copy that to replace it in `ops`"),
        ("scorer", "x/y", {"scorers/x/SCORER.md": scorer()}, "cannot be a namespace"),
        ("scorer", "Ops/y", {"scorers/ops/x.md": scorer()}, "Write `ops/y`"),
        ("scorer", "README", {}, "would not read"),
        ("scorer", "整洁", {}, "may hold only `A-Z`"),
        ("scorer", "x.md", {}, "without the file's ending"),
        ("scorer", "teamai-routing", {}, "keeps for"),
        ("agent", "x", {"agents/x.md": "Hello."}, "`agents/x.md` already"),
        ("agent", "x", {"agents/x/AGENT.md": "Hello."}, "`agents/x/AGENT.md` already"),
        ("agent", "x", {"agents/x.yml": agent("x")}, "`agents/x.yml` is there"),
        ("agent", "x", {"agents/x.yaml": agent("x"), ".gitignore": "x.yaml\n"}, "`agents/x.yaml` is there"),
        ("agent", "x", {"agents/.removed": "x\n"}, "tombstoned-resource"),
        ("agent", "x", {"agents": "A file."}, "plain folder"),
        ("agent", "ops/x", {ROLES: roles(dev={})}, "unlisted-namespace"),
        ("workflow", "x", {"workflows/x/WORKFLOW.yaml": workflow("x", "id: a, command: make")}, "already"),
        ("workflow", "x", {"workflows/y.yaml": workflow("y", "id: a, command: make", top="alias: x")}, "alias"),
        ("workflow", "a b", {}, "may hold only `A-Z`"),
        ("workflow", "teamai-score", {}, "keeps for"),
        ("skill", "teamai", {}, "keeps for"),
        ("skill", "x", {"skills/x/skill.md": skill("x")}, "already"),
        ("skill", "x", {"skills/X/run.sh": ""}, "`skills/X` is there"),
        ("agent", "a*b", {}, "Windows forbids"),
        ("skill", "Ship", {}, "lower-case"),
        ("skill", "dev", {"skills/dev/ship/SKILL.md": skill("ship")}, "`skills/dev` is there"),
        ("skill", "ship/more", {"skills/ship/SKILL.md": skill("ship")}, "cannot be a namespace"),
        ("skill", "x", {ROLES: roles(dev={"skills": "dev"}, ops={"skills": "ops"})}, "`dev/x` or `ops/x`"),
        ("skill", "x", {ROLES: roles(dev={})}, "First list a namespace"),
        *(("agent", name, {}, "cannot be a name") for name in ("", "..", "../x", "/tmp/x", "x/", "..\\x", "aux", ".x")),
        *(("agent", name, {}, "cannot be a name") for name in ("a\nb", "a\u200bb", "a\udcffb")),
        ("agent", "a/b/c", {}, "do not nest"),
        ("agent", "x" * 300, {}, "longer than 200 bytes"),
    ],
)
def test_a_refusal_writes_nothing(team, kind, name, files, says):
    write(team, files)
    assert says in refusal(team.parent, kind, name)


@pytest.mark.parametrize("is_ignored", [False, True])
@pytest.mark.parametrize(("link", "name"), [("agents", "x"), ("agents/ops", "ops/x"), ("agents/x.yaml", "x")])
def test_nothing_is_written_through_a_link(team, tmp_path, link, name, is_ignored):
    (tmp_path / "outside").mkdir()
    write(team, {".gitignore": f"{link}\n" * is_ignored})
    (team / link).parent.mkdir(exist_ok=True)
    (team / link).symlink_to(tmp_path / ("outside/x.yaml" if link.endswith(".yaml") else "outside"))
    assert link in refusal(tmp_path, "agent", name)


def test_a_skill_goes_to_the_namespace_that_all_list(with_roles):
    said = run("new", "skill", "ship", cwd=with_roles / "skills/dev").stdout
    assert said.startswith("Created ../common/ship/SKILL.md\nIt goes to: role dev and role ops.\n")
    assert "\n1. Edit `../common/ship/SKILL.md`" in said


@pytest.mark.parametrize("files", [{}, {"scripts/run.sh": "echo\n"}])
@pytest.mark.parametrize("name", ["ship", "ops/ship"])
def test_a_skill_goes_into_a_folder_that_was_made_for_it(team, name, files):
    (team / "skills" / name).mkdir(parents=True)
    write(team / "skills" / name, files)
    assert new("skill", name)["path"] == f"skills/{name}/SKILL.md"
    assert lint_folder(team, *STRICT).all == []


@pytest.mark.parametrize("form", ["{}", "{}.md", "{}/x"])
def test_a_secret_is_no_name(team, form):
    assert github_token() not in refusal(team, "scorer", form.format(github_token()))


def test_single_repo_mode(tmp_path):
    product = commit(tmp_path, {"src/main.py": ""})
    assert "git init" not in run("new", "team", "orchard", ".teamai", cwd=product).stdout
    assert run("new", "scorer", "tidy", cwd=product / "src").stdout.startswith("Created ../.teamai/scorers/tidy.md")
    assert lint_folder(product, *STRICT).all == []


def test_one_of_several_teams_must_be_named(tmp_path):
    commit(tmp_path, {f"{name}/.teamai/teamai.yaml": TEAM + "mode: self\n" for name in "ab"})
    done = run("new", "agent", "x", cwd=tmp_path)
    assert (done.returncode, "`a/.teamai` or `b/.teamai`" in done.stderr) == (2, True)
    assert "`teamlint check b/.teamai`" in run("new", "agent", "x", "b", cwd=tmp_path).stdout


def test_outside_a_team(tmp_path):
    assert "teamlint new team" in refusal(tmp_path, "agent", "x", tmp_path)


def test_a_house_rule_is_reported_and_blocks_nothing(team):
    rule = "{ id: owner, kind: skill, level: warn, message: Name an owner, schema: { required: [owner] } }"
    write(team, {".teamlint.yaml": f"house-rules: [{rule}]\n"})
    made = new("skill", "ship")
    assert [(each["rule"], each["path"]) for each in made["findings"]] == [("house/owner", made["path"])]


def test_a_caller_that_does_not_fit_is_reported(team):
    write(team, {"workflows/outer.yaml": workflow("outer", "id: a, workflow: inner")})
    assert [each["rule"] for each in new("workflow", "inner")["findings"]] == ["input-mismatch"]


def test_a_file_that_git_ignores_is_said_to_be(team):
    commit(team, {".gitignore": "build/\n"})
    assert [any(".gitignore" in step for step in new("skill", name)["next"]) for name in ("build", "b")] == [
        True,
        False,
    ]


def test_a_broken_manifest_leaves_the_receivers_unknown(team):
    write(team, {ROLES: "roles: ["})
    assert new("agent", "x")["contexts"] is None


def test_a_secret_in_a_manifest_is_not_quoted(team):
    write(team, {ROLES: roles(**{github_token(): {"skills": github_token(1)}})})
    assert github_token(1) not in refusal(team, "skill", "x")
    assert github_token() not in str(new("agent", "x"))


class TestTeam:
    @pytest.fixture(autouse=True)
    def here(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)

    @pytest.mark.parametrize("name", ["orchard", "果园 前端", "no", "1.0"])
    def test_it_gets_a_folder_of_its_name(self, tmp_path, name):
        made = new("team", name)
        assert (made["path"], made["next"][1]) == (f"{name}/teamai.yaml", f"Run `git init` in `{name}`.")
        assert lint_folder(tmp_path / name, *STRICT).all == []

    @pytest.mark.parametrize("files", [{}, {"README.md": "", "LICENSE": "", ".gitignore": ""}])
    def test_a_fresh_clone_is_its_folder(self, tmp_path, files):
        git(write(tmp_path, files), "init")
        made = new("team", "orchard")
        assert (made["path"], "git init" in str(made["next"])) == ("teamai.yaml", False)

    def test_an_empty_folder_of_its_name_is_its_folder(self, tmp_path):
        assert new("team", tmp_path.name)["path"] == "teamai.yaml"

    def test_a_product_repo_of_its_name_is_not(self, tmp_path):
        commit(tmp_path, {"README.md": "", "main.py": ""})
        assert new("team", tmp_path.name)["path"] == f"{tmp_path.name}/teamai.yaml"

    @pytest.mark.parametrize(
        ("files", "arguments", "says"),
        [
            ({"x/teamai.yaml": TEAM}, ["x"], "already"),
            ({"teamai.yaml": TEAM}, ["x"], "already"),
            ({".teamai/teamai.yaml": TEAM + "mode: self\n"}, ["x", "."], "already"),
            ({"x": "A file."}, ["x"], "is not a folder"),
            ({}, ["../x"], "cannot be the team's folder"),
            ({}, [" ", "x"], "cannot be a team's name"),
        ],
    )
    def test_a_refusal_writes_nothing(self, tmp_path, files, arguments, says):
        assert says in refusal(write(tmp_path, files), "team", *arguments)

    def test_a_link_of_its_name_is_not_followed(self, tmp_path):
        (tmp_path / "outside").mkdir()
        (tmp_path / "x").symlink_to("outside")
        assert "symbolic link" in refusal(tmp_path, "team", "x")
