"""The hashes, ids and sampling that teamai would compute for the same input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.kits.machine import RUN, TIDY, label
from teamlint.scoring.labels.label import label_id, label_version
from teamlint.scoring.leases.attempts import entry_id
from teamlint.scoring.leases.entries import is_sampled
from teamlint.scoring.rubrics import Pin
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store.json import _written, canon, compact, parse


def test_a_rubrics_hash_covers_its_line_ends():
    assert Pin.freeze(TIDY).source_hash == "7efb921c5996d4355121942da2783b8b1faf3be837e768eed316b9aa958a948d"
    crlf = Pin.freeze(TIDY.replace("\n", "\r\n"))
    assert crlf.source_hash == "35c9381edc8167276443a5a2859e5856ad9b68b287550e71b2f426f83408ecf2"


@pytest.mark.parametrize(
    ("scorer", "subject", "bucket", "id"),
    [
        ("tidy", Subject(RUN, "fix", 1), 3652, "s2f038d11c1819"),
        ("tidy", Subject(RUN, "fix", 2), 9673, "s0139ab004bdaa"),
        ("tests", Subject(RUN, "fix", 1), 6846, "s9280b04d6bb80"),
        ("tidy", Subject("r00c0ffee", "build[0].lint", 3), 5005, "s060b3402d814d"),
        ("tidy", Subject(RUN, "修复", 1), 2473, "se6441e755d03f"),
    ],
)
def test_entry_ids_and_buckets(scorer, subject, bucket, id):
    assert entry_id(scorer, subject) == id
    rates = (0, (bucket - 0.5) / 100, (bucket + 0.5) / 100, 100)
    assert [is_sampled(scorer, subject, rate) for rate in rates] == [False, False, True, True]


def test_the_rate_is_not_rounded():
    assert [is_sampled("tidy", Subject(RUN, "fix", 1), rate) for rate in (36.51, 36.52)] == [False, True]


def test_a_labels_id_and_version():
    assert label_id(label()) == "44f15a136a571c4e11786304a592f065b90dd8cd2dbe1dffa2e2bcc3237ee8c9"
    assert label_version(label(score=1.0)) == "dc8471eef0c8b0da9b29ee42b0de974950873674ca84215023a505e917f72126"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ([1.0, -0.0, 0.1, 1e-5, 1e-6, 1e-7, 1.5e-7], "[1,0,0.1,0.00001,0.000001,1e-7,1.5e-7]"),
        ([1e16, 1.2345e20, 1e21], "[10000000000000000,123450000000000000000,1e+21]"),
        ({"b": None, "a": [True, "é\n"]}, '{"a":[true,"é\\n"],"b":null}'),
        ({"\uffff": 1, "😀": 2}, '{"😀":2,"\uffff":1}'),
        ("\ud800", '"\\ud800"'),
    ],
)
def test_canonical_json(value, text):
    assert canon(value) == text


LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.text(st.characters(codec="ascii"))


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text("aZ1é😀"), inner), max_leaves=4))
def test_the_quick_way_prints_what_the_exact_one_does(value):
    assert (canon(value), compact(value)) == (_written(value, sort=True), _written(value, sort=False))


@pytest.mark.parametrize("text", ["NaN", "[Infinity]", "", "[" * 300 + "]" * 300, "[" * 100_000, b"\xff"])
def test_what_is_not_json(text):
    with pytest.raises(ValueError):  # noqa: PT011
        parse(text)
