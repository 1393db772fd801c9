"""A team's own `teamai-score`."""

import pytest

from kit import scorer

PATH = "workflows/teamai-score.yaml"
CONFINED = 'workspace: { confined: "{{ steps.evidence.outputs.dir }}" }'
OURS = f"""schemaVersion: v1alpha1
name: teamai-score
description: Labels our work.
private: true
steps:
  - {{ id: plan, command: teamai score plan }}
  - id: score
    needs: [plan]
    workflow:
      steps:
        - {{ id: evidence, command: teamai score evidence, output: {{ dir: string, rubric: string, schema: string }} }}
        - id: judge
          needs: [evidence]
          {CONFINED}
          prompt: "{{{{ steps.evidence.outputs.rubric }}}} Answer as {{{{ steps.evidence.outputs.schema }}}}."
        - {{ id: label, needs: [judge], command: teamai score label }}
        - {{ id: write, needs: [judge], command: teamai score write }}
        - {{ id: publish, needs: [write], command: teamai score publish }}
        - {{ id: settle, needs: [judge], command: teamai score settle }}
"""


def test_what_depends_on_the_release_is_not_checked(lint):
    outcome = lint({PATH: OURS})
    assert outcome.brief == []
    assert any(PATH in gap for gap in outcome.scope["notChecked"])


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("private: true", "private: false", "false"),
        ("private: true", "private: true\ninvoke: ask", "ask"),
        ("id: settle", "id: finish", "steps"),
        ("teamai score label", "make label", "command"),
        ("command: teamai score label", "workflow: teamai-share-session", "workflow"),
        (CONFINED, "", "prompt"),
        ("{{ steps.evidence.outputs.dir }}", "/tmp", "confined"),
        ("outputs.rubric", "outputs.dir", "prompt"),
        (CONFINED, f"{CONFINED}\n          scorers: [read]", "scorers"),
    ],
)
def test_a_refused_change(lint, old, new, marked):
    (found,) = lint({PATH: OURS.replace(old, new), "scorers/read.md": scorer()}).of("unsafe-scoring-workflow")
    assert (found.level, found.marked) == ("fail", marked)


@pytest.mark.parametrize(
    ("old", "new"), [("id: publish", "id: share"), ("private: true", "private: true\nsetup: { command: make }")]
)
def test_what_only_newer_releases_refuse_warns(lint, old, new):
    assert lint({PATH: OURS.replace(old, new)}).only.brief[:2] == ("warn", "unsafe-scoring-workflow")


def test_a_scorer_with_a_check_needs_the_step_that_runs_it(lint):
    files = {PATH: OURS, "scorers/read.md": scorer("check: { run: make, protect: [tests] }")}
    assert "`score.check`" in lint(files).only.says
