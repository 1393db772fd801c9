"""`teamlint hook install` and `uninstall`, and what `doctor`, `show` and `check` know of teamai's clones."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from gate.pushing import BROKEN, SECRET, Pair, hooks, script, teamai_clone
from kit import PROJECT, ROLES, TEAM, git, roles, run, skill, write


@pytest.fixture
def bare(tmp_path):
    """A published team, with no hooks yet."""
    return Pair(tmp_path)


def git_files(pair):
    folder = pair.clone / ".git"
    names = (path for name in ("config", "hooks*/*", "teamlint/**/*") for path in folder.glob(name))
    return {path: path.read_bytes() for path in names if path.is_file()}


def doctor(cwd):
    return json.loads(run("doctor", "--json", cwd=cwd).stdout)


def problems(cwd):
    return {(each["level"], each["rule"]) for each in doctor(cwd)["problems"]}


def test_it_reaches_every_clone_of_teamai_from_any_folder(bare, home, tmp_path):
    project = write(tmp_path / "shop", {"README.md": ""})
    scope = f"scope: project\nprojectRoot: {project}\n"
    clones = [teamai_clone(bare, home / ".teamai"), teamai_clone(bare, home / ".teamai/projects/shop-1", scope)]
    unrelated = tmp_path / "unrelated"
    git(tmp_path, "init", unrelated)
    assert [each["teamai"] for each in hooks("install", cwd=unrelated)["clones"]] == [True, True]
    assert not (unrelated / ".git/hooks/pre-push").exists()
    for bare.clone in clones:
        bare.commit({"docs/a.md": SECRET})
        bare.refused()
        assert bare.git("status", "--porcelain") == ""
    hooks("uninstall", cwd=home)
    assert not any((clone / ".git/hooks/pre-push").exists() for clone in clones)


def test_with_nothing_to_guard(home):
    done = run("hook", "install", cwd=home)
    assert (done.returncode, "teamai init" in done.stderr) == (2, True)


def test_a_config_that_does_not_load_is_reported(bare, home):
    write(home, {".teamai/config.yaml": "repo: [\n"})
    assert hooks("install", cwd=bare.clone, status=1)["complete"] is False
    bare.commit(BROKEN)
    bare.refused()


def test_a_second_install_changes_nothing_and_uninstall_restores_all(bare):
    script(bare.clone / ".git/hooks/pre-push", "true")
    before = git_files(bare)
    hooks("install", cwd=bare.clone)
    installed = git_files(bare)
    again = hooks("install", cwd=bare.clone)
    assert ({each["action"] for each in again["clones"][0]["changes"]}, git_files(bare)) == ({"kept"}, installed)
    hooks("uninstall", cwd=bare.clone)
    assert git_files(bare) == before


def test_existing_hooks_keep_running_with_their_input_and_their_verdict(bare, tmp_path):
    log, folder = tmp_path / "log", bare.clone / ".git/hooks"
    write(folder, {"shared.sh": f"log={log}\n"})
    script(folder / "pre-commit", '. "$(dirname "$0")/shared.sh"; basename "$0" >> "$log"')
    script(folder / "pre-push", f'echo "$1" >> {log}; cat >> {log}; [ ! -e {tmp_path}/stop ]')
    hooks("install", cwd=bare.clone)
    bare.git("commit", "--allow-empty", "-m", "Nothing")
    bare.push("main")
    assert log.read_text().split()[:3] == ["pre-commit", "origin", "refs/heads/main"]
    write(tmp_path, {"stop": ""})
    assert git(bare.clone, "push", "origin", "HEAD:refs/heads/topic", check=False).returncode == 1


def test_an_existing_server_hook_keeps_running(bare, tmp_path):
    script(bare.remote / "hooks/pre-receive", f"cat > {tmp_path}/log")
    bare.guard("server").commit({})
    bare.push()
    assert (tmp_path / "log").read_text().endswith(" refs/heads/main\n")


def test_a_hooks_folder_of_the_whole_machine_is_left_alone_and_still_runs(bare, tmp_path, monkeypatch):
    config = shutil.copy(os.environ["GIT_CONFIG_GLOBAL"], tmp_path / "gitconfig")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    for name in ("commit-msg", "pre-push"):
        script(tmp_path / "hooks" / name, f"echo {name} >> {tmp_path}/log")
    bare.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    before = git_files(bare)
    hooks("install", cwd=bare.clone)
    bare.git("commit", "--allow-empty", "-m", "Nothing")
    bare.push()
    assert (tmp_path / "log").read_text().split() == ["commit-msg", "pre-push"]
    assert sorted(os.listdir(tmp_path / "hooks")) == ["commit-msg", "pre-push"]
    bare.commit(BROKEN)
    bare.refused()
    hooks("uninstall", cwd=bare.clone)
    assert git_files(bare) == before


def test_a_hook_that_somebody_edited_is_not_removed(pair):
    hook = pair.clone / ".git/hooks/pre-push"
    hook.write_text(hook.read_text() + "make lint\n")
    assert hooks("uninstall", cwd=pair.clone, status=1)["complete"] is False
    assert "make lint" in hook.read_text()


def test_the_commit_hook_of_the_first_release_works_and_can_be_removed(bare):
    hook = shutil.copy(PROJECT / "fixtures/hook-format-1/pre-commit", bare.clone / ".git/hooks")
    os.chmod(hook, 0o755)
    bare.git("config", "teamlint.python", sys.executable)
    write(bare.clone, BROKEN)
    bare.git("add", "--all")
    assert "unknown-scorer" in git(bare.clone, "commit", "-m", "Break", check=False).stderr
    hooks("uninstall", cwd=bare.clone)
    assert not os.path.exists(hook)


def test_the_commit_hook_passes_an_old_fault(pair):
    pair.publish_unchecked(BROKEN)
    write(pair.clone, {"docs/a.md": "Text.\n"})
    pair.git("add", "--all")
    assert git(pair.clone, "commit", "-m", "Write", check=False).returncode == 0


def test_the_commit_hook_passes_a_fault_that_a_merge_takes_in(pair):
    pair.git("branch", "topic")
    pair.publish_unchecked(BROKEN)
    pair.git("switch", "topic")
    pair.commit({"docs/a.md": "Text.\n"})
    pair.git("merge", "--no-commit", "main")
    assert git(pair.clone, "commit", "--no-edit", check=False).returncode == 0


def test_the_commit_hook_lints_a_first_commit_whole(tmp_path):
    repo = write(tmp_path / "new", {"teamai.yaml": TEAM, **BROKEN})
    git(repo, "init")
    hooks("install", cwd=repo)
    git(repo, "add", "--all")
    assert "unknown-scorer" in git(repo, "commit", "-m", "Start", check=False).stderr


def test_where_teamai_serves_projects_only_the_errors_name_them(bare, home):
    project = write(home / "shop", {"README.md": ""})
    teamai_clone(bare, home / ".teamai/projects/shop-1", f"scope: project\nprojectRoot: {project}\n")
    assert "`~/shop`" in run("doctor", cwd=home).stderr
    assert "~/.teamai/projects/shop-1/team-repo" in run("check", cwd=home).stderr


def test_a_gate_that_lost_teamlint_stops_the_push_and_leaves_teamai_working(bare, home, monkeypatch):
    bare.clone = teamai_clone(bare, home / ".teamai")
    hooks("install", cwd=home)
    bare.git("config", "teamlint.python", home / "removed")
    assert ("warn", "push-gate-missing") in problems(home)
    folders = [folder for folder in os.get_exec_path() if not shutil.which("teamlint", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    bare.git("switch", "-c", "teamai/push/member/1")
    bare.commit({})
    done = git(bare.clone, "push", "origin", "HEAD", check=False)
    assert (done.returncode, "nothing was checked" in done.stderr) == (1, True)
    assert bare.git("branch", "--show-current") == "main"


def test_doctor_checks_the_gate_and_the_branch_of_teamais_clone(bare, home):
    clone = teamai_clone(bare, home / ".teamai")
    assert ("warn", "push-gate-missing") in problems(home)
    hooks("install", cwd=home)
    assert problems(home) == set()
    git(clone, "switch", "-c", "teamai/push/member/1")
    [stuck] = doctor(home)["problems"]
    assert (stuck["level"], stuck["rule"]) == ("fail", "clone-stuck")
    subprocess.run(stuck["help"].partition("Run: ")[2], shell=True, cwd=home, check=True)
    assert problems(home) == set()


def test_doctor_says_nothing_of_judging_to_a_team_without_scorers(bare, home):
    teamai_clone(bare, home / ".teamai")
    assert "judge" not in run("doctor", cwd=home).stdout.lower()


def test_outside_a_team_show_and_check_know_teamais_clone(tmp_path, home):
    skills = {f"skills/{id}/{id}-tips/SKILL.md": skill(f"{id}-tips") for id in ("dev", "ops")}
    pair = Pair(tmp_path, {"teamai.yaml": TEAM, ROLES: roles(dev={"skills": "dev"}, ops={"skills": "ops"}), **skills})
    teamai_clone(pair, home / ".teamai", "primaryRole: ops\n")
    for arguments, role in (((), "ops"), (("--role", "dev"), "dev")):
        shown = run("show", "--json", *arguments, cwd=home).stdout
        assert shown == run("show", "--json", "--role", role, cwd=pair.clone).stdout
    done = run("check", cwd=home)
    assert (done.returncode, "~/.teamai/team-repo" in done.stderr) == (2, True)


SCRIPT = {".lefthook/pre-push/teamlint.sh": 'teamlint hook pre-push "$@"\n'}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"lefthook.yml": "pre-push: { scripts: { teamlint.sh: { use_stdin: true } } }\n", **SCRIPT}, None),
        ({".lefthook.yaml": "\ufeffpre-push:\r\n  jobs: [{script: teamlint.sh, use_stdin: yes}]\r\n", **SCRIPT}, None),
        ({"lefthook.toml": '[pre-push.scripts."teamlint.sh"]\nuse_stdin = true\n', **SCRIPT}, None),
        ({"lefthook.yml": "pre-push: { scripts: { teamlint.sh: { runner: sh } } }\n", **SCRIPT}, "list of refs"),
        ({"lefthook.yml": "pre-push: { jobs: [{ run: teamlint hook pre-push, use_stdin: true }] }\n"}, "skips a"),
        ({"lefthook.yml": "pre-push: { skip: true, jobs: [{ run: teamlint hook pre-push }] }\n"}, "does not run"),
        ({"lefthook.yml": "pre-push: [\n"}, "does not parse"),
    ],
)
def test_doctor_reads_the_config_of_lefthook(bare, files, cause):
    script(bare.clone / ".git/hooks/pre-push", 'call_lefthook run "pre-push" "$@"')
    said = [each for each in doctor(write(bare.clone, files))["problems"] if each["rule"] == "push-gate-missing"]
    assert [cause in each["message"] for each in said] == ([True] if cause else [])
