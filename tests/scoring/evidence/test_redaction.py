import json
from concurrent.futures import ThreadPoolExecutor
from html import escape
from urllib.parse import quote, quote_plus
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kit import github_token, made_up, write
from scoring.kits.transcripts import assistant, bash, lines, tool, user
from teamlint.leaks.scan import find_leaks
from teamlint.scoring.redaction import Redactor, redact_value, redactor
from teamlint.scoring.setup import open_setup

TOKEN = github_token()
BEGIN, END = (f"-----{word} RSA PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
X = "x" * 40  # the linter takes it for a placeholder
SHAPES = {
    "pem": [f"{BEGIN}\nshort\n{END}"],
    "anthropic": [f"sk-ant-{X}"],
    "openai": [f"sk-{X}", f"sk-proj-{X}"],
    "gh_pat": [f"github_pat_{X}", f"github_pat_{made_up(40)}"],
    "gh_tok": [f"gh{kind}_{X}" for kind in "pousr"] + [TOKEN],
    "aws": ["AKIA" + "X" * 16, "ASIA" + "0" * 16],
    "slack": [f"xoxb-{X}"],
    "slackhook": [f"https://hooks.slack.com/services/{X}"],
    "google": ["AIza" + X[:35]],
    "gcp_oauth": [f"ya29.{X}"],
    "stripe": [f"sk_live_{X}", f"rk_test_{X}"],
    "jwt": [f"eyJ{X}.{X}.{X}"],
    "sendgrid": [f"SG.{X}.{X}"],
    "provider": [f"{prefix}{X}" for prefix in ("glpat-", "xai-", "npm_", "hf_", "sk-or-v1-")] + ["LTAI" + made_up(20)],
}


def key_lines(seed, count=12):
    return [made_up(64, seed * 100 + line) for line in range(count)]


def pem(body):
    return "\n".join([BEGIN, *body, END, ""])


@pytest.fixture
def redact(machine):
    return redactor(None)


def test_every_shape_of_the_protocol_gets_its_tag(redact):
    for tag, secrets in SHAPES.items():
        for secret in secrets:
            assert redact(f"saw {secret} there") == f"saw <REDACTED:{tag}> there"
    assert find_leaks(f"saw sk-ant-{X} there") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"client_secret = '{X}'", "client_secret = '<REDACTED:kv>'"),
        (f'{{\\"apiKey\\": \\"{X}\\"}}', '{\\"apiKey\\": \\"<REDACTED:kv>\\"}'),
        (f"密码：{made_up(12)}", "密码：<REDACTED:kv>"),
        (f"Authorization: Bearer {X}1", "Authorization: Bearer <REDACTED:authz>"),
        ("postgres://app:" + "example@db/x", "postgres://app:<REDACTED:conn>@db/x"),
        (f"GITHUB_TOKEN={TOKEN}", "GITHUB_TOKEN=<REDACTED:gh_tok>"),
        (f"<REDACTED:{TOKEN}>", "<REDACTED:<REDACTED:gh_tok>>"),
        ("\n".join([*key_lines(1, 2), END, "done"]), "<REDACTED:pem>\ndone"),
        (f"token = {X}(line2)", "token = <REDACTED:kv>(line2)"),
        (f"token = self.{made_up(20)}", "token = <REDACTED:kv>"),
        ("token = 'self.lexer.next_token'", "token = '<REDACTED:kv>'"),
        ("password=correct.horse.battery", "password=<REDACTED:kv>"),
        (f"SECRET_KEY={X}", "SECRET_KEY=<REDACTED:kv>"),
        (json.dumps(json.dumps(f'"token": "{X}"')), json.dumps(json.dumps('"token": "<REDACTED:kv>"'))),
        (f"\x1b[1m{TOKEN}\x1b[0m.", "\x1b[1m<REDACTED:gh_tok>\x1b[0m."),
        (json.dumps(f"a \x1b[31m\x1b[K{TOKEN[:4]}\x1b[m{TOKEN[4:]} b"), r'"a \u001b[31m\u001b[K<REDACTED:gh_tok> b"'),
    ],
    ids=range(16),
)
def test_only_the_secret_goes_and_a_second_pass_changes_nothing(redact, text, expected):
    assert redact(text) == expected
    assert redact(expected) == expected


def test_ordinary_text_stays(redact):
    text = "A bearer authentication-scheme; token: short; task-list-of-many-long-words; http://example.com:80/a@b"
    assert redact(text) == text


def test_code_that_fetches_a_secret_stays(redact):
    code = (
        "token = self.lexer.next_token\npassword = request.form.get('password')\napi_key = settings.OPENAI_API_KEY\n"
        "secret = get_secret_from_vault(name)\nconst c = { apiKey: process.env.OPENAI_API_KEY };\n"
    )
    assert redact(code) == redact(code, "a.py") == code


def test_the_linter_accepts_a_marker_but_not_a_secret_beside_it():
    for text in ("token = @()", "password = @[0]", 'password = "@\\n"', "password=@:@", "password = @(settings)!"):
        assert find_leaks(text.replace("@", "<REDACTED:kv>"), "diff.patch") == []
    assert len(find_leaks(f"password = <REDACTED:kv>{made_up(20)}", "diff.patch")) == 1


