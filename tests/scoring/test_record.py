"""`teamlint runs record`."""

import json
import shutil
import subprocess

import pytest

from kit import git, github_token, made_up, roles, workflow, write
from scoring.kits.machine import RUN, TIDY, commit, run_record, tidy
from teamlint.scoring.rubrics import Pin
from teamlint.scoring.runs.store import read_run, run_path

INNER = "{ id: lint, prompt: Lint. }, { id: deep, needs: [], workflow: { steps: [{ id: leaf, prompt: Go. }] } }"
BUGFIX = workflow(
    "bugfix",
    "id: fix, prompt: Fix it., scorers: [tidy]",
    f"id: build, needs: [], scorers: {{ names: [tidy], batch: false }}, workflow: {{ steps: [{INNER}] }}",
    "id: ship, needs: [], for_each: inputs.xs, scorers: [tidy], workflow: release",
    top="inputs: { xs: [string] }",
)
RELEASE = workflow("release", "id: tag, prompt: Tag., scorers: [signed]", top="defaults: { scorers: { batch: true } }")


@pytest.fixture
def record(machine, runs):
    """Adds to the run RUN."""
    files = {
        "workflows/bugfix.yaml": BUGFIX,
        "workflows/release.yaml": RELEASE,
        "scorers/signed.md": tidy(prompt="Signed?"),
    }
    write(machine.team, files)
    return lambda step, *more: runs("record", "--workflow", "bugfix", "--run", RUN, "--step", step, *more)


def stored(machine):
    return read_run(machine.home, RUN)


def families(machine):
    """Each pass that has children, with them."""
    run = stored(machine)
    names = {each.key: f"{each.step}#{each.number}" for each in run.passes}
    assert len(names) == len(run.passes)
    found = {names[each.key]: sorted(names[child.key] for child in run.children(each)) for each in run.passes}
    return {parent: " ".join(children) for parent, children in found.items() if children}


def test_a_ci_job_records_work_that_a_driver_is_then_given(machine, record):
    app = machine.folder / "app"
    first, second = commit(app, {"a.py": "one\n"}), commit(app, {"a.py": "two\n"})
    write(machine.folder, {"said.txt": "I changed a word.", "test.log": "=== 3 passed in 0.12s ===\n"})
    done = machine.run(
        *("runs", "record", "--team", machine.team, "--workflow", "bugfix", "--step", "fix", "--range", "HEAD~1.."),
        *("--outputs", "-", "--transcript", "../said.txt", "--log", "../test.log", "--session", "s1", "--quiet"),
        *("--tool", "codex", "--model", "gpt-5", "--skill", "b", "--skill", "a", "--input-tokens", 7),
        input='{"note": "done"}',
        cwd=app,
    )
    assert (done.returncode, done.stderr) == (0, "")
    run = read_run(machine.home, done.stdout.removesuffix("\n"))
    assert (run.status, run.checkout) == ("succeeded", str(app))
    expected = {
        "changes": {"branch": "main", "base": first, "from": first, "to": second, "commits": [second]},
        "installId": machine.home.install_id,
        "tool": "codex",
        "model": "gpt-5",
        "session": "s1",
        "used": {"skills": ["a", "b"]},
        "tokens": {"input": 7},
    }
    assert {key: run.passes[0].fields[key] for key in expected} == expected

    commit(app, {"a.py": "three\n"})
    for name in ("said.txt", "test.log"):
        (machine.folder / name).unlink()
    can = {"judge": {"isolation": "best-effort", "tools": ["claude"]}}
    driver = {"driver": {"kind": "ci", "machine": "box", "workspace": "", "can": can}}
    lease = json.loads(machine.run("score", "--next", "--json", json.dumps(driver)).stdout)["data"]["lease"]
    with open(lease["prompt"], encoding="utf-8") as file:
        prompt = file.read()
    assert [text for text in ("-one\n+two", "I changed a word.", '"done"', "3 passed") if text not in prompt] == []


