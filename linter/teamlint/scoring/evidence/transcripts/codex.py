"""Codex: a rollout with those of its subagents, or what `codex exec --json` prints."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from teamlint.scoring.evidence.transcripts.calls import CODEX_SHELLS, command_line, edit_line
from teamlint.scoring.evidence.transcripts.model import TEXT, THINKING, Thread, Transcript, assemble, descendants
from teamlint.scoring.evidence.transcripts.records import (
    content_text,
    first_record,
    json_or_text,
    read_text,
    records_in,
)
from teamlint.scoring.store.json import Json, string_at, table_at

_ROLLOUTS = "rollout-*.jsonl"
_DAY = re.compile(r"rollout-\d{4}-\d\d-\d\d")
_STAMP = re.compile(r"\Arollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?")
_HEADER = re.compile(r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output)[^\n]*\n){1,8}Output:\n")
_STATUS = re.compile(r"(?:Exit code:|Process exited with code) ([0-9]{1,9})")
_STILL_RUNNING = re.compile(r"Process running with session ID (\d+)")
_SPEAKERS = {"user_message": "user", "agent_message": "assistant"}


def is_codex(record: Json) -> bool:
    return record.get("type") in ("response_item", "event_msg", "item.completed")


def find_session(home: Path, session: str) -> Path | None:
    def is_its(path: Path) -> bool:
        # The name alone could end with the tail of another session's id.
        return _STAMP.sub("", path.stem) == session or _meta([first_record(path)]).get("id") == session

    found = (home.glob(f"{store}/**/rollout-*{session}.jsonl") for store in ("sessions", "archived_sessions"))
    return max((path for paths in found for path in paths if path.is_file() and is_its(path)), default=None)


def read_codex(records: Sequence[Json], path: Path | None) -> Transcript:
    session, agents, gaps = string_at(_meta(records), "id"), [], []
    files: dict[str, Path] = {}
    children: dict[str, list[str]] = {}
    try:
        rollouts = _rollouts_since(path) if session and path else []
    except OSError:
        rollouts, gaps = [], ["subagents_unread"]
    for file in rollouts:
        try:
            meta = _meta([first_record(file)])
        except OSError:
            gaps.append("subagents_unread")  # it may be one
            continue
        spawn = table_at(meta, "source", "subagent", "thread_spawn")
        if parent := string_at(spawn, "parent_thread_id"):
            files[string_at(meta, "id")] = file
            children.setdefault(parent, []).append(string_at(meta, "id"))
    for depth, id in descendants(session, children):
        try:
            whole = records_in(read_text(files[id]))
        except OSError:
            gaps.append("subagents_unread")
            continue
        own, is_exact = _own_records(whole.intact)
        agents.append((depth, _Reader().read(own)))
        gaps += whole.gaps + ([] if is_exact else ["subagent_boundary_unknown"])
    return assemble("codex", _Reader().read(records), agents, gaps)


def _meta(records: Sequence[Json]) -> Json:
    return next((table_at(each, "payload") for each in records if each.get("type") == "session_meta"), {})


def _rollouts_since(path: Path) -> list[Path]:
    """The rollouts beside this one, or in Codex's own store those of that day and later."""
    is_stored = re.search(r"/\d{4}/\d\d/\d\d\Z", path.parent.as_posix())
    found = path.parents[3].glob(f"*/*/*/{_ROLLOUTS}") if is_stored else path.parent.glob(_ROLLOUTS)
    day = _DAY.match(path.name)
    return sorted(each for each in found if each != path and each.name >= (day[0] if day else "") and each.is_file())


def _own_records(records: list[Json]) -> tuple[list[Json], bool]:
    """A subagent's records without the copy of its parent's, and whether the rollout says where that ends."""
    start = _meta(records).get("subagent_history_start_ordinal")
    if not isinstance(start, int) or not all(isinstance(each.get("ordinal"), int) for each in records[1:]):
        return records, False
    return [each for each in records[1:] if each["ordinal"] >= start], True


def _with_status(output: str, status: Any) -> str:
    """The output after a failing exit status, which comes first since a long result loses its end."""
    return f"[exit status {status}]\n{output}" if isinstance(status, int) and status else output


