"""Files with which a team changes the hooks, rules and workflows that teamai ships as folders."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from teamlint import kinds
from teamlint.kinds import Kind
from teamlint.source.store import Entry
from teamlint.team.documents import Documents
from teamlint.team.layout import folder_contents
from teamlint.team.names import BUILT_IN_PREFIX

PARAMS_FILE = "params.yaml"
ROLE = "replacement"


class Shipped(NamedTuple):
    """One of teamai's own folders. A team's folder of that name, at the root, holds only the files that it changes."""

    kind: Kind
    stem: str  # its name without `teamai-`
    texts: Mapping[str, tuple[str, ...]]  # each text or prompt, with the variables that a hook fills in
    has_params: bool = False

    @property
    def name(self) -> str:
        return BUILT_IN_PREFIX + self.stem

    @property
    def folder(self) -> str:
        return f"{self.kind.folder}/{self.name}"

    @property
    def params_schema(self) -> str:
        return f"{self.stem}-params"

    @property
    def files(self) -> list[str]:
        """Those that teamai uses, each without its language."""
        return [*dict.fromkeys([str(self.kind.marker), *self.texts]), *[PARAMS_FILE] * self.has_params]


def _plain(*names: str) -> dict[str, tuple[str, ...]]:
    return dict.fromkeys(names, ())


_FRICTION_TEXTS = {
    **_plain("problem.md", "gap.md", "action.md", "action-gap.md"),
    **dict.fromkeys(("problem-reasons.md", "gap-reasons.md"), ("reasons",)),
    **dict.fromkeys(("reason-interrupt.md", "reason-correction.md", "reason-tool-error.md"), ("count", "times")),
    "reason-tool-reject.md": ("count", "times", "tool_calls"),
    "task.md": ("task",),
    "action-share-learnings.md": ("command",),
}
_OFFERS = dict.fromkeys(("offer-command.md", "offer-workflow.md"), ("count", "mr_lines", "command"))
_ENV_TEXTS = {"variables.md": ("variables",), "secrets.md": ("secrets",), **_plain("exec.md", "secrets-rule.md")}
_ENRICH_PROMPTS = _plain("architecture.md", "component.md", "scenarios.md")

# By folder.
SHIPPED = {
    each.folder: each
    for each in (
        Shipped(kinds.HOOK, "friction-reminder", _FRICTION_TEXTS, has_params=True),
        Shipped(kinds.HOOK, "mr-hint", _OFFERS, has_params=True),
        Shipped(kinds.HOOK, "todowrite-hint", _plain("message.md")),
        Shipped(kinds.HOOK, "env-hint", _ENV_TEXTS),
        Shipped(kinds.HOOK, "package-hint", {"message.md": ("summary",)}),
        Shipped(kinds.RULE, "recall", _plain("RULE.md", "block.md", "block-direct.md")),
        Shipped(kinds.WORKFLOW, "codebase-deep-enrich", _ENRICH_PROMPTS, has_params=True),
        Shipped(kinds.WORKFLOW, "draft-learning-updates", {}, has_params=True),
        Shipped(kinds.WORKFLOW, "finished-sessions", {}, has_params=True),
        Shipped(kinds.WORKFLOW, "import-from-mr", _plain("draft.md")),
        Shipped(kinds.WORKFLOW, "import-from-repo", _plain("narrative.md")),
        Shipped(kinds.WORKFLOW, "promote-learning", {}, has_params=True),
    )
}
SHIPPED_HOOKS = tuple(each.name for each in SHIPPED.values() if each.kind is kinds.HOOK)


def without_language(name: str) -> str:
    """`problem.md` for `problem.zh.md`. A team's file replaces teamai's in every language."""
    return re.sub(r"(?<=[^/])\.(?:en|zh)(\.[^./]+)\Z", r"\1", name)


class Replacement(NamedTuple):
    """A team's folder that changes one of teamai's own."""

    shipped: Shipped
    files: list[str]  # its regular files, from the folder

    @property
    def has_marker(self) -> bool:
        return str(self.shipped.kind.marker) in map(without_language, self.files)

    @property
    def texts(self) -> list[str]:
        return [name for name in self.files if without_language(name) in self.shipped.texts]

    def path(self, name: str) -> str:
        return f"{self.shipped.folder}/{name}"


def load_replacements(documents: Documents) -> Iterator[Replacement]:
    for folder, shipped in SHIPPED.items():
        if contents := folder_contents(documents.tree, folder):
            names = [path[len(folder) + 1 :] for path, entry in contents if entry is Entry.FILE]
            yield _opened(documents, Replacement(shipped, names))


def _opened(documents: Documents, replacement: Replacement) -> Replacement:
    shipped, marker = replacement.shipped, replacement.shipped.kind.marker
    if PARAMS_FILE in replacement.files and shipped.has_params:
        documents.yaml(replacement.path(PARAMS_FILE), shipped.params_schema).check_shape()
    elif PARAMS_FILE in replacement.files and replacement.has_marker and shipped.kind is not kinds.WORKFLOW:
        documents.yaml(replacement.path(PARAMS_FILE), ROLE)
    if shipped.kind is kinds.HOOK and marker in replacement.files:
        documents.yaml(replacement.path(str(marker)), ROLE)
    # The recall folder's other texts are opened as rules, and a workflow's are judged with its folder.
    if shipped.kind is kinds.HOOK or (shipped.kind is kinds.RULE and marker in replacement.files):
        for name in replacement.texts:
            if name != marker:
                documents.text(replacement.path(name), ROLE)
    return replacement
