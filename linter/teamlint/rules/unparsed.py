"""Frontmatter that does not parse, in a file that teamai delivers all the same."""

from collections.abc import Iterable

from teamlint.rules.context import RuleContext
from teamlint.team.documents import Document
from teamlint.wording import joined


def note_unparsed(ctx: RuleContext, documents: Iterable[Document], *, loss: str, unchecked: str) -> None:
    """Adds what members lose to each syntax fault, and records the checks that had nothing to read."""
    paths = []
    for document in documents:
        if not document.root and any(fault.kind == "syntax" for fault in document.faults):
            paths.append(document.path)
            document.faults = [
                fault._replace(message=f"{fault.message}; {loss}") if fault.kind == "syntax" else fault
                for fault in document.faults
            ]
    if paths:
        ctx.could_not_check(f"{unchecked} in {joined(paths, most=3)}, whose frontmatter does not parse")
