"""Files and folders that look like resources, but that teamai passes over or refuses by their name or place."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import NESTING, Fault, Finding, Fix, Level, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry, join
from teamlint.source.tree import Tree
from teamlint.syntax.markdown import MARKDOWN_ENDINGS
from teamlint.team.benchmarks import MARKERS
from teamlint.team.items import Item
from teamlint.team.layout import Found, files_below, is_copied, is_generated, is_skipped, survey
from teamlint.team.manifests import MEMBERS_FILE, PROJECTS_FILE, ROLES_FILE
from teamlint.team.names import BUILT_IN_PREFIX, is_token, why_unsafe
from teamlint.team.replacements import SHIPPED
from teamlint.team.settings import TAGS_FILE
from teamlint.team.tools import MARKER as TOOL_MARKER
from teamlint.wording import listed, near_miss, quote

UNREAD_FILE = Rule("unread-file", "warn", "structure", "teamai passes over a file that looks like a resource.")
MISSING_SKILL_FILE = Rule("missing-skill-file", "fail", "structure", "A skill's folder has no `SKILL.md`.")
UNSAFE_NAME = Rule("unsafe-name", "fail", "naming", "A name cannot be a file's name on every platform.")

README_AS_RESOURCE = Rule("readme-as-resource", "warn", "structure", "A README is delivered as an agent or a rule.")
_SKILL_FILE = str(kinds.SKILL.marker)
_YAML = (".yaml", ".yml")
# For each ending that teamai reads, those that look alike.
_ALIKE = {".md": MARKDOWN_ENDINGS, ".yaml": _YAML}
_SAMPLE_WORDS = ("example", "sample", "template")
# Scorers have a stricter rule of their own.
_NAMESPACED = [kind for kind in kinds.KINDS if not kind.is_any_file and kind is not kinds.SCORER]
# By folder: the marker of the folder form, and the endings or the list files that teamai reads.
_ONE_PER_FILE = {kind.folder: (kind.marker, kind.endings) for kind in _NAMESPACED if kind.endings}
_ONE_PER_FILE["tools"] = (TOOL_MARKER, (".yaml",))
_LISTS = {
    kind.folder: (kind.marker, sorted(str(each.list_file) for each in _NAMESPACED if each.folder == kind.folder))
    for kind in _NAMESPACED
    if kind.list_file
}
# The kinds for which `refused-link` reports a link in place of a folder.
LINK_REFUSERS = (kinds.HOOK, kinds.SERVER, kinds.RULE, kinds.DRIVER, kinds.RUNTIME, kinds.SANDBOX, kinds.SUITE)
_SHIPPED_FOLDERS = tuple(f"{folder}/" for folder in SHIPPED)


@check(UNREAD_FILE)
def unread_files(ctx: RuleContext) -> Iterator[Finding]:
    _note_unchecked(ctx)
    for fault in passed_over(ctx.team.tree):
        if not is_linked_folder(ctx.team.tree, fault.span.path):
            yield UNREAD_FILE.at(fault.span, fault.message, fault.help, fix=fault.fix, root_cause=fault.root_cause)


def _note_unchecked(ctx: RuleContext) -> None:
    """What teamai reads, and teamlint does not."""
    items = ctx.team.items
    if any(path.endswith(".md") for path, _ in ctx.team.tree.below("agentsmd")):
        ctx.could_not_check("who gets agentsmd/, which newer teamai reads like claudemd/ and prefers to it")
    if items[kinds.SANDBOX]:
        ctx.could_not_check("the options in sandboxes/, which each provider checks for itself")
    if items[kinds.RUNTIME]:
        ctx.could_not_check("whether the programs in runtimes/ start, and speak each member's protocol")
    if any(entry["options"] for driver in items[kinds.DRIVER] for entry in driver.node["runtimes"].items):
        ctx.could_not_check("the options in drivers/, which each runtime checks for itself")


def is_linked_folder(tree: Tree, path: str) -> bool:
    """Whether it is a link to the folder of a resource that teamai refuses for that."""
    if tree.entry(path) is not Entry.LINK or "/." in path:
        return False
    names = tree.children(tree.follow(path))
    return any(path.startswith(f"{kind.folder}/") and kind.marker in names for kind in LINK_REFUSERS)


@check(MISSING_SKILL_FILE)
def skill_folders(ctx: RuleContext) -> Iterator[Finding]:
    for fault in skills_without_marker(ctx.team.tree):
        yield MISSING_SKILL_FILE.at(
            fault.span, fault.message, fault.help, level=fault.level, root_cause=fault.root_cause
        )


@check(UNSAFE_NAME)
def unsafe_names(ctx: RuleContext) -> Iterator[Finding]:
    for path, reason in dict(_unsafe_paths(ctx)).items():
        message = f"{quote(path.rpartition('/')[2])} is not a name that every member's machine accepts: it {reason}"
        yield UNSAFE_NAME.at(Span(path), message, "Rename it.")


def _unsafe_paths(ctx: RuleContext) -> Iterator[tuple[str, str]]:
    tree = ctx.team.tree
    for folder in dict.fromkeys(kind.folder for kind in _NAMESPACED):
        for found in survey(tree, folder):
            if found.entry is Entry.FOLDER and not found.namespace and not is_skipped(found.name):
                yield from _first_unsafe(found.path)
    for kind in _NAMESPACED:
        for item in ctx.team.items[kind]:
            # An entry of a list has no file, and a workflow's schema refuses other names than tokens.
            if item.span.start is None and (kind is not kinds.WORKFLOW or is_token(item.name)):
                yield from _first_unsafe(item.folder or item.path)
    for kind in kinds.KINDS:
        for path in files_below(tree, kind.folder) if kind.is_any_file else ():
            yield from _first_unsafe(path)


def _first_unsafe(path: str) -> Iterator[tuple[str, str]]:
    parts = [] if is_generated(path) else path.split("/")
    for depth, part in enumerate(parts[1:], 2):
        if reason := why_unsafe(part):
            yield "/".join(parts[:depth]), reason
            return


def passed_over(tree: Tree) -> Iterator[Fault]:
    yield from _misplaced_settings(tree)
    yield from _misnamed_type_folders(tree)
    yield from _loose_skills(tree)
    yield from _outside_suites(tree)
    for folder in _ONE_PER_FILE:
        for found in survey(tree, folder, _ONE_PER_FILE[folder][0]):
            if not found.marker and _is_meant_to_be_read(found.path):
                yield from _beside_resources(tree, folder, found)
    for folder in _LISTS:
        for found in survey(tree, folder, _LISTS[folder][0]):
            if not found.marker and _is_meant_to_be_read(found.path):
                yield from _beside_lists(tree, folder, found)


def skills_without_marker(tree: Tree) -> Iterator[Fault]:
    """Each fails if teamai's review does: it takes every folder of a namespace for a skill."""
    misspelt = {}
    for name, entry in tree.children("skills").items():
        folder = f"skills/{name}"
        if entry is Entry.FOLDER and not is_skipped(name) and (marker := _misspelt_marker(tree, folder)):
            misspelt[name] = marker
            has_folders = Entry.FOLDER in tree.children(folder).values()
            yield _rename_marker(f"{folder}/{marker}", "fail" if has_folders else "warn")
    for found in survey(tree, "skills", _SKILL_FILE):
        if found.marker or found.entry is not Entry.FOLDER or not found.namespace or is_skipped(found.name):
            continue
        if found.namespace in misspelt:
            continue
        if marker := _misspelt_marker(tree, found.path):
            yield _rename_marker(f"{found.path}/{marker}", "fail")
        elif deeper := [path for path in files_below(tree, found.path) if path.endswith(f"/{_SKILL_FILE}")]:
            names = listed([path.split("/")[-2] for path in deeper], most=3)
            message = f"namespaces do not nest, so teamai does not find {names} in this folder"
            help = f"Move each skill up to {quote(f'skills/{found.namespace}/<name>/')}."
            yield _stray(found.path, message, help, "fail")._replace(root_cause=NESTING)
        elif any(entry is not Entry.SUBMODULE for _, entry in tree.below(found.path)):
            help = f"Add {quote(f'{found.path}/{_SKILL_FILE}')}, or move the files into a skill."
            if not any(_SKILL_FILE in tree.children(path) for path in _children(tree, f"skills/{found.namespace}")):
                help += f" If {quote(found.namespace)} is the skill, it needs the `{_SKILL_FILE}`."
            yield _stray(found.path, f"the folder has no `{_SKILL_FILE}`, so nobody gets it", help, "fail")


