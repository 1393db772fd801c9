"""The editor gets the findings of `check`, for what is typed and what is on disk."""

import shutil

import pytest
from lsprotocol import types as lsp

from kit import ALIASES, PROJECT, TEAM, agent, aliases, commit, lint_folder, run, scorer, skill, workflow, write

SHIP, TIDY = "workflows/ship.yaml", "scorers/tidy.md"
SCORED = {SHIP: workflow("ship", "id: a, prompt: Go., scorers: [tidy]"), TIDY: scorer()}
UNKNOWN = ("unknown-scorer", SHIP, "tidy")
BROKEN = {SHIP: SCORED[SHIP]}
ADDRESS = "10.31.4.57"


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


async def test_they_are_those_of_check(start, tmp_path):
    shutil.copytree(PROJECT / "fixtures/faulty", tmp_path, dirs_exist_ok=True)
    editor = await start({"teamai.yaml": (tmp_path / "teamai.yaml").read_bytes()}, arguments=["--stdio"])
    await editor.type("teamai.yaml")
    expected = lint_folder(tmp_path).all
    shown = [(uri, each) for uri, diagnostics in editor.client.diagnostics.items() for each in diagnostics]
    assert len(shown) == len(expected) > 5
    for found in expected:
        assert any(
            editor.path(uri).startswith(found.path)
            and (each.code, each.severity) == (found.rule, ["fail", "warn", "info"].index(found.level) + 1)
            and editor.marked(uri, each.range) == (found.marked or "")
            and found.json["message"] in each.message
            and found.json["help"] in each.message
            and len(each.related_information) == len(found.json["related"])
            for uri, each in shown
        ), found.json


async def test_unsaved_text_breaks_and_mends_another_file(start, tmp_path):
    files = {ALIASES: aliases(strong="claude: opus"), "agents/a.yaml": agent("a", "model: strong")}
    editor = await start(files)
    await editor.type(ALIASES, aliases(strung="claude: opus"))
    assert ("agents/a.yaml", "strong") in [each[1:] for each in editor.found]
    await editor.type(ALIASES, files[ALIASES])
    assert editor.found == []
    assert (tmp_path / ALIASES).read_text() == files[ALIASES]


async def test_a_new_file_counts_until_it_is_closed_unsaved(start):
    editor = await start(BROKEN)
    await editor.until(lambda: editor.found == [UNKNOWN])
    await editor.type(TIDY, scorer())
    assert editor.found == []
    editor.close(TIDY)
    await editor.until(lambda: editor.found == [UNKNOWN])


@pytest.mark.parametrize("in_git", [False, True])
async def test_changes_on_disk_are_noticed_without_a_word_from_the_editor(start, tmp_path, in_git):
    if in_git:
        commit(tmp_path, {"teamai.yaml": TEAM, **SCORED})
    editor = await start(SCORED)
    await editor.type("teamai.yaml")
    (tmp_path / TIDY).unlink()
    await editor.until(lambda: editor.found == [UNKNOWN])
    write(tmp_path, {"scorers/tidy/SCORER.md": scorer()})
    await editor.until(lambda: editor.found == [])
    write(tmp_path, {"scorers/tidy/SCORER.md": scorer("sessions: 3")})
    await editor.until(lambda: editor.found == [("invalid-scorer", "scorers/tidy/SCORER.md", "3")])
    shutil.rmtree(tmp_path / "workflows")
    (tmp_path / "scorers/tidy/SCORER.md").unlink()
    await editor.until(lambda: not any(editor.client.diagnostics.values()))


async def test_the_config_the_baseline_and_comments_accept_findings(start, tmp_path):
    editor = await start(BROKEN)
    await editor.type(".teamlint.yaml", "rules: { unknown-scorer: off }\n")
    assert editor.found == []
    assert any("unknown-scorer, which the config switches off" in each.message for each in editor.client.log_messages)
    await editor.type(".teamlint.yaml", "")
    assert editor.found == [UNKNOWN]
    await editor.type(SHIP, BROKEN[SHIP].replace("] }", "] }  # teamlint: ignore[unknown-scorer]"))
    assert editor.found == []
    assert run("check", "--update-baseline", cwd=tmp_path).returncode == 0
    await editor.type(SHIP, BROKEN[SHIP] + "  - { id: b, needs: [a], prompt: Go., scorers: [other] }\n")
    await editor.until(lambda: editor.found == [("unknown-scorer", SHIP, "other")])


async def test_an_invalid_config_is_a_finding_and_the_rest_goes_on(start):
    editor = await start(BROKEN)
    await editor.type(".teamlint.yaml", "tools: [claude\nrules:")
    assert [each[:2] for each in editor.found] == [("invalid-config", ".teamlint.yaml"), UNKNOWN[:2]]


