"""Shell text that runs whatever a server sends."""

import re
from collections.abc import Iterator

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
