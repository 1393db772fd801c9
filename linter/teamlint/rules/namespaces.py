"""Namespaces, roles and folders that the manifests fail to connect, and resources that so reach nobody or everybody."""

import re
from collections import Counter
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.kinds import Kind, Unfiltered
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team.manifests import ROLES_FILE
from teamlint.team.markdown import skill_submodules
from teamlint.team.names import BUILT_IN_PREFIX, fold, why_unsafe
from teamlint.wording import counted, did_you_mean, joined, listed, near_miss, quote, suggestion

UNLISTED_NAMESPACE = Rule("unlisted-namespace", "fail", "structure", "No role or project lists a folder of resources.")
NAMESPACE_CASE = Rule("namespace-case-mismatch", "warn", "structure", "A folder is listed in another case.")
MISSING_NAMESPACE = Rule("namespace-without-folder", "warn", "structure", "A listed namespace has no folder.")
ROOT_SKILL = Rule("root-skill-undelivered", "warn", "structure", "A root skill reaches no role or project.")
ROOT_RESOURCE = Rule(
    "root-resource", "info", "structure", "Root resources go to everyone, though namespaces exist.", strict_only=True
)
EMPTY_ROLE = Rule("role-receives-nothing", "warn", "structure", "A role gets nothing, while other roles do.")
UNKNOWN_ROLE = Rule("unknown-role", "fail", "workflows structure", "A role is used but not declared.", refuses=True)

# Short names such as `api` and `app` are one letter apart by chance.
_SHORTEST_TYPO = 5


def folders_of(key: str) -> tuple[str, ...]:
    """The type folders that a key under `resources` selects from."""
    return tuple(dict.fromkeys(kind.folder for kind in kinds.KINDS if kind.key == key)) or (key,)


def split_names(name: str) -> list[str]:
    """The names that were probably meant, had they been separated by plain commas."""
    return re.findall(r"[^\s,;，、；|]+", name)


class Listings:
    def __init__(self, ctx: RuleContext) -> None:
        self._ctx = ctx
        self._folders: dict[str, set[str]] = {}
        self._first: dict[str, dict[str, Node]] = {}
        self._holders: dict[tuple[str, str], int] = {}
        for bit, holder in ctx.resolver.contexts.holders.items():
            for key, names in holder.namespaces.items():
                for name in names:
                    self._first.setdefault(key, {}).setdefault(name.text, name)
                    self._holders[key, name.text] = self._holders.get((key, name.text), 0) | bit
        self.keys = list(self._first)

    def names(self, key: str) -> list[Node]:
        """Where each name is first listed."""
        return list(self._first.get(key, {}).values())

    def labels(self, key: str, name: str) -> tuple[str, ...]:
        holders = self._holders[key, name]
        return self._ctx.labels(Audience(holders, (holders,)))

    def folders(self, key: str) -> set[str]:
        if key not in self._folders:
            children = (self._ctx.team.tree.children(folder).items() for folder in folders_of(key))
            self._folders[key] = {name for entries in children for name, entry in entries if entry is not Entry.FILE}
        return self._folders[key]

    def without_folder(self, key: str) -> list[Node]:
        folders = self.folders(key)
        return [node for node in self.names(key) if node.text not in folders]

    def likely_folder(self, key: str, name: str) -> str | None:
        """The folder that a name without one was meant to be."""
        meant = near_miss(name, self.folders(key))
        if meant is None or meant not in self._first[key]:
            return meant
        # Someone lists that folder too, so this name may be a sibling that is yet to be filled.
        is_in_series = re.sub(r"\d+|[-_][a-z]\Z", "", name) == re.sub(r"\d+|[-_][a-z]\Z", "", meant)
        return None if is_in_series or len(name) < _SHORTEST_TYPO or self._is_used_elsewhere(name) else meant

    def is_misspelt(self, key: str, name: str) -> bool:
        return name not in self.folders(key) and (len(split_names(name)) > 1 or bool(self.likely_folder(key, name)))

    def _is_used_elsewhere(self, name: str) -> bool:
        """Whether a role, a project or a folder of another type has this name."""
        is_id = any(holder.id == name for holder in self._ctx.team.manifests.holders)
        return is_id or any(name in self.folders(key) for key in self.keys)


