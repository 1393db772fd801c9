"""Which lines of a published file a label may replace."""

import pytest

from scoring.kits.labels import line
from scoring.kits.machine import label
from teamlint.scoring.labels.publish import add_labels

EARLIER, LATER = "2026-11-01T00:00:00Z", "2026-11-03T00:00:00Z"
OURS = label()
JUDGE = OURS["judge"]
AROUND = b"before \xff\r\n", b"\n  after\n"


def test_an_older_line_that_is_fully_understood_is_replaced_in_place():
    usage = {"inputTokens": 1, "cost": {"amount": 1, "unit": "USD"}}
    older = label("messy", scoredAt=EARLIER, used={"skills": ["a"]}, judge=JUDGE | {"usage": usage})
    assert add_labels(line(older).join(AROUND), [OURS]) == (line(OURS).join(AROUND), [])


@pytest.mark.parametrize(
    "theirs",
    [
        label(scoredAt=EARLIER, decidedBy="ci"),
        label(scoredAt=EARLIER, judge=JUDGE | {"usage": {"cachedTokens": 3}}),
        label(scoredAt=EARLIER, subject=OURS["subject"] | {"attempt": 2}),
        label(scoredAt=EARLIER, judge=JUDGE | {"tool": "codex"}),
        label(scoredAt=LATER, judge=JUDGE | {"tool": "codex"}),
        label(scoredAt=EARLIER, judge=JUDGE | {"model": {"reported": "other"}}),
        label(scoredAt=EARLIER, judge={"kind": "stage"}),
        label(scoredAt=EARLIER, judge={"kind": "human"}),
        label(scoredAt=EARLIER, rubric={"sourceHash": "other"}),
        label(scoredAt="2026-11-01T00:00:00+00:00"),
    ],
)
def test_any_other_line_stays_and_ours_follows(theirs):
    content = line(theirs) * 2
    merge = add_labels(content, [OURS])
    assert merge == (content + line(OURS), [])
    assert add_labels(merge.content, [OURS]) == merge


@pytest.mark.parametrize("at", [LATER, OURS["scoredAt"], "2026-11-02T09:05:00Z"])
def test_ours_gives_way_to_a_line_that_is_no_older(at):
    content = line(label("messy", scoredAt=at, runMode="ci")).rstrip()
    assert add_labels(content, [OURS]) == (content, [OURS])


@pytest.mark.parametrize(
    "fields",
    [
        {"judge": {"kind": "stage"}, "decidedBy": "check"},
        {"source": "session", "subject": {"platform": "codex", "sessionId": "s-1"}},
    ],
)
def test_a_stages_line_and_a_sessions_are_replaced_too(fields):
    ours = label("messy", **fields)
    assert add_labels(line(ours | {"scoredAt": EARLIER}), [ours]) == (line(ours), [])


def test_a_stages_line_under_a_models_name_does_not_outdate_that_model():
    theirs = line(label("messy", scoredAt=LATER, decidedBy="ci"))
    assert add_labels(theirs, [OURS]) == (theirs + line(OURS), [])
