"""A run that reuses the work of earlier runs finds what a run of its own does."""

import os
from random import Random

import pytest

from kit import ALIASES, PROJECTS, ROLES, TEAM, agent, aliases, projects, roles, workflow, write
from robustness.every_kind import FILES
from robustness.mutations import mutated
from teamlint.engine.run import new_results
from teamlint.rules.settings import Flags
from teamlint.source.draft import Draft
from teamlint.source.memo import Memo
from teamlint.source.open import Source, open_trees
from teamlint.source.scanner import Scanner


def found(tree, edits, memo=None):
    draft = Draft(tree)
    for path, text in edits.items():
        draft.put(path, text.encode("utf-8", "replace"))
    edited = draft.as_tree()
    if memo:
        memo.forget_unused()
    return new_results(Scanner(edited, memo), Flags(profile="strict"), edited, (), None)


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("ROUNDS", "1"))))
def test_after_any_edits(team, seed):
    random, memo = Random(seed), Memo()
    with open_trees(Source(team)) as (tree,):
        for path in random.sample(list(FILES), len(FILES)):
            edits = {path: mutated(random, FILES[path])}
            assert found(tree, edits, memo) == found(tree, edits)


INNER = workflow("inner", 'id: a, prompt: "{{ inputs.task }}"', top="inputs: { task: string }")
PLAIN = workflow("inner", "id: a, prompt: Go.")
CALLS = {
    "teamai.yaml": TEAM,
    ROLES: roles(dev={"workflows": "a"}, ops={"workflows": "b"}),
    "workflows/inner.yaml": PLAIN,
    "workflows/b/inner.yaml": PLAIN,
    "workflows/a/outer.yaml": workflow("outer", "id: a, workflow: inner"),
    "workflows/ask.yaml": workflow("ask", "id: a, prompt_file: prompts/ask.md"),
    "prompts/ask.md": "Go.",
}


@pytest.mark.parametrize(
    ("edits", "rule"),
    [
        ({"workflows/inner.yaml": INNER}, "input-mismatch"),
        ({"workflows/b/inner.yaml": INNER}, "input-mismatch"),
        ({"prompts/ask.md": "{{ inputs.task }}"}, "unknown-value"),
    ],
)
def test_a_clean_workflow_is_checked_again_when_what_it_reads_changes(tmp_path, edits, rule):
    memo = Memo()
    with open_trees(Source(write(tmp_path, CALLS))) as (tree,):
        assert rule not in [result.rule for result in found(tree, {}, memo)[0]]
        assert rule in [result.rule for result in found(tree, edits, memo)[0]]


BOTH = "claude: opus, codex: gpt-5.5"
MODELS = {
    "teamai.yaml": TEAM,
    ".teamlint.yaml": "tools: [claude]\n",
    ROLES: roles(dev={"models": "a", "agents": "a", "workflows": "a"}, ops={}),
    PROJECTS: projects(shop={}),
    ALIASES: aliases(strong="claude: opus", bare="codex: gpt-5.5"),
    "models/a/aliases.yaml": aliases(own=BOTH),
    "agents/plain.yaml": agent("plain", "model: strong"),
    "agents/a/mine.yaml": agent("mine", "model: own"),
    "workflows/inner.yaml": workflow("inner", "id: a, prompt: Go.", top="defaults: { model: strong }"),
    "workflows/outer.yaml": workflow(
        "outer",
        "id: a, prompt: Go., agent: plain",
        "id: b, needs: [a], workflow: inner",
        top="defaults: { model: bare }",
    ),
}


@pytest.mark.parametrize(
    ("edits", "path"),
    [
        ({".teamlint.yaml": "tools: [codex]\n"}, "agents/plain.yaml"),
        ({ALIASES: aliases(strong="codex: gpt-5.5", bare=BOTH)}, "agents/plain.yaml"),
        ({ROLES: roles(dev={"agents": "a", "workflows": "a"}, ops={"models": "a"})}, "agents/a/mine.yaml"),
        (
            {"workflows/new.yaml": workflow("new", "id: a, prompt: Go., agent: plain, tool: codex")},
            "agents/plain.yaml",
        ),
        ({"agents/plain.yaml": agent("plain")}, "workflows/outer.yaml"),
        ({"workflows/inner.yaml": PLAIN}, "workflows/outer.yaml"),
    ],
)
def test_a_clean_model_is_checked_again_when_what_it_reads_changes(tmp_path, edits, path):
    memo = Memo()
    with open_trees(Source(write(tmp_path, MODELS))) as (tree,):
        before, after = (
            [each.place.path for each in found(tree, it, memo)[0] if "alias" in each.rule] for it in ({}, edits)
        )
        assert (before, path in after) == ([], True)
        assert found(tree, edits, memo) == found(tree, edits)
