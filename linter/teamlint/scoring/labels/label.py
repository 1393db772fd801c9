"""One label: its ids, and which of several counts."""

import re
from collections.abc import Iterable
from datetime import datetime

from teamlint.scoring.rubrics import Rubric
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, canon, digest, fits, present

_MODEL = re.compile(r"(?![A-Za-z]:)(?!.*(?:\.\.|:/))[A-Za-z0-9][A-Za-z0-9._:@/-]{0,79}")
_EFFORT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,79}")
_SUBJECT_KEYS = {"workflow": ("runId", "step", "pass"), "session": ("platform", "sessionId")}


def new_label(
    rubric: Rubric, value: str, subject: Subject, judge: Json, at: datetime, skills: list[str] | None
) -> Json:
    return present(
        scorer=rubric.name,
        rubric=rubric.pin.version,
        label=value,
        score=rubric.choices[value].score,
        passed=rubric.passes(value),
        source="workflow",
        subject=subject.json,
        used=None if skills is None else {"skills": skills},
        judge=judge,
        scoredAt=clock.stamp(at),
    )


def model_names(**names: str | None) -> Json | None:
    """Without any that could be a path or free text, since labels are published."""
    return {key: name for key, name in names.items() if name and _MODEL.fullmatch(name)} or None


def effort_names(**names: str | None) -> Json | None:
    return {key: name for key, name in names.items() if name and _EFFORT.fullmatch(name)} or None


def is_label(value: object) -> bool:
    """Whether teamai's readers would take it. It may have keys that they do not know."""
    if not isinstance(value, dict) or not fits("label", value) or clock.instant(value["scoredAt"]) == clock.LONG_AGO:
        return False
    judge = value["judge"]
    return judge["kind"] == "human" or (_all_fit(_MODEL, judge.get("model")) and _all_fit(_EFFORT, judge.get("effort")))


def _all_fit(pattern: re.Pattern[str], names: Json | None) -> bool:
    return not names or all(pattern.fullmatch(names[key]) for key in ("requested", "reported") if key in names)


def label_id(label: Json) -> str:
    """Equal for labels of which only the newest counts."""
    subject = {key: label["subject"][key] for key in _SUBJECT_KEYS[label["source"]]}
    source_hash, kind = label["rubric"]["sourceHash"], label["judge"]["kind"]
    return digest(canon({"scorer": label["scorer"], "sourceHash": source_hash, "subject": subject, "judge": kind}))


def merge_key(label: Json) -> tuple[object, ...]:
    """Equal whenever the ids are, and far quicker to make."""
    subject = (label["subject"][key] for key in _SUBJECT_KEYS[label["source"]])
    return label["scorer"], label["rubric"]["sourceHash"], label["judge"]["kind"], *subject


def label_version(label: Json) -> str:
    return digest(canon(label))


def scored_at(label: Json) -> datetime:
    return clock.instant(label["scoredAt"])


def subject_of(label: Json) -> Subject | None:
    """None for a label on a session."""
    return Subject.of(label["subject"]) if label["source"] == "workflow" else None


def subject_name(label: Json) -> str:
    return str(subject_of(label) or f"{label['subject']['platform']} session {label['subject']['sessionId']}")


def merged(labels: Iterable[Json]) -> list[Json]:
    """The newest of each id, the first on a tie, in the order in which the ids first appear."""
    newest: dict[object, Json] = {}
    for label in labels:
        if (key := merge_key(label)) not in newest or scored_at(label) > scored_at(newest[key]):
            newest[key] = label
    return list(newest.values())


def effective_labels(labels: Iterable[Json]) -> list[Json]:
    """The one that counts for each scorer and subject: a hand label over a model's, then the newest."""
    best: dict[tuple[str, object], Json] = {}
    for label in labels:
        key = label["scorer"], subject_of(label) or canon(label["subject"])
        best[key] = max(
            best.get(key, label), label, key=lambda each: (each["judge"]["kind"] == "human", scored_at(each))
        )
    return list(best.values())
