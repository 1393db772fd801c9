import pytest

from kit import NOBODY, PROJECTS, ROLES, agent, projects, roles, scorer, workflow

A = "id: a, command: x"
W = "workflows/w.yaml"
READ = "id: a, prompt_file: prompts/p.md"


@pytest.mark.parametrize(
    ("step", "rule", "marked", "hint"),
    [
        ("id: a, prompt: p, scorers: [raed]", "unknown-scorer", "raed", "`read`"),
        ("id: a, prompt: p, scorers: { names: [read, raed] }", "unknown-scorer", "raed", "`read`"),
        ("id: a, workflow: { steps: [{ id: i, prompt: p, agent: critik }] }", "unknown-agent", "critik", "`critic`"),
        ("id: a, workflow: lfit", "unknown-workflow", "lfit", "`lift`"),
        ("id: a, workflow: hoist", "unknown-workflow", "hoist", "by its alias"),
        ("id: a, prompt_file: prompts/reveiw.md", "unknown-prompt-file", "prompts/reveiw.md", "prompts/review.md"),
        ("id: a, prompt: p, workspace: new, role: dve", "unknown-role", "dve", "`dev`"),
    ],
)
def test_unknown_names(flow, step, rule, marked, hint):
    files = {
        ROLES: roles(dev={}),
        "scorers/read.md": scorer(),
        "agents/critic.yaml": agent("critic"),
        "prompts/review.md": "Review it.\n",
        "workflows/lift.yaml": workflow("lift", A, top="alias: hoist"),
    }
    (found,) = [found for found in flow(step, files=files).findings if found.level == "fail"]
    assert (found.rule, found.path, found.marked, found.contexts) == (rule, W, marked, [NOBODY, "role dev"])
    assert hint in found.says


def test_built_ins_are_not_checked_but_a_near_miss_warns(flow, marks):
    outcome = flow("id: a, workflow: teamai-import-rules, with: { any: 1 }")
    assert outcome.brief == []
    assert any("teamai-import-rules" in gap for gap in outcome.scope["notChecked"])
    assert marks("id: a, workflow: teamai-import-rule") == ["warn unknown-workflow: teamai-import-rule"]


def test_a_broken_target_is_reported_only_on_itself(flow):
    files = {"workflows/v.yaml": "steps: [\n", "scorers/s.md": "No frontmatter.\n"}
    outcome = flow("id: a, workflow: v, with: { n: 1 }, scorers: [s]", files=files)
    assert [found.path for found in outcome.findings] == ["scorers/s.md", "workflows/v.yaml"]


@pytest.mark.parametrize(
    ("step", "key", "path", "text", "expected"),
    [
        ("id: a, prompt: p, scorers: [s]", "scorers", "scorers/x/s.md", scorer(), ("warn", "scorer-not-received")),
        ("id: a, prompt: p, agent: g", "agents", "agents/x/g.yaml", agent("g"), ("fail", "dependency-not-received")),
        (
            "id: a, workflow: v",
            "workflows",
            "workflows/x/v.yaml",
            workflow("v", A),
            ("fail", "dependency-not-received"),
        ),
        (READ, "prompts", "prompts/x/p.md", "Go.\n", ("fail", "dependency-not-received")),
    ],
)
def test_only_some_members_get_what_a_step_names(flow, step, key, path, text, expected):
    (found,) = flow(step, files={ROLES: roles(dev={key: "x"}, ops={}), path: text}).of(expected[1])
    assert (found.level, found.path, found.contexts) == (expected[0], W, ["role ops"])


def test_a_prompt_that_clashes_only_for_a_combination(flow):
    files = {
        ROLES: roles(dev={"prompts": "x"}),
        PROJECTS: projects(web={"prompts": "y"}),
        **dict.fromkeys(("prompts/p.md", "prompts/x/p.md", "prompts/y/p.md"), "Go.\n"),
    }
    (found,) = flow(READ, files=files).of("prompt-clash")
    assert (found.level, found.contexts) == ("warn", ["role dev + project web"])


@pytest.mark.parametrize("written", ["prompts/x/p.md", "./prompts//x/p.md", r"\prompts\x\p.md", "prompts/p.md"])
def test_ways_to_write_a_prompt_path(marks, written):
    assert marks(f"id: a, prompt_file: '{written}'", files={"prompts/x/p.md": "Go.\n"}) == []


def test_a_folder_workflow_reads_only_its_own_files(lint):
    marker = "workflows/w/WORKFLOW.yaml"
    files = {marker: workflow("w", READ), "prompts/p.md": "Go.\n"}
    assert [found.marked for found in lint(files).of("unknown-prompt-file")] == ["prompts/p.md"]
    assert lint({marker: files[marker], "workflows/w/prompts/p.md": "Go.\n"}).brief == []


def test_a_cycle_through_an_inline_workflow(flow):
    other = workflow("v", "id: a, workflow: { steps: [{ id: i, workflow: w }] }")
    found = flow("id: a, workflow: v", files={"workflows/v.yaml": other}).only
    assert found.rule == "workflow-cycle"
    assert "v → w → v" in found.says


def test_a_cycle_counts_only_for_members_who_get_all_of_it(lint):
    files = {
        PROJECTS: projects(one={"workflows": "x"}, two={"workflows": "y"}),
        "workflows/v.yaml": workflow("v", A),
        W: workflow("w", A),
        "workflows/x/v.yaml": workflow("v", "id: a, workflow: w"),
        "workflows/y/w.yaml": workflow("w", "id: a, workflow: v"),
    }
    found = lint(files).only
    assert (found.level, found.rule, found.contexts) == ("warn", "workflow-cycle", ["project one + project two"])


@pytest.mark.parametrize("path", ["prompts/../prompts/p.md", "/prompts/p.md", r"C:\prompts\p.md"])
def test_a_prompt_path_that_leaves_the_repo(marks, path):
    found = marks(f"id: a, prompt_file: '{path}'", files={"prompts/p.md": "Go.\n"})
    assert found == [f"fail unknown-prompt-file: '{path}'"]
