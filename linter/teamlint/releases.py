"""The one table of teamai's releases, and of what each does otherwise than its newest source."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, NamedTuple

Version = tuple[int, int, int]


class Quirk(Enum):
    """One thing that a release does otherwise than the newest source."""

    # Manifests
    UNKNOWN_RESOURCES_FATAL = auto()  # a key under `resources` that it does not know makes the manifest invalid
    ANY_NAMESPACE_NAME = auto()  # even a path
    INVALID_ROLES_IGNORED = auto()
    INVALID_PROJECTS_SPARE_ENTRIES = auto()  # hooks and servers still arrive
    NO_ASSIGNED_ROLES = auto()
    # Layout and precedence
    NO_REPLACEMENT = auto()  # a namespace's item does not replace the root's
    CLASH_ABORTS = auto()
    LAST_SKILL_WINS = auto()
    ANY_FOLDER_IS_A_SKILL = auto()
    NO_FOLDER_FORMS = auto()
    NO_ROOT_CLAUDEMD = auto()
    TOOL_PATHS_REPLACE_ALL = auto()
    NO_TEAMAI_SKILL = auto()
    EARLY_BUILT_INS = auto()  # its own wiki and recall resources overwrite a team's
    NO_AGENTSMD = auto()
    # Agents
    NO_AGENT_NAMESPACES = auto()
    ASCII_AGENT_NAMESPACES = auto()
    AGENTS_UNCHECKED = auto()  # beyond the three required keys
    RENDER_FAULTS_SKIPPED = auto()  # an agent that cannot be written for a tool costs only that file
    NO_ALIASES = auto()
    NO_CURSOR_MODEL = auto()
    FEWER_TOOLS = auto()  # and no instances of them
    # Env, hooks and servers
    NO_ENTRY_NAMESPACES = auto()
    NO_ENTRY_ROLES = auto()
    INVALID_LIST_REMOVES = auto()
    UNKNOWN_KEYS_IGNORED = auto()
    ANY_ENV_KEY = auto()
    FIRST_LINE_OF_VARIABLES = auto()
    CODEX_DOLLARS = auto()  # `$` sequences are taken for those of JavaScript's `replace`
    # Workflows
    NO_SESSION_WORKFLOWS = auto()
    NO_STEP_ROLES = auto()


class Release(NamedTuple):
    version: Version | None = None  # None for the newest source
    quirks: frozenset[Quirk] = frozenset()
    was_run: bool = False  # `make test-teamai` compares it with real pulls. Of the others, little is known
    resource_keys: tuple[str, ...] = ()  # all that it knows under `resources`, if others are fatal
    unread_kinds: tuple[str, ...] = ()
    unread_settings: tuple[str, ...] = ()  # keys of `teamai.yaml`, which cannot make it invalid
    tools: Mapping[str, Mapping[str, Any]] = MappingProxyType({})  # the fields of a `Tool` that differ, by id

    @property
    def name(self) -> str:
        return version_text(self.version) if self.version else "the newest source"


NEWEST = Release()

_ABSENT: Mapping[str, Any] = {"is_known": False}
_AS_CLAUDE, _AS_CODEX = {"extras_id": "claude"}, {"extras_id": "codex"}
_SINCE_0_25 = {
    *(Quirk.NO_ROOT_CLAUDEMD, Quirk.NO_TEAMAI_SKILL, Quirk.NO_AGENT_NAMESPACES),
    *(Quirk.RENDER_FAULTS_SKIPPED, Quirk.NO_ENTRY_ROLES),
}
_V0_25 = Release(
    (0, 25, 0),
    frozenset(Quirk) - _SINCE_0_25,
    was_run=True,
    resource_keys=("knowledge", "skills", "learnings", "agents"),
    unread_kinds=(
        *("secret", "profile", "alias", "workflow", "scorer", "prompt"),
        *("driver", "runtime", "sandbox", "benchmark"),
    ),
    unread_settings=(
        *("language", "workflows", "sharing.gitExclude", "sharing.mrHint", "sharing.autoCompact"),
        *("scripts.preInit", "scripts.postInit", "scripts.prePull", "scripts.postDeploy"),
    ),
    tools={
        **dict.fromkeys(("qoder-cn", "muse", "trae", "trae-cn", "agy", "pi"), _ABSENT),
        **dict.fromkeys(("tclaude", "qoder", "zcode", "omp"), _AS_CLAUDE),
        "tcodex": _AS_CODEX,
        "cursor": {"takes_model": False},
        "workbuddy": {"takes_agents": False},
    },
)

# Oldest first. A row also stands for the releases between it and the next.
RELEASES = (
    _V0_25._replace(
        version=(0, 24, 0),
        quirks=frozenset(Quirk) - {Quirk.ASCII_AGENT_NAMESPACES},
        resource_keys=("knowledge", "skills", "learnings"),
        tools={**_V0_25.tools, **dict.fromkeys(("copilot", "kiro", "omp"), _ABSENT)},
    ),
    _V0_25,
    Release((0, 26, 0), frozenset({Quirk.NO_SESSION_WORKFLOWS, Quirk.NO_STEP_ROLES})),
    Release((0, 28, 0), frozenset({Quirk.NO_STEP_ROLES})),
    Release((0, 29, 0)),
)
OLDEST = RELEASES[0]
LAST_RUN = [release for release in RELEASES if release.was_run][-1]


def parse_version(text: str) -> Version | None:
    """The version written as `0.25`, `0.25.0` or `v0.25.0`."""
    found = re.fullmatch(r"v?([0-9]{1,6})\.([0-9]{1,6})(?:\.([0-9]{1,6}))?", text.strip())
    return (int(found[1]), int(found[2]), int(found[3] or 0)) if found else None


def version_text(version: Version) -> str:
    return ".".join(map(str, version))


def is_too_old(version: Version) -> bool:
    return version < (OLDEST.version or version)


def release_of(version: Version | None) -> Release:
    """Its row, under its own number. One that is too old gets the oldest row."""
    if version is None:
        return NEWEST
    row = next((each for each in reversed(RELEASES) if (each.version or version) <= version), OLDEST)
    return row._replace(version=version)


def releases_with(quirk: Quirk, oldest: Version) -> list[Release]:
    """Those that have this quirk, among the releases that members may run."""
    later = (each for each in RELEASES if (each.version or oldest) > oldest)
    return [each for each in (release_of(oldest), *later) if quirk in each.quirks]


def first_without(quirk: Quirk) -> Release:
    return next(each for each in RELEASES if quirk not in each.quirks)


def refuses_resource(release: Release, key: str) -> bool:
    return Quirk.UNKNOWN_RESOURCES_FATAL in release.quirks and key not in release.resource_keys
