"""A transcript as Markdown, within the protocol's limits."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.scoring.evidence.transcripts.model import CALL, RESULT, THINKING, Entry, Transcript
from teamlint.scoring.evidence.truncate import cut_end, cut_middle, cut_record
from teamlint.scoring.store.json import Json, compact

_SESSION, _SUBAGENT, _ARGUMENTS, _RESULT = 80_000, 20_000, 2_000, 2_000


class Rendered(NamedTuple):
    text: str
    cuts: list[Json]


def render(transcript: Transcript, path: str) -> Rendered:
    """`transcript` is redacted already, since a cut could leave half a secret that nothing recognises."""
    losses: dict[str, list[int]] = {"tool_arguments": [], "tool_result": [], "transcript": [], "subagent": []}

    def noted(what: str, cut: tuple[str, int]) -> str:
        losses[what].append(cut[1])
        return cut[0]

    def blocks(entries: list[Entry]) -> Iterator[str]:
        role = ""
        for entry in entries:
            if entry.role != role:
                role = entry.role
                yield f"### {role}"
            body = entry.body if isinstance(entry.body, str) else compact(entry.body)
            if entry.kind == CALL:
                yield f"[call: {entry.tool}] {noted('tool_arguments', cut_middle(body, _ARGUMENTS))}"
            elif entry.kind == RESULT:
                yield f"[result: {entry.tool or 'unknown'}]\n{noted('tool_result', cut_end(body, _RESULT))}"
            else:
                yield f"[thinking]\n{body}" if entry.kind == THINKING else body

    parts = [noted("transcript", cut_middle("\n\n".join(blocks(transcript.entries)), _SESSION))]
    for number, (depth, entries) in enumerate(transcript.subagents, 1):
        own = noted("subagent", cut_middle("\n\n".join(blocks(entries)), _SUBAGENT))
        parts += [f"### Subagent {number} (depth {depth})", own]
    cuts = [record for what, lost in losses.items() for record in cut_record(what, path, lost)]
    return Rendered("\n\n".join(parts).removesuffix("\n") + "\n", cuts)
