"""Anthropic's Messages API."""

from typing import Any

from teamlint.scoring.judges.api.vendor import Completion, Ending, Format, Question, Vendor, text_of, tokens
from teamlint.scoring.store.json import Json, at, present, string_at

# Required, and shared with thinking. Anthropic's SDK wants streaming above 21,333.
_MAX_TOKENS = 20_000
_ENDINGS = {
    "max_tokens": Ending.CUT_OFF,
    "model_context_window_exceeded": Ending.CUT_OFF,
    "pause_turn": Ending.CUT_OFF,
    "schema_enforcement_failed": Ending.OFF_SCHEMA,
}


def _request(question: Question, host: str) -> Json:
    """The body. This API has no plain JSON mode, so the step after the schema keeps only the effort."""
    schema = {"type": "json_schema", "schema": question.schema} if question.format is Format.SCHEMA else None
    config = {} if question.format is Format.NONE else present(format=schema, effort=question.effort)
    return present(
        model=question.model,
        max_tokens=_MAX_TOKENS,
        messages=[{"role": "user", "content": question.prompt}],
        output_config=config or None,
        temperature=question.temperature,
    )


def _completion(body: Any) -> Completion | None:
    if not isinstance(content := at(body, "content"), list | str):
        return None
    if (reason := string_at(body, "stop_reason")) == "refusal":
        return Completion(Ending.REFUSED, string_at(body, "stop_details", "explanation") or text_of(content))
    if reason in _ENDINGS:
        return Completion(_ENDINGS[reason], f"its `stop_reason` is `{reason}`")
    # Some gateways meet a schema with a forced tool call.
    called = next((at(block, "input") for block in content if at(block, "type") == "tool_use"), None)
    return Completion(Ending.COMPLETE, text_of(called or content))


def _usage(body: Any) -> Json:
    """The tokens used. `input_tokens` leaves out what went to or came from the cache."""
    return tokens(body, ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"), "output_tokens")


VENDOR = Vendor(
    keys={"ANTHROPIC_API_KEY": "x-api-key", "ANTHROPIC_AUTH_TOKEN": "authorization"},
    base_variable="ANTHROPIC_BASE_URL",
    default_base="https://api.anthropic.com",
    paths=("/v1/messages",),
    base_advice="which ends before `/v1/messages`",
    headers={"anthropic-version": "2023-06-01"},
    request=_request,
    completion=_completion,
    usage=_usage,
)
