"""`--only`."""

import json

import pytest

from kit import TEAM, agent, commit, contents, git, github_token, run, scorer, skill, workflow, write
from teamlint.cli.output import FORMATS

ENV, GOOD, BAD = "env/env.yaml", "docs/好.md", "scorers/bad.md"
FILES = {
    "teamai.yaml": TEAM,
    ENV: "variables:\n  - { key: A, value: 80 }\n",
    GOOD: "Notes.\n",
    BAD: scorer("sampleRate: 1"),
}
EXCLUDING = {".teamlint.yaml": "exclude: [docs/vendored/]\n", "docs/vendored/a.md": "Notes.\n"}


def report(folder, *arguments):
    done = run("--json", *arguments, cwd=folder)
    document = json.loads(done.stdout)
    return done.returncode, [each for each in document["findings"] if each["level"] != "info"], document["scope"]


def paths(folder, *arguments):
    return [each["path"] for each in report(folder, *arguments)[1]]


@pytest.mark.parametrize("flags", [(), ("--staged",), ("--branch", "main")])
def test_it_limits_the_report_and_the_status_and_counts_the_rest(tmp_path, flags):
    commit(tmp_path, FILES)
    status, findings, scope = report(tmp_path, "--only", GOOD, *flags)
    assert (status, findings, scope["only"], scope["elsewhere"]["fail"], scope["files"]) == (0, [], [GOOD], 2, 4)
    assert paths(tmp_path / "scorers", "--only", ".", *flags) == [BAD]
    assert paths(tmp_path / "scorers", "--only", "bad.md", "--only", "../env/", *flags) == [ENV, BAD]
    assert run("--only", tmp_path / BAD, *flags, cwd=tmp_path).returncode == 1


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_reads_as_a_clean_team(tmp_path, name):
    done = run("--only", GOOD, "--format", name, cwd=write(tmp_path, FILES))
    assert done.returncode == 0
    assert ('"fail": 2' if name == "json" else "hides 2 fail") in done.stdout + done.stderr


def test_a_clash_is_listed_for_each_of_its_files(tmp_path):
    write(tmp_path, {**FILES, "agents/a.yaml": agent("a"), "agents/a.md": skill("a")})
    (first,), (second,) = (report(tmp_path, "--only", f"agents/a.{ending}")[1] for ending in ("yaml", "md"))
    assert first == second


def test_a_cause_in_several_files_is_placed_in_the_chosen_one(tmp_path):
    write(
        tmp_path,
        {**FILES, **{f"workflows/{name}.yaml": workflow(name, "id: a, agent: gone, prompt: Go") for name in "ab"}},
    )
    (finding,) = report(tmp_path, "--only", "workflows/b.yaml")[1]
    assert (finding["path"], [each["path"] for each in finding["related"]]) == (
        "workflows/b.yaml",
        ["workflows/a.yaml"],
    )


def test_a_fault_of_a_folder_is_listed_for_a_file_in_it(tmp_path):
    write(tmp_path, {**FILES, "skill/a/SKILL.md": skill("a")})
    assert paths(tmp_path, "--only", "skill/a/SKILL.md") == ["skill"]


def test_a_change_and_its_commits(tmp_path):
    git(commit(tmp_path, FILES), "switch", "-c", "work")
    commit(tmp_path, {"docs/a.md": github_token()})
    commit(tmp_path, {"docs/a.md": "Gone.\n", GOOD: None})
    flags = "--base", "main", "--commits-since", "main"
    assert paths(tmp_path, *flags, "--only", "docs") == ["docs/a.md"]
    assert "docs/a.md" not in paths(tmp_path, *flags, "--only", GOOD)


def test_embedded_teams(tmp_path):
    files = FILES | {"teamai.yaml": TEAM + "mode: self\n"}
    commit(tmp_path, {f"{part}/.teamai/{path}": text for part in "ab" for path, text in files.items()})
    assert paths(tmp_path, "--only", "b") == [f"b/.teamai/{ENV}", f"b/.teamai/{BAD}"]


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (("--only", "../other"), "is in no team"),
        (("--only", "scorers/bda.md"), "does not exist"),
        (("--only", "scorers/bda.md", "--only", ENV, "--fix"), "does not exist"),
        (("--only", "local.md"), "ignored"),
        (("--only", ""), "empty"),
        (("--only", GOOD, BAD), "Repeat it"),
        (("--only", ENV, "scorers", "--fix"), "Repeat it"),
        (("--only", "docs/vendored/a.md"), "excludes it"),
        (("--only", "docs/vendored", "--only", ENV, "--fix"), "excludes it"),
        (("--only", ENV, "--update-baseline"), "records every finding"),
    ],
)
def test_refusals(tmp_path, flags, says):
    before = contents(write(tmp_path, {**FILES, **EXCLUDING, ".gitignore": "local.md\n", "local.md": ""}))
    done = run(*flags, cwd=tmp_path)
    assert (done.returncode, says in done.stderr, contents(tmp_path)) == (2, True, before)


def test_the_teams_folder_may_be_named_and_a_folder_may_be_partly_excluded(tmp_path):
    write(tmp_path / "team", FILES | EXCLUDING)
    assert paths(tmp_path, "team", "--only", f"team/{BAD}", "--only", "team/docs") == [BAD]
    assert paths(tmp_path, "team/scorers", "--only", f"team/{BAD}") == [BAD]


def test_fixes_stay_in_it_and_it_follows_a_file_that_moves(tmp_path):
    before = contents(write(tmp_path, {**FILES, "agents/a.yml": agent("a", "modle: opus")}))
    assert BAD not in run("--diff", "--only", ENV, cwd=tmp_path).stdout
    status, _, scope = report(tmp_path, "--fix", "--unsafe-fixes", "--only", "agents/a.yml")
    del before["agents/a.yml"]
    assert (status, scope["only"]) == (0, ["agents/a.yaml"])
    assert contents(tmp_path) == before | {"agents/a.yaml": agent("a", "model: opus").encode()}
