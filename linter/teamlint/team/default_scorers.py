"""Team files that replace the templates of teamai's own scorers."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from teamlint.findings import Fault, Span
from teamlint.team.documents import Document, parse_frontmatter
from teamlint.wording import listed, quote, suggestion

VARIABLES = {
    "teamai-routing": ("skill.name",),
    "teamai-adoption": ("doc.id", "doc.path", "doc.file"),
    "teamai-correctness": ("task.prompt", "task.successCriteria"),
}

_ROOTS = r"(?<![\w.-])(?:skill|doc|task)\."


def parse_override(document: Document, name: str) -> None:
    """Checks the template and parses its frontmatter."""
    used = list(_templates(document))
    for span in used:
        content = document.text[span][2:-2].strip()
        if content not in VARIABLES[name]:
            allowed = f"Use only {listed(VARIABLES[name], 'or')}, with no expression around it."
            message = f"{quote(content)} is not a variable of {quote(name)}"
            help = suggestion(content, VARIABLES[name], allowed)
            document.reject(Span(document.path, span.start, span.stop), message, help)
    for opening in re.finditer(rf"(?<![$\\])\{{\{{(?=\s*+{_ROOTS}[^{{}}]*+(?!\}}\}}))", document.text):
        message, help = "this `{{` is never closed, so the judge reads it as written", "End the variable with `}}`."
        document.faults.append(Fault("invalid", Span(document.path, *opening.span()), message, help, "warn"))
    filled = list(document.text)
    for span in used:
        filled[span] = "x" * (span.stop - span.start)
    parse_frontmatter(document, "".join(filled), required=True)
    _check_values(document, used)


def _templates(document: Document) -> Iterator[slice]:
    """The `{{ … }}` that teamai fills in: those of a workflow, and those that read an item. Others are plain text."""
    from teamlint.syntax.expressions import scan  # which few teams need

    for braces in scan(document.text, has_item=False):
        span = slice(braces.start - 2, braces.end + 2)
        as_in_a_workflow = re.sub(_ROOTS, "inputs.", document.text[span])
        if any(each.is_template for each in scan(as_in_a_workflow, has_item=False)):
            yield span


def _check_values(document: Document, used: list[slice]) -> None:
    """teamai tries each variable with text that holds `: ` and ` #`, which ends an unquoted value."""
    root = document.root
    free_text = [root["check"]["run"], *root["check"]["protect"].items]
    free_text += [label[key] for label in root["labels"].items for key in ("value", "description")]
    for node in dict.fromkeys(
        [*root.entries.values(), *free_text, *(label["score"] for label in root["labels"].items)]
    ):
        first, last = (bisect_left(used, offset, key=attrgetter("start")) for offset in (node.start, node.end))
        if node.type != "string" or first == last:
            continue
        span = Span(document.path, used[first].start, used[first].stop)
        for written in (document.text[each] for each in used[first:last]):  # for messages and comparisons
            node.text = node.text.replace("x" * len(written), written, 1)
        if node is root["model"] or node is root["tool"]:
            document.reject(span, "this key cannot hold a variable", "Write a fixed name.")
        elif not node.style and node in free_text:
            message = "an unquoted variable breaks the frontmatter when its value holds `: ` or ` #`"
            document.reject(span, message, "Put the whole value in double quotes.")
