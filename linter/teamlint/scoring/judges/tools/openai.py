"""OpenAI's Chat Completions API, which Ollama, vLLM, llama.cpp and most gateways speak too."""

from typing import Any

from teamlint.scoring.judges.api.vendor import Completion, Ending, Format, Question, Vendor, text_of, tokens
from teamlint.scoring.store.json import Json, at, present, string_at

_CUT_SHORT = ("length", "abort", "error")  # the last two are vLLM's and gateways'


def _request(question: Question, host: str) -> Json:
    """The body, with no token limit: servers differ on its name, and vLLM refuses one beyond the context."""
    schema = {"name": "verdict", "strict": True, "schema": question.schema}
    formats = {Format.SCHEMA: {"type": "json_schema", "json_schema": schema}, Format.OBJECT: {"type": "json_object"}}
    return present(
        model=question.model,
        messages=[{"role": "user", "content": question.prompt}],
        response_format=formats.get(question.format),
        temperature=question.temperature,
        reasoning_effort=question.effort,
        # A project can store completions by default. Other servers may refuse the field.
        store=False if f".{host}".endswith(".api.openai.com") else None,
    )


def _completion(body: Any) -> Completion | None:
    if not isinstance(message := at(body, "choices", 0, "message"), dict):
        return None
    reason = string_at(body, "choices", 0, "finish_reason")
    if (refusal := string_at(message, "refusal")) or reason == "content_filter":
        return Completion(Ending.REFUSED, refusal or "a content filter withheld the reply")
    is_ollama = string_at(body, "system_fingerprint") == "fp_ollama"
    if reason in _CUT_SHORT:
        return Completion(Ending.CUT_OFF, f"its `finish_reason` is `{reason}`", cuts_prompts=is_ollama)
    # Some gateways meet a schema with a forced tool call.
    text = text_of(at(message, "tool_calls", 0, "function", "arguments") or message.get("content"))
    return Completion(Ending.COMPLETE, text, cuts_prompts=is_ollama)


def _usage(body: Any) -> Json:
    """The tokens used, which include cached and reasoning ones."""
    return tokens(body, ("prompt_tokens",), "completion_tokens")


VENDOR = Vendor(
    keys={"OPENAI_API_KEY": "authorization"},
    base_variable="OPENAI_BASE_URL",
    default_base="https://api.openai.com/v1",
    paths=("/chat/completions", "/v1/chat/completions"),
    base_advice="which usually ends in `/v1`",
    headers={},
    request=_request,
    completion=_completion,
    usage=_usage,
)
