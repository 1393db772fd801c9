"""The Chinese catalogue."""

import ast
import re
from pathlib import Path
from string import Formatter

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


def arguments(function, position):
    """That argument of each call in the modules that use a language."""
    sources = [path.read_text(encoding="utf-8") for path in Path(language.__file__).parents[1].rglob("*.py")]
    trees = [ast.parse(source) for source in sources if re.search(r"\b(language|self)\.say\b", source)]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return {ast.literal_eval(call.args[position]) for call in calls if re.fullmatch(function, ast.unparse(call.func))}


def test_the_phrases_are_those_of_the_source():
    assert CHINESE.phrases.keys() == arguments(r"(.+\.)?say", 0)
    assert CHINESE.counts.keys() == arguments(r"(language\.)?counted", 1)


def test_a_phrase_keeps_its_fields():
    def fields(text):
        return sorted((name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None)

    assert [english for english, chinese in CHINESE.phrases.items() if fields(english) != fields(chinese)] == []
