"""What `labels report` counts."""

import pytest

from scoring.kits.machine import ago
from scoring.kits.reports import OTHER_VERSION, by_hand, counts, judged, keep, report
from teamlint.scoring.reporting.phrases import percent

HAIKU = {"model": {"requested": "haiku", "reported": "claude-haiku-4-5"}}


def usage(tokens, amount=None, unit="USD", **judge):
    cost = {} if amount is None else {"cost": {"amount": amount, "unit": unit}}
    return {"usage": {"inputTokens": tokens, "outputTokens": 1, **cost}, **judge}


def test_a_rate_has_its_interval_and_its_labels(machine):
    keep(machine, *(judged("ok" if run < 8 else "messy", run) for run in range(10)))
    (row,) = report()["scorers"]
    assert (row["passed"], row["total"], row["rate"]) == (8, 10, 0.8)
    assert row["interval"] == pytest.approx([0.4902, 0.9433], abs=1e-4)
    assert [tuple(value.values()) for value in row["values"]] == [("ok", True, 8), ("messy", False, 2)]


def test_a_hand_label_counts_in_place_of_a_newer_models_but_the_judge_keeps_its_own(machine):
    keep(machine, by_hand("messy", day="2026-11-01"), judged("ok"))
    found = report()
    assert counts(found["scorers"], "byHand") == [(1, 0, 1)]
    assert counts(found["rubrics"]) == counts(found["steps"]) == [(0, 1)]
    assert counts(found["models"]) == [(1, 1)]
    assert [(each["label"], each["byHand"], each["tool"]) for each in found["failing"]["labels"]] == [
        ("messy", True, None)
    ]


def test_a_replaced_label_counts_only_as_spend(machine):
    keep(machine, judged("ok", day="2026-11-03", judge=usage(10)), judged("messy", judge=usage(5)))
    found = report()
    assert counts(found["scorers"]) == counts(found["models"]) == [(1, 1)]
    assert (found["spend"]["calls"], found["spend"]["inputTokens"], found["failing"]["total"]) == (2, 15, 0)


def test_work_under_two_versions_counts_in_each_and_once_for_its_scorer(machine):
    keep(machine, judged("ok", day="2026-11-03"), judged("messy", rubric=OTHER_VERSION))
    found = report()
    assert counts(found["scorers"]) == [(1, 1)]
    assert counts(found["rubrics"], "sourceHash") == [("b" * 64, 0, 1), (judged()["rubric"]["sourceHash"], 1, 1)]


def test_the_items_of_a_loop_are_one_step_and_sessions_have_none(machine):
    session = judged("messy", source="session", subject={"platform": "claude", "sessionId": "s1", "turn": 3})
    keep(machine, judged(step="each[0].fix"), judged("messy", step="each[12].fix"), session)
    found = report()
    assert counts(found["steps"], "step") == [("each[].fix", 1, 2), (None, 0, 1)]
    assert {"platform": "claude", "sessionId": "s1"} in [each["subject"] for each in found["failing"]["labels"]]


def test_a_model_is_known_by_its_reported_name_then_its_requested_one(machine):
    asked = {"model": {"requested": "haiku"}}
    keep(machine, judged(judge=HAIKU), judged("messy", 2, judge=HAIKU), judged(run=3, judge=asked), judged(run=4))
    assert counts(report()["models"], "model") == [("claude-haiku-4-5", 1, 2), (None, 1, 1), ("haiku", 1, 1)]


def test_two_judges_of_one_pass_are_one_verdict(machine):
    keep(machine, judged("messy"), judged("ok", day="2026-11-03", judge={"tool": "codex"}, decidedBy="judge"))
    found = report()
    assert counts(found["scorers"]) == [(1, 1)]
    assert counts(found["models"], "tool") == [("claude", 0, 1), ("codex", 1, 1)]


@pytest.mark.parametrize(
    ("last", "period", "starts"),
    [
        ("2026-11-21", "day", ["2026-11-01", "2026-11-21"]),
        ("2026-11-22", "week", ["2026-10-26", "2026-11-16"]),
        ("2027-06-30", "month", ["2026-11-01", "2027-06-01"]),
    ],
)
def test_the_period_suits_the_span(machine, last, period, starts):
    keep(machine, judged("ok", 1, last), judged("messy", 2, "2026-11-01"))
    found = report()
    assert found["period"] == period
    for table in ("scorers", "rubrics", "steps", "models"):
        assert counts(found[table][0]["overTime"], "start") == [(starts[0], 0, 1), (starts[1], 1, 1)]


def test_a_period_can_be_chosen(machine):
    keep(machine, judged("ok", 1), judged("messy", 2, "2026-11-03"))
    assert counts(report("--period", "month")["scorers"][0]["overTime"], "start") == [("2026-11-01", 1, 2)]


def test_a_correction_does_not_move_its_pass_in_time(machine):
    keep(machine, judged("ok"), by_hand("messy", day="2026-11-09"), by_hand("ok", 2, "2026-11-09"))
    assert counts(report()["scorers"][0]["overTime"], "start") == [("2026-11-02", 0, 1), ("2026-11-09", 1, 1)]
    assert counts(report("--since", "2026-11-03")["scorers"]) == [(1, 1)]