@check(UNLISTED_NAMESPACE, NAMESPACE_CASE)
def undelivered_folders(ctx: RuleContext) -> Iterator[Finding]:
    if not ctx.resolver.contexts.known:
        return
    listings = Listings(ctx)
    folders = _namespace_folders(ctx)
    # A name that has several folders and that nobody lists was dropped or renamed as a whole.
    sizes = Counter(name for _, name in folders.values())
    in_use = {node.text for key in listings.keys for node in listings.names(key)}
    for path, (kind, name) in folders.items():
        if ctx.resolver.listers(kind, name):
            continue
        spelling = next((node for node in listings.names(kind.key) if fold(node.text) == fold(name)), None)
        if spelling and spelling.text != name:
            yield NAMESPACE_CASE.at(
                Span(path),
                f"the manifest lists {quote(spelling.text)}, not {quote(name)}, so no role or project gets this folder",
                f"Rename the folder to {quote(spelling.text)}, or spell it {quote(name)} in the manifests.",
                contexts=listings.labels(kind.key, spelling.text),
                related=[Note(spelling.span, "listed here")],
            )
        elif kind is kinds.LEARNING and _a_role_lists_learnings(ctx, name):
            ctx.could_not_check(f"who gets {path}: only some releases of teamai read `learnings` under a role")
        elif kind is kinds.SKILL and _is_all_tagged(ctx, name):
            continue  # subscribers get these
        elif ctx.team.manifests.holders or kind.unfiltered is Unfiltered.ROOT_ONLY:
            is_dropped = sizes[name] > 2 and name not in in_use
            yield _unlisted(ctx, listings, kind, name)._replace(root_cause=f"namespace {name}" * is_dropped)


def _namespace_folders(ctx: RuleContext) -> dict[str, tuple[Kind, str]]:
    """The folders that hold resources, and that are delivered only if listed."""
    return {
        f"{kind.folder}/{item.namespace}": (kind, item.namespace)
        for kind, items in ctx.team.items.items()
        if not kind.shares_unlisted and kind is not kinds.PROMPT
        for item in items
        if item.namespace
        and not why_unsafe(item.namespace)
        and (kind is not kinds.LEARNING or not item.namespace.startswith("_"))
        and (kind is not kinds.RULE or item.namespace != f"{BUILT_IN_PREFIX}recall")
    }


def _is_all_tagged(ctx: RuleContext, namespace: str) -> bool:
    return all(ctx.team.tags_of(skill) for skill in ctx.team.items[kinds.SKILL] if skill.namespace == namespace)


def _a_role_lists_learnings(ctx: RuleContext, name: str) -> bool:
    roles = ctx.team.manifests.roles
    return any(node.text == name for role in roles for node in role.node["resources"]["learnings"].strings)


def _unlisted(ctx: RuleContext, listings: Listings, kind: Kind, name: str) -> Finding:
    span, key = Span(f"{kind.folder}/{name}"), quote(f"resources.{kind.key}")
    move = "" if kind.filters_root else f", or move its content up to {quote(kind.folder + '/')} for everyone"
    if not ctx.team.manifests.exist:
        message = f"the team has no manifests, so teamai reads only the top of {quote(kind.folder + '/')}, not this"
        holder = "project" if kind is kinds.LEARNING else "role or project"
        return UNLISTED_NAMESPACE.at(
            span, message, f"Declare a {holder} that lists it under {key}{move}.", level="warn"
        )
    message = f"no role or project lists {quote(name)} under {key}, so none of them gets this folder"
    idle = {node.text: node for node in listings.without_folder(kind.key)}
    run_together = (text for text in idle if name in split_names(text))
    if meant := next(run_together, None) or near_miss(name, idle):
        help = f"The manifest lists {quote(meant)}, which has no folder. Correct that, or rename this folder."
        return UNLISTED_NAMESPACE.at(span, message, help, related=[Note(idle[meant].span, "listed here")])
    return UNLISTED_NAMESPACE.at(span, message, f"List it there{move}.")


