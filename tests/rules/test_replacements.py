"""Folders that change teamai's own hooks, rules and workflows. teamai's source was read, not run."""

import pytest

from kit import ROLES, roles, workflow

FRICTION, MR, ENV = (f"hooks/teamai-{name}" for name in ("friction-reminder", "mr-hint", "env-hint"))
RECALL, IMPORT = "rules/teamai-recall", "workflows/teamai-import-from-repo"
PHRASES = "Nothing was searched: go on. Recall skips the older index too.\n"


@pytest.mark.parametrize(
    "files",
    [
        {f"{MR}/HOOK.yaml": "description: Ours.\n", f"{MR}/notes.txt": "Why.\n"},
        {f"{MR}/HOOK.yaml": "", f"{MR}/params.yaml": "# nothing yet\n"},
        {f"{MR}/offer-command.md": "{{count}}: {{ mr_lines }} {a}\n", f"{MR}/offer-command.zh.md": "{{ command }}\n"},
        {f"{FRICTION}/params.yaml": "weights: { reject: 0 }\nlow_quality_threshold: 2.5\nmin_tools: 1000\n"},
        {f"{ENV}/README.md": "{{ any }}\n", f"{ENV}/.notes": "", f"{ENV}/secrets.md": "{{ secrets }}\n"},
        {f"{RECALL}/block.md": "Search first.\n"},
        {f"{RECALL}/RULE.md": PHRASES, f"{RECALL}/RULE.en.md": PHRASES, f"{RECALL}/block-direct.md": PHRASES},
        {"workflows/teamai-finished-sessions/params.yaml": "idle: 168h\n"},
        {"workflows/teamai-promote-learning/params.yaml": "min_confidence: 0.5\n"},
    ],
)
def test_a_sound_replacement_leaves_nothing_unchecked(lint, files):
    outcome = lint(files | {ROLES: roles(dev={})})
    assert (outcome.brief, outcome.scope["notChecked"]) == ([], [])


@pytest.mark.parametrize(
    ("path", "text", "marked", "says"),
    [
        (f"{MR}/HOOK.yaml", "event: Stop\n", "event", "another name"),
        (f"{MR}/HOOK.yaml", "with: { max_mrs: 3 }\n", "with", "`params.yaml`"),
        (f"{MR}/HOOK.yaml", "Ours\n", "Ours", "not a mapping"),
        (f"{MR}/params.yaml", "max_mrs: 101\n", "101", "from 1 to 100"),
        (f"{MR}/params.yaml", "- 3\n", "- 3", "a mapping"),
        (f"{FRICTION}/params.yaml", "weights: { reject: 1.5 }\n", "1.5", "whole number"),
        (f"{FRICTION}/params.yaml", "tool_error_tiers: [{min: 3, points: 1}, {min: 4, points: 2}]", "4", "below"),
        (f"{FRICTION}/task.md", "Do {{ tsak }}.\n", "{{ tsak }}", "Did you mean `task`?"),
        (f"{FRICTION}/problem.md", "See ${{ reasons }}.\n", "{{ reasons }}", "no variables"),
        (f"{FRICTION}/gap.zh.md", "没有找到。\n", None, "Add `gap.md`"),
        (f"{RECALL}/RULE.md", "Nothing was searched: go on.\n", None, "lacks `Recall skips the older index`"),
        (f"{RECALL}/block-direct.md", "Search.\n", None, "lacks `Nothing was searched:`"),
        (f"{RECALL}/block-direct.md", "Nothing was\nsearched:\n", None, "splits the phrase"),
        (f"{RECALL}/RULE.zh.md", PHRASES, None, "Add `RULE.md`"),
        (f"{RECALL}/block.md", "See ${TEAMAI_RULE_DIR}/a.\n", "${TEAMAI_RULE_DIR}", "stands for nothing"),
        ("workflows/teamai-finished-sessions/params.yaml", "idle: 9m\n", "9m", "from `10m` to `7d`"),
        ("workflows/teamai-codebase-deep-enrich/params.yaml", "concurrency: 21\n", "21", "from 1 to 20"),
        (f"{IMPORT}/narrative.md", "概述\n".encode("gbk"), None, "not UTF-8"),
    ],
)
def test_a_refused_replacement(lint, path, text, marked, says):
    found = lint({path: text}).only
    assert found.brief == ("fail", "invalid-replacement", path, marked)
    assert says in found.says


