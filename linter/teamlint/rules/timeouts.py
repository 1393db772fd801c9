"""Timeouts in the wrong unit: hooks count seconds, while MCP servers and webhooks count milliseconds."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding
from teamlint.rules.context import RuleContext, readers
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team.settings import webhooks
from teamlint.wording import quote

WRONG_TIMEOUT_UNIT = Rule("wrong-timeout-unit", "warn", "format", "A timeout seems to be written in the wrong unit.")

_SECOND = 1000
_LONGEST_IN_SECONDS = 86_400
# A webhook is sent in passing, so part of a second may be meant.
_SHORTEST_FOR_WEBHOOKS = 200


@check(WRONG_TIMEOUT_UNIT)
def timeouts(ctx: RuleContext) -> Iterator[Finding]:
    team = ctx.team
    for server in team.entries[kinds.SERVER].written:
        timeout = server.node["timeout"]
        if _is_below(timeout, _SECOND) and timeout.data == int(timeout.data):
            yield _meant_as_seconds(timeout, "an MCP server", readers(ctx, server))
    for webhook in webhooks(team.settings.root) if team.settings else ():
        if _is_below(webhook["timeout"], _SHORTEST_FOR_WEBHOOKS):
            yield _meant_as_seconds(webhook["timeout"], "a webhook", ())
    for hook in team.entries[kinds.HOOK].written:
        if _looks_like_milliseconds(hook.node["timeout"]):
            yield _meant_as_milliseconds(hook.node["timeout"], readers(ctx, hook))
    if root_file := team.entries[kinds.HOOK].files.get(None):
        for override in root_file.root["builtin"]["overrides"].entries.values():
            if _looks_like_milliseconds(override["timeout"]):
                yield _meant_as_milliseconds(override["timeout"], ())


def _is_below(timeout: Node, limit: int) -> bool:
    return 0 < (timeout.number or 0) < limit


def _looks_like_milliseconds(timeout: Node) -> bool:
    """Long waits in seconds are round in minutes, such as 1800 and 3600, and seldom a multiple of 500."""
    value = timeout.number or 0
    return value > _LONGEST_IN_SECONDS or (value >= _SECOND and value % 500 == 0)


def _meant_as_seconds(timeout: Node, owner: str, contexts: tuple[str, ...]) -> Finding:
    message = f"{owner}'s `timeout` counts milliseconds, so {quote(timeout.text)} is less than a second"
    help = f"Write {quote(f'{timeout.data * _SECOND:.0f}')} for {timeout.data:g} s."
    return WRONG_TIMEOUT_UNIT.at(timeout.span, message, help, contexts=contexts)


def _meant_as_milliseconds(timeout: Node, contexts: tuple[str, ...]) -> Finding:
    value = int(timeout.data)
    message = f"a hook's `timeout` counts seconds, so a hook that hangs holds its tool for {value // 60:,} minutes"
    help = f"Write {quote(str(-(-value // _SECOND)))} if you meant milliseconds."
    return WRONG_TIMEOUT_UNIT.at(timeout.span, message, help, contexts=contexts)
