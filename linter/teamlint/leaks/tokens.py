"""Credentials known by their shape: the one table of vendors' tokens, and private keys."""

import re
from collections.abc import Iterator
from functools import partial

from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.placeholders import is_masked
from teamlint.leaks.values import is_token_body
from teamlint.leaks.words import is_counting, is_wordy

# A token starts a word, or follows an escape such as \n or %20.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

_ALNUM, _WORD, _HEX = "[A-Za-z0-9]", r"[\w-]", "[0-9a-f]"
_UUID = f"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"

# Label, prefixes, body. The prefix is part of the secret. More specific prefixes come first.
_TOKENS = (
    ("Anthropic API key", "sk-ant-", f"{_WORD}{{20,}}+"),
    ("OpenRouter API key", "sk-or-v1-", f"{_WORD}{{16,}}+"),
    ("OpenAI API key", "sk-proj- sk-svcacct- sk-admin- sk-None-", f"{_WORD}{{20,}}+"),
    ("OpenAI API key", "sk-", rf"{_WORD}{{20,100}}?T3BlbkFJ{_WORD}{{20,}}+"),
    ("OpenAI-style API key", "sk-", rf"(?:[a-z]{{2,8}}-)?{_ALNUM}{{20,}}+{_WORD}*+"),
    ("GitHub token", "github_pat_", r"\w{22,}+"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"\w{20,}+"),
    ("GitLab token", "glpat-", rf"{_WORD}{{16,}}+(?:\.[0-9a-z]{{2}}\.[0-9a-z]{{9}})?"),
    ("AWS access key ID", "AKIA ASIA AGPA AIDA AROA AIPA ANPA ANVA ABIA ACCA", "[A-Z0-9]{16}"),
    ("AWS access key ID", "A3T", "[A-Z0-9]{17}"),
    ("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9-]{10,}+"),
    ("Google API key", "AIza", f"{_WORD}{{35}}"),
    ("Google OAuth token", "ya29.", rf"(?:[a-z]\.)?{_WORD}{{20,}}+"),
    ("Google OAuth client secret", "GOCSPX-", f"{_WORD}{{28,}}+"),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", f"{_ALNUM}{{16,}}+"),
    ("Stripe webhook secret", "whsec_", "[A-Za-z0-9+/]{32,}+=*+"),
    ("JSON Web Token", "eyJ", rf"(?<![-_]eyJ){_WORD}{{8,}}+(?:\.{_WORD}{{8,}}+){{2,4}}"),
    ("SendGrid API key", "SG.", rf"{_WORD}{{16,64}}+\.{_WORD}{{16,}}+"),
    ("xAI API key", "xai-", f"{_WORD}{{16,}}+"),
    ("Groq API key", "gsk_", f"{_WORD}{{16,}}+"),
    ("Perplexity API key", "pplx-", f"{_WORD}{{16,}}+"),
    ("DigitalOcean token", "dop_v1_", f"{_WORD}{{16,}}+"),
    ("Shopify token", "shpat_", f"{_WORD}{{16,}}+"),
    ("Typeform token", "tfp_", f"{_WORD}{{16,}}+"),
    ("NVIDIA API key", "nvapi-", f"{_WORD}{{16,}}+"),
    ("Replicate token", "r8_", f"{_WORD}{{16,}}+"),
    ("npm token", "npm_", f"{_ALNUM}{{16,}}+"),
    ("Hugging Face token", "hf_", f"{_ALNUM}{{16,}}+"),
    ("Tencent Cloud secret ID", "AKID", f"{_ALNUM}{{32}}{_WORD}*+"),
    ("Alibaba Cloud access key ID", "LTAI", f"{_ALNUM}{{12,26}}+"),
    ("DingTalk signing secret", " ".join(f"SEC{digit:x}" for digit in range(16)), f"{_HEX}{{63}}"),
    ("Feishu access token", "t-g10", f"{_ALNUM}{{32,}}+"),
)

# Label, the text before the secret, the secret.
_AFTER_MARKER = (
    ("Slack webhook", "hooks.slack.com/services/", r"[\w/]{20,}+"),
    ("Slack webhook", "hooks.slack.com/workflows/ hooks.slack.com/triggers/", r"[\w/]{20,}+"),
    (
        "Discord webhook",
        "discord.com/api/webhooks/ discordapp.com/api/webhooks/",
        rf"\d{{17,20}}/{_WORD}{{60,}}+",
    ),
    ("WeCom webhook", "/webhook/send?key= /webhook/upload_media?key=", f"{_WORD}{{25,}}+"),
    ("Feishu webhook", "/open-apis/bot/v2/hook/ /open-apis/bot/hook/", f"{_WORD}{{25,}}+"),
    ("DingTalk webhook", "/robot/send?access_token=", f"{_ALNUM}{{32,}}+"),
    ("Azure storage key", "AccountKey=", "[A-Za-z0-9+/=]{88}"),
    ("npm token", ":_authToken=", _UUID),
)

_LONGEST_EXCERPT = 32
_ENCODED_DATA = r"(?:sha\d{1,3}[=-](?:[\w+/-]*[+/_-])?|(?<![\w+/])[A-Za-z0-9+/]{60,}+(?:\r?\n[\w+/]*)?(?<=[+/]))\Z"


def is_encoded_data(text: str, position: int) -> bool:
    """Whether the position is inside a digest or a block of Base64, where any prefix occurs by chance."""
    return regex(_ENCODED_DATA).search(text[max(0, position - 140) : position]) is not None


def _read(label: str, group: int | str, document: Document, match: re.Match[str]) -> Iterator[Leak]:
    body = match["body"]
    is_excerpt = len(body) < _LONGEST_EXCERPT and regex(r"\.\.\.|…|\*{3}").match(document.text, match.end())
    if not is_excerpt and is_token_body(body) and not is_encoded_data(document.text, match.start()):
        yield credential(label, *match.span(group))


def _detector(label: str, prefixes: str, body: str, *, has_marker: bool) -> Detector:
    start = "|".join(prefixes.replace(".", r"\.").replace("?", r"\?").split())
    pattern = f"{'' if has_marker else _WORD_START}(?:{start})(?P<body>{body})(?!{_ALNUM})"
    return Detector(tuple(prefixes.lower().split()), pattern, partial(_read, label, "body" if has_marker else 0))


DETECTORS = (
    *(_detector(*row, has_marker=False) for row in _TOKENS),
    *(_detector(*row, has_marker=True) for row in _AFTER_MARKER),
)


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


PRIVATE_KEYS = (
    Detector(("begin ",), _PEM, _read_private_key, outline="BEGIN.{1,25}PRIVATE"),
    Detector(("private-lines: ",), _PUTTY, _read_private_key),
)
