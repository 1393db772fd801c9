"""Finding the team from the folder that teamlint was given."""

import json

import pytest

from kit import TEAM, git, github_token, lint_folder, run, scorer, write

SELF = TEAM + "mode: self\n"
BROKEN = "No frontmatter here.\n"


@pytest.fixture(params=["git", "no git"])
def project(request, tmp_path):
    def make(files):
        write(tmp_path, files)
        if request.param == "git":
            git(tmp_path, "init")
        return tmp_path

    return make


def paths(outcome):
    return [found.path for found in outcome.findings]


def refusal(done):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    return done.stderr


@pytest.mark.parametrize("start", [".", "scorers", "docs/deep/er", "scorers/bad.md"])
def test_the_team_is_found_from_anywhere_inside(project, start):
    top = project({"teamai.yaml": TEAM, "scorers/bad.md": BROKEN, "docs/deep/er/page.md": "Hello.\n"})
    assert paths(lint_folder(top / start)) == ["scorers/bad.md"]


@pytest.mark.parametrize("start", [".", "src", ".teamai/scorers"])
def test_an_embedded_team_is_linted_without_the_product_around_it(project, start):
    top = project({".teamai/teamai.yaml": SELF, ".teamai/scorers/bad.md": BROKEN, "src/app.py": github_token()})
    assert paths(lint_folder(top / start)) == [".teamai/scorers/bad.md"]


def test_the_products_gitignore_covers_its_embedded_team(project):
    files = {".teamai/teamai.yaml": SELF, ".teamai/token": github_token(), ".teamai/kept": github_token(1)}
    assert paths(lint_folder(project({**files, ".gitignore": "/.teamai/token\n"}))) == [".teamai/kept"]


def test_an_embedded_team_with_broken_settings_is_still_found(project):
    found = lint_folder(project({".teamai/teamai.yaml": SELF + "reviewers: [a\n"})).only
    assert found.brief == ("fail", "invalid-yaml", ".teamai/teamai.yaml", "[")


@pytest.mark.parametrize("source", [(), ("--staged",), ("--branch", "main")])
def test_a_monorepo_has_every_embedded_team_linted(clone, source):
    team = {".teamai/teamai.yaml": SELF, ".teamai/scorers/bad.md": BROKEN}
    files = {f"apps/{app}/{path}": text for app in ("api", "web") for path, text in team.items()}
    top = clone({"teamai.yaml": None, **files})
    api, web = (f"apps/{app}/.teamai/scorers/bad.md" for app in ("api", "web"))
    assert paths(lint_folder(top, *source)) == [api, web]
    assert paths(lint_folder(top / "apps/web", *source)) == [web]


def test_a_team_inside_a_calibration_case_is_only_evidence(project):
    copy = ".teamai/calibration/tidy/one/repo/.teamai"
    top = project({".teamai/teamai.yaml": SELF, f"{copy}/teamai.yaml": SELF, f"{copy}/scorers/bad.md": BROKEN})
    assert f"{copy}/scorers/bad.md" not in paths(lint_folder(top))


def test_an_unmarked_teamai_folder_is_no_team(project):
    top = project({".teamai/teamai.yaml": TEAM, ".teamai/scorers/bad.md": BROKEN})
    assert "mode: self" in refusal(run(cwd=top))


def test_a_linked_teamai_folder_is_not_followed(project, tmp_path_factory):
    top = project({"README.md": "A product.\n"})
    (top / ".teamai").symlink_to(write(tmp_path_factory.mktemp("elsewhere"), {"teamai.yaml": SELF}))
    assert "No TeamAI team repo" in refusal(run(cwd=top))


@pytest.mark.parametrize("start", [".", "scorers"])
def test_resources_without_settings_are_linted(project, start):
    top = project({"scorers/good.md": scorer(), "scorers/bad.md": BROKEN})
    assert [found.rule for found in lint_folder(top / start).findings] == ["invalid-frontmatter", "missing-teamai-yaml"]


def test_a_folder_with_no_team_exits_2(project):
    top = project({"docs/page.md": "Hello.\n", "models/user.py": "pass\n", "drivers/usb.yaml": "a: 1\n"})
    assert "No TeamAI team repo" in refusal(run("--json", cwd=top))


def test_a_team_in_a_subfolder_is_named_in_the_refusal(clone):
    top = clone({"teamai.yaml": None, "config/ai/teamai.yaml": TEAM})
    assert "`config/ai`" in refusal(run(cwd=top))


@pytest.mark.parametrize("source", [(), ("--staged",), ("--branch", "main")])
def test_a_mistyped_path_does_not_lint_the_team_around_it(clone, source):
    assert "`taem`" in refusal(run("check", "taem", *source, cwd=clone({})))


def test_a_path_may_exist_only_on_the_branch(clone):
    top = clone({"teamai.yaml": None, "ai/teamai.yaml": TEAM, "ai/scorers/bad.md": BROKEN, "README.md": "Hi.\n"})
    git(top, "rm", "-r", "ai")
    report = json.loads(run("check", "ai", "--branch", "main", "--json", cwd=top).stdout)
    assert [finding["path"] for finding in report["findings"]] == ["ai/scorers/bad.md"]
