import pytest

from kit import TEAM, git, lint_folder, run, skill, write

SKILL = "skills/ship/SKILL.md"


def described(description):
    return f"---\nname: ship\ndescription: {description}\n---\nGo.\n"


@pytest.mark.parametrize(
    ("text", "level", "rule", "marked"),
    [
        (skill("shipping"), "warn", "name-mismatch", "shipping"),
        (skill("Ship It"), "warn", "name-mismatch", "Ship It"),
        ("# Ship\n", "warn", "invalid-frontmatter", "# Ship"),
        ("\n" + skill("ship"), "fail", "invalid-frontmatter", "---"),
        ("---\n- ship\n---\nGo.\n", "warn", "invalid-skill", "- ship"),
        ("---\nname: ship\n---\nGo.\n", "warn", "invalid-skill", "name"),
        (described("x" * 14), "warn", "invalid-skill", "x" * 14),
        *((described(text), "warn", "invalid-skill", text) for text in ("发布工具", "发布。。。。。。", "🚀" * 8)),
        (described("'  '"), "warn", "invalid-skill", "'  '"),
        (described("x" * 1025), "warn", "invalid-skill", "description"),
        (described("[TODO]"), "warn", "invalid-skill", "description"),
    ],
)
def test_frontmatter_faults(lint, text, level, rule, marked):
    assert lint({SKILL: text}).brief == [(level, rule, SKILL, marked)]


@pytest.mark.parametrize(
    "text",
    [
        described("x" * 15),
        described("字" * 1024),
        *map(described, ["发布新版本并生成更新说明", "リリースの時に使う", "새 버전 배포할 때", "发布 npm 新版本"]),
        "---\ndescription: teamai fills the name in.\n---\n",
        skill("ship", extra="allowed-tools: Read\nmetadata: { version: 2 }"),
        "\ufeff" + skill("ship").replace("\n", "\r\n"),
    ],
)
def test_good_frontmatter(lint, text):
    assert lint({SKILL: text}).all == []


@pytest.mark.parametrize("name", ["Ship", "ship_it", "ship--it", "a" * 65, "发布"])
def test_a_name_outside_the_format_warns_once(lint, name):
    path = f"skills/{name}/SKILL.md"
    assert lint({path: skill(name)}).brief == [("warn", "invalid-skill", path, name)]


def test_broken_yaml_only_warns_since_the_skill_is_delivered(lint):
    found = lint({SKILL: described("Use when: a release is due")}).only
    assert (found.level, found.rule) == ("warn", "invalid-yaml")


def test_selecting_a_file_rule_still_opens_skills(lint):
    assert lint({SKILL: "# Ship\n"}, "--select", "invalid-frontmatter").only.path == SKILL


def test_gbk_warns(lint):
    found = lint({SKILL: skill("ship", "先运行全部测试，然后再发布新的版本。").encode("gbk")}).only
    assert (found.level, found.rule) == ("warn", "invalid-encoding")


@pytest.mark.parametrize(
    ("files", "level", "path", "says"),
    [
        (["skills/dev/ship/notes.md"], "fail", "skills/dev/ship", "Add `skills/dev/ship/SKILL.md`"),
        (["skills/dev/ship/skill.md"], "fail", "skills/dev/ship/skill.md", "Rename"),
        (["skills/ship/skill.md"], "warn", "skills/ship/skill.md", "Rename"),
        (
            ["skills/ship/Skill.md", "skills/ship/a/x.sh", "skills/ship/b/y.sh"],
            "fail",
            "skills/ship/Skill.md",
            "exactly",
        ),
        (["skills/dev/ops/a/SKILL.md", "skills/dev/ops/b/SKILL.md"], "fail", "skills/dev/ops", "`a` and `b`"),
    ],
)
def test_folders_that_fall_short_of_a_skill(lint, files, level, path, says):
    found = lint(dict.fromkeys(files, skill("ship"))).only
    assert found.brief == (level, "missing-skill-file", path, None)
    assert says in found.says


def test_a_skill_in_an_unfetched_submodule_is_no_fault(tmp_path):
    files = {
        "teamai.yaml": TEAM + "submodules: true\npublicSkills: [vendored]\n",
        "tags.yaml": "skills: { vendored: [x] }\n",
        ".gitmodules": '[submodule "v"]\n\tpath = skills/dev/vendored\n\turl = ../v.git\n',
        "skills/dev/ship/SKILL.md": skill("ship", "See [it](../vendored/SKILL.md)."),
    }
    git(write(tmp_path, files), "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/dev/vendored")
    outcome = lint_folder(tmp_path, "--staged")
    assert outcome.all == []
    assert "the skills in the submodule skills/dev/vendored" in outcome.scope["notChecked"]


