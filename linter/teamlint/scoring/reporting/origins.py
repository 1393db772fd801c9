"""What this machine knows of the run and the rubric behind a label, which the label names only by id and hash."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.labels.label import Label, subject_of
from teamlint.scoring.leases.attempts import SOURCE_HASH
from teamlint.scoring.leases.lease import rubric_path
from teamlint.scoring.rubrics import Pin
from teamlint.scoring.runs.model import Pass, Run
from teamlint.scoring.runs.store import read_run
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.files import read_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json
from teamlint.team.sampling_rate import at_other_rates


class Origins:
    """Looks labels up in the data folder, and in the team if there is one."""

    def __init__(self, home: Home, setup: Setup | None) -> None:
        self.home = home
        self._read_run = lru_cache(partial(read_run, home))
        self._team_rubric = cache(setup.rubric) if setup else None

    def run(self, label: Label) -> Run | None:
        return self._read_run(subject.run_id) if (subject := subject_of(label)) else None

    def judged_pass(self, label: Label) -> Pass | None:
        return run.find(subject) if (subject := subject_of(label)) and (run := self.run(label)) else None

    def place(self, label: Label) -> Json:
        """The work's workflow, branch and last commit. Each is None unless a run here records it."""
        run, judged = self.run(label), self.judged_pass(label)
        passes = [*run.judged(judged), judged] if run and judged else []
        last = next((each.range for each in reversed(passes) if each.range), None)
        return {"workflow": run and run.name, "branch": last and last.branch, "commit": last and last.end}

    def pin(self, label: Label) -> Pin | None:
        """The very text of the rubric under which the label was given."""
        version = label["rubric"]
        found = next((pin for pin in self._pins(label) if pin.source_hash == version["sourceHash"]), None)
        return found and found._replace(team_revision=version.get("teamRevision"))

    def _pins(self, label: Label) -> Iterator[Pin]:
        scorer, source_hash = label["scorer"], label["rubric"]["sourceHash"]
        if (run := self.run(label)) and (pinned := run.pin(scorer)):
            yield pinned
        if SOURCE_HASH.fullmatch(source_hash) and (kept := read_json(rubric_path(self.home, source_hash), "pin")):
            yield Pin.of(kept)
        if self._team_rubric:
            with suppress(ScoringError):  # the team has no such scorer any more
                yield (now := self._team_rubric(scorer).pin)
                yield from (Pin.freeze(text, now.relative_path, now.files) for text in at_other_rates(now.content))
