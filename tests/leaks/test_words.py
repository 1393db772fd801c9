import pytest

from leaks.made_up import found

WORDS = ("blue", "whale", "sunrise")
CERTAIN_PLACES = [
    "password: @@",
    "DB_PASSWORD=@@  # main",
    '{"password": "@@"}',
    "{ password: @@, port: 1 }",
    "- key: DB_PASSWORD\n  value: @@\n",
    "postgres://app:@@@db.example.com/a",
    "app:@@@tcp(db.example.com:3306)/a",
]
NO_PASSWORDS = """
mysecretpassword your-database-password same-as-staging-one stored-in-the-vault ask-the-platform-team
auto-generated-at-boot userSuppliedSecret hashed_user_input form.fields.current NonEmptyStringField
see-vault-item-42 TBD-2025 postgres minioadmin not-applicable-here
"""


@pytest.mark.parametrize("phrase", ["".join(WORDS), "-".join(WORDS), "".join(map(str.title, WORDS))])
@pytest.mark.parametrize("place", CERTAIN_PLACES)
def test_words_are_a_password_where_the_place_is_certain(place, phrase):
    assert found(place.replace("@@", phrase, 1)) == [phrase]


@pytest.mark.parametrize("value", NO_PASSWORDS.split())
@pytest.mark.parametrize("place", CERTAIN_PLACES)
def test_words_about_a_password(place, value):
    assert found(place.replace("@@", value, 1)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Password: internationalization matters here",
        "The password is machine-readable-text.",
        "secret: harbor-database-login",
        "pass: constant-folding-stage",
        "amqp://keycloak:keycloak@localhost",
    ],
)
def test_words_where_the_place_is_not_certain(text):
    assert found(text) == []
