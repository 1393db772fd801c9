"""What holds for the fixes of any faulty team. The seeds are fixed, and `ROUNDS` multiplies them."""

import os
import re
from collections import Counter
from random import Random

import pytest

from edits import with_edits
from kit import contents, github_token, lint_folder, write
from robustness.every_kind import FILES, PARSED, with_yaml
from robustness.mutations import mutated

SEEDS = range(40 * int(os.environ.get("ROUNDS", "1")))
SLIPS = [
    (r"\b([A-Za-z])([a-z])([a-z])([\w-]+)", r"\1\3\2\4"),
    (r"\b([A-Za-z]{4,})[a-z]\b", r"\1"),
    (r"\b([A-Za-z]{4,})\b", r"\1s"),
    (r"(\w+)s: \[([\w-]+)\]", r"\1: \2"),
    (r"\[([\w, -]+)\]", r"\1"),
    (r": (\d+)\b", r": '\1'"),
    (r"[\"'](\d+)[\"']", r"\1"),
    (r"\btrue\b", "yes"),
    (r"(?m)^name: .*", "name: 别名"),
]


def with_slips(random, text):
    for pattern, new in random.choices(SLIPS, k=random.randint(1, 4)):
        if places := list(re.finditer(pattern, text)):
            found = random.choice(places)
            text = text[: found.start()] + found.expand(new) + text[found.end() :]
    return text


def faulty_team(random):
    files = dict(FILES)
    for path in random.sample(PARSED, random.randint(2, 10)):
        text = with_yaml(path, lambda yaml: f"# 说明 😀\n{with_slips(random, yaml)}")
        if random.random() < 0.15:
            text = mutated(random, text, github_token(random.random()) if random.random() < 0.5 else None)
        if random.random() < 0.3:
            text = "\ufeff" + text.replace("\n", "\r\n")
        if random.random() < 0.15 and path != "teamai.yaml":
            del files[path]
            path = path.replace(".yaml", ".yml")
        files[path] = text
    return files


def tally(outcome):
    return Counter((each.rule, each.level) for each in outcome.findings)


@pytest.mark.parametrize("seed", SEEDS)
def test_fixes_add_nothing_settle_at_once_and_change_only_what_the_report_says(tmp_path, seed):
    random = Random(seed)
    files, flags = faulty_team(random), random.choice([("--unsafe-fixes",)] * 3 + [()])
    fixed, by_hand = write(tmp_path / "fixed", files), write(tmp_path / "by-hand", files)
    before = outcome = lint_folder(fixed)
    after = lint_folder(fixed, "--fix", *flags)
    once = contents(fixed)
    assert not tally(after) - tally(before)
    lint_folder(fixed, "--fix", *flags)
    assert contents(fixed) == once

    # The edits keep every byte outside them, so --fix does too if it comes to the same.
    while offered := [each.json for each in outcome.all if each.json["fix"] and (flags or each.json["fix"] == "safe")]:
        assert "ghp_" not in str([each["edits"] for each in offered])
        old = contents(by_hand)
        new = with_edits(old, offered)
        assert new != old
        earlier, outcome = outcome, lint_folder(write(by_hand, dict.fromkeys(old.keys() - new.keys()) | new))
        assert not tally(outcome) - tally(earlier)
        assert len(outcome.all) - len(outcome.findings) != len(earlier.all) - len(earlier.findings) or tally(
            outcome
        ) != tally(earlier)
    assert contents(by_hand) == once
