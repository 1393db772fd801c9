"""Secrets made at run time, and the vendors' shapes and the places to put them in."""

import base64
import json
import random
import string
import uuid

from teamlint.leaks.scan import find_leaks

ALNUM = string.ascii_letters + string.digits
WORD = ALNUM + "_-"
BASE64 = ALNUM + "+/"
BASE32 = string.ascii_uppercase + "234567"
BASE36 = string.ascii_lowercase + string.digits
HEX = "0123456789abcdef"
PUNCTUATED = ALNUM + "!#$%&()*+,-./:;<=>?@[]^_{|}~"


class Maker(random.Random):
    def __call__(self, length, alphabet=ALNUM):
        return "".join(self.choices(alphabet, k=length))

    def digits(self, length):
        return self(length, string.digits)

    def uuid(self):
        return str(uuid.UUID(int=self.getrandbits(128), version=4))

    def jwt(self):
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": self(12), "exp": self.getrandbits(31)})
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
        return ".".join([*encoded, self(43, WORD)])


def found(text, path="", **options):
    return [text[leak.start : leak.end] for leak in find_leaks(text, path, **options)]


def prefixed(label, prefix, length, alphabet=ALNUM):
    return label, "{}", lambda make: prefix + make(length, alphabet)


# Label, the text around the secret, and how to make one.
VENDORS = [
    prefixed("Anthropic API key", "sk-ant-api03-", 95, WORD),
    prefixed("OpenAI API key", "sk-proj-", 120, WORD),
    prefixed("OpenAI API key", "sk-svcacct-", 20, WORD),
    ("OpenAI API key", "{}", lambda make: f"sk-{make(20)}T3BlbkFJ{make(20)}"),
    prefixed("OpenAI-style API key", "sk-", 32, HEX),
    prefixed("OpenRouter API key", "sk-or-v1-", 64, HEX),
    *(prefixed("GitHub token", f"gh{kind}_", 36) for kind in "pousr"),
    ("GitHub token", "{}", lambda make: f"github_pat_{make(22)}_{make(59)}"),
    *(prefixed("GitLab token", prefix, 20, WORD) for prefix in ("glpat-", "gldt-", "glrt-", "GR1348941")),
    prefixed("GitLab token", "gloas-", 64, HEX),
    prefixed("GitLab token", "glagent-", 50, WORD),
    *(prefixed("AWS access key ID", prefix, 16, BASE32) for prefix in ("AKIA", "ASIA", "AROA", "A3TX")),
    ("AWS secret access key", 'aws_secret_access_key = "{}"', lambda make: make(40, BASE64)),
    ("Slack token", "{}", lambda make: f"xoxb-{make.digits(12)}-{make.digits(13)}-{make(24)}"),
    (
        "Slack webhook",
        "https://hooks.slack.com/services/{}",
        lambda make: f"T{make(8, BASE32)}/B{make(10, BASE32)}/{make(24)}",
    ),
    prefixed("Google API key", "AIza", 35, WORD),
    prefixed("Google OAuth token", "ya29.", 100, WORD),
    prefixed("Google OAuth client secret", "GOCSPX-", 28, WORD),
    prefixed("Stripe key", "sk_live_", 24),
    prefixed("Stripe key", "rk_test_", 16),
    prefixed("Stripe webhook secret", "whsec_", 32),
    ("JSON Web Token", "{}", Maker.jwt),
    ("SendGrid API key", "{}", lambda make: f"SG.{make(22, WORD)}.{make(43, WORD)}"),
    prefixed("xAI API key", "xai-", 80),
    prefixed("Groq API key", "gsk_", 52),
    prefixed("Perplexity API key", "pplx-", 48),
    prefixed("DigitalOcean token", "dop_v1_", 64, HEX),
    prefixed("Shopify token", "shpat_", 32, HEX),
    prefixed("Typeform token", "tfp_", 59, WORD),
    prefixed("NVIDIA API key", "nvapi-", 64, WORD),
    prefixed("Replicate token", "r8_", 37),
    prefixed("npm token", "npm_", 36),
    ("npm token", "//npm.example.com/:_authToken={}", Maker.uuid),
    prefixed("Hugging Face token", "hf_", 34, string.ascii_letters),
    prefixed("Tencent Cloud secret ID", "AKID", 32),
    prefixed("Alibaba Cloud access key ID", "LTAI", 20),
    ("WeCom webhook", "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={}", Maker.uuid),
    ("Feishu webhook", "https://open.feishu.cn/open-apis/bot/v2/hook/{}", Maker.uuid),
    ("Feishu webhook", "https://open.larksuite.com/open-apis/bot/v2/hook/{}", Maker.uuid),
    prefixed("Feishu access token", "t-g10", 37),
    ("DingTalk webhook", "https://oapi.dingtalk.com/robot/send?access_token={}", lambda make: make(64, HEX)),
    prefixed("DingTalk signing secret", "SEC", 64, HEX),
    ("Azure storage key", "AccountName=harbor;AccountKey={};", lambda make: make(86, BASE64) + "=="),
    prefixed("Artifactory token", "AKC", 70),
    prefixed("Artifactory token", "AP6", 24),
    ("Discord bot token", "{}", lambda make: f"M{make(25)}.{make(6, WORD)}.{make(38, WORD)}"),
    (
        "Discord webhook",
        "https://discord.com/api/webhooks/{}",
        lambda make: f"{make.digits(19)}/{make(68, WORD)}",
    ),
    ("Mailchimp API key", "{}", lambda make: make(32, HEX) + "-us12"),
    prefixed("PyPI token", "pypi-AgE" + "IcHlwaS5vcmc", 150, WORD),
    prefixed("Square OAuth secret", "sq0csp-", 43, WORD),
    ("Telegram bot token", "{}", lambda make: f"{make.digits(10)}:AA{make(33, WORD)}"),
    prefixed("Twilio key", "SK", 32, HEX),
    prefixed("Twilio key", "AC", 32, HEX),
    ("Cloudant credential", "cloudant_pw = '{}'", lambda make: make(64, HEX)),
    ("Cloudant credential", "cloudant_key = '{}'", lambda make: make(24, string.ascii_lowercase)),
    ("SoftLayer API key", "sl_key = '{}'", lambda make: make(64, BASE36)),
    ("SoftLayer API key", "https://api.softlayer.com/soap/v3/{}", lambda make: make(64, BASE36)),
    ("IBM COS HMAC key", "cos_secret_access_key = {}", lambda make: make(48, HEX)),
    ("IBM Cloud IAM key", "ibm_cloud_iam_key {}", lambda make: make(44, WORD)),
]

