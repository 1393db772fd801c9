"""Credentials known by their shape: the one table of vendors' tokens, and private keys."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.placeholders import is_masked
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

    @property
    def triggers(self) -> tuple[str, ...]:
        return tuple(self.prefixes.lower().split())

    @property
    def prefix_pattern(self) -> str:
        return "(?:" + "|".join(self.prefixes.replace(".", r"\.").replace("?", r"\?").split()) + ")"


def _in_protocol(label: str, prefixes: str, body: str, tag: str = "provider", protocol_body: str = "") -> Token:
    """A token that the scoring protocol lists, with the same body unless another is given."""
    return Token(label, prefixes, body, tag, protocol_body or body)


def _after(label: str, markers: str, secret: str, tag: str = "provider") -> Token:
    return Token(label, markers, secret, tag, has_marker=True)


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

_LONGEST_EXCERPT = 32
_ENCODED_DATA = r"(?:sha\d{1,3}[=-](?:[\w+/-]*[+/_-])?|(?<![\w+/])[A-Za-z0-9+/]{60,}+(?:\r?\n[\w+/]*)?(?<=[+/]))\Z"


def is_encoded_data(text: str, position: int) -> bool:
    """Whether the position is inside a digest or a block of Base64, where any prefix occurs by chance."""
    return regex(_ENCODED_DATA).search(text[max(0, position - 140) : position]) is not None


def _read_token(token: Token, document: Document, match: re.Match[str]) -> Iterator[Leak]:
    body = match["body"]
    is_excerpt = len(body) < _LONGEST_EXCERPT and regex(r"\.\.\.|…|\*{3}").match(document.text, match.end())
    if not is_excerpt and is_token_body(body) and not is_encoded_data(document.text, match.start()):
        yield credential(token.label, *match.span("body" if token.has_marker else 0))


def _detector(token: Token) -> Detector:
    pattern = f"{'' if token.has_marker else _WORD_START}{token.prefix_pattern}(?P<body>{token.body})(?!{_ALNUM})"
    return Detector(token.triggers, pattern, partial(_read_token, token))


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


DETECTORS = (
    Detector(("begin ",), _PEM, _read_private_key, outline="BEGIN.{1,25}PRIVATE"),
    Detector(("private-lines: ",), _PUTTY, _read_private_key),
    *map(_detector, TOKENS),
)
