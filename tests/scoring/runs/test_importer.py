"""`teamlint runs import`."""

import json

import pytest

from scoring.kits.machine import RUN, TIDY, ago, run_record, tidy
from teamlint.scoring.runs.store import read_run, run_path


@pytest.fixture
def saved(tmp_path):
    def save(record, name="run.json"):
        (path := tmp_path / "exports" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(record if isinstance(record, bytes) else json.dumps(record, indent=2).encode())
        return path

    return save


def test_it_needs_no_team_and_leaves_the_source_alone(machine, saved):
    path = saved(run_record())
    before = path.read_bytes(), path.stat().st_mtime_ns
    done = machine.run("runs", "import", path, cwd=machine.user)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{RUN}  bugfix  added\n", "")
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert run_path(machine.home, RUN).stat().st_mode & 0o777 == 0o600


def test_every_pass_becomes_ours_and_nothing_else_changes(machine, runs, saved):
    def record(**owner):
        first = {"pass": 1, "outcome": "success", **owner}
        made = run_record(publication={"by": "other"}, future={"b": [1.5, None, "修复"], "a": {"installId": "kept"}})
        made["definition"]["steps"].append({"id": "build", "workflow": {"steps": [{"id": "lint"}]}})
        made["steps"] = [
            {"id": "fix", "status": "succeeded", "pass": 2, "passes": [first], "novel": True, **owner},
            {"id": "build", "status": "succeeded", "pass": 2, "passes": [first], **owner},
            {"id": "build.lint", "status": "succeeded", "pass": 2, "outputs": {"installId": "kept"}, **owner},
        ]
        made["archive"] = [{"step": "build.lint", "within": {"step": "build", "pass": 1}, **first}]
        return made | {"createdAt": created, "updatedAt": created}

    created, ours = ago(hours=1), machine.home.install_id
    for owner in ({}, {"installId": "theirs"}):
        run_path(machine.home, RUN).unlink(missing_ok=True)
        assert runs("import", saved(record(**owner))).status == 0
        run = read_run(machine.home, RUN)
        assert [run.belongs_to(ours, each) for each in run.passes] == [True] * 6
        assert run.record == record(installId=ours)


def test_a_run_grows_and_never_shrinks(machine, runs, saved):
    first = run_record(status="running")
    second = first | {"revision": 2, "status": "succeeded"}
    stale, edited = second | {"updatedAt": ago(days=1), "name": "stale"}, second | {"name": "edited"}
    said = [runs("import", saved(each), "--json").json for each in (first, first, second, first, stale, edited)]
    assert [(each["runs"][0]["result"], each["runs"][0]["revision"]) for each in said] == [
        ("added", 1),
        ("unchanged", 1),
        ("updated", 2),
        ("older", 2),
        ("older", 2),
        ("updated", 2),
    ]
    assert read_run(machine.home, RUN).name == "edited"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b'{\n"id": }', "it is not JSON at line 2, column 7"),
        (b'{"name": "\xff"}', "it is not UTF-8 text"),
        (b'{"revision": NaN}', "NaN is not JSON"),
        (b"[" * 5000 + b"]" * 5000, "it is nested too deeply"),
        ([], "it is no run record: it must be an object"),
        (run_record("../../escape"), "`id` must be `r` and 16 hex digits"),
        (run_record(RUN + "\n"), "`id` must be `r` and 16 hex digits"),
        (run_record(schemaVersion="v2"), "`schemaVersion` must be `v1alpha1`"),
        (run_record(revision="2"), "`revision` must be a number"),
        (run_record(definition={}), "`definition.schemaVersion` is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_costs_no_other(machine, runs, saved, content, cause):
    bad = saved(content, "bad.json")
    said = runs("import", bad, saved(run_record("r00c0ffee")), "--json")
    assert (said.status, [each["runId"] for each in said.json["runs"]]) == (2, ["r00c0ffee"])
    (refused,) = said.json["refused"]
    assert (refused["file"], said.err) == (str(bad), f"teamlint: {refused['message']}\n")
    assert cause in said.err
    assert [path.name for path in machine.data.glob("workflows/runs/*")] == ["r00c0ffee.json"]


def test_a_missing_file_and_an_empty_folder_are_refused(machine, runs):
    said = runs("import", "gone.json", machine.user)
    assert (said.status, said.out) == (2, "")
    assert "`gone.json` is not imported, since it cannot be read: no such file" in said.err
    assert "it is a folder with no `.json` file" in said.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(machine, runs, saved, encoding):
    text = json.dumps(run_record(name="修复"), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert runs("import", saved(text.encode(encoding))).out == f"{RUN}  修复  added\n"


def test_a_folder_of_old_runs_gives_one_line_and_one_warning(runs, saved):
    for number in range(25):
        path = saved(run_record(f"r{number:08x}", updatedAt=ago(days=14 if number else 13)), f"{number:02}.json")
    said = runs("import", path.parent)
    assert (said.status, said.out, said.err.count("\n")) == (0, "25 runs: 25 added.\n", 1)
    assert "r00000001, r00000002 and 22 more: The last update is over 14 days old" in said.err


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"updatedAt": "yesterday"}, "There is no valid `updatedAt`"),
        ({"scorers": {}}, "`tidy` will judge nothing, since the run did not pin it"),
        ({"scorers": {"tidy": {"content": TIDY}}}, "its pin is damaged: `sourceHash` is missing"),
        ({"scorers": run_record(scorers={"tidy": tidy("colour: red")})["scorers"]}, "its pinned text is invalid"),
        ({"scorers": {"tidy": {"sourceHash": "0" * 64, "content": TIDY}}}, "is not that of its pinned text"),
    ],
)
def test_what_will_not_be_judged_is_imported_with_a_warning(runs, saved, change, warning):
    said = runs("import", saved(run_record() | change))
    assert (said.status, said.out, said.err.count("\n")) == (0, f"{RUN}  bugfix  added\n", 1)
    assert warning in said.err


def test_the_stores_own_file_is_not_rewritten(machine, runs):
    machine.store(run_record())
    before = (path := run_path(machine.home, RUN)).read_bytes()
    assert (runs("import", path).status, path.read_bytes()) == (2, before)


def test_an_imported_foreign_run_is_offered_to_a_driver(machine, saved):
    steps = [{"id": "fix", "status": "succeeded", "installId": "theirs", "outputs": "done"}]
    machine.json("runs", "import", saved(run_record(publication={}, steps=steps)))
    can = {"judge": {"isolation": "best-effort", "tools": ["claude"]}}
    driver = {"driver": {"kind": "ci", "machine": "box", "workspace": "", "can": can}}
    lease = json.loads(machine.run("score", "--next", "--json", json.dumps(driver)).stdout)["data"]["lease"]
    assert lease["subject"] == {"runId": RUN, "step": "fix", "pass": 1}
