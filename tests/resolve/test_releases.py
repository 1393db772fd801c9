"""`show --teamai` and `impact --teamai`. `make test-teamai` compares their answers with real pulls."""

import json

import pytest

from kit import ROLES, TEAM, agent, git, roles, run, skill, workflow, write
from teamai.quirks import EXAMPLES
from teamai.scenarios import HOOKS, SCENARIOS, hook


def show(folder, files, *flags):
    done = run("show", *flags, cwd=write(folder, {"teamai.yaml": TEAM, **files}))
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("skills clash", "all rules  "),
        ("an agent replaces the root's", "pull aborts, since x is defined in agents/a/x.yaml and agents/x.yaml"),
        ("a hook folder", "this release does not know it"),
        ("invalid roles", "manifest/roles.yaml is invalid for this release, so roles count for nothing."),
        ("invalid hooks", "so members lose the team's hooks."),
        ("a model for Cursor", "this release writes no model for the tool"),
    ],
)
def test_the_text_says_what_the_release_does(tmp_path, name, says):
    text = show(tmp_path, EXAMPLES[name].files, "--role", "dev", "--teamai", "0.25")
    assert text.startswith("As teamai 0.25.0 delivers it.\n")
    assert says in text


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("a variable that nobody sets", "skipped until the member sets WIKI_KEY"),
        ("an event that Cursor lacks", "not on cursor and copilot (no such event)"),
        ("paths for skills alone", "not on claude (toolPaths)"),
        ("a colon for Claude alone", "only on claude"),
        ("an agent before the one that aborts", "pull aborts at agents/m.yaml"),
    ],
)
def test_the_text_says_what_a_tool_or_member_lacks(tmp_path, name, says):
    assert says in show(tmp_path, SCENARIOS[name].files)


@pytest.mark.parametrize(
    ("release", "reasons"), [("0.25.0", ["too-new"]), ("0.28.3", ["too-new"]), ("0.29.0", []), ("1.0", [])]
)
def test_a_workflow_with_a_dated_key(tmp_path, release, reasons):
    files = {
        "workflows/land.yaml": workflow("land", "id: a, prompt: Go, role: dev, workspace: new"),
        ROLES: roles(dev={}),
    }
    report = json.loads(show(tmp_path, files, "--json", "--teamai", release))
    assert [each["reason"] for each in report["teams"][0]["withheld"]] == reasons
    assert report["teamai"]["wasRun"] == (release == "0.25.0")


def test_a_release_that_was_not_run_says_so(tmp_path):
    assert "has not been run" in show(tmp_path, {}, "--teamai", "0.27.1")


@pytest.mark.parametrize(("release", "says"), [("0.23.9", "no release before 0.24.0"), ("new", "such as 0.25.0")])
@pytest.mark.parametrize("command", [("show",), ("impact", "main")])
def test_a_release_that_is_not_known(tmp_path, command, release, says):
    done = run(*command, "--teamai", release, cwd=write(tmp_path, {"teamai.yaml": TEAM}))
    assert (done.returncode, says in done.stderr) == (2, True)


def test_impact_answers_for_the_release(tmp_path):
    lists = {"dev": {"skills": "dev"}, "ops": {"skills": "ops"}}
    files = {"teamai.yaml": TEAM, ROLES: roles(**lists), "agents/a.yaml": agent("a"), HOOKS: "hooks:\n" + hook("guard")}
    git(write(tmp_path, files | {f"skills/{id}/{id}-work/SKILL.md": skill(f"{id}-work") for id in lists}), "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    write(tmp_path, {ROLES: roles(dev={"skills": "dev", "env": "dev"}, ops=lists["ops"]), HOOKS: "hooks: [\n"})

    def changes(*flags):
        (team,) = json.loads(run("impact", "HEAD", "--json", *flags, cwd=tmp_path).stdout)["teams"]
        return {(each["change"], each["type"], each["name"]) for group in team["groups"] for each in group["changes"]}

    assert changes() == {("held", "hook", None)}
    gained = {("added", "skill", f"{id}-work") for id in lists}
    assert changes("--teamai", "0.25.0") == {("removed", "hook", "guard"), *gained}
    text = run("impact", "HEAD", "--teamai", "0.25.0", cwd=tmp_path).stdout
    assert "roles count for nothing" in text
    assert "as teamai 0.25.0 delivers them" in text
