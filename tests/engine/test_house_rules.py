"""House rules: what they find, how they are configured, and what a schema cannot do."""

import contextlib
import json
import os
import random
import re
import socket
from select import select

import pytest

from gate.pushing import Pair
from kit import PROJECT, TEAM, agent, aliases, git, github_token, lint_folder, run, scorer, skill, workflow, write
from teamlint import kinds
from teamlint.cli.output import FORMATS
from teamlint.syntax import schema_runner
from teamlint.syntax.schema import load_schema

CONFIG, SKILL, MCP, RULE = ".teamlint.yaml", "skills/a/SKILL.md", "mcp/mcp.yaml", "house/mine"
PAGE = (PROJECT / "docs/reference/configuration.md").read_text(encoding="utf-8")
DOCUMENTED = re.search(r"(?s)```yaml\n(house-rules:.*?)```", PAGE)[1]
OWNER = "{ required: [owner] }"


def entry(schema=OWNER, kind="skill", **others):
    keys = {"id": "mine", "kind": kind, "level": "fail", "message": "Follow the house style.", "schema": schema}
    return "  - " + "\n    ".join(f"{key}: {value}" for key, value in (keys | others).items() if value) + "\n"


def config(*arguments, **keys):
    return {CONFIG: "house-rules:\n" + entry(*arguments, **keys)}


def gaps(outcome):
    return [gap for gap in outcome.scope["notChecked"] if RULE in gap]


def server(name, command, *args):
    return f"  - {{ name: {name}, transport: stdio, command: {command}, args: {json.dumps(args)} }}\n"


UNOWNED = {**config(), SKILL: skill("a")}


def test_the_documented_owner_rule(lint):
    files = {
        SKILL: skill("a"),
        "skills/b/SKILL.md": skill("b", extra="metadata: { owner: ops }"),
        "skills/c/SKILL.md": skill("c", extra="metadata: { onwer: ops }"),
    }
    outcome = lint({CONFIG: DOCUMENTED, **files})
    assert outcome.brief == [
        ("warn", "house/skill-owner", SKILL, "name"),
        ("warn", "house/skill-owner", "skills/c/SKILL.md", "onwer"),
    ]
    assert outcome.findings[1].says == (
        "Every skill names its owner: `metadata` lacks the key `owner` "
        "Add `owner` under `metadata`, with the name of a team."
    )


def test_the_documented_pinning_rule(lint):
    pinned = server("a", "npx", "-y", "@acme/a@1.2.3") + server("b", "uvx", "b==0.4.1") + server("c", "node", "c.js")
    files = {CONFIG: DOCUMENTED, MCP: "servers:\n" + pinned + server("d", "npx", "-y", "@acme/d@latest")}
    files["mcp/e/MCP.yaml"] = "transport: stdio\ncommand: uvx\nargs: [e]\n"
    found = lint(files).of("house/pinned-mcp")
    assert [(each.path, each.json["line"], each.marked) for each in found] == [
        ("mcp/e/MCP.yaml", 3, "args"),
        (MCP, 5, "args"),
    ]


FRONT = "---\ntitle: A\n---\nText.\n"
RESOURCES = {
    "skill": (SKILL, skill("a")),
    "rule": ("rules/a.md", FRONT),
    "claudemd": ("claudemd/a.md", FRONT),
    "agent": ("agents/a.yaml", agent("a")),
    "env": ("env/env.yaml", "variables: [{ key: A, value: b }]\n"),
    "secret": ("env/secrets.yaml", "secrets: [{ key: A }]\n"),
    "hook": ("hooks/hooks.yaml", "hooks: [{ id: a, event: Stop, command: make }]\n"),
    "mcp": (MCP, "servers:\n" + server("a", "a")),
    "profile": ("models/models.yaml", "profiles: [{ id: a }]\n"),
    "alias": ("models/aliases.yaml", aliases(deep="claude: opus")),
    "workflow": ("workflows/a.yaml", workflow("a", "id: a, command: make")),
    "scorer": ("scorers/a.md", scorer()),
    "driver": ("drivers/a.yaml", "name: a\n"),
    "runtime": ("runtimes/a.yaml", "protocol: 1\n"),
    "sandbox": ("sandboxes/a.yaml", "provider: docker\n"),
    "benchmark": ("benchmarks/a/SUITE.yaml", "name: a\n"),
    "prompt": ("prompts/ops/a.md", FRONT),
    "doc": ("docs/a.md", FRONT),
    "wiki": ("teamwiki/evidence/code/a.md", FRONT),
    "learning": ("learnings/a.md", FRONT),
}


