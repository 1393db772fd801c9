"""What `labels report` reads, prints and refuses."""

import stat

import pytest

from kit import write
from scoring.kits.machine import TIDY, run_record
from scoring.kits.reports import by_hand, counts, judged, keep, lines, publish, report, text
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.labels import scope
from teamlint.scoring.labels.label import label_version
from teamlint.scoring.labels.store import Verdict, save
from teamlint.scoring.rubrics import Pin, read_rubric


def gaps(found):
    return [gap["code"] for gap in found["gaps"]]


def test_a_label_counts_once_wherever_it_is_kept(machine):
    mine = judged("messy", judge={"usage": {"inputTokens": 9}})
    remote = machine.with_remote()
    save(machine.home, Verdict(mine))
    theirs = lines([judged(run=2), mine])
    publish(machine, remote, {"me/2026-11.jsonl": lines([mine]), "you/2026-11.jsonl": theirs})
    found = machine.json("labels", "report")
    assert (found["version"], found["team"], found["gaps"]) == (1, "orchard", [])
    published = {"status": "fetched", "labels": 2, "members": 2}
    assert found["sources"] == {"local": {"labels": 1}, "published": published, "inBoth": 1}
    assert (counts(found["scorers"]), found["spend"]["inputTokens"]) == ([(1, 2)], 9)
    assert found["failing"]["labels"][0]["member"] == "me"


def test_another_members_hand_label_overrules_a_local_one(machine):
    keep(machine, judged("ok"))
    publish(machine, machine.with_remote(), {"you/2026-11.jsonl": lines([by_hand("messy")])})
    found = report()
    assert (counts(found["scorers"]), found["agreement"][0]["falsePasses"]) == ([(0, 1)], 1)


def test_offline_reads_what_was_last_fetched(machine):
    remote = machine.with_remote()
    publish(machine, remote, {"you/2026-11.jsonl": lines([judged()])})
    assert gaps(report("--offline")) == ["never_fetched"]
    assert report()["verdicts"] == 1
    publish(machine, remote, {"you/2026-12.jsonl": lines([judged(run=2)])})
    found = report("--offline")
    assert (found["verdicts"], found["sources"]["published"]["status"], found["gaps"]) == (1, "cached", [])


@pytest.mark.parametrize(("fetched_before", "status", "verdicts"), [(True, "cached", 2), (False, "unread", 1)])
def test_an_unreachable_remote_is_a_gap(machine, fetched_before, status, verdicts):
    keep(machine, judged())
    remote = machine.with_remote()
    publish(machine, remote, {"you/2026-11.jsonl": lines([judged(run=2)])})
    if fetched_before:
        report()
    remote.rename(machine.folder / "gone")
    found = machine.json("labels", "report")
    assert (gaps(found), found["sources"]["published"]["status"], found["verdicts"]) == (
        ["fetch_failed"],
        status,
        verdicts,
    )
    assert "could not be fetched" in text()


def test_a_team_without_a_remote_says_so(machine):
    assert gaps(report()) == ["no_origin"]


def test_no_team_is_needed_with_a_data_folder(machine):
    keep(machine, judged())
    found = machine.json("labels", "report", cwd=machine.user)
    assert (found["verdicts"], found["team"], gaps(found)) == (1, None, ["no_team"])
    assert machine.run("labels", "report", cwd=machine.user, env={"TEAMLINT_HOME": None}).returncode == 2
    assert machine.run("labels", "report", "--team", machine.user).returncode == 2


def test_a_team_that_does_not_open_is_a_gap_with_its_cause(machine):
    write(
        machine.user, {".teamai/config.yaml": f"repo: {{localPath: {machine.folder}/gone, remote: x}}\nusername: ann\n"}
    )
    (gap,) = machine.json("labels", "report", cwd=machine.user)["gaps"]
    assert gap["code"] == "no_team"
    assert "gone`, which is not there" in gap["message"]


def test_damage_is_one_gap_however_often_it_was_warned_of(machine):
    write(machine.data, {"scores/labels.jsonl": "torn", f"scores/pending/{'0' * 64}.json": "{"})
    assert gaps(report()) == gaps(report()) == ["no_origin", "local_lines_skipped"]


def test_lines_that_cannot_be_read_are_gaps(machine):
    write(machine.data, {"scores/labels.jsonl": lines([judged()]) + '{"scorer":"ti'})
    later = [judged(run=2, judge={"kind": "jury"}), judged(run=3, runMode="ci", agent={"v": 1})]
    publish(machine, machine.with_remote(), {"you/2026-11.jsonl": lines(later)})
    found = report()
    assert (found["verdicts"], gaps(found)) == (2, ["published_lines_skipped", "local_lines_skipped"])
    assert "torn or damaged at line 2" in machine.run("labels", "report").stderr


