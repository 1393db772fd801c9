"""The Chinese catalogue."""

import re
from pathlib import Path

import pytest

from teamlint import language
from teamlint.engine.registry import all_rules

CHINESE = language.load("zh")


def test_no_rule_lacks_an_entry():
    assert sorted(all_rules().keys() - CHINESE.rules.keys()) == []


def test_no_entry_lacks_a_rule():
    assert sorted(CHINESE.rules.keys() - all_rules().keys()) == []


def test_each_text_is_a_chinese_sentence_of_its_own():
    texts = [text for entry in CHINESE.rules.values() for text in entry]
    assert [text for text in texts if not re.fullmatch(r".*[一-鿿].*。", text) or text.count("`") % 2] == []
    assert len({entry.summary for entry in CHINESE.rules.values()}) == len(CHINESE.rules)


@pytest.mark.parametrize("encoding", ["gbk", "gb18030"])
def test_a_chinese_terminal_can_show_all_of_it(encoding):
    text = Path(language.__file__).with_name("zh.toml").read_text(encoding="utf-8")
    assert text.encode(encoding, "replace").decode(encoding) == text
