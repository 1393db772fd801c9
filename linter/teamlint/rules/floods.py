"""Stopping a check that finds no end of faults in one file."""

from collections import Counter
from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.checks.files import LIMIT_EXCEEDED
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Check

MAX_FINDINGS = 2500


def bounded(lint: Lint, check: Check) -> Iterator[Finding]:
    counts: Counter[str] = Counter()
    for finding in check.run(lint):
        path = finding.span.path
        counts[path] += finding.level != "info"
        if counts[path] > MAX_FINDINGS:
            lint.could_not_check(f"the rest of {finding.rule} and the rules that run with it, after {path}")
            message = f"one check has more than {MAX_FINDINGS:,} findings here, so it stopped, for other files too"
            yield LIMIT_EXCEEDED.at(Span(path), message, "Mend these, and run it again.", check=finding.check)
            return
        yield finding