def test_the_config_takes_every_kind():
    listed = load_schema("teamlint")["properties"]["house-rules"]["items"]["properties"]["kind"]["enum"]
    assert listed == [kind.id for kind in kinds.KINDS] == list(RESOURCES)


@pytest.mark.parametrize("kind", RESOURCES)
def test_each_kind_is_checked_alone(lint, kind):
    outcome = lint({**dict(RESOURCES.values()), "docs/a.png": b"\x89PNG\0\0\0", **config("{ maxProperties: 0 }", kind)})
    assert ([found.path for found in outcome.of(RULE)], gaps(outcome)) == ([RESOURCES[kind][0]], [])


@pytest.mark.parametrize(
    ("schema", "value", "marked", "says"),
    [
        ("{ type: string }", "1", "1", "`v` must be text"),
        ("{ enum: [a, 2] }", "b", "b", "`v` must be `a` or `2`"),
        ("{ const: true }", "b", "b", "`v` must be `true`"),
        (r"{ pattern: '^\d+$' }", "b", "b", r"`v` must match `^\d+$`"),
        ("{ format: email }", "b", "b", "`v` must have the format `email`"),
        ("{ maximum: 3 }", "4", "4", "`v` must be 3 or less"),
        ("{ exclusiveMinimum: 4 }", "4", "4", "`v` must be more than 4"),
        ("{ multipleOf: 3 }", "4", "4", "`v` must be a multiple of 3"),
        ("{ maxLength: 1 }", "bb", "bb", "`v` must have at most 1 character"),
        ("{ minItems: 2 }", "[b]", "v", "`v` must have at least 2 items"),
        ("{ uniqueItems: true }", "[b, b]", "v", "`v` cannot hold an item twice"),
        ("{ items: { not: { const: Bash } } }", "[Read, Bash]", "Bash", "`v[1]` has a form that the schema forbids"),
        ("false", "b", "b", "`v` is not allowed"),
        ("{ additionalProperties: false }", "{ k: 1 }", "k", "`v` cannot have the key `k`"),
        ("{ unevaluatedProperties: false }", "{ k: 1 }", "k", "`v` cannot have the key `k`"),
        ("{ unevaluatedItems: false }", "[b]", "v", "`v` breaks the schema's `unevaluatedItems`"),
        ("{ propertyNames: { maxLength: 1 } }", "{ kk: 1 }", "kk", "`v` cannot have the key `kk`"),
        ("{ anyOf: [{ type: array }, { const: a }] }", "b", "b", "(`v` must be a list; `v` must be `a`)"),
        ("{ oneOf: [{ type: string }, { const: b }] }", "b", "b", "`v` must fit exactly one of the schema's choices"),
        ("{ $ref: '#' }", "{ v: { v: [] } }", "v", "`v.v.v` must be a mapping"),
    ],
)
def test_a_finding_marks_the_value_and_says_what_is_wrong(lint, schema, value, marked, says):
    files = config(f"{{ type: object, properties: {{ v: {schema} }} }}", "doc")
    found = lint({**files, "docs/a.md": f"---\nv: {value}\n---\nText.\n"}).only
    assert (found.rule, found.marked) == (RULE, marked)
    assert found.json["message"].startswith("Follow the house style: ")
    assert says in found.json["message"]


