"""The shapes that the scoring protocol redacts, whether or not they look real.

The linter lets a doubtful value pass, since a false alarm stops a commit. Here it costs a word of evidence.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlint.leaks.masking import Span
from teamlint.leaks.model import regex
from teamlint.leaks.prefilter import Prefilter
from teamlint.leaks.words import is_wordy


class _Shape(NamedTuple):
    tag: str
    triggers: str
    pattern: str  # tried at a trigger. Without its group `secret`, a match is text that needs no second look


_START = r"(?:(?<!\w)|(?<=\\[nrt]))"
_WORD, _ALNUM = r"[\w-]", "[A-Za-z0-9]"
_KEY_LINE = r"[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
_KEY_END = f"-----END {_KEY_LINE}"
_KEY = rf"-----BEGIN {_KEY_LINE}(?:[^-]++|-(?!----(?:BEGIN|END) ))*+{_KEY_END}"
_QUOTE = r"(?:\\{0,7}+[\"'])?"
_ONLY_WORDS = r"[a-z]++(?:[._-][a-z]++)++\.?(?![\w.-])"
_LONGEST_KEY = 16_000
_NAME = r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)*+"
_OWNER = r"(?:self|this|cls|process|settings|config|cfg|options|opts|args|ctx|request|req|response|res|secrets|var)\."


def _token(tag: str, prefixes: str, body: str) -> _Shape:
    start = "|".join(prefixes.replace(".", r"\.").split())
    return _Shape(tag, prefixes.lower(), f"{_START}(?P<secret>(?:{start}){body})")


# Where two overlap, the earlier one gives the tag.
_SHAPES = (
    _Shape("pem", "-----begin", f"(?P<secret>{_KEY})"),
    _token("anthropic", "sk-ant-", f"{_WORD}{{20,}}+"),
    _token("provider", "sk-or-v1-", f"{_WORD}{{16,}}+"),
    _token("openai", "sk-", f"{_WORD}{{20,}}+"),
    _token("gh_pat", "github_pat_", r"\w{22,}+"),
    _token("gh_tok", "ghp_ gho_ ghu_ ghs_ ghr_", f"{_ALNUM}{{20,}}+"),
    _token("aws", "AKIA ASIA AGPA AIDA AROA AIPA ANPA ANVA", "[A-Z0-9]{16}(?![A-Z0-9])"),
    _token("slack", "xoxa- xoxb- xoxp- xoxr- xoxs-", "[A-Za-z0-9-]{10,}+"),
    _Shape("slackhook", "https://hooks.", r"(?P<secret>https://hooks\.slack\.com/services/[A-Za-z0-9/]{20,}+)"),
    _token("google", "AIza", f"{_WORD}{{35,}}+"),
    _token("gcp_oauth", "ya29.", f"{_WORD}{{20,}}+"),
    _token("stripe", "sk_live_ sk_test_ rk_live_ rk_test_", f"{_ALNUM}{{16,}}+"),
    _Shape("jwt", "eyj", rf"{_START}(?:(?P<secret>eyJ{_WORD}{{8,}}+(?:\.{_WORD}{{8,}}+){{2}})|eyJ{_WORD}*+)"),
    _token("sendgrid", "SG.", rf"{_WORD}{{16,}}+\.{_WORD}{{16,}}+"),
    _token("provider", "xai- gsk_ pplx- dop_v1_ glpat- shpat_ tfp_ nvapi- r8_", f"{_WORD}{{16,}}+"),
    _token("provider", "npm_ hf_", f"{_ALNUM}{{16,}}+"),
    _Shape(
        "kv",
        "secret token passw api access private",
        rf"(?i:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key){_QUOTE}\s*+[:=]\s*+{_QUOTE}"
        r"(?P<secret>[\w./+=-]{16,}+)",
    ),
    _Shape("authz", "bearer", rf"(?i:bearer)\s++(?:{_ONLY_WORDS}|(?P<secret>[\w.-]{{16}}[\w.~+/=-]*+))"),
    _Shape("conn", "://", r"(?<=\w)://[^\s:/@]*+:(?P<secret>[^\s/@]{6,}+)@"),
)
TAGS = tuple(dict.fromkeys(shape.tag for shape in _SHAPES))

# By the linter's label. Any other vendor's token is `provider`.
_TAG_OF = {
    label: tag
    for tag, labels in {
        "pem": ("private key",),
        "anthropic": ("Anthropic API key",),
        "openai": ("OpenAI API key", "OpenAI-style API key"),
        "gh_tok": ("GitHub token",),
        "aws": ("AWS access key ID", "AWS secret access key"),
        "slack": ("Slack token",),
        "slackhook": ("Slack webhook",),
        "google": ("Google API key",),
        "gcp_oauth": ("Google OAuth token", "Google OAuth client secret"),
        "stripe": ("Stripe key", "Stripe webhook secret"),
        "jwt": ("JSON Web Token",),
        "sendgrid": ("SendGrid API key",),
        "kv": ("API key", "password", "secret key", "secret", "token", "access key ID", "signature in a URL"),
        "authz": ("Basic authorization header", "authorization header", "bearer token", "cookie"),
        "conn": ("password in a URL", "password in a connection string", "token in a URL"),
    }.items()
    for label in labels
}


def tag_of(label: str) -> str:
    return _TAG_OF.get(label, "provider")


def shaped_secrets(text: str) -> Iterator[Span]:
    prefilter, shapes = _plan()
    read_to = dict.fromkeys(_SHAPES, 0)
    for hits in prefilter.hits(text):
        for trigger, position, _ in hits:
            for shape in shapes[trigger]:
                if position >= read_to[shape] and (match := regex(shape.pattern).match(text, position)):
                    read_to[shape] = match.end()
                    if match["secret"] and not (shape.tag == "kv" and _is_code(text, *match.span("secret"))):
                        yield Span(*match.span("secret"), shape.tag)
    yield from _key_tails(text)


def _is_code(text: str, start: int, end: int) -> bool:
    """As in `token = read_token_from(file)`. With a marker there, a judge would see a hard-coded secret."""
    value = text[start:end]
    if text[start - 1] in "\"'" or not regex(_NAME).fullmatch(value):
        return False
    return (text.startswith(("(", "["), end) or regex(_OWNER).match(value) is not None) and is_wordy(value)


def _key_tails(text: str) -> Iterator[Span]:
    """The end of a private key without its start, as `tail` or a hunk shows it."""
    floor = 0
    for end in regex(_KEY_END).finditer(text):
        *lines, indent = text[max(floor, end.start() - _LONGEST_KEY) : end.start()].split("\n")
        start = body_end = end.start() - len(indent)
        while lines and regex(r"[ \t-]*+[A-Za-z0-9+/=]++\r?").fullmatch(lines[-1]):
            start -= len(lines.pop()) + 1
        if body_end - start > 16:
            yield Span(start, end.end(), "pem")
        floor = end.end()


@cache
def _plan() -> tuple[Prefilter, list[list[_Shape]]]:
    prefilter = Prefilter(sorted({trigger for shape in _SHAPES for trigger in shape.triggers.split()}))
    return prefilter, [[shape for shape in _SHAPES if each in shape.triggers.split()] for each in prefilter.triggers]
