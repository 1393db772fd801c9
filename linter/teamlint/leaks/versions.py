"""Tells a four-part version or section number from a private IPv4 address."""

from teamlint.leaks.model import Document, regex

_BEFORE = (
    r"(?:(?i:version|\bver\.?|firmware|section|clause|chapter|版本号?|章节|§|第)[\s\"'`*_:：=为是]{0,6}"
    r"|(?i:bump|upgrade|patch|update(?= v8)) \S+ to |\w[=~<>]="
    r"|(?:Chrome|Firefox|Safari|Opera|Edge?|Version|(?i:mozilla/|user-agent).*[A-Za-z])/)$"
)
_AFTER = (
    r"[-+~.](?:alpha|beta|rc|dev|post|dfsg|SNAPSHOT|RELEASE|Final|jar|tar|tgz|zip|whl)|-\d\)"
    r"| ?(?:小?节(?!点)|章|条款|版本)"
)
# These also label machines, so they count only before a number with small parts.
_PERHAPS_BEFORE = r"(?i:(?:release|oracle|windows)[\s\"'`*_:：=]{0,6}|build[ \"'`*_]{1,3})$"
_SMALL_PARTS = r"10\.1?\d\.1?\d\.\d+"
_SECTION = r"10(?:\.(?:[1-9]|1\d)){3}\.?[ \t]++[^\s(（]"  # with its title


def is_version_or_section(document: Document, start: int, end: int) -> bool:
    text, before = document.text, document.line_before(start, 80)
    return bool(
        regex(_BEFORE).search(before)
        or regex(_AFTER).match(text, end)
        or (regex(_SMALL_PARTS).match(text, start) and regex(_PERHAPS_BEFORE).search(before))
        or (before.startswith("#") and regex("#{1,6} ").fullmatch(before) and regex(_SECTION).match(text, start))
    )
