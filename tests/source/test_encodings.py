"""Text in any encoding is scanned. Text that teamai reads must be UTF-8."""

import codecs

import pytest

from kit import ROLES, agent, github_token, roles, scorer

CHINESE = "部署说明，请勿外传"


@pytest.mark.parametrize(
    ("codec", "mark", "words"),
    [
        *[(codec, b"", CHINESE) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")],
        ("utf-16-be", codecs.BOM_UTF16_BE, CHINESE),
        ("gbk", b"", CHINESE),
        *[("latin-1", b"", words) for words in ("für", "ação não", "café crème", "Größe über Straße")],
        ("cp1252", b"", "it’s “ours”"),
    ],
)
def test_a_leak_has_the_same_position_in_every_encoding(lint, codec, mark, words):
    found = lint({"docs/a.txt": mark + f"Notes\r\n{words} {github_token()}\r\n".encode(codec)}).only
    assert (found.rule, found.json["line"], found.json["column"]) == ("leaked-credential", 2, len(words) + 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (scorer().encode("utf-16"), "UTF-16"),
        (scorer(prompt=CHINESE).encode("gbk"), "GBK"),
        (scorer(prompt="Ist es für alle da?").encode("latin-1"), "Latin-1"),
        (scorer(prompt=CHINESE).encode()[:-2], "not valid UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_scorer_in_another_encoding_fails_once_and_names_it(lint, data, cause):
    found = lint({"scorers/a.md": data}).only
    assert (found.level, found.rule, cause in found.says) == ("fail", "invalid-encoding", True)


def test_a_garbled_comment_does_no_harm(lint):
    assert lint({ROLES: f"# {CHINESE}\n{roles(dev={})}".encode("gbk")}).findings == []


def test_windows_punctuation_in_a_value_is_garbled_too(lint):
    text = agent("helper").replace("a change", "a user’s change")
    assert lint({"agents/helper.yaml": text.encode("cp1252")}).only.rule == "invalid-encoding"


def test_a_byte_order_mark_and_crlf_are_fine(lint):
    files = {"scorers/a.md": scorer(), "agents/helper.yaml": agent("helper"), ROLES: roles(dev={})}
    assert lint({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}).findings == []


@pytest.mark.parametrize("lines", [0, 3, 200])
def test_both_parts_of_a_file_with_utf16_appended_are_scanned(lint, lines):
    start = "A line.\n" * lines + f"Use {github_token(1)}\n"
    outcome = lint({"docs/log.txt": start.encode() + f"And {github_token(2)}\r\n".encode("utf-16-le")})
    found = [(each.rule, each.json["line"]) for each in outcome.findings]
    assert found == [("leaked-credential", lines + 1), ("leaked-credential", lines + 2)]
