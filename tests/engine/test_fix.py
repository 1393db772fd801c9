"""`--fix` and `--diff`."""

import os
import resource
import subprocess
import sys

import pytest

from kit import ROLES, TEAM, agent, contents, git, github_token, lint_folder, roles, run, scorer, skill, workflow, write

SCORER, ENV, AGENT = "scorers/tests.md", "env/env.yaml", "agents/critic.yaml"
PORT = "# Ports\nvariables:\n  - key: PORT   # 端口\n    value: {}  # keep\n"


@pytest.fixture
def fixed(tmp_path):
    """The files after --fix, having checked that a second run changes nothing."""

    def fix(files, *flags):
        lint_folder(write(tmp_path, {"teamai.yaml": TEAM, **files}), "--fix", *flags)
        once = contents(tmp_path)
        lint_folder(tmp_path, "--fix", *flags)
        assert contents(tmp_path) == once
        return {path: data for path, data in once.items() if path != "teamai.yaml"}

    return fix


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (SCORER, scorer("sampleRate: 10  # a tenth"), scorer("samplingRate: 10  # a tenth")),
        (SCORER, scorer("'sampling_rate': '10'"), scorer("'samplingRate': 10")),
        (SCORER, "\n \n" + scorer().replace("passingScore", "pasingScore"), scorer()),
        (SCORER, scorer().replace("covered", "2026-01-02"), scorer().replace("covered", '"2026-01-02"')),
        ("scorers/scoring.yaml", "batch: yes\nskill_routing: Off\n", "batch: true\nskill_routing: false\n"),
        (ENV, PORT.format("8080"), PORT.format('"8080"')),
        (ENV, PORT.format("1.10"), PORT.format('"1.10"')),
        ("skills/a/SKILL.md", "\n" + skill("a"), skill("a")),
        (
            "workflows/w.yaml",
            workflow("w", "id: 1, comand: make", "id: b, need: ['1'], prompt: Go"),
            workflow("w", 'id: "1", command: make', "id: b, needs: ['1'], prompt: Go"),
        ),
        (
            ROLES,
            "version: '1'\nroles:\n- id: dev\n  resources: { knowlege: &all [], skills: *all }\n",
            "version: 1\nroles:\n- id: dev\n  resources: { knowledge: &all [], skills: *all }\n",
        ),
    ],
)
def test_safe_fixes(fixed, tmp_path, path, before, after):
    assert fixed({path: before}) == {path: after.encode()}
    assert lint_folder(tmp_path).status == 0


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SCORER, scorer("samplingRate: 5\nsampleRate: 10")),
        (SCORER, scorer("sampleRate: 5\nsamplingRat: 10")),
        (SCORER, scorer("owner: me")),
        (SCORER, scorer("samplingRate: '010'")),
        (SCORER, "\n---\nnever: closed\n"),
        ("workflows/w.yaml", workflow("w", "id: a, prompt: Go, neds: [], need: []")),
        (ENV, "variables:\n  - { key: A, value: &port 80 }\n  - { key: B, value: *port }\n"),
        (ENV, PORT.format("8080").replace("Ports", "各服务的端口").encode() + b"# \xff\n"),
        (SCORER, scorer("sampleRate: 10  # teamlint: ignore[unknown-key]")),
    ],
)
def test_what_has_no_single_answer_is_left_alone(fixed, path, text):
    assert fixed({path: text}, "--unsafe-fixes") == {path: text if isinstance(text, bytes) else text.encode()}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({AGENT: agent("critic", "modle: opus")}, {AGENT: agent("critic", "model: opus")}),
        ({ROLES: roles(dev={"scorer": ""})}, {ROLES: roles(dev={"scorers": ""})}),
        ({"env/env.yml": PORT.format("80")}, {ENV: PORT.format('"80"')}),
        ({"scorers/scoring.yml": "batch: true\n"}, {"scorers/scoring.yaml": "batch: true\n"}),
    ],
)
def test_a_fix_that_changes_what_members_receive_is_opt_in(fixed, before, after):
    assert fixed(before) == {path: text.encode() for path, text in before.items()}
    assert fixed(before, "--unsafe-fixes") == {path: text.encode() for path, text in after.items()}


