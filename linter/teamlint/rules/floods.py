"""Stopping a check that finds no end of faults in one file."""

from collections import Counter
from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.checks.files import LIMIT_EXCEEDED
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Check

MAX_FINDINGS = 2500
MAX_INFO = 25_000


def bounded(lint: Lint, check: Check) -> Iterator[Finding]:
    counts: Counter[tuple[str, int]] = Counter()
    for finding in check.run(lint):
        path, most = finding.span.path, MAX_INFO if finding.level == "info" else MAX_FINDINGS
        counts[path, most] += 1
        if counts[path, most] > most:
            lint.could_not_check(f"the rest of {finding.rule} and the rules that run with it, after {path}")
            message = f"one check has more than {most:,} findings here, so it stopped, for other files too"
            yield LIMIT_EXCEEDED.at(Span(path), message, "Mend these, and run it again.", check=finding.check)
            return
        yield finding
