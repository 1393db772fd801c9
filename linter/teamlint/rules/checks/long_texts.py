"""Text that is too long for the rules that read prose."""

from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.checks.files import LIMIT_EXCEEDED
from teamlint.rules.lint import Lint
from teamlint.rules.rule import check
from teamlint.source.store import MAX_CHARACTERS


@check(LIMIT_EXCEEDED, runs_last=True)
def long_texts(lint: Lint) -> Iterator[Finding]:
    """Only info, since a skill may well ship a large table."""
    opened = lint.team.documents.opened
    for path in sorted(lint.team.tree.cut_short):
        if path not in opened or not any(fault.kind == "limit" for fault in opened[path].faults):
            lint.could_not_check(f"{path} past {MAX_CHARACTERS:,} characters, except for leaks")
            message = f"past its first {MAX_CHARACTERS:,} characters, this file was checked only for leaks"
            yield LIMIT_EXCEEDED.at(Span(path), message, "Split it, if a model is meant to read it.", level="info")
