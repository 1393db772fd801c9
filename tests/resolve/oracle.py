"""What teamai does to a random team, worked out the slow way: one possible member at a time.

It shares no code with the product. A member is a tuple of the labels of their roles and projects.
"""

from collections import defaultdict
from itertools import combinations

from resolve.random_teams import KEYS, path_of, scoring_path

NOBODY, UNASSIGNED = ("no role or project",), ("assigned no role",)
CLASH, ABSENT = "clash", "absent"

RUNNERS = {"claude", "claude-internal", "tclaude", "codex", "codex-internal", "tcodex", "opencode", "codebuddy"}
RUNNERS |= {"workbuddy", "agy"}
JUDGES = RUNNERS | {"cursor"}
AGENT_TOOLS = RUNNERS | {"qoder", "qoder-cn", "cursor", "copilot", "kiro", "zcode", "omp", "joycode", "muse"}
AGENT_TOOLS |= {"trae", "trae-cn"}
USE_ALIAS_ENTRY = {
    "claude": {"claude", "claude-internal", "tclaude"},
    "codex": {"codex", "codex-internal", "tcodex"},
    "cursor": {"cursor"},
}
USE_EXTRAS = {"claude": {"claude", "tclaude"}, "codex": {"codex", "tcodex"}, "cursor": {"cursor"}}


def members_of(team):
    holders = list(team.holders)
    subsets = [subset for size in range(1, len(holders) + 1) for subset in combinations(holders, size)]
    return [NOBODY, *([UNASSIGNED] if team.default_roles == [] else []), *subsets]


class Member:
    def __init__(self, team, labels):
        self.team, self.labels = team, labels
        self.unfiltered = labels == NOBODY and not any(label.startswith("project") for label in team.holders)

    def lists(self, key):
        return {name for label in self.labels for name in self.team.holders.get(label, {}).get(key, [])}

    def competing(self, key, name):
        """The places whose definitions are left once namespaces have replaced the root."""
        places = [place for place, other in getattr(self.team, key) if other == name]
        root, folders = [place for place in places if not place], [place for place in places if place]
        if self.unfiltered:
            return {"models": root, "agents": places}.get(key, folders or root)
        if key == "scorers":
            root = shared_scorers(self.team, name)
        active = [place for place in folders if place in self.lists(key)]
        return root if len(root) > 1 else active or root

    def gets(self, key, name):
        places = self.competing(key, name)
        return CLASH if len(places) > 1 else places[0] if places else ABSENT

    def definition(self, key, name):
        return getattr(self.team, key).get((self.gets(key, name), name))

    def has_clash(self, key):
        return any(self.gets(key, name) == CLASH for _, name in getattr(self.team, key))

    def own(self, key):
        return {at: value for at, value in getattr(self.team, key).items() if self.gets(key, at[1]) == at[0]}

    def received(self, key):
        held = key in ("models", "agents") and self.has_clash(key)
        return set() if held else set(self.own(key))


def shared_scorers(team, name):
    listed = {place for lists in team.holders.values() for place in lists.get("scorers", [])}
    return [place for place, other in team.scorers if other == name and place not in listed]


