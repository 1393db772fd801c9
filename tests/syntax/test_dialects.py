"""What teamai's two parsers make of a text. The expected values are those of npm's `yaml` 2 and `js-yaml` 3."""

import pytest

from teamlint.findings import Fault
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.yaml import parse_yaml

TEXT, DATE, NOT_FINITE, ERROR = "<text>", "<date>", "<not finite>", "<error>"

SCALARS = [
    *[(word, TEXT, TEXT) for word in ("yes", "no", "on", "off", "y", "tRue", "1e", ".", "1.2.3", "=", "0x")],
    *[(word, True, True) for word in ("true", "True", "TRUE")],
    *[(word, False, False) for word in ("false", "False", "FALSE")],
    *[(word, None, None) for word in ("null", "Null", "~", "")],
    *[(word, NOT_FINITE, NOT_FINITE) for word in (".inf", "-.inf", ".nan", "1e999")],
    ("1e3", 1000, 1000),
    ("5.5", 5.5, 5.5),
    (".5", 0.5, 0.5),
    ("5.", 5, 5),
    ("+5", 5, 5),
    ("0x1F", 31, 31),
    ("010", 10, 8),
    ("08", 8, TEXT),
    ("0o10", 8, TEXT),
    ("1_000", TEXT, 1000),
    ("0b11", TEXT, 3),
    ("1:30", TEXT, 90),
    ("12:30", TEXT, 750),
    ("-.5", -0.5, TEXT),
    ("+.5", 0.5, TEXT),
    ("2026-01-02", TEXT, DATE),
]
MERGE = "a: &a {x: 1, y: 1}\nb: {<<: *a, y: 2}"
DIFFERENT = [
    (
        MERGE,
        {"a": {"x": 1, "y": 1}, "b": {"<<": {"x": 1, "y": 1}, "y": 2}},
        {"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 2}},
    ),
    ("a: !foo x", {"a": "x"}, ERROR),
    ("a: !!python/object x", {"a": "x"}, ERROR),
    ("a: \x1b[0m", {"a": "\x1b[0m"}, ERROR),
    ('a: "x\ny"', ERROR, {"a": "x y"}),
    ("a: [\nx\n]", ERROR, {"a": ["x"]}),
    ('a: "x"#c', ERROR, {"a": "x"}),
    ("a: 1\rb: 2", ERROR, {"a": 1, "b": 2}),
    ("a: |\n  x\n\t\nb: 1", ERROR, {"a": "x\n", "b": 1}),
]
ALIKE = [
    ("a: {url: https://x.example/y?z=1}", {"a": {"url": "https://x.example/y?z=1"}}),
    ("a: [Bash(git:*), what?]", {"a": ["Bash(git:*)", "what?"]}),
    ("a: {needs:[b], with:{c: 1}}", {"a": {"needs": ["b"], "with": {"c": 1}}}),
    ("a: {b:: 1, -: 2}", {"a": {"b:": 1, "-": 2}}),
    ("a: {b:, c:}", {"a": {"b": None, "c": None}}),
    ("a: [\n  x,\n]", {"a": ["x"]}),
    ("a:\tb\t# c\n\t\nd: 1", {"a": "b", "d": 1}),
    ('{\n\t"a": [\n\t\t"\\ud83d\\ude00"\n\t]\n}', {"a": ["😀"]}),
    ("a: |\n  \tx\n  y", {"a": "\tx\ny\n"}),
    ("a: x\u2028y\x85z", {"a": "x\u2028y\x85z"}),
    ('- # a-b\n  "x\n  y"', ["x y"]),
    ("a: !!str 1", {"a": "1"}),
    ("---\na: 1\n...", {"a": 1}),
    ("# nothing", None),
    *[(text, ERROR) for text in ("a: 1\na: 2", "a: 1\n---\nb: 2", "a: |\n  x\n\t\n  y", "a: [-]", "a: ![img](x)")],
]


@pytest.mark.parametrize(("word", "in_yaml", "in_frontmatter"), SCALARS)
def test_plain_scalars(word, in_yaml, in_frontmatter):
    for dialect, expected in ((CORE, in_yaml), (FRONTMATTER, in_frontmatter)):
        node = parse_yaml("file", f"key: {word}\n", dialect)["key"]
        special = {("string", word): TEXT, ("date", None): DATE, ("number", None): NOT_FINITE}
        value = special.get((node.type, node.data), node.data)
        assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(("text", "in_yaml", "in_frontmatter"), DIFFERENT + [(*case, case[1]) for case in ALIKE])
def test_constructs(text, in_yaml, in_frontmatter):
    parsed = [parse_yaml("file", text + "\n", dialect) for dialect in (CORE, FRONTMATTER)]
    assert [ERROR if isinstance(each, Fault) else each.data for each in parsed] == [in_yaml, in_frontmatter]
