"""Secrets whose name stands apart from their value: in a record, a Kubernetes secret or `env/secrets.yaml`."""

import re
from collections.abc import Iterator

from teamlint.leaks.literals import ValuePlace, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.names import is_attribute
from teamlint.leaks.placeholders import is_placeholder

_NAME_FIELD = r"[\"']?\b(?i:key|name|ParameterKey|(?:param|option|setting)_?name)[\"']?[ ]*[:=][ ]*[\"']?$"

_REACH = 1000
_VALUE_FIELD = r"[\"']?\b(?:android:)?(?i:value|val|default|(?:Parameter|default|current)Value)[\"']?[ ]*[:=][ ]*"
_SCALAR = r"""(?>"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')|[^,{}\n]*+|[^\n]++(?=\n)"""
_GAP = r"(?:[\s,]|#[^\n]*+)++"
# A list dash, a brace or a second name is no field, so none of these chains leaves its record.
_OTHER_FIELDS = rf"(?:{_GAP}[\"']?(?!(?:key|name)\b)\w++[\"']?[ ]*[:=][ ]*(?:{_SCALAR})){{0,4}}?{_GAP}"


def name_field(lead: str) -> str | None:
    """The `key: ` or `"name": "` that the lead ends in, if any."""
    field = lead.rstrip("\"' ").endswith((":", "=")) and regex(_NAME_FIELD).search(lead[-24:])
    return field[0] if field else None


def secret_beside(document: Document, name: range, place: ValuePlace) -> Iterator[Leak]:
    text = document.text
    position = _value_in_block(document, name) or _value_after(text, name.stop) or _value_before(text, name.start)
    if position:
        lead = regex(_VALUE_FIELD + "$").sub("", document.line_before(position))
        yield from secret_at(document, position, place.certain(), lead)


def _value_in_block(document: Document, name: range) -> int | None:
    for position in _sibling_fields(document, name.start):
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


_BLOCK_REACH = 20_000
_INDENT = r"( *+)(?:- ++)?"
_FIELD = r"[\"']?([\w-]++)[\"']? *+:"


def _sibling_fields(document: Document, position: int) -> Iterator[int]:
    """Where the other fields of an indented record start, if the field at the position opens its line."""
    text, indent = document.text, document.line_before(position)
    if not regex(_INDENT).fullmatch(indent) or not (own := regex(_FIELD).match(text, position)):
        return
    yield from _walk(text, _lines_after(text, position), len(indent), own[1], is_upward=False)
    if "-" not in indent:
        yield from _walk(text, _lines_before(text, position - len(indent)), len(indent), own[1], is_upward=True)


def _walk(text: str, lines: Iterator[int], column: int, own_name: str, *, is_upward: bool) -> Iterator[int]:
    for start in lines:
        if not (line := regex(_INDENT + r"(?=[^\s#])").match(text, start)):
            continue  # blank, or a comment
        depth, is_item = len(line[1]), "-" in line[0]
        if depth > column or (depth == column and (is_item or text[line.end()] in "]}")):
            continue  # inside another field
        field = regex(_FIELD).match(text, line.end())
        if not field or field[1] == own_name or len(line[0]) != column or (is_item and not is_upward):
            return
        yield line.end()
        if is_item:
            return


def _lines_after(text: str, position: int) -> Iterator[int]:
    limit = position + _BLOCK_REACH
    while position := text.find("\n", position, limit) + 1:
        yield position


def _lines_before(text: str, start: int) -> Iterator[int]:
    limit = max(0, start - _BLOCK_REACH)
    while start > limit:
        start = text.rfind("\n", limit, start - 1) + 1
        if start or not limit:
            yield start


_KIND_SECRET = (
    r"(?<![\w-])kind: Secret\r?\n(?:(?!---|```)[^\n]{0,400}+\n){0,30}?(?P<indent>[ ]*+)(?:stringD|d)ata:[ \r]*+\n"
)


def _read_kubernetes_secret(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    """Any entry of such an object may be the secret, whatever its name."""
    entry, position = regex(rf"{match['indent']}[ ]++(?P<name>[\w.-]++):[ ]++(?P<value>[^\n]*+)\n?"), match.end()
    while found := entry.match(document.text, position):
        if not is_attribute(found["name"]) and not regex(r"(?i)c(?:e?rt|a)\b").search(found["name"]):
            yield from secret_at(document, found.start("value"), ValuePlace("secret", "maybe", needs_random=True), "")
        position = found.end()


DETECTORS = (Detector(("kind: secret",), _KIND_SECRET, _read_kubernetes_secret),)

_DECLARED_FIELD = r"(?m)(?:^[ ]*+(?:-[ ]++)?|(?P<flow>[{,])[ ]*+)[\"']?value[\"']?[ ]*+:(?=[\s\"'])[ \t]*+"
_PREAMBLE = r"(?:(?:&[\w-]++|!!\w++)[ ]++)?(?:(?:[|>][-+\d]{0,2})?[ \r]*+\n[ ]++(?![\w\"'-]++:\s|[-#]))?"
_QUOTED = r"\"((?:[^\"\\\n]|\\.)*+)\"|'((?:[^'\n]|'')*+)'"
_IN_BLOCK = r"((?:[^\s#](?:\S|[ ]++(?=[^\s#]))*+)?)"
_IN_FLOW = r"(\$\{\w++\}|(?:[^\s,}]|[ ]++(?=[^\s#,}]))*+)"
_NO_VALUE = (
    r"(?i:null|none|n/a|tbd|true|false|x+)|\W*|\$\{.*\}|\$\(.*\)|\$[A-Z_][A-Z0-9_]*|%\w+%|\{\{.*\}\}|<.*>|\[.*\]"
    r"|(?:op|vault)://.*"
)


def declared_secrets(text: str, path: str) -> Iterator[Leak]:
    """The values in `env/secrets.yaml`, which are secrets by declaration, whatever they look like."""
    if not (path.endswith("/secrets.yaml") and "/env/" in f"/{path}" and "value" in text):
        return
    position = 0
    while field := regex(_DECLARED_FIELD).search(text, position):
        position = field.end()
        line = text[max(0, field.start() - 400) : field.start() + 1].rpartition("\n")[2]
        if field["flow"] and ("{" not in line or line.lstrip().startswith("#")):
            continue  # in a description or a comment
        scalar = f"{_PREAMBLE}(?:{_QUOTED}|{_IN_FLOW if field['flow'] else _IN_BLOCK})"
        if found := regex(scalar).match(text, position):
            position, group = found.end(), found.lastindex or 0
            value = found[group][:256]
            is_instruction = not value.isascii() and not regex(r"[!-~]{6}").search(value)
            if not (is_instruction or regex(_NO_VALUE).fullmatch(value) or is_placeholder(value)):
                yield credential("secret", *found.span(group))
