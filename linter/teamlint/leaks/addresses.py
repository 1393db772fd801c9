"""Private IPv4 addresses and internal host names, told apart from versions and from names in code."""

import re
from collections.abc import Iterator

from teamlint.leaks import hosts, samples
from teamlint.leaks.model import Detector, Document, Leak, regex, word_set

_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_PRIVATE_IP = (
    r"(?:(?<![A-Za-z0-9])(?<!\w\.)|(?<=\\[nt]))"
    rf"(?:10\.{_OCTET}|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.{_OCTET}\.{_OCTET}(?![A-Za-z0-9]|\.\d)"
)

_INTERNAL_LABELS = ("internal", "corp", "lan")
_REST_OF_NAME = r"(?![\w-])(?:\.[A-Za-z0-9][\w-]{0,62}+){0,8}+"
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
_TOP_LEVEL = word_set("com net org edu gov cn io co ai dev cloud tech hk tw jp kr sg uk de fr us local")
# Also common words in code, so they count only after a domain of their own, as in git.corp.harbor.app.
_WORDY_TOP_LEVEL = word_set("app xyz biz top vip site online team work club ltd group me cc tv eu ca au in ru")
_PACKAGE_ROOTS = word_set(
    "com org net io cn java javax jdk sun kotlin kotlinx scala android androidx llvm system microsoft"
)
_STAND_IN = r"your(?:[-_]|$|host|domain|company|server|org|team|app|site|service|name|db|project)"
_HOST_LABEL = (
    r"(?:(?i:host(?:name)?|server|endpoint|addr(?:ess)?)|主机名?|域名|地址)[\"'*]{0,2} ?[:=：][ *]{0,4}[\"'`]?$"
)
_CODE_NOUN = r"(?:sub)?(?:module|package|namespace|class|attribute|property|field|flag|option|setting|label)s?"
_CALLED_CODE_AFTER = (
    rf"[`\"']? ?(?:{_CODE_NOUN}\b(?! (?:registry|index|mirror|server|repo|proxy))|模块|包(?![含括])|命名空间|字段|属性)"
    r"|[\"']?[:=] ?(?:true|false)\b"
)
_CALLED_CODE_BEFORE = rf"\b{_CODE_NOUN} `$"
# What stands before `.internal` in code rather than in a host name.
_OBJECTS = word_set(
    "self this cls super config conf cfg options opts settings props state ctx context module exports "
    "process window global args params obj object item node data meta metadata spec req res request response "
    "err error errors result value values flags type types visibility scope package pkg lib util utils "
    "foo bar env info entry iface symbol"
)


def detectors(internal_domains: tuple[str, ...]) -> Iterator[Detector]:
    yield Detector(
        ("10.", "172.", "192.168."), _PRIVATE_IP, _read_ip, outline=r"\d{2,3}\.\d{1,3}\.\d", finds_addresses=True
    )
    if domains := tuple(filter(None, (domain.lower().strip("*. ") for domain in internal_domains))):
        names = "|".join(map(re.escape, domains))
        yield Detector(
            domains, rf"(?<![\w-])(?i:{names})(?![\w-]|\.[A-Za-z0-9])", _read_team_host, finds_addresses=True
        )
    labels = tuple(f".{label}" for label in _INTERNAL_LABELS)
    yield Detector(
        labels, rf"(?<=[A-Za-z0-9])\.(?i:{'|'.join(_INTERNAL_LABELS)}){_REST_OF_NAME}", _read_host, finds_addresses=True
    )


