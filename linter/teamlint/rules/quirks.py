"""What an older release of teamai delivers otherwise, and so harms the members who run it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Level, Span
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext, readers
from teamlint.rules.rule import Rule, check
from teamlint.team.entries import is_reserved, is_shell_name
from teamlint.team.names import is_token
from teamlint.team.releases import Quirk, release_with, version_text
from teamlint.wording import quote

OLDER_TEAMAI_DIFFERS = Rule("older-teamai-differs", "fail", "structure", "An older teamai delivers this otherwise.")


class Effect(NamedTuple):
    """What a quirk does to this team."""

    span: Span
    what: str  # to follow the release's name
    help: str  # to precede the advice to upgrade
    contexts: tuple[str, ...] = ()
    level: Level = "fail"


def _replacements(ctx: RuleContext) -> Iterator[Effect]:
    resolver = ctx.resolver
    for kind in (kinds.AGENT, kinds.RULE, kinds.CLAUDEMD):
        for name, items in resolver.definitions(kind).items():
            for item in items if any(each.namespace is None for each in items) else ():
                harm = item.namespace and ctx.harm([resolver.audience(item).without(resolver.contexts.unfiltered)])
                if harm and kind is kinds.AGENT:
                    what = f"finds the agent {quote(name)} at the root too, and aborts the pull before any agent"
                    yield Effect(item.span, what, "Rename one", harm.contexts, harm.level)
                elif harm:
                    what = f"delivers the root's {quote(name)} beside this {kind.noun}, which is meant to replace it"
                    yield Effect(item.span, what, "Move the root's into the other namespaces", harm.contexts, "warn")


def _clashes(ctx: RuleContext) -> Iterator[Effect]:
    losses = {kinds.SKILL: "rule, doc, env variable, agent or claudemd file", kinds.AGENT: "claudemd file or learning"}
    for kind, lost in losses.items():
        for name, items in ctx.resolver.definitions(kind).items():
            if len(items) > 1 and (harm := ctx.harm(ctx.resolver.resolve(kind, name).clashes)):
                what = f"aborts the pull on the two {kind.noun}s {quote(name)}, so no {lost} arrives either"
                yield Effect(items[-1].span, what, "Rename one", harm.contexts, harm.level)


def _repeated_skills(ctx: RuleContext) -> Iterator[Effect]:
    resolver = ctx.resolver
    unfiltered = Audience(resolver.contexts.unfiltered)
    for name, items in resolver.definitions(kinds.SKILL).items() if unfiltered else ():
        last = max((each for each in items if not resolver.is_nested(each)), key=lambda each: each.path, default=None)
        if last and not resolver.audience(last) & unfiltered:
            what = f"gives a member with no role this copy of the skill {quote(name)}, and later releases another"
            yield Effect(last.span, what, "Keep one copy", ctx.labels(unfiltered), "warn")


def _agent_namespaces(ctx: RuleContext) -> Iterator[Effect]:
    for namespace in dict.fromkeys(agent.namespace for agent in ctx.team.agents):
        if namespace and not is_token(f"x{namespace}"):
            contexts = ctx.labels(*(ctx.resolver.audience(it) for it in ctx.team.agents if it.namespace == namespace))
            what = f"delivers no agent from the namespace {quote(namespace)}"
            yield Effect(Span(f"agents/{namespace}"), what, "Use ASCII letters, digits, `.`, `_` and `-`", contexts)


def _folder_forms(ctx: RuleContext) -> Iterator[Effect]:
    for kind in (kinds.HOOK, kinds.SERVER, kinds.AGENT):
        home = f"{kind.folder}/{kind.list_file}" if kind.list_file else "a file of its own name"
        for item in ctx.team.items[kind]:
            if item.folder:
                what = f"does not know {kind.noun} folders, so members get no {kind.noun} {quote(item.name)}"
                help = f"Move it to {quote(home) if kind.list_file else home}"
                yield Effect(item.span, what, help, ctx.labels(ctx.resolver.audience(item)))


def _invalid_roles(ctx: RuleContext) -> Iterator[Effect]:
    manifests = ctx.team.manifests
    if (file := manifests.roles_file) and not file.is_valid:
        what = "ignores an invalid `roles.yaml`, and gives every member the content of every role"
        if manifests.projects:
            what = "ignores an invalid `roles.yaml`, and deletes the skills, rules and agents that roles gave members"
        yield Effect(Span(file.path), what, "Fix the file before it is pulled")


def _invalid_lists(ctx: RuleContext) -> Iterator[Effect]:
    for kind in (kinds.HOOK, kinds.SERVER):
        file = ctx.team.entries[kind].files.get(None)
        if file and any(fault.level == "fail" and fault.kind in ("invalid", "syntax") for fault in file.faults):
            what = f"takes an invalid file for an empty one, and removes the {kind.noun}s that members have"
            yield Effect(Span(file.path), what, "Fix the file before it is pulled")


def _mistyped_limits(ctx: RuleContext) -> Iterator[Effect]:
    for kind in (kinds.HOOK, kinds.SERVER):
        for item in ctx.team.entries[kind].written:
            for key in ("role", "project", "projects", "tool") if item.namespace is None and not item.folder else ():
                if key in item.node:
                    what = f"ignores {quote(key)}, and delivers the {kind.noun} {quote(item.name)} without that limit"
                    yield Effect(item.node[key].key_span, what, "Correct the key", readers(ctx, item))


def _reserved_env(ctx: RuleContext) -> Iterator[Effect]:
    for item in ctx.team.entries[kinds.VARIABLE].written:
        if item.namespace is None and is_shell_name(item.name) and is_reserved(item.name):
            yield Effect(item.span, f"exports {quote(item.name)} into every member's shell", "Remove it")


def _aliases(ctx: RuleContext) -> Iterator[Effect]:
    for agent in ctx.team.agents:
        model = agent.node["model"]
        tools = agent.unpinned(agent.reached(tuple(ctx.team.tools.values())))
        if not agent.is_markdown and model.string in ctx.team.aliases.names and tools:
            what = f"resolves no alias, so tools get {quote(model.text)} as a model name"
            yield Effect(model.span, what, "Name a model", ctx.labels(ctx.resolver.audience(agent)))


def _cursor_models(ctx: RuleContext) -> Iterator[Effect]:
    cursor = ctx.team.tools["cursor"]
    for agent in ctx.team.agents:
        is_named = cursor.id in ctx.settings.tools or any(id.text == cursor.id for id in agent.node["targets"].strings)
        if is_named and agent.node["model"].string and agent.unpinned(agent.reached((cursor,))):
            what = "writes no `model` for Cursor, so the agent runs on its default there"
            contexts = ctx.labels(ctx.resolver.audience(agent))
            yield Effect(agent.node["model"].key_span, what, "Set it under `tool_extras.cursor`", contexts, "warn")


_EFFECTS: dict[Quirk, Callable[[RuleContext], Iterator[Effect]]] = {
    Quirk.NO_REPLACEMENT: _replacements,
    Quirk.CLASH_ABORTS: _clashes,
    Quirk.LAST_SKILL_WINS: _repeated_skills,
    Quirk.ASCII_AGENT_NAMESPACES: _agent_namespaces,
    Quirk.NO_FOLDER_FORMS: _folder_forms,
    Quirk.INVALID_ROLES_IGNORED: _invalid_roles,
    Quirk.INVALID_LIST_REMOVES: _invalid_lists,
    Quirk.UNKNOWN_KEYS_IGNORED: _mistyped_limits,
    Quirk.NO_RESERVED_ENV: _reserved_env,
    Quirk.NO_ALIASES: _aliases,
    Quirk.NO_CURSOR_MODEL: _cursor_models,
}


@check(OLDER_TEAMAI_DIFFERS)
def quirks(ctx: RuleContext) -> Iterator[Finding]:
    if (oldest := ctx.settings.oldest_teamai) is None:
        return
    for quirk, effects in _EFFECTS.items():
        if release := release_with(quirk, oldest):
            for span, what, help, contexts, level in effects(ctx):
                message = f"teamai {version_text(release)} {what}"
                advice = f"{help}, or have every member upgrade."
                yield OLDER_TEAMAI_DIFFERS.at(span, message, advice, level=level, contexts=contexts)