def test_a_date_and_an_unquoted_glob_are_seen_as_written(lint):
    schema = "{ properties: { reviewed: { type: string, format: date }, paths: { const: '**/*.ts' } } }"
    text = "---\nreviewed: 2026-01-05\npaths: **/*.ts\n---\nText.\n"
    assert lint({**config(schema, "rule"), "rules/a.md": text}).of(RULE) == []
    assert len(lint({**config(schema, "rule"), "rules/a.md": text.replace("ts", "js")}).of(RULE)) == 1


def test_no_frontmatter_is_an_empty_mapping(lint):
    assert lint({**config(kind="rule"), "rules/a.md": "Text.\n"}).brief == [("fail", RULE, "rules/a.md", None)]


@pytest.mark.parametrize("kind", ["skill", "rule", "doc", "agent", "mcp", "alias"])
def test_a_file_that_does_not_parse_is_in_the_scope_on_every_run(tmp_path, kind):
    path = RESOURCES[kind][0]
    write(tmp_path, {"teamai.yaml": TEAM, **config(kind=kind), path: "---\na: [\n---\n"})
    for outcome in (lint_folder(tmp_path), lint_folder(tmp_path)):
        assert (outcome.of(RULE), gaps(outcome)) == ([], [f"{RULE} in {path}, which could not be parsed"])


def test_paths(lint):
    files = {SKILL: skill("a"), "skills/b/SKILL.md": skill("b")}
    assert lint({**files, **config(paths="[skills/b/]")}).only.path == "skills/b/SKILL.md"
    assert gaps(lint({**files, **config(paths="[skils/]")})) == [f"{RULE}, whose paths match no skill"]


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_prints_a_private_value(tmp_path, format):
    texts = "{ additionalProperties: { anyOf: [{ const: x }, { maxLength: 1 }] } }"
    rules = entry("{ properties: { value: { pattern: ^x } }, propertyNames: { enum: [key, value] } }", "env")
    rules += entry(
        f"{{ properties: {{ headers: {texts}, env: {texts} }} }}", "mcp", id="other", message=f"Ask {github_token()}"
    )
    files = {
        CONFIG: "house-rules:\n" + rules,
        "env/env.yaml": "variables:\n  - { key: A, value: plum }\n  - { key: B, value: x,pear }\n",
        MCP: "servers:\n  - { name: a, transport: http, url: 'https://example.com', headers: { X-Id: quince } }\n",
    }
    done = run("--format", format, "-v", cwd=write(tmp_path, {"teamai.yaml": TEAM, **files}))
    assert (done.returncode, RULE in done.stdout, "house/other" in done.stdout) == (1, True, True)
    assert not re.search(f"plum|pear|quince|{github_token()[4:]}", done.stdout)


def test_sarif_describes_the_rule(tmp_path):
    files = {**config(level="warn", message="Name an [owner](x)"), SKILL: skill("a")}
    files[CONFIG] += f"rules: {{ {RULE}: fail }}\n"
    done = run("--format", "sarif", cwd=write(tmp_path, {"teamai.yaml": TEAM, **files}))
    (rule,) = json.loads(done.stdout)["runs"][0]["tool"]["driver"]["rules"]
    assert (rule["id"], rule["defaultConfiguration"]["level"]) == (RULE, "warning")
    assert (rule["shortDescription"]["text"], rule["help"]["markdown"]) == (
        "Name an [owner](x)",
        r"Name an \[owner\]\(x\)",
    )


def test_flags_levels_and_comments(lint):
    assert lint(UNOWNED, "--select", RULE).only.rule == RULE
    assert lint(UNOWNED, "--ignore", RULE).brief == lint(UNOWNED, "--select", "leaks").brief == []
    assert lint({**UNOWNED, CONFIG: UNOWNED[CONFIG] + f"rules: {{ {RULE}: warn }}\n"}).only.level == "warn"
    override = f"overrides: [{{ paths: [skills/a/], rules: {{ {RULE}: off }} }}]\n"
    assert lint({**UNOWNED, CONFIG: UNOWNED[CONFIG] + override}).brief == []
    comment = f"<!-- teamlint: ignore-file[{RULE}] -->"
    assert lint({**UNOWNED, SKILL: skill("a", comment)}).brief == []
    assert lint({**UNOWNED, SKILL: skill("a", comment, "owner: ops")}).only.rule == "unused-ignore"


