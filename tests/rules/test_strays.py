import pytest

from kit import TEAM, lint_folder, workflow, write


@pytest.mark.parametrize(
    ("path", "says"),
    [
        ("workflows/land.yml", "`land.yaml`"),
        ("workflows/dev/land.YAML", "`land.yaml`"),
        ("workflows/land/WORKFLOW.yml", "`WORKFLOW.yaml`"),
        ("workflows/dev/land/workflow.yaml", "`WORKFLOW.yaml`"),
        ("workflows/dev/deep/land.yaml", "do not nest"),
        ("workflows/dev/deep/land/WORKFLOW.yaml", "do not nest"),
        ("agents/critic.yml", "`critic.yaml`"),
        ("agents/critic.toml", "YAML"),
        ("agents/dev/critic/agent.md", "`AGENT.md`"),
        ("agents/dev/deep/critic.yaml", "`agents/dev/`"),
        ("rules/style.mdc", "`style.md`"),
        ("rules/web/deep/style.markdown", "`style.md`"),
        ("claudemd/dev/deep/a.md", "do not nest"),
        ("skills/ship.md", "`skills/ship/SKILL.md`"),
        ("skills/dev/发布.md", "a skill is a folder"),
        ("skills/SKILL.md", "`skills/<name>/SKILL.md`"),
        ("env/env.yml", "`env.yaml`"),
        ("env/dev/secret.yaml", "`secrets.yaml`"),
        ("env/prod.yaml", "reads only"),
        ("env/dev/deep/env.yaml", "do not nest"),
        ("hooks/hooks.json", "as YAML"),
        ("hooks/guard/hook.yaml", "`HOOK.yaml`"),
        ("mcp/dev/wiki/MCP.yml", "`MCP.yaml`"),
        ("models/aliases.yml", "`aliases.yaml`"),
        ("tools/mine.yml", "`mine.yaml`"),
        ("manifest/roles.yml", "`manifest/roles.yaml`"),
        ("manifests/projects.yaml", "`manifest/projects.yaml`"),
        ("roles.yaml", "`manifest/roles.yaml`"),
        ("tags.yml", "`tags.yaml`"),
    ],
)
def test_files_that_teamai_passes_over(lint, path, says):
    found = lint({path: "a: 1\n"}).only
    assert found.brief == ("warn", "unread-file", path, None)
    assert says in found.says


def test_a_misnamed_type_folder(lint):
    assert lint({"skill/ship/SKILL.md": "Go.\n"}).brief == [("warn", "unread-file", "skill", None)]


def test_a_folder_nested_too_deep_is_one_finding(lint):
    assert "and 1 more" in lint({"agents/a/b/x.yaml": "", "agents/a/b/y.md": ""}).only.says


def test_files_that_belong_where_they_are(lint):
    paths = [
        *("skills/README.md", "skills/dev/.gitkeep", "skills/dev/CONTRIBUTING.md", "skills/.removed"),
        *("skills/node_modules/a/b.js", "skills/dev/__pycache__/a.pyc", "rules/.gitkeep", "rules/web/diagram.svg"),
        *("hooks/guard.sh", "hooks/scripts/config.yaml", "hooks/package.json", "env/env.example.yaml"),
        *("workflows/README.md", "workflows/runs/r1.yml", "workflows/runs/a/b.yaml", "workflows/.drafts/a.yml"),
        *("teamwiki/evidence/code/aux/a.md", "members/roles.yml", "model/train.py", "docs/a.yml"),
    ]
    assert lint(dict.fromkeys(paths, "a: 1\n")).all == []


@pytest.mark.parametrize("path", ["rules/a.md", "rules/web", "agents/a.yaml", "workflows/dev/a.yaml"])
def test_links_are_not_followed(tmp_path, path):
    write(tmp_path, {"teamai.yaml": TEAM, "workflows/dev/.gitkeep": "", "rules/.gitkeep": "", "agents/.gitkeep": ""})
    (tmp_path / path).symlink_to(tmp_path / "teamai.yaml")
    assert lint_folder(tmp_path).brief == [("warn", "unread-file", path, None)]


@pytest.mark.parametrize(
    ("paths", "reported"),
    [
        (["rules/aux.md"], "rules/aux.md"),
        (["rules/web/a:b/x.md", "rules/web/a:b/y.md"], "rules/web/a:b"),
        (["agents/dev./a.yaml", "agents/dev./b.yaml"], "agents/dev."),
        (["env/con/env.yaml"], "env/con"),
        (["docs/notes 10:30.md"], "docs/notes 10:30.md"),
    ],
)
def test_unsafe_names(lint, paths, reported):
    assert lint(dict.fromkeys(paths, "a: 1\n")).brief == [("fail", "unsafe-name", reported, None)]


def test_a_link_to_a_workflow_folder_is_reported_once(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, "workflows/a/WORKFLOW.yaml": workflow("a", "id: a, command: make")})
    (tmp_path / "workflows/b").symlink_to("a")
    assert lint_folder(tmp_path).only.rule == "skipped-workflow-folder"
