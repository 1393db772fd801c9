"""The vendors that detect-secrets decides.

Importing it takes longer than a whole lint, so a plugin is loaded only for a word that already has
the vendor's outline and is no placeholder. Its `verify`, which calls the vendor, is never used.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.prefilter import LONG_WORD
from teamlint.leaks.tokens import is_encoded_data
from teamlint.leaks.values import is_token_body


class _Vendor(NamedTuple):
    label: str
    plugin: str  # module and class, below detect_secrets.plugins
    outline: str  # of the secret
    lead: str = ""  # what must precede it, for a secret with no prefix of its own


def _named(vendor: str) -> str:
    return rf"(?i)(?<![a-z])(?:{vendor})[\w-]{{0,20}}(?:key|pwd?|pass|password|token)[\"'\] :=>]{{1,12}}$"


_VENDORS = (
    _Vendor("Artifactory token", "artifactory.ArtifactoryDetector", r"AKC[^\W_]{10,}|AP[\dA-F][^\W_]{21,}"),
    _Vendor("Discord bot token", "discord.DiscordBotTokenDetector", r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}"),
    _Vendor("GitLab token", "gitlab_token.GitLabTokenDetector", r"(?:gl[a-z]{2,5}-|GR1348941)[\w-]{20,}"),
    _Vendor("Mailchimp API key", "mailchimp.MailchimpDetector", r"[0-9a-z]{32}-us\d\d?"),
    _Vendor("PyPI token", "pypi_token.PypiTokenDetector", r"pypi-AgE[\w-]{80,}"),
    _Vendor("Square OAuth secret", "square_oauth.SquareOAuthDetector", r"sq0csp-[\w-]{43,}"),
    _Vendor("Twilio key", "twilio.TwilioKeyDetector", r"(?:AC|SK)[0-9a-z]{32}"),
    _Vendor(
        "Cloudant credential",
        "cloudant.CloudantDetector",
        r"[0-9a-f]{64}|[a-z]{24}",
        _named("cloudant|clou?_|cl[_-]"),
    ),
    _Vendor("SoftLayer API key", "softlayer.SoftlayerDetector", r"[0-9a-z]{64}", _named("softlayer|sl")),
    _Vendor(
        "SoftLayer API key",
        "softlayer.SoftlayerDetector",
        r"[0-9a-z]{64}",
        r"https?://api\.softlayer\.com/soap/v3(?:\.1)?/$",
    ),
    _Vendor("IBM COS HMAC key", "ibm_cos_hmac.IbmCosHmacDetector", r"[0-9a-f]{48}", _named("ibm|cos")),
    _Vendor("IBM Cloud IAM key", "ibm_cloud_iam.IbmCloudIamDetector", r"[\w-]{44}", _named("ibm|iam|cloud")),
)
_TELEGRAM = _Vendor("Telegram bot token", "telegram_token.TelegramBotTokenDetector", r"[\w-]{35}", r"(?<!\d)\d{8,10}:$")
_AWS = _Vendor("AWS secret access key", "aws.AWSKeyDetector", r"[A-Za-z0-9/+]{40}")

_ANY_OUTLINE = "|".join(dict.fromkeys(vendor.outline for vendor in (*_VENDORS, _TELEGRAM)))
_CANDIDATE = rf"(?<![\w-])(?:{_ANY_OUTLINE})(?![\w-])"
_AWS_CANDIDATE = (
    r"(?i:aws[\w .-]{0,20}?(?:key|pw|pass|token))[\w\"'\] :=>,(-]{0,20}?"
    rf"[\"'](?P<secret>{_AWS.outline})[\"']"
)


@cache
def _plugin(name: str) -> Callable[[str], Iterable[str]]:
    module, _, detector = name.partition(".")
    plugin = getattr(import_module(f"detect_secrets.plugins.{module}"), detector)()
    analyze: Callable[[str], Iterable[str]] = plugin.analyze_string
    return analyze


def _confirms(vendor: _Vendor, secret: str, lead: str = "") -> bool:
    return is_token_body(secret) and any(_plugin(vendor.plugin)(lead + secret[:1024]))


def _is_base64_line(text: str, word: re.Match[str]) -> bool:
    """Whether the word starts a line of a certificate or the like, which can look like Artifactory's."""
    above = text[max(0, word.start() - 62) : word.start()]
    return word[0].startswith(("AP", "AKC")) and regex(r"[A-Za-z0-9+/]{60}\r?\n\Z").search(above) is not None


def _read_word(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    before = document.line_before(match.start(), 80)
    is_sequence = match[0].isalpha() and match[0].isupper()  # of a protein, which may start as Artifactory's do
    if is_sequence or is_encoded_data(document.text, match.start()) or _is_base64_line(document.text, match):
        return
    for vendor in (*_VENDORS, _TELEGRAM):
        if regex(vendor.outline).fullmatch(match[0]):
            lead = regex(vendor.lead or "$").search(before)
            if lead and _confirms(vendor, match[0], lead[0]):
                bot_id = len(lead[0]) if vendor is _TELEGRAM else 0
                yield credential(vendor.label, match.start() - bot_id, match.end())
                return


def _read_aws(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if is_token_body(match["secret"]) and any(_plugin(_AWS.plugin)(match[0])):
        yield credential(_AWS.label, *match.span("secret"))


DETECTORS = (
    Detector((LONG_WORD, "akc"), _CANDIDATE, _read_word),
    Detector(("aws",), _AWS_CANDIDATE, _read_aws),
)