async def test_a_team_that_cannot_be_read_is_not_shown_as_clean(start, tmp_path):
    editor = await start(BROKEN)
    await editor.type(SHIP)
    write(tmp_path, {".gitignore": "#" * 200_000})
    await editor.until(lambda: editor.client.messages)
    await editor.type(SHIP)
    [said] = editor.client.messages
    assert (said.type, editor.found) == (lsp.MessageType.Error, [])
    assert "Nothing is checked. `.gitignore` is longer than" in said.message
    write(tmp_path, {".gitignore": None})
    await editor.until(lambda: editor.found == [UNKNOWN])


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-32"])
async def test_columns_are_right_under_chinese_and_emoji(start, encoding):
    text = workflow("ship", "id: a, prompt: 检查😀👩‍💻\u2028好, scorers: [tidy]")
    editor = await start({SHIP: text}, encoding=encoding)
    await editor.until(lambda: editor.found)
    assert (editor.encoding, editor.found) == (encoding or "utf-16", [UNKNOWN])
    await editor.type(SHIP, text.replace("好", "😀😀"))
    assert editor.found == [UNKNOWN]


@pytest.mark.parametrize("encoding", [None, "utf-8"])
async def test_a_client_may_send_only_the_changed_parts(start, encoding):
    text = "\ufeff" + workflow("ship", "id: a, prompt: 检查😀\u2028好, scorers: [tidy]").replace("\n", "\r\n")
    editor = await start({SHIP: text}, encoding=encoding)
    at = (await editor.type(SHIP, text.replace("tidy", "‸tidy")))["position"]
    changes = [
        lsp.TextDocumentContentChangePartial(lsp.Range(at, lsp.Position(at.line, at.character + 2)), "mol"),
        lsp.TextDocumentContentChangePartial(lsp.Range(at, at), "un"),
    ]
    document = lsp.VersionedTextDocumentIdentifier(99, editor.uri(SHIP))
    editor.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))
    editor.texts[SHIP] = text.replace("tidy", "unmoldy")
    await editor.until(lambda: editor.client.versions[document.uri] == 99)
    assert editor.found == [("unknown-scorer", SHIP, "unmoldy")]


async def test_crlf_and_a_bom_move_nothing(start):
    text = "\ufeffname: other\r\ndescription: Looks over a change.\r\ninstructions: Look.\r\nmodle: x\r\n"
    editor = await start({"agents/a.yaml": text})
    expected = [("name-mismatch", "agents/a.yaml", "other"), ("unknown-key", "agents/a.yaml", "modle")]
    await editor.until(lambda: editor.found)
    assert editor.found == expected
    for as_sent in (text[1:], text):
        await editor.type("agents/a.yaml", as_sent)
        assert editor.found == expected


async def test_decoding_by_the_editor_hides_no_wrong_encoding(start):
    text = agent("a").replace("Looks over a change.", "仔细检查每一处改动是否正确")
    editor = await start({"agents/a.yaml": text.encode("gbk")})
    await editor.type("agents/a.yaml", text)
    assert "invalid-encoding" in [each.code for each in editor.diagnostics("agents/a.yaml")]


async def test_paths_with_spaces_and_chinese_behind_a_link(start, tmp_path):
    (tmp_path / "真 #1%20").mkdir()
    (tmp_path / "我的 团队").symlink_to("真 #1%20")
    path = "skills/发布 版本/SKILL.md"
    editor = await start({**BROKEN, path: skill("x")}, at=tmp_path / "我的 团队")
    await editor.type(path, skill("x", "See [it](gone.md)."))
    assert {UNKNOWN, ("broken-skill-link", path, "gone.md")} <= set(editor.found)


async def test_a_finding_about_a_folder_is_shown_on_its_first_file(start):
    editor = await start({"scorers/a/b/notes.md": "Notes."})
    await editor.type("teamai.yaml")
    assert any(each.message.startswith("scorers/a/b/: ") for each in editor.diagnostics("scorers/a/b/notes.md"))


@pytest.mark.parametrize("folders", [["workflows"], []], ids=["a subfolder", "no folder"])
async def test_the_team_is_found_above_the_workspace(start, folders):
    editor = await start(BROKEN, folders=folders)
    await editor.type(SHIP)
    assert editor.found == [UNKNOWN]


async def test_the_teams_of_a_product_repo(start, tmp_path):
    team = {"teamai.yaml": TEAM + "mode: self\n", **BROKEN}
    commit(tmp_path, under("web/.teamai", team) | under("api/.teamai", team))
    editor = await start({"teamai.yaml": None, "README.md": "# Product\n"})
    await editor.type("README.md")
    assert [path for _, path, _ in editor.found] == [f"api/.teamai/{SHIP}", f"web/.teamai/{SHIP}"]
    await editor.type(f"web/.teamai/{TIDY}", scorer())
    assert [path for _, path, _ in editor.found] == [f"api/.teamai/{SHIP}"]


@pytest.mark.parametrize("in_git", [False, True])
async def test_the_baseline_of_a_single_repo_team_counts(start, tmp_path, in_git):
    (commit if in_git else write)(tmp_path, under(".teamai", {"teamai.yaml": TEAM + "mode: self\n", **BROKEN}))
    assert run("check", "--update-baseline", cwd=tmp_path).returncode == 0
    editor = await start({"teamai.yaml": None}, folders=[".teamai"])
    await editor.type(f".teamai/{SHIP}")
    assert editor.found == []
    await editor.type(f".teamai/{SHIP}", BROKEN[SHIP].replace("tidy", "neat"))
    assert editor.found == [("unknown-scorer", f".teamai/{SHIP}", "neat")]