class Oracle:
    """A fault is `(rule, file or folder, what in it)`."""

    def __init__(self, team):
        self.team = team
        self.hurt = defaultdict(set)
        self.files = defaultdict(set)  # for a fault that several files share
        self.review_fails = set()
        self.partial = defaultdict(lambda: {"warn": set(), "info": set()})
        self.defaulted = {
            id(step)
            for member in (Member(team, labels) for labels in members_of(team))
            for workflow in member.own("workflows").values()
            if workflow.model
            for step in steps_under_default(member, workflow)
        }
        for labels in members_of(team):
            member = Member(team, labels)
            self._clashes(member)
            self._references(member)
            # A role or project whose aliases do not load has that finding instead.
            if not any(Member(team, (label,)).has_clash("models") for label in labels):
                self._models(member)

    def findings(self):
        found = {fault: (self._level(fault), smallest(members)) for fault, members in self.hurt.items()}
        for _, name in self.team.scorers:
            if self.team.holders and len(shared := shared_scorers(self.team, name)) > 1:
                fault = ("name-clash", "scorers", name)
                found[fault] = ("fail", smallest(self.hurt.get(fault, set())))
                self.files[fault] |= {path_of("scorers", place, name) for place in shared}
        for where, by_level in self.partial.items():
            failing = self.hurt.get(("alias-unmapped", *where), set())
            for level in ("warn",) if failing else ("warn", "info"):
                if members := {each for each in by_level[level] if not any((one,) in failing for one in each)}:
                    found["alias-partly-mapped", *where] = (level, smallest(members))
                    break
        return found

    def _level(self, fault):
        singles = {member for member in self.hurt[fault] if len(member) == 1}
        if any(label.startswith("role") for label in self.team.holders) and fault not in self.review_fails:
            singles.discard(NOBODY)
        return "fail" if singles and fault[0] != "scorer-not-received" else "warn"

    def _clashes(self, member):
        for key in set(KEYS) - {"prompts"}:
            for _, name in getattr(self.team, key):
                if len(places := member.competing(key, name)) > 1:
                    self.hurt["name-clash", key, name].add(member.labels)
                    self.files["name-clash", key, name] |= {path_of(key, place, name) for place in places}
        read = [place for place in self.team.batch if place and (member.unfiltered or place in member.lists("scorers"))]
        if len({self.team.batch[place] for place in read}) > 1:
            self.hurt["batch-clash", "scorers", "batch"].add(member.labels)
            self.files["batch-clash", "scorers", "batch"] |= set(map(scoring_path, read))

    def _references(self, member):
        for at, workflow in member.own("workflows").items():
            for index, step in enumerate(workflow.steps):
                keys = {"scorers": "scorers", "agent": "agents", "workflow": "workflows", "prompt_file": "prompts"}
                for field in keys.keys() & step.keys():
                    key, name = keys[field], step[field].removeprefix("prompts/")
                    where = (path_of("workflows", *at), f"s{index} {step[field]}")
                    exists = any(other == name for _, other in getattr(self.team, key))
                    if exists and member.gets(key, name) == ABSENT:
                        fault = ("scorer-not-received" if key == "scorers" else "dependency-not-received", *where)
                        self.hurt[fault].add(member.labels)
                        if key != "agents":
                            self.review_fails.add(fault)
                    elif key == "prompts" and member.gets(key, name) == CLASH:
                        self.hurt["prompt-clash", *where].add(member.labels)

    def _models(self, member):
        for at, agent in member.own("agents").items():
            reached, pinned = set(agent.targets) or AGENT_TOOLS, pinned_tools(agent)
            tools = self._ours(reached)
            others_suffice = bool(tools & pinned) and not agent.targets and not self.team.tools
            reviewed = set() if reached & pinned else reached
            self._use(
                member, (path_of("agents", *at), agent.model), agent.model, tools - pinned, reviewed, others_suffice
            )
        for at, model in member.own("scorers").items():
            self._use(member, (path_of("scorers", *at), model), model, self._ours(JUDGES), AGENT_TOOLS)
        for at, workflow in member.own("workflows").items():
            path = path_of("workflows", *at)
            for index, step in enumerate(workflow.steps):
                if model := step.get("model"):
                    self._use(member, (path, f"s{index} {model}"), model, self._step_tools(member, step), AGENT_TOOLS)
                elif "tool" in step and "agent" in step and id(step) not in self.defaulted:
                    self._pinned(member, step["agent"], step["tool"])
            self._default(member, (path, workflow.model), workflow.model, workflow)

    def _pinned(self, member, name, tool):
        agent = member.definition("agents", name)
        if agent and tool in (agent.targets or AGENT_TOOLS) and tool not in pinned_tools(agent):
            mapped = self._mapped(member, agent.model)
            if mapped is not None and tool not in mapped:
                path = path_of("agents", member.gets("agents", name), name)
                self.partial[path, agent.model]["warn"].add(member.labels)

    def _default(self, member, where, model, workflow):
        for step in workflow.steps:
            if "workflow" in step:
                callee = member.definition("workflows", step["workflow"])
                if callee and not callee.model:
                    self._default(member, where, model, callee)
            elif "model" not in step and "agent" not in step:
                self._use(member, where, model, self._step_tools(member, step), AGENT_TOOLS)
            elif "model" not in step and (agent := member.definition("agents", step["agent"])):
                served = self._mapped(member, agent.model) if agent.model else set()
                if served is not None:
                    tools = self._step_tools(member, step)
                    bare = tools - served - pinned_tools(agent)
                    self._use(member, where, model, bare, set() if agent.model else AGENT_TOOLS, bare != tools)

    def _step_tools(self, member, step):
        if "tool" in step:
            return {step["tool"]}
        agent = member.definition("agents", step.get("agent"))
        return self._ours((agent and RUNNERS & set(agent.targets)) or RUNNERS)

    def _ours(self, tools):
        return tools & set(self.team.tools) or tools

    def _mapped(self, member, name):
        """The tools that an alias serves. None for a plain model name, and for an alias in a clash."""
        is_alias = name == "fast" or any(other == name for _, other in self.team.models)
        if not is_alias or member.gets("models", name) == CLASH:
            return None
        return {tool for entry in member.definition("models", name) or [] for tool in USE_ALIAS_ENTRY[entry]}

    def _use(self, member, where, model, tools, reviewed, others_suffice=False):
        mapped = self._mapped(member, model)
        if mapped is None or tools <= mapped:
            return
        if not tools & mapped and not others_suffice:
            self.hurt["alias-unmapped", *where].add(member.labels)
            if member.labels == NOBODY and reviewed and not reviewed & mapped:
                self.review_fails.add(("alias-unmapped", *where))
        else:
            matters = (tools - mapped) & set(self.team.tools) if self.team.tools else not mapped
            self.partial[where]["warn" if matters else "info"].add(member.labels)


def steps_under_default(member, workflow):
    for step in workflow.steps:
        yield step
        callee = member.definition("workflows", step.get("workflow"))
        if callee and not callee.model:
            yield from steps_under_default(member, callee)


def pinned_tools(agent):
    return {tool for entry in agent.pinned for tool in USE_EXTRAS[entry]}


def smallest(members):
    return sorted(" + ".join(each) for each in members if not any(set(other) < set(each) for other in members))
