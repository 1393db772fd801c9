"""What the linter says of `calibration/`."""

import pytest

from kit import TEAM, github_token, lint_folder, run, write
from scoring.kits.calibration import ANSWERS, FOLDER, THRESHOLDS, cases, thresholds
from scoring.kits.machine import TIDY

GOOD = {"scorers/tidy.md": TIDY, **cases("ok", "messy"), **thresholds("min-accuracy: 0.8")}
INVALID, UNPAIRED = "invalid-calibration", "unpaired-case"


def answers(old, new):
    return {ANSWERS: GOOD[ANSWERS].replace(old, new, 1)}


@pytest.mark.parametrize(
    ("files", "rule", "path", "marked"),
    [
        (answers("label: ok", "label: fine"), INVALID, ANSWERS, "fine"),
        (answers("by: model", "by: human"), INVALID, ANSWERS, "human"),
        (answers(", by: model", ""), INVALID, ANSWERS, "case-0"),
        (answers("version: 1", "version: 2"), INVALID, ANSWERS, "2"),
        (answers("case-1", "case-0"), INVALID, ANSWERS, "case-0"),
        (answers("cases:", "cases:\n  ghost: { label: ok, by: model }"), UNPAIRED, ANSWERS, "ghost"),
        ({f"{FOLDER}/extra/diff.patch": ""}, UNPAIRED, f"{FOLDER}/extra", None),
        ({f"{FOLDER}/case-0/patch.diff": ""}, INVALID, f"{FOLDER}/case-0/patch.diff", None),
        (
            {f"{FOLDER}/case-0/repo/a.png": b"\x89PNG" + bytes(range(32)) * 9},
            INVALID,
            f"{FOLDER}/case-0/repo/a.png",
            None,
        ),
        ({f"{FOLDER}/case-0/outputs.json": None, f"{FOLDER}/case-0/repo/a": ""}, INVALID, f"{FOLDER}/case-0", None),
        ({ANSWERS: None, f"{FOLDER}/answers.yml": GOOD[ANSWERS]}, INVALID, f"{FOLDER}/answers.yml", None),
        ({ANSWERS: None}, UNPAIRED, FOLDER, None),
        (cases("ok", scorer="tidi"), INVALID, "calibration/tidi", None),
        ({"calibration/thresholds.yml": ""}, INVALID, "calibration/thresholds.yml", None),
        (thresholds("min-accuracy: 80"), INVALID, THRESHOLDS, "80"),
        ({THRESHOLDS: "version: 1\ndefaults:\n  min-kappa:\n"}, INVALID, THRESHOLDS, "min-kappa"),
        (thresholds("min-accuracy: .nan"), INVALID, THRESHOLDS, ".nan"),
        (thresholds("min-kappa: .inf"), INVALID, THRESHOLDS, ".inf"),
        (thresholds("min-acuracy: 0.8"), INVALID, THRESHOLDS, "min-acuracy"),
        ({THRESHOLDS: "version: 1\nscorers: { tidi: { min-cases: 1 } }\n"}, INVALID, THRESHOLDS, "tidi"),
        ({"scorers/tidy.md": "No frontmatter."}, "invalid-frontmatter", "scorers/tidy.md", "No frontmatter."),
    ],
)
def test_one_finding_for_each_fault(lint, files, rule, path, marked):
    found = lint(GOOD | files).only
    assert found.brief == ("fail", rule, path, marked)
    assert rule not in (INVALID, UNPAIRED) or "teamai" not in found.says


def test_evidence_is_scanned_for_leaks_and_is_no_resource(lint):
    repo = f"{FOLDER}/case-0/repo"
    evidence = {
        f"{repo}/teamai.yaml": "[",
        f"{repo}/skills/broken/SKILL.md": "No frontmatter\u202e in /home/ada/bin.",
        f"{repo}/scorers/stray.txt": "<<<<<<< HEAD\n",
        f"{FOLDER}/case-0/transcripts/fix#1.md": "Done.",
        f"{FOLDER}/README.md": "About these.",
        f"{FOLDER}/case-0/.DS_Store": bytes(99),
    }
    assert lint(GOOD | evidence, "--profile", "strict").all == lint(GOOD, "--profile", "strict").all
    leaky = lint(GOOD | {f"{FOLDER}/case-0/logs/a.txt": github_token()})
    assert leaky.only.rule == "leaked-credential"


def test_a_link_in_a_case_is_refused(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, **GOOD})
    (tmp_path / FOLDER / "case-0/diff.patch").symlink_to("../answers.yaml")
    assert lint_folder(tmp_path).only.brief[:3] == ("fail", INVALID, f"{FOLDER}/case-0/diff.patch")


def test_a_folder_of_that_name_may_serve_something_else(lint):
    assert lint({"calibration/camera/lens.csv": "1,2\n", "calibration/notes.txt": "Hello.\n"}).brief == []


@pytest.mark.parametrize("files", [{}, GOOD])
def test_the_loader_is_imported_only_when_needed_and_the_runtime_never(tmp_path, files):
    done = run(cwd=write(tmp_path, {"teamai.yaml": TEAM, **files}), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = [name in done.stderr for name in ("teamlint.team.calibration", "teamlint.scoring")]
    assert (done.returncode, imported) == (0, [bool(files), False])
