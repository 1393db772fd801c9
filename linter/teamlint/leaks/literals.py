"""Literals: where a quoted or bare value ends, and whether its place makes it a secret."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.leaks.model import Document, Leak, credential, regex
from teamlint.leaks.values import JUDGED_LENGTH, MIN_LENGTH, Expect, is_password_of_words, is_secret


class ValuePlace(NamedTuple):
    """What is known of a value from the text before it."""

    label: str
    expect: Expect
    is_certain: bool = False  # a setting, not a sentence, so that even words are a password
    is_guess: bool = False  # the name may be an attribute's, so that numbers and words are none

    def holds(self, value: str) -> bool:
        if self.is_guess:
            return not value.isdigit() and is_secret(value, self.expect)
        if is_secret(value, self.expect):
            return True
        return self.is_certain and self.expect == "password" and is_password_of_words(value)

    def certain(self) -> "ValuePlace":
        return ValuePlace(self.label, self.expect, True, self.is_guess)  # several times as fast as _replace


PASSWORD = ValuePlace("password", "password")

_QUOTED_BY_OPENER = {
    '"': r'"""([^"\n]++)"""|"((?:[^"\\\n]|\\.)*+)"',
    "'": r"'((?:[^'\n]|''(?=[!-~]))*+)'",
    "`": r"`([^`\n]*+)`",
    "\\": r'\\"([^"\\\n]*+)\\"',
    "*": r"\*\*([^*\s`]++)\*\*(?![!-+/-~])",
    **dict.fromkeys("“‘「『【", "[“‘「『【] ?([^“‘「『【”’」』】\n]*?) ?[”’」』】]"),
}
_YAML_PREAMBLE = r"(?:&[a-z][\w-]{0,40}|!!str) +(?=[^\s#])|[|>][-+]?\r?\n +(?=\S++[ \r]*(?:\n|\Z))"

# A bare value runs to the next space or Chinese character, unless what surrounds it ends it sooner.
_CHARACTER = r"[!-~\xa1-\xff]"
_BARE = _CHARACTER + "++"
_LONG_ENOUGH = f"{_CHARACTER}{{{MIN_LENGTH['password']}}}"
_BARE_IN_URL = rf"(?:(?![&#\"'`<>)\\]){_CHARACTER})++"
_BARE_IN_EXPANSION = rf"(?:(?!\}}){_CHARACTER})++"
_NEXT_FIELD = (
    r"[;&,](?:[a-z_]{3,}(?:[A-Z][a-z]+)*|(?:[A-Z][a-z]+ ?){1,3})[=:]|</[a-zA-Z_:.-]+>|<br ?/?>|\\n"
    r'|[}\]]{0,8}+,[{\[]{0,4}+\\?"[^\s"]{1,64}+":'  # JSON without spaces
)
_MORE_WORDS = r"(?<!,) [A-Za-z(]++(?![\w.]*+[:=])"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def secret_at(document: Document, position: int, place: ValuePlace, lead: str) -> Iterator[Leak]:
    """The value at a position, if it is a secret. `lead`, the line before its name, tells how a bare value ends."""
    text = document.text
    if text[position : position + 1] in "&!|>" and (preamble := regex(_YAML_PREAMBLE).match(text, position)):
        position = preamble.end()
    pattern = _QUOTED_BY_OPENER.get(text[position : position + 1])
    if pattern and (quoted := regex(pattern).match(text, position)):
        start, end = quoted.span(quoted.lastindex or 0)
        # Anything glued to the closing quote shows that the quote belongs to a bare value.
        if not regex(r"\w").match(text, quoted.end()):
            if place.holds(text[start : min(end, start + JUDGED_LENGTH)]):
                yield credential(place.label, start, end)
            return
    if not document.is_syntax(position):
        yield from _bare_secret(text, position, place, lead)


def _bare_secret(text: str, start: int, place: ValuePlace, lead: str) -> Iterator[Leak]:
    if not regex(_LONG_ENOUGH).match(text, start):
        return
    pattern = regex(_bare_pattern(lead))
    head = pattern.match(text, start, start + JUDGED_LENGTH)
    if not head or text.startswith("…", head.end()):
        return
    if place.is_certain and regex(_MORE_WORDS).match(text, head.end()):
        place = place._replace(is_certain=False)
    if place.holds(_trim(head[0], lead, ".,;:")):
        whole = (pattern.match(text, start) or head)[0]
        # In a sentence a final stop or comma is punctuation; in a setting it is part of the value.
        is_setting = regex(r"\s*(?:- |export |set |ENV )?").fullmatch(lead)
        ends_string = ";" not in lead and text.startswith(tuple("\"'`"), start + len(whole))
        value = whole if is_setting or ends_string else _trim(whole, lead, ".,;")
        yield credential(place.label, start, start + len(value))


def _bare_pattern(lead: str) -> str:
    if lead.endswith(("?", "&", "&amp;")):
        return _BARE_IN_URL
    if lead.endswith("${"):
        return _BARE_IN_EXPANSION
    if not regex(r"[\"'`;,(\[{<>|]").search(lead):
        return _BARE
    stops = [quote for quote in "\"'`" if lead.count(quote) % 2]
    if stops or regex(r"[;,(\[{<>|]").search(lead):
        return rf"(?:(?!{'|'.join([*stops, _NEXT_FIELD])}){_CHARACTER})++"
    return _BARE


def _trim(value: str, lead: str, punctuation: str) -> str:
    """Drops trailing punctuation, and what closes a bracket or emphasis that the lead opened."""
    if value[-1] not in ".,;:)]}*|" or value.endswith("..."):
        return value
    closers = [closer for opener, closer in _CLOSERS.items() if lead.count(opener) > lead.count(closer)]
    if lead.count("**") % 2:
        value = value.removesuffix("**")
    return value.rstrip(punctuation + "".join(closers) + "|" * ("|" in lead))
