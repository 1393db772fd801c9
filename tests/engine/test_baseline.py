"""`.teamlint-baseline.json`."""

import json

import pytest

from kit import PROJECT, PROJECTS, ROLES, TEAM, git, github_token, lint_folder, projects, roles, run, write
from leaks.made_up import Maker

BASELINE = ".teamlint-baseline.json"
FAULTS = {"docs/a.md": f"Use db.orchard.corp.\nUse {github_token()}\n", "scorers/notes.txt": ""}
FORMAT_1 = [
    {
        "path": "docs/a.md",
        "rule": "internal-address",
        "level": "fail",
        "fingerprint": "69ac544353031ff60cb742b3de0917ac",
    },
    {
        "path": "docs/a.md",
        "rule": "leaked-credential",
        "level": "fail",
        "fingerprint": "ea5458b1fcf173a087b8b930700cad7a",
    },
    {
        "path": "scorers/notes.txt",
        "rule": "stray-scorer-file",
        "level": "fail",
        "fingerprint": "fc2345f62ba098584915c07deb3d348d",
    },
]
# A finding about a whole file also records that file, so as to follow a rename.
WRITTEN = [*FORMAT_1[:2], {**FORMAT_1[2], "content": "5feceb66ffc86f38d952786c6d696c79"}]


@pytest.fixture
def team(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, **FAULTS})
    assert run("--update-baseline", cwd=tmp_path).returncode == 0
    return tmp_path


def test_recorded_findings_are_accepted_and_counted(team):
    outcome = lint_folder(team)
    assert (outcome.brief, outcome.scope["suppressed"]) == ([], 3)
    assert len(lint_folder(team, "--no-ignores").findings) == 3


def test_format_1(team):
    """Users have this file in their repos, so these fingerprints must never change."""
    assert json.loads((team / BASELINE).read_text()) == {"version": 1, "findings": WRITTEN}
    write(team, {BASELINE: json.dumps({"version": 1, "findings": FORMAT_1})})
    assert lint_folder(team).brief == []


@pytest.mark.parametrize(("old", "new"), [("docs/a.md", "docs/moved/b.md"), ("scorers/notes.txt", "scorers/todo.txt")])
def test_a_finding_follows_its_file_in_the_hook_and_with_a_base(team, old, new):
    git(team, "init")
    git(team, "add", "--all")
    git(team, "commit", "--message", "Start")
    git(write(team, {old: None, new: FAULTS[old]}), "add", "--all")
    for flags in ((), ("--staged",), ("--base", "main"), ("--base", "main", "--config-from", "main")):
        assert lint_folder(team, *flags).brief == []
    git(team, "commit", "--message", "Rename")
    assert lint_folder(team, "--staged").brief == []


@pytest.mark.parametrize(
    ("change", "new"),
    [
        ({"docs/b.md": FAULTS["docs/a.md"]}, 2),
        ({"docs/a.md": None, "docs/b.md": FAULTS["docs/a.md"], "docs/c.md": FAULTS["docs/a.md"]}, 2),
        ({"docs/a.md": None, "docs/b.md": f"Use {github_token(1)}\n"}, 1),
        ({"scorers/notes.txt": None, "scorers/todo.txt": "Another file.\n"}, 1),
    ],
)
def test_a_copy_or_another_fault_is_no_rename(team, change, new):
    assert len(lint_folder(write(team, change)).findings) == new


def test_it_holds_no_text_from_the_repo(team):
    text = (team / BASELINE).read_text()
    assert github_token()[4:12] not in text
    assert "orchard.corp" not in text


def test_it_survives_moved_lines_but_accepts_nothing_new(team):
    write(
        team,
        {"docs/a.md": f"# Title\r\n\r\n  Use db.orchard.corp.\r\nUse {github_token(1)}\r\nUse db.orchard.corp.\r\n"},
    )
    found = [(each.rule, each.json["line"]) for each in lint_folder(team).findings]
    assert found == [("leaked-credential", 4), ("internal-address", 5)]


def test_a_finding_that_gets_worse_comes_back(team):
    batches = {"scorers/a/scoring.yaml": "batch: true\n", "scorers/b/scoring.yaml": "batch: false\n"}
    write(team, {**batches, ROLES: roles(dev={"scorers": "a"}), PROJECTS: projects(web={"scorers": "b"})})
    run("--update-baseline", cwd=team)
    assert lint_folder(team).brief == []
    write(team, {ROLES: roles(dev={"scorers": "a, b"})})
    assert lint_folder(team).only.brief[:2] == ("fail", "batch-clash")


def test_updating_drops_what_was_fixed(team):
    write(team, dict.fromkeys(FAULTS))
    run("--update-baseline", cwd=team)
    assert json.loads((team / BASELINE).read_text())["findings"] == []


def test_only_a_staged_baseline_counts_for_a_commit(team):
    git(team, "init")
    git(team, "add", "teamai.yaml", *FAULTS)
    assert lint_folder(team, "--staged").status == 1
    git(team, "add", BASELINE)
    assert lint_folder(team, "--staged").status == 0


@pytest.mark.parametrize(
    ("text", "says"),
    [("<<<<<<< ours\n", "--update-baseline"), ("[]", "--update-baseline"), ('{"version": 2}', "Upgrade")],
)
def test_a_baseline_that_cannot_be_read_fails_and_accepts_nothing(team, text, says):
    broken, *rest = lint_folder(write(team, {BASELINE: text})).findings
    assert (broken.brief, says in broken.says, len(rest)) == (("fail", "invalid-config", BASELINE, None), True, 3)
    assert run("--update-baseline", cwd=team).returncode == 0
    assert json.loads((team / BASELINE).read_text())["findings"] == WRITTEN


@pytest.mark.parametrize("flags", [("--select", "leaks"), ("--staged",), ("--base", "main")])
def test_a_partial_run_cannot_replace_it(team, flags):
    before = (team / BASELINE).read_bytes()
    assert run("--update-baseline", *flags, cwd=team).returncode == 2
    assert (team / BASELINE).read_bytes() == before


def lines_masked_otherwise(seed):
    """The lines for which the first release wrote `fixtures/baseline-format-1/other-masking.json`."""
    make = Maker(seed)
    host = f"10.42.{seed}.19"
    return {
        "docs/cut-short.md": f"Authorization: Bearer {make(24)}%3D{make(12)} for {host}\n",
        "docs/started-late.md": f"Use sk.{make.jwt()} on {host}\n",
        "docs/too-much.py": f'password = SecretStr("{make(14)}")  # {host}\n',
        "docs/unseen.sh": f"sqlcmd -S {host} -U sa -P '{make(14)}'\n",
    }


def test_a_released_baseline_accepts_lines_that_are_masked_otherwise_now(lint):
    baseline = {BASELINE: (PROJECT / "fixtures/baseline-format-1/other-masking.json").read_bytes()}
    assert (
        len(lint(lines_masked_otherwise(7)).findings) == len(lint(lines_masked_otherwise(8) | baseline).findings) == 8
    )
    assert [(found.rule, found.path) for found in lint(lines_masked_otherwise(7) | baseline).findings] == [
        ("leaked-credential", "docs/too-much.py"),  # which that release did not find
        ("leaked-credential", "docs/unseen.sh"),
    ]