def test_a_baseline_accepts_only_what_it_holds(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, **UNOWNED})
    run("check", "--update-baseline", cwd=tmp_path)
    assert lint_folder(write(tmp_path, {"skills/b/SKILL.md": skill("b")})).only.path == "skills/b/SKILL.md"


def test_the_cache_follows_the_file_and_the_schema(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, **config(), SKILL: skill("a", extra="owner: ops")})
    assert lint_folder(tmp_path).brief == lint_folder(tmp_path).brief == []
    assert lint_folder(write(tmp_path, config("{ required: [team] }"))).only.rule == RULE
    write(tmp_path, UNOWNED)
    assert lint_folder(tmp_path).only.rule == lint_folder(tmp_path).only.rule == RULE


def test_under_config_from_a_branch_neither_drops_nor_adds_a_rule(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, **config()})
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(tmp_path, *command)
    loosened = config("{ type: object }")[CONFIG] + "banned-models: [o3]\n"
    outcome = lint_folder(
        write(tmp_path, {CONFIG: loosened, SKILL: skill("a", extra="model: o3")}), "--config-from", "main"
    )
    assert (outcome.only.rule, gaps(outcome)) == (RULE, [f"{RULE} as only this branch's config has it"])
    assert "the ban on o3, which only this branch's config has" in outcome.scope["notChecked"]


@pytest.mark.parametrize("before", [{}, config(kind="skills")])
def test_flags_may_name_a_rule_that_the_base_lacks(tmp_path, before):
    write(tmp_path, {"teamai.yaml": TEAM, **before})
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(tmp_path, *command)
    assert lint_folder(write(tmp_path, UNOWNED), "--base", "main", "--select", RULE).only.rule == RULE


def test_selecting_a_rule_that_cannot_run_is_no_pass(tmp_path):
    done = run("--select", RULE, cwd=write(tmp_path, {"teamai.yaml": TEAM, **config(kind="skills")}))
    assert (done.returncode, "has a mistake" in done.stderr) == (2, True)


@pytest.mark.parametrize("side", ["client", "server"])
def test_the_push_gate(tmp_path, monkeypatch, side):
    monkeypatch.setenv("HOME", str(tmp_path))
    pair = Pair(tmp_path, {"teamai.yaml": TEAM, CONFIG: config()[CONFIG] + "banned-models: [o3]\n"}).guard(side)
    pair.commit({SKILL: skill("a", extra="model: o3")})
    said = pair.refused()
    assert (f"fail[{RULE}]" in said, "fail[banned-model]" in said) == (True, True)
    pair.commit({SKILL: skill("a", extra="owner: ops")})
    pair.push()