class _Reader:
    def __init__(self) -> None:
        self._thread = Thread()
        self._arguments: dict[str, Json] = {}
        self._running: dict[str, str] = {}  # the call that started each process
        self._ended: set[str] = set()  # calls whose whole output an event has given

    def read(self, records: Sequence[Json]) -> Thread:
        # Events repeat the messages, so they speak only for a role that has no other record.
        payloads = (table_at(each, "payload") for each in records if each.get("type") == "response_item")
        heard = {string_at(each, "role") for each in payloads if each.get("type") == "message"}
        for record in records:
            kind, payload, at = record.get("type"), table_at(record, "payload"), string_at(record, "timestamp")
            if kind == "response_item":
                self._read_item(payload, at)
            elif kind == "event_msg":
                self._read_event(payload, at)
                if (role := _SPEAKERS.get(string_at(payload, "type"))) and role not in heard:
                    self._thread.say(role, TEXT, string_at(payload, "message"))
            elif kind == "item.completed":
                self._read_streamed(table_at(record, "item"))
            elif kind == "turn_context" and (model := string_at(payload, "model")):
                self._thread.models[model] = None
        return self._thread

    def _read_item(self, item: Json, at: str) -> None:
        kind, id = item.get("type"), string_at(item, "call_id")
        if kind == "message" and item.get("role") in ("user", "assistant"):
            self._thread.say(item["role"], TEXT, content_text(item.get("content")))
        elif kind == "reasoning":
            self._thread.say("assistant", THINKING, content_text(item.get("content") or item.get("summary")))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call", "web_search_call"):
            arguments = json_or_text(item.get("arguments", item.get("input", item.get("action", {}))))
            self._arguments[id] = table_at(arguments)
            self._thread.call(id, string_at(item, "name") or item["type"].removesuffix("_call"), arguments)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            text = content_text(item.get("output"))
            wrapped, status = table_at(json_or_text(text)), None
            if wrapped.keys() <= {"output", "metadata"} and isinstance(wrapped.get("output"), str):
                text, status = wrapped["output"], table_at(wrapped, "metadata").get("exit_code")
            self._thread.answer(id, _with_status(text, status), at)
            self._note_command(id, text, status, at)

    def _note_command(self, id: str, text: str, status: Any, at: str) -> None:
        tool, given = self._thread.tools.get(id), self._arguments.get(id, {})
        call = self._running.get(str(given.get("session_id"))) if tool == "write_stdin" else id
        if call is not None and call not in self._ended and self._thread.tools.get(call) in CODEX_SHELLS:
            header = found[0] if (found := _HEADER.match(text)) else ""
            if process := _STILL_RUNNING.search(header):
                self._running[process[1]] = call
            line = command_line(given.get("cmd") or given.get("command"))
            status = int(stated[1]) if (stated := _STATUS.search(header)) else status
            self._thread.printed(call, line, _with_status(text.removeprefix(header), status), at)

    def _read_event(self, event: Json, at: str) -> None:
        """Reads an event, which has all of a command's output and is the only trace of one that a script ran."""
        item = table_at(event, "item") if event.get("type") == "item_completed" else event
        id = string_at(item.get("call_id") or item.get("id")) or f"event {len(self._thread.commands)}"
        kind, output = item.get("type"), string_at(item, "aggregated_output")
        if kind in ("FileChange", "patch_apply_end"):
            self._thread.edited(id, edit_line("file_change", item, ""), at)
        elif kind in ("CommandExecution", "exec_command_end") and (output or id not in self._thread.tools):
            self._ended.add(id)
            output = _with_status(output, item.get("exit_code"))
            self._thread.printed(id, command_line(item.get("command")), output, at, is_whole=True)

    def _read_streamed(self, item: Json) -> None:
        kind, id = string_at(item, "type"), f"item {len(self._thread.entries)}"
        if kind in ("agent_message", "reasoning"):
            self._thread.say("assistant", THINKING if kind == "reasoning" else TEXT, string_at(item, "text"))
        elif kind == "command_execution":
            output = _with_status(string_at(item, "aggregated_output"), item.get("exit_code"))
            self._thread.call(id, "shell", {"command": item.get("command")})
            self._thread.answer(id, output)
            self._thread.printed(id, command_line(item.get("command")), output, "")
        elif kind:
            self._thread.call(id, kind, {key: value for key, value in item.items() if key not in ("id", "type")})
            self._thread.edited(id, edit_line(kind, item, ""), "")