def linking(body):
    return {
        "skills/dev/ship/SKILL.md": skill("ship", body),
        "skills/dev/ship/refs/the steps.md": "Back [up](../SKILL.md).\n",
        "skills/dev/ship/node_modules/a.md": "[Unread](gone.md)\n",
        "skills/ops/test/SKILL.md": skill("test"),
        "docs/guide.md": "A guide.\n",
    }


@pytest.mark.parametrize(
    ("body", "marked", "says"),
    [
        ("[a](gone.md) and [again](gone.md)", "gone.md", "is not in `skills/dev/ship/`"),
        ("![a](Refs/the%20steps.md#top 'Title')", "Refs/the%20steps.md#top", "Did you mean `refs/the steps.md`?"),
        ("See [a].\n\n[a]: gone.md", "gone.md", "is not in"),
        ("[a](../../../docs/guide.md)", "../../../docs/guide.md", "leaves the skill"),
        ("[a](../../ops/test/SKILL.md)", "../../ops/test/SKILL.md", "`../<name>/`"),
        ("[a](../test/gone.md)", "../test/gone.md", "is not in `skills/ops/test/`"),
        ("[a](node_modules/a.md)", "node_modules/a.md", "does not copy"),
        ("[a](SKILL.md/)", "SKILL.md/", "not a folder"),
        ("```\ncode\n```\n[`a`](gone.md)", "gone.md", "is not in"),
        ("- item\n\n    [a](gone.md)", "gone.md", "is not in"),
        ("A stray ` here.\n\n[a](gone.md) and `", "gone.md", "is not in"),
    ],
)
def test_broken_links(lint, body, marked, says):
    found = lint(linking(body)).only
    assert found.brief == ("warn", "broken-skill-link", "skills/dev/ship/SKILL.md", marked)
    assert says in found.says


@pytest.mark.parametrize(
    "body",
    [
        "[a](refs/the%20steps.md#top) [b](<refs/the steps.md>) [c](./refs/) [d](.) [e](../ship/SKILL.md?x=1)",
        "[a](https://example.com/x) [b](#top) [c](mailto:a@example.com) [d](/etc/hosts)",
        "`[a](gone.md)` and ``x ` [a](gone.md)``",
        "````md\n```\n[a](gone.md)\n```\n````",
        "1. Step\n   ~~~\n   [a](gone.md)\n   ~~~",
        "Text.\n\n    handlers[0](event)",
        "<!--\n\n[a](gone.md)\n-->",
        "[title](url) [a]({baseDir}/x.md) \\[a](gone.md)",
        "[^1]: footnote",
    ],
)
def test_links_that_work_or_are_no_links(lint, body):
    assert lint(linking(body)).all == []


def test_a_link_to_another_skill_is_info(lint):
    (found,) = lint(linking("[a](../test/SKILL.md)")).all
    assert (found.level, found.rule, found.marked) == ("info", "cross-skill-link", "../test/SKILL.md")


def test_each_symbolic_link_is_reported_once(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, SKILL: skill("ship", "[a](linked.md)"), "docs/a.md": "A.\n"})
    for name in ("skills/ship/linked.md", "skills/ship/other.md", "skills/alias"):
        (tmp_path / name).symlink_to("../../docs/a.md")
    assert lint_folder(tmp_path).brief == [
        ("warn", "unread-file", "skills/alias", None),
        ("warn", "broken-skill-link", SKILL, "linked.md"),
        ("warn", "unread-file", "skills/ship/other.md", None),
    ]


@pytest.mark.parametrize(
    ("command", "config", "status"),
    [
        ("check", "", 0),
        ("check --profile review", "", 1),
        ("check", "profile: review", 1),
        ("review", "", 1),
        ("review", "profile: strict", 1),
        ("review --profile standard", "", 0),
        ("review", "rules: { name-mismatch: warn }", 0),
    ],
)
def test_a_name_unlike_its_folder_fails_only_as_in_teamais_review(tmp_path, command, config, status):
    files = {
        "teamai.yaml": TEAM,
        ".teamlint.yaml": f"version: 1\n{config}\n",
        "skills/ship/SKILL.md": skill("shipping"),
    }
    done = run(*command.split(), cwd=write(tmp_path, files))
    assert (done.returncode, "name-mismatch" in done.stdout) == (status, True)
