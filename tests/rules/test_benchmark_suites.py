"""Suites and tasks under `benchmarks/`. teamai's source was read, not run."""

import pytest

from kit import ROLES, roles, scorer, workflow

SUITE, TASK, COMMIT = "benchmarks/login/SUITE.yaml", "benchmarks/login/tasks/form.yaml", "ab" * 20


def _yaml(keys):
    return "".join(f"{key}: {value}\n" for key, value in {"schemaVersion": "v1alpha1", **keys}.items() if value)


def suite(**keys):
    usual = {"name": "login", "repo": "https://example.com/app.git", "defaults": "{ tool: claude }", "timeout": "1h"}
    return _yaml(usual | {"arms": None if "matrix" in keys else "[{ name: base }]"} | keys)


def task(protect="'tests/**'", add=None, **keys):
    check = f"{{ run: make, protect: [{protect}]{f', add: [{add}]' if add else ''} }}"
    return _yaml({"title": "Form", "prompt": "Fix the form.", "startingCommit": COMMIT, "check": check} | keys)


def solved(protect, add):
    return task(protect, add, solutionCommit=COMMIT)


FILES = {SUITE: suite(), TASK: task(), "benchmarks/login/extra/a.py": "", "benchmarks/login/extra/.cache": ""}
OTHERS = {
    ROLES: roles(dev={}),
    "rules/tone.md": "Be brief.\n",
    "scorers/read.md": scorer(),
    "workflows/plan.yaml": workflow("plan", "id: a, command: make"),
}


@pytest.mark.parametrize(
    "text",
    [
        suite(arms="[{ name: a, recall: true }, { name: b, tool: codex }, { name: c, tool: claude, team: next/x }]"),
        suite(arms="[{ name: a, team: { without: [rules] } }, { name: b, role: dev }, { name: c, workflow: plan }]"),
        suite(matrix="{ tool: [claude, codex], team: [pulled, none, { without: [rules/tone.md] }], model: [fast] }"),
        suite(trial="{ timeout: 59m, budget: { tokens: 5 }, max_turns: 3 }", repetitions=10, parallel=32),
        suite(setup="{ command: make }", scorers="[read]", calibration="{ rate: 2.5 }", repo="ssh://example.com/a"),
    ],
)
def test_a_sound_suite(lint, text):
    outcome = lint(FILES | OTHERS | {SUITE: text})
    assert (outcome.brief, ["benchmarks/login" in what for what in outcome.scope["notChecked"]]) == ([], [True])


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"name": "other"}, "its folder is `login`"),
        ({"timeout": None}, "required key `timeout`"),
        ({"timeout": "0h"}, "above zero"),
        ({"trial": "{ timeout: 60m }"}, "must be shorter"),
        ({"repo": "ssh://git@example.com/a"}, "no user"),
        ({"repo": "../app"}, "URL"),
        ({"arms": "[" + ", ".join(f"{{ name: a{n}, model: m{n} }}" for n in range(7)) + "]"}, "1 to 6"),
        ({"arms": None}, "neither"),
        ({"arms": "[{ name: a }]", "matrix": "{ tool: [claude, codex] }"}, "both"),
        ({"arms": "[{ name: a }, { name: a, tool: codex }]"}, "two arms are named"),
        ({"arms": "[{ name: a }, { name: b, team: pulled }]"}, "both leave"),
        ({"arms": "[{ name: a, tool: codex, model: fast }]"}, "changes `tool` and `model`"),
        ({"arms": "[{ name: a.b }]"}, "letters, digits"),
        ({"arms": "[{ name: a, team: '-x' }]"}, "a branch"),
        ({"arms": "[{ name: a, team: { without: [] } }]"}, "at least 1"),
        ({"arms": "[{ name: a, team: { without: [rules/../a] } }]"}, "relative path"),
        ({"arms": "[{ name: a, team: { without: [rules, rules] } }]"}, "twice"),
        ({"arms": "[{ name: a, team: { without: [rules/a/b.md, rules] } }]"}, "lies inside `rules`"),
        ({"defaults": "{ tool: claude, team: none }", "arms": "[{ name: a, role: dev }]"}, "`team: none`"),
        ({"matrix": "{ role: [dev], team: [pulled, none] }"}, "`team: none`"),
        ({"matrix": "{ tool: [claude] }"}, "varies nothing"),
        ({"matrix": "{ tool: [a, b, c, d], model: [e, f, g, h] }"}, "16 arms"),
        ({"matrix": "{ model: [m.5, m-5] }"}, "the name `m-5`"),
        ({"matrix": "{ model: ['@a', b] }"}, "an arm `-a`"),
        ({"scorers": "['teamai:a']"}, "letters, digits"),
    ],
)
def test_a_faulty_suite(lint, keys, says):
    found = lint(FILES | {SUITE: suite(**keys)}).only
    assert found.brief[:3] == ("fail", "invalid-benchmark", SUITE)
    assert says in found.says


def test_a_password_in_the_address_is_not_repeated(lint):
    outcome = lint(FILES | {SUITE: suite(repo="https://me:" + "k9z" + "@example.com/a")})
    assert (len(outcome.of("invalid-benchmark")), "k9z" in outcome.output) == (1, False)


