"""Secrets that follow their name: settings, assignments, labels in prose, query parameters."""

import re
from collections.abc import Iterable

from teamlint.leaks import names, records, tables
from teamlint.leaks.literals import Place, secret_at
from teamlint.leaks.model import Detector, Document, Leak, regex

_CLOSE_NAME = r"(?:\\?[\"'`]|\*\*|\]){0,3}+(?: ?[(（][^()（）\"'\n]{1,20}[)）])?"
_STRING_PREFIX = r"(?:[bru@](?=[\"']))?"
# Any space within a line. A class that lists the wide ones is slow to compile.
_SPACE = r"(?u:[^\S\n-\r\x1c-\x1f\x85]{0,80}+)"
_CLOSE_BOLD = r"(?:\*\*(?![!-~]{1,256}\*\*)|\*\*(?=\*\*))?"  # of the label, not the value's own opening
_ASSIGN = "|".join((
    r":[ ]?[\w\[\]|&' ]{1,24}?[ ]=",  # with a type annotation
    r"(?<=[ ])(?:string|is)(?=[ ])(?:[ ]=|:)?",
    r":=|=>(?=[ \"'])|\?=|:-|:(?!:\w)|[：＝]|=(?![=~][ =])",
    "(?:已?[修更]?改|重置|设置?|默认|统一|均|都|就)?[是为為][:：]?",
))  # fmt: skip

# What may stand between a name and its value. The group that matches names the form.
_FORMS = "|".join((
    rf"(?P<below>{_SPACE}[:：=]{_SPACE}(?:[|>][-+]?)?\r?\n{_SPACE}(?=[!-~]{{6,}}+(?<!:)[ \t]*\r?(?:\n|\Z)))",
    rf"(?P<assigned>{_SPACE}(?:{_ASSIGN}){_CLOSE_BOLD}{_SPACE}{_STRING_PREFIX})",
    r"(?P<fallback>\)?[ ](?:\|\||\?\?|or)[ ](?=[\"']))",
    r"(?P<argument>(?<=[\"']),[ ]?(?:default=)?(?=[\"']))",
    r"(?P<setter>\((?=[\"']))",
    r"(?P<element>>(?=[^<\s]{6,256}</))",
    rf"(?P<cell>{_SPACE}\|{_SPACE})",
    rf"(?P<record>(?={_SPACE}(?:[,}}#]|/?>|\r?\n|\Z|value=)))",
    rf"(?P<beside>(?:(?<![ -~])|[ \t]){_SPACE}(?=[!-~]{{0,40}}?(?:\d|[a-z][A-Z]{{2}})))",
))  # fmt: skip
# Shortcuts that drop the commonest hits, a word in a sentence and a variable, before Python sees them.
_SENTENCE = r" (?!is\b|or |string )[a-z]++[,.]?\s"
_VARIABLE = r"[\"']?(?:\$\{[A-Z_]+\}|os\.environ|process\.env\.|[a-z]+\.[a-z_]+[,;)]*\s)"
_PAIR = rf"(?P<word>{names.LAST_WORD})(?!{_SENTENCE}){_CLOSE_NAME}(?>{_FORMS})(?!{_VARIABLE})"
_USER = r"[\w.@-]{1,40} ?/ ?"  # after a double label, as in 账号/密码：admin/…
_ACCESSOR = r"(?i)(?:env|get|set|put|define|header|property|default)\w*\([\"']$"


def _read(document: Document, match: re.Match[str]) -> Iterable[Leak]:
    form = match.lastgroup
    lead, name = names.split_name(document.line_before(match.start()), match["word"])
    field = records.name_field(lead) if form in ("record", "argument") else None
    if (form == "record" and not field) or not (place := _place(lead, name)):
        return ()
    if field:
        end = match.end("word")
        return records.secret_beside(document, range(end - len(name) - len(field), end), place)
    if form == "cell" and (rows := tables.rows_below(document, match.end())):
        column = lead.lstrip().removeprefix("|").count("|")
        return tables.secrets_in_column(document, rows, column, place)
    if _introduces_value(match, lead, name):
        user = lead.endswith("/") and not name.isascii() and regex(_USER).match(document.text, match.end())
        return secret_at(document, (user or match).end(), _weakened(place, form, name), lead)
    return ()


def _place(lead: str, name: str) -> Place | None:
    is_query_key = name == "key" and lead.endswith(("?", "&"))
    return names.POSSIBLE_KEY if is_query_key else names.place_of(name)


def _introduces_value(match: re.Match[str], lead: str, name: str) -> bool:
    match match.lastgroup:
        case "beside" if name.lower() == "pass":  # the verb
            return False
        case "argument":  # getenv("NAME", "value"), but not a list of names
            return regex(_ACCESSOR).search(lead[-40:]) is not None
        case "setter":
            return regex(r"(?:^|\.)(?:set|with)").search(name) is not None
        case "element":
            return lead.endswith("<")
        case "cell":  # of a table, not an alternative in a regular expression
            return lead.lstrip().startswith("|") or " | " in lead
        case _:
            is_test_result = match[0].startswith("PASS:") and name == "PASS"
            is_file = lead.endswith("/") and name in ("passwd", "password", "token")  # /etc/passwd:12
            is_qualified = lead.endswith("::") or (name == "secret" and lead.endswith(":"))  # also an ARN
            return not (is_test_result or is_file or is_qualified)


def _weakened(place: Place, form: str | None, name: str) -> Place:
    """A value that is merely near a name has to look generated."""
    if form == "beside" and name.isascii():
        return place._replace(expect="maybe")
    if form == "below" and place.expect == "password" and name.isascii():
        return place._replace(expect="key")
    return place


DETECTORS = (Detector(names.TRIGGERS, _PAIR, _read),)
