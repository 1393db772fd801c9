"""Hooks that never fire, or never block."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.rules.context import RuleContext, entry_tools, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.team.entries import LIST_FILES
from teamlint.team.scripts import TEAM_SCRIPTS, named_scripts
from teamlint.team.vendors import COMMON_EVENTS, EVENTS
from teamlint.wording import did_you_mean, listed, near_miss, quote, suggestion

UNKNOWN_EVENT = Rule("unknown-hook-event", "warn", "format", "A hook's event is not a known one.")
UNSUPPORTED_EVENT = Rule("unsupported-hook-event", "warn", "format", "A tool does not get hooks of this event.")
HOOK_BLOCKS_NOTHING = Rule("hook-blocks-nothing", "warn", "safety", "A guard exits 1, where only 2 blocks.")
HOOK_NOT_ALLOWED = Rule("hook-not-allowed", "fail", "format", "`requireTeamScripts` drops a hook.", refuses=True)


@check(UNKNOWN_EVENT)
def events(ctx: RuleContext) -> Iterator[Finding]:
    for hook in ctx.team.entries[kinds.HOOK].written:
        event = hook.node["event"]
        if not event.string or event.text in EVENTS:
            continue
        # Tools keep gaining events, so only a near miss is surely wrong.
        is_typo = near_miss(event.text, EVENTS) is not None
        verdict = "an event, so the hook never fires" if is_typo else "a known event, so the hook may never fire"
        advice = f"Use Claude Code's name for it, such as {listed(COMMON_EVENTS, 'or')}."
        # By its letters, `AfterToolUse` is nearest to `PreToolUse`.
        same = event.text.replace("Before", "Pre").replace("After", "Post")
        yield UNKNOWN_EVENT.at(
            event.span,
            f"{quote(event.text)} is not {verdict}",
            did_you_mean(event.text, same) if same in EVENTS else suggestion(event.text, EVENTS, advice),
            level="warn" if is_typo else "info",
            contexts=readers(ctx, hook),
        )


@check(UNSUPPORTED_EVENT)
def tools_without_event(ctx: RuleContext) -> Iterator[Finding]:
    """Only for tools that the hook or the config names: nearly every team has a hook that some tool lacks."""
    for hook in ctx.team.items[kinds.HOOK]:
        event, named = hook.node["event"], hook.node["tools"]
        tools = entry_tools(ctx, hook)
        lacking = [tool.id for tool in tools if event.text in EVENTS and event.text not in (tool.hook_events or EVENTS)]
        if lacking:
            yield UNSUPPORTED_EVENT.at(
                event.span,
                f"teamai 0.25.0 writes no {quote(event.text)} hook for {listed(lacking, 'or')}, so none fires there",
                "Use another event, or list only the other tools under `tools`.",
                level="warn" if named else "info",
                contexts=readers(ctx, hook),
            )


@check(HOOK_NOT_ALLOWED)
def team_scripts(ctx: RuleContext) -> Iterator[Finding]:
    settings = ctx.team.settings
    if not settings or (required := settings.root["sharing"]["hooks"]["requireTeamScripts"]).data is not True:
        return
    own_folder = LIST_FILES[kinds.HOOK].folder_variable or ""
    for hook in ctx.team.entries[kinds.HOOK].written:
        command = hook.node["command"]
        if command.string and TEAM_SCRIPTS not in command.text and own_folder not in command.text:
            home = f"{own_folder}/" if hook.folder else f"~/{TEAM_SCRIPTS}"
            yield HOOK_NOT_ALLOWED.at(
                command.span,
                f"the hook {quote(hook.name)} runs no team script, so `requireTeamScripts` drops it",
                f"Run a script under {quote(home)}.",
                contexts=readers(ctx, hook),
                related=[Note(required.key_span, "required here")],
            )


_BLOCKABLE = ("PreToolUse", "UserPromptSubmit", "PermissionRequest", "Stop", "SubagentStop")
_MEANS_TO_BLOCK = (
    r"(?i)(?<![a-z])(?<!non-)(?<!not )(?<!never )(?<!without )(?<!code )"
    r"(?:block|den(?:y|ie)|refus|reject|prevent|forbid|disallow|not allowed|guard)|(?<!不)(?:禁止|阻止|拦截|拒绝|阻断)"
)
_ONLY_WARNS = (
    r"(?i)(?:not|n't|never|without|non)[ -]block|\bonly warns?\b|\bwarns? only\b|不(?:阻止|拦截|阻断)|仅提[示醒]"
)
_EXITS_1 = r"(?m)^(?![ \t]*(?:#|//)).*?\b(?P<exit>exit[ (]1\b\)?)"
# Any status but 0 and 1 may be 2, and JSON on standard output can block too.
_MAY_BLOCK = r"""\bexit[ (](?![01]\b|\))|SystemExit|exitCode|permissionDecision|["'\\]?(?:decision|continue)["'\\]*:"""


@check(HOOK_BLOCKS_NOTHING)
def guards(ctx: RuleContext) -> Iterator[Finding]:
    for hook in ctx.team.items[kinds.HOOK]:
        command, event = hook.node["command"], hook.node["event"].text
        # Copilot takes any failure for a refusal.
        if event not in _BLOCKABLE or hook.node["tools"].data == ["copilot"]:
            continue
        scripts = {path: ctx.team.tree.read(path).opening for path in named_scripts(ctx.team, hook)}
        code = "\n".join([command.text, *scripts.values()])
        says_so = re.search(_MEANS_TO_BLOCK, f"{hook.name} {hook.node['description'].text} {command.text}")
        on_a_match = event == "PreToolUse" and re.search(r"\bgrep\b[^;]*(?:&&|; *then\b)[^|]*\bexit 1\b", command.text)
        only_warns = re.search(_ONLY_WARNS, hook.node["description"].text)
        if only_warns or not (says_so or on_a_match) or re.search(_MAY_BLOCK, code):
            continue
        exits = [span_of(ctx, command, found["exit"]) for found in re.finditer(_EXITS_1, command.text)]
        exits += [
            Span(path, *found.span("exit")) for path, text in scripts.items() for found in re.finditer(_EXITS_1, text)
        ]
        if exits:
            yield HOOK_BLOCKS_NOTHING.at(
                exits[0],
                f"the hook {quote(hook.name)} exits 1, which tools take for an error and go on; only exit 2 blocks",
                "Exit 2, and print the reason to standard error.",
                contexts=readers(ctx, hook),
            )
