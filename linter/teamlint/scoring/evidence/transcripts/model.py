"""A transcript, whichever tool wrote it, and its Markdown within the protocol's limits."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from teamlint.scoring.evidence.truncate import cut_end, cut_middle, cut_record
from teamlint.scoring.redaction import Redact, colourless, redact_value
from teamlint.scoring.store.json import Json, compact

PLAIN, TEXT, THINKING, CALL, RESULT = "plain", "text", "thinking", "call", "result"
_SESSION, _SUBAGENT, _ARGUMENTS, _RESULT = 80_000, 20_000, 2_000, 2_000


class Entry(NamedTuple):
    role: str
    kind: str
    body: Any  # text, but for a call its arguments
    tool: str = ""


class Command(NamedTuple):
    """A command that the agent's tool ran, and all that it printed."""

    line: str | None
    output: str
    at: str = ""  # a timestamp, if the tool keeps them


class Subagent(NamedTuple):
    depth: int
    entries: list[Entry]


class Transcript(NamedTuple):
    format: str  # `claude`, `codex` or `text`
    entries: list[Entry]
    subagents: Sequence[Subagent] = ()
    commands: Sequence[Command] = ()  # its subagents' too
    models: Sequence[str] = ()
    gaps: Sequence[str] = ()

    @classmethod
    def of(cls, data: Json) -> "Transcript":
        """The transcript that `json` has written."""
        return cls(
            data["format"],
            [Entry(**each) for each in data["entries"]],
            [Subagent(agent["depth"], [Entry(**each) for each in agent["entries"]]) for agent in data["subagents"]],
            [Command(**each) for each in data["commands"]],
            data["models"],
            data["gaps"],
        )

    @property
    def json(self) -> Json:
        agents = [{"depth": depth, "entries": [each._asdict() for each in own]} for depth, own in self.subagents]
        return self._asdict() | {
            "entries": [each._asdict() for each in self.entries],
            "subagents": agents,
            "commands": [each._asdict() for each in self.commands],
        }

    def redacted(self, redact: Redact) -> "Transcript":
        @cache  # keys, tool names and the output of commands come up many times
        def clean(text: str) -> str:
            return redact(colourless(text))

        def cleaned(entries: list[Entry]) -> list[Entry]:
            return [each._replace(body=redact_value(each.body, clean), tool=clean(each.tool)) for each in entries]

        return self._replace(
            entries=cleaned(self.entries),
            subagents=[Subagent(depth, cleaned(entries)) for depth, entries in self.subagents],
            commands=[Command(line and clean(line), clean(output), clean(at)) for line, output, at in self.commands],
            models=[clean(model) for model in self.models],
        )


class Thread:
    """One agent's part of a session, while it is being read."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.commands: dict[str, Command] = {}  # by the call that started each
        self.models: dict[str, None] = {}
        self.tools: dict[str, str] = {}  # by call, in order
        self.delegations: set[str] = set()  # the calls that started a subagent

    def say(self, role: str, kind: str, text: str) -> None:
        if text.strip():
            self.entries.append(Entry(role, kind, text))

    def call(self, id: str, tool: str, arguments: Any) -> None:
        if id in self.commands:  # ids can be missing, or used again
            self.commands[f"{id} before {len(self.entries)}"] = self.commands.pop(id)
        self.tools[id] = tool
        self.entries.append(Entry("assistant", CALL, arguments, tool))

    def answer(self, id: str, text: str) -> None:
        self.entries.append(Entry("tool", RESULT, text, self.tools.get(id, "")))

    def printed(self, id: str, line: str | None, output: str, at: str) -> None:
        """Adds to a command's output, since a long one comes in pieces."""
        earlier = self.commands.pop(id, None)
        self.commands[id] = Command(earlier.line, earlier.output + output, at) if earlier else Command(line, output, at)


def assemble(format: str, main: Thread, agents: Sequence[tuple[int, Thread]], gaps: Sequence[str]) -> Transcript:
    commands = [each for thread in (*(agent for _, agent in agents), main) for each in thread.commands.values()]
    if all(each.at for each in commands):
        commands.sort(key=lambda each: each.at)
    subagents = [Subagent(depth, agent.entries) for depth, agent in agents]
    return Transcript(format, main.entries, subagents, commands, list(main.models), list(dict.fromkeys(gaps)))


def descendants(root: str, children: Mapping[str, Sequence[str]]) -> Iterator[tuple[int, str]]:
    """The ids below `root` with their depth, each one after its parent."""
    seen, waiting = set(), [(0, root)]
    while waiting:
        depth, id = waiting.pop()
        if id not in seen:
            seen.add(id)
            waiting += [(depth + 1, child) for child in reversed(children.get(id, ()))]
            if depth:
                yield depth, id


class Rendered(NamedTuple):
    text: str
    cuts: list[Json]


def render(transcript: Transcript, path: str, *, whole: bool = False) -> Rendered:
    """The Markdown of a transcript that is redacted already: a cut could leave half a secret unrecognised.

    `whole` shortens only long calls and results.
    """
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

    def thread(what: str, entries: list[Entry], limit: int) -> str:
        text = "\n\n".join(blocks(entries))
        return text if whole else noted(what, cut_middle(text, limit))

    parts = [thread("transcript", transcript.entries, _SESSION)]
    for number, (depth, entries) in enumerate(transcript.subagents, 1):
        parts += [f"### Subagent {number} (depth {depth})", thread("subagent", entries, _SUBAGENT)]
    cuts = [record for what, lost in losses.items() for record in cut_record(what, path, lost)]
    return Rendered("\n\n".join(parts).removesuffix("\n") + "\n", cuts)
