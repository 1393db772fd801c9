"""Hook matchers that are no regular expression to the tool that gets them, or that name nothing it has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Level
from teamlint.rules.context import RuleContext, entry_tools, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.rules.spelling import tool_slip
from teamlint.syntax.nodes import Node
from teamlint.team.items import Item
from teamlint.team.tools import Tool
from teamlint.team.vendors import EVENTS_WITHOUT_PATTERN, TOOL_EVENTS, VENDORS, Vendor, vendor_of
from teamlint.wording import did_you_mean, quote

INVALID_MATCHER = Rule("invalid-hook-matcher", "warn", "format", "A hook's matcher is not a pattern that a tool takes.")
MATCHER_NEAR_MISS = Rule("hook-matcher-near-miss", "warn", "format", "A hook's matcher has a mistyped name.")

# The parser recurses on each alternative, and overflows the stack on some tens of thousands.
_LONGEST_PARSED = 2000
_SURELY_VALID = r"\*|(?:[\w|, ^$-]|\.\*?)*+"
_ONLY_IN_RUST = r"\(\?[imsxuUR-]+\)|(?<=\(\?)(?:[imsxuUR-]+(?=:)|P(?=<))|(?<=[*+?}])(?<!\\.)[*+?]+"
_ONLY_IN_JAVASCRIPT = r"\\[^1-9]|\[(?:\\.|[^\]\\])*+\]|(\(\?<?[=!]|\\[1-9])"
_PERMISSION_RULE = r"(?:\A|\|) *((\w+)\([\w./~-]+[ :/][^()|]*\))(?= *(?:\||\Z))"


class _Matcher(NamedTuple):
    node: Node
    event: str
    tools: list[Tool]
    is_named: bool  # the team says that it uses these tools
    hook: Item | None = None  # None for one of an agent's own


@check(INVALID_MATCHER, MATCHER_NEAR_MISS)
def matchers(ctx: RuleContext) -> Iterator[Finding]:
    seen = set()
    for matcher in _matchers(ctx):
        if matcher.node.string and matcher.event not in EVENTS_WITHOUT_PATTERN and matcher.node.span not in seen:
            seen.add(matcher.node.span)
            for finding in _check(ctx, matcher):
                yield finding._replace(contexts=readers(ctx, matcher.hook)) if matcher.hook else finding


def _matchers(ctx: RuleContext) -> Iterator[_Matcher]:
    tools = ctx.team.tools
    for hook in ctx.team.entries[kinds.HOOK].written:
        event, is_named = hook.node["event"].text, hook.node["tools"].type == "list" or bool(ctx.settings.tools)
        getting = [tool for tool in entry_tools(ctx, hook, VENDORS) if event in (tool.hook_events or [event])]
        yield _Matcher(hook.node["matcher"], event, getting, is_named, hook)
    for agent in ctx.team.agents:
        for id, keys in ({"claude": agent.node} if agent.is_markdown else agent.node["tool_extras"].entries).items():
            # Other tools' own hooks have other shapes, such as Kiro's with a glob.
            if "hooks" in keys and id in tools and (vendor := vendor_of(tools[id])) and vendor.regex:
                for event, groups in keys["hooks"].entries.items():
                    yield from (_Matcher(group["matcher"], event, [tools[id]], True) for group in groups.items)


def _check(ctx: RuleContext, matcher: _Matcher) -> Iterator[Finding]:
    if len(matcher.node.text) > _LONGEST_PARSED:
        ctx.could_not_check(f"a matcher of over {_LONGEST_PARSED:,} characters in {matcher.node.path}")
        return
    vendors = list({vendor.name: vendor for vendor in map(vendor_of, matcher.tools) if vendor}.values())
    invalid = _permission_rule(ctx, matcher, vendors) or _not_a_pattern(matcher, vendors)
    if invalid:
        yield invalid
    if not invalid or invalid.level == "info":
        yield from _near_misses(ctx, matcher, vendors)


def _permission_rule(ctx: RuleContext, matcher: _Matcher, vendors: list[Vendor]) -> Finding | None:
    """`Bash(git push:*)` is a valid expression, which no tool's name matches."""
    for rule in re.finditer(_PERMISSION_RULE, matcher.node.text) if matcher.event in TOOL_EVENTS else ():
        if any(rule[2] in vendor.matched.get(matcher.event, ()) for vendor in vendors):
            return INVALID_MATCHER.at(
                span_of(ctx, matcher.node, rule[1]),
                f"a matcher sees only a tool's name, so the permission rule {quote(rule[1])} matches nothing",
                # No fix: the hook would then fire on every use of the tool.
                f"Did you mean {quote(rule[2])}? The hook's command can look at the arguments.",
            )
    return None


