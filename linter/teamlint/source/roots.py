"""Which folders of a store are team roots."""

import posixpath
import re
from collections.abc import Iterator

from teamlint.errors import NoTeam
from teamlint.kinds import DRIVER, KINDS, RUNTIME, SANDBOX
from teamlint.source.store import Store, join
from teamlint.source.tree import File
from teamlint.wording import quote

SETTINGS_FILE = "teamai.yaml"
CONFIG_FILE = ".teamlint.yaml"
BASELINE_FILE = ".teamlint-baseline.json"
EMBEDDED_ROOT = ".teamai"
AS_PATH = "as PATH"

# Matched as text, so that a team whose teamai.yaml has broken YAML is still found and told so.
_SELF_MODE = r"""(?m)(?:^|[{,])[ \t]*["']?mode["']?[ \t]*:\s*["']?self\b"""


def find_roots(store: Store, start: str, *, in_git: bool, where: str, given_as: str = AS_PATH) -> list[str]:
    """The team around `start`, else the teams embedded below it.

    For the message when there is none, `where` names `start`, and `given_as` says how the command takes a folder.
    """
    folders = _upwards(start)
    for folder in folders:
        if is_root(store, folder):
            return [folder]
        if folder == start and (embedded := _embedded_roots(store, start)):
            return embedded
        if is_root(store, join(folder, EMBEDDED_ROOT)):
            return [join(folder, EMBEDDED_ROOT)]
    for folder in folders:
        way_down = start[len(folder) :].lstrip("/").partition("/")[0]
        related = folder == start or way_down in dict(_telling_files()) or (in_git and not folder)
        if related and posixpath.basename(folder) != EMBEDDED_ROOT and has_resources(store, folder):
            return [folder]
    raise NoTeam(f"No TeamAI team repo {where}. {_advice(store, start, given_as)}")


def _upwards(start: str) -> list[str]:
    parts = start.split("/") if start else []
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def is_root(store: Store, folder: str) -> bool:
    """Whether the folder holds a team's settings. A `.teamai/` does only in single-repo mode."""
    settings = join(folder, SETTINGS_FILE)
    if not store.has(settings):
        return False
    if posixpath.basename(folder) != EMBEDDED_ROOT:
        return True
    text = File(settings, next(store.read([settings]))).text
    return text is None or re.search(_SELF_MODE, text) is not None


def _embedded_roots(store: Store, start: str) -> list[str]:
    folders = {folder for folder in _settings_folders(store, start) if posixpath.basename(folder) == EMBEDDED_ROOT}
    # A calibration case may hold a copy of the repo that it was judged in.
    folders = {folder for folder in folders if f"/{EMBEDDED_ROOT}/calibration/" not in f"/{folder}"}
    return sorted(folder for folder in folders | {join(start, EMBEDDED_ROOT)} if is_root(store, folder))


def _settings_folders(store: Store, start: str) -> list[str]:
    prefix, suffix = start and start + "/", "/" + SETTINGS_FILE
    return [
        path.removesuffix(suffix) for path in store.listed_paths() if path.endswith(suffix) and path.startswith(prefix)
    ]


def has_resources(store: Store, folder: str) -> bool:
    """Whether the folder holds a file that only a team would."""
    return any(
        re.fullmatch(pattern, path) for name, pattern in _telling_files() for path in store.entries(join(folder, name))
    )


def _telling_files() -> Iterator[tuple[str, str]]:
    """Each folder with a pattern for the files in it that only a team would hold. `docs/` alone proves nothing."""
    yield "manifest", r"(roles|projects|members)\.yaml"
    for kind in KINDS:
        if kind in (DRIVER, RUNTIME, SANDBOX):  # many repos have such a folder
            continue
        namespace = "(.+/)?" if kind.nests else "([^/]+/)?"
        names = [f"[^/]+{re.escape(ending)}" for ending in kind.endings]
        names += [re.escape(kind.list_file)] if kind.list_file else []
        names += [f"[^/]+/{re.escape(kind.marker)}"] if kind.marker else []
        yield from ((kind.folder, namespace + name) for name in names)


def _advice(store: Store, start: str, given_as: str) -> str:
    if any(store.has(join(folder, EMBEDDED_ROOT, SETTINGS_FILE)) for folder in _upwards(start)):
        return f"{EMBEDDED_ROOT}/ is a team root only if its {SETTINGS_FILE} says `mode: self`."
    if below := _settings_folders(store, start):
        return f"To lint the one below, name its folder: {quote(below[0][len(start) :].lstrip('/'))}."
    return f"Run teamlint in the folder that holds {SETTINGS_FILE}, or give that folder {given_as}."