def test_unknown_parameters(lint):
    assert "`max_mrs`" in lint({f"{MR}/params.yaml": "max_mr: 3\n"}).of("unknown-key")[0].says
    files = {f"{ENV}/HOOK.yaml": "description: Ours.\n", f"{ENV}/params.yaml": "limit: 3\n"}
    assert lint(files).brief == [("fail", "invalid-replacement", f"{ENV}/params.yaml", "limit")]


@pytest.mark.parametrize("beside", [{}, {f"{RECALL}/RULE.md": PHRASES}])
def test_a_garbled_recall_text_is_reported_once(lint, beside):
    assert lint({f"{RECALL}/block.md": "先搜索\n".encode("gbk"), **beside}).only.rule == "invalid-encoding"


def test_braces_in_the_recall_rule_only_warn(lint):
    assert lint({f"{RECALL}/block.md": "{{ query }}\n"}).only.brief[:2] == ("warn", "invalid-replacement")


@pytest.mark.parametrize(
    ("path", "says"),
    [
        (f"{FRICTION}/problems.md", "Did you mean `problem.md`?"),
        (f"{MR}/HOOK.yml", "Did you mean `HOOK.yaml`?"),
        (f"{MR}/offer-command.fr.md", "Did you mean"),
        (f"{ENV}/params.yaml", "`secrets-rule.md`"),
        (f"{RECALL}/blocks.md", "Did you mean `block.md`?"),
        (f"{IMPORT}/narative.md", "Did you mean `narrative.md`?"),
        (f"{IMPORT}/old/a.txt", "Remove it"),
    ],
)
def test_a_file_that_replaces_nothing(lint, path, says):
    found = lint({path: "ours: 1\n"}).only
    assert (found.brief, says in found.says) == (("fail", "stray-replacement-file", path, None), True)


def test_beside_a_marker_a_mistyped_name_only_warns(lint):
    files = {f"{MR}/HOOK.yaml": "description: Ours.\n", f"{MR}/params.yml": "max_mrs: 3\n"}
    assert lint(files).brief == [("warn", "stray-replacement-file", f"{MR}/params.yml", None)]


@pytest.mark.parametrize(
    ("path", "says"),
    [
        ("hooks/dev/teamai-mr-hint/HOOK.yaml", "top of `hooks/`"),
        ("hooks/dev/teamai-mr-hint/params.yaml", "top of `hooks/`"),
        ("hooks/teamai-mr-hints/params.yaml", "Did you mean `teamai-mr-hint`?"),
    ],
)
def test_a_misplaced_folder(lint, path, says):
    (found,) = lint({path: "description: Ours.\n"}).of("skipped-entry-folder")
    assert says in found.says


def test_a_replaced_prompt_is_named_in_the_scope(lint):
    outcome = lint({f"{IMPORT}/narrative.md": "Describe {{ steps.stage.outputs.context }}.\n"})
    assert (outcome.all, [IMPORT in what for what in outcome.scope["notChecked"]]) == ([], [True])


@pytest.mark.parametrize(
    ("name", "beside", "rules"),
    [
        ("narrative.md", {}, []),
        ("summary.md", {}, ["unknown-prompt-file"]),
        ("narrative.md", {f"{IMPORT}/narrative.zh.md": "概述。\n"}, ["unknown-prompt-file"]),
    ],
)
def test_own_steps_inherit_only_the_prompts_that_teamai_has(lint, name, beside, rules):
    marker = workflow("teamai-import-from-repo", f"id: a, prompt_file: {name}")
    assert [found.rule for found in lint({f"{IMPORT}/WORKFLOW.yaml": marker, **beside}).findings] == rules
