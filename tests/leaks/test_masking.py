import json
from urllib.parse import quote

from kit import made_up
from teamlint.leaks.masking import MASK, Masker, Span, mask_spans, verbatim_masker

VALUE = f'{made_up(6)}/"{made_up(6, 1)}'
ESCAPED = f"{json.dumps(VALUE)[1:-1]} {quote(VALUE, safe='')}"


def test_a_verbatim_masker_takes_the_longest_value_and_no_escape():
    mask = verbatim_masker([VALUE[:4] + "!", VALUE[:4] + "!!", VALUE])
    assert mask(f"{VALUE[:4]}!! {VALUE}{VALUE} {ESCAPED}") == f"{MASK} {MASK}{MASK} {ESCAPED}"


def test_an_escaped_masker_takes_every_spelling_and_a_short_value_only_as_a_word():
    mask = Masker.escaped({VALUE: "key", "ok": "pin"})
    assert mask(f"{ESCAPED} ok token") == "<REDACTED:key> <REDACTED:key> <REDACTED:pin> token"


def test_without_values_nothing_is_masked():
    assert verbatim_masker([])(VALUE) == Masker.escaped({})(VALUE) == VALUE


def test_overlapping_spans_become_one_marker_with_the_first_tag():
    assert mask_spans("abcdefg", [Span(2, 5, "first"), Span(1, 3, "second"), Span(5, 6)]) == f"a<REDACTED:first>{MASK}g"
