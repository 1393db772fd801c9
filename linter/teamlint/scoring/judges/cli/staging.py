"""The copy of the evidence in which a judge works. No tool finds anything to obey in it, or above it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

SUFFIX = ".evidence"
# In lower case, since some file systems ignore case.
OBEYED = (
    *(".git", ".hg", ".agents", ".claude", ".codebuddy", ".codex", ".opencode"),
    *(".claude-internal", ".tclaude", ".codex-internal", ".tcodex"),
    *(".mcp.json", "opencode.json", "opencode.jsonc", "bunfig.toml", ".env"),
    *("agents.md", "agents.override.md", "claude.md", "claude.local.md", "codebuddy.md", "context.md"),
)


def stage(evidence: Path, work: Path, check: Callable[[], None]) -> None:
    """A link becomes a file that holds its target. `check` may raise, to end a long copy."""
    pending = [(evidence, work)]
    while pending:
        source, target = pending.pop()
        target.mkdir()
        with os.scandir(source) as listing:
            entries = list(listing)
        taken = {entry.name.lower() for entry in entries}
        for entry in entries:
            check()
            copy = target / _harmless(entry.name, taken)
            if entry.is_symlink():
                copy.write_bytes(os.fsencode(os.readlink(entry)))
            elif entry.is_dir():
                pending.append((Path(entry), copy))
            elif entry.is_file():
                shutil.copyfile(entry, copy)
    make_project_root(work)


def _harmless(name: str, taken: set[str]) -> str:
    if name.lower() in OBEYED:
        while name.lower() in taken:
            name += SUFFIX
        taken.add(name.lower())
    return name


def make_project_root(work: Path) -> None:
    """An empty repository. Tools take settings and plugins from as far up as the nearest one, and read all of it."""
    for folder in ("objects", "refs"):
        (work / ".git" / folder).mkdir(parents=True)
    (work / ".git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")
