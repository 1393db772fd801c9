"""Quick fixes and renames, carried out as an editor would."""

import shutil

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from kit import ALIASES, ROLES, agent, aliases, contents, lint_folder, roles, run, scorer, skill, workflow

SHIP = "workflows/ship.yaml"
FILES = {
    ROLES: roles(dev={"skills": "web", "scorers": "web"}),
    ALIASES: aliases(strong="claude: opus"),
    "agents/critic.yaml": agent("critic", "model: strong  # 最强😀").replace("\n", "\r\n"),
    "scorers/tidy.md": scorer(),
    "scorers/web/neat/SCORER.md": scorer("model: strong"),
    "skills/web/release/SKILL.md": skill("release", "Ask the `critic` agent first."),
    SHIP: workflow("ship", "id: a, prompt: 检查😀, agent: critic, scorers: [tidy, neat, gone]"),
    ".teamlint.yaml": "tools: [claude]\n",
}


async def quick_fixes(editor, path, before):
    at = await editor.point(path, before)
    place = lsp.Range(at["position"], at["position"])
    params = lsp.CodeActionParams(at["text_document"], place, lsp.CodeActionContext([]))
    return list(await editor.client.text_document_code_action_async(params))


async def rename(editor, path, before, new):
    params = lsp.RenameParams(**await editor.point(path, before), new_name=new)
    return await editor.client.text_document_rename_async(params)


@pytest.mark.parametrize("capabilities", [None, lsp.ClientCapabilities()], ids=["versioned", "plain"])
async def test_a_quick_fix_removes_its_finding_from_unsaved_text(start, capabilities):
    editor = await start({"scorers/tidy.md": scorer()}, capabilities=capabilities)
    right = workflow("ship", "id: a, prompt: 检查😀, scorers: [tidy]")
    for wrong in ("scorers: [tidi]", "scorer: tidy"):
        await editor.type(SHIP, right.replace("scorers: [tidy]", wrong))
        assert await quick_fixes(editor, SHIP, "name") == []
        [action] = await quick_fixes(editor, SHIP, "id: a")
        edits = action.edit.changes[editor.uri(SHIP)] if capabilities else action.edit.document_changes[0].edits
        assert editor.edited(editor.text(SHIP), edits) == right
        assert list(action.diagnostics) == editor.diagnostics(SHIP)


async def test_a_quick_fix_moves_a_file_unless_that_makes_a_clash(start, tmp_path):
    misnamed = {"agents/a.yml": agent("a"), "agents/web/b.yml": agent("b"), "agents/api/b.yaml": agent("b")}
    editor = await start({**misnamed, ROLES: roles(dev={"agents": "web, api"})})
    assert await quick_fixes(editor, "agents/web/b.yml", "name") == []
    assert editor.diagnostics("agents/web/b.yml") != []
    [action] = await quick_fixes(editor, "agents/a.yml", "name")
    assert action.title == "Rename the file to `agents/a.yaml` (changes what members receive)"
    assert not action.is_preferred
    editor.apply(action.edit)
    await editor.until(lambda: not editor.diagnostics("agents/a.yml"))
    assert (tmp_path / "agents/a.yaml").is_file()


@pytest.mark.parametrize(
    ("path", "before", "kind", "old"),
    [
        (SHIP, "critic", "agent", "critic"),
        (SHIP, "neat", "scorer", "neat"),
        ("scorers/tidy.md", "---", "scorer", "tidy"),
        (ALIASES, "strong", "alias", "strong"),
        (ROLES, "web", "namespace", "web"),
    ],
)
async def test_a_rename_does_what_the_command_does(start, tmp_path, path, before, kind, old):
    team = tmp_path / "team"
    editor = await start(FILES, at=team)
    assert run("check", "--update-baseline", cwd=team).returncode == 0
    twin = shutil.copytree(team, tmp_path / "twin")
    at = await editor.point(path, before)
    assert (await editor.client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**at))).placeholder == old
    edit = await rename(editor, path, before, "fresh")
    assert contents(team) == contents(twin)
    editor.apply(edit)
    assert run("rename", kind, old, "fresh", cwd=twin).returncode == 0
    assert contents(team) == contents(twin)
    assert lint_folder(team).findings == []


async def test_a_rename_edits_unsaved_text_and_says_what_is_left(start):
    editor = await start(FILES)
    await editor.type("workflows/new.yaml", workflow("new", "id: a, prompt: Go., agent: critic"))
    editor.apply(await rename(editor, SHIP, "critic", "judge"))
    assert "agent: judge" in editor.text("workflows/new.yaml")
    assert "left in prose, 1 time: see `skills/web/release/SKILL.md`" in editor.client.messages[0].message
    await rename(editor, ROLES, "dev", "engineer")
    assert "members" in editor.client.messages[1].message.lower()


async def test_a_refused_rename_says_why(start):
    editor = await start(FILES)
    await editor.type("scorers/unsaved.md", scorer())
    for path, before, new, why in [
        (SHIP, "tidy", "neat", "`neat`"),
        (SHIP, "tidy", "../out", "`../out`"),
        (SHIP, "gone", "other", "defines no scorer `gone`"),
        (SHIP, "检查", "other", "Put the cursor on the name"),
        ("scorers/unsaved.md", "---", "other", "is not on disk"),
    ]:
        with pytest.raises(JsonRpcException, match=why):
            await rename(editor, path, before, new)


async def test_an_editor_that_cannot_move_files_gets_no_half_rename(start):
    editor = await start(FILES, capabilities=lsp.ClientCapabilities())
    with pytest.raises(JsonRpcException, match="cannot move files"):
        await rename(editor, SHIP, "tidy", "clean")
    assert len((await rename(editor, ALIASES, "strong", "best")).changes) == 3
