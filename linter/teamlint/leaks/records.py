"""Secrets in records that hold a name in one field and its value in another, in either order."""

from collections.abc import Iterator

from teamlint.leaks.blocks import sibling_fields
from teamlint.leaks.literals import Place, secret_at
from teamlint.leaks.model import Document, Leak, regex

_NAME_FIELD = r"[\"']?\b(?i:key|name|ParameterKey)[\"']?[ ]*[:=][ ]*[\"']?$"

_REACH = 1000
_VALUE_FIELD = r"[\"']?\b(?i:value|default|ParameterValue)[\"']?[ ]*[:=][ ]*"
_SCALAR = r"""(?>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')|[^,{}\n]*+|[^\n]++(?=\n)"""
_GAP = r"(?:[\s,]|#[^\n]*+)++"
# A list dash, a brace or a second name is no field, so none of these chains leaves its record.
_OTHER_FIELDS = rf"(?:{_GAP}[\"']?(?!(?:key|name)\b)\w++[\"']?[ ]*[:=][ ]*(?:{_SCALAR})){{0,4}}?{_GAP}"


def name_field(lead: str) -> str | None:
    """The `key: ` or `"name": "` that the lead ends in, if any."""
    field = lead.rstrip("\"' ").endswith((":", "=")) and regex(_NAME_FIELD).search(lead[-24:])
    return field[0] if field else None


def secret_beside(document: Document, name: range, place: Place) -> Iterator[Leak]:
    text = document.text
    position = _value_in_block(document, name) or _value_after(text, name.stop) or _value_before(text, name.start)
    if position:
        lead = regex(_VALUE_FIELD + "$").sub("", document.line_before(position))
        yield from secret_at(document, position, place.certain(), lead)


def _value_in_block(document: Document, name: range) -> int | None:
    for position in sibling_fields(document, name.start):
        if field := regex(_VALUE_FIELD).match(document.text, position):
            return field.end()
    return None


def _value_after(text: str, position: int) -> int | None:
    field = regex(rf"[\"']?{_OTHER_FIELDS}{_VALUE_FIELD}").match(text, position, position + _REACH)
    return field.end() if field else None


def _value_before(text: str, position: int) -> int | None:
    start = max(0, position - _REACH)
    if (last := max(text.rfind(word, start, position) for word in ("value", "Value", "default"))) < 0:
        return None
    field = regex(_VALUE_FIELD).match(text, last)
    if field and regex(f"(?:{_SCALAR}){_OTHER_FIELDS}").fullmatch(text, field.end(), position):
        return field.end()
    return None
