"""Literals: where a quoted or bare value ends, and whether its place makes it a secret."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.leaks.model import Document, Leak, credential, regex
from teamlint.leaks.samples import is_fenced_syntax
from teamlint.leaks.values import JUDGED_LENGTH, MIN_LENGTH, Expect, is_password_of_words, is_secret
from teamlint.leaks.words import is_random, is_strong_password


class ValuePlace(NamedTuple):
    """What is known of a value from the text before it."""

    label: str
    expect: Expect
    is_certain: bool = False  # a setting, not a sentence, so that even words are a password
    is_guess: bool = False  # the name may be an attribute's, so that numbers and words are none
    needs_random: bool = False  # the value is merely near the name, so it has to look like nothing else
    other: str = ""  # the pattern of something else that goes by this name

    def holds(self, value: str) -> bool:
        if self.other and regex(self.other).fullmatch(value):
            return False
        if self.needs_random:
            is_word = is_secret(value, self.expect) and not regex(r"[ (){}<>]").search(value)
            return is_word and (is_random(value) or (self.expect == "password" and is_strong_password(value)))
        if self.is_guess:
            return not value.isdigit() and is_secret(value, self.expect)
        if is_secret(value, self.expect):
            return True
        return self.is_certain and self.expect == "password" and is_password_of_words(value)

    def in_table(self) -> "ValuePlace":
        """Tables also list design tokens, names of headers and ticket numbers."""
        return self._replace(other=r"[A-Z]{2,5}-\d+") if self.expect == "password" else self._replace(needs_random=True)

    def certain(self) -> "ValuePlace":
        return ValuePlace(self.label, self.expect, True, *self[3:])  # several times as fast as _replace


PASSWORD = ValuePlace("password", "password")
GENERATED_PASSWORD = ValuePlace("password", "password", needs_random=True)

# The start of a value with digits or capitals among its letters. It lets a pattern pass over plain words.
MIXED_WORD = r"(?:[\"'`“「]|\*\*)?(?=[!-~]{6})[!-~]{0,40}?(?:[A-Za-z][!-/@_]?\d|\d[A-Za-z]|[a-z][A-Z]{2})"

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
        yield from (leak for leak in _bare_secret(text, position, place, lead) if not _is_code(document, leak))


def _is_code(document: Document, leak: Leak) -> bool:
    """Whether a bare value is an expression. People also paste settings under any language, so a random word is not."""
    value = document.text[leak.start : min(leak.end, leak.start + JUDGED_LENGTH)]
    is_expression = regex(r"[(\[{]|[A-Za-z_$][\w$]*+(?:[(\[<)}]|(?:\??\.|::?|->)[A-Za-z_]{2})").match(value)
    is_identifier = value.rstrip(",;)").isidentifier() and not is_random(value)
    if is_expression and document.is_code and document.is_minified(leak.start):
        return True
    return bool(is_expression or is_identifier) and is_fenced_syntax(document, leak.start)


def _bare_secret(text: str, start: int, place: ValuePlace, lead: str) -> Iterator[Leak]:
    if not regex(_LONG_ENOUGH).match(text, start):
        return
    pattern = regex(_bare_pattern(lead))
    head = pattern.match(text, start, start + JUDGED_LENGTH)
    if not head or text.startswith("…", head.end()):
        return
    if place.is_certain and regex(_MORE_WORDS).match(text, head.end()):
        place = place._replace(is_certain=False)
    # In a document inside a string, an escaped line end or quote is no part of the value.
    judged = regex(r"\\(?:n|\\*+\")").split(head[0], 1)[0] if "\\n" in lead else head[0]
    if judged and place.holds(_trim(judged, lead, ".,;:")):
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
