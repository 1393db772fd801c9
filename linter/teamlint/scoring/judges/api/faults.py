"""What went wrong with a request: its code, its cause and remedy, and whether asking again could help."""

import math
import re
from typing import Any, NamedTuple

from teamlint.scoring.errors import warn
from teamlint.scoring.judges.api.endpoint import Endpoint
from teamlint.scoring.judges.api.transport import LARGEST_BODY, NoResponse, Response
from teamlint.scoring.judges.api.vendor import Completion, Ending, Vendor
from teamlint.scoring.store.json import at, compact, list_at, string_at
from teamlint.wording import counted, joined, quote

_FAILED, _NO_TOOL, _NO_MODEL = "judge_failed", "judge_tool_unavailable", "judge_model_unavailable"
_ATTEMPTS_WHEN_BUSY, _ATTEMPTS_TO_CONNECT = 6, 3
_LONGEST_QUOTED = 300
_SMALLEST_CONTEXT = 1000
_LARGER_CONTEXT = "Use a model or a server setting with a larger context, or judge a smaller change."

TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|request_too_large|(?:prompt|input) is too long|exceed context limit"
    r"|maximum context length|maximum model length|(?:exceeds|longer than) the (?:available )?context"
)
_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_error|billing_not_active|billing_hard_limit|spend_limit|credit.balance"
    r"|usage_limit_exceeded|api usage limits"
)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|invalid model|not a valid model|unknown model|model .{1,200} (?:not found|does not exist)"
)
_NO_SUCH_FORMAT = re.compile(
    r"(?:response|output)[_ ]?format|json[_ ]?(?:schema|object|mode)|output_config(?!\.effort)|structured.outputs?"
)
_BAD_KEY = re.compile(
    r"(?:invalid|incorrect).api.key|api.key.(?:is.)?(?:not valid|invalid|expired)|authentication_error"
)


class Fault(NamedTuple):
    code: str
    cause: str
    remedy: str
    said: str = ""  # by the server
    attempts: int = 1  # how many are worth making in all
    wrong_path: bool = False
    wrong_format: bool = False
    is_permanent: bool = False  # this prompt would meet it again


