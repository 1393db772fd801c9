"""The server runs nothing from a repo, shows none of its secrets, and outlives any text."""

import asyncio
import os
from random import Random

import pytest
from lsprotocol import types as lsp

from kit import ALIASES, TEAM, agent, aliases, commit, git, github_token, made_up, scorer, workflow, write
from robustness.every_kind import FILES
from robustness.mutations import mutated
from server.editor import CURSOR

PLUGIN = """
from pathlib import Path
from teamlint.plugin import Problem, Rule

Path(__file__).with_name("ran").touch()
print("loaded")
RULES = [Rule("any", "warn", "Any.", lambda repo: [Problem("teamai.yaml", "found", "Mend it.")])]
"""


def installed(folder):
    return {
        f"{folder}/acme_rules.py": PLUGIN,
        f"{folder}/acme-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1\n",
        f"{folder}/acme-1.dist-info/entry_points.txt": "[teamlint.rules]\nacme = acme_rules:RULES\n",
    }


@pytest.mark.parametrize(("folder", "rule"), [("elsewhere", "acme/any"), ("team/tools", "invalid-config")])
async def test_a_plugin_runs_unless_its_code_is_in_the_repo(start, tmp_path, folder, rule):
    write(tmp_path, installed(folder))
    env = {"PYTHONPATH": str(tmp_path / folder), "PYTHONDONTWRITEBYTECODE": "1"}
    editor = await start({".teamlint.yaml": "plugins: [acme]\n"}, at=tmp_path / "team", env=env)
    await editor.type("teamai.yaml")
    assert [each[0] for each in editor.found] == [rule]
    assert (tmp_path / folder / "ran").exists() == (folder == "elsewhere")
    said = "".join(each.message for each in editor.diagnostics(".teamlint.yaml"))
    assert ("its code is in this repo" in said) == (folder != "elsewhere")


async def test_no_program_of_the_git_config_runs(start, tmp_path):
    team = commit(tmp_path / "team", {"teamai.yaml": TEAM, ".gitattributes": "* filter=x diff=x\n"})
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "core.pager"):
        git(team, "config", key, f"touch {tmp_path}/ran #")
    editor = await start({"agents/a.yaml": "name: ["}, at=team)
    await editor.type("agents/a.yaml")
    assert (len(editor.found), (tmp_path / "ran").exists()) == (1, False)
    git(team, "status")
    assert (tmp_path / "ran").exists()


async def refused_or(request):
    [answer] = await asyncio.gather(request, return_exceptions=True)
    assert "Internal" not in str(answer)
    return str(answer)


async def everything_at(editor, at):
    client, context = editor.client, lsp.CodeActionContext([])
    whole = lsp.Range(lsp.Position(0, 0), lsp.Position(999, 0))
    return [
        await client.text_document_hover_async(lsp.HoverParams(**at)),
        await client.text_document_completion_async(lsp.CompletionParams(**at)),
        await client.text_document_definition_async(lsp.DefinitionParams(**at)),
        await client.text_document_references_async(lsp.ReferenceParams(lsp.ReferenceContext(True), **at)),
        await client.text_document_code_action_async(lsp.CodeActionParams(at["text_document"], whole, context)),
        await refused_or(client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**at))),
    ]


async def test_no_secret_is_shown(start, capfd):
    token, password = github_token(), made_up(20).lower()
    editor = await start(
        {
            ALIASES: aliases(strong=f"claude: {token}", **{f"x{password}": f"claude: {password}"}),
            "env/env.yaml": f"variables:\n  - key: DB_PASSWORD\n    value: x{password}\n",
            "agents/a.yaml": agent("a", f"model: strong\n{token}: 1"),
            "scorers/tidy.md": scorer(f"model: x{password}"),
            "workflows/w.yaml": workflow("w", f"id: {token}, prompt: Go., agent: a", "id: b, needs: [c], prompt: Go."),
        }
    )
    answers = []
    for path, before in [
        ("agents/a.yaml", "strong"),
        ("agents/a.yaml", token),
        ("scorers/tidy.md", f"x{password}"),
        ("workflows/w.yaml", "w\n"),
        ("workflows/w.yaml", "c]"),
    ]:
        answers += await everything_at(editor, await editor.point(path, before))
    # A message that pygls cannot read, which it would log whole.
    editor.client.protocol._send_data({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"x": token}})
    editor.client.protocol._send_data({"jsonrpc": token, "method": "exit"})
    await editor.type("teamai.yaml")
    client = editor.client
    shown = repr([answers, client.diagnostics, client.messages, client.log_messages, capfd.readouterr()])
    client.log_messages.clear()
    assert "leaked-credential" in shown
    assert "`[redacted]`" in answers[0].contents.value
    assert [item.label for item in answers[1]] == ["strong"]
    assert (token[4:] in shown, f"x{password}" in shown) == (False, False)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROUNDS", "1"))))
async def test_every_request_is_answered_in_any_half_typed_file(start, seed):
    random, editor = Random(seed), await start(FILES)
    answered = 0
    for path, whole in FILES.items():
        for text in (whole, mutated(random, whole), whole[: random.randrange(len(whole) + 1)]):
            cut = random.randrange(len(text) + 1)
            answers = await everything_at(editor, await editor.type(path, text[:cut] + CURSOR + text[cut:]))
            answered += any(answers[:-1])
        editor.close(path)
    assert answered > len(FILES)
    assert editor.client.messages == []