async def test_a_team_without_settings_beside_a_single_repo_team(start, tmp_path):
    commit(tmp_path, {"web/.teamai/teamai.yaml": TEAM + "mode: self\n", **BROKEN})
    editor = await start({"teamai.yaml": None})
    await editor.type(SHIP)
    assert editor.found == [("missing-teamai-yaml", "teamai.yaml", ""), UNKNOWN]


async def test_workspace_folders_come_and_go(start):
    team = {"teamai.yaml": TEAM, **BROKEN}
    editor = await start({"teamai.yaml": None, **under("a", team), **under("b", team)}, folders=["a"])
    a, b = (lsp.WorkspaceFolder(editor.uri(name), name) for name in "ab")
    for added, removed, expected in (([], [], "a"), ([b], [], "ab"), ([], [a], "b")):
        event = lsp.WorkspaceFoldersChangeEvent(added, removed)
        editor.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event))
        await editor.until(lambda teams=expected: "".join(path[0] for _, path, _ in editor.found) == teams)


async def test_without_a_team_it_is_silent_until_one_is_saved(start, tmp_path):
    editor = await start({"teamai.yaml": None, "notes.yaml": "a: ["})
    at = await editor.type("notes.yaml")
    untitled = lsp.TextDocumentItem("untitled:Untitled-1", "yaml", 1, "a: [")
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(untitled))
    assert await editor.client.text_document_hover_async(lsp.HoverParams(**at)) is None
    assert (editor.found, editor.client.messages) == ([], [])
    write(tmp_path, {"teamai.yaml": TEAM, **BROKEN})
    editor.client.text_document_did_save(lsp.DidSaveTextDocumentParams(at["text_document"]))
    await editor.until(lambda: editor.found == [UNKNOWN])
    shutil.rmtree(tmp_path / "workflows")
    (tmp_path / "teamai.yaml").unlink()
    await editor.until(lambda: not any(editor.client.diagnostics.values()))


async def test_an_ignored_file_is_no_part_of_the_team(start, tmp_path):
    commit(tmp_path, {".gitignore": "*.local.yaml\n", "agents/a.local.yaml": "name: ["})
    editor = await start()
    await editor.type("agents/a.local.yaml")
    await editor.type("agents/unsaved.local.yaml", "name: [")
    assert editor.found == []


async def test_a_new_file_of_a_team_in_an_ignored_folder_counts(start, tmp_path):
    commit(tmp_path, {".gitignore": "scratch/\n"})
    editor = await start(at=tmp_path / "scratch")
    await editor.type(SHIP, BROKEN[SHIP])
    assert editor.found == [UNKNOWN]


async def test_a_new_hidden_folder_is_noticed(start, tmp_path):
    editor = await start()
    await editor.type("teamai.yaml")
    write(tmp_path, {".notes/a.md": f"See http://{ADDRESS}/wiki.\n"})
    await editor.until(lambda: editor.found == [("internal-address", ".notes/a.md", ADDRESS)])


async def test_opening_a_file_reads_again_which_files_count(start, tmp_path):
    commit(tmp_path, {"teamai.yaml": TEAM})
    (tmp_path / ".github/notes").mkdir(parents=True)
    editor = await start(BROKEN)
    await editor.type("teamai.yaml")
    assert editor.found == [UNKNOWN]
    write(tmp_path, {".git/info/exclude": "workflows/\n", ".github/notes/a.md": f"See http://{ADDRESS}/wiki.\n"})
    await editor.type(".github/notes/a.md")
    assert editor.found == [("internal-address", ".github/notes/a.md", ADDRESS)]


async def test_opening_a_file_finds_a_team_that_has_appeared(start, tmp_path):
    editor = await start({"teamai.yaml": None, "notes.md": "Notes."})
    await editor.type("notes.md")
    write(tmp_path, {"teamai.yaml": TEAM, **BROKEN})
    await editor.type("teamai.yaml")
    assert editor.found == [UNKNOWN]


@pytest.mark.parametrize(
    ("choice", "is_chinese"),
    [
        ({}, False),
        ({"locale": "zh-cn"}, True),
        ({"arguments": ["--lang", "zh"]}, True),
        ({"settings": "language: zh\n"}, True),
        ({"settings": "language: zh\n", "arguments": ["--lang", "en"]}, False),
    ],
)
async def test_a_rule_is_also_told_in_chinese(start, choice, is_chinese):
    from teamlint.language import load

    options = dict(choice)
    editor = await start({**BROKEN, "teamai.yaml": TEAM + options.pop("settings", "")}, **options)
    await editor.type(SHIP)
    [found] = editor.diagnostics(SHIP)
    assert [text in found.message for text in load("zh").rules["unknown-scorer"]] == [is_chinese] * 2
    assert "`tidy`" in found.message
