"""The way in to the API judges. Only a call imports the HTTP client."""

from collections.abc import Set
from threading import Event

from teamlint.scoring.environment import own_variables, set_aside
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api.anthropic import ANTHROPIC
from teamlint.scoring.judges.api.openai import OPENAI
from teamlint.scoring.judges.api.vendor import Question, typed
from teamlint.scoring.judges.call import Call, Reply
from teamlint.scoring.store.files import read_bytes
from teamlint.team.aliases import TOOL_MODEL_NAMES
from teamlint.wording import quote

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
    from teamlint.scoring.judges.api.asking import Inquiry

    require_model(call.tool, call.model)
    if (prompt := read_bytes(call.evidence / "prompt.md")) is None:
        raise JudgeFailure("judge_failed", f"The evidence in {quote(str(call.evidence))} is gone. Run it again.")
    question = Question(prompt.decode(errors="replace"), typed(call.schema), str(call.model), call.effort)
    return Inquiry(VENDORS[call.tool], question, call.timeout, call.cancel or Event()).reply()
