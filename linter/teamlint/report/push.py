"""The push gate's report. It is empty for a push with nothing to say about it."""

from collections.abc import Iterator

from teamlint.engine.results import Result
from teamlint.gate.hooks import HookResult
from teamlint.gate.push import CheckedRef
from teamlint.language import Language
from teamlint.machine.clones import PUSH_BRANCHES
from teamlint.machine.files import shown
from teamlint.report import json as json_report
from teamlint.report.details import tally, worst_first
from teamlint.report.terminal import bold, log_json, log_safe
from teamlint.report.text import finding_lines, folded, repeat_notes
from teamlint.wording import quote

VERSION = 1

_MOST_FINDINGS = 20


def as_text(verdict: HookResult, language: Language) -> str:
    """A checked push as text, with colour codes that the caller strips where they are unwanted."""
    blocks = [block for ref in verdict.push.refs for block in _findings(ref, verdict, language)]
    blocks.append("\n".join(_ending(verdict, language)))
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


def _findings(ref: CheckedRef, verdict: HookResult, language: Language) -> Iterator[str]:
    say = language.say
    results = folded(worst_first([result for result in ref.report.results if result.level != "info"]))
    for result, repeats in results[:_MOST_FINDINGS]:
        original = verdict.originals.get(result.place.path)
        # `--fix` works on a checkout, and teamai's copy is gone by now.
        result = result._replace(fix=None, fix_held=None) if verdict.by_teamai else result
        notes = [*repeat_notes(result, repeats, language), *([(say("your file"), shown(original))] if original else [])]
        yield "\n".join(finding_lines(result, ref.report.scope, language, notes=notes))
    if hidden := sum(1 + len(repeats) for _, repeats in results[_MOST_FINDINGS:]):
        yield say("{more} not listed; `teamlint check` lists them all.", more=language.counted(hidden, "more finding"))


def _ending(verdict: HookResult, language: Language) -> Iterator[str]:
    push, say = verdict.push, language.say
    for ref in push.refs:
        if found := tally(ref.report.counts | {"info": 0}, language):
            yield "teamlint: " + say("{found} new in {ref}.", found=found, ref=log_safe(quote(ref.update.name)))
    yield from (log_safe("teamlint: " + say("not checked: {what}", what=what)) for what in push.not_checked)
    if push.refused:
        failures = [result for ref in push.refused for result in ref.report.results if result.level == "fail"]
        refused, advice = bold(say("The push is refused"), "red"), log_safe(_advice(verdict, failures, language))
        yield say("{refused}, and nothing was published. {advice}", refused=refused, advice=advice)
    yield from map(log_safe, verdict.recovery)


def _advice(verdict: HookResult, failures: list[Result], language: Language) -> str:
    say = language.say
    if not verdict.by_teamai and any(result.check == "leaks" for result in failures):
        return say(
            "Fix it in the commit that has it, with `git commit --amend` or `git rebase -i`: each commit is published."
        )
    if not verdict.by_teamai:
        return say("Fix it, commit, and push again.")
    files = dict.fromkeys(verdict.originals.get(result.place.path) for result in failures)
    names = [shown(file) if file else say("the other files named above") for file in files]
    what = language.joined(names, 5) if any(files) else say("what is named above, in your files or the team's")
    if verdict.push.refused[0].update.name.startswith(PUSH_BRANCHES):
        return say("Fix {what}, and run the teamai command again.", what=what)
    return say("Fix {what}. teamai tries again at its next pull.", what=what)
