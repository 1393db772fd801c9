"""What a verdict rests on, and the team's minimum of test evidence."""

from typing import NamedTuple

from teamlint.scoring import gaps
from teamlint.scoring.errors import warn
from teamlint.scoring.judges.call import Judge
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.store.json import Json, present
from teamlint.team.tools import model_family
from teamlint.wording import counted, joined, quote

_STRENGTHS = (
    "no tests were seen to run",
    "tests ran, but failed or were empty",
    "tests ran and passed",
    "tests of the change ran and passed",
)
_FAMILIES = {
    True: "judge and author share a model family",
    False: "judge and author are of different model families",
    None: "whether judge and author share a model family is unknown",
}


class Decision(NamedTuple):
    """Whether the work passes, and what that rests on."""

    passed: bool
    scope: Json


def decide(
    rubric: Rubric,
    value: str,
    seen: Json | None,
    judge: Judge,
    isolation: str,
    access: str,
    reported_model: str | None,
    minimum_strength: int | None,
    may_be_cut: bool = False,
) -> Decision:
    """Applies the rubric and the team's minimum to a label. `seen` is what the evidence held, if that is known."""
    seen = seen or {}
    tests = seen.get("tests")
    gate = _gate(tests, minimum_strength) if minimum_strength else None
    saw, can_read, is_unchecked = seen.get("saw"), access != "answer", bool(rubric.check and "check" not in seen)
    scope = {
        "saw": saw and saw | present(readableFiles=seen.get("readableFiles") if can_read else None),
        "gaps": [gap for gap in seen.get("gaps", []) if can_read or gap != "files_omitted"],
        "cuts": seen.get("cuts", []),
        "tests": tests,
        "isolation": isolation,
        "access": access,
        "families": _families(judge, reported_model, seen.get("authors", [])),
        **present(testGate=gate, notRun=["check"] if is_unchecked else None, check=seen.get("check")),
        **present(parts=seen["parts"] if seen.get("parts", 1) > 1 else None, promptMayBeCut=may_be_cut or None),
    }
    passed = rubric.passes(value) and (gate is None or gate["result"] == "met")
    if passed and is_unchecked:
        warn(f"{quote(rubric.name)} passes on its judge's word alone: its `check` was NOT run.")
    return Decision(passed, scope)


def of_failed_check(status: int) -> Json:
    return {"saw": None, "gaps": [], "cuts": [], "tests": None, "check": {"result": "failed", "status": status}}


def overruled(scope: Json | None) -> str | None:
    """Why the work cannot pass whatever its label, if that is so."""
    match scope:
        case {"check": {"result": "failed", "status": status}}:
            return f"the scorer's `check` exited {status}, so no judge was asked"
        case {"testGate": {"result": "unknown", "minimum": minimum}}:
            return f"its test output was not recognised, so the minimum test strength of {minimum} is not shown"
        case {"testGate": {"result": "below", "minimum": minimum}}:
            return f"its test evidence is below the minimum strength of {minimum}"
    return None


def describe(scope: Json) -> str:
    """A scope in one line. One that was read from a file may have any shape."""
    try:
        return _described(scope)
    except (LookupError, TypeError, ValueError, AttributeError):
        return "its scope is on record, but damaged"


def _described(scope: Json) -> str:
    if scope.get("check", {}).get("result") == "failed":
        return str(overruled(scope))
    real = gaps.real(scope.get("gaps", ()))
    minor = [gap for gap in scope.get("gaps", ()) if gap not in real]
    parts = [
        "the scorer's `check` was not run" if scope.get("notRun") else None,
        "the server may have cut the prompt" * ("promptMayBeCut" in scope),
        f"gaps: {', '.join(real)}" * bool(real),
        _what_was_seen(scope.get("saw")) + (f", in {scope['parts']} parts" if "parts" in scope else ""),
        "nothing cut or missing" * bool(scope.get("saw") and not scope.get("gaps") and "promptMayBeCut" not in scope),
        "the scorer's `check` passed" * ("check" in scope),
        _what_tests_did(scope.get("tests")),
        overruled(scope),
        f"minor gaps: {', '.join(minor)}" * bool(minor),
        f"{scope.get('isolation')} isolation",
        _FAMILIES[scope.get("families", {}).get("shared")],
    ]
    return "; ".join(filter(None, parts))


def _gate(tests: Json | None, minimum: int) -> Json:
    strength = tests["test_evidence_strength"] if tests else None
    return {"minimum": minimum, "result": "unknown" if strength is None else "met" if strength >= minimum else "below"}


def _families(judge: Judge, reported_model: str | None, authors: list[Json]) -> Json:
    own = model_family(reported_model, None) or model_family(judge.model, judge.tool)
    theirs = list(dict.fromkeys(model_family(each.get("model"), each.get("tool")) for each in authors))
    shared = True if own and own in theirs else False if own and theirs and None not in theirs else None
    return {"judge": own, "authors": theirs, "shared": shared}


def _what_was_seen(saw: Json | None) -> str:
    if not saw:
        return "what the judge saw is not on record"
    counts = (("repoFiles", "repo file"), ("transcripts", "transcript"), ("logs", "log"))
    named = (("diff", "the diff"), ("task", "the task"), ("commitMessages", "the commit messages"))
    parts = [
        *(words for key, words in named if saw.get(key)),
        *(counted(saw[key], noun) for key, noun in counts if saw[key]),
    ]
    readable = f", and could read {counted(saw['readableFiles'], 'file')}" if saw.get("readableFiles") else ""
    return f"saw {joined(filter(None, [*parts, 'the outputs' * saw['outputs']])) or 'nothing'}{readable}"


def _what_tests_did(tests: Json | None) -> str:
    if not tests:
        return "no test evidence was given"
    reasons = {"edited_afterwards": "code was edited afterwards", "output_filtered": "a pipe may have hidden a failure"}
    why = joined([reasons[each] for each in tests.get("pass_not_counted", ())])
    doubt = f", and a passing run does not count, since {why}" if why else ""
    if (strength := tests["test_evidence_strength"]) is None:
        return f"test output was not recognised{doubt}"
    rest = ", and some test output was not recognised" if tests["test_framework_unknown"] else ""
    if why and strength == 1 and not (tests["failed"] or tests["errored"]):
        return f"tests ran, but their pass does not count, since {why}"
    return f"{_STRENGTHS[strength]}{rest}{doubt}"
