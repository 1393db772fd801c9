"""What a rename leaves for people to do."""

import shlex
from collections.abc import Iterator

from teamlint.references.index import Index
from teamlint.references.model import RESOURCES
from teamlint.source.roots import EMBEDDED_ROOT
from teamlint.team.aliases import RESERVED_ALIASES
from teamlint.wording import listed, quote

_WITH_NAME = ("agent", "skill", "workflow")


def notes_for(index: Index, kind: str, old: str, new: str) -> Iterator[str]:
    yield from _for_members(index, kind, old, new)
    files = [index.document(each.span.path) for each in index.definitions(kind, old) if kind in _WITH_NAME]
    if others := sorted({file.root["name"].string or old for file in files if file} - {old, new}):
        yield f"The key `name` differed from {quote(old)}, and still says {listed(others, most=3)}."
    tree = index.team.tree
    if tree.top and tree.on_disk("").name == EMBEDDED_ROOT:
        yield f"The product's own files were not searched. Look for {quote(old)} in its docs, scripts and CI."


def _for_members(index: Index, kind: str, old: str, new: str) -> Iterator[str]:
    was, now, team = quote(old), quote(new), index.team
    references = index.references(kind, old)
    if kind == "role":
        command = quote(f"teamai roles set {shlex.quote(new)}")
        if team.manifests.members_file:
            yield (
                f"`members.yaml` gives members the new role. Those whose teamai does not read that file, such as "
                f"0.25.0, must run {command}."
            )
        else:
            yield f"Members who have the role {was} must run {command}. Until then they do not get what it lists."
    elif kind == "project":
        yield (
            f"Members who have the project {was} must run {quote(f'teamai projects set {new}')}, with their other "
            "projects, wherever they use it. Until then they get nothing from any project."
        )
    elif kind in ("skill", "agent") and not any(each.key == "removed" for each in references):
        yield (
            f"teamai leaves {was} on members' machines, beside {now}. To have their next pull delete it, add the "
            f"line {was} to {quote(f'{RESOURCES[kind].folder}/.removed')}."
        )
        if kind == "skill":
            yield f"Members who excluded {was} get {now} until they exclude that too."
        else:
            yield f"Members who chose a tool for {was} in their own `workflows.tools` must rename it there."
        if any(each.key == "publicSkills" for each in references):
            yield f"Other teams get the skill through `publicSkills`, and may name {was} in their own files."
    elif kind == "scorer":
        yield f"Labels that were given so far stay under {was}, so the pass rate of {now} starts afresh."
    elif kind == "workflow":
        yield f"Members, scripts and CI jobs that start the workflow must now call it {now}."
    elif kind == "alias":
        yield f"Members who override {was} in `~/.teamai/models/aliases.yaml` must rename it there."
        if old in RESERVED_ALIASES:
            yield f"{was} stays an alias in teamai, and has no model from now on."
        users = [each.user for each in references if each.user and each.user.kind is RESOURCES["scorer"]]
        if scorers := sorted({user.name for user in users}):
            yield f"`model` is part of a rubric, so new labels of {listed(scorers)} count under a new version of it."
    elif kind == "namespace" and any(each.key.endswith(".resources.learnings") for each in references):
        yield f"If teamai keeps {quote(f'learnings/{old}')} on a branch of its own, move it there too."
