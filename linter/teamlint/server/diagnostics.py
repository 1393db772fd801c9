"""Findings as the protocol's diagnostics."""

from collections.abc import Iterator
from itertools import accumulate

from lsprotocol import types as lsp

from teamlint.engine.results import Place, Result
from teamlint.findings import Span
from teamlint.language import Language
from teamlint.report.details import affected
from teamlint.report.terminal import inert
from teamlint.server.snapshot import Snapshot
from teamlint.source.store import Entry

_SEVERITIES = {
    "fail": lsp.DiagnosticSeverity.Error,
    "warn": lsp.DiagnosticSeverity.Warning,
    "info": lsp.DiagnosticSeverity.Information,
}


class Diagnostics:
    """Of one snapshot's results."""

    def __init__(self, snapshot: Snapshot, language: Language) -> None:
        self._snapshot = snapshot
        self._language = language
        run = snapshot.run
        spans = (span for finding in run.findings for span in (finding.span, *(note.span for note in finding.related)))
        # A result's path is masked, and starts at the top of the repo.
        self._paths = {run.placer.path(path): path for path in {span.path for span in spans}}
        self._line_starts: dict[str, list[int]] = {}

    def of(self, result: Result) -> tuple[str, lsp.Diagnostic]:
        """With the URI of its file."""
        location = self._locate(result.place)
        related = [lsp.DiagnosticRelatedInformation(self._locate(place), inert(text)) for place, text in result.related]
        message = "\n".join(map(inert, self._lines(result)))
        return location.uri, lsp.Diagnostic(
            location.range,
            message,
            _SEVERITIES[result.level],
            result.rule,
            source="teamlint",
            related_information=related,
        )

    def is_at(self, result: Result, path: str, lines: lsp.Range) -> bool:
        if self._paths[result.place.path] != path:
            return False
        place = self._locate(result.place).range
        return place.start.line <= lines.end.line and lines.start.line <= place.end.line

    def _locate(self, place: Place) -> lsp.Location:
        path = self._paths[place.path]
        if place.start and path not in self._line_starts:
            lengths = (len(line) + 1 for line in self._snapshot.text(path).split("\n"))
            self._line_starts[path] = [0, *accumulate(lengths)]
        ends = (self._line_starts[path][end.line - 1] + end.column - 1 for end in (place.start, place.end) if end)
        return self._snapshot.location(Span(path, *ends))

    def _lines(self, result: Result) -> Iterator[str]:
        language = self._language
        if translated := language.rules.get(result.rule):
            yield translated.summary
        is_folder = self._snapshot.tree.entry(self._paths[result.place.path]) is Entry.FOLDER
        yield f"{result.place.path}/: {result.message}" if is_folder else result.message
        if who := affected(result, self._snapshot.scope, language=language):
            yield f"{language.say('affects')}: {who}"
        if translated:
            yield f"{language.say('remedy')}: {translated.remedy}"
        if result.help:
            yield f"{language.say('help')}: {result.help}"
