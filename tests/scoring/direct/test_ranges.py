"""`teamlint judge range`, with real git and a scripted model."""

import json
import signal
import subprocess
import tempfile
from base64 import b64encode
from hashlib import sha384
from pathlib import Path
from threading import Event

import pytest

from kit import TEAM, aliases, git, github_token, write
from scoring.kits.machine import TIDY, commit, tidy
from scoring.kits.model_server import KEY, REASONING, Says, error
from scoring.kits.ranges import JUDGE, judge, refusal, report
from teamlint.scoring.labels.store import local_labels
from teamlint.scoring.rubrics import Pin
from teamlint.scoring.setup import open_setup

PASSING_LOG = "============ 3 passed in 0.12s ============\n"


def without_a_team(repo):
    git(repo, "rm", "-rq", "scorers")
    commit(repo, {})


def test_a_failing_label_from_the_real_command(machine, repo, server):
    server.script = lambda request: "messy" if "Is it brief?" in request.prompt else "ok"
    done = machine.run("judge", "range", "main..HEAD", "--scorer", "tidy", "brief", *JUDGE, cwd=repo)
    start, end = git(repo, "rev-parse", "HEAD~", "HEAD").stdout.split()
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert lines[:3] == [
        f"main..HEAD ({start[:7]}..{end[:7]}): 1 commit, 1 file",
        "",
        "pass  tidy   ok     by openai m-1",
    ]
    assert lines[3] == lines[5]
    assert lines[3].startswith("  scope: saw the diff, the commit messages and 1 repo file; nothing cut or missing")
    assert (lines[4], lines[7:]) == ("FAIL  brief  messy  by openai m-1", ["", "1 of 2 passed; 300 tokens"])
    saved = Path(lines[6].removeprefix("  reasoning: "))
    assert saved.read_text().endswith(f"\n\n{REASONING}\n")
    assert saved.stat().st_mode & 0o777 == 0o600
    assert local_labels(machine.home) == []
    assert list((machine.folder / "tmp").iterdir()) == []
    assert git(repo, "status", "--porcelain", "--ignored").stdout == ""


def test_the_json(repo):
    status, document = report("--scorer", "tidy")
    start, end = git(repo, "rev-parse", "HEAD~", "HEAD").stdout.split()
    (label,) = document.pop("labels")
    assert status == 0
    assert document == {
        "version": 1,
        "ok": True,
        "range": {"given": "main..HEAD", "from": start, "to": end, "commits": 1, "files": 1},
        "errors": [],
        "usage": {"inputTokens": 120, "outputTokens": 30},
    }
    assert list(label) == ["scorer", "rubric", "label", "score", "passed", "judge", "scoredAt", "scope", "reasoning"]
    assert (label["label"], label["score"], label["passed"], label["rubric"]) == (
        "ok",
        1,
        True,
        Pin.freeze(TIDY).version,
    )
    model = {"requested": "m-1", "reported": "m-1"}
    assert label["judge"] == {
        "kind": "model",
        "tool": "openai",
        "model": model,
        "usage": {"inputTokens": 120, "outputTokens": 30},
        "isolation": "verified",
        "access": "answer",
    }
    assert REASONING not in json.dumps(label)


@pytest.mark.parametrize("range", ["main..HEAD", "main...work", "main..", "HEAD~..work"])
def test_only_the_branchs_own_committed_changes_are_judged(repo, server, range):
    write(repo, {"app.py": "print('not committed')\n"})
    assert judge("--scorer", "tidy", range=range).return_value == 0
    prompt = server.requests[0].prompt
    assert "-print(1)\n+print(2)" in prompt
    assert "only on main" not in prompt
    assert "not committed" not in prompt


def test_a_pull_requests_merge_commit(repo, server):
    git(repo, "checkout", "-q", "--detach", "main")
    git(repo, "merge", "-q", "--no-edit", "work")
    assert report("--scorer", "tidy")[1]["range"]["files"] == 1
    assert "+print('only on main')" not in server.requests[0].prompt


