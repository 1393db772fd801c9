"""Completion, in files that are half typed."""

from lsprotocol import types as lsp

from kit import ALIASES, ROLES, agent, aliases, roles, scorer, skill, workflow

FILES = {
    ALIASES: aliases(strong="claude: opus", fast="claude: haiku"),
    ROLES: roles(dev={"skills": "web"}),
    "agents/critic.yaml": agent("critic"),
    "rules/web/style.md": "Keep lines short.",
    "scorers/tidy.md": scorer(),
    "scorers/2024.md": scorer(),
    "skills/web/release/SKILL.md": skill("release"),
    "workflows/ship.yaml": workflow("ship", "id: a, prompt: Go."),
}
NEW, TOP = "workflows/new.yaml", "schemaVersion: v1alpha1\nname: new\n"
STEP = f"{TOP}steps:\n  - id: a\n"
ITEMS = ["2024", "tidy"]

# The file, its text, some labels that are offered, and some that are not.
CASES = [
    (NEW, "‸", ["schemaVersion", "steps"], ["id"]),
    (NEW, f"{TOP}desc‸\nsteps: []\n", ["description"], ["name", "steps"]),
    (NEW, f"{STEP}    ag‸", ["agent", "scorers"], ["id", "steps"]),
    (NEW, f"{STEP}    ag‸\n    prompt: Go.\n".replace("\n", "\r\n"), ["agent"], ["id", "prompt"]),
    (NEW, f"{STEP}  - ‸", ["id"], ["steps"]),
    (NEW, f"{TOP}steps:\n- id: a\n  agent: ‸\n", ["critic"], ["tidy", "id"]),
    (NEW, f"{STEP}    scorers: [t‸", ITEMS, ["critic"]),
    (NEW, f"{STEP}    scorers: [tidy, ‸]\n", ["2024"], ["tidy"]),
    (NEW, f"{STEP}    scorers:\n      - ‸\n", ITEMS, []),
    (NEW, f"{STEP}    scorers: [\n      ‸\n    ]\n", ITEMS, []),
    (NEW, f"{STEP}    scorers: {{ names: ['‸\n    prompt: Go.\n", ITEMS, []),
    (NEW, f"{TOP}steps:\n  - {{ id: a, prompt: 检查😀, mo‸ }}\n", ["model"], ["id", "prompt"]),
    (NEW, f"{TOP}steps:\n  - {{ id: a, model: ‸", ["strong", "fast"], ["model"]),
    (NEW, f"{STEP}  - id: b\n    needs: [‸]\n", ["a"], ["b"]),
    (NEW, f"{STEP}    workflow:\n      steps:\n        - id: c\n          tool: ‸", ["claude"], []),
    (NEW, "inputs: [\n\tname: 'x\nsteps:\n- id: a\n  prompt: \"Go\n- id: b\n  agent: ‸\n]]", ["critic"], []),
    (NEW, f"{TOP}invoke: ‸", ["allow", "ask", "deny"], ["invoke"]),
    (NEW, f"{TOP}private: t‸", ["true", "false"], []),
    ("scorers/new.md", "---\nlabels:\n  - value: a\n    sc‸\n---\nJudge.\n", ["score"], ["value", "labels"]),
    ("scorers/new.md", "---\nisolation: ‸", ["verified", "best-effort"], []),
    ("scorers/new.md", "---\nmodel: ‸\n---\n", ["strong"], []),
    ("scorers/new.md", "---\nstages: [ci, ‸\n---\n", ["check", "protected"], ["ci"]),
    ("skills/web/new/SKILL.md", "---\nname: new\n‸\n---\n", ["description"], ["name"]),
    ("agents/new.yaml", "targets: [‸", ["claude", "codex"], []),
    (ALIASES, "aliases:\n  strong:\n    claude: opus\n    co‸", ["codex"], ["claude"]),
    (ROLES, "version: 1\nroles:\n  - id: dev\n    resources:\n      skills: [‸", ["web"], []),
    ("tags.yaml", "skills:\n  ‸", ["release"], []),
    ("tags.yaml", "rules:\n  ‸", ["web/style"], ["release"]),
    ("teamai.yaml", "sharing:\n  rules:\n    enforced: [‸", ["web/style"], []),
    ("models/web/aliases.yaml", "aliases:\n  fast: { claude: opus }\n  ‸", ["strong"], ["fast"]),
    ("agents/new.yaml", "name: ‸", ["new"], ["critic"]),
    ("skills/web/new/SKILL.md", "---\nname: ‸\n---\n", ["new"], ["release"]),
    (".teamlint.yaml", "rules:\n  unk‸", ["unknown-key"], []),
    (".teamlint.yaml", "rules:\n  unknown-key: ‸", ["off", "warn"], []),
]
NOWHERE = [
    (NEW, f"{STEP}    prompt: |\n      ag‸\n"),
    (NEW, f"{STEP}    # ag‸\n"),
    (NEW, f"{STEP}    prompt: Ask the ‸\n"),
    ("scorers/new.md", "---\nmodel: strong\n---\nmo‸"),
    ("docs/page.md", "---\n‸\n---\n"),
]


async def complete(editor, path, text):
    at = await editor.type(path, text)
    items = await editor.client.text_document_completion_async(lsp.CompletionParams(**at))
    return {item.label: item for item in items}


async def test_what_is_offered(start):
    editor = await start(FILES)
    for path, text, offered, withheld in CASES:
        labels = await complete(editor, path, text)
        assert [label for label in offered + withheld if label in labels] == offered, text
        editor.close(path)


async def test_nothing_is_offered_in_prose(start):
    editor = await start(FILES)
    for path, text in NOWHERE:
        assert await complete(editor, path, text) == {}, text


async def test_an_accepted_item_gives_valid_yaml(start):
    editor = await start(FILES)
    for typed, label, expected in [
        ("ag‸", "agent", "agent: "),
        ("ag‸x: critic", "agent", "agent: critic"),
        ("scorers: ti‸", "tidy", "scorers: [tidy]"),
        ("scorers: [‸]", "2024", 'scorers: ["2024"]'),
        ("scorers: ['2‸']", "2024", "scorers: ['2024']"),
        (
            "workflow: { steps: [{ prompt: 好😀, agent: c‸r }] }",
            "critic",
            "workflow: { steps: [{ prompt: 好😀, agent: critic }] }",
        ),
    ]:
        item = (await complete(editor, NEW, f"{STEP}    {typed}\n"))[label]
        assert editor.edited(editor.text(NEW), [item.text_edit]) == f"{STEP}    {expected}\n"


async def test_required_keys_come_first_and_say_what_they_are_for(start):
    items = await complete(await start(FILES), "scorers/new.md", "---\n‸\n---\n")
    assert sorted(items, key=lambda label: items[label].sort_text)[:2] == ["labels", "passingScore"]
    assert "answers that the judge may give" in items["labels"].documentation
