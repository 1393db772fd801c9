"""Publishing from clones as people and CI really have them, without disturbing any."""

import base64
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from kit import git, made_up, write
from scoring.kits.labels import BRANCH, MONTH, keep, line, remote_labels, remote_paths, report, script, send
from scoring.kits.machine import commit, label
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.store import pending_labels

PASSWORD = made_up(12)
LOGIN = "Basic " + base64.b64encode(f"mei:{PASSWORD}".encode()).decode()


@pytest.fixture
def remote(machine):
    """It has a label already, and the machine has another pending."""
    remote = machine.with_remote()
    report(remote, {MONTH: line(label(number=2)), "stats/li.yaml": "a: 1\n"})
    keep(machine, label())
    return remote


@pytest.fixture
def url(remote):
    """The remote over HTTP, behind a login."""

    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get("Authorization") != LOGIN:
                self.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
                return
            path, _, query = self.path.partition("?")
            request = {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command, "REMOTE_USER": "mei"}
            request |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "GIT_HTTP_EXPORT_ALL": "1"}
            env = {**os.environ, **request, "GIT_PROJECT_ROOT": str(remote.parent)}
            answer = subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True).stdout
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/remote.git"
        server.shutdown()


def publishes(machine, remote):
    assert send(machine) == (True, 1, 0, None)
    assert remote_labels(remote) == [label(number=2), label()]
    return remote_paths(remote) == [MONTH, "stats/li.yaml"]


def test_the_checkout_is_left_alone_and_no_hook_runs(machine, remote):
    team, ran = machine.team, machine.folder / "ran"
    git(team, "branch", BRANCH)
    git(team, "tag", "-a", "-m", "local", "local")
    git(remote, "tag", "theirs", BRANCH)
    write(team, {"staged.md": "a"})
    git(team, "add", "staged.md")
    write(team, {"staged.md": "b", "untracked.md": "c"})
    for setting in ("push.followTags", "fetch.prune", "fetch.pruneTags", "fetch.writeCommitGraph"):
        git(team, "config", setting, "true")
    for hook in ("pre-push", "reference-transaction", "pre-commit", "post-commit", "pre-auto-gc", "post-index-change"):
        script(team / ".git/hooks" / hook, f"touch {ran}; exit 1")

    def state():
        files = (path for path in team.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if not path.match("objects/??/*")}

    before = state()
    assert publishes(machine, remote)

    changed = {str(path.relative_to(team)) for path, _ in before.items() ^ state().items()}
    assert changed == {f".git/refs/remotes/origin/{BRANCH}", f".git/logs/refs/remotes/origin/{BRANCH}"}
    assert not ran.exists()
    assert git(remote, "tag").stdout == "theirs\n"


def test_a_mirrors_refspec_moves_no_local_branch(machine, remote):
    git(machine.team, "branch", BRANCH)
    git(machine.team, "config", "remote.origin.fetch", "+refs/*:refs/*")
    git(machine.team, "config", "remote.origin.mirror", "true")
    before = git(machine.team, "for-each-ref", "refs/heads").stdout
    assert publishes(machine, remote)
    assert git(machine.team, "for-each-ref", "refs/heads").stdout == before


def test_a_relative_url_from_a_subfolder(machine, remote, monkeypatch):
    git(machine.team, "remote", "set-url", "origin", "../remote.git")
    monkeypatch.chdir(machine.team / "scorers")
    assert publishes(machine, remote)


def test_instead_of(machine, remote):
    git(machine.team, "remote", "set-url", "origin", "short:remote.git")
    git(machine.team, "config", f"url.{machine.folder}/.insteadOf", "short:")
    assert publishes(machine, remote)


def test_a_push_url_beside_a_mirror_that_lags(machine, remote):
    git(machine.folder, "init", "-q", "--bare", "lagging.git")
    git(machine.team, "remote", "set-url", "origin", machine.folder / "lagging.git")
    git(machine.team, "remote", "set-url", "--push", "origin", remote)
    assert publishes(machine, remote)


@pytest.mark.parametrize("options", [["--depth=1"], ["--depth=1", "--no-single-branch"], ["--filter=blob:none"]])
def test_shallow_and_partial_clones(machine, remote, options, monkeypatch):
    commit(machine.team, {"docs/more.md": "More.\n"})
    git(machine.team, "push", "-q", "origin", "main")
    report(remote, {})
    git(remote, "config", "uploadpack.allowFilter", "true")
    monkeypatch.chdir(machine.folder)
    shutil.rmtree(machine.team)
    git(machine.folder, "clone", "-q", *options, remote.as_uri(), machine.team)
    assert publishes(machine, remote)


