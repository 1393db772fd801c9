"""Whether `teamlint doctor` sees that a commit runs teamlint."""

import shutil

import pytest

from kit import git, write

CONFIG = ".pre-commit-config.yaml"
HOOK = ".git/hooks/pre-commit"


def config(hook="id: teamlint", repo="https://git.example.com/teamlint", top=""):
    return f"{top}\nrepos:\n  - {{ repo: '{repo}', rev: v1, hooks: [{{ {hook} }}] }}\n"


def install_pre_commit(machine, *arguments):
    assert machine.run("install", *arguments, module="pre_commit").returncode == 0


@pytest.mark.parametrize(
    ("script", "runner"),
    [
        ("make lint && \\\n  ~/.local/bin/teamlint --staged", "git"),
        ("if command -v teamlint; then python -m teamlint; fi", "git"),
        ("# teamlint check --staged", None),
        ("command -v teamlint || echo install teamlint", None),
        ("SKIP=teamlint make 'lint", None),
        ("pre-commit run", "pre-commit"),
    ],
)
def test_a_plain_hook(machine, script, runner):
    write(machine.team, {CONFIG: config()})
    machine.script(machine.team / HOOK, script)
    report = machine.audit()
    assert report["hook"] == {"installed": bool(runner), "runner": runner, "path": HOOK}
    assert report.brief == ([] if runner else [("warn", "hook-missing")])


def test_each_missing_step_has_its_remedy(machine):
    (machine.team / HOOK).chmod(0o644)
    assert "chmod +x" in machine.audit().only["help"]
    (machine.team / HOOK).unlink()
    assert "teamlint hook install" in machine.audit().only["help"]
    write(machine.team, {CONFIG: config()})
    assert "pre-commit install" in machine.audit().only["help"]
    install_pre_commit(machine)
    assert machine.audit()["hook"]["runner"] == "pre-commit"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (config("id: lint, entry: teamlint check --staged", "local"), None),
        (config(top="default_stages: [pre-push]"), None),
        (config(repo="local", top="default_stages: [pre-push]"), "only at other stages"),
        (config("id: teamlint, stages: [manual]"), "only at other stages"),
        (config("id: ruff") + "# id: teamlint\n", "has no `teamlint` hook"),
        ("repos: [", "not valid YAML"),
        (None, "cannot be read"),
    ],
)
def test_pre_commits_config_decides(machine, text, says):
    install_pre_commit(machine, "--overwrite")
    write(machine.team, {CONFIG: text})
    report = machine.audit()
    assert says in report.only["message"] if says else report["hook"]["runner"] == "pre-commit"


def test_init_is_the_remedy(machine):
    (machine.team / HOOK).unlink()
    assert machine.run("init", "--ci", "none").returncode == 0
    assert machine.audit()["hook"]["installed"]


def test_pre_commit_with_another_config(machine):
    write(machine.team, {"ci/my hooks.yaml": config()})
    install_pre_commit(machine, "--overwrite", "--config", "ci/my hooks.yaml")
    assert machine.audit()["hook"]["runner"] == "pre-commit"


def test_pre_commit_keeps_running_the_hook_that_it_replaced(machine):
    install_pre_commit(machine)
    assert machine.audit()["hook"]["runner"] == "git"


@pytest.mark.parametrize(("folder", "script"), [("hooks", "hooks/pre-commit"), (".husky/_", ".husky/pre-commit")])
def test_core_hooks_path(machine, folder, script):
    git(machine.team, "config", "core.hooksPath", folder)
    assert ["core.hooksPath" in each["message"] for each in machine.audit()["problems"]] == [True, True]
    machine.script(machine.team / folder / "pre-commit", "true")
    machine.script(machine.team / script, "teamlint --staged")
    report = machine.audit(cwd=machine.team / folder)
    assert report["hook"] == {"installed": True, "runner": "git", "path": f"{folder}/pre-commit"}


def test_a_linked_work_tree_shares_the_hook(machine):
    machine.commit(machine.team)
    git(machine.team, "worktree", "add", "../linked")
    report = machine.audit(cwd=machine.home / "linked")
    assert report["hook"] == {"installed": True, "runner": "git", "path": f"~/team/{HOOK}"}


def test_outside_git_the_hook_is_not_checked(machine):
    shutil.rmtree(machine.team / ".git")
    report = machine.audit(cwd=write(machine.team / "docs", {"a.md": "Hello.\n"}))
    assert (report["root"], report["hook"], report.brief) == ("~/team", None, [])
    assert report["notChecked"] == ["the hook, since git finds no repository here"]