@check(MISSING_NAMESPACE)
def missing_folders(ctx: RuleContext) -> Iterator[Finding]:
    if not ctx.resolver.contexts.known:
        return
    listings = Listings(ctx)
    # A folder in another case is either reported as such, or found all the same.
    settled = {(kind.key, fold(name)) for kind, name in _namespace_folders(ctx).values()}
    folding = (kind.key for kind in ctx.team.items if kind.folds_namespaces)
    settled |= {(key, fold(name)) for key in folding for name in listings.folders(key)}
    for key in listings.keys:
        for node in listings.without_folder(key):
            name, contexts = node.text, listings.labels(key, node.text)
            if (key, fold(name)) in settled:
                continue
            places = joined((quote(f"{folder}/{name}/") for folder in folders_of(key)), "or")
            if len(parts := split_names(name)) > 1 and not _is_one_name(ctx, listings, key, name):
                message = f"{quote(name)} is read as one namespace, and there is no folder {places}"
                help = f"For several, write {quote('[' + ', '.join(parts) + ']')}, with plain commas and no quotes."
                yield MISSING_NAMESPACE.at(node.span, message, help, contexts=contexts)
            elif meant := listings.likely_folder(key, name):
                message = f"there is no folder {places}, so this delivers nothing"
                yield MISSING_NAMESPACE.at(node.span, message, did_you_mean(name, meant), contexts=contexts)
            else:
                help = "That is fine for a namespace that is yet to be filled."
                yield MISSING_NAMESPACE.at(
                    node.span, f"there is no folder {places}", help, level="info", contexts=contexts
                )


def _is_one_name(ctx: RuleContext, listings: Listings, key: str, name: str) -> bool:
    """Whether a folder shows that the spaces belong to the name."""
    if any(name in listings.folders(kind.key) for kind in ctx.team.items):
        return True
    return len(split_names(listings.likely_folder(key, name) or "")) > 1


_EVERY_ROLE_LISTS = (kinds.SKILL, kinds.RULE, kinds.CLAUDEMD)


@check(ROOT_SKILL)
def root_skills(ctx: RuleContext) -> Iterator[Finding]:
    team, contexts = ctx.team, ctx.resolver.contexts
    skills = [skill for skill in team.items[kinds.SKILL] if skill.namespace is None]
    if not skills or not contexts.holders:
        return
    tagged = team.tagged_skills
    public = {name.text for name in team.settings.root["publicSkills"].strings} if team.settings else set()
    namespaces = contexts.listed(kinds.SKILL)
    for skill in skills:
        lacking = ctx.resolver.resolve(kinds.SKILL, skill.name).lacking
        if skill.name in tagged or not lacking.singles & contexts.combinable:
            continue
        home = max(namespaces, key=lambda name: namespaces[name].bit_count(), default="<namespace>")
        help = f"Move it to a listed namespace, such as {quote(f'skills/{home}/')}, or give it a tag in `tags.yaml`."
        if skill.name in namespaces:
            help = (
                f"`resources.skills` lists folders of skills, so move it to {quote(f'{skill.folder}/{skill.name}/')}."
            )
        yield ROOT_SKILL.at(
            Span(skill.folder or skill.path),
            f"members with a role or project get no skill from the top of `skills/`, so they lack {quote(skill.name)}",
            help,
            level="info" if skill.name in public else "warn",
            contexts=ctx.labels(lacking),
            root_cause="root skills" * (len(skills) > 2 and skill.name not in public),
        )


