"""The client of an API judge: it asks, waits and asks again if that can help, within the call's time."""

import math
import random
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any

from teamlint.scoring.errors import JudgeFailure, warn
from teamlint.scoring.judges.api.endpoint import endpoint_of
from teamlint.scoring.judges.api.faults import Diagnosis, Fault, seems_cut
from teamlint.scoring.judges.api.transport import LARGEST_BODY, NoResponse, OutOfTime, Response, post
from teamlint.scoring.judges.api.vendor import Format, Question, Vendor
from teamlint.scoring.judges.call import Reply
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import compact, encoded, parse, string_at

FIRST_PAUSE = 0.5

# The format that has worked, by endpoint and model.
_formats: dict[tuple[str, str], Format] = {}


class ApiClient:
    """Puts one question to a vendor's endpoint."""

    def __init__(self, vendor: Vendor, question: Question, timeout: float, cancel: Event) -> None:
        self._vendor, self._timeout, self._cancel = vendor, timeout, cancel
        self._deadline = time.monotonic() + timeout
        self._endpoint = endpoint_of(vendor)
        self._diagnosis = Diagnosis(vendor, self._endpoint, question.model)
        self._key = (self._endpoint.url.url, question.model)
        self._question = question._replace(format=_formats.get(self._key, question.format))
        self._spent: Counter[str] = Counter()
        self._output = ""
        self._asked_pause: float | None = None

    def reply(self) -> Reply:
        attempt = 1
        while isinstance(outcome := self._attempt(self._request()), Fault):
            if outcome.wrong_format and self._loosen_format():
                continue
            if outcome.wrong_path and (other := self._endpoint.other_url):
                self._endpoint = self._endpoint._replace(url=other, other_url=None)
                continue
            if attempt >= outcome.attempts:
                raise self._failure(outcome, attempt)
            left, asked = self._deadline - time.monotonic(), self._asked_pause
            if asked and asked >= left:
                remedy = f"It asks for a wait of {asked:,.0f} seconds, which is more than the call has left."
                raise self._failure(outcome._replace(remedy=f"{remedy} {outcome.remedy}"), attempt)
            pause = pause_after(attempt, asked)
            if pause >= left and not asked:
                raise self._failure(outcome, attempt)
            if self._cancel.wait(asked if pause >= left else pause):
                raise KeyboardInterrupt
            attempt += 1
        _formats[self._key] = self._question.format
        if self._question.effort and self._question.format is Format.NONE and not self._sends_effort():
            warn(f"{self._endpoint.shown} takes no `output_config`, so the effort is not sent.")
        return outcome

    def _request(self) -> bytes:
        return encoded(compact(self._vendor.request(self._question, str(self._endpoint.url.host))))

    def _sends_effort(self) -> bool:
        return self._vendor.request(self._question, "") != self._vendor.request(
            self._question._replace(effort=None), ""
        )

    def _loosen_format(self) -> bool:
        """Goes on to the next format that changes the request, if there is one."""
        refused = self._request()
        while self._question.format < Format.NONE and self._request() == refused:
            self._question = self._question._replace(format=Format(self._question.format + 1))
        return self._request() != refused

    def _attempt(self, request: bytes) -> Reply | Fault:
        self._asked_pause = None
        try:
            response = post(self._endpoint, request, self._deadline, self._cancel)
        except OutOfTime:
            return self._diagnosis.of_lateness(self._timeout)
        except NoResponse as error:
            return self._diagnosis.of_silence(error)
        self._asked_pause = asked_pause(response.headers)
        return self._read(response)

    def _read(self, response: Response) -> Reply | Fault:
        masked, body = self._endpoint.masked, _json_in(response)
        if len(response.data) <= LARGEST_BODY:
            # Written afresh, so that the server's own way of escaping cannot hide a key from the mask.
            self._output = masked(response.data.decode(errors="replace") if body is None else compact(body))
        self._spent.update(usage := self._vendor.usage(body))
        if not 200 <= response.status < 300 or (completion := self._vendor.completion(body)) is None:
            return self._diagnosis.of_response(response, body)
        prompt, tokens_read = self._question.prompt, usage.get("inputTokens", 0)
        if fault := self._diagnosis.of_completion(completion, prompt, tokens_read):
            return fault
        answer, model = (masked(text, short_ones=False) for text in (completion.text, string_at(body, "model")))
        return Reply(
            answer, "answer", model or None, dict(self._spent) or None, self._output, seems_cut(prompt, tokens_read)
        )

    def _failure(self, fault: Fault, attempts: int) -> JudgeFailure:
        message = self._diagnosis.message(fault, attempts)
        failure = JudgeFailure(fault.code, message, dict(self._spent) or None, self._output)
        failure.is_permanent = fault.is_permanent
        return failure


def _json_in(response: Response) -> Any:
    try:
        return parse(response.data.decode(errors="replace")) if len(response.data) <= LARGEST_BODY else None
    except ValueError:
        return None


def pause_after(attempt: int, asked: float | None) -> float:
    """The pause after an attempt, from 1. Jitter keeps parallel calls apart, and never shortens what was asked."""
    return (FIRST_PAUSE * 2.0 ** (attempt - 1) if asked is None else asked) * random.uniform(1, 1.25)


def asked_pause(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks to wait. None if it names no time that lies ahead."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 < (seconds := float(headers.get(name, "")) * unit) < math.inf:
                return seconds
    if until := _moment(headers.get("retry-after", "")):
        # By the server's clock, since this machine's may be wrong.
        seconds = (until - (_moment(headers.get("date", "")) or clock.now())).total_seconds()
        return seconds if seconds > 0 else None
    return None


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
