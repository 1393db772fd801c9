"""Text in any encoding is scanned. Text that teamai reads must be UTF-8."""

import codecs

import pytest

from kit import PROJECT, ROLES, TEAM, agent, github_token, made_up, roles, run, scorer, write

CHINESE = "部署说明，请勿外传"


@pytest.mark.parametrize(
    ("codec", "mark", "words"),
    [
        *[(codec, b"", CHINESE) for codec in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk")],
        ("utf-16-be", codecs.BOM_UTF16_BE, CHINESE),
        ("latin-1", b"", "Größe über Straße"),
        ("cp1252", b"", "it’s “ours”"),
    ],
)
def test_a_token_is_found_in_every_encoding_and_the_scope_says_what_is_not(lint, codec, mark, words):
    outcome = lint({"docs/a.txt": mark + f"Notes\r\n{words} {github_token()}\r\n".encode(codec)})
    assert (outcome.only.rule, outcome.only.json["line"]) == ("leaked-credential", 2)
    assert outcome.scope["notChecked"] == ["secrets and labels beyond ASCII in what is not UTF-8: docs/a.txt"]


@pytest.mark.parametrize(
    "data",
    [
        scorer().encode("utf-16"),
        scorer(prompt=CHINESE).encode()[:-2],
        *(
            scorer(prompt=words).encode(codec)
            for codec, words in {
                "gbk": CHINESE,
                "latin-1": "Ist es für alle da?",
                "shift_jis": "テストを確認する",
                "big5": "請檢查測試",
                "cp1251": "Проверьте тесты",
                "euc_kr": "테스트를 확인하세요",
            }.items()
        ),
    ],
    ids=lambda _: "",
)
def test_any_other_encoding_fails_once_and_is_not_guessed(lint, data):
    found = lint({"scorers/a.md": data}).only
    assert (found.level, found.rule) == ("fail", "invalid-encoding")
    assert found.says == "the file is not UTF-8, which is all that teamai reads Save it as UTF-8."


def test_a_replacement_character_that_was_typed_is_utf8(lint):
    assert lint({"scorers/a.md": scorer(prompt="Fail it if the output shows \ufffd.")}).all == []


def test_a_password_whose_label_is_garbled_is_not_quoted(tmp_path):
    password = made_up(14)
    write(tmp_path, {"teamai.yaml": TEAM, "rules/a.md": f"密码：{password}\n".encode("gbk")})
    said = run(cwd=tmp_path).stdout
    assert ("invalid-encoding" in said, password in said) == (True, False)


def test_a_stray_nul_hides_a_file_from_no_rule(lint):
    assert lint({"rules/a.md": "Be brief\0 and\u202e kind to the reader.\n"}).only.rule == "invisible-character"


def test_a_stray_nul_in_gbk_hides_no_password(lint):
    text = f"{CHINESE}\0\npassword: {made_up(14)}\n{CHINESE * 3}\0\n"
    assert lint({"docs/a.txt": text.encode("gbk")}).only.rule == "leaked-credential"


def test_an_address_or_a_label_in_binary_data_is_chance(lint):
    outcome = lint({"docs/a.png": b"\x89PNG\0\0\0\0 at 10.42.7.19 \xff\0Password: %b\0" % made_up(14).encode()})
    assert (outcome.findings, outcome.scope["notChecked"]) == ([], [])


@pytest.mark.parametrize("codec", ["gbk", "gb18030", "big5", "shift_jis", "utf-16", "utf-16-be", "utf-32", "utf-32-be"])
@pytest.mark.parametrize(
    ("rule", "value"),
    [("leaked-credential", "AKIA" + made_up(16).upper()), ("internal-address", "10.42.7.19")],
    ids=["token", "address"],
)
def test_no_neighbouring_character_hides_a_leak(lint, codec, rule, value):
    characters = [each for each in map(chr, range(0x5B00, 0x5C00)) if each.encode(codec, "ignore")]
    characters += ["：", "😀"][: 1 + (codec == "gb18030")]
    # Big-endian is rare, and an address straight after a digit's byte is ambiguous there.
    before = " " * (codec.endswith("be") and rule == "internal-address")
    text = "".join(f"{each}{before}{value}{each}\n" for each in characters)
    assert [found.rule for found in lint({"docs/a.txt": text.encode(codec)}).findings] == [rule] * len(characters)


def test_a_public_address_keeps_its_first_digit_in_utf16(lint):
    assert lint({"docs/a.txt": "访问110.42.7.19 即可\n".encode("utf-16")}).findings == []


@pytest.mark.parametrize("codec", ["gbk", "big5"])
@pytest.mark.parametrize("gap", ["", " "])
def test_a_value_behind_a_garbled_label_is_in_no_message(tmp_path, codec, gap):
    password = made_up(14)
    write(tmp_path, {"teamai.yaml": TEAM, "agents/a.yaml": f"{agent('a')}tools: 密碼：{gap}{password}\n".encode(codec)})
    said = run(cwd=tmp_path).stdout + run("check", "--json", cwd=tmp_path).stdout
    assert ("invalid-agent" in said, password in said) == (True, False)


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_ignore_comments_work_in_utf16(lint, codec):
    lines = [
        "# teamlint: ignore[internal-address]",
        '$a = "10.42.7.19"',
        '$b = "10.42.7.20" # teamlint: ignore[internal-address]',
        f'$c = "{github_token()}" # pragma: allowlist secret',
        '$d = "10.42.7.21"',
    ]
    assert lint({"docs/a.ps1": "\r\n".join([*lines, ""]).encode(codec)}).only.json["line"] == 5


def old_files(seed=1):
    """The files for which the first release wrote `fixtures/baseline-format-1/other-encodings.json`."""
    text = f"{CHINESE} {github_token(seed)}\n上不 10.42.7.19 {CHINESE}\nUse {github_token(2)}\n"
    files = {f"rules/{codec}.md": text.encode(codec) for codec in ("gbk", "utf-16", "utf-16-be", "utf-32")}
    files["docs/appended.txt"] = b"A log.\n" + f"Use {github_token(seed)}\r\n".encode("utf-16-le")
    files["docs/long.txt"] = b"A log.\n" * 200 + f"Use {github_token(seed)}\r\n".encode("utf-16-le")
    files["rules/cut.md"] = f"{CHINESE} {github_token(seed)} {CHINESE}".encode()[:-1]
    return files | {"rules/latin.md": f"Größe über Straße {github_token(seed)}\n".encode("latin-1")}


def test_a_released_baseline_still_accepts_its_findings_in_such_files(lint):
    baseline = {".teamlint-baseline.json": (PROJECT / "fixtures/baseline-format-1/other-encodings.json").read_bytes()}
    assert len(lint(old_files()).findings) == 22
    assert lint(old_files() | baseline).findings == []
    swapped = lint(old_files(seed=3) | baseline).findings
    assert [(found.rule, found.path) for found in swapped] == [
        ("leaked-credential", path) for path in sorted(old_files())
    ]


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
