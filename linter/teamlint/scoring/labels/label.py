"""One label: its ids, and which of several counts."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, TypeGuard, cast

from teamlint.scoring.rubrics import Rubric, RubricVersion
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json, canon, digest, fits, present, text_at

_MODEL = re.compile(r"(?![A-Za-z]:)(?!.*(?:\.\.|:/))[A-Za-z0-9][A-Za-z0-9._:@/-]{0,79}")
_EFFORT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,79}")
_SUBJECT_KEYS = {"workflow": ("runId", "step", "pass"), "session": ("platform", "sessionId")}
_STAGES = ("check", "ci", "protected")

JudgeKind = Literal["model", "human", "stage"]


class LabelJudge(TypedDict):
    """Who gave a label. A person or a stage has only `kind`; a model also has `tool`, `isolation` and `access`."""

    kind: JudgeKind
    tool: NotRequired[str]
    model: NotRequired[dict[str, str]]  # `requested`, `reported` and `alias`
    effort: NotRequired[dict[str, str]]
    usage: NotRequired[Json]
    isolation: NotRequired[str]
    access: NotRequired[str]
    batched: NotRequired[bool]


class JudgeModel(NamedTuple):
    """The tool and the model that gave a label."""

    tool: str
    name: str | None  # None for a tool's default, of which the label says nothing


class Label(TypedDict):
    """A label as it is stored and published. One that a newer teamai wrote may have more keys."""

    scorer: str
    rubric: RubricVersion
    label: str
    score: float
    passed: bool
    source: Literal["workflow", "session"]
    subject: Mapping[str, Any]  # its keys depend on `source`; see `subject_of`
    used: NotRequired[dict[str, list[str]]]
    judge: LabelJudge
    decidedBy: NotRequired[str]  # `judge`, or the stage that failed the work: `check`, `ci` or `protected`
    notRun: NotRequired[list[str]]  # the scorer's stages that were left out; teamlint's own key
    scoredAt: str


class Session(NamedTuple):
    """An agent's session, as the subject of a label."""

    platform: str  # `claude-code` or `codex`
    id: str

    @property
    def json(self) -> Json:
        return {"platform": self.platform, "sessionId": self.id}

    def __str__(self) -> str:
        return f"session:{self.platform}:{self.id}"


def new_label(
    rubric: Rubric, value: str, subject: Subject | Session, judge: LabelJudge, at: datetime, skills: list[str] | None
) -> Label:
    label = present(
        scorer=rubric.name,
        rubric=rubric.pin.version,
        label=value,
        score=rubric.choices[value].score,
        passed=rubric.passes(value),
        source="session" if isinstance(subject, Session) else "workflow",
        subject=subject.json,
        used=None if skills is None else {"skills": skills},
        judge=judge,
        scoredAt=clock.stamp(at),
    )
    return cast(Label, label)


def check_label(rubric: Rubric, subject: Subject, at: datetime) -> Label:
    """The label of work that failed the scorer's `check`."""
    return new_label(rubric, rubric.best_failing, subject, {"kind": "stage"}, at, None) | {"decidedBy": "check"}


def model_names(**names: str | None) -> Json | None:
    """The model names that may be published: none that could be a path or free text."""
    return {key: name for key, name in names.items() if name and _MODEL.fullmatch(name)} or None


def effort_names(**names: str | None) -> Json | None:
    return {key: name for key, name in names.items() if name and _EFFORT.fullmatch(name)} or None


def is_label(value: object) -> TypeGuard[Label]:
    """Whether teamai's readers would take the value as a label. It may have keys that they do not know."""
    if not isinstance(value, dict) or not fits("label", value) or clock.instant(value["scoredAt"]) == clock.LONG_AGO:
        return False
    judge = value["judge"]
    return judge["kind"] != "model" or (_all_fit(_MODEL, judge.get("model")) and _all_fit(_EFFORT, judge.get("effort")))