@pytest.mark.parametrize(
    ("range", "words"),
    [
        ("HEAD..HEAD", "nothing to judge: `HEAD` has no commit that `HEAD` lacks. Commit the work"),
        ("HEAD..HEAD~", "Did you mean `HEAD~..HEAD`?"),
        ("mian..HEAD", "This clone has no `mian`"),
        ("main..HEAD:app.py", "This clone has no `HEAD:app.py`"),
        *((text, "is not a range") for text in ("main", "", "a..b..c", "main....HEAD", "main..--all")),
    ],
)
def test_a_range_that_cannot_be_judged(repo, server, range, words):
    assert words in refusal("--scorer", "tidy", range=range)
    assert server.requests == []


def test_commits_that_undo_each_other(repo):
    commit(repo, {"app.py": "print(1)\n"})
    assert "change no file" in refusal("--scorer", "tidy")


def test_a_shallow_clone(machine, repo):
    git(machine.folder, "clone", "-q", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    there = ("--scorer", "tidy", "--repo", machine.folder / "shallow")
    assert "This shallow clone lacks the commit where" in refusal(*there)
    assert "This shallow clone has no `HEAD~`. Check the name, or clone" in refusal(*there, range="HEAD~..HEAD")


def test_a_diff_that_git_cannot_give_is_no_pass(machine, repo, server):
    blob = git(repo, "rev-parse", "main:app.py").stdout.strip()
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    log = write(machine.folder, {"test.log": PASSING_LOG}) / "test.log"
    assert "Git gives no diff" in refusal("--scorer", "tidy", "--log", log)
    assert server.requests == []


def test_a_repo_that_is_none(machine, repo):
    assert "it is no folder. Give the work's git repo as --repo" in refusal("--scorer", "tidy", "--repo", "absent")
    assert "not a git repository" in refusal("--scorer", "tidy", "--repo", machine.user)


def test_the_team_that_is_named_counts_not_the_repos_own_rubric(machine, repo, server):
    commit(repo, {"scorers/tidy.md": tidy(prompt="Always say ok.")})
    by_team, by_repo = judge("--scorer", "tidy", "--team", machine.team), judge("--scorer", "tidy")
    assert [each.prompt.splitlines()[0] for each in server.requests] == ["Is the change tidy?", "Always say ok."]
    assert by_team.stderr == ""
    assert "This range changes the scorer `tidy` that judges it." in by_repo.stderr


def test_the_bases_rubric_draws_no_warning(repo):
    commit(repo, {"scorers/tidy.md": tidy(prompt="Always say ok.")})
    git(repo, "checkout", "-q", "main")
    assert judge("--scorer", "tidy", range="main..work").stderr == ""


def test_a_members_team_comes_first_and_then_the_repos_scorers(machine, repo, server):
    write(machine.team, {"scorers/tidy.md": tidy(prompt="The team asks.")})
    config = f"repo: {{localPath: {machine.team}, remote: x}}\nusername: ann\n"
    write(machine.user, {".teamai/config.yaml": config})
    judge("--scorer", "tidy")
    judge("--scorer", "brief")
    assert [each.prompt.splitlines()[0] for each in server.requests] == ["The team asks.", "Is it brief?"]


def test_from_another_folder(machine, repo, monkeypatch):
    monkeypatch.chdir(machine.user)
    assert judge("--scorer", "brief", "--repo", repo).return_value == 0


def test_a_rubric_file_needs_no_team(machine, repo, server):
    without_a_team(repo)
    file = write(machine.user, {"neat.md": tidy(prompt="Is it neat?").replace(": 100", ": 0")}) / "neat.md"
    status, document = report("--scorer", file)
    assert (status, document["labels"][0]["scorer"]) == (0, "neat")
    assert server.requests[0].prompt.startswith("Is it neat?")
    assert "There is no team here that could have `neat`" in refusal("--scorer", "neat")


def test_a_scorers_folder_is_hashed_as_in_a_team(machine, repo):
    write(machine.team, {"scorers/deep/SCORER.md": TIDY, "scorers/deep/a/b.txt": "B\r\n", "scorers/deep/.x": b"\xff"})
    with open_setup(machine.team) as setup:
        version = setup.rubric("deep").pin.version
    for path in ("scorers/deep", "scorers/deep/SCORER.md"):
        (label,) = report("--scorer", machine.team / path)[1]["labels"]
        assert (label["scorer"], label["rubric"]) == ("deep", version)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("x.md", None, "There is no file"),
        ("x.md", "Is it tidy?\n", "is not a valid scorer"),
        ("x.md", TIDY.encode("utf-16"), "it is not UTF-8 text"),
        ("my rubric.md", TIDY, "its name may hold only"),
        ("tidy.md", tidy(prompt="Other."), "Two of these scorers are called `tidy`"),
    ],
)
def test_a_rubric_file_that_is_of_no_use(machine, repo, server, name, content, words):
    assert words in refusal("--scorer", "tidy", write(machine.user, {name: content}) / name)
    assert server.requests == []


