"""What the command prints, and the status that it exits with."""

import json
import shutil
import subprocess
import sys

import pytest

from kit import PROJECT, TEAM, agent, git, github_token, made_up, roles, run, scorer, workflow, write


@pytest.fixture
def team(tmp_path):
    return lambda files: write(tmp_path, {"teamai.yaml": TEAM, **files})


@pytest.mark.parametrize(("name", "status"), [("clean", 0), ("faulty", 1)])
@pytest.mark.parametrize("flags", [(), ("--verbose",), ("--json",)], ids=["text", "verbose", "json"])
def test_fixtures(tmp_path, snapshot, name, status, flags):
    done = run(*flags, cwd=shutil.copytree(PROJECT / "fixtures" / name, tmp_path / name))
    assert (done.returncode, done.stderr) == (status, "")
    assert (json.loads(done.stdout) if "--json" in flags else done.stdout) == snapshot


def test_the_clean_fixture_passes_the_strict_profile():
    assert run(PROJECT / "fixtures/clean", "--profile", "strict", "--fail-on", "warn", cwd=PROJECT).returncode == 0


@pytest.mark.parametrize(("before", "cells"), [("测试", 4), ("😀", 2), ("e\u0301", 1), ("\t", 4), ("\x1b", 4)])
def test_the_caret_stands_under_its_text(team, before, cells):
    lines = run(cwd=team({"docs/a.md": f"{before} 10.42.7.19\n"})).stdout.splitlines()
    assert lines[1].endswith(f"docs/a.md:1:{len(before) + 2}")
    assert lines[3] == "  | " + " " * (cells + 1) + "^" * 10


def test_text_from_the_repo_cannot_drive_the_terminal(team):
    hostile = "\x1b[2J\x9b\u202e\r##[error]"
    step = f"id: a, prompt_file: {json.dumps(f'prompts/{hostile}')}"
    done = run(cwd=team({"workflows/w.yaml": workflow("w", step), f"scorers/{hostile}.txt": ""}))
    assert done.stdout.count(r"\x1b[2J\x9b\u202e\r") >= 3
    assert done.stdout.replace("\n", "").isprintable()
    assert "##[" not in done.stdout


def test_a_long_line_is_cut_around_the_finding(team):
    done = run(cwd=team({"docs/a.md": "word " * 5000 + "10.42.7.19" + " word" * 5000}))
    source, carets = done.stdout.splitlines()[2:4]
    assert len(source) < 150
    assert source[carets.index("^") :].startswith("10.42.7.19")


TOKEN, PASSWORD = github_token(), made_up(18, seed=1)


@pytest.mark.parametrize("flags", [(), ("--json",), ("--ignore", "leaks"), ("--select", "scorers,workflows,format")])
@pytest.mark.parametrize(
    "files",
    [
        {"scorers/a.md": scorer(f"samplingRate: {TOKEN}")},
        {"scorers/a.md": scorer(f"password: {PASSWORD}")},
        {"scorers/a.md": scorer(f"{TOKEN}: 1")},
        {"scorers/a.md": scorer(f"isolation: {'long ' * 20}{TOKEN}")},
        {"scorers/a.md": scorer(f"password: {PASSWORD}\nisolation: {PASSWORD}")},
        {"scorers/a.md": scorer(f"password: {PASSWORD}: broken")},
        {f"scorers/{TOKEN}.txt": ""},
        {"workflows/w.yaml": workflow("w", f"id: a, prompt: Go, agent: {TOKEN}")},
        {"workflows/w.yaml": workflow("w", f"id: a, command: 'db --password {PASSWORD}', retries: 2")},
    ],
)
def test_no_rule_prints_a_secret(team, files, flags):
    done = run(*flags, cwd=team(files))
    assert done.returncode == 1
    assert TOKEN[4:14] not in done.stdout + done.stderr
    assert PASSWORD[:10] not in done.stdout + done.stderr


def test_fingerprints_survive_moved_lines_and_are_unique(lint):
    def fingerprints(text):
        return [found.json["fingerprint"] for found in lint({"docs/a.md": text}).all]

    twice = "See 10.42.7.19.\n" * 2
    assert len(set(fingerprints(twice))) == 2
    assert fingerprints(twice) == fingerprints("# Title\n\n" + twice.replace("\n", "\r\n"))
    assert fingerprints(github_token(1)) != fingerprints(github_token(2))


def test_a_whole_file_has_no_position(lint):
    found = lint({"scorers/notes.txt": ""}).only.json
    assert [found[key] for key in ("line", "column", "endLine", "endColumn")] == [None] * 4