# `@@` marks the secret. These places take any password, punctuation included.
PASSWORD_PLACES = [
    "password: @@",
    "password: @@\r\nport: 5432\r\n",
    "DB_PASSWORD=@@",
    "export PGPASSWORD='@@'",
    '{"user": "app", "password": "@@"}',
    '"{\\"password\\": \\"@@\\"}"',
    "spring.datasource.password=@@",
    "password: str = '@@'",
    "$db['passwd'] = '@@';",
    "os.getenv('DB_PASSWORD', '@@')",
    "const p = process.env.DB_PASS || '@@';",
    'source.setPassword("@@");',
    "variables:\n  - key: DB_PASSWORD\n    value: @@\n",
    "variables:\r\n  - value: @@\r\n    key: DB_PASSWORD\r\n",
    "- name: DB_PASSWORD\n  description: Main, writable  # note\n  value: '@@'\n",
    "- value: '@@'\n  description: The main one\n  name: DB_PASSWORD\n",
    "- { key: DB_PASSWORD, value: '@@' }\n",
    '[{"value": "@@", "name": "DB_PASSWORD"}]',
    '{\n  "name": "DB_PASSWORD",\n  "value": "@@"\n}',
    '<add key="DbPassword" value="@@" />',
    "dbmcp --password '@@' --verbose",
    'dbmcp --db-password="@@"',
    'args: ["--password", "@@"]',
    '"args": [\n  "--password",\n  "@@"\n]',
    "args:\n  - --password\n  - @@\n  - --verbose\n",
    "mysql -h db -u app -p'@@' shop",
    "curl -s -u 'deploy:@@' https://example.com",
    "CREATE USER app IDENTIFIED BY '@@';",
    "**密码**：`@@`",
    "密码为“@@”。",
    "| 密码 | `@@` |",
]

