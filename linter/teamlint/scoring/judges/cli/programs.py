"""The programs behind a command on PATH, which is often only a wrapper."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

_LARGEST_WRAPPER = 1 << 16
# A path that is absolute, or starts at the script's own folder as npm's and pnpm's scripts write that.
_NAMED_PATH = re.compile(r"""(?<![^\s"'=])(\$basedir|%~?dp0%?)?([/\\][^\s"';|&<>()]+)""")


def programs_behind(executable: Path) -> list[Path]:
    """The file itself comes first, with links followed."""
    found = [Path(os.path.realpath(executable))]
    family = next((name for name in ("claude", "codex") if name in executable.name), executable.stem)
    for program in found:
        if script := script_text(program):
            behind = (*_named_in(script, program.parent, family), *_in_package(program, family))
            found += [path for path in dict.fromkeys(map(_real, behind)) if path not in found]
    return found


def script_text(program: Path) -> str | None:
    """The start of a script. None for a native program."""
    try:
        with open(program, "rb") as file:
            start = file.read(_LARGEST_WRAPPER)
    except OSError:
        return None
    return None if b"\0" in start else os.fsdecode(start)


def _named_in(script: str, folder: Path, family: str) -> Iterator[Path]:
    for relative, name in _NAMED_PATH.findall(script):
        path = folder / name[1:] if relative else Path(name)
        if family in path.name and _is_program(path):
            yield path


def _in_package(script: Path, family: str) -> Iterator[Path]:
    """npm installs the native program inside the package, or as one of its optional dependencies."""
    package = next((folder for folder in script.parents[:3] if folder.parent.name.startswith(("@", "node_mod"))), None)
    if package is None:
        return
    try:
        names = list(json.loads((package / "package.json").read_bytes()).get("optionalDependencies", ()))
    except (OSError, ValueError, AttributeError, TypeError):
        return
    homes = [above / "node_modules" for above in (package, *package.parents)]
    installed = (next((home / name for home in homes if os.path.isdir(home / name)), None) for name in map(str, names))
    for folder in (package / "vendor", *filter(None, installed)):
        yield from sorted(filter(_is_program, folder.rglob(f"{family}*")))


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
