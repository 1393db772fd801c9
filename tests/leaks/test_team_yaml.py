import pytest

from leaks.made_up import HEX, Maker, found, split
from teamlint.leaks.scan import find_leaks

ENV, MCP, HOOKS = "env/shop/env.yaml", "mcp/mcp.yaml", "hooks/hooks.yaml"
SECRET = Maker(1)(36)


def variable(*fields):
    return ENV, "variables:\n  - " + "\n    ".join(fields) + "\n"


def server(*fields):
    return MCP, "servers:\n  - name: notes\n    transport: stdio\n    " + "\n    ".join(fields) + "\n"


PLACES = [
    variable("key: WIKI_TOKEN", "value: >-", "  @@"),
    variable("key: WIKI_TOKEN", "value: | # rotated in May", "  @@"),
    variable("key: WIKI_TOKEN", "value:", "  '@@'"),
    variable("key: WIKI_TOKEN", "value: # from Ann", "  !!str @@"),
    variable("key:", "  WIKI_TOKEN", "value: @@"),
    variable("key: DB_PASSWORD", "vaule: @@"),
    variable("{ key: DB_PASSWORD, Values: '@@' }"),
    variable("key: WIKI_COOKIE", "value: lang=zh; SESS=@@; theme=dark"),
    variable("key: WIKI_COOKIE", "value: @@"),
    variable("key: WIKI_SESSION", "value: @@"),
    variable("key: WIKI_AUTHORIZATION", "value: Bearer @@"),
    variable("key: DEPLOY_WEBHOOK_URL", "value: https://hooks.example.com/in/@@"),
    (ENV, "shared: &a @@\nvariables:\n  - { key: WIKI_TOKEN, value: *a }\n"),
    ("env/secrets.yaml", "secrets:\n  - key: WIKI\n    vaule: @@\n"),
    server("url: https://notes.example.com/s/@@/mcp"),
    server("args: [mcp-remote, 'https://notes.example.com/@@/sse']"),
    server("args: [run, --key, @@]"),
    server("args:", "  - --license", "  - >-", "    @@"),
    server("args: [-k, @@]"),
    server("headers:", "  X-Harbor: @@"),
    server("headers:", "  Authorization: >-", "    Token", "    @@"),
    server("headers:", "  Cookie:", "    'a=b; sid=@@'"),
    server("env:", "  NOTES_API_KEY:", "    '@@'  # mine"),
    server("description: &a @@", "env: { NOTES_API_KEY: *a }"),
    (HOOKS, "hooks:\n  - id: a\n    command: >-\n      notify --token\n      @@ --quiet\n"),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=ascii)
@pytest.mark.parametrize(("path", "place"), PLACES)
def test_a_secret_however_it_is_written(path, place, newline):
    before, after = split(place.replace("\n", newline))
    spans = [(leak.start, leak.end, leak.is_doubtful) for leak in find_leaks(before + SECRET + after, path)]
    assert spans == [(len(before), len(before + SECRET), False)]


@pytest.mark.parametrize("value", ["$WIKI_TOKEN", "your-token-here", "changeme", "eu-west-1"])
@pytest.mark.parametrize(("path", "place"), [each for each in PLACES if "secrets" not in each[0]])
def test_no_secret_in_the_same_places(path, place, value):
    assert found(place.replace("@@", value), path) == []


def test_a_token_wrapped_over_lines_is_one_secret():
    wrapped = f"{SECRET}\n      {Maker(2)(20)}"
    path, text = variable("key: WIKI_TOKEN", "value: >-", f"  {wrapped}")
    assert found(text, path) == [wrapped]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        variable("key: DRIVE_FOLDER_ID", f"value: {SECRET}"),
        variable("key: SIGNING_PUBLIC_KEY", f"value: {SECRET}"),
        variable("key: BASELINE", f"value: {Maker(3)(40, HEX)}"),
        variable("key: HANDBOOK_URL", f"value: https://docs.example.com/d/{SECRET}/edit"),
        server(f"url: https://notes.example.com/projects/{Maker(3).uuid()}/mcp"),
        server(f"url: https://notes.example.com/{Maker(3).uuid()}/mcp", "headers: { Authorization: 'Bearer ${T}' }"),
        server("headers:", f"  X-Tenant-Id: {Maker(3).uuid()}"),
        server("headers:", f"  X-Workspace: {Maker(3).uuid()}"),
        server(f"args: [--project-ref, {SECRET}, --tenant, {Maker(3).uuid()}]"),
    ],
)
def test_ids_are_no_secrets(path, text):
    assert found(text, path) == []


def test_a_token_under_a_name_that_says_nothing_is_doubtful():
    path, text = variable("key: WIKI", f"value: {SECRET}")
    assert [leak.is_doubtful for leak in find_leaks(text, path)] == [True]


def test_the_lines_of_a_broken_file_are_still_scanned():
    path, text = variable("key: WIKI_TOKEN", f"value: {SECRET}", "roles: [")
    assert found(text, path) == [SECRET]
