"""Reading a run record: paths, children, order and ownership."""

import pytest

from scoring.kits.machine import RUN, TIDY, run_record
from teamlint.scoring.runs.model import Pass, Run, Subject, first_settled

STEPS = [
    {"id": "fix", "scorers": {"names": ["tidy", "tests", "tidy"]}},
    {"id": "each", "forEach": {"items": "inputs.xs"}},
    {"id": "build", "workflow": {"steps": [{"id": "lint"}, {"id": "deep", "workflow": {"steps": [{"id": "leaf"}]}}]}},
    {"id": "ship", "forEach": {"items": "inputs.xs"}, "workflow": "release"},
    {"id": "gone", "workflow": "unknown"},
]
RELEASE = {"steps": [{"id": "tag"}, {"id": "sign", "workflow": "signing"}]}


def run_with(*instances, **fields):
    record = run_record(steps=list(instances), workflows={"release": RELEASE, "signing": {"steps": [{"id": "key"}]}})
    record["definition"]["steps"] = STEPS
    return Run(record | fields)


def done(path, number=1, **fields):
    return {"id": path, "status": "succeeded", "pass": number, **fields}


def earlier(number, **fields):
    return {"pass": number, "outcome": "success", **fields}


def archived(path, number, within=None, **fields):
    return earlier(number, step=path, **fields) | ({"within": {"step": within[0], "pass": within[1]}} if within else {})


def the(run, path, number):
    return next(each for each in run.passes if each.key == (path, number))


def children(run, path, number):
    return [each.key for each in run.children(the(run, path, number))]


def test_passes_come_earlier_then_current_then_archived():
    run = run_with(
        done("fix", 3, passes=[earlier(1), earlier(2, outcome="failed")]),
        {"id": "build", "status": "skipped"},
        archive=[archived("build.lint", 1)],
    )
    assert [(*each.key, each.outcome, each.is_archived) for each in run.passes] == [
        ("fix", 1, "success", False),
        ("fix", 2, "failed", False),
        ("fix", 3, "success", False),
        ("build", 1, "skipped", False),
        ("build.lint", 1, "success", True),
    ]


@pytest.mark.parametrize("status", ["pending", "waiting", "leased", "running", None, ["succeeded"]])
def test_an_unsettled_step_has_only_its_earlier_passes(status):
    run = run_with({"id": "fix", "status": status, "pass": 2, "passes": [earlier(1)]})
    assert [each.key for each in run.passes] == [("fix", 1)]


def test_what_is_no_pass_costs_no_other():
    junk = [None, "x", {}, earlier(0), earlier(1.5), earlier(True), earlier("1"), {"pass": 1}]
    run = run_with(7, {"status": "succeeded"}, done("fix", 2.0, passes=junk), archive=[*junk, earlier(1)])
    assert [each.key for each in run.passes] == [("fix", 2)]


@pytest.mark.parametrize(
    ("path", "step", "is_judgeable"),
    [
        ("fix", "fix", True),
        ("each", "each", False),
        ("each[0]", "each", True),
        ("each[12]", "each", True),
        ("build", "build", True),
        ("build.deep.leaf", "leaf", True),
        ("ship", "ship", False),
        ("ship[1]", "ship", True),
        ("ship[1].tag", "tag", True),
        ("ship[1].sign.key", "key", True),
        *((path, None, False) for path in ("", "fixer", "fi", "fix.", "fix.lint", "lint", "each[x]", "gone.any")),
    ],
)
def test_a_path_resolves_through_workflows_and_ignores_indexes(path, step, is_judgeable):
    run = run_with()
    definition = run.definition(path)
    assert (definition and definition.step["id"]) == step
    assert run.is_judgeable(Pass(path, 1, "success", {})) == is_judgeable
    assert not run.is_judgeable(Pass(path, 1, "failed", {}))


def test_only_a_judgeable_pass_is_found():
    run = run_with(done("fix", 2, passes=[earlier(1, outcome="failed")]))
    assert [(each := run.find(Subject(RUN, "fix", n))) and each.key for n in (1, 2, 3)] == [None, ("fix", 2), None]


def test_scorers_keep_their_order_and_a_damaged_pin_is_none():
    run = run_with()
    run.record["scorers"]["tests"] = {"sourceHash": "../x", "content": TIDY}
    assert run.definition("fix").scorers == ["tidy", "tests"]
    assert (run.pin("tidy").content, run.pin("tests"), run.pin("other")) == (TIDY, None, None)


def test_a_range_is_the_changes_or_else_what_was_read():
    read = {"read": {"branch": "r", "base": "1", "commit": "2"}}
    changes = {"changes": {"branch": "c", "base": "0", "from": "3", "to": "4"}}
    ranges = [Pass("fix", 1, "success", fields).range for fields in (read | changes, read, {"changes": {"to": "4"}})]
    assert ranges == [("c", "3", "4", "changes"), ("r", "1", "2", "read"), None]


