import pytest

from kit import NOBODY, PROJECTS, ROLES, TEAM, agent, projects, roles, scorer, skill, workflow

TEXT = "Be brief.\n"
ENV = "variables: [{ key: REGION, value: north }]\n"
ROOT_SKILL = {"skills/ship/SKILL.md": skill("ship")}
CONTENT = {
    "skills": ("skills/web/ship/SKILL.md", skill("ship")),
    "knowledge": ("claudemd/web/a.md", TEXT),
    "agents": ("agents/web/critic.yaml", agent("critic")),
    "workflows": ("workflows/web/land.yaml", workflow("land", "id: a, command: make")),
    "env": ("env/web/env.yaml", ENV),
    "models": ("models/web/aliases.yaml", "aliases: { fast: { claude: haiku } }\n"),
    "learnings": ("learnings/web/a.md", TEXT),
}


def test_row_30_a_root_skill_reaches_no_role(lint):
    found = lint({ROLES: roles(dev={}), **ROOT_SKILL}).only
    assert (found.brief, found.contexts) == (("warn", "root-skill-undelivered", "skills/ship", None), ["role dev"])


def test_with_a_project_a_root_skill_reaches_nobody(lint):
    assert lint({PROJECTS: projects(shop={}), **ROOT_SKILL}).only.contexts == [NOBODY, "project shop"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {ROLES: roles(dev={}), "tags.yaml": "skills: { ship: [release] }\n"},
        {ROLES: roles(dev={"skills": "dev"}), "skills/dev/ship/SKILL.md": skill("ship")},
        {ROLES: roles(dev={}), "teamai.yaml": TEAM + "publicSkills: [ship]\n"},
    ],
)
def test_root_skills_that_serve_someone(lint, files):
    assert lint({**ROOT_SKILL, **files}).brief == []


def test_row_31_an_unlisted_rule_fails_and_an_unlisted_doc_is_shared(lint):
    shared = {"docs/misc/a.md": TEXT, "prompts/misc/a.md": TEXT, "scorers/misc/a.md": scorer()}
    outcome = lint({ROLES: roles(dev={}), "rules/misc/a.md": TEXT, "rules/misc/deep/b.md": TEXT, **shared})
    assert outcome.brief == [("fail", "unlisted-namespace", "rules/misc", None)]


@pytest.mark.parametrize("key", CONTENT)
def test_each_type_needs_its_folder_listed(lint, key):
    path, text = CONTENT[key]
    folder = "/".join(path.split("/")[:2])
    assert lint({PROJECTS: projects(shop={}), path: text}).brief == [("fail", "unlisted-namespace", folder, None)]
    assert lint({PROJECTS: projects(shop={key: "web"}), path: text}).all == []


@pytest.mark.parametrize("key", CONTENT)
def test_row_35_some_folders_are_never_read_without_manifests(lint, key):
    path, text = CONTENT[key]
    expected = [("warn", "unlisted-namespace", f"{key}/web", None)] if key in ("env", "models", "learnings") else []
    assert lint({path: text}).brief == expected


@pytest.mark.parametrize("key", CONTENT)
def test_a_folder_listed_in_another_case(lint, key):
    path, text = CONTENT[key]
    found = [
        (each.level, each.rule, each.contexts) for each in lint({PROJECTS: projects(shop={key: "Web"}), path: text}).all
    ]
    assert found == ([] if key in ("env", "models") else [("warn", "namespace-case-mismatch", ["project shop"])])


def test_learnings_under_a_role_are_not_checked(lint):
    outcome = lint({ROLES: roles(dev={"learnings": "web"}), "learnings/web/a.md": TEXT})
    assert outcome.brief == []
    assert any("learnings/web" in what for what in outcome.scope["notChecked"])


def test_a_broken_manifest_is_the_only_finding(lint):
    assert lint({ROLES: "roles: [\n", "rules/web/a.md": TEXT, **ROOT_SKILL}).only.path == ROLES


def test_a_near_miss_is_named_on_both_sides(lint):
    listed, folder = lint({ROLES: roles(dev={"knowledge": "backnd"}), "rules/backend/a.md": TEXT}).findings
    assert listed.brief == ("warn", "namespace-without-folder", ROLES, "backnd")
    assert (folder.level, folder.path) == ("fail", "rules/backend")
    assert "`backend`" in listed.says
    assert "`backnd`" in folder.says


