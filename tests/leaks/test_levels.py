"""What fails, what only warns, and what is nothing."""

import pytest

from leaks.made_up import Maker
from teamlint.leaks.model import HostPolicy
from teamlint.leaks.scan import find_leaks

RULE, SCRIPT = "rules/deploy.md", "skills/ship/scripts/ship.py"
MARKED, CHOSEN, GENERATED = "harbor" + "123", "Harbor" + "@2024", Maker(1)(18)


def levels(text, path=RULE, **options):
    return ["warn" if leak.is_doubtful else "fail" for leak in find_leaks(text, path, **options)]


def fence(code, language="js"):
    return f"Sign in:\n\n```{language}\n{code}\n```\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=ascii)
@pytest.mark.parametrize(
    ("path", "place", "expected"),
    [
        (RULE, fence("password: '@@'"), "warn warn fail"),
        (RULE, "Never write `password = '@@'`.", "warn warn fail"),
        (RULE, "For example, password: @@", "warn warn warn"),
        (RULE, 'Example response:\n\n```json\n{"password": "@@"}\n```\n', "warn warn warn"),
        (RULE, "password: `@@`", "fail fail fail"),
        (RULE, fence("go()") + "password: @@", "fail fail fail"),
        ("learnings/db.md", fence("password: '@@'"), "warn fail fail"),
        ("learnings/test-env.md", "password: @@", "fail fail fail"),
        ("skills/test/db/SKILL.md", "password: @@", "fail fail fail"),
        ("skills/test/db/scripts/db.sh", "PASSWORD=@@", "fail fail fail"),
        (SCRIPT, "password = '@@'", "warn fail fail"),
        ("skills/ship/tests/test_ship.py", "password = '@@'", "warn warn warn"),
        ("env/env.yaml", "variables:\n  - { key: DB_PASSWORD, value: @@ }", "fail fail fail"),
        (
            "env/test/env.yaml",
            "variables:\n  - { description: Example, key: DB_PASSWORD, value: @@ }",
            "fail fail fail",
        ),
        ("mcp/mcp.yaml", "servers:\n  - env: { DB_PASSWORD: @@ }", "fail fail fail"),
    ],
)
def test_a_credential_by_its_value_and_place(path, place, expected, newline):
    texts = (place.replace("@@", value).replace("\n", newline) for value in (MARKED, CHOSEN, GENERATED))
    assert [level for text in texts for level in levels(text, path)] == expected.split()


def test_a_vendors_token_fails_even_in_a_test_or_an_example():
    assert levels(f"For example: npm_{Maker(2)(36)}", "skills/ship/tests/test_ship.py") == ["fail"]


def test_generated_values_in_a_fenced_block_are_seldom_doubted():
    make = Maker(3)
    assert sum(levels(fence(f"token: '{make(16)}'")) != ["fail"] for _ in range(2000)) <= 10


def test_a_vendors_prefix_and_counting():
    short = "pk_live_" + "abc123"
    assert levels(fence(f"X-API-Key: {short}", "http")) == []
    assert levels(fence(f"X-API-Key: {short}xyz789", "http")) == ["warn"]
    assert levels(f"servers:\n  - headers:\n      X-API-Key: {short}\n", "mcp/mcp.yaml") == ["fail"]


@pytest.mark.parametrize("code", ["token = str(uuid.uuid4())", "key = Ed25519Key.new()", "password = form1Password2"])
def test_code_in_a_fenced_block_is_code(code):
    assert levels(fence(code, "python")) == []


def test_a_setting_under_the_wrong_language_is_still_found():
    assert levels(fence(f"DB_PASSWORD={GENERATED}", "python")) == ["fail"]


@pytest.mark.parametrize(
    ("expected", "addresses"),
    [
        ([], "10.0.2.2 172.17.0.1 10.96.0.10 db.corp.example.com api.internal.example.org a.corp.test"),
        (["warn"], "10.42.7.0/24 10.37.0.0/16 192.168.77.31 10.0.1.15 10.1.2.3 172.16.0.10 10.244.1.5 10.8.0.2"),
        (["warn"], "db.internal nas.lan nas.home.lan jira.internal.company.com app.my-company.internal"),
        (["warn"], "vault.prod.internal ip-10-0-1-5.ec2.internal wiki.corp"),
        (["fail"], "10.42.7.19 10.42.7.19/24 10.42.7.16/32 172.22.14.33 10.0.37.142 ip-10-42-7-19.ec2.internal"),
        (["fail"], "wiki.harbor.corp harbor.corp nas.harbor.lan db.internal.harbor.cn db.harbor-prod.internal"),
    ],
)
def test_addresses(expected, addresses):
    assert [each for each in addresses.split() if levels(f"Connect to {each} first.") != expected] == []


def test_a_fictional_company_is_one_only_in_a_sample():
    assert levels(fence("ssh db.acme.corp", "sh")) == ["warn"]
    assert levels("ssh db.acme.corp") == ["fail"]


def test_a_teams_own_domain_always_fails():
    hosts = HostPolicy(internal_domains=("home.lan", "example.com"))
    assert levels("nas.home.lan db.example.com", hosts=hosts) == ["fail", "fail"]


@pytest.mark.parametrize(
    ("text", "in_review"),
    [
        ("Ping 192.168.1.20.\n", "fail"),
        (fence(f"password: '{MARKED}'"), "warn"),
        (fence(f"password: 'lighthouse{MARKED}'"), "fail"),
    ],
)
def test_the_review_profile_fails_what_teamais_review_does(lint, text, in_review):
    assert lint({RULE: text}).only.brief[0] == "warn"
    assert lint({RULE: text, ".teamlint.yaml": "profile: review\n"}).only.brief[0] == in_review


@pytest.mark.parametrize("address", ["192.168.1.20", "10.42.7.19"])
def test_help_for_an_address_says_how_to_allow_it(lint, address):
    assert "allowed-hosts" in lint({RULE: f"Ping {address}.\n"}).only.says
