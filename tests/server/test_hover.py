"""The hover says who receives an item, and its model on each tool."""

import cmarkgfm
import pytest
from lsprotocol import types as lsp

from kit import ALIASES, ROLES, agent, aliases, roles, scorer, skill, workflow

SHIP, CRITIC = "workflows/ship.yaml", "agents/critic.yaml"
FILES = {
    ".teamlint.yaml": "tools: [claude, codex]\n",
    ROLES: roles(dev={"models": "web", "scorers": "web", "skills": "web"}, ops={}),
    ALIASES: aliases(strong="claude: opus, codex: { model: gpt-5.5, effort: high }"),
    "models/web/aliases.yaml": aliases(strong="claude: sonnet"),
    CRITIC: agent("critic", "model: strong"),
    "scorers/web/tidy.md": scorer("model: haiku"),
    "skills/web/release/SKILL.md": skill("release"),
    SHIP: workflow(
        "ship", "id: a, prompt: Go., agent: critic, scorers: [tidy]", "id: b, needs: [a], prompt: Go., model: haiku"
    ),
}


async def hover(editor, path, before):
    found = await editor.client.text_document_hover_async(lsp.HoverParams(**await editor.point(path, before)))
    return found and found.contents.value


async def test_an_agent_has_a_table_for_each_group_of_members(start):
    editor = await start(FILES)
    shown = await hover(editor, SHIP, "critic")
    assert shown == (
        "**agent** `critic` in `agents/critic.yaml`\n\n"
        "Received by every member.\n\n"
        "For `no role or project` and `role ops`:\n\n"
        "| Tool | Model | Decided by |\n| --- | --- | --- |\n"
        "| `claude` | `opus` | alias `strong` in `models/aliases.yaml` |\n"
        "| `codex` | `gpt-5.5` (`high`) | alias `strong` in `models/aliases.yaml` |\n\n"
        "For `role dev`:\n\n"
        "| Tool | Model | Decided by |\n| --- | --- | --- |\n"
        "| `claude` | `sonnet` | alias `strong` in `models/web/aliases.yaml` |\n"
        "| `codex` | tool default | alias `strong` in `models/web/aliases.yaml` |"
    )
    assert await hover(editor, CRITIC, "strong") == shown
    await editor.type(ALIASES, aliases(strong="claude: haiku"))
    assert "| `claude` | `haiku` |" in await hover(editor, SHIP, "critic")


async def test_what_each_place_shows(start):
    editor = await start(FILES)
    for path, before, *expected in [
        (
            SHIP,
            "tidy",
            "**scorer** `tidy` in `scorers/web/tidy.md`",
            "and `role dev`.",
            "`haiku` | model name as written",
        ),
        ("scorers/web/tidy.md", "---", "**scorer** `tidy`"),
        (SHIP, "ship", "| `a` | `claude` | `opus` | its agent: alias", "| `b` | `claude` and `codex` | `haiku` |"),
        (ALIASES, "strong", "Withheld from `role dev`: replaced by", "| `codex` | `gpt-5.5` (`high`) |"),
        ("skills/web/release/SKILL.md", "release", "**skill** `release`", "`role dev`"),
        (ROLES, "dev", "**role** `dev`", "Receives 1 skill, 1 agent, 1 alias, 1 workflow and 1 scorer."),
        (ROLES, "web], scorers", "**namespace** `web` in `models/web`", "Read by `role dev`."),
        ("scorers/web/tidy.md", "passingScore", "`passingScore`: A label passes when"),
    ]:
        shown = await hover(editor, path, before)
        assert [each for each in expected if each not in shown] == [], shown
    for before in ("haiku", "b, needs"):
        shown = await hover(editor, SHIP, before)
        assert ("| `b` |" in shown, "| `a` |" in shown) == (True, False)
    assert await hover(editor, SHIP, "change out") is None


@pytest.mark.parametrize(
    ("broken", "expected"),
    [
        ({CRITIC: "name: ["}, "Received by nobody.\n\nWithheld from every member: the file is invalid."),
        ({ROLES: "roles: ["}, "Who receives what is unknown, since `manifest/roles.yaml` is invalid."),
        ({"teamai.yaml": "team: ["}, "Pull delivers nothing: `teamai.yaml` is invalid"),
    ],
)
async def test_a_broken_file_is_not_shown_as_received(start, broken, expected):
    assert expected in await hover(await start(FILES | broken), SHIP, "critic")


async def test_text_of_the_repo_stays_text(start):
    model = "![x](https://example.com/a.png)|`<b>*y*\\u202e"
    editor = await start(FILES | {"models/web/aliases.yaml": aliases(strong=f'claude: "{model}"')})
    html = cmarkgfm.github_flavored_markdown_to_html(await hover(editor, SHIP, "critic"))
    assert "<code>![x](https://example.com/a.png)</code>|<code>`&lt;b&gt;*y*\\u202e</code>" in html
    assert html.count("<td>") == 12
