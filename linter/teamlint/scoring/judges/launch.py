"""Calling any judge on this machine: never below the required isolation, always on record, always validated."""

from collections.abc import Sequence, Set
from pathlib import Path
from threading import Event
from typing import NamedTuple

from teamlint.machine.judges import VERIFIED, meets
from teamlint.machine.programs import JUDGES
from teamlint.scoring import audit
from teamlint.scoring.environment import own_variables, set_aside
from teamlint.scoring.errors import JudgeFailure, ScoringError
from teamlint.scoring.judges.answers import valid_answer
from teamlint.scoring.judges.api.vendor import Question, typed
from teamlint.scoring.judges.call import Call, Judge, Reply, added
from teamlint.scoring.judges.cli.launcher import installed, run_cli
from teamlint.scoring.judges.models import API_TOOLS
from teamlint.scoring.judges.tools.anthropic import ANTHROPIC
from teamlint.scoring.judges.tools.openai import OPENAI
from teamlint.scoring.judges.verify.verdicts import isolation_of
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import read_bytes
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, fits, present
from teamlint.team.aliases import TOOL_MODEL_NAMES
from teamlint.wording import listed, quote, suggestion

LAUNCHABLE = (*JUDGES, *API_TOOLS)


class Answer(NamedTuple):
    answer: Json  # fits the call's schema
    tool: str
    isolation: str
    access: str
    model: str | None  # as the server named it
    usage: Json | None


def available_tools(untrusted: tuple[Path, ...] = ()) -> list[str]:
    """The installed CLIs, then the APIs that the environment sets up."""
    return [*installed(untrusted), *configured()]


def offered_tools(tool: str | None, untrusted: tuple[Path, ...]) -> list[str]:
    """The one that the user named, else all that are available. Never none."""
    if tool is not None:
        require_launchable(tool)
        return [tool]
    if tools := available_tools(untrusted):
        return tools
    remedy = f"Install one of {listed(JUDGES, 'or')}, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL."
    raise JudgeFailure("judge_tool_unavailable", f"This machine has no judge. {remedy}")


def require_launchable(tool: str) -> None:
    if tool not in LAUNCHABLE:
        advice = suggestion(tool, LAUNCHABLE, f"It can launch {listed(LAUNCHABLE)}.")
        raise JudgeFailure("judge_tool_unavailable", f"teamlint cannot launch {quote(tool)} as a judge. {advice}")


def ready_isolation(tool: str, model: str | None, required: str, untrusted: tuple[Path, ...]) -> str:
    """The isolation that a call would have. Raises whatever would stop that call from starting."""
    require_launchable(tool)
    if tool in API_TOOLS:
        require_model(tool, model)
        require_endpoint(tool)
        return VERIFIED
    if tool not in installed(untrusted):
        raise JudgeFailure("judge_tool_unavailable", f"{quote(tool)} is not on PATH. Install it, or use another tool.")
    if not meets(isolation := isolation_of(tool, model, untrusted), required):
        command = quote(f"teamlint judge verify {tool}" + (f" --model {model}" if model else ""))
        cause = f"This work needs `verified` isolation, and {quote(tool)} has only `best-effort` on this machine."
        raise JudgeFailure("judge_tool_unavailable", f"{cause} Run {command}, or use an API judge.")
    return isolation


def local_judge(
    setup: Setup, rubric: Rubric, tools: Sequence[str], model: str | None, untrusted: tuple[Path, ...]
) -> Judge:
    """The first of `tools` that has a model for this rubric and can be launched with the isolation that it needs."""
    left, refusals = list(tools), []
    while left:
        try:
            judge = setup.judge_for(rubric, left, model)
            left.remove(judge.tool)
            ready_isolation(judge.tool, judge.model, setup.policy.isolation_for([rubric]), untrusted)
        except JudgeFailure as failure:
            refusals.append(failure)
        except ScoringError:
            if not refusals:
                raise
            break
        else:
            return judge
    raise refusals[0]


def ask(home: Home, call: Call, required_isolation: str) -> Answer:
    """Raises JudgeFailure."""
    isolation = ready_isolation(call.tool, call.model, required_isolation, call.untrusted)
    about = present(tool=call.tool, model=call.model, effort=call.effort, isolation=isolation)
    audit.record(home, "judge", about | {"evidence": call.evidence.name})
    reply = (run_api if call.tool in API_TOOLS else run_cli)(call)
    usage = added(None, reply.usage) if fits("usage", reply.usage) else None
    if (answer := valid_answer(reply.answer, call.schema)) is None:
        message = f"{quote(call.tool)} did not answer with one of the scorer's labels and its reasoning, as JSON."
        output = reply.output or (reply.answer if isinstance(reply.answer, str) else compact(reply.answer))
        raise JudgeFailure("judge_answer_invalid", f"{message} Try again, or use another model.", usage, output)
    return Answer(answer, call.tool, isolation, reply.access, reply.model, usage)


VENDORS = {"anthropic": ANTHROPIC, "openai": OPENAI}

_CLI_NAMES = (*TOOL_MODEL_NAMES, "opusplan", "best")
_CLI_SUFFIX = "[1m]"


def configured() -> list[str]:
    """The tools that have a key or a base URL. Failing that, those that have the team's, whose refusal says so."""

    def set_up_by(names: Set[str]) -> list[str]:
        return [tool for tool, vendor in VENDORS.items() if names & {*vendor.keys, vendor.base_variable}]

    return set_up_by({name for name, value in own_variables().items() if value.strip()}) or set_up_by(set_aside())


def require_model(tool: str, model: str | None) -> None:
    """Raises `judge_model_unavailable` if `tool` is an API judge that cannot be asked for this model."""
    if tool not in VENDORS:
        return
    if not (name := (model or "").strip().lower()):
        cause = f"The judge {quote(tool)} has no default model."
    elif name in _CLI_NAMES or name.endswith(_CLI_SUFFIX):
        cause = (
            f"{quote(str(model))} is a name that only a coding agent's CLI understands, not the judge {quote(tool)}."
        )
    else:
        return
    raise JudgeFailure(
        "judge_model_unavailable", f"{cause} Give a full model id, with --model or in the scorer's alias."
    )


def require_endpoint(tool: str) -> None:
    """Raises `judge_tool_unavailable` if no call could be made, as without a key."""
    from teamlint.scoring.judges.api.endpoint import endpoint_of

    endpoint_of(VENDORS[tool])


def run_api(call: Call) -> Reply:
    """Raises JudgeFailure, or KeyboardInterrupt once `call.cancel` is set. Threads may call it at once."""
    from teamlint.scoring.judges.api.client import ApiClient

    require_model(call.tool, call.model)
    if (prompt := read_bytes(call.evidence / "prompt.md")) is None:
        raise JudgeFailure("judge_failed", f"The evidence in {quote(str(call.evidence))} is gone. Run it again.")
    question = Question(prompt.decode(errors="replace"), typed(call.schema), str(call.model), call.effort)
    return ApiClient(VENDORS[call.tool], question, call.timeout, call.cancel or Event()).reply()