def test_the_workflow_is_frozen_in_the_protocols_form(machine, record):
    said = record("fix", "--outputs", "1", "--json")
    subject = {"runId": RUN, "step": "fix", "pass": 1}
    assert said.json == {"version": 1, **subject, "workflow": "bugfix", "outcome": "success", "scorers": ["tidy"]}
    run = stored(machine)
    inner = [
        {"id": "lint", "prompt": "Lint."},
        {"id": "deep", "workflow": {"steps": [{"id": "leaf", "prompt": "Go."}]}},
    ]
    assert run.record["definition"]["steps"] == [
        {"id": "fix", "prompt": "Fix it.", "scorers": {"names": ["tidy"]}},
        {"id": "build", "scorers": {"names": ["tidy"], "batch": False}, "workflow": {"steps": inner}},
        {"id": "ship", "scorers": {"names": ["tidy"]}, "forEach": {"items": "inputs.xs"}, "workflow": "release"},
    ]
    assert (run.definition("ship[0].tag").batch, list(run.record["scorers"])) == (True, ["tidy", "signed"])
    assert run.pin("tidy") == Pin.freeze(TIDY, "scorers/tidy.md")


def test_later_passes_keep_the_first_pins_and_definition(machine, runs, record):
    record("fix", "--outcome", "failure")
    before = stored(machine)
    write(machine.team, {"scorers/tidy.md": tidy(prompt="New?"), "workflows/bugfix.yaml": "broken: ["})
    said = runs("record", "--run", RUN, "--step", "fix", "--outputs", "2")
    assert said == (0, f"Recorded {RUN} fix#2, success. Scorers: tidy.\n", "")
    after = stored(machine)
    assert [(each.number, each.outcome) for each in after.passes] == [(1, "failed"), (2, "success")]
    assert [(run.status, run.record["revision"]) for run in (before, after)] == [("failed", 1), ("succeeded", 2)]
    assert all(after.record[key] == before.record[key] for key in ("scorers", "definition", "createdAt"))
    assert after.updated_at > before.updated_at


def test_the_members_own_workflow_is_used(machine, runs):
    files = {
        "manifest/roles.yaml": roles(dev={"workflows": "dev"}, ops={}),
        "workflows/dev/own.yaml": workflow("own", "id: a, prompt: Go."),
    }
    write(machine.team, files)
    assert runs("record", "--workflow", "own", "--step", "a", "--role", "dev").status == 0
    assert "`own` is not delivered to you" in runs("record", "--workflow", "own", "--step", "a", "--role", "ops").err


def test_a_key_names_one_run_per_workflow_and_install(machine, runs, record, monkeypatch):
    def recorded(name, step, key):
        said = runs("record", "--workflow", name, "--step", step, "--key", key, "--json").json
        return said["runId"], said["pass"]

    first, _ = recorded("bugfix", "fix", "build 42")
    assert recorded("bugfix", "fix", "build 42") == (first, 2)
    others = [recorded("bugfix", "fix", "build 43"), recorded("release", "tag", "build 42")]
    monkeypatch.setenv("TEAMLINT_HOME", str(machine.folder / "other"))
    assert len({first, recorded("bugfix", "fix", "build 42")[0], *dict(others)}) == 4


def test_each_pass_of_a_workflow_step_gets_what_was_recorded_since_its_last(machine, record):
    first = ("build.lint", "build.lint", "build.deep.leaf", "build.deep", "build.deep.leaf", "build.deep", "build")
    for step in (*first, "build.deep.leaf", "fix", "build", "build", "build.lint"):
        assert record(step, "--outputs", "1").status == 0
    assert families(machine) == {
        "build#1": "build.deep#1 build.deep#2 build.deep.leaf#1 build.deep.leaf#2 build.lint#1 build.lint#2",
        "build#2": "build.deep.leaf#3",
        "build.deep#1": "build.deep.leaf#1",
        "build.deep#2": "build.deep.leaf#2",
    }
    record("build")
    assert (families(machine)["build#4"], stored(machine).status) == ("build.lint#3", "succeeded")


def test_items_keep_their_children_apart(machine, record):
    for step in ("ship[1].tag", "ship[10].tag", "ship[1]", "ship[1].tag", "ship[10]", "ship[1]", "ship", "ship[1].tag"):
        assert record(step, "--outputs", "1").err == ""
    assert families(machine) == {
        "ship[1]#1": "ship[1].tag#1",
        "ship[1]#2": "ship[1].tag#2",
        "ship[10]#1": "ship[10].tag#1",
        "ship#1": "ship[10]#1 ship[10].tag#1 ship[1]#1 ship[1]#2 ship[1].tag#1 ship[1].tag#2",
    }


