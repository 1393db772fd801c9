"""No content makes teamlint raise, or point outside a file."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kit import ALIASES, PROJECTS, ROLES, TEAM, agent, aliases, github_token, projects, roles, scorer, skill, workflow

FILES = {
    "teamai.yaml": TEAM,
    ROLES: roles(dev={"scorers": "dev"}),
    PROJECTS: projects(web={"agents": "web"}),
    ALIASES: aliases(deep="claude: opus, codex: gpt-5"),
    "agents/helper.yaml": agent("helper", "model: deep"),
    "scorers/tests.md": scorer("model: deep"),
    "scorers/scoring.yaml": "model: deep\n",
    "workflows/ship.yaml": workflow("ship", "id: a, agent: helper, prompt: Go., scorers: [tests]"),
    "skills/ship/SKILL.md": skill("ship"),
    "docs/notes.txt": f"部署 token: {github_token()}\n",
}
PIECES = [
    *"[]{}:,-?#&*!|>'\"%@\\\t\r\n \0\x85\u2028\ufeff：😀",
    *["", ": ", "\n  ", "\n- ", "\n---\n", "&a ", "*a", "<<: ", "!!int ", "null", "0b_", "1e999", '"\\ud800"', "[[]]"],
]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        word = draw(st.sampled_from(list(re.finditer(r"(?s)\w+|.|$", text))))
        text = text[: word.start()] + draw(st.sampled_from(PIECES)) + text[draw(st.sampled_from(word.span())) :]
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8", "utf-16", "gbk"])), "replace")
    return data[: draw(st.none() | st.integers(0, len(data)))]


@pytest.mark.parametrize("path", FILES)
@settings(max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_findings_lie_inside_their_file(lint, path, data):
    content = data.draw(damaged(FILES[path]) | damaged(FILES[path]) | st.binary())
    outcome = lint({**FILES, path: content})
    assert outcome.status == any(found.level == "fail" for found in outcome.all)
    for found in outcome.all:
        if found.json["line"] is not None:
            lines = (content.decode("utf-8-sig", "replace") if found.path == path else FILES[found.path]).split("\n")
            start, end = (found.json["line"], found.json["column"]), (found.json["endLine"], found.json["endColumn"])
            assert start <= end
            for line, column in (start, end):
                assert 1 <= line <= len(lines)
                assert 1 <= column <= len(lines[line - 1]) + 1