def test_reasoning_appears_only_when_asked_for(machine, tmp_path):
    page = tmp_path / "out" / "report.html"
    save(machine.home, Verdict(judged("messy", reasoning="a later key"), "It leaves\n\na stray print."))
    assert not any(word in text("--html", page) + text("--json") + page.read_text() for word in ("stray", "later key"))
    assert report("--reasoning")["failing"]["labels"][0]["reasoning"] == "It leaves\n\na stray print."
    assert "> a stray print." in text("--reasoning", "--html", page)
    assert "a stray print." in page.read_text()
    assert stat.S_IMODE(page.stat().st_mode) == 0o600


def test_a_failing_label_has_its_scope_line_if_it_was_judged_here(machine):
    rubric = read_rubric("tidy", Pin.freeze(TIDY))
    kept = scope.decide(rubric, "messy", None, Judge("claude"), "verified", "read", None, None).scope
    here, elsewhere, damaged = (judged("messy", run, f"2026-11-0{9 - run}") for run in range(3))
    for verdict in (Verdict(here, None, kept), Verdict(elsewhere), Verdict(damaged)):
        save(machine.home, verdict)
    write(machine.data, {f"scores/scopes/{label_version(damaged)}.json": '{"saw": 1}'})
    scopes = [each["scope"] for each in report()["failing"]["labels"]]
    assert scopes == [scope.describe(kept), None, "its scope is on record, but damaged"]
    assert "verified isolation" in text()


def test_a_hand_label_hides_neither_the_models_label_nor_its_reasoning(machine, tmp_path):
    save(machine.home, Verdict(judged("ok", 1), "Looks fine."))
    save(machine.home, Verdict(judged("messy", 2), "A stray print."))
    for each in (by_hand("messy", 1), by_hand("ok", 2), judged(run=3), by_hand(run=3)):
        save(machine.home, Verdict(each))
    found = report("--reasoning")

    def overruled(key):
        return [
            (each["label"], it["label"], it["reasoning"]) for each in found[key]["labels"] for it in each["overrules"]
        ]

    assert overruled("failing") == [("messy", "ok", "Looks fine.")]
    assert overruled("disagreements") == [("messy", "ok", "Looks fine."), ("ok", "messy", "A stray print.")]
    page = tmp_path / "report.html"
    for options in ([], ["--reasoning"]):
        for shown in (text("--html", page, *options), page.read_text()):
            assert "claude (default model) said messy (not passed)" in shown
            assert ("Looks fine." in shown, "A stray print." in shown) == (bool(options), bool(options))
    assert "stray" not in text("--json")


def test_a_failure_names_its_workflow_branch_and_commit_if_its_run_is_here(machine, tmp_path):
    changes = {"branch": "fix-tax", "from": "a" * 40, "to": "b" * 40}
    machine.store(run_record(f"r{1:016x}", steps=[{"id": "fix", "status": "succeeded", "changes": changes}]))
    machine.store(run_record(f"r{2:016x}"))
    keep(machine, *(judged("messy", run) for run in (1, 2, 3)))
    places = [(each["workflow"], each["branch"], each["commit"]) for each in report()["failing"]["labels"]]
    assert places == [("bugfix", "fix-tax", "b" * 40), ("bugfix", None, None), (None, None, None)]
    for shown in (text("--html", page := tmp_path / "report.html"), page.read_text()):
        assert (f"workflow bugfix, branch fix-tax, commit {'b' * 12}" in shown, shown.count("bugfix")) == (True, 2)


def test_a_stages_published_labels_are_failures_and_no_judges_opinion(machine, tmp_path):
    stage = judged("messy", 3, decidedBy="check") | {"judge": {"kind": "stage"}}
    theirs = [judged(run=1, decidedBy="judge"), judged(run=2), stage, judged("messy", 4, decidedBy="ci")]
    publish(machine, machine.with_remote(), {"you/2026-11.jsonl": lines(theirs)})
    found = report()
    assert (counts(found["scorers"], "byHand", "byStage"), found["gaps"]) == ([(0, 2, 2, 4)], [])
    assert (counts(found["models"]), found["spend"]["calls"], found["agreement"]) == ([(2, 2)], 2, [])
    assert [(each["stage"], each["tool"]) for each in found["failing"]["labels"]] == [("check", None), ("ci", None)]
    assert "Failed by a stage, with no judge asked: tidy 2." in text("--html", page := tmp_path / "report.html")
    assert ("2 failed by a stage" in page.read_text(), "the ci stage" in page.read_text()) == (True, True)

    keep(machine, by_hand("messy", 3), by_hand("ok", 4))
    found = report()
    assert (counts(found["scorers"]), found["agreement"][0]["total"]) == ([(3, 4)], 0)
    assert [each["stage"] for each in found["failing"]["labels"][0]["overrules"]] == ["check"]