def _not_a_pattern(matcher: _Matcher, vendors: list[Vendor]) -> Finding | None:
    pattern = matcher.node.text
    if not matcher.tools or re.fullmatch(_SURELY_VALID, pattern):
        return None
    errors = {"JavaScript": _javascript_error(pattern), "Rust": _rust_error(pattern)}
    # For a tool whose dialect is unknown, only what neither takes is surely wrong.
    if all(errors.values()):
        message = f"{quote(pattern)} is not a regular expression ({errors['JavaScript']}), so the hook never fires"
        help = "Write names between `|`, as in `Edit|Write`, and `.*` for any text. Put `\\` before a plain bracket."
        return INVALID_MATCHER.at(matcher.node.span, message, help)
    for vendor in vendors:
        if vendor.regex and (error := errors[vendor.regex]):
            # Most hooks are written for Claude Code, and only the team can say that it uses Codex too.
            level: Level = "warn" if matcher.is_named or vendor.regex == "JavaScript" else "info"
            return INVALID_MATCHER.at(
                matcher.node.span,
                f"{quote(pattern)} is not a {vendor.regex} regular expression ({error}), "
                f"so the hook never fires on {vendor.name}",
                "Write names between `|`, as in `Edit|Write`, or give each tool a hook of its own.",
                level=level,
            )
    return None


def _javascript_error(pattern: str) -> str | None:
    import regress

    try:
        regress.Regex(pattern.encode(errors="replace").decode())
    except regress.RegressError as error:
        return str(error).partition(",")[0].lower()
    return None


def _rust_error(pattern: str) -> str | None:
    """Rust's grammar is about JavaScript's, with flags and stacked repeats, and with no look back or ahead."""
    if any(re.findall(_ONLY_IN_JAVASCRIPT, pattern)):
        return "it has no look-around or back-reference"
    return _javascript_error(re.sub(_ONLY_IN_RUST, "", pattern))


def _near_misses(ctx: RuleContext, matcher: _Matcher, vendors: list[Vendor]) -> Iterator[Finding]:
    pattern = matcher.node.text
    # In a plain list each name is compared whole. An expression also matches a part, as `Notebook` does.
    is_list = re.fullmatch(r"[\w|, -]*", pattern) is not None
    is_whole = is_list or (pattern.startswith("^") and pattern.endswith("$"))
    inner = re.sub(r"\A\^?\((?:\?:)?([^()]*)\)\$?\Z", r"\1", pattern)
    if "(" in inner or "[" in inner:
        return
    words = {word.strip(" ^$"): None for word in re.split("[|,]" if is_list else r"\|", inner)}
    for word in filter(re.compile(r"[\w-]+").fullmatch, words):
        for vendor in vendors:
            names = vendor.matched.get(matcher.event, ())
            found = tool_slip(word, names, vendor)
            # Beside the right spelling, another one is there for another tool.
            if not found or (found.is_respelt and found.meant in words):
                continue
            if is_whole or not any(word in name for name in names):
                noun = "tool" if matcher.event in TOOL_EVENTS else f"{quote(matcher.event)} named"
                yield MATCHER_NEAR_MISS.at(
                    span_of(ctx, matcher.node, word),
                    f"{vendor.name} has no {noun} {quote(word)}, so the hook does not fire for it",
                    did_you_mean(word, found.meant),
                    level=found.level(tool_is_named=matcher.is_named),
                )
                break