def test_a_linked_work_tree_under_the_variables_of_a_hook(machine, remote, monkeypatch):
    git(machine.team, "worktree", "add", "-q", "--detach", machine.folder / "linked")
    machine.team = machine.folder / "linked"
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(machine.folder / "theirs/.git"))
        patch.setenv("GIT_INDEX_FILE", str(machine.folder / "theirs/.git/index"))
        assert send(machine).published
    assert remote_labels(remote) == [label(number=2), label()]


def test_no_identity_and_signing_that_cannot_work(machine, remote, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for setting in ("commit.gpgSign", "push.gpgSign", "user.useConfigOnly", "core.autocrlf"):
        git(machine.team, "config", setting, "true")
    assert publishes(machine, remote)
    assert git(remote, "log", "-1", "--format=%ae %ce", BRANCH).stdout.split() == ["teamlint@teamlint.invalid"] * 2


def test_the_users_own_identity_is_used(machine, remote):
    assert publishes(machine, remote)
    assert git(remote, "log", "-1", "--format=%ae %ce", BRANCH).stdout.split() == ["tests@example.com"] * 2


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("http.extraheader", f"Authorization: {LOGIN}"),
        ("credential.helper", f"!f() {{ echo username=mei; echo password={PASSWORD}; }}; f"),
    ],
    ids=["header", "helper"],
)
def test_the_clones_own_login_over_http(machine, remote, url, setting, value):
    git(machine.team, "remote", "set-url", "origin", url)
    git(machine.team, "config", setting, value)
    assert publishes(machine, remote)


@pytest.mark.parametrize(
    ("login", "query", "cause"),
    [
        ("", "", "terminal prompts disabled"),
        ("{}@", "", "terminal prompts disabled"),
        ("mei:{}@", "", "Authentication failed"),
        ("", "?access={}", "terminal prompts disabled"),
    ],
)
def test_a_failed_login_asks_nothing_and_shows_no_credential(machine, remote, url, login, query, cause, monkeypatch):
    secret = made_up(9, seed=1)
    monkeypatch.setenv("TEAMLINT_AUDIT_LEVEL", "payloads")
    git(machine.team, "remote", "set-url", "origin", (url.replace("//", f"//{login}") + query).format(secret))
    with pytest.raises(ScoringError, match=cause) as refusal:
        send(machine)
    assert secret not in str(refusal.value) + (machine.data / "audit/trail.jsonl").read_text()
    assert pending_labels(machine.home) == [label()]


def test_a_remote_that_never_answers_is_given_up_with_its_helper(machine, remote, monkeypatch):
    pid = machine.folder / "pid"
    git(
        machine.team,
        "config",
        "remote.origin.uploadpack",
        script(machine.bin / "mute", f"echo $$ > {pid}; exec sleep 600"),
    )
    monkeypatch.setenv("TEAMLINT_GIT_TIMEOUT", "2")

    with pytest.raises(ScoringError, match="git fetch did not end in 2 s"):
        send(machine)

    assert has_ended(int(pid.read_text()))
    assert pending_labels(machine.home) == [label()]


def test_ssh_finds_no_terminal_to_ask_on(machine, remote):
    ssh = script(machine.bin / "ssh", "(: </dev/tty) 2>/dev/null && echo could ask >&2 || echo cannot ask >&2; exit 1")
    git(machine.team, "config", "core.sshCommand", ssh)
    git(machine.team, "remote", "set-url", "origin", "git@git.example.com:team.git")

    def on_a_terminal(*command):
        program = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])", *command]
        return subprocess.run(program, input="", capture_output=True, text=True).stdout

    assert "could ask" in on_a_terminal("git", "fetch")
    assert "cannot ask" in on_a_terminal(*machine.command("labels", "publish"))


def has_ended(pid):
    try:
        psutil.Process(pid).wait(1)
    except psutil.TimeoutExpired:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass
    return True


@pytest.mark.parametrize("limit", ["soon", "0", "nan", "1e99"])
def test_a_bad_time_limit_is_named(machine, remote, limit, monkeypatch):
    monkeypatch.setenv("TEAMLINT_GIT_TIMEOUT", limit)
    with pytest.raises(ScoringError, match=f"TEAMLINT_GIT_TIMEOUT is `{limit}`"):
        send(machine)
