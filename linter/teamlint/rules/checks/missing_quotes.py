"""Hook commands with text that needs quotes and has none that the shell knows."""

from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.checks.hooks import BROKEN_QUOTING
from teamlint.rules.entry_places import readers, span_of
from teamlint.rules.lint import Lint
from teamlint.rules.rule import check
from teamlint.team import kinds

_WORDING = {
    "json": (
        "this JSON is not in quotes, so the shell removes the quotes inside it",
        "Put the whole JSON in single quotes.",
    ),
    "curly": (
        "curly quotes quote nothing, so the shell splits this text at its spaces and passes them on",
        "Use straight quotes.",
    ),
}


@check(BROKEN_QUOTING)
def missing_quotes(lint: Lint) -> Iterator[Finding]:
    for hook in lint.team.entries[kinds.HOOK].written:
        from teamlint.rules.quoting import find_unquoted

        command = hook.node["command"]
        if found := find_unquoted(command.string or ""):
            span = span_of(lint, command, command.text[found.start : found.end])
            yield BROKEN_QUOTING.at(span, *_WORDING[found.what], level="warn", contexts=readers(lint, hook))