def test_since_never_revives_an_overruled_label(machine):
    keep(machine, by_hand("messy", day="2026-11-01"), judged("ok", day="2026-11-05"))
    assert counts(report("--since", "2026-11-05")["scorers"]) == [(0, 1)]


@pytest.mark.parametrize(("since", "total"), [("36h", 1), ("3d", 2), ("2w", 3), ("2001-02", 3)])
def test_since_takes_an_age(machine, since, total):
    keep(machine, *(judged(run=days, scoredAt=ago(days=days)) for days in (1, 2, 10)))
    found = report("--since", since)
    assert found["verdicts"] == found["spend"]["calls"] == total


def test_agreement_pairs_labels_of_one_version(machine):
    said = [("ok", "ok"), ("messy", "messy"), ("ok", "messy"), ("ok", "messy"), ("messy", "ok"), ("awful", "messy")]
    pairs = [each for run, (model, hand) in enumerate(said) for each in (judged(model, run), by_hand(hand, run))]
    keep(machine, *pairs, judged(run=7), by_hand(run=7, rubric=OTHER_VERSION), by_hand(scorer="alone"))
    keys = ("scorer", "agreed", "total", "falsePasses", "falseFails", "unpaired", "rate")
    assert [tuple(map(row.get, keys)) for row in report()["agreement"]] == [
        ("alone", 0, 0, 0, 0, 1, None),
        ("tidy", 2, 6, 2, 1, 1, 2 / 6),
    ]


def test_costs_add_up_exactly_and_only_within_a_unit(machine):
    spent = [usage(100, 0.1), usage(20, 0.2), usage(3, 7, "credits", tool="codex"), {}]
    keep(machine, *(judged(run=run, judge=judge) for run, judge in enumerate(spent)), by_hand())
    spend = report()["spend"]
    assert (spend["calls"], spend["callsWithTokens"], spend["inputTokens"], spend["outputTokens"]) == (4, 3, 123, 3)
    assert spend["costs"] == [{"unit": "USD", "amount": 0.3, "calls": 2}, {"unit": "credits", "amount": 7, "calls": 1}]
    assert [(row["tool"], row["inputTokens"]) for row in spend["models"]] == [("claude", 120), ("codex", 3)]


@pytest.mark.parametrize("second", [{"batched": True}, usage(50, batched=True)], ids=["bare", "repeats the usage"])
@pytest.mark.parametrize("filters", [(), ("--scorer", "brief")])
def test_a_batch_is_one_call_whichever_scorer_is_asked_for(machine, second, filters):
    later = {"scoredAt": "2026-11-02T09:00:00.004Z"}
    keep(machine, judged(judge=usage(50, batched=True)), judged(scorer="brief", judge=second, **later))
    spend = report(*filters)["spend"]
    assert (spend["calls"], spend["inputTokens"]) == (1, 50)


def test_two_batches_on_one_pass_are_two_calls(machine):
    days, judge = ("2026-11-02", "2026-11-03"), usage(50, batched=True)
    keep(machine, *(judged(day=day, scorer=name + day, judge=judge) for day in days for name in "ab"))
    assert report()["spend"]["inputTokens"] == 100


def test_a_sum_stays_finite(machine):
    keep(machine, *(judged(run=run, judge=usage(10**308, 1.5e308)) for run in range(3)))
    spend = report()["spend"]
    assert spend["inputTokens"] == spend["costs"][0]["amount"] == pytest.approx(1.797e308, rel=1e-3)


def test_the_weighted_total(machine):
    keep(machine, judged("ok"), judged("messy", 2), judged(scorer="a=b"), judged("messy", scorer="other"))
    found = report("--weight", "tidy=3", "--weight", "a=b=1")
    assert (found["weighted"]["rate"], found["weighted"]["unweighted"]) == (0.625, ["other"])
    assert found["weighted"]["range"] == pytest.approx([0.75 * 0.0945 + 0.25 * 0.2065, 0.75 * 0.9055 + 0.25], abs=1e-4)


def test_a_weighted_scorer_without_labels_leaves_no_total(machine):
    keep(machine, judged("ok"), judged(scorer="brief"))
    found = report("--weight", "tidy=1", "--weight", "breif=1")
    assert (found["weighted"]["rate"], found["weighted"]["missing"]) == (None, ["breif"])
    assert found["weighted"]["range"] == pytest.approx([0.2065 / 2, 1], abs=1e-4)
    assert found["gaps"][-1] == {
        "code": "scorer_without_labels",
        "message": "The scorer `breif` has no labels, so there is no weighted total. Did you mean `brief`?",
    }


def test_failing_labels_come_newest_first_and_are_all_counted(machine):
    keep(machine, *(judged("messy", day, f"2026-11-0{day}") for day in (2, 4, 3)))
    failing = report("--limit", "2")["failing"]
    assert (failing["total"], [each["scoredAt"][8:10] for each in failing["labels"]]) == (3, ["04", "03"])


@pytest.mark.parametrize(
    ("rate", "total", "shown"),
    [
        (1, 5000, "100%"),
        (0.998, 500, ">99%"),
        (0.002, 500, "<1%"),
        (0.9999, 10_000, ">99.9%"),
        (0.8123, 10_000, "81.2%"),
    ],
)
def test_rounding_never_makes_a_rate_all_or_nothing(rate, total, shown):
    assert percent(rate, total) == shown
