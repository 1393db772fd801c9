import pytest

from kit import ALIASES, NOBODY, TEAM, aliases, lint_folder, skill, write

RULE, AGENT = "rules/style.md", "agents/critic.md"
CHINESE = "函数要短小，命名要清楚，提交之前先运行全部测试。\n"


def fronted(yaml):
    return f"---\n{yaml}\n---\nBe brief.\n"


def markdown_agent(extra=""):
    return fronted(f"name: critic\ndescription: Looks over a change.\n{extra}")


@pytest.mark.parametrize(
    "text",
    [
        "Be brief.\n",
        "---\nA line above, and no frontmatter.\n",
        fronted("paths: **/*.ts"),
        fronted("globs: *.{ts,tsx}, *.js\nalwaysApply: false").replace("\n", "\r\n"),
        fronted("paths:\n  - **/*.ts\n  - src/**"),
        fronted("description: Style.\nglobs:"),
    ],
)
def test_good_rules(lint, text):
    assert lint({RULE: text}).all == []


@pytest.mark.parametrize(
    ("text", "rule", "says"),
    [
        (fronted("paths: [**/*.ts]"), "invalid-yaml", "ignores the frontmatter"),
        (fronted("paths: 5"), "invalid-rule", "a glob or a list of globs"),
        (fronted("path: src/**"), "unknown-key", "Did you mean `paths`?"),
        ("\n" + fronted("paths: src/**"), "invalid-frontmatter", "very top"),
        ("---\npaths: src/**\nBe brief.\n", "invalid-frontmatter", "never closed"),
    ],
)
@pytest.mark.parametrize("path", [RULE, "rules/style/RULE.md"])
def test_a_rule_that_loses_its_scope_warns(lint, path, text, rule, says):
    found = lint({path: text}).only
    assert (found.level, found.rule, found.path) == ("warn", rule, path)
    assert says in found.says


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
@pytest.mark.parametrize("path", [RULE, "claudemd/style.md", AGENT])
def test_prose_in_another_encoding_warns(lint, path, encoding):
    found = lint({path: (markdown_agent() + CHINESE).encode(encoding)}).only
    assert (found.level, found.rule, found.path) == ("warn", "invalid-encoding", path)


def test_docs_in_gbk_are_no_finding(lint):
    text = fronted("related: { REFERENCES: rules/style }") + CHINESE
    assert lint({"docs/a.md": text.encode("gbk"), RULE: "Be brief.\n"}).all == []


@pytest.mark.parametrize("path", [AGENT, "agents/critic/AGENT.md"])
def test_row_27_an_alias_in_a_markdown_agent_is_not_resolved(lint, path):
    found = lint({path: markdown_agent("model: strong")}).only
    assert (found.brief, found.contexts) == (("warn", "alias-in-markdown-agent", path, "strong"), [NOBODY])


def test_a_teams_own_alias_counts_too(lint):
    files = {ALIASES: aliases(deep="claude: opus")}
    assert lint({**files, AGENT: markdown_agent("model: deep")}).only.marked == "deep"
    assert lint({**files, AGENT: markdown_agent("model: opus\ncolor: red\ntools: Read, Grep")}).all == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Be brief.\n", "invalid-frontmatter"),
        (fronted("name: critic"), "invalid-markdown-agent"),
        (markdown_agent("targets: [claude]"), "invalid-markdown-agent"),
        (fronted("description: Use when: asked"), "invalid-yaml"),
    ],
)
def test_faults_of_a_markdown_agent_warn(lint, text, rule):
    found = lint({AGENT: text}).only
    assert (found.level, found.rule) == ("warn", rule)


def test_a_link_in_an_agent_folder_fails(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "agents/critic/AGENT.md": markdown_agent()})
    (tmp_path / "agents/critic/guide.md").symlink_to("AGENT.md")
    assert lint_folder(tmp_path).brief == [("fail", "invalid-markdown-agent", "agents/critic/guide.md", None)]


def test_readmes(lint):
    writer = markdown_agent().replace("critic", "readme-writer")
    outcome = lint({"agents/README.zh.md": "# A\n", "rules/README.md": "# R\n", "agents/readme-writer.md": writer})
    assert [found.brief for found in outcome.all] == [
        ("warn", "readme-as-resource", "agents/README.zh.md", None),
        ("info", "readme-as-resource", "rules/README.md", None),
    ]


TARGETS = {
    "rules/old.md": "Old.\n",
    "docs/api.md": "API.\n",
    "skills/ship/SKILL.md": skill("ship"),
    "teamwiki/evidence/code/shop/cart.md": "Cart.\n",
}


@pytest.mark.parametrize(
    "related",
    [
        "",
        "{ references: [docs/api, skills/ship, skills/ship/SKILL.md, ./rules/old.md] }",
        "{ SUPERSEDES: rules/old, MAPS_TO: teamwiki/evidence/code/shop/cart, CONFLICTS_WITH: [] }",
    ],
)
def test_good_relations(lint, related):
    assert lint({**TARGETS, RULE: fronted(f"related: {related}")}).all == []


@pytest.mark.parametrize(
    ("path", "related", "level", "marked"),
    [
        (RULE, "[docs/api.md]", "fail", "related"),
        (RULE, "{ DEPENDS_ON: docs/api.md }", "fail", "DEPENDS_ON"),
        (RULE, "{ REFERENCES: [docs/api.md, 7] }", "fail", "7"),
        (RULE, "{ REFERENCES: ../docs/api.md }", "fail", "../docs/api.md"),
        (RULE, "{ MAPS_TO: docs/api.md }", "fail", "docs/api.md"),
        ("docs/new.md", "{ SUPERSEDES: rules/old }", "fail", "rules/old"),
        (RULE, "{ REFERENCES: docs/gone }", "warn", "docs/gone"),
        (RULE, "{ REFERENCES: rules/style }", "warn", "rules/style"),
    ],
)
def test_bad_relations(lint, path, related, level, marked):
    found = lint({**TARGETS, path: fronted(f"related: {related}")}).only
    assert found.brief == (level, "invalid-relation" if level == "fail" else "dangling-relation", path, marked)
    assert found.json["check"] == "relations"


@pytest.mark.parametrize("other", ["paths: **/*.ts", "paths: ["])
def test_relations_in_frontmatter_that_does_not_parse_fail_once(lint, other):
    found = lint({**TARGETS, RULE: fronted(f"related: {{ REFERENCES: docs/api }}\n{other}")}).only
    assert (found.level, found.rule) == ("fail", "invalid-relation")


def test_a_relation_to_a_learning_is_not_checked(lint):
    outcome = lint({RULE: fronted("related: { REFERENCES: learnings/retry }")})
    assert outcome.all == []
    assert any("learnings" in what for what in outcome.scope["notChecked"])