@pytest.mark.parametrize(
    "text",
    [
        task(check=None, successCriteria="It works.", source="{ runId: r, step: s, pass: 1 }", covers="[rules]"),
        task(successCriteria="It works.", scorers="[read]"),
        task(add="tests/a.py", source=f"{{ platform: codex, sessionId: s, fix: {COMMIT} }}"),
        task("'tests/*.py'", "{ from: extra, to: tests }, { from: extra/.cache, to: tests/c.py }"),
        *(solved(glob, "tests/unit/a.py") for glob in ("tests", "'**/a.py'", "'tests/**/[^b].p?'", "'**/tests/*'")),
    ],
)
def test_a_sound_task(lint, text):
    assert lint(FILES | OTHERS | {TASK: text}).brief == []


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (task(check=None), "nothing decides"),
        (task(startingCommit="abc1234"), "40 lower-case"),
        (task(source="{ runId: r, step: s }"), "required key `pass`"),
        (task("'tests/['"), "not closed"),
        (task(covers="[a, a/b]"), "lies inside"),
        (task(add="tests/a.py"), "`solutionCommit`"),
        (solved("'tests/**'", "'tests/*.py'"), "without a glob"),
        (solved("'*.py'", "tests/a.py"), "covers `tests/a.py`"),
        (solved("tests", "tests/a, tests/a/b"), "earlier entry"),
        (solved("tests", "tests/a/b, tests/a"), "earlier entry"),
        (solved("tests", "tests/a.py, { from: extra, to: tests }"), "earlier entry"),
        (task("'tests/*.js'", "{ from: extra, to: tests }"), "covers `tests/a.py`"),
        (task(add="{ from: extra/b.py, to: tests/b.py }"), "Did you mean `extra/a.py`?"),
        (task(add="{ from: ../a, to: tests/b.py }"), "relative path"),
    ],
)
def test_a_faulty_task(lint, text, says):
    found = lint(FILES | {TASK: text}).only
    assert found.brief[:3] == ("fail", "invalid-benchmark", TASK)
    assert says in found.says


@pytest.mark.parametrize(("path", "text"), [(SUITE, suite(scorers="[raed]")), (TASK, task(scorers="[raed]"))])
def test_an_unknown_scorer(lint, path, text):
    assert lint(FILES | OTHERS | {path: text}).brief == [("fail", "unknown-scorer", path, "raed")]


def test_a_suite_does_not_start_without_its_scorer(lint):
    files = {
        ROLES: roles(dev={"scorers": "dev"}, ops={}),
        "scorers/dev/read.md": scorer(),
        SUITE: suite(scorers="[read]"),
    }
    found = lint(FILES | files).only
    assert (found.level, found.rule, found.contexts) == ("fail", "dependency-not-received", ["role ops"])


@pytest.mark.parametrize(
    ("keys", "rule", "marked"),
    [
        ({"defaults": "{ tool: cluade }"}, "unknown-tool", "cluade"),
        ({"defaults": "{ tool: claude, role: qa }"}, "unknown-role", "qa"),
        ({"defaults": "{ tool: claude, workflow: gone }"}, "unknown-workflow", "gone"),
        ({"defaults": "{ tool: claude, team: { without: [skills/a] } }"}, "invalid-benchmark", "skills/a"),
        ({"matrix": "{ tool: [claude, codex], model: [opus] }"}, "invalid-benchmark", "opus"),
    ],
)
def test_what_a_run_looks_up_only_warns(lint, keys, rule, marked):
    assert lint(FILES | OTHERS | {SUITE: suite(**keys)}).brief == [("warn", rule, SUITE, marked)]


def in_namespace(name):
    return {path.replace("/", f"/{name}/", 1): text for path, text in FILES.items()}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({SUITE: None, "benchmarks/login/suite.yaml": suite()}, []),
        ({"benchmarks/speed/data.yaml": "[\n", "benchmarks/login/extra/suite.yaml": "[\n"}, []),
        ({"benchmarks/login/suite.yaml": suite()}, ["fail invalid-benchmark"]),
        ({TASK: None}, ["fail invalid-benchmark"]),
        ({TASK: "a: [\n"}, ["fail invalid-yaml"]),
        ({"benchmarks/login/tasks/a.b.yaml": task()}, ["fail invalid-benchmark"]),
        ({"benchmarks/login/tasks/b.yml": task()}, ["warn unread-file"]),
        ({SUITE: None, "benchmarks/login/suite.yml": suite()}, ["warn unread-file"]),
        ({ROLES: roles(dev={"benchmarks": "login"})}, ["fail invalid-benchmark"]),
        (in_namespace("a"), ["warn unread-file"]),
        (in_namespace("a") | {ROLES: roles(dev={"benchmarks": "a"})}, []),
        (in_namespace("a") | {ROLES: roles(dev={})}, ["fail unlisted-namespace"]),
        (in_namespace("a") | in_namespace("b") | {ROLES: roles(dev={"benchmarks": "a, b"})}, ["fail name-clash"]),
    ],
)
def test_places(lint, files, expected):
    assert [f"{found.level} {found.rule}" for found in lint(FILES | files).findings] == expected
