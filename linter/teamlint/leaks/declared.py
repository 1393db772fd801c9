"""Values in `env/secrets.yaml`, which are secrets by declaration, whatever they look like."""

from collections.abc import Iterator

from teamlint.leaks.model import Leak, credential, regex
from teamlint.leaks.placeholders import is_placeholder

_FIELD = r"(?m)(?:^[ ]*+(?:-[ ]++)?|(?P<flow>[{,])[ ]*+)[\"']?value[\"']?[ ]*+:(?=[\s\"'])[ \t]*+"
_PREAMBLE = r"(?:(?:&[\w-]++|!!\w++)[ ]++)?(?:(?:[|>][-+\d]{0,2})?[ \r]*+\n[ ]++(?![\w\"'-]++:\s|[-#]))?"
_QUOTED = r"\"((?:[^\"\\\n]|\\.)*+)\"|'((?:[^'\n]|'')*+)'"
_IN_BLOCK = r"((?:[^\s#](?:\S|[ ]++(?=[^\s#]))*+)?)"
_IN_FLOW = r"(\$\{\w++\}|(?:[^\s,}]|[ ]++(?=[^\s#,}]))*+)"
_NO_VALUE = (
    r"(?i:null|none|n/a|tbd|true|false|x+)|\W*|\$\{.*\}|\$\(.*\)|\$[A-Z_][A-Z0-9_]*|%\w+%|\{\{.*\}\}|<.*>|\[.*\]"
    r"|(?:op|vault)://.*"
)


def declared_secrets(text: str, path: str) -> Iterator[Leak]:
    if not (path.endswith("/secrets.yaml") and "/env/" in f"/{path}" and "value" in text):
        return
    position = 0
    while field := regex(_FIELD).search(text, position):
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