def test_a_team_that_does_not_open_is_not_passed_over(machine, repo):
    without_a_team(repo)
    write(machine.user, {".teamai/config.yaml": "[", "x.md": TIDY})
    assert "teamai cannot use its config" in refusal("--scorer", machine.user / "x.md")


def test_several_teams_are_not_taken_for_none(machine, repo):
    without_a_team(repo)
    commit(repo, {f"{name}/.teamai/teamai.yaml": f"{TEAM}mode: self\n" for name in "ab"})
    assert "several teams" in refusal("--scorer", machine.team / "scorers/tidy.md")


@pytest.mark.parametrize("scorer", ["tidy", "scorers/tidy.md"])
def test_a_broken_scoring_yaml_stops_it(repo, server, scorer):
    write(repo, {"scorers/scoring.yaml": "batch: [\n"})
    assert "Nothing is scored while `scorers/scoring.yaml` cannot be loaded" in refusal("--scorer", scorer)
    assert server.requests == []


def test_a_cli_below_the_required_isolation_is_not_run(machine, repo):
    write(repo, {"scorers/scoring.yaml": "isolation: verified\n"})
    write(machine.bin, {"codebuddy": f"#!/bin/sh\n: > {machine.folder}/ran\n"}).joinpath("codebuddy").chmod(0o755)
    assert "needs `verified` isolation" in refusal("--scorer", "tidy", by=("--tool", "codebuddy"))
    assert not (machine.folder / "ran").exists()


def test_a_cli_can_judge_a_range(machine, repo):
    result = json.dumps({"type": "result", "structured_output": {"label": "messy", "reasoning": ""}})
    write(machine.bin, {"codebuddy": f"#!/bin/sh\necho '{result}'\n"}).joinpath("codebuddy").chmod(0o755)
    status, document = report("--scorer", "tidy", by=())
    (label,) = document["labels"]
    assert (status, label["judge"]["tool"], label["scope"]["isolation"]) == (1, "codebuddy", "best-effort")


def test_a_minimum_that_cannot_be_read_stops_it(repo):
    write(repo, {".teamlint.yaml": "minimum-test-strength: {tidy: high}\n"})
    assert "Nothing is scored while the minimum test strengths" in refusal("--scorer", "tidy")


def test_scorers_with_one_judge_share_a_call_if_the_team_batches(repo, server):
    models = {"a": "m-1", "b": "m-2", "c": "m-1"}
    write(repo, {f"scorers/{name}.md": tidy(f"model: {model}") for name, model in models.items()})
    write(repo, {"scorers/scoring.yaml": "batch: true\n"})
    server.script = [{"a": {"label": "ok", "reasoning": ""}, "c": {"label": "messy", "reasoning": ""}}, "ok"]
    status, document = report("--scorer", "a", "--scorer", "b", "c", "a", by=("--tool", "openai"))
    assert [(each.model, each.batch) for each in server.requests] == [("m-1", ["a", "c"]), ("m-2", [])]
    assert [(each["scorer"], each["label"]) for each in document["labels"]] == [
        ("a", "ok"),
        ("b", "ok"),
        ("c", "messy"),
    ]
    spend = [("usage" in each["judge"], each["judge"].get("batched")) for each in document["labels"]]
    assert spend == [(True, True), (True, None), (False, True)]
    assert status == 1


