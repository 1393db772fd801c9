"""The model opens every document and checks only read, so no finding depends on which other checks run."""

import shutil

import pytest

from kit import PROJECT, ROLES, TEAM, lint_folder, roles, skill, write
from teamlint.engine.members import prepare
from teamlint.engine.registry import all_checks, checks_for
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees


@pytest.mark.parametrize(
    ("rule", "path", "change"),
    [
        ("invalid-encoding", "prompts/review.md", lambda text: f"{text}审查\n".encode("gbk")),
        ("invalid-ignore", "env/env.yaml", lambda text: f"# teamlint: ignore[no-such-rule]\n{text}"),
        ("look-alike-character", "skills/common/x/SKILL.md", lambda _: skill("x", extra="model: “opus”")),
    ],
)
def test_a_selected_rule_finds_what_the_full_run_does(tmp_path, rule, path, change):
    team = shutil.copytree(PROJECT / "fixtures/clean", tmp_path / "team")
    write(team, {path: change((team / path).read_text() if (team / path).exists() else "")})
    assert lint_folder(team, "--select", rule).all == lint_folder(team).of(rule) != []


def test_a_finding_that_another_replaces_is_not_selected_back(lint):
    files, old = {ROLES: roles(dev={"skils": "a"})}, ("--oldest-teamai", "0.24.0")
    assert [found.rule for found in lint(files, *old).findings] == ["needs-newer-teamai"]
    assert lint(files, *old, "--select", "unknown-key").all == []
    assert lint(files, *old, "--ignore", "needs-newer-teamai").only.rule == "unknown-key"


def test_each_check_finds_the_same_alone_as_after_all_the_others(tmp_path):
    team = shutil.copytree(PROJECT / "fixtures/faulty", tmp_path / "team")
    write(team, {"agents/odd.md": "---\nname: [\n---\n", "rules/odd.md": b"\xff", "tags.yaml": "skills: ["})
    flags = Flags(oldest_teamai=(0, 24, 0))
    with open_trees(Source(team)) as (tree,):
        alone = [list(check.run(prepare(tree, flags))) for check in all_checks()]
        shared = prepare(tree, flags)
        for _ in range(2):
            assert [list(check.run(shared)) for check in all_checks()] == alone
    assert sum(map(bool, alone)) > 8


def test_only_the_families_that_concern_a_team_are_loaded(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "skills/a/SKILL.md": skill("a")})
    with open_trees(Source(tmp_path)) as (tree,):
        modules = {check.run.__module__.removeprefix("teamlint.rules.") for check in checks_for(tree)}
    assert ("skills" in modules, modules & {"hooks", "models", "workflow.steps"}) == (True, set())
