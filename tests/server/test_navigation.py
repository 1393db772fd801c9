"""Definitions and references."""

from lsprotocol import types as lsp

from kit import ALIASES, ROLES, agent, aliases, roles, scorer, workflow

SHIP = "workflows/web/ship.yaml"
FILES = {
    ROLES: roles(dev={"workflows": "web", "scorers": "web"}, ops={"scorers": "infra"}),
    ALIASES: "# 模型😀\r\n" + aliases(strong="claude: opus").replace("\n", "\r\n"),
    "agents/critic.yaml": "\ufeff" + agent("critic", "model: strong"),
    "scorers/web/tidy.md": scorer(),
    SHIP: workflow("ship", "id: a, prompt: 检查😀, agent: critic, model: strong, scorers: [tidy, gone]"),
}


async def test_a_name_leads_to_its_definition(start):
    editor = await start(FILES)
    for path, before, expected in [
        (SHIP, "critic", [("agents/critic.yaml", "critic")]),
        (SHIP, "strong", [(ALIASES, "strong")]),
        (SHIP, "tidy", [("scorers/web/tidy.md", "")]),
        (ROLES, "web", [(SHIP, "")]),
        (SHIP, "gone", []),
        (SHIP, "检查", []),
    ]:
        params = lsp.DefinitionParams(**await editor.point(path, before))
        assert editor.places(await editor.client.text_document_definition_async(params)) == expected


async def test_needs_leads_to_the_step_of_its_own_list(start):
    inner = "id: b, needs: [‸a], workflow: { steps: [{ id: a, prompt: Go. }] }"
    editor = await start()
    at = await editor.type(SHIP, workflow("ship", "id: a, prompt: Go.", inner))
    [found] = await editor.client.text_document_definition_async(lsp.DefinitionParams(**at))
    assert (editor.places([found]), found.range.start.line) == ([(SHIP, "a")], at["position"].line - 1)


async def test_references_include_unsaved_ones(start):
    editor = await start(FILES)

    async def references(path, before, with_definitions=False):
        params = lsp.ReferenceParams(lsp.ReferenceContext(with_definitions), **await editor.point(path, before))
        return editor.places(await editor.client.text_document_references_async(params))

    await editor.type("scorers/new.md", scorer("model: strong"))
    uses = [("agents/critic.yaml", "strong"), ("scorers/new.md", "strong"), (SHIP, "strong")]
    assert await references(ALIASES, "strong") == uses
    assert await references(SHIP, "strong", True) == sorted([*uses, (ALIASES, "strong")])
    assert await references("scorers/web/tidy.md", "---") == [(SHIP, "tidy")]