@check(ROOT_RESOURCE)
def root_resources(ctx: RuleContext) -> Iterator[Finding]:
    """One line for each type, however much it holds."""
    shared: dict[str, dict[str, None]] = {}
    for kind, items in ctx.team.items.items():
        if ctx.resolver.contexts.listed(kind) and not kind.filters_root and kind is not kinds.WIKI:
            names = (item.name for item in items if item.namespace is None and "/" not in item.name)
            shared.setdefault(kind.folder, {}).update(dict.fromkeys(name for name in names if name[:1] != "."))
    for folder, names_at_root in shared.items():
        if names_at_root:
            yield ROOT_RESOURCE.at(
                Span(folder),
                f"every member gets {counted(len(names_at_root), 'resource')} from the top of this folder: "
                f"{listed(names_at_root, most=3)}",
                "Move into a namespace whatever only some roles or projects need.",
            )


@check(EMPTY_ROLE)
def empty_roles(ctx: RuleContext) -> Iterator[Finding]:
    resolver, contexts = ctx.resolver, ctx.resolver.contexts
    if contexts.roles.bit_count() < 2:
        return
    served = taught = 0
    for kind, items in ctx.team.items.items():
        for item in {item.namespace: item for item in items if "/." not in item.path}.values():
            if kind is kinds.PROMPT:  # of no use without a workflow
                continue
            if resolver.is_shared(item) and not kind.filters_root:
                return
            served |= (listers := resolver.listers(kind, item.namespace) if item.namespace else 0)
            taught |= listers if kind in _EVERY_ROLE_LISTS else 0
    for submodule in skill_submodules(ctx.team.tree):
        served |= resolver.listers(kinds.SKILL, submodule.namespace or submodule.name)
    if not served & contexts.roles:
        return
    # Without skills or rules for any role, or with tags to subscribe to, a bare role is no surprise.
    is_surprising = taught & contexts.roles and not ctx.team.tagged_skills
    listings = Listings(ctx)
    for bit, role in contexts.holders.items():
        names = ((key, name.text) for key, listed_names in role.namespaces.items() for name in listed_names)
        # A misspelt namespace is the cause then, and has its own finding.
        if bit & contexts.roles & ~served and not any(listings.is_misspelt(key, name) for key, name in names):
            yield EMPTY_ROLE.at(
                role.node["id"].span,
                f"the role {quote(role.id)} gets nothing: its namespaces are empty, and no resource goes to everyone",
                "List a namespace that has content, or remove the role.",
                level="warn" if is_surprising else "info",
                contexts=ctx.labels(Audience(bit, (bit,))),
            )


@check(UNKNOWN_ROLE)
def unknown_roles(ctx: RuleContext) -> Iterator[Finding]:
    manifests = ctx.team.manifests
    declared = {role.id for role in manifests.roles}

    def is_unknown(role: str) -> bool:
        if manifests.roles_file and not manifests.roles_file.is_valid:
            ctx.could_not_check(f"the roles that other files name, since {ROLES_FILE} is invalid")
            return False
        return role not in declared

    def advice(role: str) -> str:
        return suggestion(role, declared, f"Declare it in `{ROLES_FILE}`.")

    for roles in manifests.assignments:
        for role in roles.strings:
            if is_unknown(role.text):
                message = f"there is no role {quote(role.text)}, so teamai drops this assignment"
                yield UNKNOWN_ROLE.at(
                    role.span, message, advice(role.text), check="structure", root_cause=f"role {role.text}"
                )
    for workflow in ctx.team.workflows:
        written = [workflow.node["defaults"]["role"], *(step.role for step in workflow.steps)]
        for role in filter(None, written):
            name = (role.string or "").strip()
            if name and "{{" not in name and is_unknown(name):
                contexts = ctx.labels(ctx.resolver.audience(workflow))
                yield UNKNOWN_ROLE.at(
                    role.span,
                    f"there is no role {quote(name)}",
                    advice(name),
                    contexts=contexts,
                    root_cause=f"role {name}",
                )