@pytest.mark.parametrize(
    ("keys", "marked", "says"),
    [
        ({"kind": "skills"}, "skills", "Did you mean `skill`?"),
        ({"level": "error"}, "error", "`fail`, `warn` or `info`"),
        ({"message": ""}, "id", "lacks the required key `message`"),
        ({"path": "[skills/b/]"}, "path", "Did you mean `paths`?"),
        ({"paths": "skills/b/"}, "skills/b/", "Write it as a list"),
        ({"paths": "['!']"}, "'!'", "is not a pattern"),
        ({"schema": "owner.json"}, "owner.json", "Write the schema itself here"),
        ({"schema": "{}"}, "{}", "not empty"),
        ({"schema": "{ requird: [owner] }"}, "requird", "Did you mean `required`?"),
        ({"schema": "{ owner: { type: string } }"}, "owner", "belongs under `properties`"),
        ({"schema": "{ dependencies: { a: [b] } }"}, "dependencies", "`dependentRequired`"),
        ({"schema": "{ required: owner }"}, "owner", "`required` must be a list"),
        ({"schema": "{ properties: { a: string } }"}, "string", "`properties.a` must be"),
        ({"schema": "{ properties: { a: { required: true } } }"}, "true", "must be a list"),
        ({"schema": "{ type: text }"}, "text", "`string`"),
        ({"schema": "{ format: mail }"}, "mail", "there is no format `mail`"),
        ({"schema": "{ pattern: '(' }"}, "'('", "not a regular expression"),
        ({"schema": "{ pattern: '^(?!x)' }"}, "'^(?!x)'", "cannot look ahead"),
        ({"schema": "{ patternProperties: { '(?=x)': {} } }"}, "'(?=x)'", "cannot look ahead"),
        ({"schema": "{ $ref: '#/$defs/onwer', $defs: { owner: {} } }"}, "'#/$defs/onwer'", "`#/$defs/owner`?"),
        ({"schema": "\n      $ref: #/$defs/a"}, "$ref", "Put it in quotes"),
    ],
)
def test_a_mistake_is_one_finding_and_stops_only_its_rule(lint, keys, marked, says):
    text = "house-rules:\n" + entry(**keys) + entry(id="other") + f"rules: {{ {RULE}: warn }}\n"
    outcome = lint({CONFIG: text, SKILL: skill("a")})
    assert outcome.brief == [("fail", "invalid-config", CONFIG, marked), ("fail", "house/other", SKILL, "name")]
    assert says in outcome.findings[0].says
    assert gaps(outcome) == [f"{RULE}, whose entry in the config has a mistake"]


@pytest.mark.parametrize("rules", [entry() + entry(), entry(id="My Rule"), entry(id="7"), "  - mine\n", "  mine: {}\n"])
def test_a_bad_or_repeated_id(lint, rules):
    assert lint({CONFIG: "house-rules:\n" + rules}).only.rule == "invalid-config"


def test_a_schema_may_be_shared_and_may_come_from_a_file(lint):
    schema = "&shared { $schema: 'http://json-schema.org/draft-07/schema#', $id: 'https://example.com/owner.json', "
    schema += "x-note: ours, $ref: '#/definitions/a', definitions: { a: { required: [owner] } } }"
    files = {CONFIG: "house-rules:\n" + entry(schema) + entry("*shared", "rule", id="other"), "rules/a.md": FRONT}
    assert [found.rule for found in lint({**files, SKILL: skill("a")}).findings] == ["house/other", RULE]


@pytest.fixture(params=["http", "file"])
def outside(request, tmp_path):
    """The address of a schema, and whether anything has tried to read it."""
    if request.param == "file":
        file = write(tmp_path, {"schema.json": '{"required": ["owner"]}'}) / "schema.json"
        os.utime(file, (0, 1))
        if file.read_bytes() and not file.stat().st_atime:
            pytest.skip("this file system does not record reads")
        os.utime(file, (0, 1))
        yield file.as_uri(), lambda: file.stat().st_atime > 0
        return
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/s.json", lambda: bool(select([listener], [], [], 0)[0])


@pytest.mark.parametrize(
    ("schema", "is_refused"),
    [
        ("{ $ref: 'URL' }", True),
        ("{ $schema: 'URL' }", True),
        ("{ $dynamicRef: 'URL' }", True),
        ("{ $id: 'URL', $ref: schema.json }", True),
        ("{ properties: { name: { $id: 'URL', $ref: '#' } } }", True),
        ("{ $ref: '#/x-hidden', x-hidden: { $ref: 'URL' } }", True),
        ("{ $id: 'URL', $ref: '#/$defs/a', $defs: { a: {} } }", False),
    ],
)
def test_a_schema_reads_nothing_outside(lint, outside, schema, is_refused):
    url, was_read = outside
    outcome = lint({**config(schema.replace("URL", url)), SKILL: skill("a")})
    assert ([found.rule for found in outcome.findings], was_read()) == (["invalid-config"] * is_refused, False)


