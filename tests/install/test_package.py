"""Installing teamlint outside the checkout, and linting with it."""

import json
import subprocess
import sys
import venv
import zipfile

from kit import TEAM, git, github_token, lint_folder, scorer, workflow, write

FAULTY = {
    "teamai.yaml": TEAM,
    "scorers/tests.md": scorer("samplingRate: 500"),
    "workflows/ship.yaml": workflow("ship", "id: a, needs: [b], command: make", "id: b, needs:[a], command: make"),
    "docs/setup.md": f"部署说明 {github_token()}\n".encode("gbk"),
}


def succeed(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_installs_and_lints(requirement, folder):
    venv.create(folder / "venv", symlinks=True)
    python, teamlint = folder / "venv/bin/python", folder / "venv/bin/teamlint"
    succeed(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=folder)
    assert str(folder / "venv") in succeed(python, "-c", "import teamlint; print(teamlint.__file__)", cwd=folder)

    team = write(folder / "team", FAULTY)
    done = subprocess.run([teamlint, "--json"], cwd=team, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (1, "")
    failing = [finding["path"] for finding in json.loads(done.stdout)["findings"] if finding["level"] == "fail"]
    assert failing == ["docs/setup.md", "scorers/tests.md", "workflows/ship.yaml"]
    assert failing == [found.path for found in lint_folder(team).findings]
    assert "Bad" in succeed(teamlint, "rules", "leaked-credential", cwd=folder)


def test_the_wheel(published, tmp_path):
    # Without --wheel, the wheel is built from the source archive, which checks that too.
    succeed(sys.executable, "-m", "build", "--outdir", tmp_path, published, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    sources = git(published, "ls-files", "linter", "schemas").stdout.split()
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert shipped == {name.replace("schemas/", "teamlint/schemas/", 1).removeprefix("linter/") for name in sources}
    assert_installs_and_lints(wheel, tmp_path)


def test_a_git_url(published, tmp_path):
    assert_installs_and_lints(f"git+{published.as_uri()}", tmp_path)