def _read_ip(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if _is_reported(match[0], document) and not _is_other_number(document, *match.span()):
        prefix = regex(r"/([12]?\d|3[012])(?![\w/])").match(document.text, match.end())
        is_textbook = hosts.is_textbook_ip(match[0], int(prefix[1]) if prefix else None)
        is_doubtful = is_textbook or samples.is_called_example(document, match.start())
        yield Leak("address", "private IP address", *match.span(), is_doubtful)


def _is_reported(host: str, document: Document) -> bool:
    return not hosts.is_well_known(host) and not hosts.is_allowed(host, document.hosts)


def _read_team_host(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start = _name_start(document, match.start())
    if not hosts.is_allowed(document.text[start : match.end()], document.hosts):
        yield Leak("address", "internal host name", start, match.end())


def _read_host(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start, end = _name_start(document, match.start()), match.end()
    name = document.text[start:end]
    if "." in name and _is_host(document, start, end) and _is_reported(name, document):
        in_sample = samples.is_sample_file(document.path) or samples.is_fenced(document, start)
        yield Leak("address", "internal host name", start, end, hosts.is_textbook_name(name, in_sample=in_sample))


def _name_start(document: Document, position: int) -> int:
    before = document.line_before(position, 253)
    lead = before.rstrip(_NAME_CHARACTERS)
    name = before[len(lead) :].rpartition("..")[2]
    if lead.endswith("\\") and name.startswith(("n", "t")):
        name = name[1:]
    return position - len(name.lstrip("._-"))


def _is_host(document: Document, start: int, end: int) -> bool:
    name = document.text[start:end]
    before, after = document.line_before(start), document.text[end : end + 32]
    labels = name.lower().split(".")
    if name[:4].lower() == "your" and regex(_STAND_IN).match(labels[0]):
        return False
    if before.endswith("://"):
        return True
    if not _ends_like_a_host(labels):
        return False  # a file such as app.internal.ts, or a member of a package
    if regex(r"(?://|\w@)$").search(before[-2:]) or regex(r":\d{2,5}\b(?!:\d)").match(after):
        return True
    if document.is_syntax(start) or labels[0] in ("self", "this") or samples.is_fenced_syntax(document, start):
        return False
    if regex(_HOST_LABEL).search(before[-24:]):
        return True
    if labels[0] in _PACKAGE_ROOTS or "_" in name or _is_in_code_or_path(before, after):
        return False
    return "internal" not in labels or not _is_code_name(document, name, before, after)


def _ends_like_a_host(labels: list[str]) -> bool:
    if labels[-1] in _WORDY_TOP_LEVEL:
        return labels[-2] not in _INTERNAL_LABELS
    return labels[-1] in _INTERNAL_LABELS or labels[-1] in _TOP_LEVEL


def _is_in_code_or_path(before: str, after: str) -> bool:
    return bool(
        before.endswith(("/", "$", "!", ").", "].", "?.", "`@"))
        or regex(r"\s*+(?:import|from|package|using|namespace)(?: static)? ").fullmatch(before)
        or regex(r"[(\[](?![^\0-~])| ?[=!]==?| = |\.\*").match(after)
    )


def _is_code_name(document: Document, name: str, before: str, after: str) -> bool:
    """Whether the name is a module's or a setting's, which `internal` can be, unlike `corp` and `lan`."""
    first, *others = name.lower().split(".")
    if first in _OBJECTS and (len(others) == 1 or first not in ("config", "data", "node", "metadata")):
        return True
    if document.is_code and len(others) == 1 and not (before.endswith(("'", '"')) or "-" in name):
        return True
    if regex(_CALLED_CODE_AFTER).match(after) or regex(_CALLED_CODE_BEFORE).search(before[-16:]):
        return True
    is_capitalised_in_prose = name.istitle() and len(others) > 1 and not (document.is_code or before.endswith("`"))
    return not (name.islower() or name.isupper() or is_capitalised_in_prose)


_BEFORE_VERSION = (
    r"(?:(?i:version|\bver\.?|firmware|tensorrt|cudnn|section|clause|chapter|版本号?|章节|§|第)[\s\"'`*_:：=为是]{0,6}"
    r"|(?i:bump|upgrade|patch|update(?= v8)) \S+ to |\w[=~<>]="
    r"|(?:Chrome|Firefox|Safari|Opera|Edge?|Version|(?i:mozilla/|user-agent).*[A-Za-z])/)$"
)
_AFTER_VERSION = (
    r"[-+~.](?:alpha|beta|rc|dev|post|dfsg|SNAPSHOT|RELEASE|Final|jar|tar|tgz|zip|whl|nupkg|exe|dll|msi|deb|rpm)|-\d\)"
    r"|-(?:py|cp)\d|[-_.](?:x86|x64|amd64|arm64|aarch64|linux|win|noarch|el\d)"
    r"| ?(?:小?节(?!点)|章|条款|版本)"
)
# These also label machines, so they count only before a number with small parts.
_PERHAPS_BEFORE_VERSION = r"(?i:(?:release|oracle|windows)[\s\"'`*_:：=]{0,6}|build[ \"'`*_]{1,3})$"
_SMALL_PARTS = r"10\.1?\d\.1?\d\.\d+"
_SECTION = r"10(?:\.(?:[1-9]|1\d)){3}\.?[ \t]++[^\s(（]"  # with its title
# An SVG path drops the space before a fraction, so that `10.2 .3 .4` reads as an address.
_PATH_DATA = r"(?:\bd=[\"']|^(?=.{60}))(?=.*[A-Za-z])[\d., MmLlHhVvCcSsQqTtAaZz-]++$"


def _is_other_number(document: Document, start: int, end: int) -> bool:
    """Whether four numbers are a version, a section's number or part of a drawing, and no address."""
    text, before = document.text, document.line_before(start, 80)
    return bool(
        regex(_BEFORE_VERSION).search(before)
        or regex(_AFTER_VERSION).match(text, end)
        or regex(_PATH_DATA).search(before)
        or (regex(_SMALL_PARTS).match(text, start) and regex(_PERHAPS_BEFORE_VERSION).search(before))
        or (before.startswith("#") and regex("#{1,6} ").fullmatch(before) and regex(_SECTION).match(text, start))
    )
