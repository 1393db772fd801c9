"""One name that a member would get twice, exactly or but for its case."""

import pytest

from kit import NOBODY, PROJECTS, ROLES, agent, aliases, projects, roles, scorer, skill

WEB = {PROJECTS: projects(web={})}
ALIASES = dict.fromkeys(["models/a/aliases.yaml", "models/b/aliases.yaml"], aliases(fast="claude: m"))
TWICE = {"env/env.yaml": "variables: [{ key: A, value: a }, { key: A, value: b }]\n"}
MARKDOWN_AGENT = "---\nname: x\ndescription: Looks over a change.\n---\nList faults.\n"


def scorers(*names):
    return {f"scorers/{name}.md": scorer() for name in names}


def agents(*names):
    return {f"agents/{name}.yaml": agent(name.rpartition("/")[2]) for name in names}


def clashes(outcome, rule):
    return [(found.level, found.path, found.contexts) for found in outcome.of(rule)]


@pytest.mark.parametrize(
    ("files", "level", "path", "contexts"),
    [
        ({ROLES: roles(r={"models": "a, b"}), **ALIASES}, "fail", "models/b/aliases.yaml", ["role r"]),
        (
            {ROLES: roles(r={"models": "a"}), PROJECTS: projects(p={"models": "b"}), **ALIASES},
            *("warn", "models/b/aliases.yaml", ["role r + project p"]),
        ),
        ({ROLES: roles(fe={"agents": "fe"}), **agents("x", "fe/x")}, "warn", "agents/fe/x.yaml", [NOBODY]),
        (agents("x", "fe/x"), "fail", "agents/fe/x.yaml", [NOBODY]),
        (
            {ROLES: roles(fe={"agents": "fe"}), **WEB, **agents("x", "fe/x"), "agents/x.md": MARKDOWN_AGENT},
            *("fail", "agents/x.yaml", [NOBODY, "role fe", "project web"]),
        ),
        (
            {ROLES: roles(r={"skills": "a, b"}), "skills/a/x/SKILL.md": skill("x"), "skills/b/x/SKILL.md": skill("x")},
            *("fail", "skills/b/x/SKILL.md", ["role r"]),
        ),
        (scorers("x", "x/SCORER"), "fail", "scorers/x/SCORER.md", [NOBODY]),
        ({**WEB, **scorers("a/x", "b/x")}, "fail", "scorers/b/x.md", [NOBODY, "project web"]),
        ({ROLES: roles(r={}), **TWICE}, "fail", "env/env.yaml", ["role r"]),
        (
            {ROLES: roles(r={"agents": "a, b, b, c"}, s={"agents": "c"}), **WEB, **agents("a/x", "b/x", "c/x")},
            *("fail", "agents/c/x.yaml", ["role r"]),
        ),
    ],
)
def test_clash(lint, files, level, path, contexts):
    assert clashes(lint(files), "name-clash") == [(level, path, contexts)]


@pytest.mark.parametrize(
    "files",
    [
        ALIASES,
        TWICE,
        {ROLES: roles(r={"agents": "a, a"}, s={"agents": "a"}), **WEB, **agents("x", "a/x")},
        {ROLES: roles(r={"knowledge": "a, b"}), "rules/a/x.md": "Be brief.\n", "rules/b/x.md": "Be kind.\n"},
        {ROLES: roles(r={"scorers": "a"}), **scorers("x", "a/x")},
    ],
)
def test_no_clash(lint, files):
    assert lint(files).of("name-clash") == []


def test_lower_case_marker_files_get_their_own_advice(lint):
    assert "`SCORER.md`" in lint(scorers("read/scorer", "tidy/scorer")).only.says


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({ROLES: roles(r={"agents": "a, b"}), **agents("a/X", "b/x")}, [("fail", "agents/b/x.yaml", ["role r"])]),
        (
            {ROLES: roles(r={"agents": "a"}, s={"agents": "b"}), **agents("a/X", "b/x")},
            [("warn", "agents/b/x.yaml", ["role r + role s"])],
        ),
        ({ROLES: roles(r={"agents": "a"}), **agents("a/X", "x")}, [("warn", "agents/x.yaml", ["role r"])]),
        (scorers("a/Read", "read"), [("fail", "scorers/read.md", [NOBODY, "project web"])]),
        ({ROLES: roles(r={"agents": "a"}), **agents("a/X", "b/x")}, []),
    ],
)
def test_names_that_differ_only_in_case(lint, files, expected):
    outcome = lint(WEB | files)
    assert clashes(outcome, "name-case-clash") == expected
    assert outcome.of("name-clash") == []
