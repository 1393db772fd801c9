"""The benchmark's teams are what it says they are. Nothing here is timed."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from kit import PROJECT, TEAM, git, github_token, lint_folder, run, skill, write


def benchmarks(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT, capture_output=True, encoding="utf-8")


def generate(name, folder, *options):
    done = benchmarks("generate", name, folder, *options)
    assert done.returncode == 0, done.stderr
    return [folder / path for path in git(folder, "ls-files").stdout.splitlines()]


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_skills_team_is_clean_until_a_token_is_planted(tmp_path):
    files = generate("skills", tmp_path)
    assert len(files) == 600
    assert sum(path.stat().st_size for path in files) == pytest.approx(3.5e6, rel=0.01)
    replace_in(files[-2], "\n\n", f"\n\n# {github_token()}\n\n")
    found = lint_folder(tmp_path).only
    assert (found.rule, tmp_path / found.path) == ("leaked-credential", files[-2])


@pytest.mark.parametrize("times", [1, 3])
def test_small_team_is_clean_until_a_fault_is_staged(tmp_path, times):
    files = generate("small", tmp_path, "--times", times)
    assert len(files) == 40 * times
    replace_in(files[-1], "needs: [plan]", "needs: [plain]")
    assert lint_folder(tmp_path, "--staged").findings == []
    git(tmp_path, "add", "--all")
    assert lint_folder(tmp_path, "--staged").only.rule == "unknown-step"


def test_large_team_is_clean_until_a_workflow_uses_a_project_agent(tmp_path):
    files = generate("large", tmp_path)
    kinds = [path.relative_to(tmp_path).parts[0] for path in files]
    assert sum(map(kinds.count, ("agents", "scorers", "workflows"))) == 2000
    roles, projects = ((tmp_path / f"manifest/{name}.yaml").read_text() for name in ("roles", "projects"))
    assert roles.count("- id:") == projects.count("- id:") == 200
    project = projects.rpartition("- id: ")[2].split()[0]
    agent = next((tmp_path / "agents" / project).iterdir()).stem
    step = f"  - {{ id: extra, agent: {agent}, prompt: Go on. }}\n"
    write(tmp_path, {"workflows/x.yaml": f"schemaVersion: v1alpha1\nname: x\ndescription: Go.\nsteps:\n{step}"})
    found = lint_folder(tmp_path).only
    assert (found.rule, found.marked) == ("dependency-not-received", agent)


def test_a_team_is_the_same_every_time(tmp_path):
    for name in ("first", "second"):
        generate("small", tmp_path / name)
    assert git(tmp_path / "first", "write-tree").stdout == git(tmp_path / "second", "write-tree").stdout


def test_generate_leaves_a_folder_with_files_alone(tmp_path):
    done = benchmarks("generate", "small", write(tmp_path, {"teamai.yaml": "mine"}))
    assert (done.returncode, (tmp_path / "teamai.yaml").read_text()) == (2, "mine")
    assert "is not empty" in done.stderr


def test_a_run_reports_what_it_measured_and_what_it_did_not():
    done = benchmarks("--row", "small")
    assert done.returncode == 0, done.stderr
    rows = {cells[1]: cells[2:-1] for line in done.stdout.splitlines() if (cells := re.split(r" ?\| ?", line))[1:]}
    _, measured, result = rows["small, `--staged`: our time over `python -c pass`"]
    assert measured.endswith("×")
    assert result in ("met", "**missed**")
    assert rows["large: time"] == ["under 3 s", "", "not measured"]
    assert "| small | `teamlint check --staged --no-cache` | 40 files |" in done.stdout
    assert "| small, repeat | `teamlint check --staged` | 40 files |" in done.stdout


@pytest.fixture
def importable(monkeypatch):
    monkeypatch.syspath_prepend(PROJECT)


@pytest.mark.usefixtures("importable")
def test_targets_are_judged_by_the_median():
    from benchmarks import programs, report, timing

    def result(program, *walls, team="skills"):
        return timing.Result(timing.Job(program, team, None, []), [timing.Run(wall, 1, 1) for wall in walls], "")

    agnix, skillsaw, _ = programs.rivals()
    ours = [result(programs.teamlint("--no-cache"), 0.1, 1.5, 9), result(programs.teamlint(), 1, team="skills, repeat")]
    text = report.markdown([*ours, result(agnix, 1), result(skillsaw, 9)], load=0)
    assert "| at most 1.5× | 1.5× | met |" in text
    assert "| under 1× | 1× | **missed** |" in text
    assert "| at least 10× | 6× | **missed** |" in text
    assert "| at least 40× |  | not measured |" in text


@pytest.mark.usefixtures("importable")
def test_a_program_that_misses_files_is_not_timed(tmp_path):
    from benchmarks import programs, timing

    team = write(tmp_path / "team", {"teamai.yaml": TEAM})
    [result] = timing.measure([timing.Job(programs.teamlint(), "one", team, ["teamai.yaml", "gone.md"])], tmp_path)
    assert (result.runs, result.note) == ([], "it read 1 files, not 2")


@pytest.mark.usefixtures("importable")
def test_a_rival_that_cannot_be_installed_is_named(tmp_path, monkeypatch):
    from benchmarks import programs

    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(programs.NotMeasured, match=r"agnix==\S+ could not be installed: .*No matching distribution"):
        programs.install("agnix", tmp_path / "rivals")


@pytest.mark.parametrize("source", [["--staged"], ["--branch", "main"]], ids=["staged", "branch"])
def test_git_processes_do_not_grow_with_the_files(tmp_path, source):
    log = tmp_path / "git.log"
    counting_git = f'#!/bin/sh\necho started >> {shlex.quote(str(log))}\nexec {shlex.quote(shutil.which("git"))} "$@"\n'
    write(tmp_path, {"bin/git": counting_git})
    (tmp_path / "bin/git").chmod(0o755)

    def processes(files):
        skills = {f"skills/s{number}/SKILL.md": skill(f"s{number}") for number in range(files - 1)}
        team = write(tmp_path / str(files), {"teamai.yaml": TEAM, **skills})
        for arguments in (["init"], ["add", "--all"], ["commit", "-m", "Start"]):
            git(team, *arguments)
        log.write_text("")
        done = run("check", *source, cwd=team, env={"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"})
        assert f"Checked {files} files" in done.stdout + done.stderr
        return len(log.read_text().splitlines())

    assert processes(500) == processes(5) > 0


@pytest.mark.usefixtures("importable")
def test_the_history_is_timed_only_while_its_labels_are_read(tmp_path, monkeypatch):
    from benchmarks import runner, timing

    monkeypatch.setattr(timing, "_MOST_RUNS", 1)
    jobs = runner.history_jobs(tmp_path, runs=30)
    labels, attempts = jobs[0].data / "scores/labels.jsonl", jobs[0].data / "scores/attempts"
    assert len(labels.read_text().splitlines()) == len(list(attempts.glob("*/*.json"))) == 150
    results = [(result.note, len(result.runs)) for result in timing.measure(jobs, tmp_path)]
    assert results == [("the open work among 30 runs", 1)] * 3 + [("30 runs", 1)]
    labels.unlink()
    shutil.rmtree(attempts)
    assert timing.measure(jobs[:1], tmp_path)[0].note == "it leased work that has a label"


@pytest.mark.usefixtures("importable")
def test_an_edit_is_timed_only_if_its_fault_is_reported(tmp_path, monkeypatch):
    from benchmarks import editing, runner

    monkeypatch.setattr(editing, "EDITS", 4)
    result = runner.edit_result("medium", tmp_path, tmp_path)
    assert (result.note, len(result.runs)) == ("each new fault among 600 files", 4)
    write(result.job.folder, {".teamlint.yaml": "rules: { unknown-key: off }\n"})
    workflow = next(path for path in result.job.paths if path.startswith("workflows/"))
    assert editing.measure_edits(result.job, [workflow], tmp_path)[1:] == ([], "its answer did not name the fault")
