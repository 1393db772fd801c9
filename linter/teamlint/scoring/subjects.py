"""What gets judged, the ids that derive from it, and sampling."""

import re
from typing import NamedTuple

from teamlint.scoring.store.json import Json, canon, digest

ENTRY_ID = re.compile(r"s[0-9a-f]{13}")
ATTEMPT_ID = re.compile(r"a[0-9a-f]{8}")
SOURCE_HASH = re.compile(r"[0-9a-f]{64}")


class Subject(NamedTuple):
    """One pass of one step."""

    run_id: str
    step: str
    number: int

    @classmethod
    def of(cls, data: Json) -> "Subject":
        return cls(data["runId"], data["step"], int(data["pass"]))

    @property
    def json(self) -> Json:
        return {"runId": self.run_id, "step": self.step, "pass": self.number}

    def __str__(self) -> str:
        return f"{self.run_id} {self.step}#{self.number}"


def entry_id(scorer: str, subject: Subject) -> str:
    return "s" + digest(canon({"scorer": scorer, "subject": subject.json}))[:13]


def is_sampled(scorer: str, subject: Subject, rate: float) -> bool:
    if not 0 < rate < 100:
        return rate >= 100
    bucket = int(digest(canon({"scorer": scorer, **subject.json}))[:8], 16) % 10_000
    return bucket < rate * 100
