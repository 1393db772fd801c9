"""No shape of frontmatter raises an exception in a prose check."""

import itertools

from kit import ROLES, roles, workflow

KEYS = ("name", "description", "model", "tools", "paths", "related", "targets", "skills", "rules", "<<")
VALUES = (
    "",
    "7",
    "2026-01-01",
    "[]",
    "[[a], ~]",
    "{ '': { a: 1 } }",
    "{ REFERENCES: ['', .., {}] }",
    "*a",
    "|\n  Edit",
)


def test_every_key_with_every_shape(lint):
    files = {ROLES: roles(dev={"skills": "x", "knowledge": "x"}, ops={})}
    for index, (key, value) in enumerate(itertools.product(KEYS, VALUES)):
        claim = "" if key == "description" else "description: Read-only reviewer.\n"
        yaml = f"a: &a [Bash]\n{claim}{key}: {value}\n"
        for path in ("skills/x/s{}/SKILL.md", "rules/x/r{}.md", "agents/a{}.md", "docs/d{}.md", "scorers/s{}.md"):
            files[path.format(index)] = f"---\n{yaml}---\n[a](%00) [b](../..) [c](<>) [d](&#x110000;)\n"
        files[f"agents/y{index}.yaml"] = yaml
        step = f"id: a, prompt: Go, agent: y{index}, scorers: [s{index}]"
        files[f"workflows/w{index}.yaml"] = workflow(f"w{index}", step)
    outcome = lint(files, "--profile", "strict")
    reported = {found.rule for found in outcome.all}
    assert {"invalid-skill", "invalid-rule", "invalid-relation", "read-only-agent-can-write"} <= reported
