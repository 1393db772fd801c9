"""Running `teamlint init`, and reading what it did."""

import json

from clones import LEAK, commit
from kit import git, run


def init(folder, *arguments):
    done = run("init", "--json", *arguments, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def paths(outcome, action):
    return [change["path"] for change in outcome["changes"] if change["action"] == action and change["path"]]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_guards(repo, root=""):
    """A clean commit passes, and a faulty one is stopped by one lint."""
    commit(repo, {f"{root}docs/a.md": "Fine.\n"})
    head = git(repo, "rev-parse", "HEAD").stdout
    done = commit(repo, {f"{root}docs/a.md": LEAK}, check=False)
    assert done.stderr.count("fail[internal-address]") == 1, done.stderr
    assert (done.returncode, git(repo, "rev-parse", "HEAD").stdout) == (1, head)
