"""The work to be judged, gathered from wherever it was recorded. All of its text is redacted, but for the repo's."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from teamlint.scoring.evidence.checkout import Files
from teamlint.scoring.evidence.names import Names, file_name
from teamlint.scoring.evidence.transcripts.model import Transcript
from teamlint.scoring.evidence.transcripts.rendering import render
from teamlint.scoring.store.json import Json
from teamlint.scoring.testing.facts import CommandOutput
from teamlint.scoring.testing.risk import Change, changes_in


class Material:
    def __init__(self, about: Json) -> None:
        self.about = about  # the first keys of `evidence.json`
        self.patch: str | None = None
        self.repo: Files | None = None
        self.transcripts: dict[str, str] = {}  # by path in the evidence
        self.logs: dict[str, str] = {}
        self.outputs: Any = {}
        self.commands: list[CommandOutput] = []  # uncut, and in the order in which they ran
        self.gaps: list[str] = []
        self.cuts: list[Json] = []
        self.authors: list[Json] = []
        self._names = Names()

    @property
    def is_empty(self) -> bool:
        return self.patch is None and not (self.has_outputs or self.transcripts or self.logs)

    @property
    def has_outputs(self) -> bool:
        return bool(self.outputs != {})

    @property
    def repo_paths(self) -> Sequence[str]:
        return self.repo.paths if self.repo else ()

    @cached_property
    def changes(self) -> list[Change]:
        return changes_in(self.patch or "")

    def add_transcript(self, name: str, transcript: Transcript) -> None:
        path = self._names.claim(f"transcripts/{file_name(name)}", ".md")
        self.transcripts[path], cuts = render(transcript, path)
        self.cuts += cuts
        self.gaps += transcript.gaps
        self.commands += [CommandOutput(each.output, each.line or "") for each in transcript.commands]

    def add_rendered(self, name: str, text: str) -> None:
        self.transcripts[self._names.claim(f"transcripts/{file_name(name)}", ".md")] = text

    def add_log(self, name: str, text: str) -> None:
        stem, dot, suffix = file_name(name).partition(".")
        self.logs[self._names.claim(f"logs/{stem}", dot + suffix)] = text
