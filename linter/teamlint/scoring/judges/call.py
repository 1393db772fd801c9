"""One call to a judge: who judges, what it is given, how its answer is read and what that cost."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.rubrics import Rubric, answer_schema
from teamlint.scoring.store.json import Json, present
from teamlint.scoring.user_config import UserConfig
from teamlint.wording import listed, quote

TIMEOUT = 600.0
LEAST_BUDGET = 5_000
TOKENS = ("inputTokens", "outputTokens")


class Limits(NamedTuple):
    """How much a judge is sent."""

    budget: int = 200_000  # of one prompt, in UTF-16 code units
    parts: int = 8  # prompts for one piece of work


class JudgeOptions(NamedTuple):
    """The user's flags that choose a judge and limit its calls."""

    tool: str | None = None
    model: str | None = None
    timeout: float = TIMEOUT
    temperature: float | None = None
    prompt_budget: int | None = None
    max_parts: int | None = None
    run_checks: bool | None = None  # None leaves a scorer with a `check` unjudged, and False judges it without

    def with_settings(self) -> "JudgeOptions":
        """With the user's own settings in place of the flags that were not given."""
        config = UserConfig("scoring_settings_invalid")
        return self._replace(
            prompt_budget=self.prompt_budget or config.count("prompt-budget", LEAST_BUDGET),
            max_parts=self.max_parts or config.count("max-parts", 1),
            run_checks=config.switch("run-checks") if self.run_checks is None else self.run_checks,
        )

    @property
    def limits(self) -> Limits:
        return Limits(**present(budget=self.prompt_budget, parts=self.max_parts))


class Call(NamedTuple):
    tool: str
    evidence: Path  # a folder that holds the prompt
    schema: Json  # of the answer
    model: str | None = None
    effort: str | None = None
    timeout: float = TIMEOUT
    untrusted: tuple[Path, ...] = ()  # repos from which no program may be run
    cancel: Event | None = None  # once set, the call ends soon with KeyboardInterrupt
    temperature: float | None = None  # None leaves it to the model
    prompt: str = "prompt.md"  # in the evidence


class Reply(NamedTuple):
    answer: Any  # an object, or text that should hold one; not yet validated
    access: str  # `answer` or `read`
    model: str | None = None  # as the server named it
    usage: Json | None = None  # {inputTokens?, outputTokens?, cost?: {amount, unit}}
    output: str = ""  # all that was printed or returned, kept if the answer is of no use
    may_be_cut: bool = False  # the server counted fewer tokens than the prompt has words


def added(earlier: Json | None, more: Json | None) -> Json | None:
    """The sum of two usages, with the protocol's keys only. A cost in another unit replaces the earlier one."""
    parts = [each for each in (earlier, more) if each]
    total: Json = {key: _sum(parts, key) for key in TOKENS if any(key in each for each in parts)}
    if costs := [each["cost"] for each in parts if "cost" in each]:
        unit = costs[-1]["unit"]
        total["cost"] = {"amount": _sum([cost for cost in costs if cost["unit"] == unit], "amount"), "unit": unit}
    return total or None


def tokens(usage: Json | None) -> int:
    return int(sum((usage or {}).get(key, 0) for key in TOKENS))


def _sum(parts: list[Json], key: str) -> float:
    # JSON has no infinity.
    total: float = sum(each.get(key, 0) for each in parts)
    return min(total, sys.float_info.max)


class Judge(NamedTuple):
    """The tool and the model that judge a scorer."""

    tool: str
    model: str | None = None  # None leaves the tool to its default
    effort: str | None = None
    alias: str | None = None
    no_model: str | None = None  # why an alias gave none

    @classmethod
    def of(cls, data: Json) -> "Judge":
        model = data.get("model", {})
        return cls(data["tool"], model.get("name"), model.get("effort"), data.get("alias"), data.get("noModel"))

    @property
    def json(self) -> Json:
        """The judge as a lease names it."""
        model = present(name=self.model, effort=self.effort) if self.model else None
        by = "scorer" if self.model else "tool_default"
        return present(tool=self.tool, by=by, model=model, alias=self.alias, noModel=self.no_model)

    def call(
        self,
        evidence: Path,
        rubrics: Sequence[Rubric],
        options: JudgeOptions,
        untrusted: tuple[Path, ...],
        cancel: Event | None,
    ) -> Call:
        how = self.model, self.effort, options.timeout, untrusted, cancel, options.temperature
        return Call(self.tool, evidence, answer_schema(rubrics), *how)

    def runs_like(self, other: "Judge") -> bool:
        return (self.tool, self.model, self.effort) == (other.tool, other.model, other.effort)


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