def _children(tree: Tree, folder: str) -> Iterator[str]:
    return (f"{folder}/{name}" for name in tree.children(folder))


def _misspelt_marker(tree: Tree, folder: str) -> str | None:
    files = [name for name, entry in tree.children(folder).items() if entry is not Entry.FOLDER]
    if _SKILL_FILE in files or any(_SKILL_FILE in tree.children(path) for path in _children(tree, folder)):
        return None
    return next((name for name in files if name.lower() in ("skill.md", "skills.md", "skill.markdown")), None)


def _rename_marker(path: str, level: Level) -> Fault:
    message = f"teamai knows a skill only by a file named exactly `{_SKILL_FILE}`, so nobody gets this one"
    return _stray(path, message, f"Rename it to `{_SKILL_FILE}`, with `git mv` if only the case changes.", level)


def _loose_skills(tree: Tree) -> Iterator[Fault]:
    for found in survey(tree, "skills", _SKILL_FILE):
        if found.marker or not _is_meant_to_be_read(found.path):
            continue
        stem, _, ending = found.name.rpartition(".")
        if found.entry is Entry.LINK and not _is_note(found.name):
            yield _link(found.path)
        elif found.entry is not Entry.FILE or ending not in ("md", "skill", "zip"):
            continue
        elif found.path == f"skills/{_SKILL_FILE}" or not _is_note(found.name):
            parent = found.path.rpartition("/")[0]
            if not (found.namespace and _misspelt_marker(tree, parent)):
                home = f"{parent}/{'<name>' if stem == 'SKILL' else stem}/{_SKILL_FILE}"
                message = "a skill is a folder, not a single file, so nobody gets this"
                yield _stray(found.path, message, f"{'Move' if ending == 'md' else 'Unpack'} it to {quote(home)}.")


