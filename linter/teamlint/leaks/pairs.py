"""Secrets that follow their name: settings, assignments, labels in prose, query parameters."""

import re
from collections.abc import Iterator

from teamlint.leaks import names, records, tables
from teamlint.leaks.literals import Place, secret_at
from teamlint.leaks.model import Detector, Document, Leak, regex

_CLOSE_NAME = r"(?:\\?[\"'`]|\*\*|\]){0,3}+(?: ?[(（][^()（）\n]{1,20}[)）])?"
_STRING_PREFIX = r"(?:[bru@](?=[\"']))?"
_SPACE = "[ \t\xa0\u3000]{0,80}+"
_ASSIGN = (
    r"(?::[ ]?[\w\[\]|&' ]{1,24}?[ ]=|[ ](?:string|is)(?=[ ])(?:[ ]=|:)?|:=|=>|\?=|:-|[:：＝]|=(?![=~][ =])"
    "|(?:已?[修更]?改|重置|设置?|默认|统一|均|都|就)?[是为為][:：]?)"
)

# What may stand between a name and its value. The group that matches names the form.
_FORMS = "|".join((
    rf"(?P<below>{_SPACE}[:：=]{_SPACE}(?:[|>][-+]?)?\r?\n{_SPACE}(?=[!-~]{{6,}}+(?<!:)[ \t]*\r?(?:\n|\Z)))",
    rf"(?P<assigned>{_SPACE}{_ASSIGN}(?:\*\*(?![!-~]*\*\*)|\*\*(?=\*\*))?{_SPACE}{_STRING_PREFIX})",
    r"(?P<fallback>\)?[ ](?:\|\||\?\?|or)[ ](?=[\"']))",
    r"(?P<argument>(?<=[\"']),[ ]?(?:default=)?(?=[\"']))",
    r"(?P<setter>\((?=[\"']))",
    r"(?P<element>>(?=[^<\s]{6,256}</))",
    rf"(?P<cell>{_SPACE}\|{_SPACE})",
    rf"(?P<record>(?={_SPACE}(?:[,}}#]|/?>|\r?\n|\Z|value=)))",
    rf"(?P<beside>(?:(?<![ -~])|[ \t]){_SPACE}(?=[!-~]{{0,40}}\d))",
))  # fmt: skip
_PAIR = rf"(?P<word>{names.LAST_WORD}){_CLOSE_NAME}(?:{_FORMS})"


def _read(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    form = match.lastgroup
    lead, name = names.split_name(document.line_before(match.start()), match["word"])
    place = names.place_of(name)
    if name.lower() in ("key", "sig") and lead.endswith(("?", "&")):
        place = names.POSSIBLE_KEY
    if place is None:
        return
    if form in ("record", "argument") and (field := regex(records.NAME_FIELD).search(lead[-24:])):
        name_field = range(
            match.start("word") + len(match["word"]) - len(name) - len(field[0]), match.end("word")
        )
        yield from records.secret_beside(document, name_field, place)
    elif form == "cell" and (rows := tables.rows_below(document, match.end())):
        yield from tables.secrets_in_column(document, rows, lead.lstrip().removeprefix("|").count("|"), place)
    elif _introduces_value(form, lead, name):
        yield from secret_at(document, match.end(), _weakened(place, form, name), lead)


def _introduces_value(form: str | None, lead: str, name: str) -> bool:
    match form:
        case "record":
            return False
        case "argument":  # getenv("NAME", "value"), but not a list of names
            return (
                regex(r"(?i)(?:env|get|set|put|define|header|property|default)\w*\([\"']$").search(lead)
                is not None
            )
        case "setter":
            return regex(r"(?:^|\.)(?:set|with)").search(name) is not None
        case "element":
            return lead.endswith("<")
        case "cell":
            return "|" in lead
        case _:  # `/etc/passwd:12` is a file and a line
            return not (lead.endswith("/") and name.isalpha() and not lead.endswith("//"))


def _weakened(place: Place, form: str | None, name: str) -> Place:
    """A value that is merely near a name has to look generated."""
    if form == "beside" and name.isascii():
        return place._replace(expect="maybe")
    if form == "below" and place.expect == "password" and name.isascii():
        return place._replace(expect="key")
    return place


DETECTORS = (Detector(names.TRIGGERS, _PAIR, _read),)
