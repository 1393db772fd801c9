"""Judging long work in parts, of which the worst label wins."""

from collections.abc import Callable, Sequence
from functools import reduce

from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.evidence.folder import prompt_file
from teamlint.scoring.judges.call import Call, added, answers_by_scorer
from teamlint.scoring.judges.launch import Answer
from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.store.json import Json


def ask_in_parts(ask: Callable[[Call], Answer], call: Call, rubrics: Sequence[Rubric], parts: int) -> Answer:
    """One answer for all parts. Raises JudgeFailure, with all that was spent, unless each part is answered."""
    answers: list[Answer] = []

    def spent(more: Json | None = None) -> Json | None:
        return reduce(added, (each.usage for each in answers), more)

    for number in range(1, parts + 1):
        try:
            answers.append(ask(call._replace(prompt=prompt_file(number))))
        except JudgeFailure as failure:
            failure.usage = spent(failure.usage)
            raise
    if parts == 1:
        return answers[0]
    by_part = [answers_by_scorer(each.answer, rubrics) for each in answers]
    worst = {rubric.name: _worst(rubric, [each[rubric.name] for each in by_part]) for rubric in rubrics}
    answer = worst if len(rubrics) > 1 else worst[rubrics[0].name]
    return answers[0]._replace(answer=answer, usage=spent(), may_be_cut=any(each.may_be_cut for each in answers))


def _worst(rubric: Rubric, answers: list[Json]) -> Json:
    """The reasoning of the part that decides comes first."""
    ranked = sorted(enumerate(answers, 1), key=lambda each: rubric.choices[each[1]["label"]].score)
    reasons = (f"Part {number} of {len(answers)}, {own['label']}: {own['reasoning']}" for number, own in ranked)
    return {"label": ranked[0][1]["label"], "reasoning": "\n\n".join(reasons)}
