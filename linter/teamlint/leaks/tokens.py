"""Credentials known by their shape: the one table of vendors' tokens, and private keys."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.placeholders import is_masked
from teamlint.leaks.prefilter import LONG_WORD
from teamlint.leaks.values import is_token_body
from teamlint.leaks.words import is_counting, is_wordy

# A token starts a word, or follows an escape such as \n or %20.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_ALNUM, _WORD, _HEX = "[A-Za-z0-9]", r"[\w-]", "[0-9a-f]"
_UUID = f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"


class Token(NamedTuple):
    """A vendor's token: a prefix, then a body."""

    label: str
    prefixes: str  # separated by spaces
    body: str
    tag: str = "provider"  # scoring replaces it with `<REDACTED:tag>`
    # The body that the scoring protocol redacts even where it looks like a placeholder, if there is one.
    protocol_body: str = ""
    has_marker: bool = False  # the prefix only stands before the secret, and is no part of it
    head: str = ""  # what the token has before its prefix, of a fixed length

    @property
    def triggers(self) -> tuple[str, ...]:
        return tuple(self.prefixes.lower().split()) or (LONG_WORD,)

    @property
    def prefix_pattern(self) -> str:
        return "(?:" + "|".join(self.prefixes.replace(".", r"\.").replace("?", r"\?").split()) + ")"


def _in_protocol(label: str, prefixes: str, body: str, tag: str = "provider", protocol_body: str = "") -> Token:
    """A token that the scoring protocol lists, with the same body unless another is given."""
    return Token(label, prefixes, body, tag, protocol_body or body)


def _after(label: str, markers: str, secret: str, tag: str = "provider") -> Token:
    return Token(label, markers, secret, tag, has_marker=True)


def _alnum(least: int) -> str:
    return f"{_ALNUM}{{{least},}}+"


def _base64(least: int) -> str:
    return rf"[\w+/-]{{{least},}}+=*+"


_WORD_16, _WORD_20, _ALNUM_16 = f"{_WORD}{{16,}}+", f"{_WORD}{{20,}}+", f"{_ALNUM}{{16,}}+"
_AWS_ID, _SLACK, _JWT_PART = "[A-Z0-9]{16}", "[A-Za-z0-9-]{10,}+", f"{_WORD}{{8,}}+"

