"""What a call of an agent's tool did: the command that it ran, or the files that it edited."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from teamlint.scoring.store.json import list_at, string_at, table_at
from teamlint.scoring.test_results.edits import EDIT, patched_files

CLAUDE_SHELLS = ("Bash", "PowerShell")
CODEX_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
DELEGATING = ("Agent", "Task", "spawn_agent")

_EDITORS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
_FAILED = re.compile(
    r"\[error\]\n|<tool_use_error>|(?:\[exit status|Exit code:?) [1-9]"
    r"|(?i:(?:apply_)?patch (?:verification failed|failed|rejected)|failed to |error\b|invalid patch|aborted)"
)


def has_failed(result: str) -> bool:
    return bool(_FAILED.match(result))


def command_line(command: Any) -> str | None:
    words = [string_at(word) for word in list_at(command)]
    is_script = len(words) == 3 and words[1].lower() in ("-c", "-lc", "-command")
    return string_at(command) or (words[2] if is_script else shlex.join(words)) or None


def shell_line(tool: str, arguments: Any) -> str | None:
    given = table_at(arguments)
    return command_line(given.get("cmd") or given.get("command")) if tool in CLAUDE_SHELLS + CODEX_SHELLS else None


def edit_line(tool: str, arguments: Any, result: str) -> str | None:
    """The command that stands for a call which edited files. None for any other call, and for one that failed."""
    given = table_at(arguments)
    if has_failed(result):
        return None
    if tool in _EDITORS:
        return _editing([string_at(given, "file_path") or string_at(given, "notebook_path")])
    if tool == "apply_patch":
        return _editing(patched_files(string_at(arguments) or string_at(given.get("input") or given.get("patch"))))
    if (
        tool == "file_change"
        and given.get("status") not in ("failed", "declined")
        and given.get("success") is not False
    ):
        return _editing([*table_at(given, "changes"), *(string_at(each, "path") for each in list_at(given, "changes"))])
    return None


def _editing(paths: Iterable[str]) -> str:
    return shlex.join([EDIT, *([path for path in paths if path] or ["."])])