def _outside_suites(tree: Tree) -> Iterator[Fault]:
    paths = [path for path in files_below(tree, kinds.SUITE.folder) if _is_meant_to_be_read(path)]
    suites = tuple(
        f"{path.rpartition('/')[0]}/" for path in paths if _same_but_case(path.rpartition("/")[2], MARKERS[0])
    )
    for path in paths:
        is_meant = path.count("/") == 1 or "/tasks/" in path  # other files there may serve anything
        if is_meant and path.endswith(_YAML) and not path.startswith(suites):
            message = f"no folder above this file has a {quote(MARKERS[0])}, so teamai never reads it"
            fault = _stray(
                path, message, f"A suite is {quote(f'benchmarks/<name>/{MARKERS[0]}')}, with `tasks/` beside it."
            )
            yield fault._replace(root_cause="no suite")


def _alike(folder: str) -> tuple[str, ...]:
    """The endings of the files that were meant to be read there. Codex's own agents are TOML."""
    others = (".toml",) if folder == kinds.AGENT.folder else ()
    return (*(each for ending in _ONE_PER_FILE[folder][1] for each in _ALIKE.get(ending, (ending,))), *others)


def _beside_resources(tree: Tree, folder: str, found: Found) -> Iterator[Fault]:
    (marker, read), alike = _ONE_PER_FILE[folder], _alike(folder)
    if folder == "workflows" and (found.namespace or "").startswith(BUILT_IN_PREFIX):
        return
    if folder == "workflows" and marker in tree.children(tree.follow(found.path)):
        return  # teamai refuses a link to a workflow's folder, which is reported as such
    if found.entry is not Entry.FOLDER:
        yield from _file_beside_resources(folder, found.path, found.entry)
    elif not found.namespace:
        return  # its name is unsafe, which is reported as such
    elif folder == "rules":
        for path, entry in tree.below(found.path):
            yield from _file_beside_resources(folder, path, entry) if _is_meant_to_be_read(path) else ()
    elif marker and (name := next((n for n in tree.children(found.path) if _same_but_case(n, marker)), None)):
        yield _misnamed(f"{found.path}/{name}", marker)
    elif folder != "tools":
        files = [path for path in files_below(tree, found.path) if path.lower().endswith((*read, *alike))]
        if lost := [path for path in files if not _is_note(path.rpartition("/")[2]) or path.endswith(f"/{marker}")]:
            more = f" and {len(lost) - 1:,} more in {quote(found.path + '/')}" if len(lost) > 1 else ""
            message = f"namespaces do not nest, so teamai never reads this file{more}"
            yield _stray(lost[0], message, f"Move it up to {quote(f'{folder}/{found.namespace}/')}.")._replace(
                root_cause=NESTING
            )


