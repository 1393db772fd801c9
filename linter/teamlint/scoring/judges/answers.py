"""Reading a judge's answer. A label counts only if it is exactly one of the rubric's."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.store.json import Json
from teamlint.wording import listed, quote

_MOST_STARTS = 200


def answers_by_scorer(answer: Json | None, rubrics: Sequence[Rubric]) -> dict[str, Json]:
    """Each rubric's part of an answer. Raises `label_invalid`: one bad label refuses the whole of a batch's."""
    given = answer or {}
    answers = {rubric.name: given.get(rubric.name) if len(rubrics) > 1 else given for rubric in rubrics}
    for rubric in rubrics:
        own = answers[rubric.name]
        if not isinstance(own, dict) or not isinstance(own.get("label"), str):
            shape = f"one under each of {listed(answers, most=None)}" if len(rubrics) > 1 else "one, under no name"
            message = f"There is no `{{label, reasoning}}` for {quote(rubric.name)}. This lease takes {shape}."
            raise ScoringError("label_invalid", message)
        if own["label"] not in rubric.choices:
            choices = listed(rubric.choices, "or", None)
            raise ScoringError("label_invalid", f"The label for {quote(rubric.name)} must be {choices}, spelt just so.")
    return {name: own for name, own in answers.items() if own}


def valid_answer(reply: Any, schema: Json) -> Json | None:
    """The reply, or the object that its text ends with, if that fits `rubrics.answer_schema`."""
    candidates = _final_objects(reply) if isinstance(reply, str) else [reply]
    return next(filter(None, (_fitted(each, schema) for each in candidates)), None)


def _fitted(value: Any, schema: Json) -> Any:
    """The value without the keys that were not asked for. None if it does not fit."""
    if "properties" not in schema:
        return value if isinstance(value, str) and value in schema.get("enum", [value]) else None
    if not isinstance(value, dict):
        return None
    fields = {key: _fitted(value.get(key), each) for key, each in schema["properties"].items()}
    return None if None in fields.values() else fields


def _final_objects(text: str) -> Iterator[Any]:
    """The objects that end the text and have their lines to themselves. One in a sentence may be a quotation."""
    text = text.strip().removesuffix("```").rstrip()
    if text.startswith("<think>"):  # some local models print their thinking first
        text = text.partition("</think>")[2]
    starts = [found.end() - 1 for found in re.finditer(r"(?m)^(?:```(?:json)?)?[ \t]{0,8}\{", text)]
    for start in starts[-_MOST_STARTS:]:
        try:
            yield json.loads(text[start:], strict=False)
        except (ValueError, RecursionError):
            continue
