import pytest

import kit
from references.sample import FILES
from teamlint.references.index import Index
from teams import resolver_of


@pytest.fixture
def index_of(tmp_path):
    def build(files):
        with resolver_of(kit.write(tmp_path, files)) as resolver:
            return Index(resolver)

    return build


def written(index, span):
    return index.team.tree.read(span.path).text[span.start : span.end]


def at(index, path, before):
    """The symbol that follows some text."""
    return index.at(path, index.team.tree.read(path).text.index(before) + len(before))


SUITE, TASK = "benchmarks/speed/SUITE.yaml", "benchmarks/speed/tasks/flag.yaml"
PLACES = {
    "scorer tidy": {
        ".github/CODEOWNERS": 1,
        ".teamlint.yaml": 2,
        "README.md": 1,
        SUITE: 1,
        TASK: 1,
        "calibration/thresholds.yaml": 1,
        "workflows/nightly.yaml": 1,
        "workflows/ship.yaml": 2,
    },
    "alias deep": {
        "agents/critic.yaml": 1,
        SUITE: 1,
        kit.ALIASES: 1,
        "models/web/aliases.yaml": 1,
        "scorers/tidy.md": 1,
        "workflows/nightly.yaml": 1,
        "workflows/ship.yaml": 4,
    },
    "agent critic": {
        ".teamlint.yaml": 1,
        "agents/critic.yaml": 1,
        "agents/lead.md": 1,
        "agents/web/critic.yaml": 1,
        "skills/web/deploy/SKILL.md": 1,
        "workflows/ship.yaml": 1,
    },
    "workflow ship": {SUITE: 1, "workflows/nightly.yaml": 1, "workflows/ship.yaml": 1},
    "skill deploy": {
        **dict.fromkeys((".gitignore", ".teamlint.yaml", "README.md", "agents/scout.md", SUITE, TASK), 1),
        **dict.fromkeys(("agents/web/critic.yaml", "hooks/hooks.yaml", "rules/web/style.md", "tags.yaml"), 1),
        **dict.fromkeys(("skills/qa/smoke/SKILL.md", "skills/web/deploy/SKILL.md", "workflows/ship.yaml"), 1),
        ".gitattributes": 1,
        "teamai.yaml": 2,
    },
    "role builder": dict.fromkeys((SUITE, "hooks/hooks.yaml", kit.MEMBERS, kit.ROLES, "workflows/ship.yaml"), 1),
    "project shop": {"env/web/env.yaml": 1, kit.PROJECTS: 1},
    "namespace web": {
        **dict.fromkeys((".gitignore", ".teamlint.yaml", "README.md", SUITE, TASK, "docs/web/guide.md"), 1),
        **dict.fromkeys((".gitattributes", ".github/CODEOWNERS", kit.PROJECTS, "tags.yaml"), 1),
        **dict.fromkeys(("rules/web/style.md", "teamai.yaml", "workflows/ship.yaml"), 2),
        kit.ROLES: 8,
    },
}


@pytest.mark.parametrize("symbol", PLACES)
def test_every_place_that_names_something_is_found_to_the_letter(index_of, symbol):
    kind, name = symbol.split()
    index = index_of(FILES)
    found = index.references(kind, name)
    paths = [each.span.path for each in found]
    assert {path: paths.count(path) for path in paths} == PLACES[symbol]
    assert {written(index, each.span) for each in found} == {name}


def test_a_reference_stands_for_another_definition_in_each_role(index_of):
    index = index_of(FILES)
    targets = index.targets(at(index, "workflows/ship.yaml", "agent: cri"))
    assert {each.span.path: index.labels(who) for each, who in targets.items()} == {
        "agents/critic.yaml": (kit.NOBODY, "role tester", "project shop"),
        "agents/web/critic.yaml": ("role builder",),
    }
    assert {written(index, each.span) for each in targets} == {"critic"}


@pytest.mark.parametrize(
    ("path", "before", "targets"),
    [
        ("README.md", "./scorers/ti", ["scorers/tidy.md"]),
        (kit.ROLES, "models: [w", ["models/web"]),
        ("workflows/ship.yaml", "prompts/web/as", ["prompts/web/ask.md"]),
        ("workflows/ship.yaml", "prompts/w", ["prompts/web"]),
        (kit.MEMBERS, "ana: [builder", [kit.ROLES]),
        ("models/web/aliases.yaml", "  de", ["models/web/aliases.yaml"]),
    ],
)
def test_a_place_that_says_which_definition_it_means_leads_to_that_one(index_of, path, before, targets):
    index = index_of(FILES)
    assert [each.span.path for each in index.targets(at(index, path, before))] == targets


def test_a_model_is_an_alias_only_where_teamai_resolves_one(index_of):
    agents = {
        "agents/a.md": "---\nname: a\nmodel: deep\n---\nGo.\n",
        "agents/b.yaml": kit.agent("b", "model: opus\ntool_extras: { codex: { model: deep } }"),
        "workflows/w.yaml": kit.workflow("w", "id: a, prompt: Go, model: { name: deep }"),
    }
    index = index_of({"teamai.yaml": kit.TEAM, kit.ALIASES: kit.aliases(deep="claude: deep"), **agents})
    assert [each.span.path for each in index.references("alias", "deep")] == [kit.ALIASES]
    assert at(index, "agents/b.yaml", "model: op")[:2] == ("model", "opus")
    assert at(index, "agents/b.yaml", "descri") is None


@pytest.mark.parametrize(
    ("path", "keys", "as_key", "expected"),
    [
        ("workflows/ship.yaml", "steps scorers", False, ("scorer", ["tidy"])),
        ("workflows/ship.yaml", "steps workflow steps agent", False, ("agent", ["critic", "lead", "scout"])),
        ("workflows/ship.yaml", "defaults model", False, ("alias", ["deep", "fast"])),
        ("workflows/ship.yaml", "name", False, None),
        ("workflows/ship.yaml", "steps scorers", True, None),
        (kit.ROLES, "roles resources skills", False, ("namespace", ["qa", "web"])),
        ("tags.yaml", "skills", True, ("skill", ["deploy", "smoke"])),
        (kit.MEMBERS, "members ana", False, ("role", ["builder", "tester"])),
        (kit.MEMBERS, "members", True, None),
    ],
)
def test_the_names_that_fit_a_place_are_known_while_its_file_does_not_parse(index_of, path, keys, as_key, expected):
    index = index_of(FILES | {path: FILES[path] + "oops: [\n"})
    assert index.expected(path, keys.split(), as_key=as_key) == expected
