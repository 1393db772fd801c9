"""`teamai push` and `teamai contribute` meet the gate, and teamai goes on working after a refusal."""

import json
import re
import shutil
import subprocess

import pytest

from gate.pushing import SECRET, TOKEN, Pair, hooks
from kit import agent, git, run, skill, workflow, write
from teamai.member import URL

MINE = ".claude/skills/mine/SKILL.md"
USES_CRITIC = workflow("ship", "id: a, prompt: Go, agent: critic")


def published(pair):
    """Every commit that the remote has, with its text."""
    return git(pair.remote, "log", "--all", "--patch").stdout


def assert_refused(said, pair):
    assert "fail[leaked-credential]" in said, said
    assert TOKEN not in said + published(pair)


def test_without_the_gate_teamai_publishes_a_token(member, team):
    member.join()
    write(member.home, {MINE: skill("mine", SECRET)})
    member.teamai("push", "--all")
    assert TOKEN in published(team)


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_refused_push_a_pull_and_the_fixed_push(member, team, scope):
    base = member.home
    if scope == "project":
        base = write(member.home / "shop", {".claude/settings.json": "{}"})
        git(base, "init")
    member.join(scope, cwd=base)
    hooks("install", cwd=member.home)
    write(base, {MINE: skill("mine", SECRET)})

    said = member.teamai("push", "--all", cwd=base)
    assert_refused(said, team)
    assert f"Fix ~/{(base / MINE).relative_to(member.home)}, and run the teamai command again." in said

    team.git("pull")
    team.commit({"skills/review/SKILL.md": skill("review")})
    team.push()
    member.teamai("pull", cwd=base)
    assert (base / ".claude/skills/review/SKILL.md").is_file()
    assert TOKEN in (base / MINE).read_text()

    write(base, {MINE: skill("mine", "Ask for a token first.")})
    member.teamai("push", "--all", cwd=base)
    assert ("Ask for a token first." in published(team), TOKEN in published(team)) == (True, False)


def test_a_colleagues_old_leak_does_not_stop_a_member(member, team):
    team.publish_unchecked({"docs/old.md": SECRET})
    member.join()
    hooks("install", cwd=member.home)
    write(member.home, {MINE: skill("mine", "Ask for a token first.")})
    assert "teamlint" not in member.teamai("push", "--all")
    assert "Ask for a token first." in published(team)


def test_an_env_edit_that_exists_only_in_the_clone_survives_a_refusal(member, team):
    member.join()
    hooks("install", cwd=member.home)
    member.teamai("env", "add", "REGION", "north-of-the-wall")
    write(member.home, {MINE: skill("mine", SECRET)})
    said = member.teamai("push", "--all")
    assert_refused(said, team)
    subprocess.run(re.search("Before you push again, run: (.*)", said)[1], shell=True, check=True)
    write(member.home, {MINE: skill("mine")})
    member.teamai("push", "--all")
    assert "north-of-the-wall" in published(team)


def test_a_learning_with_a_token_waits_until_it_is_fixed(member, team):
    member.join()
    hooks("install", cwd=member.home)
    note = write(member.home, {"note.md": f"# Cloning\n\n{SECRET}"}) / "note.md"
    said = member.teamai("contribute", "--file", note, "--title", "Cloning")
    assert TOKEN not in said + published(team)
    [queued] = (member.home / ".teamai/pending-learnings").rglob("*.md")
    queued.write_text(queued.read_text().replace(TOKEN, "your own key"))
    for _ in range(2):  # the first try still sends the old commit, and the gate then drops that
        member.teamai("pull")
    assert ("your own key" in published(team), TOKEN in published(team)) == (True, False)


def test_a_refused_removal_can_be_undone(member, team):
    team.publish_unchecked({"agents/critic.yaml": agent("critic"), "workflows/ship.yaml": USES_CRITIC})
    member.join()
    hooks("install", cwd=member.home)
    said = member.teamai("remove", "agents", "critic", "--force")
    assert ("fail[unknown-agent]" in said, "`teamai pull --force`" in said) == (True, True), said
    member.teamai("pull", "--force")
    assert (member.home / ".claude/agents/critic.md").is_file()


@pytest.fixture
def product(member, tmp_path):
    """A product's repo in single-repo mode."""
    product = Pair(tmp_path, {"src/main.c": "int main;\n"})
    product.git("remote", "set-url", "origin", URL)
    said = member.teamai("init", ".", "--agent", "claude", "--force", cwd=product.clone)
    member.serve(product.remote)  # only now, since `init` refuses a remote that is a path
    assert (product.clone / ".teamai/teamai.yaml").is_file(), said
    product.commit({})
    product.push()
    return product


def test_a_teammate_with_husky_whom_teamai_has_not_set_up_yet(member, product, tmp_path):
    product.commit({".husky/pre-commit": "teamlint check --staged\n", ".husky/pre-push": "teamlint hook pre-push\n"})
    product.push()
    shutil.rmtree(member.home / ".teamai")
    clone = tmp_path / "teammate"
    git(tmp_path, "clone", URL, clone)
    subprocess.run(["node", member.modules / "husky/bin.js"], cwd=clone, check=True)
    hooks("install", cwd=clone)
    git(member.home, "config", "--global", "--remove-section", f"url.{product.remote}")
    member.teamai("pull", cwd=clone)  # which sets it up, and refuses a remote that is a path
    member.serve(product.remote)
    write(clone, {MINE: skill("mine", SECRET)})
    assert_refused(member.teamai("push", "--all", cwd=clone), product)


def test_single_repo_mode(member, product):
    hooks("install", cwd=member.home)
    product.git("switch", "-c", "feature")
    write(product.clone, {MINE: skill("mine", SECRET), "src/main.c": "unsaved\n"})

    assert_refused(member.teamai("push", "--all", cwd=product.clone), product)
    assert product.git("branch", "--show-current") == "feature"
    assert (product.clone / "src/main.c").read_text() == "unsaved\n"

    write(product.clone, {MINE: skill("mine", "Ask for a token first.")})
    member.teamai("push", "--all", cwd=product.clone)
    assert ("Ask for a token first." in published(product), TOKEN in published(product)) == (True, False)


def test_the_server_stops_a_member_who_has_no_hook_and_doctor_frees_their_clone(member, team):
    member.join()
    hooks("install", cwd=team.remote)
    hooks("uninstall", cwd=member.home)
    write(member.home, {MINE: skill("mine", SECRET)})
    assert_refused(member.teamai("push", "--all"), team)
    problems = json.loads(run("doctor", "--json", cwd=member.home).stdout)["problems"]
    assert "clone-stuck" in [each["rule"] for each in problems]