def test_a_known_value_is_found_in_any_escape():
    value = f'{made_up(6)} /&<"\\é😀%\n{made_up(6, 1)}'
    once = json.dumps(value)[1:-1]
    spellings = [
        *(value, value.replace("\n", "\r\n"), escape(value), quote(value), quote(value, safe=""), quote_plus(value)),
        *(once, json.dumps(once)[1:-1], once.replace("/", "\\/").replace("&", "\\u0026")),
    ]
    redact = Redactor({value: "ODD", "4711": "PIN", "a%25&amp;b": "RAW"})
    assert {redact(f"({each})") for each in spellings} == {"(<REDACTED:ODD>)"}
    assert redact(r"a\n4711\n pin%3D4711 n4711 a%25&amp;b") == (
        r"a\n<REDACTED:PIN>\n pin%3D<REDACTED:PIN> n4711 <REDACTED:RAW>"
    )


@given(st.text('a1 \\"/%&\n\té', min_size=8, max_size=30), st.integers(0, 3))
def test_no_layer_of_json_hides_a_known_value(value, layers):
    text = value = f"Z{value}Z"
    for _ in range(layers):
        text = json.dumps(text)[1:-1]
    assert Redactor({value: "ODD"})(text) == "<REDACTED:ODD>"


def test_values_of_the_environment(machine, monkeypatch):
    long, odd = made_up(24), f'p"a ss&{made_up(6, 2)}'
    values = {"MY_KEY": long[:10], "GH_PAT": long, "DB_PASSWORD": odd, "A_TOKEN": "short", "PATTERN": "not-a-secret"}
    for name, value in (values | {"KEY_FILE": str(machine.team)}).items():
        monkeypatch.setenv(name, value)
    redact = redactor(None)
    assert redact(f"{long} a{long[:10]}b") == "<REDACTED:GH_PAT> a<REDACTED:MY_KEY>b"
    assert redact(f"{json.dumps(odd)} {quote(odd, safe='')}") == '"<REDACTED:DB_PASSWORD>" <REDACTED:DB_PASSWORD>'
    assert redact(stays := f"short not-a-secret {machine.team}") == stays
    assert redact(url := "db://me:<REDACTED:OTHER_NAME>@host") == url


ORDINARY = (
    "JIRA_PROJECT_KEY=checkout SONAR_PROJECT_KEY=shop-frontend CACHE_KEY=node-modules-v2 FEATURE_FLAG_KEY=new_checkout "
    "SSH_KEY_NAME=production TOKEN_HEADER=Authorization KEYCLOAK_REALM=customers GIT_CONFIG_KEY_0=safe.directory "
    "DB_PASSWORD_FILE=secrets/database.txt SECRET_NAME=payments TOKEN_URL=https://login.example.com/oauth/token "
    "OPENAI_API_KEY=not-needed DB_PASSWORD=changeme API_TOKEN=your-token-here"
)
SECRET = (
    "DB_PASSWORD=checkout REDIS_PASSWORD_CACHE=sunshine KEYCLOAK_ADMIN_PASS=sunshine WIFI_KEY=sunshine KEY=sunshine "
    "SECRET_TEXT=sunshine API_TOKEN=blue-heron-river GPG_KEY=blue-heron-river SECRETS=sunshine KEYRING_PIN=90417726 "
    "APP_SECRET_KEY_PROD=sunshine JIRA_PROJECT_KEY={0} STORAGE_KEY={0} TOKEN_URL=https://example.com/hooks/{0} "
    "TOKEN_URL=https://ann:sunshine@example.com CACHE_KEY=Harbor2024 KEYCLOAK_ADMIN=correct-horse-{0}"
)


@pytest.mark.parametrize("variable", [*ORDINARY.split(), *SECRET.split()])
def test_a_value_that_is_plainly_no_secret_stays(machine, monkeypatch, variable):
    name, _, value = variable.format(made_up(20)).partition("=")
    monkeypatch.setenv(name, value)
    assert redactor(None)(f"({value})") == (f"({value})" if variable in ORDINARY.split() else f"(<REDACTED:{name}>)")


def test_a_declared_secret_is_never_ordinary(machine, monkeypatch):
    write(machine.team, {"env/secrets.yaml": "secrets:\n  - key: JIRA_PROJECT_KEY\n"})
    monkeypatch.setenv("JIRA_PROJECT_KEY", "checkout")
    with open_setup(None) as setup:
        assert redactor(setup.team)("checkout()") == "<REDACTED:JIRA_PROJECT_KEY>()"


