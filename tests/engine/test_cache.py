"""The cache and the other cores never change a result, and the cache holds no text."""

import json
import os
import subprocess
import sys
from random import Random

import pytest

from clones import new_team
from kit import TEAM, github_token, lint_folder, run, skill, write
from robustness.every_kind import FILES
from robustness.mutations import any_bytes, mutated
from teamlint.engine import cache
from teamlint.leaks import scan

ROUNDS = int(os.environ.get("ROUNDS", "1"))
LINKED = {"teamai.yaml": TEAM, "skills/a/SKILL.md": skill("a", "See [b](b.md)."), "skills/a/b.md": "At wiki.acme.io.\n"}
CONFIGS = [None, "internal-domains: [acme.io]\n", "exclude: [skills/]\n", "profile: fast\n", "rules: { leaks: off }\n"]


@pytest.fixture(autouse=True)
def folder(tmp_path_factory, monkeypatch):
    base = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(base))
    return base / "teamlint"


@pytest.fixture
def scanned(monkeypatch):
    """The paths that the leak scan has read since this was last called."""
    paths, find_leaks = [], scan.find_leaks

    def counting(text, *path_and_hosts):
        paths.extend(filter(None, path_and_hosts[:1]))  # a message is scanned under no path
        return find_leaks(text, *path_and_hosts)

    monkeypatch.setattr(scan, "find_leaks", counting)
    return lambda: sorted(paths.pop() for _ in range(len(paths)))


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_after_any_edits_a_cached_run_equals_a_fresh_one(tmp_path, seed):
    random, files = Random(seed), FILES | LINKED
    write(tmp_path, files)
    for _ in range(12):
        path, other = random.sample(sorted(files.keys() - {"teamai.yaml"}), 2)
        edits = [
            {path: mutated(random, files[path], github_token(seed))},
            {path: any_bytes(random, files[path])},
            {path: None},
            {path: files[other]},
            {random.choice(sorted(LINKED)[:2]): None},
            {".teamlint.yaml": random.choice(CONFIGS)},
            files,
        ]
        write(tmp_path, random.choice(edits))
        assert lint_folder(tmp_path).output == lint_folder(tmp_path, "--no-cache").output


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        ({"skills/a/b.md": None}, "broken-skill-link"),
        ({".teamlint.yaml": CONFIGS[1]}, "internal-address"),
        ({"skills/a/b.md": github_token()}, "leaked-credential"),
    ],
)
def test_whatever_a_scan_depends_on_makes_it_run_again(tmp_path, edit, rule):
    assert lint_folder(write(tmp_path, LINKED)).all == []
    assert lint_folder(write(tmp_path, edit)).only.rule == rule


def test_a_repeat_scans_only_what_changed_or_had_a_finding(tmp_path, scanned, folder):
    lint_folder(write(tmp_path, LINKED | {"docs/leak.md": github_token()}), "--no-cache")
    assert (len(scanned()), folder.exists()) == (4, False)
    lint_folder(tmp_path)
    assert len(scanned()) == 4
    lint_folder(write(tmp_path, {"skills/a/b.md": "Other text.\n"}))
    assert scanned() == ["docs/leak.md", "skills/a/b.md"]
    [file] = folder.iterdir()
    assert not any(word in file.read_bytes() for word in (github_token()[4:12].encode(), b"skills", b"orchard"))


@pytest.mark.parametrize("damage", [lambda data: data[:-7], lambda data: data[::-1], lambda data: b"\0" * 10_000_000])
def test_a_damaged_cache_is_replaced(tmp_path, scanned, folder, damage):
    expected = lint_folder(write(tmp_path, LINKED)).output
    [file] = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert lint_folder(tmp_path).output == expected
    scanned()
    assert (lint_folder(tmp_path).output, scanned()) == (expected, [])


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, folder):
    folder.write_text("in the way")
    assert lint_folder(write(tmp_path, LINKED)).status == 0


def test_it_never_lies_in_the_linted_tree(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    lint_folder(write(tmp_path, LINKED) / "skills")
    assert not (tmp_path / ".cache").exists()


def test_it_is_bounded(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_FILES", 3)
    for number in range(5):
        lint_folder(write(tmp_path / str(number), LINKED))
    assert len(list(folder.iterdir())) == 3
    first = max(file.stat().st_size for file in folder.iterdir())
    for number in range(20):
        lint_folder(write(tmp_path / "4", {"skills/a/b.md": f"Text {number}.\n"}))
    assert max(file.stat().st_size for file in folder.iterdir()) <= 3 * first


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough text for a second core, with a leak in every tenth file."""
    filler = "Run the tests before you ask for a review.\n" * 500
    files = {f"docs/{n}.md": filler + (github_token(n) if n % 10 == 0 else "") for n in range(100)}
    return new_team(tmp_path_factory.mktemp("large"), {"teamai.yaml": TEAM, **files})


def test_runs_at_the_same_time_agree(large):
    command = [sys.executable, "-m", "teamlint", "--json"]
    runs = [subprocess.Popen(command, cwd=large, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(4)]
    assert {each.communicate()[0] for each in runs} == {run("--json", cwd=large).stdout}


MAIN = """
import os, signal, sys
from teamlint.cli import main
from teamlint.leaks import scan
me, find_leaks = os.getpid(), scan.find_leaks
def find(*arguments):
    if os.getpid() != me:
        open({mark!r}, "w")
        {mishap}
    while {forks} and not os.path.exists({mark!r}):
        os.sched_yield()
    return find_leaks(*arguments)
scan.find_leaks = find
{setup}
sys.argv[1:] = ["--json", "--no-cache"]
main()
"""


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores")
@pytest.mark.parametrize(
    ("setup", "mishap", "forks"),
    [
        ("", "pass", True),
        ("", "raise MemoryError", True),
        ("", "os.kill(os.getpid(), signal.SIGKILL)", True),
        ("", "signal.pause()", True),
        ("signal.signal(signal.SIGCHLD, signal.SIG_IGN)", "pass", True),
        ("import _thread, time; _thread.start_new_thread(time.sleep, (9,))", "pass", False),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", "pass", False),
    ],
)
def test_the_report_is_whole_whatever_becomes_of_a_worker(large, tmp_path, setup, mishap, forks):
    mark = tmp_path / "forked"
    code = MAIN.format(setup=setup, mishap=mishap, mark=str(mark), forks=forks)
    done = subprocess.run([sys.executable, "-c", code], cwd=large, capture_output=True, encoding="utf-8", timeout=60)
    assert (json.loads(done.stdout)["counts"]["fail"], done.stderr, mark.exists()) == (10, "", forks)