@pytest.mark.parametrize(
    ("top", "outer", "inner", "own", "expected"),
    [
        (None, None, None, None, None),
        (True, None, None, None, True),
        (True, False, None, None, False),
        (False, False, True, None, True),
        (True, True, True, False, False),
    ],
)
def test_batch_comes_from_the_step_then_the_innermost_named_workflow(top, outer, inner, own, expected):
    def setting(batch):
        return {"scorers": {} if batch is None else {"batch": batch}}

    signing = {"defaults": setting(inner), "steps": [{"id": "key", **setting(own)}]}
    run = run_with(workflows={"release": {**RELEASE, "defaults": setting(outer)}, "signing": signing})
    run.record["definition"]["defaults"] = setting(top)
    assert run.definition("ship[0].sign.key").batch is expected
    assert run.definition("ship[0]").batch is run.definition("build.lint").batch is top


def test_each_pass_of_a_workflow_step_has_its_own_children():
    run = run_with(
        done("build", 2, passes=[earlier(1)]),
        done("build.lint", 3, passes=[earlier(2)]),
        done("builder"),
        done("build.deep", 2),
        archive=[
            archived("build.deep.leaf", 1, ("build.deep", 1)),
            archived("build.lint", 1, ("build", 1)),
            archived("build.deep", 1, ("build", 1)),
            archived("build.deep.leaf", 2, ("build.deep", 2)),
            archived("build.lint", 9),
        ],
    )
    assert children(run, "build", 1) == [("build.deep.leaf", 1), ("build.lint", 1), ("build.deep", 1)]
    assert children(run, "build", 2) == [
        ("build.lint", 2),
        ("build.lint", 3),
        ("build.deep", 2),
        ("build.deep.leaf", 2),
    ]
    assert children(run, "build.deep", 1) == [("build.deep.leaf", 1)]


def test_an_item_has_only_its_own_children():
    run = run_with(*map(done, ("ship", "ship[1]", "ship[1].tag", "ship[10]", "ship[10].tag")))
    assert children(run, "ship[1]", 1) == [("ship[1].tag", 1)]
    assert len(children(run, "ship", 1)) == 4


def test_passes_that_lie_within_each_other_belong_to_nothing():
    cycle = [archived("build.lint", 1, ("build.deep", 1)), archived("build.deep", 1, ("build.lint", 1))]
    run = run_with(done("build"), done("build.lint", 2), archive=[*cycle, archived("build.lint", 3, ("build.lint", 3))])
    assert children(run, "build", 1) == [("build.lint", 2)]


@pytest.mark.parametrize(
    ("passes", "first"),
    [
        ([], None),
        (["a 1", "b 1"], 0),
        (["a 2", "a 1"], 1),
        (["a 1 y z", "b 1 x y"], 1),
        (["a 1 y z", "b 1 y y"], 0),  # an empty range precedes nothing
        (["a 2 x y", "a 1 y z"], 1),  # on one path, the number decides
        (["a 1 z w", "b 1 y z", "c 1 x y"], 2),
        (["a 1 x y", "b 1 y x"], 0),  # each precedes the other
    ],
)
def test_first_settled(passes, first):
    def read(step, number, start=None, end=None):
        return Pass(step, int(number), "success", {"changes": {"from": start, "to": end}})

    made = [read(*each.split()) for each in passes]
    assert first_settled(made) is (None if first is None else made[first])


@pytest.mark.parametrize(
    ("fields", "publication", "is_ours"),
    [({}, None, True), ({}, {}, False), ({"installId": "us"}, {}, True), ({"installId": "them"}, None, False)],
)
def test_a_prompt_pass_is_its_own_owner(fields, publication, is_ours):
    run = run_with(done("fix", **fields), **({} if publication is None else {"publication": publication}))
    assert run.belongs_to("us", run.passes[0]) == is_ours


def test_a_workflow_pass_is_owned_by_its_first_settled_child_even_in_the_archive():
    run = run_with(
        done("build", 3, installId="last", passes=[earlier(1, installId="last"), earlier(2, installId="last")]),
        done("build.lint", 3),
        done("build.deep", 2, installId="second", changes={"from": "y", "to": "z"}),
        done("build.deep.leaf", installId="first", changes={"from": "x", "to": "y"}),
        archive=[archived("build.lint", 1, ("build", 1), installId="old"), archived("build.lint", 2, ("build", 2))],
    )
    installs = ("old", "first", "second", "last")
    owners = [[id for id in installs if run.belongs_to(id, the(run, "build", number))] for number in (1, 2, 3)]
    assert owners == [["old"], ["last"], ["first"]]