def _file_beside_resources(folder: str, path: str, entry: Entry) -> Iterator[Fault]:
    (marker, read), alike = _ONE_PER_FILE[folder], _alike(folder)
    name = path.rpartition("/")[2]
    if entry is Entry.LINK and folder != "tools":
        if "." not in name or name.endswith(read):
            yield _link(path)
    elif entry is Entry.FILE and name.lower().endswith(alike) and not name.endswith(read):
        stem, _, ending = name.rpartition(".")
        if marker and path.count("/") > 1 and _same_but_case(name, marker):
            yield _misnamed(path, marker)
        elif ending.lower() == "toml":
            yield _stray(path, "teamai reads no `.toml` agent, so nobody gets this", "Write it as YAML.")
        else:
            yield _misnamed(path, stem + (".yaml" if name.lower().endswith(_YAML) else ".md"))


def _beside_lists(tree: Tree, folder: str, found: Found) -> Iterator[Fault]:
    marker, read = _LISTS[folder]
    if found.entry is Entry.FOLDER:
        for path in files_below(tree, found.path) if found.namespace else ():
            name = path.rpartition("/")[2]
            if marker and name not in read and path == f"{found.path}/{name}" and _same_but_case(name, marker):
                yield _misnamed(path, marker)
            elif name in (*read, marker):
                message = "namespaces do not nest, so teamai never reads this file"
                yield _stray(path, message, f"Move it up to {quote(f'{folder}/{found.namespace}/')}.")._replace(
                    root_cause=NESTING
                )
        return
    if marker and found.entry is Entry.LINK and not found.namespace and "." not in found.name:
        yield _link(found.path)
    if found.name in read or found.entry is not Entry.FILE or any(word in found.name for word in _SAMPLE_WORDS):
        return
    stem, _, ending = found.name.lower().rpartition(".")
    if ending not in ("yaml", "yml", "json"):
        return
    if marker and found.namespace and f"{stem}.yaml" not in read and _same_but_case(found.name, marker):
        yield _misnamed(found.path, marker)
    elif meant := f"{stem}.yaml" if f"{stem}.yaml" in read else near_miss(f"{stem}.yaml", read):
        # Beside the real file, JSON is more likely a script's data than a mistake.
        if ending != "json" or meant not in tree.children(found.path.rpartition("/")[0]):
            yield _misnamed(found.path, meant)
    elif ending != "json" and not found.namespace:
        message = f"teamai reads only {listed(read)} here, so this file has no effect"
        yield _stray(found.path, message, f"Move its entries to {quote(f'{folder}/[<namespace>/]{read[0]}')}.")


def _misplaced_settings(tree: Tree) -> Iterator[Fault]:
    for folder in ("", "manifest", "manifests", "Manifest"):
        for name, entry in tree.children(folder).items():
            path = f"{folder}/{name}".lstrip("/")
            for meant in (ROLES_FILE, PROJECTS_FILE, MEMBERS_FILE, TAGS_FILE) if entry is Entry.FILE else ():
                spelling = meant.rpartition("/")[2]
                singular = spelling.replace("s.", ".")
                is_alike = _same_but_case(name, spelling) or (folder and _same_but_case(name, singular))
                # Beside the real manifest, a file in another folder may serve something else.
                is_rival = folder == meant.rpartition("/")[0] or meant not in tree.entries
                if is_alike and is_rival and path != meant:
                    fault = _misnamed(path, meant)
                    yield fault if "/" in meant or not folder else fault._replace(fix=None)


