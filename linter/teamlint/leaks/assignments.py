"""Secrets that follow their name: settings, assignments, labels in prose, query parameters."""

import re
from collections.abc import Iterable, Iterator

from teamlint.leaks import columns, names, records
from teamlint.leaks.literals import ValuePlace, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.values import JUDGED_LENGTH, is_secret

_CLOSE_NAME = r"(?:\\?[\"'`]|\*\*|\]|】|」){0,3}+(?: ?[(（][^()（）\"'\n]{1,20}[)）])?"
# What may stand before a string: a prefix, or a type that wraps it.
_WRAPPER = r"(?:new )?(?:Secret\w{0,6}|String(?:::from)?|\[\]byte|Buffer\.from|Some|Field|ref|useState)\("
_STRING_PREFIX = rf"(?:(?:{_WRAPPER}|\(\r?\n[ \t]*+)?[bruN@]?(?=[\"']))?"
# Any space within a line. A class that lists the wide ones is slow to compile.
_SPACE = r"(?u:[^\S\n-\r\x1c-\x1f\x85]{0,80}+)"
_CLOSE_BOLD = r"(?:\*\*(?![!-~]{1,256}\*\*)|\*\*(?=\*\*))?"  # of the label, not the value's own opening
_ASSIGN = "|".join((
    r":[ ]?[\w\[\]|&' ]{1,24}?[ ]=",  # with a type annotation
    r"(?<=[ ])(?:string|is)(?=[ ])(?:[ ]=|:)?",
    r"\[\d{0,4}\][ ]?=|:=|=>(?=[ \"'])|\?=|:-|:(?!:\w)|[：＝]|=(?![=~][ =])",
    "(?:已?[修更]?改|重置|设置?|默认|统一|均|都|就)?[是为為][:：]?",
))  # fmt: skip

_FENCE = r"(?:\s{0,40}+(?:```|~~~)\w{0,12}+[ \r]*+\n)?"

# What may stand between a name and its value. The group that matches names the form.
_FORMS = "|".join((
    rf"(?P<below>{_SPACE}[:：=]{_SPACE}(?:[|>][-+]?)?\r?\n{_FENCE}{_SPACE}"
    r"(?=[!-~]{6,}+(?<!:)[ \t]*\r?(?:\n|\Z)))",
    r"(?P<listed>(?:(?<=[sS])|(?<=[sS]\"))[ ]?[:=](?:[ ]?\[\s*+|[ \r]*+\n *+- ++))",
    r"(?P<compared>[ ]?(?:[=!]==?|\.equals\()[ ]?(?=[\"']))",
    rf"(?P<assigned>{_SPACE}(?:{_ASSIGN}){_CLOSE_BOLD}{_SPACE}{_STRING_PREFIX})",
    r"(?P<bracketed>[ ]?(?=[「『【“]))",
    r"(?P<fallback>\)?[ ](?:\|\||\?\?|or)[ ](?=[\"']))",
    r"(?P<argument>(?<=[\"']),\s{0,40}+(?:default=)?(?=[\"'][^\"'\n]{6,}+[\"'](?!:)))",
    r"(?P<setter>\((?=[\"']))",
    r"(?P<element>(?:[ ][\w:]++=\"[^\"\n]{0,80}+\"){0,3}+>\s{0,80}+(?:<!\[CDATA\[|<value>)?"
    r"(?=[^<\s]{6,256}+\s{0,80}+</))",
    r"(?P<sibling></(?:key|name)>\s{0,80}+<(?:string|value)>)",
    rf"(?P<cell>{_SPACE}\|{_SPACE})",
    rf"(?P<record>(?={_SPACE}(?:[,}}#]|/?>|\r?\n|\Z|(?:android:)?value=)))",
    rf"(?P<beside>(?:(?<![ -~])|[ \t]){_SPACE}(?=[!-~]{{0,40}}?(?:\d|[a-z][A-Z]{{2}})))",
))  # fmt: skip
# Shortcuts that drop the commonest hits, a word in a sentence and a variable, before Python sees them.
_SENTENCE = r" (?!is\b|or |string )[a-z]++[,.]?\s"
_VARIABLE = r"[\"']?(?:\$\{[A-Z_]+\}|os\.environ|process\.env\.|[a-z]+\.[a-z_]+[,;)]*\s)"
_PAIR = rf"(?P<word>{names.LAST_WORD})(?!{_SENTENCE}){_CLOSE_NAME}(?>{_FORMS})(?!{_VARIABLE})"
# A double label, as in `账号密码：admin / …` or `AK/SK: … / …`.
_FIRST_LABEL = r"(?:[账帐][号户]|用户名|用户(?=[/ 和])|(?i:\b(?:user(?:name)?|login|account|ak)))(?: ?/ ?|[和与及、]?)$"
_FIRST_VALUE = r"`?([\w.@-]{1,64}+)`?(?: ?[/／、] ?| \| |，)(?=[!-~])"
_ITEM = r"[\"']?[^\s,\"'\]]++[\"']?(?:,\s*+|(?:[ \t]++#[^\n]*+)?[ \r]*+\n *+- ++)"
_LONGEST_LIST = 100
_ACCESSOR = r"(?i)(?:env|get|set|put|add|append|fetch|config|define|header|property|default)\w*\([\"']$"
# What makes a name and a value with only a space between them a setting: a Dockerfile, a netrc, a command.
_SETTING_LEAD = r"(?:^\s*+(?:ENV|ARG|#define)|\b(?:setx|setenv|SetEnv|set(?: -\w+)*|(?:login|machine) \S+)) +[\"']?$"
# Beside one of these keys, `pass` is a test's result.
_OTHER_OUTCOME = r"(?i)(?<![\w-])(?:fail|warn|warning|skip)[\"']?[ ]*+[:=]"
_XML_TEXT = r"[^<\s]+?(?=\]\]>|[<\s])"


