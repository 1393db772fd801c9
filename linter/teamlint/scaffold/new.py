"""What `teamlint new` writes: a starter for a resource or a team, under a name and in a place that work."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint import kinds
from teamlint.engine.results import Result
from teamlint.engine.run import Run
from teamlint.errors import CannotRun
from teamlint.findings import Finding
from teamlint.kinds import Kind
from teamlint.references.names import why_invalid
from teamlint.references.scalars import as_yaml
from teamlint.resolve.resolver import Resolver
from teamlint.rules.settings import Flags
from teamlint.source.disk import DiskStore
from teamlint.source.draft import Draft
from teamlint.source.roots import EMBEDDED_ROOT, SETTINGS_FILE, is_root
from teamlint.source.tree import Tree
from teamlint.team.names import fold, why_unsafe
from teamlint.wording import listed, quote

RESOURCES = {kind.id: kind for kind in (kinds.SCORER, kinds.WORKFLOW, kinds.AGENT, kinds.SKILL)}
TEAM = "team"
STARTERS = Path(__file__).with_name("starters")

_FLAGS = Flags(profile="standard")
_ENDINGS = (".md", ".markdown", ".yaml", ".yml")
# What a forge offers to put into a new repo.
_BOILERPLATE = r"(?i)\.git|\.gitignore|\.DS_Store|(?:README|LICENSE)(?:\..*)?"
# These blame a name, though they may mark the other file that has it.
_NAME_RULES = ("tombstoned-resource", "workflow-alias-clash")


class Starter(NamedTuple):
    """A file that has been written."""

    kind: str
    name: str
    file: Path
    root: Path  # of its team
    namespace: str | None = None
    receivers: tuple[str, ...] | None = None  # contexts; None if that is unknown, and for a team
    is_for_everyone: bool = False
    findings: tuple[Result, ...] = ()  # that it brings, as under a house rule


def new_team(name: str, folder: Path | None) -> Starter:
    """Without a folder, the team gets one of its name, unless the current one waits for it."""
    if not name.strip() or not name.isprintable():
        raise CannotRun(f"{quote(name)} cannot be a team's name. Use visible characters.")
    if folder is None and not _waits_for(name):
        if why := why_unsafe(name) or (os.path.islink(name) and "is a symbolic link here"):
            raise CannotRun(f"{quote(name)} cannot be the team's folder: it {why}. Give a folder after the name.")
        folder = Path(name)
    root = Path(os.path.realpath(folder or "."))
    if root.exists() and not root.is_dir():
        raise CannotRun(f"{quote(str(folder))} is not a folder. Give another after the name.")
    for each in (root, *root.parents):
        if os.path.lexists(each / SETTINGS_FILE) or (each == root and is_root(DiskStore(root), EMBEDDED_ROOT)):
            raise CannotRun(f"There is a team in {quote(str(each))} already. Give a folder outside it after the name.")
    text = _text(f"{TEAM}.yaml", name)
    if root.name == EMBEDDED_ROOT:
        text += b"# This folder lies inside a product repo.\nmode: self\n"
    root.mkdir(parents=True, exist_ok=True)
    with open(root / SETTINGS_FILE, "xb") as file:
        file.write(text)
    return Starter(TEAM, name, root / SETTINGS_FILE, root)


def _waits_for(name: str) -> bool:
    """Whether the current folder is as good as empty, and is a clone or has the team's name."""
    found = os.listdir()
    return all(re.fullmatch(_BOILERPLATE, each) for each in found) and (".git" in found or Path.cwd().name == name)


def new_resource(tree: Tree, kind: Kind, full_name: str) -> Starter:
    """`full_name` is `NAME` or `NAMESPACE/NAME`. The starter is linted in its team before it is saved."""
    before = Run(tree, _FLAGS, tree)
    if before.placer.mask(full_name) != full_name:
        raise CannotRun("That name looks like a secret, and every member would see it. Choose another.")
    namespace, name = _split(kind, full_name)
    if refusal := next(_taken(before.ctx.resolver, kind, namespace, name), None):
        raise CannotRun(before.placer.mask(refusal))
    if namespace is None and kind.filters_root:
        namespace = _usual_namespace(before, kind, name)
    ending = kind.endings[0] if kind.endings else f"/{kind.marker}"
    path = "/".join(filter(None, [kind.folder, namespace, name + ending]))
    if refusal := next(_in_the_way(tree, kind, namespace, name), None):
        raise CannotRun(before.placer.mask(refusal))
    draft = Draft(tree)
    draft.put(path, _text(kind.id + Path(path).suffix, name))
    draft.check()
    drafted = draft.as_tree()
    after = Run(drafted, _FLAGS, drafted)
    findings = _brought(before, after, path)
    resolver = after.ctx.resolver
    item = next((each for each in resolver.team.items[kind] if each.path == path), None)
    if item is None:
        refusal = f"teamai would not read {quote(path)} as a {kind.noun}. Choose another name or namespace."
        raise CannotRun(after.placer.mask(refusal))
    draft.save()
    contexts, audience = resolver.contexts, resolver.audience(item)
    receivers = tuple(map(after.placer.mask, after.ctx.labels(audience))) if contexts.known else None
    is_for_everyone = contexts.known and audience.singles == contexts.everyone.allowed
    return Starter(kind.id, name, tree.on_disk(path), tree.on_disk(""), namespace, receivers, is_for_everyone, findings)


