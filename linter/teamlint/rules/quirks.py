"""What an older release of teamai delivers otherwise, and so harms the members who run it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Level, Span
from teamlint.releases import LAST_RUN, Quirk, Release, releases_with
from teamlint.resolve.audience import Audience
from teamlint.resolve.resolver import scan_order
from teamlint.resolve.tools import named_tools
from teamlint.rules.context import RuleContext, entry_tools, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.rules.versions import refused_keys
from teamlint.team.documents import Documents
from teamlint.team.entries import command_texts, is_reserved, is_shell_name, references, role_filter
from teamlint.team.items import Item
from teamlint.team.manifests import Manifests
from teamlint.team.names import is_token
from teamlint.team.replacements import SHIPPED
from teamlint.team.settings import null_rule_paths
from teamlint.team.tools import tools_of
from teamlint.wording import joined, listed, quote

OLDER_TEAMAI_DIFFERS = Rule("older-teamai-differs", "fail", "structure", "An older teamai delivers this otherwise.")


class Effect(NamedTuple):
    """What a quirk does to this team."""

    span: Span
    what: str  # to follow the release's name
    help: str  # to precede the advice to upgrade
    contexts: tuple[str, ...] = ()
    level: Level = "fail"
    unless: Quirk | None = None  # a release with this one does not get so far


def _replacements(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    resolver = ctx.resolver
    for kind in (kinds.AGENT, kinds.RULE, kinds.CLAUDEMD):
        for name, items in resolver.definitions(kind).items():
            for item in items if any(each.namespace is None for each in items) else ():
                harm = item.namespace and ctx.harm([resolver.audience(item).without(resolver.contexts.unfiltered)])
                if harm and kind is kinds.AGENT:
                    what = f"finds the agent {quote(name)} at the root too, and aborts the pull before any agent"
                    yield Effect(item.span, what, "Rename one", harm.contexts, harm.level, Quirk.NO_AGENT_NAMESPACES)
                elif harm:
                    what = f"delivers the root's {quote(name)} beside this {kind.noun}, which is meant to replace it"
                    yield Effect(
                        item.span,
                        what,
                        "Move the root's into the other namespaces",
                        harm.contexts,
                        "warn",
                        None if kind is kinds.RULE else Quirk.NO_ROOT_CLAUDEMD,
                    )


def _replaces_root(ctx: RuleContext, items: list[Item]) -> bool:
    resolver = ctx.resolver
    filtered = (resolver.audience(each).without(resolver.contexts.unfiltered) for each in items if each.namespace)
    return items[0].kind is kinds.AGENT and any(each.namespace is None for each in items) and any(filtered)


def _clashes(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    losses = {kinds.SKILL: "rule, doc, env variable, agent or claudemd file", kinds.AGENT: "claudemd file or learning"}
    for kind, lost in losses.items():
        for name, items in ctx.resolver.definitions(kind).items():
            clashes = ctx.resolver.resolve(kind, name).clashes if len(items) > 1 else []
            # An abort fails even for members with no role, unless it is reported as that of a replacement.
            if (harm := ctx.harm(clashes, review_fails=True)) and not _replaces_root(ctx, items):
                what = f"aborts the pull on the two {kind.noun}s {quote(name)}, so no {lost} arrives either"
                unless = Quirk.NO_AGENT_NAMESPACES if kind is kinds.AGENT else None
                yield Effect(items[-1].span, what, "Rename one", harm.contexts, harm.level, unless)


def _repeated_skills(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    resolver = ctx.resolver
    unfiltered = Audience(resolver.contexts.unfiltered)
    for name, items in resolver.definitions(kinds.SKILL).items() if unfiltered else ():
        last = max((each for each in items if not resolver.needs_listing(each)), key=scan_order, default=None)
        if last and not resolver.audience(last) & unfiltered:
            what = f"gives a member with no role this copy of the skill {quote(name)}, and later releases another"
            yield Effect(last.span, what, "Keep one copy", ctx.labels(unfiltered), "warn")


def _agent_namespaces(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for namespace in dict.fromkeys(agent.namespace for agent in ctx.team.agents):
        if namespace and not is_token(f"x{namespace}"):
            contexts = ctx.labels(*(ctx.resolver.audience(it) for it in ctx.team.agents if it.namespace == namespace))
            what = f"delivers no agent from the namespace {quote(namespace)}"
            yield Effect(Span(f"agents/{namespace}"), what, "Use ASCII letters, digits, `.`, `_` and `-`", contexts)


def _folder_forms(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for rule in ctx.team.items[kinds.RULE]:
        if rule.folder and not rule.namespace and ctx.team.manifests.holders and rule.folder not in SHIPPED:
            what = f"takes the folder {quote(rule.name)} for a namespace, so no role or project gets this rule"
            yield Effect(rule.span, what, f"Move it to {quote(f'{rule.folder}.md')}")
    for kind in (kinds.HOOK, kinds.SERVER, kinds.AGENT):
        home = f"{kind.folder}/{kind.list_file}" if kind.list_file else "a file of its own name"
        for item in ctx.team.items[kind]:
            if item.folder:
                what = f"does not know {kind.noun} folders, so members get no {kind.noun} {quote(item.name)}"
                help = f"Move it to {quote(home) if kind.list_file else home}"
                yield Effect(item.span, what, help, ctx.labels(ctx.resolver.audience(item)))


def _invalid_roles(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    manifests = ctx.team.manifests
    file = manifests.roles_file
    # The release takes names that the newest source refuses.
    if file and not file.is_valid and Manifests(Documents(ctx.team.tree, release=release)).ignored_roles:
        what = "ignores an invalid `roles.yaml`, and gives every member the content of every role"
        if manifests.projects:
            what = "ignores an invalid `roles.yaml`, and deletes the skills, rules and agents that roles gave members"
        yield Effect(Span(file.path), what, "Fix the file before it is pulled")


def _invalid_lists(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for kind in (kinds.HOOK, kinds.SERVER):
        file = ctx.team.entries[kind].files.get(None)
        if file and any(fault.level == "fail" and fault.kind in ("invalid", "syntax") for fault in file.faults):
            what = f"takes an invalid file for an empty one, and removes the {kind.noun}s that members have"
            yield Effect(Span(file.path), what, "Fix the file before it is pulled")


def _mistyped_limits(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for kind in (kinds.VARIABLE, kinds.HOOK, kinds.SERVER):
        keys = ("role", "project", "projects", "roles" if kind is kinds.VARIABLE else "tool")
        for item in ctx.team.entries[kind].written:
            for key in keys if item.namespace is None and not item.folder else ():
                if key in item.node:
                    what = f"ignores {quote(key)}, and delivers the {kind.noun} {quote(item.name)} without that limit"
                    yield Effect(item.node[key].key_span, what, "Correct the key", readers(ctx, item))


def _reserved_env(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for item in ctx.team.entries[kinds.VARIABLE].written:
        if item.namespace is None and is_shell_name(item.name) and is_reserved(item.name):
            yield Effect(item.span, f"exports {quote(item.name)} into every member's shell", "Remove it")
        elif item.namespace is None and not is_shell_name(item.name):
            yield Effect(item.span, "writes this key into `env.sh`, where every new shell fails on it", "Rename it")


def _aliases(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for agent in ctx.team.agents:
        model = agent.node["model"]
        tools = agent.unpinned(agent.reached(tuple(ctx.team.tools.values())))
        if not agent.is_markdown and model.string in ctx.team.aliases.names and tools:
            what = f"resolves no alias, so tools get {quote(model.text)} as a model name"
            yield Effect(model.span, what, "Name a model", ctx.labels(ctx.resolver.audience(agent)))


def _cursor_models(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    cursor = ctx.team.tools["cursor"]
    for agent in ctx.team.agents:
        is_named = cursor.id in ctx.settings.tools or any(id.text == cursor.id for id in agent.node["targets"].strings)
        if is_named and agent.node["model"].string and agent.unpinned(agent.reached((cursor,))):
            what = "writes no `model` for Cursor, so the agent runs on its default there"
            contexts = ctx.labels(ctx.resolver.audience(agent))
            yield Effect(agent.node["model"].key_span, what, "Set it under `tool_extras.cursor`", contexts, "warn")


def _unknown_tools(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    theirs = tools_of(release)
    for item in (each for kind in (kinds.AGENT, kinds.HOOK, kinds.SERVER) for each in ctx.team.items[kind]):
        key = item.node["targets" if item.kind is kinds.AGENT else "tools"]
        named = [id for id in named_tools(ctx.team, item) or () if id in ctx.team.tools] if key.items else []
        knows = (
            id for id, tool in theirs.items() if (tool.takes_agents if item.kind is kinds.AGENT else tool.is_known)
        )
        if named and (lacking := sorted(set(named).difference(knows))):
            what = f"delivers no {item.kind.noun} to {listed(lacking, 'or', 3)}"
            level: Level = "fail" if len(lacking) == len(set(named)) else "warn"
            yield Effect(key.span, what, "Name other tools", ctx.labels(ctx.resolver.audience(item)), level)


def _assigned_roles(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    if file := ctx.team.manifests.members_file:
        what = "does not read this file, so members have the roles that they choose themselves"
        yield Effect(Span(file.path), what, "Have each run `teamai roles set`", level="warn")


def _agents_in_namespaces(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for namespace in dict.fromkeys(agent.namespace for agent in ctx.team.agents if agent.namespace):
        yield Effect(Span(f"agents/{namespace}"), "delivers only the agents at the root", "Move these there")


def _root_claudemd(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for item in ctx.team.items[kinds.CLAUDEMD]:
        if item.namespace is None:
            yield Effect(item.span, "delivers no claudemd file from the root", "Move it into a namespace")


def _entry_roles(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for item in (*ctx.team.items[kinds.HOOK], *ctx.team.items[kinds.SERVER]):
        if role_filter(item) is not None:
            what = f"ignores `roles`, and gives the {item.kind.noun} {quote(item.name)} to everyone"
            yield Effect(item.node["roles"].key_span, what, "Make it fit every role")


def _cut_variables(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    variables = ctx.resolver.definitions(kinds.VARIABLE)
    for text in (text for server in ctx.team.items[kinds.SERVER] for text in command_texts(server.node)):
        for name in dict.fromkeys(references(text.text)):
            if any("\n" in each.node["value"].text.strip() for each in variables.get(name, ())):
                what = f"fills in only the first line of {quote(name)}"
                yield Effect(span_of(ctx, text, f"${{{name}}}"), what, "Write its value on one line")


def _dollars(ctx: RuleContext, release: Release) -> Iterator[Effect]:
    for server in ctx.team.items[kinds.SERVER]:
        is_for_codex = any(tool.base == "codex" for tool in entry_tools(ctx, server, default=["codex"]))
        for text in command_texts(server.node) if is_for_codex else ():
            if found := re.search(r"\$[$&'`]", text.text):
                what = f"garbles {quote(found[0])} in `~/.codex/config.toml`, from the second pull on"
                yield Effect(span_of(ctx, text, found[0]), what, "Move the command into a script")


class Difference(NamedTuple):
    effects: Callable[[RuleContext, Release], Iterator[Effect]]
    feature: str | None = None  # its name in the scope, if the newest source takes it without a finding


DIFFERENCES = {
    Quirk.NO_REPLACEMENT: Difference(_replacements, "a namespace's agent in place of the root's"),
    Quirk.CLASH_ABORTS: Difference(_clashes),
    Quirk.LAST_SKILL_WINS: Difference(_repeated_skills),
    Quirk.NO_AGENT_NAMESPACES: Difference(_agents_in_namespaces),
    Quirk.ASCII_AGENT_NAMESPACES: Difference(_agent_namespaces, "an agents namespace that is not ASCII"),
    Quirk.NO_ROOT_CLAUDEMD: Difference(_root_claudemd),
    Quirk.NO_FOLDER_FORMS: Difference(_folder_forms, "resources in folder form"),
    Quirk.INVALID_ROLES_IGNORED: Difference(_invalid_roles),
    Quirk.NO_ASSIGNED_ROLES: Difference(_assigned_roles),
    Quirk.INVALID_LIST_REMOVES: Difference(_invalid_lists),
    Quirk.UNKNOWN_KEYS_IGNORED: Difference(_mistyped_limits),
    Quirk.NO_ENTRY_ROLES: Difference(_entry_roles),
    Quirk.ANY_ENV_KEY: Difference(_reserved_env),
    Quirk.FIRST_LINE_OF_VARIABLES: Difference(_cut_variables, "a server's variable of several lines"),
    Quirk.CODEX_DOLLARS: Difference(_dollars, "a `$` in a server's command"),
    Quirk.NO_ALIASES: Difference(_aliases, "model aliases"),
    Quirk.NO_CURSOR_MODEL: Difference(_cursor_models),
    Quirk.FEWER_TOOLS: Difference(_unknown_tools, "newer tools"),
}


@check(OLDER_TEAMAI_DIFFERS)
def quirks(ctx: RuleContext) -> Iterator[Finding]:
    if (oldest := ctx.settings.oldest_teamai) is None:
        _note_risks(ctx)
        return
    for quirk, difference in DIFFERENCES.items():
        affected = releases_with(quirk, oldest)
        for span, what, help, contexts, level, unless in difference.effects(ctx, affected[0]) if affected else ():
            if release := next((each for each in affected if unless not in each.quirks), None):
                message, advice = f"teamai {release.name} {what}", f"{help}, or have every member upgrade."
                yield OLDER_TEAMAI_DIFFERS.at(span, message, advice, level=level, contexts=contexts)


def _note_risks(ctx: RuleContext) -> None:
    """Members may well be on the last release that has been run."""
    features = [quote(f"resources.{key}") for key in dict(refused_keys(ctx, LAST_RUN))]
    features += ["null as a tool's `rules`"] if ctx.team.settings and null_rule_paths(ctx.team.settings.root) else []
    for quirk, (effects, feature) in DIFFERENCES.items():
        if feature and quirk in LAST_RUN.quirks and any(each.level == "fail" for each in effects(ctx, LAST_RUN)):
            features.append(feature)
    if features:
        ctx.could_not_check(
            f"whether members run teamai {LAST_RUN.name}, which refuses or garbles {joined(features, most=4)}: "
            "set `oldest-teamai`"
        )