def test_a_rename_replaces_no_file_even_an_ignored_one(fixed):
    files = {"agents/a.yml": agent("a"), "agents/a.yaml": "mine", ".gitignore": "a.yaml\n"}
    assert fixed(files, "--unsafe-fixes") == {path: text.encode() for path, text in files.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_encoding_and_line_ends_survive(fixed, encoding):
    def saved(value):
        return PORT.format(value).replace("\n", "\r\n").rstrip().encode(encoding)

    assert fixed({ENV: saved("8080")}) == {ENV: saved('"8080"')}


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_file_that_is_not_utf8_is_left_as_it_is_and_no_fix_is_offered(fixed, lint, encoding):
    files = {ENV: PORT.format("8080").encode(encoding)}
    assert (fixed(files), lint(files).only.json["fix"]) == (files, None)


def test_permissions_survive_and_a_link_is_not_written_through(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "shared.txt": PORT.format("80"), "scorers/scoring.yaml": "batch: no\n"})
    (tmp_path / "env").mkdir()
    (tmp_path / ENV).symlink_to("../shared.txt")
    (tmp_path / "scorers/scoring.yaml").chmod(0o750)
    assert run("--fix", cwd=tmp_path).stderr == "Fixed 1 fault in 1 file.\n"
    assert os.stat(tmp_path / "scorers/scoring.yaml").st_mode & 0o777 == 0o750
    assert (tmp_path / ENV).is_symlink()
    assert "value: 80 " in (tmp_path / "shared.txt").read_text(encoding="utf-8")


def test_a_write_that_fails_leaves_the_file_whole(tmp_path):
    before = contents(write(tmp_path, {"teamai.yaml": TEAM, ENV: PORT.format("8080")}))
    done = subprocess.run(
        [sys.executable, "-B", "-m", "teamlint", "--fix"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)),
    )
    assert (done.returncode, "is unchanged" in done.stderr) == (2, True)
    assert contents(tmp_path) == before


def test_an_embedded_team_is_fixed_from_a_subfolder(tmp_path):
    files = {".teamai/teamai.yaml": TEAM + "mode: self\n", f".teamai/{ENV}": PORT.format("80"), "src/a.py": ""}
    git(write(tmp_path, files), "init")
    assert run("--fix", cwd=tmp_path / "src").returncode == 0
    assert contents(tmp_path)[f".teamai/{ENV}"] == PORT.format('"80"').encode()


def test_the_diff_is_what_fix_would_do(tmp_path, snapshot):
    files = {"teamai.yaml": TEAM, ENV: PORT.format("8080"), "agents/a.yml": agent("a", "modle: opus")}
    before = contents(write(tmp_path, files))
    done = run("--diff", "--unsafe-fixes", cwd=tmp_path)
    assert (done.returncode, contents(tmp_path)) == (1, before)
    assert done.stdout + done.stderr == snapshot
    write(tmp_path, {ENV: PORT.format('"8080"')})  # a patch that hides a value does not apply
    write(tmp_path, {"fix.patch": run("--diff", "--unsafe-fixes", cwd=tmp_path).stdout})
    git(tmp_path, "apply", "fix.patch")
    assert run("--diff", "--unsafe-fixes", cwd=tmp_path).returncode == 0


def test_the_diff_masks_secrets(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, SCORER: scorer("sampleRate: 10", prompt=github_token())})
    diff = run("--diff", cwd=tmp_path).stdout
    assert "[redacted]" in diff
    assert github_token()[4:] not in diff


@pytest.mark.parametrize("flags", [("--fix", "--staged"), ("--diff", "--branch", "main"), ("--unsafe-fixes",)])
def test_fixes_need_the_working_tree(tmp_path, flags):
    assert run(*flags, cwd=write(tmp_path, {"teamai.yaml": TEAM})).returncode == 2
