"""Aliases, tools, and teamai's own workflows."""

import pytest

from kit import PROJECTS, TEAM, lint_folder, projects, scorer, workflow, write

A = "id: a, command: x"
SCORE = "id: a, workflow: teamai-score, timeout: 1h"


@pytest.mark.parametrize("alias", ["w", "v", "go", "teamai-score"])
def test_an_alias_that_is_taken(flow, alias):
    outcome = flow(A, top=f"alias: {alias}", files={"workflows/v.yaml": workflow("v", A, top="alias: go")})
    assert outcome.brief == [("fail", "workflow-alias-clash", "workflows/w.yaml", alias)]


def test_aliases_clash_only_for_members_who_get_both(lint):
    files = {
        PROJECTS: projects(api={"workflows": "api"}, web={"workflows": "web"}),
        "workflows/v.yaml": workflow("v", A, top="alias: go"),
        "workflows/api/v.yaml": workflow("v", A, top="alias: go"),
    }
    assert lint(files).brief == []
    files |= {"workflows/v.yaml": None, "workflows/web/w.yaml": workflow("w", A, top="alias: go")}
    found = lint(files).only
    assert (found.level, found.contexts) == ("warn", ["project api + project web"])


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (SCORE + ", with: { scorers: [read, '{{ run.id }}'] }", []),
        (SCORE + ", with: { scorers: [raed] }", ["fail unknown-scorer: raed"]),
        (SCORE + ", scorers: [read]", ["fail unsafe-scoring-workflow: scorers"]),
        ("id: a, workflow: teamai-score", ["warn unsafe-scoring-workflow: teamai-score"]),
        ("id: a, prompt: p, tool: codex", []),
        ("id: a, prompt: p, tool: cursor", ["warn unknown-tool: cursor"]),
        ("id: a, prompt: p, tool: cluade", ["warn unknown-tool: cluade"]),
    ],
)
def test_steps(marks, step, expected):
    assert marks(step, files={"scorers/read.md": scorer()}) == expected


def test_only_a_folder_cannot_take_a_new_teamai_name(lint):
    assert lint({"workflows/teamai-x.yaml": workflow("teamai-x", A)}).brief == []
    marker = "workflows/teamai-x/WORKFLOW.yaml"
    assert lint({marker: workflow("teamai-x", A)}).brief == [("warn", "skipped-workflow-folder", marker, None)]


def test_a_link_to_a_workflow_folder(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "workflows/v/WORKFLOW.yaml": workflow("v", A)})
    (tmp_path / "workflows/w").symlink_to("v")
    assert lint_folder(tmp_path).brief == [("fail", "skipped-workflow-folder", "workflows/w", None)]