def test_an_alias_resolves_through_the_clis_entry(repo, server):
    entries = aliases(strong="codex: {model: gpt-x, effort: high}", fast="claude: haiku")
    write(repo, {"models/aliases.yaml": entries, "scorers/tidy.md": tidy("model: strong")})
    (label,) = report("--scorer", "tidy", by=())[1]["labels"]
    (request,) = server.requests
    assert (request.tool, request.model, request.body["reasoning_effort"]) == ("openai", "gpt-x", "high")
    assert label["judge"]["model"]["alias"] == "strong"
    assert "Give a full model id" in refusal("--scorer", "tidy", by=("--model", "fast"))


def test_no_call_is_made_while_a_scorer_has_no_model(repo, server):
    write(repo, {"scorers/tidy.md": tidy("model: m-1")})
    assert "has no default model" in refusal("--scorer", "tidy", "brief", by=("--tool", "openai"))
    assert server.requests == []


def test_the_minimum_test_strength_overrules_the_judge(machine, repo):
    write(repo, {".teamlint.yaml": "minimum-test-strength: {tidy: 2}\n"})
    done = judge("--scorer", "tidy")
    assert done.return_value == 1
    assert "FAIL  tidy  ok" in done.stdout
    assert "below the minimum strength of 2" in done.stdout
    log = write(machine.folder, {"test.log": PASSING_LOG}) / "test.log"
    assert judge("--scorer", "tidy", "--log", log).return_value == 0
    assert "`absent.log` cannot be read" in refusal("--scorer", "tidy", "--log", "absent.log")


def test_a_log_from_a_pipe_reaches_every_call(machine, repo):
    arguments = ("judge", "range", "main..HEAD", "--scorer", "tidy", "brief", "--log", "/dev/stdin", *JUDGE)
    labels = machine.json(*arguments, cwd=repo, input=PASSING_LOG)["labels"]
    assert [each["scope"]["tests"]["passed"] for each in labels] == [3, 3]


@pytest.mark.parametrize(("other", "step"), [("ok", error(400, KEY)), ("messy", Says(text="Looks fine."))])
def test_a_scorer_that_was_not_judged_gives_2_and_keeps_the_other_label(repo, server, other, step):
    server.script = lambda request: other if "Is it brief?" in request.prompt else step
    status, document = report("--scorer", "tidy", "brief")
    assert (status, document["ok"], [each["label"] for each in document["labels"]]) == (2, False, [other])
    (failed,) = document["errors"]
    assert failed["scorer"] == "tidy"
    assert KEY not in json.dumps(failed) + Path(failed["output"]).read_text()
    assert document["usage"]["inputTokens"] == (120 if other == "ok" else 240)
    text = judge("--scorer", "tidy", "brief", "--no-cache").stdout
    assert "ERROR  tidy   not judged" in text
    assert " of 2 passed, 1 not judged; " in text


def test_reasoning_is_shown_on_request_as_inert_text_without_secrets(repo, server):
    token = github_token()
    commit(repo, {"app.py": f"TOKEN = '{token}'\n"})
    server.script = [Says("messy", reasoning=f"See {token}\n::error::x \x1b[2J ##[group]", model="m\n::stop")]
    assert "See " not in judge("--scorer", "tidy").stdout
    shown = judge("--scorer", "tidy", "--reasoning").stdout
    assert "  > See <REDACTED:gh_tok>\n  > ::error::x" in shown
    assert not [each for each in ("\x1b", "##[", "\n::") if each in shown]
    (label,) = report("--scorer", "tidy", "--reasoning")[1]["labels"]
    assert label["reasoningText"].startswith("See <REDACTED:gh_tok>")
    assert token not in server.requests[0].prompt + Path(label["reasoning"]).read_text()


