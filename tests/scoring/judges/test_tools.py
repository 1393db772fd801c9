"""The table of judges, from which everything that is particular to a tool derives."""

import pytest

from teamlint.machine.judges import API_TOOLS
from teamlint.machine.programs import JUDGES
from teamlint.scoring.judges.tools import PROFILES, VENDORS, profile_of
from teamlint.scoring.judges.verify.verdicts import profile_digest


def test_every_judge_has_its_module_and_every_module_its_judge():
    assert {profile_of(tool).command for tool in JUDGES} == {profile.command for profile in PROFILES.values()}
    assert VENDORS.keys() == API_TOOLS.keys()


@pytest.mark.parametrize(
    ("tool", "released"), [("claude", "594c963c3024"), ("codebuddy", "d761989bac76"), ("opencode", "d987eda0e4d9")]
)
def test_a_released_verdict_still_holds(tool, released):
    """A change of confinement rightly changes these, and has every user verify again. A refactoring must not."""
    assert profile_digest(tool)[:12] == released
