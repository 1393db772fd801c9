"""A clean team with every kind of file: `fixtures/clean`, and the kinds that it lacks."""

from kit import PROJECT, scorer, workflow

_CLEAN = PROJECT / "fixtures" / "clean"
_HELPER = "---\nname: {}\ndescription: Plans a change before it is made.\n---\nList the steps, then the risks.\n"

FILES = {
    **{
        path.relative_to(_CLEAN).as_posix(): path.read_bytes().decode()
        for path in sorted(_CLEAN.rglob("*"))
        if path.is_file()
    },
    ".teamlint.yaml": "tools: [claude, codex]\nprofile: standard\nrules:\n  unknown-key: fail\n",
    "agents/planner.md": _HELPER.format("planner"),
    "agents/scout/AGENT.md": _HELPER.format("scout"),
    "claudemd/style.md": "Answer in the language of the question.\n",
    "culture.md": "---\ncompany:\n  name: Orchard\n---\nWe write things down.\n",
    "docs/onboarding.md": "# Onboarding\n\nStart with the shop's tour.\n",
    "hooks/guard/HOOK.yaml": "description: Guards the main branch.\nevent: PreToolUse\ncommand: make guard\n",
    "learnings/retries.md": "---\ntitle: Retries\n---\nBack off before a retry.\n",
    "manifest/members.yaml": "version: 1\nmembers:\n  sam: [ops]\ndefault: [dev]\n",
    "mcp/wiki/MCP.yaml": "transport: stdio\ncommand: wiki-mcp\nargs: [serve]\nenv:\n  WIKI_MODE: read\n",
    "models/models.yaml": (
        "version: 1\nprofiles:\n  - id: gateway\n    name: Team gateway\n    base_url: https://llm.example.com/api\n"
        "    api_key: ${API_KEY}\n    model_groups:\n      - { protocols: [anthropic], models: [big] }\n"
    ),
    "rules/naming/RULE.md": '---\npaths: ["src/**"]\n---\nName a thing for what it does.\n',
    "scorers/brief.md": scorer(prompt="Say whether the change is as small as it can be."),
    "skills/dev/migrate-db/check.sh": "#!/bin/sh\nmake migrate\n",
    "skills/dev/migrate-db/notes.md": "See [the check](check.sh).\n",
    "tags.yaml": "skills:\n  rollback: [release]\nrules:\n  commits: [git]\n",
    "teamwiki/evidence/code/shop/overview.md": "The shop has a cart and a till.\n",
    "tools/own.yaml": "schemaVersion: v1alpha1\nname: own\nextends: claude\nhome: { dir: .own, env: OWN }\n",
    "tools/spare/TOOL.yaml": "schemaVersion: v1alpha1\nname: spare\nextends: codex\nhome: { dir: .b, env: B }\n",
    "workflows/tidy/WORKFLOW.yaml": workflow(
        "tidy",
        "id: look, prompt: Find dead code., output: { count: number }",
        "id: cut, needs: [look], if: steps.look.outputs.count > 0, command: make tidy",
    ),
}
YAML = [path for path in FILES if path.endswith(".yaml")]
# teamai reads no key of the other pages' frontmatter that a team could get wrong.
FRONTMATTER = [
    path for path, text in FILES.items() if text.startswith("---") and not path.startswith(("culture", "learnings"))
]
PARSED = [*YAML, *FRONTMATTER]
# Text that teamai hands on byte for byte, or never opens.
COPIED = [
    "culture.md",
    "docs/onboarding.md",
    "learnings/retries.md",
    "scorers/README.md",
    "skills/dev/migrate-db/check.sh",
    "skills/dev/migrate-db/notes.md",
    "teamwiki/evidence/code/shop/overview.md",
]


def split(path):
    """A file's text before, in and after its YAML."""
    if path in YAML:
        return "", FILES[path], ""
    end = FILES[path].index("\n---\n") + 1
    return "---\n", FILES[path][4:end], FILES[path][end:]


def with_yaml(path, change):
    before, yaml, after = split(path)
    return before + change(yaml) + after
