"""Whom a hook, server or env variable is for: its `tools`, `roles` and `projects`, and its folder."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext, readers
from teamlint.rules.files import INVALID_HOOKS, INVALID_MCP, UNKNOWN_TOOL
from teamlint.rules.namespaces import UNKNOWN_ROLE
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.schema import load_schema
from teamlint.syntax.schema_messages import expectation
from teamlint.team.entries import LIST_FILES
from teamlint.team.items import Item
from teamlint.team.layout import survey
from teamlint.team.manifests import ROLES_FILE
from teamlint.team.names import BUILT_IN_PREFIX, why_unsafe
from teamlint.team.replacements import SHIPPED_HOOKS
from teamlint.wording import did_you_mean, listed, near_miss, quote, suggestion

PER_ENTRY_SCOPE = Rule("per-entry-scope", "fail", "format", "An entry has `roles` or `projects` of its own.")
EMPTY_TOOL_LIST = Rule("empty-tool-list", "warn", "format", "A hook or server is for no tool.")
SKIPPED_ENTRY_FOLDER = Rule("skipped-entry-folder", "warn", "structure", "A hook or server folder is named `teamai-*`.")

_MOVE_UP = "To change teamai's hook, move it to the top of `hooks/`."


def hooks_and_servers(ctx: RuleContext) -> list[Item]:
    return [*ctx.team.entries[kinds.HOOK].written, *ctx.team.entries[kinds.SERVER].written]


@check(PER_ENTRY_SCOPE)
def scopes(ctx: RuleContext) -> Iterator[Finding]:
    for item in (*ctx.team.entries[kinds.VARIABLE].written, *hooks_and_servers(ctx)):
        kind, file = item.kind, LIST_FILES[item.kind]
        for key in ("roles", "projects"):
            if item.folder or item.node[key].type != "list":
                continue
            is_removed = key in file.removed_keys
            effect = "is deprecated, and lets every member without a role through"
            yield PER_ENTRY_SCOPE.at(
                item.node[key].key_span,
                f"{quote(key)} on an entry "
                + (f"is no longer supported, so teamai drops this {kind.noun}" if is_removed else effect),
                f"Move the entry to {quote(f'{kind.folder}/<namespace>/{kind.list_file}')}, and list that namespace "
                f"under {quote(f'resources.{kind.key}')} in {quote(f'manifest/{key}.yaml')}.",
                level="fail" if is_removed else "info",
                contexts=readers(ctx, item),
            )


@check(UNKNOWN_ROLE)
def filtered_roles(ctx: RuleContext) -> Iterator[Finding]:
    manifests = ctx.team.manifests
    if manifests.roles_file and not manifests.roles_file.is_valid:
        return
    declared = {role.id for role in manifests.roles}
    for item in hooks_and_servers(ctx):
        for role in () if item.folder else item.node["roles"].strings:
            if role.text not in declared:
                message = f"there is no role {quote(role.text)}, so naming it gives this {item.kind.noun} to nobody"
                help = suggestion(role.text, declared, f"Declare it in `{ROLES_FILE}`.")
                yield UNKNOWN_ROLE.at(
                    role.span, message, help, level="warn", check="structure", root_cause=f"role {role.text}"
                )


@check(UNKNOWN_TOOL, EMPTY_TOOL_LIST)
def tool_ids(ctx: RuleContext) -> Iterator[Finding]:
    known = ctx.team.tools
    for item in hooks_and_servers(ctx):
        named, noun = item.node["tools"], item.kind.noun
        if named.type == "list" and not named.items:
            message = f"`tools` is empty, so no tool gets this {noun}"
            help = "Remove `tools` to reach every tool, or list some."
            yield EMPTY_TOOL_LIST.at(named.span, message, help, contexts=readers(ctx, item))
        effect = "" if any(id.text in known for id in named.strings) else f", so no tool gets this {noun}"
        for id in named.strings:
            if id.text not in known:
                advice = f"Use one of {listed(known, 'or', None)}."
                if item.kind is kinds.HOOK and id.text[:1].isupper():
                    advice = "`tools` lists AI tools, such as `claude`. To pick the calls to act on, use `matcher`."
                message = f"{quote(id.text)} is not an AI tool that teamai knows{effect}"
                help = suggestion(id.text, known, advice)
                yield UNKNOWN_TOOL.at(id.span, message, help, level="warn", contexts=readers(ctx, item))


@check(SKIPPED_ENTRY_FOLDER)
def folders(ctx: RuleContext) -> Iterator[Finding]:
    for kind in (kinds.HOOK, kinds.SERVER):
        for path in ctx.team.entries[kind].skipped_folders:
            message = f"names that start with `{BUILT_IN_PREFIX}` are teamai's own, so it skips this {kind.noun}"
            is_misplaced = kind is kinds.HOOK and path.rpartition("/")[2] in SHIPPED_HOOKS
            help = _MOVE_UP if is_misplaced else "Rename the folder."
            yield SKIPPED_ENTRY_FOLDER.at(Span(path), message, help)
    for found in survey(ctx.team.tree, kinds.HOOK.folder, kinds.HOOK.marker):
        if found.entry is Entry.FOLDER and not found.marker and found.namespace and found.name in SHIPPED_HOOKS:
            yield SKIPPED_ENTRY_FOLDER.at(Span(found.path), "teamai ignores this folder in a namespace", _MOVE_UP)
    for name, entry in ctx.team.tree.children(kinds.HOOK.folder).items():
        folder = f"{kinds.HOOK.folder}/{name}"
        is_plain = entry is Entry.FOLDER and kinds.HOOK.marker not in ctx.team.tree.children(folder)
        if is_plain and name not in SHIPPED_HOOKS and (meant := near_miss(name, SHIPPED_HOOKS)):
            message = f"teamai has no hook {quote(name)}, so this folder changes nothing"
            yield SKIPPED_ENTRY_FOLDER.at(Span(folder), message, did_you_mean(name, meant))


@check(INVALID_HOOKS, INVALID_MCP)
def folder_names(ctx: RuleContext) -> Iterator[Finding]:
    for item in hooks_and_servers(ctx):
        if item.folder and not why_unsafe(item.name):  # which is reported as such
            file = LIST_FILES[item.kind]
            name = load_schema(file.role)["properties"][file.list_key]["items"]["properties"][file.name_key]
            if not re.fullmatch(name["pattern"], item.name):
                yield (INVALID_HOOKS if item.kind is kinds.HOOK else INVALID_MCP).at(
                    Span(item.folder),
                    f"the folder's name must be {expectation(name)}, so {item.kind.clash}",
                    "Rename the folder.",
                    contexts=readers(ctx, item),
                )
