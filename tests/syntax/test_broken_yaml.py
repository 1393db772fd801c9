"""Broken YAML is one finding that marks the cause and names it."""

import pytest

from kit import TEAM, github_token


def with_settings(lint, text):
    return lint({"teamai.yaml": TEAM + text})


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a:\n‸\tb: 1", "a tab indents"),
        ("a: |\n  x\n‸\t\n  y", "a tab indents"),
        ("a:‸\u00a0b\nc: 1", "non-breaking"),
        ("a‸：中文\nb: 1", "full-width colon"),
        ("a: ‸“Note: this”", "curly quotes"),
        ("a‸:b\nc: 1", "followed by a space"),
        ("a: 😀中文‸: x", "starts a new key"),
        ("a: 1\n‸words\nb: 1", "neither a `key: value` pair"),
        ('a: ‸"open\n', "quote is never closed"),
        ("a: ‸[x, y\nb: 1", "`[` is never closed"),
        ("a: ‸[x,", "`[` is never closed"),
        ("a: ‸{x: 1\nb: 1", "`{` is never closed"),
        ("a: [x,‸, y]", "before this comma"),
        ("a: [--key, $‸{KEY}]", "cannot hold another bracket"),
        ("a:\n  ‸: b", "no key stands"),
        ("a: [‸-]", "lone `-`"),
        ('a: "C:‸\\docs"', "Double the backslash"),
        ("a: ‸@team", "cannot start with"),
        ("a: ‸- x", "cannot start with"),
        ("a: ‸& co", "cannot start with `&`"),
        ("a: ‸>= 3", "starts with `>`"),
        ("a: ‸*.md", "YAML alias"),
        ("a: ‸![logo](x)", "YAML tag"),
        ("a: 'it'‸s'", "escape the quotes"),
        ("a: [file] ‸[line]", "starts with a bracket"),
        ("a: {{ x }} ‸y", "starts with a bracket"),
        ("a:\n  - x\n ‸- y", "does not line up"),
        ('a: "x"‸#c', "space before the `#`"),
        ('a: "x\n‸y"', "not indented under its key"),
        ("a: 1\n‸a: 2", "`a` is repeated"),
        ("‸---\na: 1", "second YAML document"),
        ("‸<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> topic", "merge conflict"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_the_cause_is_marked_and_named(lint, text, says, newline):
    """`‸` stands before the character that the finding must start at."""
    lines = (TEAM + text.partition("‸")[0]).split("\n")
    found = with_settings(lint, (text.replace("‸", "") + "\n").replace("\n", newline)).only
    assert says in found.says
    assert (found.level, found.rule) == ("fail", "invalid-yaml")
    assert (found.json["line"], found.json["column"]) == (len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize("text", [TEAM, "# Our team\n" + TEAM])
def test_carriage_returns_alone_are_named(lint, text):
    assert "LF or CRLF" in lint({"teamai.yaml": text.replace("\n", "\r")}).only.says


def test_a_pasted_code_fence_is_named(lint):
    assert "code fence" in lint({"teamai.yaml": f"```yaml\n{TEAM}```\n"}).only.says


def test_a_repeated_key_points_back_at_the_first(lint):
    assert [note["line"] for note in with_settings(lint, "team: again\n").only.json["related"]] == [1]


def test_the_rest_of_the_team_and_of_the_file_is_still_checked(lint):
    outcome = lint({"teamai.yaml": f"{TEAM}a: [\nb: {github_token()}\n", "scorers/a.md": "Words.\n"})
    assert {found.rule for found in outcome.findings} == {"invalid-frontmatter", "invalid-yaml", "leaked-credential"}


@pytest.mark.parametrize("before", ["", "a: 😀中文\u2028x\n", "a: {b:[c]}\n", "a: &a 1\r\n"])
@pytest.mark.parametrize("value", ["12", "'no'", '"中文"'])
def test_a_value_is_marked_exactly(lint, before, value):
    assert with_settings(lint, f"{before}autoUpdate: {value} # why\n").only.marked == value


@pytest.mark.parametrize(("depth", "rules"), [(99, []), (100, ["limit-exceeded"]), (20_000, ["limit-exceeded"])])
def test_depth_is_limited(lint, depth, rules):
    assert [found.rule for found in with_settings(lint, f"a: {'[' * depth}{']' * depth}\n").findings] == rules


def test_aliases_cannot_multiply_without_end(lint):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    assert with_settings(lint, "a0: &a0 x\n" + levels).only.rule == "limit-exceeded"


@pytest.mark.parametrize(("uses", "marked"), [(99, []), (100, ["*a"])])
def test_teamai_allows_99_uses_of_an_anchor(lint, uses, marked):
    assert [found.marked for found in with_settings(lint, "a: &a [dev]\nb:\n" + "  - *a\n" * uses).findings] == marked
