"""Hooks that never fire, or whose command is not the one that their author meant."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note
from teamlint.rules.entry_places import readers, span_of
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.entries import LIST_FILES
from teamlint.wording import listed, near_miss, quote, suggestion

UNKNOWN_EVENT = Rule("unknown-hook-event", "warn", "format", "A hook's event is not a known one.")
BROKEN_QUOTING = Rule("broken-quoting", "fail", "format", "The shell reads a hook's quotes otherwise than meant.")
HOOK_NOT_ALLOWED = Rule("hook-not-allowed", "fail", "format", "`requireTeamScripts` drops a hook.")

_COMMON_EVENTS = ("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_EVENTS = (
    *_COMMON_EVENTS,
    *("PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied", "Notification", "Setup"),
    *("StopFailure", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "UserPromptExpansion"),
    *("TeammateIdle", "TaskCreated", "TaskCompleted", "ConfigChange", "CwdChanged", "FileChanged"),
    *("WorktreeCreate", "WorktreeRemove", "InstructionsLoaded", "Elicitation", "ElicitationResult"),
)
_TEAM_SCRIPTS = ".teamai/team-scripts/"
_MISQUOTES = {
    "unclosed": "this quote is never closed, so the shell refuses the command",
    "split": "the inner quotes end the outer ones, so the shell splits this code and runs only its start",
    "stripped": "the inner quotes end the outer ones, so the shell removes them from this text",
}


@check(UNKNOWN_EVENT)
def events(lint: Lint) -> Iterator[Finding]:
    for hook in lint.team.entries[kinds.HOOK].written:
        event = hook.node["event"]
        if not event.string or event.text in _EVENTS:
            continue
        # Tools keep gaining events, so only a near miss is surely wrong.
        is_typo = near_miss(event.text, _EVENTS) is not None
        verdict = "an event, so the hook never fires" if is_typo else "a known event, so the hook may never fire"
        yield UNKNOWN_EVENT.at(
            event.span,
            f"{quote(event.text)} is not {verdict}",
            suggestion(event.text, _EVENTS, f"Use Claude Code's name for it, such as {listed(_COMMON_EVENTS, 'or')}."),
            level="warn" if is_typo else "info",
            contexts=readers(lint, hook),
        )


@check(BROKEN_QUOTING)
def quoting(lint: Lint) -> Iterator[Finding]:
    for hook in lint.team.entries[kinds.HOOK].written:
        from teamlint.rules.quoting import find_misquote

        command = hook.node["command"]
        if found := find_misquote(command.string or ""):
            is_open = found.effect == "unclosed"
            help = "Use the other kind of quote inside, or move the command into a script."
            yield BROKEN_QUOTING.at(
                span_of(lint, command, command.text[found.start : found.end]),
                _MISQUOTES[found.effect],
                "Close it, or escape it with `\\`." if is_open else help,
                level="fail" if is_open else "warn",
                contexts=readers(lint, hook),
            )


@check(HOOK_NOT_ALLOWED)
def team_scripts(lint: Lint) -> Iterator[Finding]:
    settings = lint.team.settings
    if not settings or (required := settings.root["sharing"]["hooks"]["requireTeamScripts"]).data is not True:
        return
    own_folder = LIST_FILES[kinds.HOOK].folder_variable or ""
    for hook in lint.team.entries[kinds.HOOK].written:
        command = hook.node["command"]
        if command.string and _TEAM_SCRIPTS not in command.text and own_folder not in command.text:
            home = f"{own_folder}/" if hook.folder else f"~/{_TEAM_SCRIPTS}"
            yield HOOK_NOT_ALLOWED.at(
                command.span,
                f"the hook {quote(hook.name)} runs no team script, so `requireTeamScripts` drops it",
                f"Run a script under {quote(home)}.",
                contexts=readers(lint, hook),
                related=[Note(required.key_span, "required here")],
            )
