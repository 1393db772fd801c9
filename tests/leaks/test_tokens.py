import base64

import pytest

from leaks.made_up import BASE32, BASE64, HEX, VENDORS, Maker, found
from teamlint.leaks.model import Leak
from teamlint.leaks.scan import find_leaks
from teamlint.leaks.tokens import TOKENS
from teamlint.scoring.secrets import TAGS

each_vendor = pytest.mark.parametrize(("label", "around", "secret_of"), VENDORS, ids=[v[0] for v in VENDORS])


@each_vendor
@pytest.mark.parametrize("line", ["{}", "Use {} here.", "请使用{}登录", 'x = "{}"\r\n'])
def test_label_and_span(label, around, secret_of, line):
    secret = secret_of(Maker(1))
    text = line.format(around.format(secret))
    start = text.index(secret)
    assert find_leaks(text) == [Leak("credential", label, start, start + len(secret))]


@each_vendor
def test_random_tokens_are_not_taken_for_placeholders(label, around, secret_of):
    make = Maker(2)
    secrets = [secret_of(make) for _ in range(500)]
    assert sum(found(around.format(secret)) != [secret] for secret in secrets) <= 1


@pytest.mark.parametrize("escape", ["\\n", "%20"])
def test_token_after_an_escape(escape):
    token = "ghp_" + Maker(3)(36)
    assert found(f'"first{escape}{token}"') == [token]


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "ghp_" + "0" * 36,
        "ghp_" + "1234567890" + "abcdefghijklmnopqrstuvwxyz",
        "ghp_" + "YourPersonalAccessTokenGoesHere",
        "sk-ant-" + "api03-your-key-goes-right-here",
        "sk-proj-" + Maker(4)(22) + "...",
        "sk-" + "learn-classification-pipeline",
        "xoxb-" + "your-slack-bot-token",
        "xai-" + "grok-4-fast-reasoning",
        "task-" + Maker(4)(32),
        "AKIA" + "IOSFODNN7" + "EXAMPLE",
        "AKIA" + "X" * 16,
        "AKIA" + Maker(4)(17, BASE32),
        "sk_test_" + "4eC39HqLyj" + Maker(4)(14),
        "AccountKey=" + "Eby8vdM02x" + Maker(4)(76, BASE64) + "==",
        Maker(4).jwt().rpartition(".")[0] + ".SflKxwRJSM" + Maker(4)(33),
        "https://hooks.slack.com/services/" + "T00000000/B00000000/" + "X" * 24,
        "https://oapi.dingtalk.com/robot/send?access_token=${DINGTALK_TOKEN}",
        "APPLICATIONCONFIGURATIONMANAGER and APACHE2LICENSE",
        "key: " + Maker(4)(44),
        "a.py,sha256=r8_" + Maker(4)(40),
        f"{Maker(4)(64)}\nAP7{Maker(4)(61)}\n",
        "commit " + Maker(4)(40, HEX),
        "integrity: sha512-" + Maker(4)(86, BASE64) + "==",
    ],
    ids=lambda text: text[:12],
)
def test_lookalikes(text):
    assert found(text) == []


def key_lines(size=300):
    return base64.encodebytes(Maker(5).randbytes(size)).decode().split()


def pem(body, kind="RSA PRIVATE KEY", line_end="\n"):
    return f"-----BEGIN {kind}-----{line_end}{body}{line_end}-----END {kind}-----{line_end}"


@pytest.mark.parametrize("kind", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", "\n    ", " ", '\\n" +\n  "', "\n# "])
@pytest.mark.parametrize("size", [48, 288, 300])
def test_whole_body_of_a_private_key(kind, line_end, size):
    body = line_end.join(key_lines(size))
    assert found(f'private_key: "{pem(body, kind, line_end)}"') == [body]


def test_private_key_with_headers_or_without_an_end():
    body = "\n".join(key_lines())
    assert found(pem(f"Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{body}")) == [body]
    assert found(pem(body).partition("-----END")[0]) == [body]


def test_putty_key():
    body = "\n".join(key_lines(90))
    assert found(f"PuTTY-User-Key-File-2: ssh-rsa\nPrivate-Lines: 2\n{body}\nPrivate-MAC: 0\n") == [body]


@pytest.mark.parametrize("body", ["", "...", "<your key>", "X" * 64, key_lines()[0] + "\n..."], ids=len)
def test_private_key_without_a_body(body):
    assert found(pem(body)) == []


def test_certificate_is_public():
    assert found(pem("\n".join(key_lines()), "CERTIFICATE")) == []


def test_scoring_knows_the_tag_of_every_token():
    assert {token.tag for token in TOKENS} <= set(TAGS)
