"""A team that names each kind of thing in every place that can."""

import kit

SUITE = """\
schemaVersion: v1alpha1
name: speed
description: Compares two ways to ship.
repo: https://git.example.com/orchard/app.git
timeout: 2h
scorers: [tidy]
defaults: { tool: claude, model: deep, workflow: ship, role: builder }
arms:
  - name: base
  - { name: bare, team: { without: [skills/web/deploy] } }
"""
TASK = f"""\
schemaVersion: v1alpha1
title: Add a flag
prompt: Add a flag.
startingCommit: "{"a" * 40}"
successCriteria: The flag works.
covers: [skills/web/deploy/SKILL.md]
scorers: [tidy]
"""
SHIP = """\
schemaVersion: v1alpha1
name: ship  # as on disk
description: Gets a change out.
inputs: { size: deep | fast }
defaults: { model: deep, inputs: { size: deep } }
steps:
  - id: write
    prompt_file: prompts/web/ask.md
    agent: critic
    role: builder
    workspace: new
    scorers: { names: [tidy, "teamai:routing:web:deploy"] }
  - id: inner
    needs: [write]
    if: inputs.size == 'deep'
    workflow:
      steps:
        - { id: look, prompt: Look., model: "{{ inputs.size }}", scorers: ['tidy'] }
"""
HOOKS = """\
hooks:
  - id: guard
    description: Checks a deploy.
    event: Stop
    command: bash ~/.claude/skills/deploy/run.sh
    roles: [builder]
"""
CONFIG = """\
minimum-test-strength: { tidy: 1 }
exclude: [skills/web/deploy/data/]
overrides:
  - { paths: ["scorers/**/tidy.md", "agents/critic.*"], rules: { unknown-tool: "off" } }
"""
KEYS = ("knowledge", "skills", "agents", "models", "scorers", "prompts", "env", "docs")

FILES = {
    "teamai.yaml": kit.TEAM + "publicSkills: [deploy, web/deploy]\nsharing: { rules: { enforced: [web/style] } }\n",
    ".teamlint.yaml": CONFIG,
    ".gitignore": "skills/web/deploy/local.txt\n",
    ".gitattributes": "skills/web/deploy/data/*.txt -text\n",
    ".github/CODEOWNERS": "/skills/web/ @ana\nscorers/tidy.md @bo\n",
    "agents/lead.md": "---\nname: lead\ndescription: Leads.\ntools: Read, Agent(scout, critic)\n---\nLead.\n",
    "README.md": "See [deploys](skills/web/deploy/SKILL.md#steps) and [the rubric](./scorers/tidy.md).\n",
    "tags.yaml": "skills: { deploy: [ops] }\nrules: { web/style: [ops] }\n",
    kit.ROLES: kit.roles(builder=dict.fromkeys(KEYS, "web"), tester={"skills": "qa"}),
    kit.PROJECTS: kit.projects(shop={"skills": "web"}),
    kit.MEMBERS: "version: 1\ndefault: [tester]\nmembers:\n  ana: [builder, tester]\n",
    kit.ALIASES: kit.aliases(deep="claude: opus, codex: big", fast="claude: haiku, codex: small"),
    "models/web/aliases.yaml": kit.aliases(deep="claude: sonnet, codex: big"),
    "agents/critic.yaml": kit.agent("critic", "model: deep"),
    "agents/web/critic.yaml": kit.agent("critic", "tool_extras: { claude: { skills: [deploy] } }"),
    "agents/scout.md": "---\nname: scout\ndescription: Finds things.\nskills: smoke, deploy\n---\nLook around.\n",
    "skills/web/deploy/SKILL.md": kit.skill("deploy", "Run [it](run.sh).", "agent: critic"),
    "skills/web/deploy/run.sh": "echo deployed\n",
    "skills/web/deploy/data/hosts.txt": "one\n",
    "skills/qa/smoke/SKILL.md": kit.skill("smoke", "First [this](../deploy/SKILL.md)."),
    "rules/web/style.md": "---\nrelated: { REFERENCES: [skills/web/deploy, docs/web/guide] }\n---\nBe brief.\n",
    "docs/web/guide.md": "---\nrelated: { REFERENCES: rules/web/style }\n---\nRead on.\n",
    "scorers/tidy.md": kit.scorer("model: deep"),
    "scorers/web/tidy/SCORER.md": kit.scorer(),
    "calibration/thresholds.yaml": "version: 1\nscorers:\n  tidy: { min-cases: 1 }\n",
    "calibration/tidy/answers.yaml": "version: 1\ncases:\n  one: { label: bare, by: model }\n",
    "calibration/tidy/one/diff.patch": "+tidy\n",
    "prompts/web/ask.md": "Look it over.\n",
    "workflows/ship.yaml": SHIP,
    "workflows/nightly.yaml": kit.workflow(
        "nightly",
        "id: a, workflow: ship, with: { size: deep }",
        "id: b, needs: [a], workflow: teamai-score, timeout: 1h, with: { scorers: [tidy] }",
    ),
    "benchmarks/speed/SUITE.yaml": SUITE,
    "benchmarks/speed/tasks/flag.yaml": TASK,
    "hooks/hooks.yaml": HOOKS,
    "env/web/env.yaml": "variables:\n  - { key: REGION, value: north, projects: [shop] }\n",
}
