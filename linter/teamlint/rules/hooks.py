"""Hooks that never fire, or whose command is not the one that their author meant."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.rules.context import RuleContext, entry_tools, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.syntax.shell import Part, Unclosed, Unsure, Word, split_words
from teamlint.team.entries import LIST_FILES
from teamlint.wording import listed, near_miss, quote, suggestion

UNKNOWN_EVENT = Rule("unknown-hook-event", "warn", "format", "A hook's event is not a known one.")
UNSUPPORTED_EVENT = Rule("unsupported-hook-event", "warn", "format", "A tool does not get hooks of this event.")
BROKEN_QUOTING = Rule("broken-quoting", "fail", "format", "The shell reads a hook's quotes otherwise than meant.")
HOOK_NOT_ALLOWED = Rule("hook-not-allowed", "fail", "format", "`requireTeamScripts` drops a hook.", refuses=True)

_COMMON_EVENTS = ("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_EVENTS = (
    *_COMMON_EVENTS,
    *("PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied", "Notification", "Setup"),
    *("StopFailure", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "UserPromptExpansion"),
    *("TeammateIdle", "TaskCreated", "TaskCompleted", "ConfigChange", "CwdChanged", "FileChanged"),
    *("WorktreeCreate", "WorktreeRemove", "InstructionsLoaded", "Elicitation", "ElicitationResult"),
    *("Interrupt", "PreModelSwitch", "PostModelSwitch", "DirectoryAdded", "MessageDisplay", "PreSkillShellCommand"),
)
_TEAM_SCRIPTS = ".teamai/team-scripts/"
_MISQUOTES = {
    "unclosed": "this quote is never closed, so the shell refuses the command",
    "split": "the inner quotes end the outer ones, so the shell splits this code and runs only its start",
    "stripped": "the inner quotes end the outer ones, so the shell removes them from this text",
}


@check(UNKNOWN_EVENT)
def events(ctx: RuleContext) -> Iterator[Finding]:
    for hook in ctx.team.entries[kinds.HOOK].written:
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
            contexts=readers(ctx, hook),
        )


@check(UNSUPPORTED_EVENT)
def tools_without_event(ctx: RuleContext) -> Iterator[Finding]:
    """Only for tools that the hook or the config names: nearly every team has a hook that some tool lacks."""
    for hook in ctx.team.items[kinds.HOOK]:
        event, named = hook.node["event"], hook.node["tools"]
        tools = entry_tools(ctx, hook)
        lacking = [
            tool.id for tool in tools if event.text in _EVENTS and event.text not in (tool.hook_events or _EVENTS)
        ]
        if lacking:
            yield UNSUPPORTED_EVENT.at(
                event.span,
                f"teamai 0.25.0 writes no {quote(event.text)} hook for {listed(lacking, 'or')}, so none fires there",
                "Use another event, or list only the other tools under `tools`.",
                level="warn" if named else "info",
                contexts=readers(ctx, hook),
            )


@check(BROKEN_QUOTING)
def quoting(ctx: RuleContext) -> Iterator[Finding]:
    for hook in ctx.team.entries[kinds.HOOK].written:
        command = hook.node["command"]
        if found := find_misquote(command.string or ""):
            is_open = found.effect == "unclosed"
            help = "Use the other kind of quote inside, or move the command into a script."
            yield BROKEN_QUOTING.at(
                span_of(ctx, command, command.text[found.start : found.end]),
                _MISQUOTES[found.effect],
                "Close it, or escape it with `\\`." if is_open else help,
                level="fail" if is_open else "warn",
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
        if command.string and _TEAM_SCRIPTS not in command.text and own_folder not in command.text:
            home = f"{own_folder}/" if hook.folder else f"~/{_TEAM_SCRIPTS}"
            yield HOOK_NOT_ALLOWED.at(
                command.span,
                f"the hook {quote(hook.name)} runs no team script, so `requireTeamScripts` drops it",
                f"Run a script under {quote(home)}.",
                contexts=readers(ctx, hook),
                related=[Note(required.key_span, "required here")],
            )


_WORDING = {
    "json": (
        "this JSON is not in quotes, so the shell removes the quotes inside it",
        "Put the whole JSON in single quotes.",
    ),
    "curly": (
        "curly quotes quote nothing, so the shell splits this text at its spaces and passes them on",
        "Use straight quotes.",
    ),
}


@check(BROKEN_QUOTING)
def missing_quotes(ctx: RuleContext) -> Iterator[Finding]:
    for hook in ctx.team.entries[kinds.HOOK].written:
        command = hook.node["command"]
        if found := find_unquoted(command.string or ""):
            span = span_of(ctx, command, command.text[found.start : found.end])
            yield BROKEN_QUOTING.at(span, *_WORDING[found.what], level="warn", contexts=readers(ctx, hook))


_QUOTES = ("'", '"')
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
# The options after which each program takes its code as one argument.
_CODE_OPTIONS = {
    **dict.fromkeys(_SHELLS, r"-[a-z]{0,6}c[a-z]{0,6}"),
    "python": "-c",
    "node": "-e|-p|--eval|--print",
    **dict.fromkeys(("ruby", "perl", "osascript"), "-e"),
}
_CURLY = {"“": "”", "‘": "’", "”": "”"}
_PRINTERS = ("echo", "printf", "say")
_WINDOWS = r"(?i)\b(?:powershell|pwsh|cmd(?:\.exe)? /[a-z])|\b[a-z]:\\|%[a-z_]+%\\"


class Misquote(NamedTuple):
    effect: Literal["unclosed", "split", "stripped"]
    start: int
    end: int


class Unquoted(NamedTuple):
    what: Literal["json", "curly"]
    start: int
    end: int


def find_unquoted(command: str) -> Unquoted | None:
    """Bare JSON, or text in curly quotes. Not where nested quotes are the cause."""
    if not any(clue in command for clue in ("{", *_CURLY)) or re.search(_WINDOWS, command) or find_misquote(command):
        return None
    try:
        words = split_words(command)
    except (Unclosed, Unsure):
        return None
    program = ""
    for word in words:
        start, end = word[0].start, word[-1].end
        text = command[start:end]
        program = "" if word[0].kind == "operator" else program or text.rpartition("/")[2]
        # jq reads its keys as well without quotes.
        if program not in ("jq", "yq") and re.match(r"""(?:[\w-]++=|-\w)?\[?\{"[^"]*+":""", text):
            return Unquoted("json", start, max(end, command.find("}", end - 1) + 1))
        if program not in _PRINTERS and (opener := re.match(r"(?:[\w-]++=)?([“”‘])", text)):
            closer = command.find(_CURLY[opener[1]], start + opener.end())
            return Unquoted("curly", start + opener.start(1), closer + 1 or end)
    return None


