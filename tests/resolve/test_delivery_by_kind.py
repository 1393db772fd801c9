"""What one member receives of each kind of resource."""

import pytest

from kit import MEMBERS, NOBODY, PROJECTS, ROLES, TEAM, agent, aliases, projects, roles, scorer, skill, workflow, write
from teamlint import kinds
from teamlint.resolve.member import Member, Members
from teams import context_of, resolver_of

PROFILE = (
    "profiles:\n  - { id: x, name: X, base_url: 'https://gateway.example.com', api_key: '${API_KEY}',\n"
    "      model_groups: [{ protocols: [anthropic], models: [m] }] }\n"
)
FILES = {
    kinds.SKILL: ("x/SKILL.md", skill("x")),
    kinds.RULE: ("x.md", "Be brief.\n"),
    kinds.CLAUDEMD: ("x.md", "Be brief.\n"),
    kinds.AGENT: ("x.yaml", agent("x")),
    kinds.VARIABLE: ("env.yaml", "variables: [{ key: x, value: a }]\n"),
    kinds.SECRET: ("secrets.yaml", "secrets: [{ key: x }]\n"),
    kinds.HOOK: ("hooks.yaml", "hooks: [{ id: x, description: Lints., event: Stop, command: make }]\n"),
    kinds.SERVER: ("mcp.yaml", "servers: [{ name: x, transport: stdio, command: serve }]\n"),
    kinds.PROFILE: ("models.yaml", PROFILE),
    kinds.ALIAS: ("aliases.yaml", aliases(x="claude: m")),
    kinds.WORKFLOW: ("x.yaml", workflow("x", "id: a, command: make")),
    kinds.SCORER: ("x.md", scorer()),
    kinds.PROMPT: ("x.md", "Look it over.\n"),
    kinds.DOC: ("x.md", "Notes.\n"),
    kinds.WIKI: ("x.md", "Notes.\n"),
}
ENTRIES = (kinds.VARIABLE, kinds.SECRET, kinds.HOOK, kinds.SERVER, kinds.PROFILE, kinds.ALIAS)

# Where the files lie, and who asks. `.` is the root; role dev lists `a` and `b`, and nobody lists `c`.
SITUATIONS = [(".", "role dev"), (".a", "role dev"), (".ab", "role dev"), ("c", "role dev"), ("a", "role ops")]
SITUATIONS += [("c", NOBODY), (".a", NOBODY), ("ab", NOBODY)]
RECEIVED = {
    kinds.SKILL: ["", "a", "", "", "", "c", ".", "a"],
    **dict.fromkeys((kinds.RULE, kinds.CLAUDEMD), (".", "a", "ab", "", "", "c", ".a", "ab")),
    kinds.AGENT: [".", "a", "", "", "", "c", "", ""],
    **dict.fromkeys(ENTRIES, (".", "a", "", "", "", "", ".", "")),
    kinds.WORKFLOW: [".", "a", "", "", "", "c", "a", ""],
    kinds.SCORER: [".", "a", "", "c", "", "c", "a", ""],
    **dict.fromkeys((kinds.DOC, kinds.WIKI), (".", ".a", ".ab", "c", "", "c", ".a", "ab")),
}


def placed(kind, places):
    file, text = FILES[kind]
    return {f"{kind.folder}/{place}/{file}".replace("/./", "/"): text for place in places}


@pytest.fixture
def received(tmp_path):
    def items(files, label, kind):
        with resolver_of(write(tmp_path, {"teamai.yaml": TEAM, **files})) as resolver:
            return Member(Members(resolver), context_of(resolver, label)).delivered(kind)

    return items


def paths(items):
    return sorted(item.path for item in items)


@pytest.mark.parametrize(
    ("kind", "places", "label", "expected"),
    [
        pytest.param(kind, places, label, expected, id=f"{kind.noun} in {places} for {label}")
        for kind, row in RECEIVED.items()
        for (places, label), expected in zip(SITUATIONS, row, strict=True)
    ],
)
def test_precedence(received, kind, places, label, expected):
    files = {ROLES: roles(dev={kind.key: "a, b"}, ops={}), **placed(kind, places)}
    assert paths(received(files, label, kind)) == sorted(placed(kind, expected))