@pytest.mark.parametrize(
    ("name", "level"),
    [
        ("api web", "warn"),
        ("api，web", "warn"),
        ("'api, web'", "warn"),
        ("backnd", "warn"),
        ("mobile", "info"),
        ("app", "info"),
        ("squad2", "info"),
    ],
)
def test_a_namespace_without_a_folder(lint, name, level):
    files = {f"rules/{folder}/a.md": TEXT for folder in ("api", "backend", "squad1")}
    manifest = roles(dev={"knowledge": "api, backend, squad1"}, ops={"knowledge": f"api, {name}"})
    (found,) = lint({ROLES: manifest, **files}).all
    assert (found.brief, found.contexts) == ((level, "namespace-without-folder", ROLES, name), ["role ops"])


def test_root_resources_get_one_line_of_info(lint):
    files = dict.fromkeys(("rules/a.md", "rules/b.md", "rules/web/c.md"), TEXT)
    (found,) = lint({ROLES: roles(dev={"knowledge": "web"}), **files, "env/env.yaml": ENV}, "--profile", "strict").all
    assert found.brief == ("info", "root-resource", "rules", None)


def test_a_role_that_receives_nothing(lint):
    files = {ROLES: roles(dev={"knowledge": "web"}, ops={}), "rules/web/a.md": TEXT}
    found = lint(files).only
    assert (found.brief, found.contexts) == (("warn", "role-receives-nothing", ROLES, "ops"), ["role ops"])
    assert lint({**files, "docs/a.md": TEXT}).all == []
    assert lint({ROLES: files[ROLES]}).of("role-receives-nothing") == []


def test_a_typo_is_not_also_an_empty_role(lint):
    files = {ROLES: roles(dev={"knowledge": "backend"}, ops={"knowledge": "backnd"}), "rules/backend/a.md": TEXT}
    assert lint(files).only.rule == "namespace-without-folder"


def test_empty_targets(lint):
    path = "agents/critic.yaml"
    assert lint({path: agent("critic", "targets: []")}).brief == [("warn", "empty-targets", path, "[]")]


NAMED = {"skills/dev/ship/SKILL.md": skill("ship"), "rules/web/style.md": TEXT}


@pytest.mark.parametrize(
    ("path", "text", "rule", "marked", "says"),
    [
        ("tags.yaml", "skills: { shipp: [a] }", "unknown-skill", "shipp", "`ship`"),
        ("tags.yaml", "skills: { dev/ship: [a] }", "unknown-skill", "dev/ship", "Did you mean `ship`?"),
        ("tags.yaml", "rules: { style: [a] }", "unknown-rule", "style", "`web/style`"),
        ("tags.yaml", "skills: { ship: a }", "invalid-tags", "a", "`[a]`"),
        ("tags.yaml", "skills: [ship]", "invalid-tags", "skills", "ignores it"),
        ("tags.yaml", "tags: { a: [ship] }", "unknown-key", "tags", "`skills`"),
        ("teamai.yaml", TEAM + "publicSkills: [gone]", "unknown-skill", "gone", "other teams"),
        ("teamai.yaml", TEAM + "sharing: { rules: { enforced: [gone] } }", "unknown-rule", "gone", "enforced"),
    ],
)
def test_names_that_select_nothing(lint, path, text, rule, marked, says):
    found = lint({**NAMED, path: text + "\n"}).only
    assert found.brief == ("warn", rule, path, marked)
    assert says in found.says


def test_names_that_select_something(lint):
    settings = TEAM + "publicSkills: [ship]\nsharing: { rules: { enforced: [style, web/style] } }\n"
    tags = "skills: { ship: [a, 2] }\nrules: { web/style: [] }\n"
    assert lint({**NAMED, "teamai.yaml": settings, "tags.yaml": tags}).all == []


def test_broken_tags_only_warn(lint):
    found = lint({"tags.yaml": "skills: [\n"}).only
    assert (found.level, found.rule) == ("warn", "invalid-yaml")