class Diagnosis(NamedTuple):
    vendor: Vendor
    endpoint: Endpoint
    model: str

    def message(self, fault: Fault, attempts: int) -> str:
        said = " ".join(self.endpoint.masked(fault.said).split()).rstrip(".")
        said = said[:_LONGEST_QUOTED] + "…" * (len(said) > _LONGEST_QUOTED)
        tried = f", in {attempts} attempts" if attempts > 1 else ""
        return f"{fault.cause}{tried}{f': {said}' if said else ''}. {fault.remedy}"

    def of_silence(self, error: NoResponse) -> Fault:
        where = self.endpoint.shown
        if error.distrusted:
            remedy = "If your network has its own authority, name its PEM file in SSL_CERT_FILE."
            return Fault(_NO_TOOL, f"The certificate of {where} is not trusted", remedy, str(error))
        if error.connected:
            cause = f"The connection to {where} broke before the reply was whole"
            return Fault(_FAILED, cause, "Run it again.", str(error), _ATTEMPTS_TO_CONNECT)
        remedy = f"Check {self.vendor.base_variable}, the network, and that the server is running."
        return Fault(_NO_TOOL, f"{where} cannot be reached", remedy, str(error), _ATTEMPTS_TO_CONNECT)

    def of_lateness(self, seconds: float) -> Fault:
        remedy = "Use a faster model or a lower effort, or judge a smaller change."
        return Fault(
            _FAILED, f"{self.endpoint.shown} gave no whole reply in {counted(math.ceil(seconds), 'second')}", remedy
        )

    def of_response(self, response: Response, body: Any) -> Fault:
        """The fault of a response that holds no completion. `body` is None if it is not JSON."""
        fault, should_retry = self._of_status(response, body), response.headers.get("x-should-retry")
        if should_retry == "true":
            return fault._replace(attempts=_ATTEMPTS_WHEN_BUSY, is_permanent=False)
        return fault._replace(attempts=1) if should_retry == "false" else fault

    def _of_status(self, response: Response, body: Any) -> Fault:
        where, status, said = self.endpoint.shown, response.status, _complaint(body)
        if len(response.data) > LARGEST_BODY:
            return Fault(_FAILED, f"{where} sent more than {LARGEST_BODY // 2**20} MiB", self._check_base)
        if 300 <= status < 400:
            remedy = f"Following it could give away the key. Give the final URL in {self.vendor.base_variable}."
            return Fault(_NO_TOOL, f"{where} answered with a redirect (HTTP {status})", remedy)
        if status < 300:
            if not at(body, "error"):
                what = "is not JSON" if body is None else "is JSON, but no reply of this API"
                return Fault(_FAILED, f"What {where} sent {what}", self._check_base)
            # A gateway that has begun its response can give a later error's status only in the body.
            status = code if type(code := at(body, "error", "code")) is int else status
        elif body is None and b"<" not in response.data:
            said = response.data.decode(errors="replace")
        return self._of_error(status, f"{_codes(body)} {said[:2000]}".lower())._replace(said=said)

    def of_completion(self, completion: Completion, prompt: str, tokens_read: int) -> Fault | None:
        model = f"The model {quote(self.model)}"
        if completion.ending is Ending.REFUSED:
            cause = f"{model} refused to judge this"
            return Fault(_FAILED, cause, "Try another model.", completion.text, is_permanent=True)
        if seems_cut(prompt, tokens_read):
            count = f"{tokens_read:,} tokens of {len(prompt.split()):,} words"
            if completion.cuts_prompts:
                cause = f"The prompt is too long for {quote(self.model)}, and the server cut it: it read {count}"
                return Fault(
                    _FAILED, cause, f"{_LARGER_CONTEXT} Ollama's setting is OLLAMA_CONTEXT_LENGTH.", is_permanent=True
                )
            warn(f"{model} may have seen only part of the prompt: it reports {count}. Check the server's context size.")
        if completion.ending is Ending.CUT_OFF:
            remedy = "Use a lower effort or a larger context, or judge fewer scorers in one batch."
            return Fault(
                _FAILED, f"The reply of {quote(self.model)} was cut off before its end", remedy, completion.text
            )
        if completion.ending is Ending.OFF_SCHEMA or not completion.text.strip():
            cause = f"{model} gave no answer that fits the schema"
            return Fault("judge_answer_invalid", cause, "Run it again, or try another model.")
        return None

    @property
    def _check_base(self) -> str:
        return f"Check {self.vendor.base_variable}, {self.vendor.base_advice}."

    def _of_error(self, status: int, words: str) -> Fault:
        where, model, http = self.endpoint.shown, quote(self.model), f"(HTTP {status})"
        if status == 402 or _NO_CREDIT.search(words):
            return Fault(
                _NO_TOOL, f"The account at {where} has no quota left {http}", "Add credit, or raise its limit."
            )
        if status == 429 and "request too large" in words:
            cause = f"The prompt is too long for the account's tokens per minute {http}"
            return Fault(_FAILED, cause, "Raise that limit, or judge a smaller change.", is_permanent=True)
        if status == 413 or (status != 429 and TOO_LONG.search(words)):
            return Fault(_FAILED, f"The prompt is too long for {model} {http}", _LARGER_CONTEXT, is_permanent=True)
        if status in (200, 400, 404, 415, 422, 500, 501) and _NO_SUCH_FORMAT.search(words):
            return self._of_error(status, "")._replace(wrong_format=True, wrong_path=False)
        if status < 500 and (_NO_SUCH_MODEL.search(words) or (status == 404 and "model" in words)):
            remedy = "Give the full id of a model that it offers you."
            return Fault(_NO_MODEL, f"{where} does not know the model {model} {http}", remedy)
        if status == 407:
            return Fault(_NO_TOOL, f"The proxy wants a login {http}", "Put the name and password in the proxy's URL.")
        is_unauthorised = status in (401, 403) or (status == 400 and _BAD_KEY.search(words))
        if is_unauthorised and (key := self.endpoint.key_variable):
            return Fault(_NO_TOOL, f"{where} refused the key in {key} {http}", "Set a key that may use this model.")
        if is_unauthorised:
            return Fault(_NO_TOOL, f"{where} wants a key {http}", f"Set {joined(self.vendor.keys, 'or')}.")
        if status in (404, 405, 501):
            cause = f"{where} does not serve this API at that path {http}"
            return Fault(_NO_TOOL, cause, self._check_base, wrong_path=True)
        if status in (408, 409, 429) or status >= 500:
            state = "is limiting the rate of requests" if status == 429 else "is failing or overloaded"
            return Fault(_FAILED, f"{where} {state} {http}", "Run it again later.", attempts=_ATTEMPTS_WHEN_BUSY)
        cause = f"{where} rejected the request {http}"
        if "temperature" in words:  # the flag is at fault, and not the work
            return Fault(_FAILED, cause, "Leave out --temperature, or give one that this model takes.")
        remedy = "Check that the model takes a JSON schema for its answer, and an effort if the alias gives one."
        return Fault(_FAILED, cause, remedy, is_permanent=status in (400, 422))


def seems_cut(prompt: str, tokens_read: int) -> bool:
    """No word takes less than a token. But a gateway's count may be an estimate, or leave out a cache."""
    return _SMALLEST_CONTEXT <= tokens_read < len(prompt.split())


def _complaint(body: Any) -> str:
    places = (("error", "message"), ("error",), ("message",), ("detail",), (0, "error", "message"))
    # FastAPI lists the fields that it refuses.
    fields = (f"{compact(at(each, 'loc'))}: {string_at(each, 'msg')}" for each in list_at(body, "detail"))
    return next(filter(None, (string_at(body, *place) for place in places)), "; ".join(fields))


def _codes(body: Any) -> str:
    return " ".join(
        string_at(body, "error", *place) for place in (("type",), ("code",), ("param",), ("details", "error_code"))
    )
