"""What `teamlint rename` says that members must do, against a real teamai."""

import re

from gate.pushing import Pair
from kit import PROJECTS, ROLES, TEAM, agent, projects, roles, run, skill

FILES = {
    "teamai.yaml": TEAM,
    ROLES: roles(dev=dict.fromkeys(("knowledge", "skills", "agents"), "web")),
    PROJECTS: projects(shop={"skills": "sales"}),
    "skills/web/deploy/SKILL.md": skill("deploy"),
    "skills/sales/refund/SKILL.md": skill("refund"),
    "agents/web/critic.yaml": agent("critic"),
    "rules/web/style.md": "Be brief.\n",
}
FIRST = {"skills/deploy/SKILL.md", "skills/refund/SKILL.md", "agents/critic.md", "rules/web/style.md"}


class Story:
    def __init__(self, folder, member):
        self.team, self.member = Pair(folder, FILES), member
        member.pull(self.team.remote, ["dev"], ["shop"])
        assert self.installed() == FIRST

    def rename(self, *words):
        done = run("rename", *words, cwd=self.team.clone)
        assert done.returncode == 0, done.stderr
        self.publish({})
        return done.stdout

    def publish(self, files):
        self.team.commit(files)
        self.team.git("push")
        self.member.teamai("pull")

    def installed(self):
        folder = self.member.home / ".claude"
        paths = (path.relative_to(folder).as_posix() for path in folder.rglob("*.md"))
        return {path for path in paths if "team" not in path}  # teamai has files of its own


def test_an_old_skill_or_agent_stays_until_its_line_is_added(tmp_path, member):
    story = Story(tmp_path, member)
    said = story.rename("skill", "deploy", "ship") + story.rename("agent", "critic", "judge")
    new = {"skills/ship/SKILL.md", "agents/judge.md"}
    assert story.installed() == FIRST | new
    story.publish({path: f"{line}\n" for line, path in re.findall(r"add the line `(.*?)` to `(.*?)`", said)})
    assert story.installed() == FIRST - {"skills/deploy/SKILL.md", "agents/critic.md"} | new


def test_a_namespace_needs_nothing_of_members(tmp_path, member):
    story = Story(tmp_path, member)
    assert "must" not in story.rename("namespace", "web", "site")
    assert story.installed() == {path.replace("web", "site") for path in FIRST}


def test_a_role_or_project_is_lost_until_the_member_runs_the_command(tmp_path, member):
    story = Story(tmp_path, member)
    said = story.rename("role", "dev", "eng") + story.rename("project", "shop", "store")
    assert not {"skills/deploy/SKILL.md", "skills/refund/SKILL.md"} & story.installed()
    for command in re.findall(r"must run `teamai (.*?)`", said):
        member.teamai(*command.split())
    member.teamai("pull")
    assert story.installed() == FIRST
