"""Teams of roles and projects, whose workflows use agents, scorers and aliases across namespaces."""

from typing import NamedTuple

from benchmarks.teams import resources
from benchmarks.teams.resources import Files
from benchmarks.teams.writer import Writer

_KINDS = ("agents", "scorers", "workflows", "models")


class _Names(NamedTuple):
    """What a namespace can refer to."""

    aliases: list[str]
    agents: list[str]
    scorers: list[str]
    workflows: list[str]


class _Organization:
    def __init__(self, seed: str, each_at_root: int) -> None:
        self.writer = Writer(seed)
        self.files = {**resources.BASICS, "models/aliases.yaml": resources.aliases(self.writer, "strong", "fast")}
        self.root = self.fill("", _Names(["strong", "fast"], [], [], []), *[each_at_root] * 3)
        self._not_overridden = list(self.root.aliases)
        self.roles: dict[str, dict[str, list[str]]] = {}
        self.projects: dict[str, dict[str, list[str]]] = {}

    def fill(self, folder: str, inherited: _Names, agents: int, scorers: int, workflows: int) -> _Names:
        writer, choice = self.writer, self.writer.random.choice
        names = _Names(*map(list, inherited))
        writer.pick_language()
        for _ in range(agents):
            names.agents.append(name := writer.name("<system>-<thing>-<person>"))
            self.files[f"agents/{folder}{name}.yaml"] = resources.agent(writer, name, choice(names.aliases))
        for _ in range(scorers):
            names.scorers.append(name := writer.name("no-<state>-<system>-<thing>"))
            self.files[f"scorers/{folder}{name}.md"] = resources.scorer(writer, choice(names.aliases))
        for _ in range(workflows):
            name = writer.name("<verb>-<system>-<thing>")
            # The newest names are the namespace's own. Calls go to the first few, so they stay shallow.
            used_agents = [*names.agents[-3:], choice(names.agents)]
            used_scorers = list(dict.fromkeys([*names.scorers[-3:], choice(names.scorers)]))
            callees = [*inherited.workflows[:3], *inherited.workflows[-2:]]
            text = resources.workflow(writer, name, choice(names.aliases), used_agents, used_scorers, callees)
            self.files[f"workflows/{folder}{name}.yaml"] = text
            names.workflows.append(name)
        return names

    def namespace(self, name: str, inherited: _Names, counts: tuple[int, int, int]) -> _Names:
        """Adds a namespace with an alias of its own."""
        # Two overrides of one root alias would clash for a member who has both namespaces.
        overridden = [self._not_overridden.pop()] if self._not_overridden else []
        alias = f"{name}-model"
        self.files[f"models/{name}/aliases.yaml"] = resources.aliases(self.writer, alias, *overridden)
        return self.fill(f"{name}/", inherited._replace(aliases=[*inherited.aliases, alias]), *counts)

    def finish(self) -> Files:
        return self.files | {
            "manifest/roles.yaml": resources.manifest(self.writer, "roles", self.roles),
            "manifest/projects.yaml": resources.manifest(self.writer, "projects", self.projects),
        }


def _lists(*namespaces: str) -> dict[str, list[str]]:
    return {kind: list(namespaces) for kind in _KINDS}


def large(times: int) -> Files:
    """200 roles in 20 departments, 200 projects, and 2,000 scorers, agents and workflows."""
    return _departments("large", 20 * times, 200 * times)


def medium(times: int) -> Files:
    """600 files like those of `large`, all of which are parsed: 50 roles and 48 projects."""
    return _departments("medium", 5 * times, 48 * times)


def _departments(seed: str, departments: int, projects: int) -> Files:
    team = _Organization(seed, each_at_root=departments)
    for _ in range(departments):
        department = team.writer.name("<system>-group")
        shared = team.namespace(department, team.root, (6, 6, 5))
        for _ in range(10):
            role = team.writer.name("<system>-<person>")
            team.namespace(role, shared, (2, 1, 1))
            team.roles[role] = {"knowledge": [], "skills": [], **_lists(department, role)}
    for _ in range(projects):
        project = team.writer.name("<system>-<thing>")
        team.namespace(project, team.root, (1, 2, 1))
        team.projects[project] = _lists(project)
    return team.finish()


def small(times: int) -> Files:
    """40 files: two roles and a project, with a little of everything."""
    team = _Organization("small", each_at_root=2 * times)
    writer = team.writer
    for _ in range(2 * times):
        role = writer.name("<system>-<person>")
        team.namespace(role, team.root, (1, 2, 1))
        team.roles[role] = {"knowledge": [role], "skills": [role], **_lists(role)}
        team.files[f"rules/{role}/{writer.name('<thing>-style')}.md"] = writer.markdown(600)
        for name in (writer.name("<verb>-<thing>") for _ in range(3)):
            team.files[f"skills/{role}/{name}/SKILL.md"] = resources.skill(writer, name, 4000)
    for _ in range(times):
        project = writer.name("<system>-<thing>")
        team.namespace(project, team.root, (1, 2, 1))
        team.projects[project] = _lists(project)
    team.files |= _TOOLING
    files = team.finish()
    while len(files) < 40 * times:
        writer.pick_language()
        files[f"rules/{writer.name('<system>-<thing>-style')}.md"] = writer.markdown(600)
    return files


_TOOLING = {
    "scorers/scoring.yaml": "isolation: verified\n",
    "env/secrets.yaml": "secrets:\n  - key: METRICS_TOKEN\n    description: Reads the dashboards.\n",
    "hooks/hooks.yaml": "hooks:\n  - id: format\n    description: Formats what the agent edited.\n"
    "    event: PostToolUse\n    matcher: Edit|Write\n    command: make format\n    timeout: 30\n",
    "mcp/mcp.yaml": "servers:\n  - name: metrics\n    transport: http\n    url: https://metrics.example.com/mcp\n"
    "    headers:\n      Authorization: Bearer ${METRICS_TOKEN}\n",
}
