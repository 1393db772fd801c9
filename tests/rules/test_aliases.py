"""Loading `aliases.yaml`: load errors and dropped entries."""

import pytest

from kit import ALIASES, agent, aliases

USER = {"agents/critic.yaml": agent("critic", "model: fast")}


@pytest.mark.parametrize(
    "text",
    [
        *("", "# none\n", "{}", "aliases:", "aliases: {}", "aliases: {}\nversion: 1"),
        aliases(fast=""),
        aliases(fast="gateways: [1], claude: default"),
        aliases(**{"gpt-5x": "claude: { model: opus, effort: any }, codex: [a, { model: b }]"}),
    ],
)
def test_valid(lint, text):
    assert lint({ALIASES: text}).brief == []


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("[fast]", "[fast]"),
        ("alias:\n  fast: { claude: m }", "alias"),
        ("aliases: [fast]", "aliases"),
        ("aliases: { fast: haiku }", "haiku"),
        ("aliases: { fast: }", "fast"),
        ("aliases: { fast: [m] }", "fast"),
        (aliases(Fast="claude: m"), "Fast"),
        *((aliases(fast=f"claude: {entry}"), entry) for entry in ("~", "''", "5", "true", "[]")),
        (aliases(fast="claude: [m, 5]"), "5"),
        (aliases(fast="claude: { effort: low }"), "claude"),
        (aliases(fast="claude: { modle: m }"), "modle"),
        (aliases(fast="claude: { model: m, effort: 3 }"), "3"),
    ],
)
def test_a_load_error_is_reported_once(lint, text, marked):
    found = lint({ALIASES: text, **USER}).only
    assert (*found.brief, found.json["check"]) == ("fail", "invalid-aliases", ALIASES, marked, "models")


@pytest.mark.parametrize(
    ("text", "rule", "marked", "says"),
    [
        (aliases(opus="codex: m"), "alias-entry-dropped", "opus", "another name"),
        ("aliases: { auto: 5 }", "alias-entry-dropped", "auto", "another name"),
        (aliases(fast="codx: 5"), "alias-entry-dropped", "codx", "Did you mean `codex`?"),
        (aliases(fast="pi: m"), "alias-entry-dropped", "pi", "not a tool that takes agents"),
        (aliases(fast="model: haiku"), "alias-entry-dropped", "model", "Put it under a tool"),
        (aliases(fast="cursor: { model: m, effort: high }"), "alias-entry-dropped", "effort", "`m[effort=high]`"),
        (aliases(fast="kiro: [a, { model: m, effort: high }]"), "alias-entry-dropped", "effort", "Remove `effort`"),
        (aliases(fast="claude: { model: m, efort: high }"), "unknown-key", "efort", "Did you mean `effort`?"),
    ],
)
def test_a_dropped_entry_warns(lint, text, rule, marked, says):
    found = lint({ALIASES: text}).only
    assert found.brief == ("warn", rule, ALIASES, marked)
    assert says in found.says


def test_an_instance_has_no_entry_or_extras_of_its_own(lint):
    outcome = lint(
        {
            "tools/work.yaml": "schemaVersion: v1alpha1\nname: work\nextends: codex\n",
            ALIASES: aliases(fast="work: m"),
            "agents/critic.yaml": agent("critic", "targets: [work]\ntool_extras: { work: { model: m } }"),
        }
    )
    assert outcome.brief == [
        ("warn", "unknown-tool", "agents/critic.yaml", "work"),
        ("warn", "alias-entry-dropped", ALIASES, "work"),
    ]
    assert all("Write `codex`" in found.says for found in outcome.findings)


def test_a_broken_file_in_any_folder_suspends_the_alias_check(lint):
    old = "models/old/aliases.yaml"
    outcome = lint({ALIASES: aliases(deep="claude: m"), old: "aliases: [", **USER})
    assert outcome.only.brief[:3] == ("fail", "invalid-yaml", old)
    assert any(old in what for what in outcome.scope["notChecked"])
