"""Small random teams as plain data, and the files that stand for them."""

from types import SimpleNamespace

import kit

NAMESPACES = ("a", "b", "c")
KEYS = ("models", "agents", "scorers", "workflows", "prompts")
MODELS = (None, "fast", "fast", "deep", "some-model")
TOOLS = ("claude", "codex", "cursor")
WORKFLOWS = ("first", "second", "third")


def random_team(rng):
    """Resources are keyed by `(namespace, name)`, and the root's namespace is None."""
    # Combinations matter most where each role brings a different part of what a workflow needs.
    specialised = rng.random() < 0.5

    def some(choices, chance):
        return [choice for choice in choices if rng.random() < chance]

    def placed(names, make):
        at_root, in_folder = (0.3, 0.4) if specialised else (0.65, 0.25)
        return {
            (place, name): make(name)
            for name in names
            for place in [*some([None], at_root), *some(NAMESPACES, in_folder)]
        }

    def lists(speciality):
        if specialised:
            return {key: [rng.choice(NAMESPACES)] for key in (speciality, *some(KEYS, 0.1))}
        return {key: some(NAMESPACES, 0.3) for key in KEYS}

    def step(callees):
        if callees and rng.random() < 0.4:
            return {"workflow": rng.choice(callees)}
        keys = {
            **rng.choice([{"prompt": "Go"}, {"prompt": "Go"}, {"prompt_file": "prompts/ask.md"}]),
            "model": rng.choice([None, None, *MODELS]),
            "agent": rng.choice([None, "critic", "critic", "scout"]),
            "tool": rng.choice([None, None, None, "claude", "codex", "tcodex"]),
            "scorers": rng.choice([None, "read", "tidy"]),
        }
        return {key: value for key, value in keys.items() if value}

    def workflow(name):
        callees = WORKFLOWS[WORKFLOWS.index(name) + 1 :]
        return SimpleNamespace(model=rng.choice(MODELS), steps=[step(callees) for _ in range(rng.randint(1, 2))])

    def agent(_):
        model = rng.choice([None, *MODELS])
        return SimpleNamespace(model=model, targets=some(TOOLS, 0.2), pinned=some(TOOLS, 0.1))

    roles = [f"role r{index}" for index in range(3 if specialised else rng.randint(0, 3))]
    projects = [f"project p{index}" for index in range(rng.randint(0, 2))]
    specialities = [*rng.sample(["workflows", "agents", "models"], 3), *rng.sample(KEYS, 2)]
    return SimpleNamespace(
        holders={label: lists(key) for label, key in zip(roles + projects, specialities, strict=False)},
        default_roles=rng.choice([None, None, [], ["r0"] if roles else []]),
        models=placed(["fast", "deep"], lambda _: some(TOOLS, 0.5)),
        agents=placed(["critic", "scout"], agent),
        scorers=placed(["read", "tidy"], lambda _: rng.choice(MODELS)),
        workflows=placed(WORKFLOWS, workflow),
        prompts=placed(["ask.md"], lambda _: "Look it over.\n"),
        batch={place: rng.random() < 0.5 for place in some([None, *NAMESPACES], 0.4)},
        tools=rng.choice([(), (), ("codex",), ("claude", "codex"), ("claude", "cursor")]),
    )


def path_of(key, place, name):
    file = {"models": "aliases.yaml", "scorers": f"{name}.md", "prompts": name}.get(key, f"{name}.yaml")
    return "/".join(filter(None, (key, place, file)))


def scoring_path(place):
    return "/".join(filter(None, ("scorers", place, "scoring.yaml")))


def files_of(team):
    files = {"teamai.yaml": kit.TEAM}
    for type, path, manifest in (("role", kit.ROLES, kit.roles), ("project", kit.PROJECTS, kit.projects)):
        lists_by_id = {
            label.split()[1]: {key: ", ".join(names) for key, names in lists.items()}
            for label, lists in team.holders.items()
            if label.startswith(type)
        }
        if lists_by_id:
            files[path] = manifest(**lists_by_id)
    if team.default_roles is not None:
        files[kit.MEMBERS] = f"version: 1\ndefault: {team.default_roles}\n"
    for (place, name), tools in team.models.items():
        path = path_of("models", place, name)
        files[path] = files.get(path, "aliases:\n") + f"  {name}: {dict.fromkeys(tools, 'big')}\n"
    for (place, name), agent in team.agents.items():
        extras = {tool: {"model": "own"} for tool in agent.pinned}
        lines = _lines(model=agent.model, targets=agent.targets, tool_extras=extras)
        files[path_of("agents", place, name)] = kit.agent(name, lines)
    for (place, name), model in team.scorers.items():
        files[path_of("scorers", place, name)] = kit.scorer(_lines(model=model))
    for (place, name), workflow in team.workflows.items():
        steps = [_step(index, step) for index, step in enumerate(workflow.steps)]
        defaults = f"defaults: {{ model: {workflow.model} }}" if workflow.model else ""
        files[path_of("workflows", place, name)] = kit.workflow(name, *steps, top=defaults)
    files |= {path_of("prompts", *key): text for key, text in team.prompts.items()}
    return files | {scoring_path(place): f"batch: {str(batch).lower()}\n" for place, batch in team.batch.items()}


def _lines(**values):
    return "\n".join(f"{key}: {value}" for key, value in values.items() if value)


def _step(index, step):
    keys = {"id": f"s{index}", **({"needs": f"[s{index - 1}]"} if index else {}), **step}
    return ", ".join(f"{key}: [{value}]" if key == "scorers" else f"{key}: {value}" for key, value in keys.items())
