import pytest

from leaks.made_up import BASE64, HEX, Maker, found

VALUES = """
YOUR_TOKEN_GOES_HERE your-api-key-here yourpassword123 <token> <your-password> [REDACTED] [redacted] changeme
xxxxxxxxxxxxxxxx ******** abcd****wxyz a8Kd93jfQ2x... a8Kd93jfQ2xPz… 你的密码 <你的密钥> 请填写token123456
password123 MyP@ssw0rd! SecurePass123! s3cr3t hunter2 test-token-123 abc123def456ghi789 a1b2c3d4e5f6 123456
replace-with-32-characters supersecretpassword postgres REPLACE_ME_2024 00000000-0000-0000-0000-000000000000
$DB_PASSWORD $PGPW ${DB_PASSWORD} ${db.pw} ${DB_PW:?required} ${{secrets.GH_PAT}} {{vault_db_pw}} %DB_PW%
$env:DB_PW $(pwgen) {pw} %(db_pw)s #{pw_hash} __DB_PASSWORD__ $dbPassword ${env:API_KEY} ${input:gh-pat}
PAYMENTS_SERVICE_API_KEY DB01_PASSWORD GH_PAT_V2 process.env.GITHUB_TOKEN os.environ['DB_PW'] cfg.db.pwd
getpass() z.string().min(8) base64EncodedValue user1.password generateAccessToken(user) self._pw req.body.pw
Optional[str] SecretStr Option<String> string|null VARCHAR(255) required undefined process.env.API_KEY!
/run/secrets/db_pw ./certs/x509.key ~/.ssh/id_ed25519 C:\\keys\\app1.pfx https://example.com/oauth2/token
op://prod/db/password arn:aws:secretsmanager:us-east-1:1:secret:db projects/123/secrets/db/versions/1
AES-256-GCM SHA256 RSA2048 Argon2id base64-encoded 12-character ^4.0.0 1.0.0-beta.12
2024-01-01 [A-Za-z0-9]{32}
"""


@pytest.mark.parametrize("value", VALUES.split())
@pytest.mark.parametrize("place", ["password: {}", 'api_key = "{}"', "密码：{}", "tool --token {}"])
def test_values_that_are_no_secret(place, value):
    assert found(place.format(value)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Send `Authorization: Bearer ${API_TOKEN}` to http://localhost:3000.",
        "Use Bearer authentication/authorization, or a bearer token-based scheme.",
        "Authorization: Bearer YOUR_ACCESS_TOKEN",
        "Authorization: AWS4-HMAC-SHA256 Credential=...",
        "token: the value that the server returned",
        '"password": "Must be at least 8 characters"',
        '{"subject":{"step":"fix","pass":1},"judge":{"kind":"model","tool":"claude"}}',
        '[{"pass":12,"installId":"f705d13f"},{"pass":3},{"Fail9":0}]',
        '{"password":null,"lastLogin":"2026-01-02T03:04:05Z","token":false,"sha256Of":"b7e23ec29af2"}',
        r'"{\"pass\":2,\"scoredAt\":\"2026-11-02T09:05:00.000Z\"}"',
        "max_tokens: 100000\npassword_min_length: 12\ntoken: 1500000",
        "postgres://user:password@localhost:5432/app",
        "postgres://app:${DB_PASSWORD}@db/app",
        "https://example.com:8443?from=ann@example.com",
        "docker login --password-stdin registry1.example.com",
        "mysql -u app -p shop2024",
        "mysql -P3306 --port=3306 -p$MYSQL_PWD",
        "curl -u user:password https://example.com",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "TOKEN=$(cat /tmp/t1.txt)",
        "password: !vault |",
        "grep -E (key|pass|tok3n_v1x)",
        "| token | claude-3-5-sonnet-20241022 |",
        f"Bearer {Maker(1)(20)}...",
        "arn:aws:secretsmanager:us-west-2:1:secret:proxy1-Xk3d1e",
        r"token = r'(?:[%s]+|\w+)'",
        "PASS: suite/pr21231a",
        'PASS = "C6EFCE"',
        f'<img src="https://example.com/o/a.png?alt=media&#x26;token={Maker(1).uuid()}">',
        "Credentials: `customer-{CUSTOMER_ID}-zone-{ZONE}:{ZONE_PASSWORD}`",
        r'{"text": "Run:\nexport WIKI_API_KEY=$WIKI_KEY\n\n## Step2"}',
        "sequence = APE" + Maker(1)(60, "ACDEFGHIKLMNPQRSTVWY"),
        "PASS=$((PASS+1))",
        "docker run -v $PWD:/zap/wrk/:rw scanner",
        "password: '#pwd-input2'",
        "Send it as a Bearer RFC6750-compliant header.",
        "imagePullSecret: regcred-7f9c2",
        "API_KEY=\nCOS_BUCKET=int-ai-1250000000",
        "| Token | Use |\n|-|-|\n| `leading-[1.35]` | Body text |",
        "| `WIKI_API_KEY` | `X-WikiAI-Api-Key` |",
        "| Log in with email/password | US-101 |",
        "Derive a secret key for ChaCha20-Poly1305.",
        'tool --secret \\"\\$WIKI_SECRET\\"',
        "docker build --secret id=wiki-pass,src=./pass2.txt",
        r"https?://[^:\s]+:[^@\s]+@host",
        f"sheets list --bitable-token {Maker(1)(27)}",
        "?AccessKeyId=LTAI" + Maker(1)(16) + r"\*\*\*\*",
        f"Sec-WebSocket-Key: {Maker(1)(22)}==",
        "passphrase: &#x3C;string>",
        "password:\n  minLength8: true",
        "required = ['password', 'address2']",
        "Cookie: theme=dark; session=<id>",
        "密码为8-20位，令牌是JWT格式，密钥使用AES256加密。",
        "| 密码 | varchar(64) | 用户密码 |",
        "记账凭证：JZ202403150001",
        "凭证：INV-2024-000123",
        "secret: my-app-tls-2024-01",
        "https://user:he%2F%2Fo@pypi.company.com/simple",
        "https://user:p%2Fss@artifactory.example.com/nodejs",
        "args: [run, -u, app, -p, '8080:80/tcp']",
        "args: [-p, '@scope/tool2', -s, build2024x86]",
        "args: [-p, harbor-prod-483920]",
        "密码「至少8位」",
        "密码：\n```sh\npwgen -s 20\n```\n",
        f"args: [log, -p, {Maker(1)(40, HEX)}]",
        ".".join(["eyJhbGciOiJIUzI1NiJ9", "eyJzb21lIjoicGF5bG9hZCJ9", Maker(1)(43)]),
        "password: $2b$12$" + Maker(1)(53),
        "secret: sha256:" + Maker(1)(64, HEX),
        '"js-tokens": "sha512-' + Maker(1)(86, BASE64) + '=="',
    ],
    ids=lambda text: text[:24],
)
def test_ordinary_text(text):
    assert found(text) == []


@pytest.mark.parametrize("value", ["#28a745", "text-green-600", "\\033[92m", "rgb(34,197,94)"])
@pytest.mark.parametrize("place", ['{"pass": "@@", "fail": "x"}', "{\n  fail: 'x',\n  pass: '@@',\n}"])
def test_pass_as_the_opposite_of_fail(place, value):
    assert found(place.replace("@@", value), "a.js") == []
