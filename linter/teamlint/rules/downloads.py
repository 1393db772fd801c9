"""Downloads that are run unseen, in skills, hooks, MCP servers, workflow commands and team scripts."""

import posixpath
import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext, Scan, span_of
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.source.tree import File
from teamlint.syntax.markdown import MARKDOWN_ENDINGS
from teamlint.team.layout import files_below
from teamlint.team.scripts import lifecycle_scripts

PIPED_DOWNLOAD = Rule("download-piped-to-shell", "warn", "safety", "A download is handed straight to a shell.")

_WITH_HASH_COMMENTS = (".sh", ".bash", ".zsh", ".py", ".rb", ".ps1")
_MOST_PER_FILE = 100
# What follows a shell that has a script of its own. With `-s` or `-`, the rest would be the download's arguments.
_OWN_SCRIPT = (
    r"(?a)(?:[ \t]++(?:-[a-np-rt-z]*+o \w++|-[a-rt-zA-Z]++|--[\w-]*+)(?=[ \t]))*+[ \t]++"
    r"""(?!["']?(?:/dev/|/proc/|-))(?:["']?\$|[\w.~"'-]*+/|[\w"'-]++\.(?:\w*sh|ps1)\b)"""
)


def _scripts(ctx: RuleContext) -> dict[str, bool]:
    """Every file of a skill and the scripts beside a hook, server or workflow, and the team's own scripts.

    True marks those in which a `#` starts a comment.
    """
    team = ctx.team
    paths = (
        path
        for kind in (kinds.SKILL, kinds.HOOK, kinds.SERVER, kinds.WORKFLOW)
        for item in team.items[kind]
        if item.folder
        for path in files_below(team.tree, item.folder)
        if kind is kinds.SKILL or path != item.path
    )
    scripts = {path: path.endswith(_WITH_HASH_COMMENTS) for path in paths}
    return scripts | dict.fromkeys(_team_scripts(ctx), True)


def _find_downloads(file: File, skips_comments: bool) -> list[Span]:
    text = file.opening if file.has_any("curl", "wget", "iex", "IEX", "-Expression", "-expression") else ""
    return [Span(file.path, *at) for at in _run_downloads(text) if not (skips_comments and _is_comment(text, at[0]))]


_DOWNLOADS = Scan(_find_downloads, _scripts)


_PRINTED = r"""^\s*(?:print|console\.\w+|log(?:ger|ging)?\.\w+)\(f?(["'])(?:(?!\1).)*$"""


@check(PIPED_DOWNLOAD, scans=[_DOWNLOADS])
def downloads(ctx: RuleContext) -> Iterator[Finding]:
    for span in (*_in_files(ctx), *_in_commands(ctx)):
        yield PIPED_DOWNLOAD.at(
            span,
            "this runs whatever the server sends at that moment, on each member's machine",
            "Keep the script in the repo, or download a fixed version and verify its checksum before running it.",
            level="info" if _is_install_line(ctx, span) else "warn",
        )


def _is_install_line(ctx: RuleContext, span: Span) -> bool:
    """Whether prose or a printed message shows how a vendor says to install its tool. Nothing runs it unasked."""
    text = ctx.team.tree.read(span.path).opening
    is_printed = re.search(_PRINTED, text[: span.start][-200:].rpartition("\n")[2])
    if not is_printed and not span.path.lower().endswith((*MARKDOWN_ENDINGS, ".txt")):
        return False
    command = text[span.start : span.end]
    return not re.search(r"http://|://\d+\.\d|\s(?:-[a-zA-Z]*k|--insecure|--no-check-certificate)\b", command)


def _in_files(ctx: RuleContext) -> Iterator[Span]:
    for file, found in ctx.scan(_DOWNLOADS):
        if len(found) > _MOST_PER_FILE:
            ctx.could_not_check(f"{file.path} pipes {len(found):,} downloads into a shell; {_MOST_PER_FILE} are listed")
        yield from found[:_MOST_PER_FILE]


def _team_scripts(ctx: RuleContext) -> dict[str, None]:
    tree = ctx.team.tree
    named = (posixpath.normpath(path.text) for path in lifecycle_scripts(ctx.team).values())
    return dict.fromkeys([*files_below(tree, "team-scripts"), *(p for p in named if tree.entry(p) is Entry.FILE)])


def _run_downloads(text: str) -> Iterator[tuple[int, int]]:
    """Leaves out a download that is only the input of a script."""
    for start, end in piped_downloads(text):
        if not (text.endswith(("sh", "SHELL"), start, end) and re.match(_OWN_SCRIPT, text[end : end + 200])):
            yield start, end


def _is_comment(text: str, offset: int) -> bool:
    return text[max(0, offset - 500) : offset].rpartition("\n")[2].lstrip().startswith(("#", "//"))


def _in_commands(ctx: RuleContext) -> Iterator[Span]:
    team = ctx.team
    commands = [item.node["command"] for kind in (kinds.HOOK, kinds.SERVER) for item in team.items[kind]]
    commands += [argument for server in team.items[kinds.SERVER] for argument in server.node["args"].strings]
    for workflow in team.workflows:
        commands += [workflow.node["setup"]["command"], *(step.node["command"] for step in workflow.steps)]
    for command in commands:
        for start, end in _run_downloads(command.string or ""):
            if not _is_comment(command.text, start):
                yield span_of(ctx, command, command.text[start:end])
                break


