"""Team files that replace the templates of teamai's own scorers."""

import re

from teamlint.findings import Span
from teamlint.team.documents import Document, parse_frontmatter
from teamlint.wording import listed, quote, suggestion

VARIABLES = {
    "teamai-routing": ("skill.name",),
    "teamai-adoption": ("doc.id", "doc.path", "doc.file"),
    "teamai-correctness": ("task.prompt", "task.successCriteria"),
}

_ROOTS = r"(?<![\w.-])(?:skill|doc|task)\."
_BRACES = r"(?<![$\\])\{\{((?:[^{}]|\}(?!\}))*)(\}\})?"


def parse_override(document: Document, name: str) -> list[Span]:
    """Check the template and parse its frontmatter. Returns the `{{ … }}` that could not be judged."""
    used: list[re.Match[str]] = []
    unjudged = []
    for braces in re.finditer(_BRACES, document.text):
        content = braces[1].strip()
        if not re.search(_ROOTS, content):
            unjudged.append(Span(document.path, *braces.span()))
            continue
        used.append(braces)
        if not braces[2]:
            opening = Span(document.path, braces.start(), braces.start() + 2)
            document.reject(opening, "this `{{` is never closed", "End the variable with `}}`.")
        elif content not in VARIABLES[name]:
            allowed = f"Use only {listed(VARIABLES[name], 'or')}, with no expression around it."
            message = f"{quote(content)} is not a variable of {quote(name)}"
            document.reject(Span(document.path, *braces.span()), message, suggestion(content, VARIABLES[name], allowed))
    used = [braces for braces in used if braces[2]]
    filled = list(document.text)
    for braces in used:
        filled[braces.start() : braces.end()] = "x" * len(braces[0])
    parse_frontmatter(document, "".join(filled), required=True)
    _check_quoting(document, used)
    return unjudged


def _check_quoting(document: Document, used: list[re.Match[str]]) -> None:
    """teamai tries each variable with text that holds `: ` and ` #`, which ends an unquoted value."""
    pending = [document.root]
    while pending:
        node = pending.pop()
        pending += [*node.items, *node.entries.values()]
        for braces in used:
            if node.type != "string" or not node.start <= braces.start() < node.end:
                continue
            span = Span(document.path, *braces.span())
            if node is document.root["model"] or node is document.root["tool"]:
                document.reject(span, "this key cannot hold a variable", "Write a fixed name.")
            elif not node.style:
                message = "an unquoted variable breaks the frontmatter when its value holds `: ` or ` #`"
                document.reject(span, message, "Put the whole value in double quotes.")
