import pytest

from leaks.made_up import Maker, found

SECRET = Maker(1)(18)
BETWEEN = [
    "description: >-\n      The main one,\n      writable",
    "description: |\n" + "      A line: with a colon.\n\n" * 60 + "      value: none",
    "roles:\n      - dev\n      - ops",
    "roles:\n    - dev\n    # and later\n    projects:\n    - shop",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=ascii)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("between", BETWEEN, ids=len)
def test_long_fields_between_name_and_value(between, order, newline):
    fields = "\n    ".join(["key: DB_PASSWORD", between, f"value: {SECRET}"][::order])
    assert found(f"variables:\n  - {fields}\n".replace("\n", newline)) == [SECRET]


@pytest.mark.parametrize("between", BETWEEN, ids=len)
def test_the_value_of_a_neighbour_is_not_taken(between):
    neighbour = f"  - value: {SECRET}\n    key: BUILD\n"
    assert found(f"{neighbour}  - {between}\n    key: DB_PASSWORD\n    {between}\n{neighbour}") == []


def test_an_array_between_the_fields_of_printed_json():
    text = f'{{\n  "name": "DB_PASSWORD",\n  "roles": [\n    "dev"\n  ],\n  "value": "{SECRET}"\n}}'
    assert found(text) == [SECRET]


DECLARATIONS = [
    "secrets:\n  - key: WIKI\n    value: @@  # for now\n",
    "secrets:\r\n  - value: '@@'\r\n    key: WIKI\r\n",
    "secrets:\n  - key: WIKI\n    value: >-\n      @@\n",
    "secrets: [{ key: WIKI, value: @@ }]\n",
]


@pytest.mark.parametrize("value", [SECRET, "otter", "two otters"])
@pytest.mark.parametrize("form", DECLARATIONS)
def test_any_value_among_declared_secrets(form, value):
    text = form.replace("@@", value)
    assert found(text, "env/secrets.yaml") == found(text, "env/shop/secrets.yaml") == [value]
    assert found(text, "docs/secrets.yaml") == found(text, "env/env.yaml") == []


@pytest.mark.parametrize("value", ["", "null", "${WIKI}", "<token>", "changeme", "YOUR_TOKEN", "你的密码", "TBD"])
@pytest.mark.parametrize("form", DECLARATIONS)
def test_a_placeholder_among_declared_secrets(form, value):
    assert found(form.replace("@@", value), "env/secrets.yaml") == []


def test_a_description_among_declared_secrets():
    text = "secrets:\n  - key: WIKI\n    description: Any user, value: from the wiki\n    # value: otter\n"
    assert found(text, "env/secrets.yaml") == []
