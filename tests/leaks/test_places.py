import base64
import string

import pytest

from leaks.made_up import (
    ALNUM,
    BASE64,
    HEX,
    KEY_PLACES,
    PASSWORD_PLACES,
    PLAIN_PASSWORD_PLACES,
    PUNCTUATED,
    Maker,
    found,
    split,
)
from teamlint.leaks.scan import find_leaks


def misses(place, secrets):
    before, after = split(place)
    return [secret for secret in secrets if found(before + secret + after) != [secret]]


@pytest.mark.parametrize("place", PASSWORD_PLACES + PLAIN_PASSWORD_PLACES)
def test_passwords(place):
    make = Maker(1)
    chosen = [word + "2024" for word in ("Harbor@", "harbor", "Test!", "Token_")]
    assert misses(place, [*chosen, make(8), make(18), make(32, HEX), make(9) + "!"]) == []


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_passwords_with_punctuation(place):
    make = Maker(2)
    assert len(misses(place, [make(16, PUNCTUATED) for _ in range(200)])) <= 1


@pytest.mark.parametrize("place", KEY_PLACES)
def test_keys(place):
    make = Maker(3)
    with_words = [make(14) + word + make(14) for word in ("token", "test", "example", "your")]
    assert misses(place, [make(24), make(32, HEX), make(40, BASE64), make.uuid(), *with_words]) == []


@pytest.mark.parametrize("alphabet", [ALNUM, HEX, BASE64, string.ascii_letters], ids=len)
def test_random_values_are_not_taken_for_names(alphabet):
    make = Maker(4)
    assert len(misses("token: @@", [make(24, alphabet) for _ in range(3000)])) <= 1


def test_span_covers_a_very_long_value():
    assert misses("token=@@", [Maker(5)(100_000)]) == []


def test_token_as_the_user_of_a_url():
    assert misses("https://@@@example.com/team.git", [Maker(5)(40, HEX)]) == []


def test_at_sign_in_a_url_password():
    assert misses("mysql://app:@@@db.example.com/shop", ["Harbor@" + "2024!"]) == []


def test_basic_authorization_is_judged_by_the_password_inside():
    real, sample = (base64.b64encode(pair.encode()).decode() for pair in ("app:" + Maker(6)(12), "user:password"))
    assert found(f"Authorization: Basic {real}") == [real]
    assert found(f"Authorization: Basic {sample}") == []


def test_bare_value_in_program_code_is_an_identifier():
    value = "q" + Maker(7)(20)
    assert found(f"password = {value}", "settings.ini") == [value]
    assert found(f"password = {value}", "settings.py") == []
    for line in ('password = "@@"', "# password = @@", 'url = "https://example.com?token=@@"'):
        assert found(line.replace("@@", value), "settings.py") == [value]


@pytest.mark.parametrize(
    "text",
    [
        "- key: BUILD_ID\n  value: @@\n- key: DB_PASSWORD\n",
        "- key: DB_PASSWORD\n- value: @@\n  key: BUILD_ID\n",
        "[{key: DB_PASSWORD}, {value: @@, key: BUILD_ID}]",
        "[{key: BUILD_ID, value: @@}, {key: DB_PASSWORD}]",
        "| id | password |\n|---|---|\n| @@ | none |\n",
        *(f"{name}: @@" for name in ("max_tokens", "token_count", "password_hash", "key", "cache_key")),
        *(f"{name}: @@" for name in ("nextPageToken", "public_key", "PublicKeyToken", "bypass", "client_id")),
    ],
)
def test_value_of_another_name(text):
    assert found(text.replace("@@", Maker(8)(24))) == []


@pytest.mark.parametrize(
    ("place", "label"),
    [
        ("db_password: @@", "password"),
        ("apiKey: @@", "API key"),
        ("令牌：@@", "token"),
        ("Authorization: Bearer @@", "bearer token"),
        ("https://app:@@@example.com", "password in a URL"),
        ("https://app:ghp_@@@example.com", "GitHub token"),
    ],
)
def test_most_specific_label_wins(place, label):
    assert [leak.label for leak in find_leaks(place.replace("@@", Maker(9)(36), 1))] == [label]


@pytest.mark.parametrize("space", ["\t", "\xa0", "\u2003", "\u202f", "\u3000"], ids=ascii)
def test_any_space_may_follow_a_label(space):
    password = Maker(9)(16)
    assert found(f"password:{space}{password}") == found(f"接口密码{space}：{space}{password}") == [password]


def test_a_generated_value_after_p_needs_no_user_beside_it():
    assert misses("args: [-p, @@, --port, 3306]", [Maker(10)(16)]) == []
