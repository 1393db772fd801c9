"""The findings that a team has chosen to mend later: `.teamlint-baseline.json`."""

import json
from collections.abc import Iterable

from teamlint.errors import CannotRun
from teamlint.findings import LEVELS
from teamlint.rules.results import Result
from teamlint.source.store import join
from teamlint.source.tree import Tree

BASELINE_FILE = ".teamlint-baseline.json"
VERSION = 1


class Baseline:
    def __init__(self, tree: Tree | None) -> None:
        self._severity: dict[str, int] = {}
        if tree is None or BASELINE_FILE not in tree.entries:
            return
        path = join(tree.prefix, BASELINE_FILE)
        try:
            document = json.loads(tree.read(BASELINE_FILE).text or "")
            if document["version"] != VERSION:
                raise CannotRun(f"{path} is in format {document['version']!r}, not {VERSION}. Upgrade teamlint.")
            self._severity = {each["fingerprint"]: LEVELS.index(each["level"]) for each in document["findings"]}
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            remedy = "Restore it from git, or write it again with --update-baseline."
            raise CannotRun(f"{path} is not a baseline, perhaps after a merge conflict. {remedy}") from error

    def accepts(self, result: Result) -> bool:
        """A finding that has grown worse since it was recorded is new."""
        return self._severity.get(result.fingerprint, len(LEVELS)) <= LEVELS.index(result.level)


def render_baseline(results: Iterable[Result]) -> str:
    """One finding a line, in a fixed order, so that its diffs are easy to read and to merge."""
    entries = sorted((each.place.path, each.rule, each.level, each.fingerprint) for each in results)
    lines = [json.dumps(dict(zip(("path", "rule", "level", "fingerprint"), each, strict=True))) for each in entries]
    findings = "[\n    " + ",\n    ".join(lines) + "\n  ]" if lines else "[]"
    return f'{{\n  "version": {VERSION},\n  "findings": {findings}\n}}\n'