@pytest.mark.parametrize(("level", "status"), [("fail", 0), ("warn", 1), ("info", 1)])
def test_fail_on(team, level, status):
    done = run("--json", "--fail-on", level, cwd=team({"agents/a.yaml": agent("a", "model: stronng")}))
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (status, True)


def test_info_is_counted_but_listed_only_on_request(team):
    folder = team({"agents/a.yaml": agent("a", "colour: blue")})
    assert run(cwd=folder).stdout == "1 info. Checked 2 files in the working tree, for 1 context (-v lists more).\n"
    assert "info[unknown-key]" in run("-v", cwd=folder).stdout


def test_many_contexts_are_summed_up(team):
    files = {
        "manifest/roles.yaml": roles(**{f"r{n}": {} for n in range(9)}, ops={"scorers": "ops"}),
        "scorers/ops/a.md": scorer(),
        "workflows/w.yaml": workflow("w", "id: a, prompt: Go, scorers: [a]"),
    }
    assert "affects: role r0, role r1, role r2, role r3, role r4, role r5 and 3 more\n" in run(cwd=team(files)).stdout


@pytest.mark.parametrize(
    ("flags", "env", "coloured"),
    [
        ((), {}, False),
        ((), {"FORCE_COLOR": "1"}, True),
        ((), {"FORCE_COLOR": "1", "NO_COLOR": "0"}, False),
        ((), {"FORCE_COLOR": "1", "NO_COLOR": ""}, True),
        (("--color", "always"), {"NO_COLOR": "1"}, True),
    ],
)
def test_colour(team, flags, env, coloured):
    assert ("\x1b[" in run(*flags, cwd=team({}), env=env).stdout) == coloured


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["chek"], "Did you mean `check`?"),
        (["nowhere"], "does not exist"),
        (["--tools", "claud"], "Did you mean `claude`?"),
        (["--tools", ""], "names nothing"),
        (["--staged", "--branch", "main"], "not both"),
        (["--format", "xml"], "--format"),
        (["--oldest-teamai", "new"], "0.25.0"),
        (["--nonsense"], "--nonsense"),
        (["--json", "--format", "sarif"], "not both"),
        (["--report", "json=-"], "--format"),
        (["--color", "never", "show"], "before its options"),
        (["rules", "alias-unmaped"], "Did you mean `alias-unmapped`?"),
    ],
)
def test_a_command_that_cannot_run_says_why_in_one_line(team, arguments, says):
    done = run(*arguments, cwd=team({}))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert says in done.stderr


@pytest.mark.parametrize("arguments", [(), ("check", "-v", "--profile", "strict"), ("show",), ("rules",)])
def test_linting_does_not_import_the_scoring_runtime(arguments):
    done = run(*arguments, cwd=PROJECT / "fixtures/calibrated", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ("teamlint.team" in done.stderr, "teamlint.scoring" in done.stderr) == (True, False)


def test_a_clean_lint_imports_no_slow_package():
    done = run(cwd=PROJECT / "fixtures/clean", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "teamlint.engine.lint" in imported
    assert not imported & {
        "networkx",
        "detect_secrets",
        "wcwidth",
        "charset_normalizer",
        "pathspec",
        "difflib",
        "regress",
        "click",
        "pygls",
        "lsprotocol",
        "asyncio",
    }


@pytest.mark.parametrize(("link", "target"), [("out/report.xml", "../../kept/report.xml"), ("out", "../kept")])
def test_a_report_is_not_written_through_a_link_in_the_repo(tmp_path, link, target):
    folder = write(tmp_path, {"team/teamai.yaml": TEAM, "kept/report.xml": "mine"}) / "team"
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to(target)
    assert run("--report", "junit=out/report.xml", cwd=folder).returncode == 2
    assert (tmp_path / "kept/report.xml").read_text() == "mine"


def test_a_closed_standard_output_keeps_the_exit_status(team):
    command = ["sh", "-c", '"$0" -m teamlint >&-', sys.executable]
    done = subprocess.run(command, cwd=team({"scorers/notes.txt": ""}), capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("source", [(), ("--staged", "--no-cache")])
def test_the_hooks_command_line_gives_what_the_parsed_one_does(tmp_path, source):
    folder = shutil.copytree(PROJECT / "fixtures/faulty", tmp_path / "team")
    git(folder, "init")
    git(folder, "add", "--all")
    (folder / "rules/ops/on-call.md").unlink()
    plain, parsed = (run("check", *source, *path, cwd=folder, env={"FORCE_COLOR": "1"}) for path in ((), (".",)))
    assert (plain.returncode, plain.stdout) == (1, parsed.stdout)
