import pytest

from gate.pushing import Pair
from kit import TEAM, skill
from teamai.member import Member


@pytest.fixture
def member(tmp_path, monkeypatch):
    return Member(tmp_path, monkeypatch)


@pytest.fixture
def team(tmp_path, member):
    pair = Pair(tmp_path, {"teamai.yaml": TEAM, "skills/release/SKILL.md": skill("release")})
    member.serve(pair.remote)
    return pair
