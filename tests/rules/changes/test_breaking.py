"""Changes that take a name away, or alter what a scorer's labels mean."""

import pytest

from kit import ALIASES, MEMBERS, PROJECTS, ROLES, agent, aliases, projects, roles, scorer, skill, workflow

TOOLS = "claude: opus, codex: gpt-5.5"
ONLY = ("--tools", "claude,codex")


@pytest.mark.parametrize(
    "user",
    [
        {"agents/a.yaml": agent("a", "model: deep")},
        {"scorers/a.md": scorer("model: deep")},
        {"workflows/a.yaml": workflow("a", "id: s, prompt: Go, model: deep")},
        {"workflows/a.yaml": workflow("a", "id: s, prompt: Go", top="defaults: { model: deep }")},
        {
            "workflows/a.yaml": workflow(
                "a",
                "id: s, prompt: Go, model: '{{ inputs.m }}'",
                top="inputs: { m: string }\ndefaults: { inputs: { m: deep } }",
            )
        },
    ],
)
@pytest.mark.parametrize("after", [aliases(careful=TOOLS), aliases(deeep=TOOLS), None])
def test_an_alias_that_is_still_used(lint_change, user, after):
    found = lint_change({ALIASES: aliases(deep=TOOLS), **user}, {ALIASES: after}, *ONLY).only
    assert found.brief == ("fail", "alias-removed", *user, "deep")


def test_one_alias_is_one_finding_that_names_its_heir(lint_change):
    users = {f"agents/{name}.yaml": agent(name, "model: deep") for name in "abc"}
    found = lint_change({ALIASES: aliases(deep=TOOLS), **users}, {ALIASES: aliases(careful=TOOLS)}, *ONLY).only
    assert (found.json["help"], len(found.json["related"])) == ("Write `careful` here, or keep the alias.", 2)


@pytest.mark.parametrize(
    "edits",
    [
        {ALIASES: aliases(careful=TOOLS), "agents/a.yaml": agent("a", "model: careful")},
        {ALIASES: aliases(deep=TOOLS)},
        {ALIASES: aliases(spare=TOOLS, deep=TOOLS) + "# Sorted.\n"},
    ],
)
def test_aliases_that_nothing_misses(lint_change, edits):
    before = {ALIASES: aliases(deep=TOOLS, spare=TOOLS), "agents/a.yaml": agent("a", "model: deep")}
    assert lint_change(before, edits, *ONLY).brief == []


def test_a_broken_file_removes_no_alias_and_says_so(lint_change):
    before = {ALIASES: aliases(deep=TOOLS), "agents/a.yaml": agent("a", "model: deep")}
    outcome = lint_change(before, {ALIASES: "aliases: ["}, *ONLY)
    assert outcome.only.rule == "invalid-yaml"
    assert f"whether the change removes an alias, since {ALIASES} is invalid" in outcome.scope["notChecked"]


def test_a_reserved_alias_is_only_unmapped(lint_change):
    before = {ALIASES: aliases(fast=TOOLS), "agents/a.yaml": agent("a", "model: fast")}
    assert lint_change(before, {ALIASES: None}, *ONLY).only.rule == "alias-unmapped"


SKILLS = {f"skills/dev/{name}/SKILL.md": skill(name) for name in ("build", "ship")}
TEAM_WITH_ROLES = {**SKILLS, ROLES: roles(dev={"skills": "dev"}, lead={"skills": "dev"})}


@pytest.mark.parametrize(
    ("others", "effect"),
    [
        ({}, "members who chose it get an unfiltered mix of every role's files, in place of their skills"),
        ({PROJECTS: projects(shop={"skills": "dev"})}, "members who chose it lose its skills"),
        (
            {MEMBERS: "version: 1\ndefault: [lead]\nmembers: {}\n"},
            "members who are not assigned another lose its skills",
        ),
    ],
)
def test_a_renamed_role_says_what_its_members_lose(lint_change, others, effect):
    edits = {ROLES: roles(developer={"skills": "dev"}, lead={"skills": "dev"})}
    found = lint_change(TEAM_WITH_ROLES | others, edits).only
    assert (found.brief, found.contexts) == (("warn", "role-removed", ROLES, "developer"), ["role dev"])
    assert found.json["message"] == f"the role `dev` is renamed to `developer`, so {effect} (`build` and `ship`)"


@pytest.mark.parametrize(("after", "path"), [(projects(blog={"skills": "dev"}), PROJECTS), (None, "teamai.yaml")])
def test_a_removed_project(lint_change, after, path):
    before = TEAM_WITH_ROLES | {PROJECTS: projects(shop={"skills": "dev"}, blog={"skills": "dev"})}
    found = lint_change(before, {PROJECTS: after}).of("project-removed")
    assert {each.path for each in found} == {path}
    assert len(found) == (1 if after else 2)
    assert "the project `shop` is gone, so members who chose it lose its skills" in " ".join(it.says for it in found)


def test_roles_in_another_order_or_beside_a_new_one(lint_change):
    same = {"skills": "dev"}
    assert lint_change(TEAM_WITH_ROLES, {ROLES: roles(qa=same, lead=same, dev=same)}).brief == []