def _misnamed_type_folders(tree: Tree) -> Iterator[Fault]:
    telling: dict[str, tuple[str, ...]] = {"skills": (f"/{_SKILL_FILE}",), "scorers": (".md",)}
    telling |= {folder: read for folder, (_, read) in _ONE_PER_FILE.items() if folder != "tools"}
    telling |= {folder: tuple(f"/{name}" for name in read) for folder, (_, read) in _LISTS.items()}
    for name, entry in tree.children("").items():
        meant = next((folder for folder in telling if folder.rstrip("s") == name.lower().rstrip("s")), name)
        if (
            entry is Entry.FOLDER
            and meant != name
            and any(path.endswith(telling[meant]) for path, _ in tree.below(name))
        ):
            message = f"teamai reads {quote(meant + '/')}, not {quote(name + '/')}, so nobody gets what is here"
            yield _stray(name, message, f"Rename the folder to {quote(meant)}.")


def _is_meant_to_be_read(path: str) -> bool:
    """False also inside a replacement of one of teamai's folders, which has rules of its own."""
    return "/." not in path and is_copied(path) and not is_generated(path) and not path.startswith(_SHIPPED_FOLDERS)


def _is_note(name: str) -> bool:
    """A file for people, such as `README.zh.md` or `CONTRIBUTING.md`."""
    stem = name.partition(".")[0]
    return (stem.isascii() and stem.isupper()) or stem.lower().startswith(("readme", "index", "_"))


def _same_but_case(name: str, meant: str) -> bool:
    """Whether the names differ at most in case and in `.yml` for `.yaml`."""
    return name.lower().replace(".yml", ".yaml") == meant.lower()


def _misnamed(path: str, meant: str) -> Fault:
    message = f"teamai never reads a file named {quote(path.rpartition('/')[2])} here, so it has no effect"
    advice = "Write it as YAML in" if path.endswith(".json") else "Move it to" if "/" in meant else "Rename it to"
    folder, _, name = path.rpartition("/")
    is_just_the_ending = name.endswith(".yml") and meant.rpartition("/")[2] == name.removesuffix("yml") + "yaml"
    fix = Fix(Span(path), meant if "/" in meant else join(folder, meant), safe=False) if is_just_the_ending else None
    return _stray(path, message, f"{advice} {quote(meant)}.")._replace(fix=fix)


def _link(path: str) -> Fault:
    message = "teamai does not follow a symbolic link here, so nobody gets this"
    return _stray(path, message, "Replace it with a copy of what it stands for.")


def _stray(path: str, message: str, help: str, level: Level = "warn") -> Fault:
    return Fault("stray", Span(path), message, help, level)


@check(README_AS_RESOURCE)
def readmes(ctx: RuleContext) -> Iterator[Finding]:
    for kind, role in ((kinds.AGENT, "an agent"), (kinds.RULE, "a rule"), (kinds.CLAUDEMD, "instructions")):
        for item in filter(is_readme, ctx.team.items[kind]):
            yield README_AS_RESOURCE.at(
                item.span,
                f"teamai delivers every Markdown file here, so members' tools get this README as {role}",
                "Move it to `docs/`, or give it a name that does not end in `.md`.",
                level="warn" if kind is kinds.AGENT else "info",
            )


def is_readme(item: Item) -> bool:
    """Whether it is a README: also `README.zh-CN.md` and `README_en.md`, but not an agent such as `readme-writer`."""
    name = item.name.rpartition("/")[2].removesuffix(".md")
    if item.folder or not item.path.endswith(".md") or item.node["name"].string == name:
        return False
    return name.lower().partition(".")[0] == "readme" or name.startswith(("README_", "README-"))
