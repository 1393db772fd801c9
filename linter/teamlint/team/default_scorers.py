"""Team files that replace the templates of teamai's own scorers."""

import re
from bisect import bisect_left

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
    _check_values(document, used)
    return unjudged


def _check_values(document: Document, used: list[re.Match[str]]) -> None:
    """teamai tries each variable with text that holds `: ` and ` #`, which ends an unquoted value."""
    root = document.root
    free_text = [root["check"]["run"], *root["check"]["protect"].items]
    free_text += [label[key] for label in root["labels"].items for key in ("value", "description")]
    for node in dict.fromkeys(
        [*root.entries.values(), *free_text, *(label["score"] for label in root["labels"].items)]
    ):
        first, last = (bisect_left(used, offset, key=re.Match.start) for offset in (node.start, node.end))
        if node.type != "string" or first == last:
            continue
        span = Span(document.path, *used[first].span())
        for braces in used[first:last]:  # messages and comparisons need the text as written
            node.text = node.text.replace("x" * len(braces[0]), braces[0], 1)
        if node is root["model"] or node is root["tool"]:
            document.reject(span, "this key cannot hold a variable", "Write a fixed name.")
        elif not node.style and node in free_text:
            message = "an unquoted variable breaks the frontmatter when its value holds `: ` or ` #`"
            document.reject(span, message, "Put the whole value in double quotes.")
