"""Which language a reader gets."""

import pytest

from teamlint.language import choose


@pytest.fixture
def locale(monkeypatch):
    def set_locale(variables):
        for name in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
            monkeypatch.delenv(name, raising=False)
        for name, value in (each.split("=") for each in variables.split()):
            monkeypatch.setenv(name, value)

    return set_locale


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("", "en"),
        *((f"LANG={name}", "zh") for name in ("zh", "zh_CN.UTF-8", "zh_TW", "zh-Hans", "zh.GBK", "ZH_cn", "zh@pinyin")),
        *((f"LANG={name}", "en") for name in ("C", "C.UTF-8", "POSIX", "en_US.UTF-8", "ja_JP", "zha", "en_CN")),
        ("LANG=en_US LC_MESSAGES=zh_CN", "zh"),
        ("LANG=zh_CN LC_MESSAGES=en_US", "en"),
        ("LC_MESSAGES=en_US LC_ALL=zh_CN", "zh"),
        ("LC_MESSAGES=zh_CN LC_ALL=C", "en"),
        ("LANG=zh_CN LC_ALL= LC_MESSAGES= LANGUAGE=", "zh"),
        ("LANGUAGE=zh_CN", "zh"),
        ("LANG=en_US LANGUAGE=zh_CN:en", "zh"),
        ("LANG=fr_FR LANGUAGE=fr:zh:en", "zh"),
        ("LANG=zh_CN LANGUAGE=en:zh", "en"),
        ("LANG=zh_CN LANGUAGE=ja", "zh"),
        ("LANG=zh_CN LANGUAGE=zh LC_ALL=C", "en"),
    ],
)
def test_the_locale(locale, variables, expected):
    locale(variables)
    assert choose(None, None).code == expected


@pytest.mark.parametrize(
    ("asked", "team", "variables", "expected"),
    [
        (None, "zh", "LANG=en_US.UTF-8", "zh"),
        (None, "zh", "LC_ALL=C", "zh"),
        (None, "en", "LANG=zh_CN", "zh"),
        (None, "../zh", "", "en"),
        ("en", "zh", "LANG=zh_CN", "en"),
        ("zh", "en", "LC_ALL=C", "zh"),
    ],
)
def test_the_flag_the_team_and_the_locale(locale, asked, team, variables, expected):
    locale(variables)
    assert choose(asked, team).code == expected


def test_an_editors_locale():
    assert [choose(None, None, locale=name).code for name in ("zh-cn", "en-us", "")] == ["zh", "en", "en"]


@pytest.mark.parametrize(("encoding", "expected"), [("gbk", "zh"), ("ascii", "en"), ("latin-1", "en"), ("big5", "en")])
def test_nobody_gets_chinese_unasked_on_a_terminal_that_cannot_show_it(encoding, expected):
    assert choose(None, "zh", encoding=encoding).code == expected
