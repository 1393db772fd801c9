"""Claude Code: a saved session with its subagents, or what `--output-format stream-json` prints."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from teamlint.scoring.evidence.transcripts.calls import CLAUDE_SHELLS, DELEGATING
from teamlint.scoring.evidence.transcripts.model import TEXT, THINKING, Thread, Transcript, assemble, descendants
from teamlint.scoring.evidence.transcripts.records import (
    Records,
    content_text,
    first_record,
    json_or_text,
    read_text,
    records_in,
)
from teamlint.scoring.store.json import Json, list_at, string_at, table_at

_MAIN = ""
_IN_BACKGROUND = re.compile(r"Command [^\n]{0,80}?background\w* with ID: ([\w-]+)")
_NOT_RUN = re.compile(r"<tool_use_error>|The user doesn't want to |Permission to use ")
_SET_ASIDE = re.compile(r"<persisted-output>\n[^\n]{0,80}saved to: [^\n]*[/\\]tool-results[/\\](\w[\w.-]*)\n")


def is_claude(record: Json) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def find_session(home: Path, session: str) -> Path | None:
    return max(home.glob(f"projects/*/{session}.jsonl"), key=os.path.getmtime, default=None)


def read_claude(records: Sequence[Json], path: Path | None) -> Transcript:
    folder = path.with_suffix("") if path else None
    threads, gaps = _threads(records, folder), []
    try:
        files = [*_agent_files(folder / "subagents"), *_older_agent_files(folder)] if folder else []
    except OSError:
        files, gaps = [], ["subagents_unread"]
    for file in files:
        try:
            own = records_in(read_text(file))
        except OSError:
            own = Records([])
        if (thread := _Reader(folder).read(own.intact)).entries:
            gaps += own.gaps
            call = _starting_call(file)
            threads[call if call and call not in threads else str(file)] = thread
        else:
            gaps.append("subagents_unread")
    if sum(len(thread.delegations) for thread in threads.values()) >= len(threads):
        gaps.append("subagents_unread")  # more were started than were found
    # A subagent goes by the call that started it. One whose call is not known counts as the session's own.
    children = {id: [call for call in thread.tools if call in threads] for id, thread in threads.items()}
    claimed = {id for _, id in descendants(_MAIN, children)}
    children[_MAIN] += [id for id in threads if id not in claimed]
    agents = [(depth, threads[id]) for depth, id in descendants(_MAIN, children)]
    return assemble("claude", threads[_MAIN], agents, gaps)


def _threads(records: Sequence[Json], folder: Path | None) -> dict[str, Thread]:
    """The threads by agent. A stream, and the file of an older release, hold their subagents' records too."""
    groups: dict[str, list[Json]] = {_MAIN: []}
    has_own = any(is_claude(record) and not _agent_of(record) for record in records)
    for record in filter(is_claude, records):
        groups.setdefault(_agent_of(record) if has_own else _MAIN, []).append(record)
    return {id: _Reader(folder).read(group) for id, group in groups.items()}


def _agent_of(record: Json) -> str:
    sidechain = (string_at(record, "agentId") or "sidechain") if record.get("isSidechain") else _MAIN
    return string_at(record, "parent_tool_use_id") or sidechain


def _agent_files(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            raise error

    found = (Path(top, name) for top, _, names in os.walk(folder, onerror=fail) for name in names)
    return sorted(path for path in found if path.name.startswith("agent-") and path.suffix == ".jsonl")


def _older_agent_files(folder: Path) -> list[Path]:
    """The subagents' files that older releases keep beside the session's, among those of other sessions."""
    beside = sorted(path for path in folder.parent.glob("agent-*.jsonl") if path.is_file())
    return [path for path in beside if first_record(path).get("sessionId") == folder.name != path.stem]


def _starting_call(file: Path) -> str:
    with suppress(OSError):
        return string_at(json_or_text(read_text(file.with_suffix(".meta.json"))), "toolUseId")
    return ""


class _Reader:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._thread = Thread()
        self._inputs: dict[str, Json] = {}
        self._background: dict[str, str] = {}  # the call that started each task

    def read(self, records: Sequence[Json]) -> Thread:
        for record in filter(is_claude, records):
            message = record["message"]
            if (model := string_at(message, "model")) not in ("", "<synthetic>"):
                self._thread.models[model] = None
            self._thread.say(record["type"], TEXT, string_at(message, "content"))
            for block in map(table_at, list_at(message, "content")):
                self._read_block(record, block)
        return self._thread

    def _read_block(self, record: Json, block: Json) -> None:
        kind = block.get("type")
        if kind == "thinking":
            self._thread.say(record["type"], THINKING, string_at(block, "thinking"))
        elif kind in ("tool_use", "server_tool_use"):
            self._inputs[string_at(block, "id")] = table_at(block, "input")
            self._thread.call(string_at(block, "id"), string_at(block, "name"), block.get("input", {}))
        elif kind == "tool_result":
            id, text = string_at(block, "tool_use_id"), content_text(block.get("content"))
            self._thread.answer(
                id, f"[error]\n{text}" if block.get("is_error") else text, string_at(record, "timestamp")
            )
            given = self._inputs.get(id, {})
            if self._thread.tools.get(id) in DELEGATING and not (block.get("is_error") or given.get("resume")):
                self._thread.delegations.add(id)
            self._note_command(id, text, string_at(record, "timestamp"))
        elif kind in ("text", "image", "document"):
            self._thread.say(record["type"], TEXT, content_text([block]))

    def _note_command(self, id: str, text: str, at: str) -> None:
        tool, given = self._thread.tools.get(id), self._inputs.get(id, {})
        # A task that no command started is a subagent, whose answer is prose.
        call = self._background.get(string_at(given.get("bash_id") or given.get("task_id")))
        if tool in CLAUDE_SHELLS and (task := _IN_BACKGROUND.match(text)):
            self._background[task[1]] = id
            self._thread.printed(id, string_at(given, "command") or None, "", at)  # it tests the files as they are now
        elif tool in CLAUDE_SHELLS and not _NOT_RUN.match(text):
            self._thread.printed(id, string_at(given, "command") or None, self._in_full(text), at)
        elif tool in ("BashOutput", "TaskOutput") and call:
            output = re.sub(r"</?(?:stdout|stderr|output)>", "\n", text)
            self._thread.printed(call, string_at(self._inputs[call], "command") or None, output, at)

    def _in_full(self, text: str) -> str:
        """The whole output. A long one is set aside in a file, which is looked for only in the session's folder."""
        if self._folder and (aside := _SET_ASIDE.match(text)):
            with suppress(OSError):
                return read_text(self._folder / "tool-results" / aside[1])
        return text
