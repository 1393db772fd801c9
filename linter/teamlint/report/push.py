"""The push gate's report. It is empty for a push with nothing to say about it."""

from collections.abc import Iterator

from teamlint.engine.results import Result
from teamlint.gate.hooks import HookResult
from teamlint.gate.push import CheckedRef
from teamlint.machine.clones import PUSH_BRANCHES
from teamlint.machine.files import shown
from teamlint.report import json as json_report
from teamlint.report.details import tally, worst_first
from teamlint.report.terminal import bold, log_json, log_safe
from teamlint.report.text import finding_lines, folded, repeat_notes
from teamlint.wording import counted, joined, quote

VERSION = 1

_MOST_FINDINGS = 20
_REWRITE = "Fix it in the commit that has it, with `git commit --amend` or `git rebase -i`: each commit is published."


def as_text(verdict: HookResult) -> str:
    """A checked push as text, with colour codes that the caller strips where they are unwanted."""
    blocks = [block for ref in verdict.push.refs for block in _findings(ref, verdict)]
    blocks.append("\n".join(_ending(verdict)))
    return "".join(f"{block}\n" if at == 0 else f"\n{block}\n" for at, block in enumerate(filter(None, blocks)))


def as_json(verdict: HookResult) -> str:
    push = verdict.push
    return log_json(
        {
            "version": VERSION,
            "ok": not push.refused,
            "refs": [{"ref": ref.update.ref, **json_report.document(ref.report)} for ref in push.refs],
            "ownFiles": {path: shown(file) for path, file in verdict.originals.items()},
            "recovery": verdict.recovery,
            "notChecked": push.not_checked,
        }
    )


def _findings(ref: CheckedRef, verdict: HookResult) -> Iterator[str]:
    results = folded(worst_first([result for result in ref.report.results if result.level != "info"]))
    for result, repeats in results[:_MOST_FINDINGS]:
        original = verdict.originals.get(result.place.path)
        # `--fix` works on a checkout, and teamai's copy is gone by now.
        result = result._replace(fix=None) if verdict.by_teamai else result
        notes = [*repeat_notes(result, repeats), *([("your file", shown(original))] if original else [])]
        yield "\n".join(finding_lines(result, ref.report.scope, notes=notes))
    if hidden := sum(1 + len(repeats) for _, repeats in results[_MOST_FINDINGS:]):
        yield f"{counted(hidden, 'more finding')} not listed; `teamlint check` lists them all."


def _ending(verdict: HookResult) -> Iterator[str]:
    push = verdict.push
    for ref in push.refs:
        if ref.report.reaches("warn"):
            yield f"teamlint: {tally(ref.report, 'warn')} new in {log_safe(quote(ref.update.name))}."
    yield from (log_safe(f"teamlint: not checked: {what}") for what in push.not_checked)
    if push.refused:
        failures = [result for ref in push.refused for result in ref.report.results if result.level == "fail"]
        yield f"{bold('The push is refused', 'red')}, and nothing was published. {log_safe(_advice(verdict, failures))}"
    yield from map(log_safe, verdict.recovery)


def _advice(verdict: HookResult, failures: list[Result]) -> str:
    if not verdict.by_teamai:
        return _REWRITE if any(result.check == "leaks" for result in failures) else "Fix it, commit, and push again."
    files = dict.fromkeys(verdict.originals.get(result.place.path) for result in failures)
    names = [shown(file) if file else "the other files named above" for file in files]
    what = joined(names, most=5) if any(files) else "what is named above, in your files or the team's"
    if verdict.push.refused[0].update.name.startswith(PUSH_BRANCHES):
        return f"Fix {what}, and run the teamai command again."
    return f"Fix {what}. teamai tries again at its next pull."