def test_declared_secrets_come_from_the_environment_and_from_teamai(machine, monkeypatch, capsys):
    declare = "secrets:\n  - key: PIN\n  - key: WIKI\n  - key: LINKED\n"
    write(machine.team, {"env/secrets.yaml": declare, "env/ops/secrets.yaml": "secrets:\n  - key: PAGER\n"})
    stores = {
        "machine.json": json.dumps({"WIKI": {"value": "blue heron"}, "REGION": {"value": "north-west"}}),
        "teams/ab.json": json.dumps({"LINKED": {"env": "ELSEWHERE"}, "PAGER": {"value": "grey wagtail"}}),
        "teams/cd.json": '{"WIKI": {"value": "torn',
    }
    write(machine.user / ".teamai/secrets", stores)
    monkeypatch.setenv("PIN", "4711")
    monkeypatch.setenv("ELSEWHERE", "red kite")
    with open_setup(None) as setup:
        redact = redactor(setup.team)
    assert redact("4711 147110 blue heron, red kite, grey wagtail, north-west") == (
        "<REDACTED:PIN> 147110 <REDACTED:WIKI>, <REDACTED:LINKED>, <REDACTED:PAGER>, north-west"
    )
    assert redact_value({"pin": 4711, "count": 12}, redact) == {"pin": "<REDACTED:PIN>", "count": 12}
    warning = capsys.readouterr().err
    assert "teams/cd.json` cannot be read" in warning
    assert "torn" not in warning


def test_values_are_redacted_with_their_key(redact):
    value = {
        "db": {"password": made_up(12), "host": made_up(12, 1)},
        "env": [{"name": "API_KEY", "value": X}],
        "note": f'said "hi"\n{pem(key_lines(1))}',
        TOKEN: 1,
        github_token(1): None,
    }
    assert redact_value(value, redact) == {
        "db": {"password": "<REDACTED:kv>", "host": made_up(12, 1)},
        "env": [{"name": "API_KEY", "value": "<REDACTED:kv>"}],
        "note": 'said "hi"\n<REDACTED:pem>\n',
        "<REDACTED:gh_tok>": 1,
        "<REDACTED:gh_tok>~5": None,
    }


def test_threads_share_a_redactor(redact):
    with ThreadPoolExecutor(8) as pool:
        done = list(pool.map(redact, [f"{seed} {github_token(seed)}" for seed in range(400)]))
    assert done == [f"{seed} <REDACTED:gh_tok>" for seed in range(400)]


def test_a_patch_keeps_its_lines_and_loses_its_secrets(desk):
    old, new, kept, long = key_lines(1), key_lines(2), key_lines(3), key_lines(4, 30)
    jwt, password = f"eyJ{made_up(20)}.{made_up(20, 1)}.{made_up(20, 2)}", made_up(12, 7)
    edited = [*long[:15], made_up(64, 9), *long[16:]]
    before = {"a.pem": pem(old), "b.pem": pem(kept), "c": f"{jwt}\n", "d.yaml": "password:\n  a\n", "e.pem": pem(long)}
    after = {"a.pem": pem(new), "b.pem": pem(kept) + "more\n", "c": "", "d.yaml": f"password:\n  {password}\n"}
    built = desk.build(**desk.change(before, after | {"e.pem": pem(edited)}))
    everything = "".join(built.files.values())
    assert [each for each in (*old, *new, *kept, *long, *edited, jwt[3:23], password) if each in everything] == []
    counts = {each["path"]: (each["added"], each["removed"]) for each in built.summary["changedFiles"]}
    assert counts == {"a.pem": (12, 12), "b.pem": (1, 0), "c": (0, 1), "d.yaml": (1, 1), "e.pem": (1, 1)}
    assert "\n+more\n" in built.files["diff.patch"]


def test_no_part_of_the_evidence_or_the_store_holds_a_secret(desk, machine):
    write(machine.team, {"scorers/tidy.md": (machine.team / "scorers/tidy.md").read_text() + f"Not {TOKEN}.\n"})
    session = lines(
        user(f"Use {TOKEN}"),
        assistant({"type": "thinking", "thinking": TOKEN}),
        *tool("w", "Write", {"content": f"a\n{TOKEN}"}, "." * 1979 + f" {TOKEN}"),  # across the cut
        *bash(f"A={TOKEN} pytest", f"\x1b[32m{TOKEN}\x1b[0m\n===== 1 passed in 0.1s =====\n"),
    )
    report = f'<testsuite tests="1"><testcase name="a"><system-out>{TOKEN}</system-out></testcase></testsuite>'
    built = desk.build(
        **desk.change({}, {"a.txt": TOKEN}),
        outputs={"said": f"\n{TOKEN}"},
        transcript=desk.keep("session.jsonl", session),
        logs=[desk.keep("junit.xml", report)],
    )
    stored = [path.read_text() for path in machine.data.rglob("*") if path.is_file()]
    assert [text for text in (*built.files.values(), *stored) if TOKEN[4:14] in text] == []
    assert json.loads(built.files["outputs.json"]) == {"fix#1": {"said": "\n<REDACTED:gh_tok>"}}
    assert ElementTree.fromstring(built.files["logs/junit.xml"]).findtext(".//system-out") == "<REDACTED:gh_tok>"
    assert built.prompt.startswith("Is the change tidy?\nNot <REDACTED:gh_tok>.")
