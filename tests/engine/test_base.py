"""`--base` and `--config-from`, with real git."""

import pytest

from kit import (
    ALIASES,
    ROLES,
    TEAM,
    agent,
    aliases,
    commit,
    git,
    github_token,
    lint_folder,
    roles,
    run,
    scorer,
    workflow,
    write,
)

LAND = "workflows/land.yaml"
OLD_FAULT = {"docs/hosts.md": "Use db.orchard.corp.\n"}
START = {
    "teamai.yaml": TEAM,
    "scorers/tests.md": scorer(),
    LAND: workflow("land", "id: a, prompt: Go, scorers: [tests]"),
    **OLD_FAULT,
}


@pytest.fixture
def branch(tmp_path):
    """Commits `before` on main and `after` on the branch `topic`, which stays checked out."""

    def make(after, before=START):
        folder = tmp_path / "team"
        git(tmp_path, "init", folder)
        commit(folder, before)
        git(folder, "switch", "-c", "topic")
        commit(folder, after)
        return folder

    return make


def new(folder, *flags):
    return [(found.rule, found.path) for found in lint_folder(folder, "--base", "main", *flags).findings]


def test_breakage_in_an_untouched_file_is_new_and_an_old_fault_is_not(branch):
    outcome = lint_folder(branch({"scorers/tests.md": None}), "--base", "main")
    assert outcome.brief == [("fail", "unknown-scorer", LAND, "tests")]
    assert (outcome.status, outcome.scope["suppressed"], outcome.scope["base"]) == (1, 1, "main")


@pytest.mark.parametrize(
    "change",
    [
        {"docs/hosts.md": "# Hosts\n\nUse db.orchard.corp.\n"},
        {"docs/hosts.md": "Always use db.orchard.corp for this.\n"},
        {"docs/hosts.md": None, "docs/network.md": OLD_FAULT["docs/hosts.md"]},
    ],
    ids=["moved", "reworded", "renamed"],
)
def test_an_old_fault_stays_old(branch, change):
    assert new(branch(change)) == []


def test_a_copy_of_an_old_fault_is_new(branch):
    folder = branch({"docs/hosts.md": "Also db.orchard.corp.\nUse db.orchard.corp.\n", "docs/b.md": "db.orchard.corp"})
    found = lint_folder(folder, "--base", "main").findings
    assert [(each.path, each.json["line"]) for each in found] == [("docs/b.md", 1), ("docs/hosts.md", 1)]


def test_a_replaced_secret_is_new(branch):
    folder = branch({"docs/a.md": github_token(2)}, {**START, "docs/a.md": github_token(1)})
    assert new(folder) == [("leaked-credential", "docs/a.md")]


def test_a_step_added_above_an_old_fault_leaves_it_old(branch):
    faulty = "id: z, needs: [], command: make, timeout: soon"
    before = {**START, LAND: workflow("land", "id: a, command: make", faulty)}
    assert (
        new(branch({LAND: workflow("land", "id: a, command: make", "id: b, needs: [], command: x", faulty)}, before))
        == []
    )


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (roles(dev={"models": "a"}, ops={}, qa={}), []),
        (roles(dev={}, ops={}), [("alias-unmapped", "agents/critic.yaml")]),
    ],
    ids=["a new role shares it", "a role that was spared now has it"],
)
def test_a_fault_that_spreads(branch, after, expected):
    before = {
        **START,
        ROLES: roles(dev={"models": "a"}, ops={}),
        ALIASES: aliases(strong="claude: opus"),
        "models/a/aliases.yaml": aliases(fast="claude: haiku"),
        "agents/critic.yaml": agent("critic", "model: fast"),
    }
    assert new(branch({ROLES: after}, before), "--select", "alias-unmapped") == expected


def test_the_comparison_is_with_the_merge_base(branch):
    folder = branch({})
    git(folder, "switch", "main")
    commit(folder, {"docs/hosts.md": None})
    assert new(folder, "--branch", "topic") == []


def test_everything_is_new_in_a_new_team(branch):
    assert new(branch(START, {"README.md": "Soon.\n"})) == [("internal-address", "docs/hosts.md")]


def test_a_shallow_clone_is_told_what_to_fetch(branch, tmp_path):
    origin = branch({"docs/a.md": "New.\n"})
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", origin.as_uri(), "clone")
    done = run("--base", "main", cwd=tmp_path / "clone")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    git(tmp_path / "clone", *done.stderr.rpartition(": git ")[2].split())
    assert run("--base", "main", cwd=tmp_path / "clone").returncode == 0


@pytest.mark.parametrize("flag", ["--base", "--config-from"])
def test_an_unknown_revision_stops_the_run(branch, flag):
    done = run(flag, "mian", cwd=branch({}))
    assert (done.returncode, "`mian`" in done.stderr) == (2, True)


LEAK = f"Use {github_token()}"


@pytest.mark.parametrize(
    "switch_off",
    [
        {"docs/a.md": LEAK, ".teamlint.yaml": "rules: { leaked-credential: off }\n"},
        {"docs/a.md": LEAK, ".teamlint.yaml": "exclude: [docs/]\n"},
        {"docs/a.md": f"{LEAK} <!-- teamlint: ignore[leaked-credential] -->"},
        {"docs/a.md": f"{LEAK} <!-- pragma: allowlist secret -->"},
    ],
)
def test_a_branch_cannot_switch_off_its_own_check(branch, switch_off):
    folder = branch(switch_off)
    assert new(folder) == []
    assert new(folder, "--config-from", "main") == [("leaked-credential", "docs/a.md")]


def test_a_branch_cannot_baseline_its_own_fault(branch):
    folder = branch({"docs/a.md": LEAK})
    assert run("--update-baseline", cwd=folder).returncode == 0
    assert new(folder) == []
    assert new(folder, "--config-from", "main") == [("leaked-credential", "docs/a.md")]


def test_what_the_base_accepts_stays_accepted(branch):
    accepted = f"{LEAK} <!-- teamlint: ignore[leaked-credential] -->\n"
    before = {**START, "docs/a.md": accepted, ".teamlint.yaml": "allowed-hosts: [db.orchard.corp]\n"}
    folder = branch({"docs/a.md": "# Title\n" + accepted, ".teamlint.yaml": None}, before)
    assert lint_folder(folder, "--config-from", "main").brief == []


def test_the_branchs_own_config_is_still_checked(branch):
    folder = branch({".teamlint.yaml": "toolz: [claude]\n"})
    assert new(folder, "--config-from", "main") == [("invalid-config", ".teamlint.yaml")]


def test_the_branch_that_breaks_the_baseline_fails_and_the_one_that_fixes_it_passes(branch):
    folder = branch({".teamlint-baseline.json": "<<<<<<< ours\n"})
    assert new(folder, "--config-from", "main") == [("invalid-config", ".teamlint-baseline.json")]
    write(folder, {".teamlint-baseline.json": None})
    assert lint_folder(folder, "--base", "topic", "--config-from", "topic").brief == []


def test_a_plugin_that_the_branch_adds_is_neither_run_nor_passed_as_checked(branch):
    outcome = lint_folder(branch({".teamlint.yaml": "plugins: [acme]\n"}), "--base", "main", "--config-from", "main")
    assert any("acme" in what for what in outcome.scope["notChecked"])


@pytest.mark.parametrize("flag", ["--base", "--config-from"])
def test_an_empty_revision_names_its_flag(branch, flag):
    done = run(flag, "", cwd=branch({}))
    assert (done.returncode, flag in done.stderr) == (2, True)
