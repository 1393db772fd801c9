"""Which CI `init` sets up, and how it fits in with the pipelines that a repo has."""

import pytest

from clones import ORIGIN, load
from kit import TEAM, git, write
from scaffold.runners import SCRIPT
from scaffold.setting_up import init, paths

pytestmark = pytest.mark.usefixtures("installed_from")

GITHUB, GITLAB = [".github/workflows/teamlint.yml"], [".gitlab/teamlint.yml", ".gitlab-ci.yml"]
CNB, SHELL = [SCRIPT, ".cnb.yml"], [SCRIPT]


def set_up(repo, *flags):
    return init(repo, *ORIGIN, "--no-hook", *flags)


@pytest.mark.parametrize(
    ("remote", "files", "expected"),
    [
        ("git@github.com:gitlab/team.git", {}, GITHUB),
        ("https://gitlab.example.com/github/team.git", {}, GITLAB),
        ("https://cnb.cool/orchard/team", {}, CNB),
        ("git@gitee.com:orchard/team.git", {}, SHELL),
        ("https://gitcode.com/orchard/team.git", {}, SHELL),
        ("https://git.code.tencent.com/orchard/team.git", {}, SHELL),
        ("https://git.example.com/github/team.git", {}, []),
        ("https://git.example.com/orchard/team.git", {"teamai.yaml": TEAM + "provider: gitlab\n"}, GITLAB),
        ("https://github.com/orchard/team.git", {"teamai.yaml": TEAM + "provider: tgit\n"}, GITHUB),
        (None, {"teamai.yaml": TEAM + "provider: tgit\n"}, SHELL),
        (None, {"teamai.yaml": TEAM + "provider: git\n"}, []),
        (None, {"teamai.yaml": TEAM + "provider: [\n"}, []),
        (None, {"teamai.yaml": "\ufeff" + TEAM.replace("git.example.com", "cnb.cool").replace("\n", "\r\n")}, CNB),
        (None, {"Jenkinsfile": "pipeline {}\n"}, SHELL),
    ],
)
def test_ci_follows_the_remote_then_the_team(repo, remote, files, expected):
    if remote:
        git(repo, "remote", "add", "origin", remote)
    outcome = set_up(write(repo, files))
    assert (paths(outcome, "wrote"), outcome["complete"]) == ([".teamlint.yaml", *expected], bool(expected))


def test_the_script_is_to_be_called_until_a_pipeline_does(repo):
    git(repo, "branch", "-m", "master")
    write(repo, {"docs/ci.md": f"We will run {SCRIPT}.\n", "Jenkinsfile": "pipeline {}\n"})
    for _ in range(2):
        assert set_up(repo)["next"][-1]["snippet"] == f"sh {SCRIPT} master\n"
    outcome = set_up(write(repo, {"Jenkinsfile": f"node {{ sh 'sh {SCRIPT} master' }}\n"}))
    assert ("Jenkinsfile" in paths(outcome, "kept"), outcome["next"]) == (True, [])


@pytest.mark.parametrize(("forge", "pipeline"), [("cnb", ".cnb.yml"), ("gitlab", ".gitlab-ci.yml")])
@pytest.mark.parametrize("theirs", ["other: {}\n", "other: {}\ninclude:\n  - theirs.yml\n"])
def test_the_lines_that_it_offers_for_a_pipeline_complete_the_set_up(repo, forge, pipeline, theirs):
    outcome = set_up(write(repo, {pipeline: theirs}))
    assert (paths(outcome, "skipped"), (repo / pipeline).read_text()) == ([pipeline], theirs)
    write(repo, {pipeline: theirs + outcome["next"][-1]["snippet"]})
    assert f".{forge}/teamlint.yml" in str(load(repo / pipeline)["include"][-1])
    again = set_up(repo)
    assert (again["complete"], again["next"]) == (True, [])


def test_included_cnb_pipelines_displace_none_unnoticed(repo):
    theirs = "main:\n  push:\n    build: { stages: [make] }\n$:\n  push: [{ stages: [make] }]\n"
    outcome = set_up(write(repo, {".cnb.yml": theirs}))
    ours = load(repo / ".cnb/teamlint.yml")["main"]
    assert (type(ours["push"]), type(ours["pull_request"])) == (dict, list)
    assert "CNB skips `$`" in outcome["next"][-1]["text"]


@pytest.mark.parametrize(("forge", "part"), [("gitlab", GITLAB[0]), ("cnb", SCRIPT)])
def test_a_pipeline_whose_job_is_gone_gets_it_back(repo, forge, part):
    set_up(repo, "--ci", forge)
    outcome = set_up(write(repo, {part: None}))
    assert (paths(outcome, "wrote"), outcome["complete"]) == ([part], True)


@pytest.mark.parametrize(
    ("forge", "path", "new", "old"),
    [("github", GITHUB[0], ', "teamai/push/**"', ""), ("gitlab", GITLAB[0], r"=~ /^teamai\/push\//", '== "next"')],
)
def test_a_job_that_passes_over_push_branches_is_kept_and_named(repo, forge, path, new, old):
    set_up(repo, "--ci", forge)
    assert set_up(repo)["next"] == []
    text = (repo / path).read_text().replace(new, old)
    outcome = set_up(write(repo, {path: text}))
    assert (outcome["complete"], (repo / path).read_text()) == (True, text)
    assert outcome["next"][0]["text"].startswith(f"{path} does not check pushes")
