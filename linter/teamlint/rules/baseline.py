"""The findings that a team has chosen to mend later: `.teamlint-baseline.json`."""

import json
from collections.abc import Iterable

from teamlint.findings import LEVELS, Fault, Span
from teamlint.rules.results import Result
from teamlint.source.tree import Tree
from teamlint.wording import quote

BASELINE_FILE = ".teamlint-baseline.json"
VERSION = 1


class Baseline:
    """One that cannot be read accepts nothing, and `problem` says why."""

    def __init__(self, tree: Tree | None) -> None:
        self.problem: Fault | None = None
        self._severity: dict[str, int] = {}
        if tree is None or BASELINE_FILE not in tree.entries:
            return
        try:
            document = json.loads(tree.read(BASELINE_FILE).text or "")
            if document["version"] != VERSION:
                self._reject(f"is in format {quote(str(document['version']))}, not {VERSION}", "Upgrade teamlint.")
                return
            self._severity = {each["fingerprint"]: LEVELS.index(each["level"]) for each in document["findings"]}
        except (ValueError, KeyError, TypeError, RecursionError):
            remedy = "Restore it from git, or write it again with --update-baseline."
            self._reject("cannot be read, perhaps after a merge conflict", remedy)

    def _reject(self, reason: str, help: str) -> None:
        self.problem = Fault("invalid", Span(BASELINE_FILE), f"the baseline {reason}, so it accepts nothing", help)

    def accepts(self, result: Result) -> bool:
        """A finding that has grown worse since it was recorded is new."""
        return self._severity.get(result.fingerprint, len(LEVELS)) <= LEVELS.index(result.level)


def render_baseline(results: Iterable[Result]) -> str:
    """One finding a line, in a fixed order, so that its diffs are easy to read and to merge."""
    entries = sorted((each.place.path, each.rule, each.level, each.fingerprint) for each in results)
    lines = [json.dumps(dict(zip(("path", "rule", "level", "fingerprint"), each, strict=True))) for each in entries]
    findings = "[\n    " + ",\n    ".join(lines) + "\n  ]" if lines else "[]"
    return f'{{\n  "version": {VERSION},\n  "findings": {findings}\n}}\n'
