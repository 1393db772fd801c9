"""Where a Markdown file's frontmatter starts and ends."""

import pytest

from kit import scorer, skill

GOOD = scorer()
PATH = "scorers/tests.md"


@pytest.mark.parametrize(
    "text", ["\ufeff" + GOOD, GOOD.replace("\n", "\r\n"), GOOD.replace("---\n", "--- \t\n"), GOOD + "---\na: [\n---\n"]
)
def test_accepted_forms(lint, text):
    assert lint({PATH: text}).findings == []


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "no frontmatter"),
        ("Words.\n", "no frontmatter"),
        ("\n" + GOOD, "very top"),
        ("---yaml" + GOOD[3:], "more than `---`"),
        (GOOD.replace("\n", "\r"), "LF or CRLF"),
        (GOOD.replace("\n---\n", "\n...\n"), "never closed"),
        (GOOD.replace("\n---\n", "\n ---\n"), "never closed"),
    ],
)
def test_forms_in_which_teamai_sees_none(lint, text, says):
    found = lint({PATH: text}).only
    assert (found.level, found.rule, says in found.says) == ("fail", "invalid-frontmatter", True)


@pytest.mark.parametrize("block", ["", "# later\n", "null\n"])
def test_an_empty_block_is_an_empty_mapping(lint, block):
    says = " ".join(found.says for found in lint({PATH: f"---\n{block}---\nJudge it.\n"}).findings)
    assert "`labels`" in says
    assert "`passingScore`" in says


def test_a_longer_line_of_dashes_hides_the_keys_below(lint):
    assert lint({PATH: scorer("----\nsamplingRate: 500")}).brief == [("warn", "invalid-frontmatter", PATH, "----")]


def test_positions_count_from_the_top_of_the_file(lint):
    found = lint({PATH: "\ufeff" + scorer("samplingRate: 500")}).only
    assert (found.json["line"], found.json["column"], found.marked) == (6, 15, "500")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_tab_indent_that_teamai_accepts_only_warns(lint, newline):
    text = scorer("samplingRate: 500").replace("\n  - ", "\n\t- ").replace("\n", newline)
    outcome = lint({PATH: text})
    assert [(found.level, found.json["line"], found.json["column"]) for found in outcome.findings] == [
        ("warn", 3, 1),
        ("fail", 6, 15),
    ]


def test_a_skill_with_a_tab_indented_list_does_not_fail(lint):
    assert lint({"skills/ship/SKILL.md": skill("ship", extra="allowed-tools:\n\t- Read")}).status == 0


def test_a_tab_indent_that_teamai_refuses_fails(lint):
    labels = "".join(f"\t- value: {value}\n\t  score: 1\n" for value in "ab")
    found = lint({PATH: f"---\nlabels:\n{labels}---\nJudge it.\n"}).only
    assert (found.level, found.json["line"], "a tab indents" in found.says) == ("fail", 3, True)
