"""Whom a hook, server or env variable is for: its `tools`, `roles` and `projects`, and its folder."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext, readers
from teamlint.rules.files import UNKNOWN_TOOL
from teamlint.rules.namespaces import UNKNOWN_ROLE
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.schema import load_schema
from teamlint.team.entries import LIST_FILES
from teamlint.team.items import Item
from teamlint.team.manifests import ROLES_FILE
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.team.replacements import SHIPPED_HOOKS
from teamlint.wording import listed, quote, suggestion

PER_ENTRY_SCOPE = Rule("per-entry-scope", "fail", "format", "An entry has `roles` or `projects` of its own.")
EMPTY_TOOL_LIST = Rule("empty-tool-list", "warn", "format", "A hook or server is for no tool.")
SKIPPED_ENTRY_FOLDER = Rule("skipped-entry-folder", "warn", "structure", "A hook or server folder is named `teamai-*`.")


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
                yield UNKNOWN_ROLE.at(role.span, message, help, level="warn", check="structure")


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
            help = "To change teamai's hook, move it to the top of `hooks/`." if is_misplaced else "Rename the folder."
            yield SKIPPED_ENTRY_FOLDER.at(Span(path), message, help)
    if replaced := [f"hooks/{name}" for name in SHIPPED_HOOKS if ctx.team.tree.children(f"hooks/{name}")]:
        ctx.could_not_check(f"the parameters, texts and file names in {listed(replaced)}")
    for item in hooks_and_servers(ctx):
        if item.folder and not _is_plain_folder(ctx, item, item.folder):
            ctx.could_not_check(f"whether teamai accepts {item.folder}, which holds a link or has an unusual name")


def _is_plain_folder(ctx: RuleContext, item: Item, folder: str) -> bool:
    file = LIST_FILES[item.kind]
    name = load_schema(file.role)["properties"][file.list_key]["items"]["properties"][file.name_key]
    is_plain = all(entry is Entry.FILE for _, entry in ctx.team.tree.below(folder))
    return is_plain and re.fullmatch(name["pattern"], item.name) is not None