_DOWNLOADER = r"(?:curl|wget)(?:\.exe)?(?=[ \t])"
_ARGUMENTS = r"""(?:\\\r?\n|\\.|"[^"\n]*+"|'[^'\n]*+'|\$\([^()\n]*+\)|>&|&(?=\w)|[^|;&)`\n"'\\])*+"""
_COMMAND = f"{_DOWNLOADER}({_ARGUMENTS})"
_GAP = r"(?:\s|\\\r?\n)*+"
_SHELL = r"(?:(?:ba|da|k|z|a)?sh|fish|pwsh|powershell)"
# Stages that hand the script on, more or less unchanged.
_FILTERS = rf"(?:(?:tee|cat|tr|sed|gunzip|zcat|gzip|base64|envsubst|dos2unix)\b[^|;\n`]*+\|{_GAP})*+"
_WRAPPERS = r"(?:(?:\w++=\S*+|(?:\S*/)?(?:sudo|doas|env|exec|command)|-[ug] \S++|-\S++)[ \t]++)*+"
_INTO_SHELL = rf"""\|&?{_GAP}{_FILTERS}{_WRAPPERS}(?:[\w./]*/)?(?:{_SHELL}|iex|\$SHELL)(?![\w./|-][\w/]|[\w|])"""
_OPTIONS = r"(?:[ \t]++-[\w-]++)*+"
_SUBSTITUTING = (
    rf"""(?:(?<![\w.-])(?:{_SHELL}|eval|source|\.){_OPTIONS}[ \t]++(?:<[ \t]++|<<<[ \t]*+)?\\?["']?[$<]\("""
    rf"""|(?<![\w.-])(?:{_SHELL}[ \t]++-\w*c|eval)[ \t]++["']?`)[ \t]*+(?:[\w/]*/)?\Z"""
)
_FETCH = r"(?:iwr|irm|invoke-webrequest|invoke-restmethod)"
_EVALUATE = r"(?:iex|invoke-expression)"
_POWERSHELL = (
    rf"(?i)\b{_FETCH}[ \t][^|\n`]{{1,500}}+\|[ \t]*+{_EVALUATE}\b"
    rf"""|\b{_EVALUATE}[ \t]*+["&{{ $]{{0,6}}\([ \t(]{{0,4}}(?:{_FETCH}\b|new-object\b[^\n]{{1,60}}?downloadstring)"""
)
_WARNING = (
    r"(?i)\b(?:never|avoid|(?:do not|don't) (?:run|use|pipe|do))\b[^.;,]*\Z"
    r"|(?:禁止|不要|切勿|严禁|避免|❌)[^，。；]*\Z"
)
_LOOK_BACK = 80
_LOOK_AHEAD = 300


def piped_downloads(text: str) -> Iterator[tuple[int, int]]:
    """Where a download is piped or substituted into a shell, unless the line warns against just that."""
    for start, end in sorted((*_in_posix_shell(text), *_in_powershell(text))):
        if not re.search(_WARNING, _before(text, start)):
            yield start, end


def _before(text: str, offset: int) -> str:
    return text[max(0, offset - _LOOK_BACK) : offset].rpartition("\n")[2]


def _commands(text: str) -> Iterator[re.Match[str]]:
    """Finding the word first is several times as fast as letting the pattern search."""
    for program in ("curl", "wget"):
        at = text.find(program)
        while at >= 0:
            if command := re.compile(_COMMAND).match(text, at):
                yield command
            at = text.find(program, command.end() if command else at + 1)


def _in_posix_shell(text: str) -> Iterator[tuple[int, int]]:
    for command in _commands(text):
        start, end = command.span()
        ending = text[end : end + 1]
        if ending not in ("|", ")", "`") or re.match(r"[\w.-]", text[start - 1 : start]) or not _prints(command):
            continue
        if ending == "|" and (pipe := re.compile(_INTO_SHELL).match(text, end, end + _LOOK_AHEAD)):
            # With `-c` the shell has its script already, and the download is only that script's input.
            if not re.compile(r"[ \t]++-[a-rt-z]*c\b").match(text, pipe.end(), pipe.end() + _LOOK_BACK):
                yield start, pipe.end()
        elif ("(" in (before := _before(text, start)) or "`" in before) and (
            opener := re.search(_SUBSTITUTING, before)
        ):
            yield start - len(opener[0]), end + (ending != "|")


def _prints(command: re.Match[str]) -> bool:
    """Whether it names an address and writes to standard output. Prose such as `curl | sh` names none."""
    arguments = command[1]
    if not re.search(r"://|\$|\w\.[A-Za-z]|localhost|\d\.\d", arguments):
        return False
    if command[0].startswith("wget"):
        return re.search(r"(?:O|--output-document)[ =]?(?:-|/dev/stdout)(?!\S)", arguments) is not None
    return not re.search(r"\s(?:-[fsSLk#]*+O\b|(?:-[fsSLk#]*+o|--output)\s++(?!-\s|-\Z|/dev/stdout)|>(?!&))", arguments)


def _in_powershell(text: str) -> Iterator[tuple[int, int]]:
    if "iex" in text or "IEX" in text or ("xpression" in text and "invoke-expression" in text.lower()):
        yield from (found.span() for found in re.finditer(_POWERSHELL, text))
