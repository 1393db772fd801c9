"""Each thing that `older-teamai-differs` says of a release, seen on a real pull."""

import pytest

from gate.pushing import Pair
from kit import TEAM
from teamai.quirks import EXAMPLES


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_pull_does_what_the_finding_says(tmp_path, member, example):
    def holds(path, text):
        file = member.home / path
        return file.exists() and text in file.read_text(encoding="utf-8")

    member.release = example.release
    team = Pair(tmp_path, {"teamai.yaml": TEAM, **(example.before or example.files)})
    said = member.pull(team.remote, example.roles)
    assert "Pulling team repo" in said
    if example.before:
        assert all(holds(*each) for each in example.lacks), said
        team.publish_unchecked(example.files)
        said = member.teamai("pull")
    if example.pulls_twice:
        said = member.teamai("pull")
    assert [each for each in (*example.has, *example.lacks) if holds(*each)] == list(example.has), said
