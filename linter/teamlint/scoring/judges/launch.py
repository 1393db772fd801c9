"""Calling any judge on this machine: never below the required isolation, always on record, always validated."""

from collections.abc import Set
from pathlib import Path
from threading import Event
from typing import NamedTuple

from teamlint.machine.judges import API_TOOLS, IsolationOf, NamedTool
from teamlint.machine.programs import JUDGES
from teamlint.scoring import audit
from teamlint.scoring.environment import own_variables, set_aside
from teamlint.scoring.errors import JudgeFailure, warn
from teamlint.scoring.judges.api.vendor import Question, typed
from teamlint.scoring.judges.call import Call, Reply, added, valid_answer
from teamlint.scoring.judges.choice import require_isolation
from teamlint.scoring.judges.cli.launcher import installed, run_cli
from teamlint.scoring.judges.tools import VENDORS
from teamlint.scoring.judges.verify.verdicts import isolation_of
from teamlint.scoring.store.files import read_bytes
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, compact, fits, present
from teamlint.team.aliases import TOOL_MODEL_NAMES
from teamlint.wording import listed, quote, suggestion

LAUNCHABLE = (*JUDGES, *API_TOOLS)

_CLI_NAMES = (*TOOL_MODEL_NAMES, "opusplan", "best")
_CLI_SUFFIX = "[1m]"


class Answer(NamedTuple):
    """A judge's validated answer, with how it was reached."""

    answer: Json  # fits the call's schema
    tool: str
    isolation: str
    access: str
    model: str | None  # as the server named it
    usage: Json | None
    may_be_cut: bool = False  # by the server


def offered_tools(tool: str | None, untrusted: tuple[Path, ...]) -> list[str]:
    """The tool that the user named, else the installed CLIs and then the APIs that are set up. Never none."""
    if tool is not None:
        require_launchable(tool)
        return [NamedTool(tool)]
    if tools := [*installed(untrusted), *configured()]:
        return tools
    remedy = f"Install one of {listed(JUDGES, 'or')}, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL."
    raise JudgeFailure("judge_tool_unavailable", f"This machine has no judge. {remedy}")


def api_judges() -> dict[str, str]:
    """The API judges for which the user has set a key or a base URL, each with that variable's name."""
    return _set_up_by({name for name, value in own_variables().items() if value.strip()})


def configured() -> list[str]:
    """The user's API judges. Failing that, those that the team has set up, whose refusal says so."""
    return list(api_judges() or _set_up_by(set_aside()))


def _set_up_by(names: Set[str]) -> dict[str, str]:
    found = {tool: [name for name in (*api.keys, api.base_variable) if name in names] for tool, api in VENDORS.items()}
    return {tool: variables[0] for tool, variables in found.items() if variables}


def require_launchable(tool: str) -> None:
    if tool not in LAUNCHABLE:
        advice = suggestion(tool, LAUNCHABLE, f"It can launch {listed(LAUNCHABLE)}.")
        raise JudgeFailure("judge_tool_unavailable", f"teamlint cannot launch {quote(tool)} as a judge. {advice}")


def isolation_here(untrusted: tuple[Path, ...]) -> IsolationOf:
    """Tells the isolation that a call would have, and raises whatever would stop that call from starting."""

    def isolation(tool: str, model: str | None) -> str:
        require_launchable(tool)
        if tool in API_TOOLS:
            require_model(tool, model)
            _require_endpoint(tool)
        elif tool not in installed(untrusted):
            message = f"{quote(tool)} is not on PATH. Install it, or use another tool."
            raise JudgeFailure("judge_tool_unavailable", message)
        return isolation_of(tool, model, untrusted)

    return isolation


def ask(home: Home, call: Call, required_isolation: str) -> Answer:
    """The judge's answer to a call, which fits its schema. Raises JudgeFailure."""
    isolation = isolation_here(call.untrusted)(call.tool, call.model)
    require_isolation(call.tool, call.model, isolation, required_isolation)
    about = present(tool=call.tool, model=call.model, effort=call.effort, isolation=isolation)
    audit.record(home, "judge", about | {"evidence": call.evidence.name})
    reply = (run_api if call.tool in API_TOOLS else _run_cli)(call)
    usage = added(None, reply.usage) if fits("usage", reply.usage) else None
    if (answer := valid_answer(reply.answer, call.schema)) is None:
        message = f"{quote(call.tool)} did not answer with one of the scorer's labels and its reasoning, as JSON."
        output = reply.output or (reply.answer if isinstance(reply.answer, str) else compact(reply.answer))
        raise JudgeFailure("judge_answer_invalid", f"{message} Try again, or use another model.", usage, output)
    return Answer(answer, call.tool, isolation, reply.access, reply.model, usage, reply.may_be_cut)


def endpoint_name(tool: str) -> str:
    """A text without secrets that tells one endpoint from another. Raises JudgeFailure for an unusable base URL."""
    if tool not in VENDORS:
        return str(tool)
    from teamlint.scoring.judges.api.endpoint import base_name

    return base_name(VENDORS[tool])


def _run_cli(call: Call) -> Reply:
    if call.temperature is not None:
        warn(f"{quote(call.tool)} takes no temperature, so --temperature has no effect on it. An API judge takes one.")
    try:
        return run_cli(call)
    except JudgeFailure as failure:
        from teamlint.scoring.judges.api.faults import TOO_LONG

        failure.is_permanent = bool(TOO_LONG.search(str(failure).lower()))  # a CLI quotes its server
        raise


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


def _require_endpoint(tool: str) -> None:
    """Raises `judge_tool_unavailable` if no call could be made, as without a key."""
    from teamlint.scoring.judges.api.endpoint import endpoint_of  # only an API judge loads the HTTP client

    endpoint_of(VENDORS[tool])


def run_api(call: Call) -> Reply:
    """An API judge's reply. Raises JudgeFailure, or KeyboardInterrupt once `call.cancel` is set. Thread-safe."""
    from teamlint.scoring.judges.api.client import ApiClient

    require_model(call.tool, call.model)
    if (prompt := read_bytes(call.evidence / call.prompt)) is None:
        raise JudgeFailure("judge_failed", f"The evidence in {quote(str(call.evidence))} is gone. Run it again.")
    text = prompt.decode(errors="replace")
    question = Question(text, typed(call.schema), str(call.model), call.effort, call.temperature)
    return ApiClient(VENDORS[call.tool], question, call.timeout, call.cancel or Event()).reply()
