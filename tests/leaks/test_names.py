import pytest

from leaks.made_up import Maker, found

SECRET, OTHER = Maker(1)(24), Maker(2)(32)
FORMS = ["{}={}", "{}: {}", '"{}": "{}"', "- key: {}\n  value: {}\n"]
SECRET_NAMES = """
DB_PASSWORD_READONLY MYSQL_PASSWORD_UAT JIRA_TOKEN_V2 API_TOKEN_BACKUP DB_PASSWORD_RO API_KEY_OPENAI
GITHUB_TOKEN_CI API_KEYS DB_PW db_pw DB_PASSWORD_READ_ONLY DB_PASSWORD_ORDERS AMAP_KEY_PROD api_key_openai
dbPasswordProd api-key-staging SECRET_KEY_BASE TOKEN_GITHUB DB_PASSWORD_2 COS_SK
"""
OTHER_NAMES = """
DB_PASSWORD_FILE API_TOKEN_URL API_KEY_ID SECRET_NAME PASSWORD_LENGTH API_TOKEN_TTL API_KEY_ID_PROD
DB_PASSWORD_HASH API_KEY_SHA256 TOKEN_ADDRESS apiKeyId token_bucket CACHE_KEY_PROD PUBLIC_KEY_PROD
auth_token_config NEXT_PAGE_TOKEN_V2 MAX_TOKENS sort_keys task disk peak
"""


@pytest.mark.parametrize("name", SECRET_NAMES.split())
@pytest.mark.parametrize("form", FORMS)
def test_names_of_secrets(form, name):
    assert found(form.format(name, SECRET)) == [SECRET]


@pytest.mark.parametrize("name", OTHER_NAMES.split())
@pytest.mark.parametrize("form", FORMS)
def test_other_names(form, name):
    assert found(form.format(name, SECRET)) == []


def test_after_an_unknown_suffix_numbers_and_words_are_no_password():
    chosen = "Harbor" + "@24"
    assert found(f"DB_PASSWORD_RO={chosen}") == found(f"DB_PASSWORD_ORDERS={chosen}") == [chosen]
    assert found("DB_PASSWORD_STRATEGY=rotate-every-month") == []
    assert found("DB_PASSWORD_GRACE=259200") == []


@pytest.mark.parametrize(
    "form",
    [
        "AK/SK：{} / {}",
        "账号密码：{}，{}",
        "ak: {}\nsk: {}",
        "api_keys:\n  - {}  # a\n  - {}\n",
        '"apiKeys": ["{}", "{}"]',
    ],
)
def test_two_secrets_under_one_name(form):
    assert found(form.format(SECRET, OTHER)) == [SECRET, OTHER]