def _all_fit(pattern: re.Pattern[str], names: Json | None) -> bool:
    return not names or all(pattern.fullmatch(names[key]) for key in ("requested", "reported") if key in names)


def label_id(label: Label) -> str:
    """The protocol's id, which is equal for labels of which only the newest counts."""
    subject = {key: label["subject"][key] for key in _SUBJECT_KEYS[label["source"]]}
    return id_from(label["scorer"], label["rubric"]["sourceHash"], subject, label["judge"]["kind"])


def id_from(scorer: str, source_hash: str, subject: Mapping[str, Any], kind: str) -> str:
    return digest(canon({"scorer": scorer, "sourceHash": source_hash, "subject": subject, "judge": kind}))


def merge_key(label: Label) -> tuple[object, ...]:
    """A key that is equal whenever the ids are, and far quicker to make."""
    subject = (label["subject"][key] for key in _SUBJECT_KEYS[label["source"]])
    return label["scorer"], label["rubric"]["sourceHash"], label["judge"]["kind"], *subject


def judge_key(label: Label) -> tuple[object, ...]:
    """Newer teamai's key, under which each model judge keeps a label of its own."""
    return label["scorer"], label["rubric"]["sourceHash"], work_judged(label), judge_kind(label), judge_model(label)


def judge_kind(label: Label) -> JudgeKind:
    """Who decided. An older teamai stored a stage's label under the model that it would have asked."""
    kind = label["judge"]["kind"]
    return "stage" if kind == "model" and label.get("decidedBy") in _STAGES else kind


def judge_model(label: Label) -> JudgeModel | None:
    """None for a label that is no model's opinion."""
    if judge_kind(label) != "model":
        return None
    names = label["judge"].get("model", {})
    return JudgeModel(label["judge"]["tool"], names.get("reported") or names.get("requested"))


def stage_of(label: Label) -> str | None:
    """The stage that failed the work, or None for any other label."""
    return (text_at(label, "decidedBy") or "unnamed") if judge_kind(label) == "stage" else None


def judge_name(label: Label) -> str:
    if model := judge_model(label):
        return " ".join(filter(None, model))
    return f"{stage} stage" if (stage := stage_of(label)) else "human"


def label_version(label: Label) -> str:
    return digest(canon(label))


def scored_at(label: Label) -> datetime:
    return clock.instant(label["scoredAt"])


def subject_of(label: Label) -> Subject | None:
    """The pass that a label is about, or None for a label on a session."""
    return Subject.of(label["subject"]) if label["source"] == "workflow" else None


def work_judged(label: Label) -> Subject | Session:
    return subject_of(label) or Session(label["subject"]["platform"], label["subject"]["sessionId"])


def merged(labels: Iterable[Label], key_of: Callable[[Label], object] = merge_key) -> list[Label]:
    """The newest of each key, the first on a tie, in the order in which the keys first appear."""
    newest: dict[object, Label] = {}
    for label in labels:
        if (key := key_of(label)) not in newest or scored_at(label) > scored_at(newest[key]):
            newest[key] = label
    return list(newest.values())


class Standing(NamedTuple):
    """The label that counts for one scorer and subject: the one of the highest `rank`."""

    label: Label
    overrules: list[Label]  # for a hand label, the newest of each other judge


def rank(label: Label) -> tuple[bool, bool, datetime]:
    """A hand label counts first, and else the newest. One without its check cannot undo what the check found."""
    return judge_kind(label) == "human", "notRun" not in label, scored_at(label)


def standings(labels: Iterable[Label]) -> list[Standing]:
    by_work: dict[object, list[Label]] = {}
    for label in sorted(labels, key=rank, reverse=True):
        by_work.setdefault((label["scorer"], work_judged(label)), []).append(label)
    return [
        Standing(first, _newest_by_judge(rest) if judge_kind(first) == "human" else [])
        for first, *rest in by_work.values()
    ]


def _newest_by_judge(labels: Iterable[Label]) -> list[Label]:
    return merged((each for each in labels if judge_kind(each) != "human"), judge_model)
