"""Hook commands that the shell reads otherwise than their author meant."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from teamlint import kinds
from teamlint.findings import Finding
from teamlint.rules.context import RuleContext, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.syntax.shell import Part, Unclosed, Unsure, Word, split_words
from teamlint.team.entries import is_always_set
from teamlint.wording import quote

BROKEN_QUOTING = Rule("broken-quoting", "fail", "format", "The shell reads a hook's quotes otherwise than meant.")

_MISQUOTES = {
    "unclosed": "this quote is never closed, so the shell refuses the command",
    "split": "the inner quotes end the outer ones, so the shell splits this code and runs only its start",
    "stripped": "the inner quotes end the outer ones, so the shell removes them from this text",
}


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


@check(BROKEN_QUOTING)
def early_expansions(ctx: RuleContext) -> Iterator[Finding]:
    for hook in ctx.team.entries[kinds.HOOK].written:
        command = hook.node["command"]
        if variable := find_early_expansion(command.string or ""):
            yield BROKEN_QUOTING.at(
                span_of(ctx, command, variable),
                f"the outer shell fills in {quote(variable)} before the inner one runs, so it lacks the inner value",
                "Put the inner command in single quotes, or write `\\$`.",
                level="warn",
                contexts=readers(ctx, hook),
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


def _arguments(command: str, words: list[Word]) -> Iterator[tuple[str | None, Word, int]]:
    """Each word with its index, and the program that takes it as code, if one does."""
    program = option = ""
    for index, word in enumerate(words):
        text = command[word[0].start : word[-1].end]
        is_code = bool(program) and re.fullmatch(_CODE_OPTIONS[program], option) is not None
        yield program if is_code else None, word, index
        name = text.rpartition("/")[2].rstrip("0123456789.")
        if name in _CODE_OPTIONS:
            program = name
        elif is_code or not text.startswith("-"):
            program = ""
        option = text


def _misquotes(command: str, words: list[Word]) -> Iterator[Misquote]:
    for program, word, index in _arguments(command, words):
        text, first = command[word[0].start : word[-1].end], word[0]
        is_json = first.kind == '"' and text.lstrip('"[ ').startswith("{") and command[first.end - 2] in "{ "
        if first.kind in _QUOTES and (program or is_json):
            if program and (closer := _stray_closer(command, words, index)):
                yield Misquote("split", first.start, closer.end)
            elif program and word[-1].kind == "bare" and command.startswith("(", word[-1].end):
                yield Misquote("split", first.start, max(command.rfind(first.kind), word[-1].end) + 1)
            elif _loses_quotes(command, word, in_shell=program in _SHELLS) or _exposes(command, word):
                yield Misquote("stripped", first.start, word[-1].end)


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


_SETS_VARIABLE = r"(?:^|[\s;&|({])(?:(?P<assigned>[A-Za-z_]\w*)=|(?:for|read(?: -\w+)*) (?P<read>[A-Za-z_]\w*))"
_EXPANSION = r"\\.|\$\{?(?P<name>[A-Za-z_]\w*|[1-9?])\}?"


def find_early_expansion(command: str) -> str | None:
    """A variable in a shell's double-quoted code that only that code, or a program in it, gives a value."""
    if "$" not in command or re.search(_WINDOWS, command) or find_misquote(command):
        return None
    try:
        words = split_words(command)
    except (Unclosed, Unsure):
        return None
    for program, word, _ in _arguments(command, words):
        if program not in _SHELLS:
            continue
        outside = command[: word[0].start]
        for part in (part for part in word if part.kind == '"'):
            code = command[part.start + 1 : part.end - 1]
            if variable := _inner_variable(code, {each["assigned"] for each in re.finditer(_SETS_VARIABLE, outside)}):
                return variable
    return None


def _inner_variable(code: str, outer_names: set[str]) -> str | None:
    setters = list(re.finditer(_SETS_VARIABLE, code))
    for use in re.finditer(_EXPANSION, code):
        name, before = use["name"], code[: use.start()]
        if not name or name in outer_names or is_always_set(name):
            continue
        if not name[0].isalpha() and name[0] != "_":
            if before.count("$(") <= before.count(")"):  # the outer shell runs a `$(…)` whole, as it is meant
                return use[0]
        elif any(name in each.groups() and re.search(r"[;&|\n]", before[each.end() :]) for each in setters):
            return use[0]
    return None
