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
    *(prefixed("AWS access key ID", prefix, 16, BASE32) for prefix in ("AKIA", "ASIA", "AROA", "ABIA", "A3TX")),
    ("AWS secret access key", 'aws_secret_access_key = "{}"', lambda make: make(40, BASE64)),
    prefixed("Slack token", "xapp-1-", 64, HEX),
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
    prefixed("1Password service account token", "ops_" + "eyJ", 250, BASE64),
    prefixed("age secret key", "AGE-SECRET-KEY-1", 58, BASE32),
    ("Airtable token", "{}", lambda make: f"pat{make(14)}.{make(64, HEX)}"),
    prefixed("Amazon Bedrock API key", "ABSK", 128, BASE64),
    prefixed("Apify token", "apify_api_", 36),
    ("Atlassian token", "{}", lambda make: f"ATATT3{make(177, WORD)}={make(8, HEX).upper()}"),
    ("Azure client secret", "{}", lambda make: f"{make(3)}8Q~{make(33, WORD + '~.')}{make(1)}"),
    ("Baidu Qianfan API key", "{}", lambda make: f"bce-v3/ALTAK-{make(21)}/{make(40, HEX)}"),
    prefixed("Bitbucket app password", "ATBB", 32),
    prefixed("Brave Search API key", "BSA", 28, WORD),
    ("Brevo API key", "{}", lambda make: f"xkeysib-{make(64, HEX)}-{make(16)}"),
    prefixed("Browserbase API key", "bb_live_", 27, WORD),
    prefixed("Buildkite token", "bkua_", 40, HEX),
    prefixed("Cerebras API key", "csk-", 48, BASE36),
    ("CircleCI token", "{}", lambda make: f"CCIPAT_{make(22)}_{make(40, HEX)}"),
    prefixed("Contentful token", "CFPAT-", 43, WORD),
    ("Context7 API key", "{}", lambda make: "ctx7sk-" + make.uuid()),
    prefixed("Databricks token", "dapi", 32, HEX),
    prefixed("DigitalOcean token", "doo_v1_", 64, HEX),
    prefixed("Docker Hub token", "dckr_pat_", 27, WORD),
    prefixed("Doppler token", "dp.st.dev.", 43),
    ("Dynatrace token", "{}", lambda make: f"dt0c01.{make(24, BASE32)}.{make(64, BASE32)}"),
    prefixed("E2B API key", "e2b_", 40, HEX),
    prefixed("ElevenLabs API key", "sk_", 48, HEX),
    prefixed("Figma token", "figd_", 40, WORD),
    prefixed("Firecrawl API key", "fc-", 32, HEX),
    prefixed("Fly.io token", "fm2_", 120, BASE64),
    prefixed("Google OAuth token", "1//0", 99, WORD),
    ("Grafana token", "{}", lambda make: f"glsa_{make(32)}_{make(8, HEX)}"),
    prefixed("Grafana token", "glc_", 120, BASE64),
    prefixed("Heroku API key", "HRKU-", 60, WORD),
    ("HubSpot token", "{}", lambda make: "pat-na1-" + make.uuid()),
    prefixed("Jina API key", "jina_", 60),
    ("Langfuse secret key", "{}", lambda make: "sk-lf-" + make.uuid()),
    ("LangSmith API key", "{}", lambda make: f"lsv2_pt_{make(32, HEX)}_{make(10, HEX)}"),
    prefixed("Linear API key", "lin_api_", 40),
    prefixed("Mailgun API key", "key-", 32, HEX),
    ("Mapbox secret token", "{}", lambda make: f"sk.eyJ{make(60)}.{make(22, WORD)}"),
    prefixed("Neon API key", "napi_", 64, BASE36),
    prefixed("Netlify token", "nfp_", 36),
    prefixed("New Relic API key", "NRAK-", 27, BASE32),
    prefixed("Notion token", "ntn_", 46),
    prefixed("Notion token", "secret_", 43),
    prefixed("OpenShift token", "sha256~", 43, WORD),
    ("Pinecone API key", "{}", lambda make: f"pcsk_{make(6)}_{make(63)}"),
    prefixed("PlanetScale token", "pscale_pw_", 43, WORD),
    prefixed("PostHog personal API key", "phx_", 47),
    ("Postman API key", "{}", lambda make: f"PMAK-{make(24, HEX)}-{make(34, HEX)}"),
    prefixed("Pulumi token", "pul-", 40, HEX),
    prefixed("Render API key", "rnd_", 28),
    ("Resend API key", "{}", lambda make: f"re_{make(8)}_{make(24)}"),
    prefixed("RubyGems API key", "rubygems_", 48, HEX),
    prefixed("Sentry token", "sntryu_", 64, HEX),
    ("Sentry token", "{}", lambda make: f"sntrys_{make(120, BASE64)}=_{make(43, BASE64)}"),
    prefixed("Shopify token", "shpss_", 32, HEX),
    prefixed("SonarQube token", "squ_", 40, HEX),
    prefixed("Sourcegraph token", "sgp_", 40, HEX),
    prefixed("Square token", "sq0atp-", 22, WORD),
    prefixed("Supabase token", "sbp_", 40, HEX),
    prefixed("Supabase secret key", "sb_secret_", 31, WORD),
    ("Tailscale key", "{}", lambda make: f"tskey-auth-{make(17)}-{make(32)}"),
    prefixed("Tavily API key", "tvly-dev-", 32),
    ("Terraform Cloud token", "{}", lambda make: f"{make(14)}.atlasv1.{make(67)}"),
    prefixed("Trello token", "ATTA", 72, HEX),
    prefixed("Vault token", "hvs.", 91, WORD),
    prefixed("Vercel token", "vcp_", 56),
    prefixed("Volcengine access key ID", "AKLT", 43),
    ("Zhipu API key", "{}", lambda make: f"{make(32, HEX)}.{make(16)}"),
    (
        "Teams webhook",
        "https://a.webhook.office.com/b/IncomingWebhook/{}",
        lambda make: f"{make(32, HEX)}/{make.uuid()}",
    ),
    ("Zapier MCP key", "https://actions.zapier.com/mcp/{}/sse", lambda make: make(32)),
    ("Infura API key", "https://mainnet.infura.io/v3/{}", lambda make: make(32, HEX)),
    ("Alchemy API key", "https://eth-mainnet.g.alchemy.com/v2/{}", lambda make: make(32, WORD)),
    ("cookie", "JSESSIONID={}", lambda make: make(32, HEX).upper()),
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