# More specific prefixes come first.
TOKENS = (
    _in_protocol("Anthropic API key", "sk-ant-", _WORD_20, "anthropic"),
    _in_protocol("OpenRouter API key", "sk-or-v1-", _WORD_16),
    Token("OpenAI API key", "sk-proj- sk-svcacct- sk-admin- sk-None-", _WORD_20, "openai"),
    Token("OpenAI API key", "sk-", f"{_WORD}{{20,100}}?T3BlbkFJ{_WORD_20}", "openai"),
    _in_protocol("OpenAI-style API key", "sk-", f"(?:[a-z]{{2,8}}-)?{_ALNUM}{{20,}}+{_WORD}*+", "openai", _WORD_20),
    _in_protocol("GitHub token", "github_pat_", r"\w{22,}+", "gh_pat"),
    _in_protocol("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"\w{20,}+", "gh_tok", f"{_ALNUM}{{20,}}+"),
    _in_protocol("GitLab token", "glpat-", _WORD_16 + r"(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?", protocol_body=_WORD_16),
    _in_protocol(
        "AWS access key ID", "AKIA ASIA AGPA AIDA AROA AIPA ANPA ANVA", _AWS_ID, "aws", f"{_AWS_ID}(?![A-Z0-9])"
    ),
    Token("AWS access key ID", "ABIA ACCA", _AWS_ID, "aws"),
    Token("AWS access key ID", "A3T", "[A-Z0-9]{17}", "aws"),
    _in_protocol("Slack token", "xoxa- xoxb- xoxp- xoxr- xoxs-", _SLACK, "slack"),
    Token("Slack token", "xoxc- xoxe- xoxo- xapp-", _SLACK, "slack"),
    _in_protocol("Google API key", "AIza", f"{_WORD}{{35}}", "google", f"{_WORD}{{35,}}+"),
    _in_protocol("Google OAuth token", "ya29.", rf"(?:[a-z]\.)?{_WORD_20}", "gcp_oauth", _WORD_20),
    Token("Google OAuth client secret", "GOCSPX-", f"{_WORD}{{28,}}+", "gcp_oauth"),
    _in_protocol("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM_16, "stripe"),
    Token("Stripe webhook secret", "whsec_", "[A-Za-z0-9+/]{32,}+=*+", "stripe"),
    _in_protocol(
        "JSON Web Token",
        "eyJ",
        rf"(?<![-_]eyJ){_JWT_PART}(?:\.{_JWT_PART}){{2,4}}",
        "jwt",
        rf"{_JWT_PART}(?:\.{_JWT_PART}){{2}}|(?P<harmless>{_WORD}*+)",  # matched, so that it is read only once
    ),
    _in_protocol("SendGrid API key", "SG.", rf"{_WORD}{{16,64}}+\.{_WORD_16}", "sendgrid", rf"{_WORD_16}\.{_WORD_16}"),
    _in_protocol("xAI API key", "xai-", _WORD_16),
    _in_protocol("Groq API key", "gsk_", _WORD_16),
    _in_protocol("Perplexity API key", "pplx-", _WORD_16),
    _in_protocol("DigitalOcean token", "dop_v1_", _WORD_16),
    _in_protocol("Shopify token", "shpat_", _WORD_16),
    _in_protocol("Typeform token", "tfp_", _WORD_16),
    _in_protocol("NVIDIA API key", "nvapi-", _WORD_16),
    _in_protocol("Replicate token", "r8_", _WORD_16),
    _in_protocol("npm token", "npm_", _ALNUM_16),
    _in_protocol("Hugging Face token", "hf_", _ALNUM_16),
    Token("Tencent Cloud secret ID", "AKID", f"{_ALNUM}{{32}}{_WORD}*+"),
    Token("Alibaba Cloud access key ID", "LTAI", f"{_ALNUM}{{12,26}}+"),
    Token("DingTalk signing secret", " ".join(f"SEC{digit:x}" for digit in range(16)), f"{_HEX}{{63}}"),
    Token("Feishu access token", "t-g10", f"{_ALNUM}{{32,}}+"),
    Token("1Password service account token", "ops_eyJ", _base64(100)),
    Token("age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    Token("Airtable token", "", f"{_HEX}{{64}}", head=rf"pat{_ALNUM}{{14}}\."),
    Token("Amazon Bedrock API key", "ABSK bedrock-api-key-", _base64(100)),
    Token("Apify token", "apify_api_", _alnum(30)),
    Token("Atlassian token", "ATATT3 ATCTT3", r"[\w=-]{40,}+"),
    Token("Azure client secret", "Q~", r"[\w~.-]{31,34}(?<!\.)", head=r"[\w~.]{3}\d"),
    Token("Baidu Qianfan API key", "bce-v3/ALTAK-", f"{_alnum(16)}/{_alnum(30)}"),
    Token("Bitbucket app password", "ATBB", _alnum(28)),
    Token("Brave Search API key", "BSA", f"{_WORD}{{28,29}}(?!{_WORD})"),
    Token("Brevo API key", "xkeysib-", f"{_HEX}{{64}}-{_ALNUM_16}"),
    Token("Browserbase API key", "bb_live_", _WORD_20),
    Token("Buildkite token", "bkua_", _alnum(40)),
    Token("Cerebras API key", "csk-", _alnum(40)),
    Token("CircleCI token", "CCIPAT_ CCIPRJ_", r"\w{40,}+"),
    Token("Contentful token", "CFPAT-", f"{_WORD}{{40,}}+"),
    Token("Context7 API key", "ctx7sk-", _WORD_20),
    Token("Databricks token", "dapi", rf"{_HEX}{{32}}(?:-\d)?"),
    Token("DigitalOcean token", "doo_v1_ dor_v1_", f"{_HEX}{{64}}"),
    Token("Docker Hub token", "dckr_pat_ dckr_oat_", _WORD_20),
    Token("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", rf"(?:[\w-]{{2,35}}\.)?{_alnum(40)}"),
    Token("Dynatrace token", "dt0c01.", rf"{_alnum(24)}\.{_alnum(64)}"),
    Token("E2B API key", "e2b_", _alnum(32)),
    Token("ElevenLabs API key", "sk_", f"{_HEX}{{48}}"),
    Token("Figma token", "figd_ figu_", f"{_WORD}{{30,}}+"),
    Token("Firecrawl API key", "fc-", f"{_HEX}{{32}}"),
    Token("Fly.io token", "fm2_ fm1r_ fm1a_", _base64(80)),
    Token("Google OAuth token", "1//0", f"{_WORD}{{40,}}+", "gcp_oauth"),
    Token("Grafana token", "glsa_", rf"{_alnum(32)}_\w{{8}}"),
    Token("Grafana token", "glc_", _base64(32)),
    Token("Heroku API key", "HRKU-", f"{_WORD}{{36,}}+"),
    Token("HubSpot token", "pat-na1- pat-na2- pat-eu1-", _UUID),
    Token("Jina API key", "jina_", f"{_WORD}{{50,}}+"),
    Token("LangSmith API key", "lsv2_pt_ lsv2_sk_", r"\w{32,}+"),
    Token("Langfuse secret key", "sk-lf-", _UUID),
    Token("Linear API key", "lin_api_ lin_oauth_", _alnum(32)),
    Token("Mailgun API key", "key-", f"(?<![\\w-]key-){_HEX}{{32}}"),
    Token("Mapbox secret token", "sk.eyJ", rf"{_WORD_20}\.{_WORD_16}"),
    Token("Neon API key", "napi_", _alnum(48)),
    Token("Netlify token", "nfp_", _alnum(32)),
    Token("New Relic API key", "NRAK-", "[A-Z0-9]{27}"),
    Token("Notion token", "ntn_", _alnum(36)),
    Token("Notion token", "secret_", f"{_ALNUM}{{43}}"),
    Token("OpenShift token", "sha256~", f"{_WORD}{{43}}"),
    Token("Pinecone API key", "pcsk_", r"\w{40,}+"),
    Token("PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", f"{_WORD}{{32,}}+"),
    Token("PostHog personal API key", "phx_", _alnum(40)),
    Token("Postman API key", "PMAK-", f"{_HEX}{{24}}-{_HEX}{{34}}"),
    Token("Pulumi token", "pul-", f"{_HEX}{{40}}"),
    Token("Render API key", "rnd_", f"{_ALNUM}{{28,32}}"),
    Token("Resend API key", "re_", f"{_ALNUM}{{8}}_{_ALNUM}{{24}}"),
    Token("RubyGems API key", "rubygems_", f"{_HEX}{{48}}"),
    Token("Sentry token", "sntrys_ sntryu_ sntrya_ sntryi_", r"[\w+/=]{40,}+"),
    Token("Shopify token", "shpca_ shppa_ shpss_", _alnum(32)),
    Token("SonarQube token", "squ_ sqp_ sqa_", f"{_HEX}{{40}}"),
    Token("Sourcegraph token", "sgp_", r"\w{40,}+"),
    Token("Square token", "sq0atp-", _WORD_20),
    Token("Supabase token", "sbp_", f"(?:v0_|oauth_)?{_alnum(40)}"),
    Token("Supabase secret key", "sb_secret_", _WORD_20),
    Token("Tailscale key", "tskey-", f"[a-z]{{3,8}}-{_WORD_20}"),
    Token("Tavily API key", "tvly-", f"(?:dev-|prod-)?{_alnum(20)}{_WORD}*+"),
    Token("Terraform Cloud token", ".atlasv1.", f"{_WORD}{{50,}}+", head=f"{_ALNUM}{{14}}"),
    Token("Trello token", "ATTA", _alnum(60)),
    Token("Vault token", "hvs. hvb. hvr.", f"{_WORD}{{24,}}+"),
    Token("Vercel token", "vcp_ vck_", _alnum(40)),
    Token("Volcengine access key ID", "AKLT", _alnum(40)),
    Token("Zhipu API key", "", rf"{_HEX}{{32}}\.{_ALNUM}{{16}}"),
    _after("Teams webhook", "/IncomingWebhook/", f"{_HEX}{{32}}/{_UUID}"),
    _after("Zapier MCP key", "actions.zapier.com/mcp/", _WORD_20),
    _after("Infura API key", ".infura.io/v3/", f"{_HEX}{{32}}"),
    _after("Alchemy API key", ".alchemy.com/v2/", _WORD_20),
    _after("cookie", "JSESSIONID= PHPSESSID= SESSDATA= BDUSS= connect.sid=", r"[\w%.*~-]{20,}+(?<!\.)", "authz"),
    _after("Slack webhook", "hooks.slack.com/services/", r"[\w/]{20,}+", "slackhook"),
    _after("Slack webhook", "hooks.slack.com/workflows/ hooks.slack.com/triggers/", r"[\w/]{20,}+", "slackhook"),
    _after(
        "Discord webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", rf"\d{{17,20}}/{_WORD}{{60,}}+"
    ),
    _after("WeCom webhook", "/webhook/send?key= /webhook/upload_media?key=", f"{_WORD}{{25,}}+"),
    _after("Feishu webhook", "/open-apis/bot/v2/hook/ /open-apis/bot/hook/", f"{_WORD}{{25,}}+"),
    _after("DingTalk webhook", "/robot/send?access_token=", f"{_ALNUM}{{32,}}+"),
    _after("Azure storage key", "AccountKey=", "[A-Za-z0-9+/=]{88}"),
    _after("npm token", ":_authToken=", _UUID),
)

_OUTLINE = _WORD_START + r"[\w.~/+=-]{15}"
_LONGEST_EXCERPT = 32
_ENCODED_DATA = r"(?:sha\d{1,3}[=-](?:[\w+/-]*[+/_-])?|(?<![\w+/])[A-Za-z0-9+/]{60,}+(?:\r?\n[\w+/]*)?(?<=[+/]))\Z"


def is_encoded_data(text: str, position: int) -> bool:
    """Whether the position is inside a digest or a block of Base64, where any prefix occurs by chance."""
    return regex(_ENCODED_DATA).search(text[max(0, position - 140) : position]) is not None


def _read_token(token: Token, document: Document, match: re.Match[str]) -> Iterator[Leak]:
    body = match["body"]
    is_excerpt = len(body) < _LONGEST_EXCERPT and regex(r"\.\.\.|…|(?:\\?\*){3}").match(document.text, match.end())
    if not is_excerpt and is_token_body(body) and not is_encoded_data(document.text, match.start()):
        yield credential(token.label, match.start("body" if token.has_marker else "head"), match.end())


def _detector(token: Token) -> Detector:
    start = f"(?<={'' if token.has_marker else _WORD_START}(?P<head>{token.head}))"
    pattern = f"{start}{token.prefix_pattern}(?P<body>{token.body})(?!{_ALNUM})"
    outline = "" if token.has_marker else r"\S{33}" if token.head or not token.prefixes else _OUTLINE
    return Detector(token.triggers, pattern, partial(_read_token, token), outline)


# Between the lines of a key: line ends, real or escaped, and the quotes and marks that embed it.
_BREAK = r"(?:[\s\"'`,>#*]|\\{1,2}[rn]|\\(?=\r?\n)|\+(?=\s)|//(?=\s)|\bb(?=[\"']))"
_HEADERS = rf"(?:{_BREAK}++(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,200}}+){{0,4}}+"
_LINE = r"(?:[A-Za-z0-9+/=]|\\/)"
_LAST_LINES = rf"(?:{_BREAK}++{_LINE}{{1,15}}+){{1,2}}(?={_BREAK}*+-{{4}})"
_PEM = (
    rf"BEGIN[ A-Z0-9]{{0,24}} PRIVATE KEY(?: BLOCK)?[ ]?-{{4,5}}{_HEADERS}{_BREAK}*+"
    rf"(?P<body>{_LINE}{{16,}}+(?:{_BREAK}++{_LINE}{{16,}}+)*+(?:{_LAST_LINES})?)"
)
_PUTTY = rf"Private-Lines: \d+{_BREAK}++(?P<body>{_LINE}{{16,}}+(?:{_BREAK}++{_LINE}++(?!-))*+)"

_SHORTEST_KEY = 40


def _read_private_key(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start, end = match.span("body")
    head = document.text[start : min(end, start + 128)]
    # A key's first line is mostly a fixed header, so one line and an ellipsis gives nothing away.
    is_excerpt = end - start <= 80 and regex(rf"{_BREAK}{{0,40}}(?:\.\.\.|…)").match(document.text, end)
    is_made_up = is_wordy(head) or is_counting(head) or is_masked(head)
    if end - start >= _SHORTEST_KEY and not is_excerpt and not is_made_up:
        yield credential("private key", start, end)


def _read_encoded_key(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    """A PEM file in Base64, as a kubeconfig or a Kubernetes secret holds it."""
    import binascii  # few teams need it

    if b"PRIVATE KEY" in binascii.a2b_base64(match[0][:64]) and not is_masked(match[0][:256]):
        yield credential("private key", *match.span())


DETECTORS = (
    Detector(("begin ",), _PEM, _read_private_key, outline="BEGIN.{1,25}PRIVATE"),
    Detector(("private-lines: ",), _PUTTY, _read_private_key),
    Detector(("ls0tls1crudjti",), r"LS0tLS1CRUdJTi[A-Za-z0-9+/]{120,}+=*+", _read_encoded_key),
    *map(_detector, TOKENS),
)
