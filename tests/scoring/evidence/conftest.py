import json

import pytest

from kit import write
from scoring.kits.machine import commit, run_record
from teamlint.scoring.evidence.attachments import keep_log, keep_transcript, read_log
from teamlint.scoring.evidence.collect import gather_range
from teamlint.scoring.evidence.write import Framing, case_files, for_case, for_material, for_pass
from teamlint.scoring.redaction import redactor
from teamlint.scoring.runs.model import Run
from teamlint.scoring.setup import open_setup

LOCATED = Framing(is_located=True)


class Built:
    def __init__(self, folder, seen):
        self.folder, self.seen = folder, seen
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        self.files = {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}
        self.summary, self.prompt = json.loads(self.files["evidence.json"]), self.files["prompt.md"]
        self.gaps, self.strength = seen["gaps"], (seen["tests"] or {}).get("test_evidence_strength")

    def below(self, folder):
        return {path.removeprefix(folder): text for path, text in self.files.items() if path.startswith(folder)}


class Desk:
    """Builds evidence on the test's machine. The judged repo is `app`."""

    def __init__(self, machine):
        self.machine, self.app, self._count = machine, machine.folder / "app", 0
        self.app.mkdir()

    def change(self, before, after):
        return {"changes": {"from": commit(self.app, before), "to": commit(self.app, after)}}

    def record(self, **fields):
        """A run whose only pass has these fields."""
        return run_record(checkout=str(self.app), steps=[{"id": "fix", "status": "succeeded", **fields}])

    def keep(self, name, content):
        path = write(self.machine.folder / "given", {name: content}) / name
        keep = keep_transcript if name.startswith("session") else keep_log
        return keep(self.machine.home, path, redactor(None))

    def build(self, record=None, *, folder=None, rubrics=None, framing=LOCATED, **fields):
        run, folder = Run(record or self.record(**fields)), folder or self.new_folder()
        with open_setup(None) as setup:
            rubrics = [setup.rubric(each) if isinstance(each, str) else each for each in rubrics or ["tidy"]]
            return Built(folder, for_pass(folder, setup, run, run.passes[0], rubrics, framing))

    def range(self, start, end, logs=(), folder=None):
        folder = folder or self.new_folder()
        with open_setup(None) as setup:
            redact = redactor(setup.team)
            material = gather_range(self.app, start, end, redact, [read_log(log, redact) for log in logs])
            return Built(folder, for_material(folder, material, redact, [setup.rubric("tidy")], Framing()))

    def case(self, files, scorer="tidy", **options):
        folder = self.new_folder()
        with open_setup(None) as setup:
            return Built(folder, for_case(folder, setup, files, [setup.rubric(scorer)], Framing(**options)))

    def case_files(self, **fields):
        run = Run(self.record(**fields))
        with open_setup(None) as setup:
            return case_files(setup, run, run.passes[0])

    def new_folder(self):
        self._count += 1
        return self.machine.folder / "evidence" / f"a{self._count}"


@pytest.fixture
def desk(machine):
    return Desk(machine)