def test_versions_that_differ_only_in_their_sampling_rate_are_one(machine):
    """One text is a run's pin, one is the team's, and one is the team's at an earlier rate."""
    old = TIDY.replace("tidy?", "neat?")
    texts = [TIDY.replace("Rate: 100", "Rate: 10"), TIDY, old, old.replace("samplingRate: 100\n", "")]
    versions = [Pin.freeze(each).version for each in texts]
    for run in (2, 3):
        machine.store(run_record(f"r{run:016x}", {"tidy": texts[run]}))
    labels = [judged(run=run, day=f"2026-11-0{run + 1}", rubric=each) for run, each in enumerate(versions)]
    keep(machine, *labels, by_hand("messy", 0, "2026-11-09"))
    found, hashes = report(), [each["sourceHash"] for each in versions]
    assert counts(found["rubrics"], "sourceHash", "sourceHashes") == [
        (hashes[0], sorted(hashes[:2]), 1, 2),
        (hashes[2], sorted(hashes[2:]), 2, 2),
    ]
    assert (found["agreement"][0]["falsePasses"], found["failing"]["labels"][0]["sourceHash"]) == (1, hashes[1])


def test_the_terminal_report(machine):
    spent = {"usage": {"inputTokens": 1200, "outputTokens": 30, "cost": {"amount": 0.25, "unit": "USD"}}}
    keep(machine, *(judged(run=run) for run in range(11)), judged("messy", 11, "2026-11-03", judge=spent), by_hand())
    shown = [" ".join(line.split()) for line in text("--weight", "tidy=1").splitlines()]
    expected = [
        "12 verdicts, 2026-11-02 to 2026-11-03.",
        "tidy 11/12 92% 65–99%",
        "92% (range 65–99%)",
        "2026-11-03 0/1 0% 0–79% small sample",
        "tidy fix 11/12 92% 65–99%",
        "tidy 1/1 100% 21–100% 0 0 0 small sample",
        "claude (default model) 12 1,200 30 0.25 USD",
        "Only 1 of 12 calls reported tokens. Only 1 of 12 calls reported a cost.",
        "2026-11-03 tidy messy r000000000000000b fix#1 by claude (default model)",
    ]
    assert [line for line in shown if line in expected] == expected


def test_values_cannot_act_in_a_terminal_or_a_log(machine):
    hostile = "::error::\x1b[2J\n##[group]\u202e\ud800"
    cost = {"tool": hostile, "usage": {"cost": {"amount": 1, "unit": hostile}}}
    save(machine.home, Verdict(judged(hostile, step=hostile, scorer=hostile, judge=cost), hostile))
    done = machine.run("labels", "report", "--reasoning")
    assert (done.returncode, r"\x1b[2J\n" in done.stdout) == (0, True)
    assert not any(part in done.stdout for part in ("\x1b", "##[", "\u202e"))
    assert not any(line.lstrip().startswith("::") for line in done.stdout.splitlines())


def test_an_empty_report_says_what_to_do(machine):
    assert text().startswith("No labels were found. `teamlint runs record`")
    assert not machine.data.exists()
    keep(machine, judged())
    assert text("--since", "2030-01-01").startswith("No label matches the filters. Only since 2030-01-01 UTC.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--weight", "tidy"], "is not a scorer and a number above 0"),
        (["--weight", "tidy=nan"], "is not a scorer and a number above 0"),
        (["--weight", "tidy=0"], "is not a scorer and a number above 0"),
        (["--weight", "tidy=1", "--weight", "tidy=2"], "`tidy` has two weights"),
        (["--weight", "tidy=1", "--scorer", "brief"], "--scorer leaves out `tidy`"),
        (["--since", "01/02/2026"], "write a date"),
        (["--html", "--json"], "needs the name of a file"),
        (["--html", "scorers"], "cannot be written: is a directory"),
        (["--html", "link.html"], "is a symbolic link"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(machine, arguments, cause):
    (machine.team / "link.html").symlink_to("teamai.yaml")
    done = machine.run("labels", "report", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