def _read(document: Document, match: re.Match[str]) -> Iterable[Leak]:
    form = match.lastgroup
    if form == "assigned" and document.is_code and _is_expression(document, match.end()):
        return ()
    before = document.line_before(match.start())
    if form == "record" and "key" not in (lower := before.lower()) and "name" not in lower:
        return ()  # the commonest match by far: a word that ends a line or a clause, with no `key:` before it
    lead, name = names.split_name(before, match["word"])
    field = records.name_field(lead) if form in ("record", "argument") else None
    if (form == "record" and not field) or not (place := _place(lead, name)):
        return ()
    if form in ("element", "sibling"):
        return _secret_in_element(document, match, place, lead)
    if field:
        end = match.end("word")
        return records.secret_beside(document, range(end - len(name) - len(field), end), place)
    if form == "cell" and (rows := columns.rows_below(document, match.end())):
        column = lead.lstrip().removeprefix("|").count("|")
        return columns.secrets_in_column(document, rows, column, place)
    if name.lower() == "pass" and regex(_OTHER_OUTCOME).search(
        document.text, max(0, match.start() - 120), match.end() + 120
    ):
        return ()
    if form == "listed":
        return _secrets_in_list(document, match.end(), place) if name[-1] in "sS" else ()
    place = _adjusted(place, match, lead, name)
    if form in ("assigned", "below", "beside", "cell") and _is_second_label(lead, name):
        return _secrets_after_double_label(document, match.end(), place, lead)
    return secret_at(document, match.end(), place, lead) if _introduces_value(document, match, lead, name) else ()


def _is_expression(document: Document, position: int) -> bool:
    return document.text[position : position + 1].isalnum() and document.is_syntax(position)


def _secret_in_element(document: Document, match: re.Match[str], place: ValuePlace, lead: str) -> Iterator[Leak]:
    """The text of an XML element that its tag, an attribute or the element before it names."""
    is_named = match.lastgroup == "sibling" or regex(r"<(?:\w++:)?$").search(lead[-24:]) or records.name_field(lead)
    value = is_named and regex(_XML_TEXT).match(document.text, match.end(), match.end() + 4 * JUDGED_LENGTH)
    if value and place.certain().holds(value[0][:JUDGED_LENGTH]):
        yield credential(place.label, *value.span())