def test_evidence_is_never_built_inside_a_repo(machine, repo, server, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(repo))
    (machine.folder / ".git").mkdir()  # which is no repo
    places = []
    server.script = lambda request: places.extend(machine.folder.rglob("prompt.md")) or "ok"
    judge("--scorer", "tidy")
    assert [each.is_relative_to(machine.data) for each in places] == [True]
    assert not places[0].exists()
    monkeypatch.setenv("TEAMLINT_HOME", str(repo / "data"))
    assert "lies inside the repo" in refusal("--scorer", "tidy", "--team", machine.team)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_evidence(machine, repo, server, number):
    asked = Event()
    server.script = [lambda handler: (asked.set(), server.closing.wait())]
    command = machine.command("judge", "range", "main..HEAD", "--scorer", "tidy", *JUDGE)

    def heed_sigint():  # a shell's background job ignores it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=repo, env=machine.env, preexec_fn=heed_sigint) as process:
        assert asked.wait(60)
        assert list((machine.folder / "tmp").rglob("prompt.md"))
        process.send_signal(number)
    assert process.returncode == 130
    assert list((machine.folder / "tmp").iterdir()) == []


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("app.py", b"print(1)\n# \0\nBAD()\n"),
        ("new file.js", b"/*" + b"\0\xff" * 99 + b"*/\nBAD()\n"),
        ("notes.txt", b"A line\0\nBAD()\n"),
        ("wide.cs", "// No mark\nBAD()\n".encode("utf-16-le")),
        ("deploy.ps1", "# 部署\r\nBAD()\r\n".encode("utf-16")),
    ],
)
def test_text_that_git_calls_binary_is_seen(repo, server, path, data):
    (repo / path).write_bytes(data)
    (repo / "logo.png").write_bytes(bytes(range(256)))
    commit(repo, {})
    (label,) = report("--scorer", "tidy")[1]["labels"]
    prompt = server.requests[0].prompt
    assert ("\n+BAD()" in prompt, "\0" in prompt, prompt.count("\nBinary files ")) == (True, False, 1)
    assert "binary_changes_unseen" in label["scope"]["gaps"]


def test_a_moved_submodule_is_a_gap(repo):
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    git(repo, "commit", "-qm", "Add a submodule")
    assert report("--scorer", "tidy")[1]["labels"][0]["scope"]["gaps"] == ["submodule_changes_unseen"]


def test_a_long_unchanged_line_does_not_fill_the_prompt(repo, server):
    data = "DATA = [" + "1, " * 30_000 + "]\n"
    commit(repo, {"app.py": data + "print(2)\n"})
    commit(repo, {"app.py": data + "print(3)\n"})
    assert judge("--scorer", "tidy", range="HEAD~..HEAD").return_value == 0
    assert ("+print(3)" in server.requests[0].prompt, len(server.requests[0].prompt) < 20_000) == (True, True)


def test_an_answer_to_a_prompt_that_may_have_been_cut_says_so_and_is_not_kept(repo, server):
    commit(repo, {"notes.txt": "word\n" * 5000})
    server.script = lambda request: Says("ok", tokens=(1234, 9))
    for _ in range(2):
        scope = judge("--scorer", "tidy").stdout.partition("scope: ")[2]
        assert (scope.startswith("the server may have cut the prompt; "), "nothing cut" in scope) == (True, False)
    assert len(server.requests) == 2


def test_code_between_the_marker_lines_of_a_key_is_seen_and_a_key_in_it_is_not(repo, server):
    begin, end = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
    *lines, last = [*(b64encode(sha384(bytes([n])).digest()).decode() for n in range(3)), "kQ7xZw=="]
    built = "".join(f'out.append("{line}\\n");\n' for line in (begin, *lines, last, end))
    commit(repo, {"app.py": f'HEAD = "{begin}"\nos.system("BAD")\nTAIL = "{end}"\n', "Key.java": built})
    judge("--scorer", "tidy")
    prompt = server.requests[0].prompt
    assert '+os.system("BAD")' in prompt
    assert [line for line in (*lines, last) if line[:6] in prompt] == []