def _text(starter: str, name: str) -> bytes:
    return (STARTERS / starter).read_text(encoding="utf-8").replace("NAME", as_yaml(name), 1).encode()


def _split(kind: Kind, full_name: str) -> tuple[str | None, str]:
    *namespaces, name = full_name.split("/")
    if name.lower().endswith(_ENDINGS):
        raise CannotRun(f"Give the {kind.noun}'s name without the file's ending: {quote(name.rpartition('.')[0])}.")
    for named, part in (*(("namespace", each) for each in namespaces), (kind.id, name)):
        if why := why_invalid(named, part):
            what = f"its part {quote(part)}" if namespaces and part else "a part of it" if namespaces else "it"
            raise CannotRun(f"{quote(full_name)} cannot be a name: {what} {why}. Choose another.")
    if len(namespaces) > 1:
        raise CannotRun(f"{quote(full_name)} has several namespaces, and they do not nest. Write NAMESPACE/NAME.")
    return next(iter(namespaces), None), name


def _taken(resolver: Resolver, kind: Kind, namespace: str | None, name: str) -> Iterator[str]:
    """A name counts in every namespace: where it would not clash, a starter would replace the real thing."""
    for item in resolver.team.items[kind]:
        if fold(item.name) == fold(name):
            copy = f", or copy that to replace it in {quote(namespace)}" if namespace and not item.namespace else ""
            yield f"The {kind.noun} {quote(item.name)} is in {quote(item.path)} already. Choose another name{copy}."
        elif namespace and item.folder == f"{kind.folder}/{namespace}":
            yield f"{quote(item.folder)} holds one {kind.noun}, so it cannot be a namespace. Choose another."
    known = [*resolver.contexts.listed(kind), *resolver.team.tree.children(kind.folder)]
    if namespace and namespace not in known:
        for spelling in (each for each in known if fold(each) == fold(namespace)):
            yield f"The team spells that namespace {quote(spelling)}. Write {quote(f'{spelling}/{name}')}."


def _usual_namespace(run: Run, kind: Kind, name: str) -> str | None:
    """For a kind whose root reaches no role or project: the namespace of all who list any."""
    contexts = run.ctx.resolver.contexts
    if not contexts.holders:
        return None
    # One that holds a secret cannot be shown, so it is not chosen.
    listers = {each: who for each, who in contexts.listed(kind).items() if run.placer.mask(each) == each}
    for namespace, who in listers.items():
        if not any(others & ~who for others in listers.values()):
            return namespace
    choices = listed((f"{each}/{name}" for each in listers), "or")
    advice = f"Write {choices}." if listers else f"First list a namespace under `resources.{kind.key}` in a manifest."
    raise CannotRun(f"A {kind.noun} without a namespace reaches no role or project. {advice}")


def _in_the_way(tree: Tree, kind: Kind, namespace: str | None, name: str) -> Iterator[str]:
    """What is on disk counts, though teamai may pass over it or git ignore it."""
    folder = "/".join(filter(None, [kind.folder, namespace]))
    for parent in (kind.folder, folder):
        if entry := tree.entries.get(parent):
            yield f"{quote(parent)} is a {entry.value}, so nothing is written into it. Make it a plain folder."
    location = tree.on_disk(folder)
    twins = {fold(name) + ending for ending in _ENDINGS}
    for each in sorted(os.listdir(location)) if location.is_dir() else ():
        # A single file may share its name with a namespace.
        is_resource = os.path.lexists(location / each / str(kind.marker))
        is_blocked = is_resource or not (kind.endings or (each == name and _lacks_only_marker(location / each, kind)))
        if fold(each) in twins or (fold(each) == fold(name) and is_blocked):
            yield f"{quote(f'{folder}/{each}')} is there already. Choose another name."


def _lacks_only_marker(folder: Path, kind: Kind) -> bool:
    """Whether it is a plain folder, and neither a namespace nor a resource whose marker is misspelt."""
    is_plain = folder.is_dir() and not folder.is_symlink()
    return is_plain and all(fold(each.name) != fold(str(kind.marker)) for each in folder.rglob("*"))


def _brought(before: Run, after: Run, path: str) -> tuple[Result, ...]:
    """The new failures and warnings. Raises for one that blames the starter's name or place."""
    known = {result.fingerprint for result in before.results}
    brought = []
    for finding, result in zip(after.findings, after.results, strict=True):
        is_new = result.fingerprint not in known
        if result.level == "info":
            continue
        if _blames(finding, path) or (is_new and finding.rule in _NAME_RULES):
            place = f"{after.placer.path(path)} would get a finding, so it was not written"
            raise CannotRun(f"{place}. {result.level}[{result.rule}]: {result.message}. {result.help}")
        if is_new:
            brought.append(result)
    return tuple(brought)


def _blames(finding: Finding, path: str) -> bool:
    """A team's own rule may ask for more than any starter has."""
    is_on_its_way = "/" in finding.span.path and f"{path}/".startswith(f"{finding.span.path}/")
    return is_on_its_way and "/" not in finding.rule