# These end a value at some punctuation, so they are tried with letters and digits.
PLAIN_PASSWORD_PLACES = [
    "测试库密码：@@",
    "测试库密码是@@，请勿外传",
    "口令为 @@。",
    "账号/密码：admin/@@",
    "PassWord=@@",
    "password: &shared @@",
    "key: DB_PASSWORD\nvalue: >-\n  @@\n",
    "登录密码 @@",
    "- **密码：** @@",
    "密码：**@@**",
    "密码（测试环境）：@@",
    "密码：\n@@\n",
    "| 密码 | @@ |",
    "|密码|@@|",
    "| 环境 | 密码 | 备注 |\n|---|---|---|\n| 开发 | 无 | a |\n| 测试 | @@ | b |\n",
    "The password is @@.",
    "Log in (password: @@).",
    "Set `password=@@` first.",
    "{ user: app, password: @@, port: 1 }",
    "- { key: DB_PASSWORD, value: @@ }",
    "- {value: @@, key: DB_PASSWORD}",
    "args: [--password, @@]",
    "dbmcp --password @@ --verbose",
    "dbmcp \\\n  --password=@@ \\\n  --verbose",
    "mysql -uroot -p@@ shop",
    "curl -X POST \\\n  -u deploy:@@ https://example.com",
    "sshpass -p @@ ssh deploy",
    "redis-cli -h cache -a @@",
    "docker login -u app -p @@",
    "postgres://app:@@@db.example.com/app",
    "redis://:@@@cache:6379",
    "Server=db;Password=@@;Database=shop",
    "jdbc:mysql://db/shop?user=app&password=@@&ssl=true",
    "<password>@@</password>",
    "password: ${DB_PASSWORD:-@@}",
    "args:\n  - --password  # db\n  # rotated\n  - @@\n",
    "args: [-u, root, -p, @@]",
    "args:\n  - -u\n  - root\n  - -p\n  - @@\n",
    "账号密码：admin / @@",
    "用户名和密码：admin/@@",
    "user/password: admin / @@",
    "密码「@@」",
    "| 账号密码 | admin / @@ |",
    "密码【@@】",
    "【密码】@@",
    "密码：\n```\n@@\n```\n",
    "密码：\n\n```text\n@@\n```\n",
    "root:@@@tcp(db.example.com:3306)/app",
    "get(url, auth=('bob', '@@'))",
    'HTTPBasicAuth(user, "@@")',
]

KEY_PLACES = [
    "api_key: @@",
    "API Key: @@",
    "AMAP_KEY=@@",
    "ENV SERVICE_TOKEN @@",
    "corpsecret = @@",
    '"app_secret": "@@"',
    "SecretKey：@@",
    "AccessKeySecret: @@  # production",
    "clientSecret: >-\n  @@\n",
    "- { url: 'https://hooks.example.com/a', type: json, secret: @@ }",
    "Authorization: Bearer @@",
    "Authorization: token @@",
    '"Authorization": "@@"',
    'curl -H "X-Api-Key: @@" https://example.com',
    "PRIVATE-TOKEN: @@",
    "Cookie: theme=dark; sessionid=@@; lang=en",
    "tool --api-key @@",
    "tool --token=@@",
    "https://example.com/v1?access_token=@@&page=2",
    "[map](https://example.com/v1?key=@@)",
    "访问令牌：@@",
    "秘钥是@@请保管好",
    "token为@@",
    "sk: @@",
    "SK：@@",
    "https://example.com/v1?sk=@@",
    "args: [mcp, -a, cli_a1b2c3, -s, @@]",
    "lark-mcp mcp -s @@ -a cli_a1b2c3",
    "Authorization: Bearer\n  @@",
]


def split(place):
    before, _, after = place.partition("@@")
    return before, after
