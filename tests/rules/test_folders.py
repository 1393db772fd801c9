"""Resources in folder form: links, names and languages."""

import pytest

from kit import TEAM, lint_folder, write

HOOK = "description: Lints.\nevent: Stop\ncommand: make lint\n"
SERVER = "transport: stdio\ncommand: node\n"
MARKERS = {
    "hooks": ("HOOK.yaml", HOOK),
    "mcp": ("MCP.yaml", SERVER),
    "rules": ("RULE.md", "Be brief.\n"),
    "sandboxes": ("SANDBOX.yaml", "provider: docker\n"),
}


def lint_with_link(folder, files, link, target):
    write(folder, {"teamai.yaml": TEAM, **files})
    (folder / link).parent.mkdir(parents=True, exist_ok=True)
    (folder / link).symlink_to(target)
    return lint_folder(folder).brief


@pytest.mark.parametrize("kind", [*MARKERS, "benchmarks"])
def test_a_folder_that_is_a_link(tmp_path, kind):
    marker, text = MARKERS.get(kind, ("SUITE.yaml", ""))
    found = lint_with_link(tmp_path, {f"shared/a/{marker}": text}, f"{kind}/a", "../shared/a")
    assert found == [("fail", "refused-link", f"{kind}/a", None)]


@pytest.mark.parametrize("kind", MARKERS)
@pytest.mark.parametrize(("name", "is_refused"), [("lib/x", True), (".x", False)])
def test_a_folder_that_holds_a_link(tmp_path, kind, name, is_refused):
    marker, text = MARKERS[kind]
    found = lint_with_link(tmp_path, {f"{kind}/a/{marker}": text}, f"{kind}/a/{name}", tmp_path / "teamai.yaml")
    assert found == [("fail", "refused-link", f"{kind}/a/{name}", None)] * is_refused


@pytest.mark.parametrize("link", ["hooks/teamai-mr-hint/params.yaml", "rules/teamai-recall/block.md"])
def test_a_link_in_a_replacement(tmp_path, link):
    assert lint_with_link(tmp_path, {}, link, "../../teamai.yaml") == [("fail", "refused-link", link, None)]


def test_a_link_that_leaves_the_team_warns(tmp_path):
    assert lint_with_link(tmp_path, {}, "hooks/a", "../../a") == [("warn", "unread-file", "hooks/a", None)]


def test_a_folder_is_named_as_an_entry_would_be(lint):
    outcome = lint({"hooks/Lint/HOOK.yaml": HOOK, "mcp/a.b/MCP.yaml": SERVER, "mcp/A_b/MCP.yaml": SERVER})
    assert outcome.brief == [("fail", "invalid-hooks", "hooks/Lint", None), ("fail", "invalid-mcp", "mcp/a.b", None)]


@pytest.mark.parametrize("folder", ["rules/tone", "rules/web/deep/tone"])
def test_frontmatter_counts_only_in_the_base_language(lint, folder):
    block = "---\npaths: [a]\n---"
    files = {f"{folder}/RULE{language}.md": f"{block}\nBe brief.\n" for language in ("", ".en", ".old")}
    outcome = lint(files | {f"{folder}/RULE.zh.md": "请简短。\n"})
    assert outcome.brief == [("warn", "ignored-frontmatter", f"{folder}/RULE.en.md", block)]