def find_misquote(command: str) -> Misquote | None:
    if not any(quote in command for quote in _QUOTES) or re.search(_WINDOWS, command):
        return None
    try:
        words = split_words(command)
    except Unclosed as error:
        return Misquote("unclosed", error.at, len(command.rstrip()))
    except Unsure:
        return None
    return next(_misquotes(command, words), None)


def _misquotes(command: str, words: list[Word]) -> Iterator[Misquote]:
    program = option = ""
    for index, word in enumerate(words):
        text, first = command[word[0].start : word[-1].end], word[0]
        is_code = bool(program) and re.fullmatch(_CODE_OPTIONS[program], option) is not None
        is_json = first.kind == '"' and text.lstrip('"[ ').startswith("{") and command[first.end - 2] in "{ "
        if first.kind in _QUOTES and (is_code or is_json):
            if is_code and (closer := _stray_closer(command, words, index)):
                yield Misquote("split", first.start, closer.end)
            elif is_code and word[-1].kind == "bare" and command.startswith("(", word[-1].end):
                yield Misquote("split", first.start, max(command.rfind(first.kind), word[-1].end) + 1)
            elif _loses_quotes(command, word, in_shell=is_code and program in _SHELLS) or _exposes(command, word):
                yield Misquote("stripped", first.start, word[-1].end)
        name = text.rpartition("/")[2].rstrip("0123456789.")
        if name in _CODE_OPTIONS:
            program = name
        elif is_code or not text.startswith("-"):
            program = ""
        option = text


def _stray_closer(command: str, words: list[Word], index: int) -> Part | None:
    """The quotation in a later word that the author took for the rest of the code."""
    code = words[index]
    quote = code[0].kind
    later = ((words[at], part) for at in range(index + 1, len(words)) for part in words[at] if part.kind == quote)
    word, part = next(later, (code, None))
    if part is None:
        return None
    inside = command[part.start + 1 : part.end - 1]
    if code[-1].kind == quote:
        # As in `sh -c 'cut -d' ' -f1'`. No real argument after the code starts with a blank.
        return part if part is words[index + 1][0] and inside.startswith(" ") else None
    # A quote that opens something starts its word, follows an `=`, or gives an option a separator.
    lead = command[word[0].start : part.start]
    opens = not lead or lead.endswith("=") or (lead.startswith("-") and len(inside) in (1, 2))
    closes = not opens and inside[:1] in " );|&,]}"
    return part if closes and code[-1].kind in ("bare", "special") else None


def _loses_quotes(command: str, word: Word, *, in_shell: bool) -> bool:
    """Whether plain text stands between two quotations, where the quotes around it mattered."""
    quote = word[0].kind
    other = "'" if quote == '"' else '"'
    inner_quotes = 0
    for (before, middle), (_, after) in pairwise(pairwise(word)):
        if before.kind == quote:
            inner_quotes += command.count(other, before.start, before.end)
            # An inner shell would have dropped the quotes too, unless they stood inside its own.
            if middle.kind == "bare" and after.kind == quote and (inner_quotes % 2 or not in_shell):
                return True
    return False


def _exposes(command: str, word: Word) -> bool:
    """Whether JSON, a program or a glob stands between two quotations, where the shell rewrites it."""
    quotations = [index for index, part in enumerate(word) if part.kind == word[0].kind]
    for before, after in pairwise(quotations):
        between = word[before + 1 : after]
        # A variable or an escaped quote that is spliced in on purpose comes first.
        if between and between[0].kind == "bare":
            bare = "".join(command[part.start : part.end] for part in between if part.kind == "bare")
            if "*" in bare or (len(between) > 1 and ("{" in bare or "[" in bare)):
                return True
    return False