def test_a_steps_outcome_stands_for_those_inside_it(machine, record):
    statuses = []
    for step, outcome in (("build.lint", "failed"), ("build", "success"), ("fix", "canceled")):
        record(step, "--outcome", outcome)
        statuses.append(stored(machine).status)
    assert statuses == ["failed", "succeeded", "cancelled"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fixx"], "`bugfix` has no step `fixx`. Did you mean `fix`?"),
        (["build.zzzzzzzzzzzz"], "It has `build.lint` and `build.deep`."),
        (["fix.a"], "no steps inside `fix`"),
        (["fix[0]"], "`fix` has no `for_each`. Leave out `[0]`."),
        (["ship.tag"], "Name the item, as in `ship[0].tag`."),
        *(([path], "A step's path is written like") for path in ("", "ship[01]", "ship[0][1]", "build.", "../x")),
        (["fix", "--workflow", "bugfux"], "There is no workflow `bugfux`. Did you mean `bugfix`?"),
        (["fix", "--run", "../../x"], "is no run id"),
        (["fix", "--run", ""], "--run is empty"),
        (["fix", "--key", "k"], "Give one of them"),
        (["fix", "--outputs", "{secret"], "names no file, nor is it JSON at line 1, column 2"),
        (["fix", "--outputs", "teamai.yaml"], "`teamai.yaml` is not JSON at line 1"),
        (["fix", "--outputs", "scorers"], "`scorers` cannot be read: is a directory"),
        (["fix", "--outputs", "NaN"], "NaN is not JSON"),
        (["fix", "--log", "gone.log"], "'gone.log' does not exist"),
        (["fix", "--range", "a..b"], "not a git repository"),
        (["fix", "--repo", "gone"], "it is no folder"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_refused_pass_names_the_cause_and_stores_no_run(machine, record, arguments, cause):
    said = record(*arguments)
    assert (said.status, said.out, list(machine.data.glob("workflows/runs/*"))) == (2, "", [])
    assert cause in said.err


def test_only_a_sound_recorded_run_of_that_workflow_is_added_to(machine, runs, record):
    assert "Give --workflow to start it" in runs("record", "--run", RUN, "--step", "fix").err
    record("fix")
    assert "is of the workflow `bugfix`" in record("tag", "--workflow", "release").err
    machine.store(run_record())
    assert "is teamai's" in record("fix").err
    run_path(machine.home, RUN).write_text("{torn")
    assert ("is damaged" in record("fix").err, run_path(machine.home, RUN).read_text()) == (True, "{torn")


def test_missing_and_invalid_scorers_warn_once_and_are_not_pinned(machine, record):
    write(machine.team, {"scorers/tidy.md": "No labels."})
    (machine.team / "scorers/signed.md").unlink()
    said = record("fix", "--outputs", "1")
    assert (said.status, stored(machine).record["scorers"]) == (0, {})
    assert "The scorer `tidy` is invalid" in said.err
    assert "There is no scorer `signed`" in said.err
    assert record("fix", "--outputs", "1") == (0, f"Recorded {RUN} fix#2, success. No scorer applies.\n", "")


def test_a_broken_workflow_is_refused_and_a_broken_callee_warns(machine, runs, record):
    write(machine.team, {"workflows/release.yaml": "steps: 3"})
    assert runs("record", "--workflow", "release", "--step", "tag").status == 2
    said = record("fix", "--outputs", "1")
    assert (said.status, stored(machine).record["workflows"]) == (0, {})
    assert "The workflow `release` is invalid" in said.err


def test_a_workflow_that_teamai_refuses_for_more_than_its_shape_is_refused(machine, runs):
    steps = ("id: tag, needs: [push], command: make", "id: push, needs: [tag], command: make")
    write(machine.team, {"workflows/release.yaml": workflow("release", *steps)})
    said = runs("record", "--workflow", "release", "--step", "tag")
    assert (said.status, "The workflow `release` is invalid" in said.err) == (2, True)


def test_workflows_that_call_each_other_are_frozen_once(machine, record):
    write(machine.team, {"workflows/release.yaml": workflow("release", "id: again, workflow: bugfix")})
    assert record("ship[0].again", "--outputs", "1").status == 0
    assert list(stored(machine).record["workflows"]) == ["release"]


@pytest.mark.parametrize(
    ("step", "warning"),
    [("fix", "Give --range, --outputs"), ("build", "Record the steps inside it first"), ("ship", "as `ship[0]`")],
)
def test_a_pass_that_cannot_be_judged_is_recorded_with_a_warning(record, step, warning):
    said = record(step)
    assert (said.status, warning in said.err) == (0, True)


def test_no_secret_reaches_the_store(machine, record, monkeypatch):
    secrets = token, declared, labelled = github_token(), made_up(12, 1), made_up(24, 2)
    monkeypatch.setenv("DEPLOY_TOKEN", declared)
    outputs = {"notes": [f"use {token}", {declared: 1}], "password": labelled, "count": 3}
    write(machine.folder, {"out.json": json.dumps(outputs), "said.txt": f"{token} {declared}"})
    assert record("fix", "--outputs", "../out.json", "--transcript", "../said.txt", "--log", "../said.txt").status == 0
    everything = b"".join(path.read_bytes() for path in machine.data.rglob("*") if path.is_file())
    assert [secret for secret in secrets if secret.encode() in everything] == []
    kept = stored(machine).passes[0].fields["outputs"]
    assert (kept["count"], kept["notes"][0][:14]) == (3, "use <REDACTED:")


@pytest.fixture
def app(machine):
    """`topic` and `main` each have a commit of their own."""
    commit(repo := machine.folder / "app", {"a": "base"})
    git(repo, "tag", "-a", "-m", "Base", "base")
    git(repo, "checkout", "-q", "-b", "topic")
    commit(repo, {"b": "topic"})
    git(repo, "checkout", "-q", "main")
    commit(repo, {"c": "main"})
    return repo


@pytest.mark.parametrize(
    ("written", "start", "warns"),
    [("base..topic", "base", False), ("...topic", "base", False), ("..topic", "main", True)],
)
def test_a_range_is_fixed_as_commits(machine, record, app, written, start, warns):
    said = record("fix", "--repo", app, "--range", written)
    ids = git(app, "rev-parse", f"{start}^{{commit}}", "topic").stdout.split()
    assert stored(machine).passes[0].range == ("topic", *ids, "changes")
    assert ("write `...topic`" in said.err) == warns


@pytest.mark.parametrize("written", ["main", "..", "", "gone..main", "--all..main", "^main..topic", "main:a..topic"])
def test_what_is_no_range_of_commits_is_refused(machine, record, app, written):
    said = record("fix", "--repo", app, f"--range={written}")
    assert (said.status, stored(machine)) == (2, None)
    assert "is no range" in said.err or "names no commit in" in said.err


def test_the_checkout_holds_every_passes_commits(machine, record, app):
    record("fix", "--repo", app, "--range", "base..main")
    commit(other := machine.folder / "other", {"z": "z"})
    assert "lacks them. Give --repo" in record("fix", "--repo", other, "--range", "HEAD..HEAD").err
    git(machine.folder, "clone", "-q", app, clone := machine.folder / "clone")
    commit(clone, {"d": "later"})
    record("fix", "--repo", clone, "--range", "HEAD~1..")
    assert (stored(machine).checkout, len(stored(machine).passes)) == (str(clone), 2)
    record("fix", "--repo", app, "--range", "base..main")
    assert (stored(machine).checkout, len(stored(machine).passes)) == (str(clone), 3)


def test_a_recorded_run_travels_but_never_loses_a_pass(machine, runs, record, monkeypatch):
    record("fix", "--outputs", "1")
    shutil.copy(run_path(machine.home, RUN), first := machine.folder / "first.json")
    record("fix", "--outputs", "2")
    monkeypatch.setenv("TEAMLINT_HOME", str(other := machine.folder / "other"))
    assert [runs("import", first).status, record("fix").status, record("fix").status] == [0, 0, 0]
    monkeypatch.setenv("TEAMLINT_HOME", str(machine.data))
    said = runs("import", other / "workflows/runs")
    assert (said.status, stored(machine).passes[-1].fields["outputs"]) == (2, 2)
    assert f"it lacks what was recorded of {RUN} here: `fix#2`" in said.err


def test_racing_recorders_lose_nothing(machine, record):
    command = machine.command("runs", "record", "--workflow", "bugfix", "--key", "race", "--step", "fix", "--json")
    options = {"cwd": machine.team, "env": machine.env, "stdout": subprocess.PIPE}
    started = [subprocess.Popen([*command, "--outputs", str(number)], **options) for number in range(6)]
    said = [json.loads(process.communicate()[0]) for process in started]
    (run_id,) = {each["runId"] for each in said}
    kept = {each.number: each.fields["outputs"] for each in read_run(machine.home, run_id).passes}
    assert (kept, sorted(kept)) == ({each["pass"]: at for at, each in enumerate(said)}, [1, 2, 3, 4, 5, 6])