def test_a_broken_manifest_removes_no_role(lint_change):
    assert lint_change(TEAM_WITH_ROLES, {ROLES: "roles: ["}).only.rule == "invalid-yaml"


RESOURCES = {
    "skills/release-notes/SKILL.md": skill("release-notes"),
    "skills/deploy/SKILL.md": skill("deploy"),
    "agents/planner.yaml": agent("planner"),
    "rules/style.md": "Keep it short.\n",
}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Then use `release-notes`.", "release-notes"),
        ("Then run release-notes.", "release-notes"),
        ("发布前使用release-notes。", "release-notes"),
        ("Hand it to the deploy skill.", "deploy"),
        ("The skill `deploy` does the rest.", "deploy"),
        ("Type /deploy.", "deploy"),
        ("See ~/.claude/skills/deploy/SKILL.md.", "deploy"),
        ("调用 deploy 技能。", "deploy"),
        ("---\nskills:\n  - other\n  - deploy\n---\nGo.", "deploy"),
        ("---\nskills: [other, deploy]\n---\nGo.", "deploy"),
        ("Ask `planner` first.", "planner"),
        ("Ask @planner first.", "planner"),
        ("Start the planner subagent.", "planner"),
        ('Task(subagent_type="planner")', "planner"),
        ("Follow the style rule.", "style"),
        ("Follow `style.md`.", "style"),
        ("Follow rules/style.md.", "style"),
    ],
)
def test_a_resource_that_is_still_named(lint_change, text, name):
    found = lint_change(RESOURCES | {"claudemd/work.md": text + "\n"}, dict.fromkeys(RESOURCES)).only
    assert found.brief == ("warn", "resource-removed", "claudemd/work.md", name)


@pytest.mark.parametrize(
    "text",
    [
        "We deploy on Fridays, and the planner agrees with that style.",
        "Run `make deploy`, or `deploy` alone.",
        "See https://example.com/skills/deploy and /srv/deploy/run.sh.",
        "Edit deploy.sh, style.css and docs/style.md.",
        "Use the deploy-all skill and the release-notes-2 skill.",
        "A good skill helps you deploy.",
    ],
)
def test_a_word_that_names_no_resource(lint_change, text):
    assert lint_change(RESOURCES | {"claudemd/work.md": text + "\n"}, dict.fromkeys(RESOURCES)).brief == []


def test_history_may_name_what_is_gone(lint_change):
    text = "Removed the deploy skill.\n"
    assert lint_change(RESOURCES | {"docs/CHANGELOG.md": text}, dict.fromkeys(RESOURCES)).brief == []


def test_a_resource_named_changelog_is_no_history(lint_change):
    before = RESOURCES | {"rules/changelog.md": "Use the deploy skill.\n"}
    assert lint_change(before, dict.fromkeys(RESOURCES)).only.path == "rules/changelog.md"


def test_a_step_that_names_a_removed_agent_has_one_finding(lint_change):
    before = RESOURCES | {"workflows/a.yaml": workflow("a", "id: s, prompt: Go, agent: planner")}
    assert lint_change(before, {"agents/planner.yaml": None}).only.rule == "unknown-agent"


@pytest.mark.parametrize(("dev_lists", "expected"), [("dev, ops", []), ("dev", [["role dev"]])])
def test_a_move_counts_only_for_those_who_lose_the_skill(lint_change, dev_lists, expected):
    before = {
        ROLES: roles(dev={"skills": dev_lists}, ops={"skills": "ops"}),
        "skills/dev/deploy/SKILL.md": skill("deploy"),
        "skills/dev/ship/SKILL.md": skill("ship", "Use the deploy skill."),
        "skills/ops/page/SKILL.md": skill("page"),
    }
    outcome = lint_change(before, {"skills/dev/deploy/SKILL.md": None, "skills/ops/deploy/SKILL.md": skill("deploy")})
    assert [found.contexts for found in outcome.findings] == expected


@pytest.mark.parametrize(
    ("old", "new", "marked", "words"),
    [
        ("value: covered", "value: tested", "labels", "loses `covered: 1` and gains `tested: 1`"),
        ("score: 0", "score: 0.25", "labels", "loses `bare: 0` and gains `bare: 0.25`"),
        ("passingScore: 1", "passingScore: 0.5", "0.5", "loses `passingScore: 1` and gains `passingScore: 0.5`"),
    ],
)
def test_a_scorer_with_another_scale(lint_change, old, new, marked, words):
    found = lint_change({"scorers/a.md": scorer()}, {"scorers/a.md": scorer().replace(old, new)}).only
    assert (found.rule, found.marked, words in found.says) == ("scorer-labels-changed", marked, True)


def test_a_scorer_with_the_same_scale(lint_change):
    first, labels, covered, bare, *rest = scorer("samplingRate: 50", "Decide.").splitlines(keepends=True)
    reordered = "".join([first, labels, bare, covered.replace("score: 1", "score: 1.0"), *rest])
    edits = {"scorers/a.md": None, "scorers/a/SCORER.md": reordered}
    assert lint_change({"scorers/a.md": scorer()}, edits).brief == []
