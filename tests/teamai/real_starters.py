"""What `teamlint new` writes, as the real teamai takes it."""

from kit import commit, git, run


def test_a_member_joins_a_new_team_and_gets_its_starters(tmp_path, member):
    team = tmp_path / "orchard"
    assert run("new", "team", "orchard", cwd=tmp_path).returncode == 0
    for kind in ("scorer", "workflow", "agent", "skill"):
        assert run("new", kind, "no", cwd=team).returncode == 0
    git(tmp_path, "clone", "--bare", commit(team), "remote.git")
    member.serve(tmp_path / "remote.git")
    member.join()
    assert "Summarizes the changes" in (member.home / ".claude/skills/no/SKILL.md").read_text()
    assert "list its faults" in (member.home / ".claude/agents/no.md").read_text()