@pytest.mark.parametrize(
    "kind", [kinds.SKILL, kinds.AGENT, *ENTRIES, kinds.WORKFLOW, kinds.SCORER], ids=lambda kind: kind.noun
)
def test_a_clash_holds_the_whole_kind_except_for_workflows_and_scorers(received, kind):
    file, text = FILES[kind]
    other = {f"{kind.folder}/c/{file.replace('x', 'y')}": text.replace(" x", " y")}
    files = {ROLES: roles(dev={kind.key: "a, b, c"}), **placed(kind, "ab"), **other}
    assert paths(received(files, "role dev", kind)) == (list(other) if kind in (kinds.WORKFLOW, kinds.SCORER) else [])


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("role dev", {"x.md": "a", "a/x.md": "a", "c/x.md": "c"}),
        ("role ops", {"x.md": ".", "a/x.md": "a", "c/x.md": "c"}),
    ],
)
def test_a_prompt_is_found_in_a_namespace_first_and_then_as_written(received, label, expected):
    files = {ROLES: roles(dev={"prompts": "a"}, ops={}), **placed(kinds.PROMPT, ".ac")}
    found = {item.name: [item.path] for item in received(files, label, kinds.PROMPT)}
    assert found == {name: list(placed(kinds.PROMPT, place)) for name, place in expected.items()}


def test_learnings_follow_projects_but_not_roles(received):
    files = {ROLES: roles(dev={"learnings": "a"}), PROJECTS: projects(web={"learnings": "b"})}
    files |= dict.fromkeys(["learnings/a/x.md", "learnings/b/x.md"], "Notes.\n")
    assert paths(received(files, "role dev + project web", kinds.LEARNING)) == ["learnings/b/x.md"]


@pytest.mark.parametrize(
    ("files", "label"), [({PROJECTS: projects(web={})}, NOBODY), ({MEMBERS: "version: 1\n"}, "assigned no role")]
)
def test_a_member_with_nothing_can_still_be_filtered(received, files, label):
    assert paths(received(files | placed(kinds.WORKFLOW, ".a"), label, kinds.WORKFLOW)) == ["workflows/x.yaml"]


@pytest.mark.parametrize(
    ("kind", "folders", "expected"),
    [(kinds.VARIABLE, "A", "A"), (kinds.VARIABLE, "Aa", "a"), (kinds.ALIAS, "A", "A"), (kinds.AGENT, "A", "")],
)
def test_only_list_files_find_a_folder_in_another_case(received, kind, folders, expected):
    files = {ROLES: roles(dev={kind.key: "a"}), **placed(kind, folders)}
    assert paths(received(files, "role dev", kind)) == list(placed(kind, expected))


def test_only_a_first_level_rule_replaces_the_roots(received):
    texts = dict.fromkeys(["rules/a/deep/x.md", "rules/x.md"], "Be brief.\n")
    assert paths(received({ROLES: roles(dev={"knowledge": "a"}), **texts}, "role dev", kinds.RULE)) == list(texts)


def test_a_broken_override_does_not_fall_back_to_the_root(received):
    files = {ROLES: roles(ops={"scorers": "ops"}), "scorers/a.md": scorer(), "scorers/ops/a.md": "Judge.\n"}
    (item,) = received(files, "role ops", kinds.SCORER)
    assert (item.path, bool(item.node)) == ("scorers/ops/a.md", False)


@pytest.mark.parametrize(("label", "commands"), [("role dev", ["one"]), ("role ops", ["two"]), ("role qa", ["serve"])])
def test_copies_that_are_limited_to_roles_do_not_clash(received, label, commands):
    copies = "servers:\n" + "".join(
        f"  - {{ name: x, transport: stdio, command: {command}, roles: [{role}] }}\n"
        for command, role in (("one", "dev"), ("two", "ops"))
    )
    files = {ROLES: roles(dev={}, ops={}, qa={"mcp": "a"}), "mcp/mcp.yaml": copies, **placed(kinds.SERVER, "a")}
    assert [item.node["command"].text for item in received(files, label, kinds.SERVER)] == commands
