"""`--oldest-teamai`."""

import pytest

from kit import PROJECTS, ROLES, TEAM, projects, roles, scorer, workflow
from teamai.quirks import EXAMPLES
from teamai.scenarios import SCENARIOS
from teamlint.rules.quirks import DIFFERENCES

FLOW = "workflows/land.yaml"


def newer(outcome):
    return [(found.level, found.marked) for found in outcome.of("needs-newer-teamai")]


@pytest.mark.parametrize(
    ("key", "rejects", "accepts"),
    [("agents", "0.24.0", "0.25.0"), ("env", "0.25.0", "0.26.0"), ("scorers", "0.25.0", "0.26.0")],
)
@pytest.mark.parametrize(("path", "manifest"), [(ROLES, roles), (PROJECTS, projects)])
def test_manifest_keys(lint, path, manifest, key, rejects, accepts):
    files = {path: manifest(a={key: "", "learnings": ""})}
    [found] = lint(files, "--oldest-teamai", rejects).of("needs-newer-teamai")
    assert (found.brief, accepts in found.says) == (("fail", "needs-newer-teamai", path, key), True)
    assert newer(lint(files, "--oldest-teamai", accepts)) == newer(lint(files)) == []


@pytest.mark.parametrize(
    ("top", "step", "key", "rejects", "accepts"),
    [
        ("invoke: allow", "", "invoke", "0.27.0", "0.28.0"),
        ("alias: go", "", "alias", "0.27.0", "0.28.0"),
        ("defaults: { role: dev }", "", "role", "0.28.0", "0.29.0"),
        ("", ", role: dev", "role", "0.28.0", "0.29.0"),
    ],
)
def test_workflow_keys(lint, top, step, key, rejects, accepts):
    files = {ROLES: roles(dev={}), FLOW: workflow("land", f"id: a, prompt: Fix it., workspace: new{step}", top=top)}
    outcome = lint(files, "--oldest-teamai", rejects)
    assert newer(outcome) == [("fail", key)]
    assert accepts in outcome.of("needs-newer-teamai")[0].says
    assert newer(lint(files, "--oldest-teamai", accepts)) == []
    assert newer(lint(files)) == [("info", key)]


def test_keys_of_unknown_age_are_not_checked(lint):
    files = {FLOW: workflow("land", "id: a, command: make, timeout: 1m"), "scorers/a.md": scorer("sessions: true")}
    outcome = lint(files, "--oldest-teamai", "0.28.0")
    [note] = [what for what in outcome.scope["notChecked"] if "0.28.0" in what]
    assert (newer(outcome), "`timeout`" in note, "`sessions`" in note) == ([], True, True)
    assert not any("age" in what for what in lint(files).scope["notChecked"])


def test_types_that_an_early_release_does_not_read(lint):
    files = {"scorers/a.md": scorer(), "scorers/b.md": scorer()}
    assert newer(lint(files, "--oldest-teamai", "0.25.0")) == [("info", None)]


def test_tool_paths_on_an_early_release(lint):
    files = {"teamai.yaml": TEAM + "toolPaths: { claude: { userScope: { rules: null } } }\n"}
    assert newer(lint(files, "--oldest-teamai", "0.25.0")) == [("warn", "toolPaths"), ("fail", "null")]
    assert newer(lint(files, "--oldest-teamai", "0.25.0", "--tools", "claude")) == [("fail", "null")]
    assert newer(lint(files, "--oldest-teamai", "0.26.0")) == []


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_a_quirk_is_reported_for_the_releases_that_have_it(lint, example):
    for oldest in (example.release, example.release.replace(".0", ".3")):
        [found] = lint(example.files, "--oldest-teamai", oldest).of("older-teamai-differs")
        assert (found.level, f"teamai {oldest} " in found.says, example.says in found.says) == (
            example.level,
            True,
            True,
        )
    earlier = lint(example.files, "--oldest-teamai", "0.23.0")
    assert any(example.says in found.says for found in earlier.of("older-teamai-differs"))
    assert any("the oldest that is known" in gap for gap in earlier.scope["notChecked"])
    for flags in ([], ["--oldest-teamai", "0.26.0"]):
        assert lint(example.files, *flags).of("older-teamai-differs") == []


def test_every_quirk_that_is_reported_has_an_example():
    assert {example.quirk for example in EXAMPLES.values()} == set(DIFFERENCES)


@pytest.mark.parametrize("scenario", SCENARIOS.values(), ids=SCENARIOS)
def test_what_every_release_delivers_alike_meets_no_quirk(lint, scenario):
    assert lint(scenario.files, "--oldest-teamai", "0.25.0").of("older-teamai-differs") == []


def test_the_release_that_is_named_is_one_that_does_it(lint):
    findings = lint(EXAMPLES["an agent replaces the root's"].files, "--oldest-teamai", "0.24.0").of(
        "older-teamai-differs"
    )
    assert [found.says[:13] for found in findings if "aborts" in found.says] == ["teamai 0.25.0"]


@pytest.mark.parametrize(("name", "feature"), [("an alias", "model aliases"), ("a hook folder", "folder form")])
def test_the_scope_names_what_the_last_run_release_garbles(lint, name, feature):
    assert any(feature in gap for gap in lint(EXAMPLES[name].files).scope["notChecked"])


def test_the_scope_names_what_the_last_run_release_refuses(lint):
    files = {ROLES: roles(dev={"agents": "", "scorers": ""})}
    (gap,) = lint(files).scope["notChecked"]
    assert ("0.25.0" in gap, "`resources.scorers`" in gap, "agents" in gap) == (True, True, False)
    assert gap not in lint(files, "--oldest-teamai", "0.26.0").scope["notChecked"]


def test_an_early_release_does_not_read_agentsmd(lint):
    files = {"agentsmd/style.md": "Keep it short.\n"}
    assert lint(files, "--oldest-teamai", "0.25.0").brief == [("fail", "needs-newer-teamai", "agentsmd", None)]
    assert lint(files).brief == []