def _is_second_label(lead: str, name: str) -> bool:
    return (not name.isascii() or "/" in lead[-2:]) and regex(_FIRST_LABEL).search(lead[-16:]) is not None


def _secrets_in_list(document: Document, position: int, place: ValuePlace) -> Iterator[Leak]:
    for _ in range(_LONGEST_LIST):
        if regex(r"[\w-]++:\s").match(document.text, position):
            return  # a list of records
        yield from secret_at(document, position, place._replace(expect="key"), "[")
        if not (item := regex(_ITEM).match(document.text, position)):
            return
        position = item.end()


def _secrets_after_double_label(document: Document, position: int, place: ValuePlace, lead: str) -> Iterator[Leak]:
    if first := regex(_FIRST_VALUE).match(document.text, position):
        if is_secret(first[1], "key"):
            is_key_id = lead.rstrip(" /").lower().endswith("ak")
            yield credential("access key ID" if is_key_id else place.label, *first.span(1))
        position = first.end()
    yield from secret_at(document, position, place, lead)


def _place(lead: str, name: str) -> ValuePlace | None:
    if name == "token" and regex(r"alt=media\\?&(?:amp;|#x26;)?$").search(lead[-20:]):
        return None  # Firebase's link to a published file
    # A bare `key` is an API's in a query, and in a Chinese sentence.
    is_api_key = name.lower() == "key" and (lead.endswith(("?", "&")) or not lead.rstrip()[-1:].isascii())
    return names.POSSIBLE_KEY if is_api_key else names.place_of(name)


def _introduces_value(document: Document, match: re.Match[str], lead: str, name: str) -> bool:
    match match.lastgroup:
        case "beside" if name.lower() == "pass" or lead.endswith("="):  # the verb, or itself a value
            return False
        case "argument" if document.is_minified(match.start()):  # an obfuscator's table of strings
            return False
        case "setter":
            return regex(r"(?:^|\.)(?:set|with)").search(name) is not None
        case "cell":  # of a table, not an alternative in a regular expression
            return lead.lstrip().startswith("|") or " | " in lead
        case _:
            is_test_result = match[0].startswith("PASS:") and name in ("PASS", "nPASS")
            is_file = lead.endswith("/") and name in ("passwd", "password", "token")  # /etc/passwd:12
            is_qualified = lead.endswith("::") or (name == "secret" and lead.endswith(":"))  # also an ARN
            return not (is_test_result or is_file or is_qualified or (name == "PWD" and lead.endswith("$")))


def _adjusted(place: ValuePlace, match: re.Match[str], lead: str, name: str) -> ValuePlace:
    """The place, given the form: a value merely near a name has to look generated, and an assigned one need not."""
    form = match.lastgroup
    if form == "cell":
        return place.in_table()
    if form == "beside" and name.isascii():
        if regex(_SETTING_LEAD).search(lead[-80:]):
            return place
        return place._replace(needs_random=True) if place.expect == "password" else place._replace(expect="maybe")
    # getenv("NAME", "value") takes any value, unlike a list of names.
    if form == "compared" or (form == "argument" and not regex(_ACCESSOR).search(lead[-40:])):
        return place._replace(needs_random=True)
    if place.expect != "password":
        return place
    if form in ("assigned", "argument", "fallback") and " is" not in match[0]:
        is_ambiguous = name.lower() in ("pass", "pwd", "pw")  # also a test's result, with its colour, and a folder
        return place._replace(other="#?[0-9A-F]{6}|#[0-9a-f]{6}") if is_ambiguous else place.certain()
    if form == "below" and name.isascii():
        return place._replace(expect="key")
    return place


DETECTORS = (Detector(names.TRIGGERS, _PAIR, _read),)