def test_nor_does_the_validator_by_itself(outside):
    url, was_read = outside
    assert (bool(schema_runner.SchemaRunner().why_invalid({"$ref": url})), was_read()) == (True, False)


def test_the_validator_imports_nothing_from_the_repo(tmp_path):
    planted = dict.fromkeys(("jsonschema_rs.py", "faulthandler.py", "resource.py"), "open('ran', 'w')\n")
    with contextlib.chdir(write(tmp_path, {"teamai.yaml": TEAM, **UNOWNED, **planted})):
        assert (lint_folder(tmp_path).only.rule, (tmp_path / "ran").exists()) == (RULE, False)


def test_a_backtracking_pattern_gives_its_verdict(lint):
    files = config("{ properties: { v: { pattern: '^(a+)+$' } } }", "doc")
    assert lint({**files, "docs/a.md": f"---\nv: {'a' * 5000}!\n---\n"}).only.rule == RULE


def test_references_in_a_circle_give_a_verdict(lint):
    circle = "{ $ref: '#/$defs/a', $defs: { a: { $ref: '#/$defs/b' }, b: { $ref: '#/$defs/a', required: [owner] } } }"
    assert lint({**config(circle), SKILL: skill("a")}).only.rule == RULE


def doubling(levels):
    defs = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return json.dumps({"$ref": "#/$defs/d0", "$defs": {**defs, f"d{levels}": {"required": ["owner"]}}})


@pytest.mark.parametrize(
    "schema", [doubling(60), "{ properties: { v: { pattern: '[ab]*a([ab]{100}){100}c' } } }"], ids=["refs", "pattern"]
)
def test_a_schema_without_end_is_stopped_and_fails(lint, monkeypatch, schema):
    monkeypatch.setattr(schema_runner, "MAX_SECONDS", 3)
    text = "".join(random.Random(0).choices("ab", k=1_000_000))
    outcome = lint({**config(schema, "doc", level="info"), "docs/a.md": f"---\nv: {text}\n---\n"})
    assert (outcome.status, outcome.only.rule, gaps(outcome)) == (1, "limit-exceeded", [f"{RULE}, which was stopped"])


def test_a_config_without_these_keys_imports_none_of_this(tmp_path):
    def imported(text):
        write(tmp_path, {"teamai.yaml": TEAM, CONFIG: text, SKILL: skill("a")})
        log = run(cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return set(re.findall(r"teamlint\.\w+\.(house|banned_models|contents|schema_runner)\b", log))

    assert imported("tools: [claude]\n") == set()
    assert len(imported(config()[CONFIG] + "banned-models: [o3]\n")) == 4


def test_teamlint_rules_adds_those_of_the_team(tmp_path):
    outside = run("rules", cwd=tmp_path)
    write(tmp_path, {"teamai.yaml": TEAM, **config(paths="[skills/a/]", help="Ask ops.", message='"Own\\e[2J it"')})
    listing = run("rules", cwd=tmp_path).stdout
    assert (outside.returncode, outside.stderr, listing.startswith(outside.stdout)) == (0, "", True)
    assert listing.removeprefix(outside.stdout).split() == [RULE, "fail", r"Own\x1b[2J", "it"]
    page = run("rules", RULE, cwd=tmp_path).stdout
    assert all(part in page for part in ("Each skill in `skills/a/`", '"required"', "Ask ops."))
    (described,) = json.loads(run("rules", RULE, "--json", cwd=tmp_path).stdout)["rules"]
    assert described == json.loads(run("rules", "--json", cwd=tmp_path).stdout)["rules"][-1]
    assert described["documentation"] in page


@pytest.mark.parametrize("text", [config(kind="skills")[CONFIG], "house-rules: [\n", "plugins: [absent]\n"])
def test_teamlint_rules_says_when_some_did_not_load(tmp_path, text):
    done = run("rules", "--json", cwd=write(tmp_path, {"teamai.yaml": TEAM, CONFIG: text}))
    assert (done.returncode, "did not load" in done.stderr, RULE in done.stdout) == (0, True, False)
