"""A team's bare repo and a clone of it, for real pushes."""

import json

from kit import TEAM, git, github_token, run, workflow, write

TOKEN = github_token()
SECRET = f"Use {TOKEN} to clone.\n"
BROKEN = {"workflows/ship.yaml": workflow("ship", "id: a, prompt: Go, scorers: [absent]")}


class Pair:
    def __init__(self, folder, files=None, *, publish=True):
        self.remote, self.clone = folder / "team.git", folder / "work"
        git(folder, "init", "--bare", self.remote)
        git(folder, "clone", self.remote, self.clone)
        self.commit(files or {"teamai.yaml": TEAM})
        if publish:
            self.git("push", "-u", "origin", "main")

    def guard(self, side):
        hooks("install", cwd=self.clone if side == "client" else self.remote)
        return self

    def git(self, *arguments):
        return git(self.clone, *arguments).stdout.strip()

    def commit(self, files, message="Change the team"):
        """With no commit hook, as teamai commits."""
        write(self.clone, files)
        self.git("add", "--all")
        self.git("commit", "--no-verify", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def publish_unchecked(self, files):
        """What a colleague pushed before there was a gate."""
        self.commit(files)
        git(self.remote, "fetch", self.clone, "+main:main")
        self.git("fetch", "origin")

    def refs(self):
        return git(self.remote, "for-each-ref").stdout

    def push(self, *arguments):
        """What git printed for a push that went through."""
        done = git(self.clone, "push", "origin", *(arguments or ["HEAD"]), check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def refused(self, *arguments):
        """What git printed for a push that changed nothing on the remote."""
        before = self.refs()
        done = git(self.clone, "push", "origin", *(arguments or ["HEAD"]), check=False)
        assert (done.returncode, self.refs()) == (1, before), done.stderr
        assert "The push is refused" in done.stderr
        assert TOKEN[4:] not in done.stdout + done.stderr
        return done.stderr


def hooks(action, *arguments, cwd, status=0):
    done = run("hook", action, "--json", *arguments, cwd=cwd)
    assert (done.returncode, done.stderr) == (status, ""), done.stdout
    return json.loads(done.stdout)


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return path


def teamai_clone(pair, data, config=""):
    """A clone and its config, as teamai keeps them in this folder."""
    clone = data / "team-repo"
    git(pair.clone, "clone", pair.remote, clone)
    repo = f"repo: {{ localPath: {json.dumps(str(clone))}, remote: {json.dumps(str(pair.remote))} }}\n"
    write(data, {"config.yaml": f"{repo}username: member\n{config}"})
    return clone
