"""Keys, values and tool names that teamai passes on unchecked, and that the AI tool does not take."""

import re
from collections.abc import Collection, Iterable, Iterator

from teamlint.findings import Finding, Level, Span
from teamlint.rules.agents import _tools
from teamlint.rules.context import RuleContext
from teamlint.rules.layout import is_readme
from teamlint.rules.rule import Rule, check
from teamlint.rules.spelling import slip, tool_slip
from teamlint.syntax.nodes import Node
from teamlint.team.agents import Agent, render_fault
from teamlint.team.tools import Tool
from teamlint.team.vendors import Setting, Vendor, vendor_of
from teamlint.wording import did_you_mean, joined, listed, quote, suggestion

SETTING_NEAR_MISS = Rule("tool-setting-near-miss", "warn", "format", "A key for an AI tool is one typo from its own.")
INVALID_SETTING = Rule("invalid-tool-setting", "warn", "format", "An AI tool does not take a value that it is given.")
TOOL_NAME_NEAR_MISS = Rule("tool-name-near-miss", "warn", "format", "An agent lists a tool by a mistyped name.")

# The schema of a Markdown agent has the shapes of these.
_IN_SCHEMA = ("name", "description", "model", "tools")
_TYPE_WORDS = {
    "string": "text",
    "number": "a number",
    "boolean": "`true` or `false`",
    "date": "a date",
    "list": "a list",
    "mapping": "a mapping",
}
_AS_TEXT = {"boolean": r"(?i)true|false|yes|no|on|off|[01]", "number": r"[0-9.]+"}


@check(SETTING_NEAR_MISS, INVALID_SETTING, TOOL_NAME_NEAR_MISS)
def agent_settings(ctx: RuleContext) -> Iterator[Finding]:
    readers = [(tool, vendor) for tool in ctx.team.tools.values() if (vendor := vendor_of(tool))]
    for agent in ctx.team.agents:
        if agent.node and not is_readme(agent):
            found = _in_frontmatter(ctx, agent, readers) if agent.is_markdown else _in_yaml(ctx, agent, readers)
            yield from _one_for_each_place(ctx, found)


@check(INVALID_SETTING)
def efforts(ctx: RuleContext) -> Iterator[Finding]:
    """The efforts of aliases and steps, which teamai hands to a tool under that tool's own key."""
    written = [
        (option["effort"], id)
        for alias in ctx.team.aliases.items
        for id, entry in alias.node.entries.items()
        for option in entry.items or [entry]
    ]
    # A step that names no tool may run on any, and Codex has every level that the others have.
    written += [
        (step.node["model"]["effort"], step.tool or "codex")
        for workflow in ctx.team.workflows
        for step in workflow.steps
    ]
    found: list[Finding] = []
    for effort, id in written:
        tool = ctx.team.tools.get(id)
        if effort.string and tool and tool.effort_field and (vendor := vendor_of(tool)):
            found += _check_word(effort, "effort", vendor.settings[tool.effort_field], vendor)
    yield from _one_for_each_place(ctx, found)


def _one_for_each_place(ctx: RuleContext, findings: Iterable[Finding]) -> Iterable[Finding]:
    """Several tools read one value, and a YAML alias repeats one. A fault of the file itself comes first."""
    kept: dict[tuple[Span, str], Finding] = {}
    for finding in sorted(findings, key=lambda each: each.level == "info"):
        if all(fault.span != finding.span for fault in ctx.team.documents[finding.span.path].faults):
            # The tools of a folded text share its place.
            tool = finding.help.lower() if finding.rule == TOOL_NAME_NEAR_MISS.id else ""
            kept.setdefault((finding.span, tool), finding)
    return kept.values()


def _reading(ctx: RuleContext, agent: Agent, readers: list[tuple[Tool, Vendor]]) -> Iterator[tuple[Tool, Vendor, bool]]:
    """Those of the team's tools that get the agent, each with whether the team names it."""
    chosen, has_targets = ctx.settings.tools, not agent.is_markdown and "targets" in agent.node
    for tool, vendor in readers:
        if (has_targets or not chosen or tool.id in chosen) and agent.reaches(tool):
            yield tool, vendor, has_targets or bool(chosen)


def _in_frontmatter(ctx: RuleContext, agent: Agent, readers: list[tuple[Tool, Vendor]]) -> list[Finding]:
    vendors = {vendor.name: (vendor, is_named) for _, vendor, is_named in _reading(ctx, agent, readers)}
    # One file serves them all, so a value that one of them takes is no slip.
    taken = {
        key
        for vendor, _ in vendors.values()
        for key, node in agent.node.entries.items()
        if key in vendor.settings and node.text in vendor.settings[key].words
    }
    return [
        finding
        for vendor, is_named in vendors.values()
        for finding in _check_file(ctx, agent.node, vendor, is_named=is_named, unchecked={*_IN_SCHEMA, *taken})
    ]


def _in_yaml(ctx: RuleContext, agent: Agent, readers: list[tuple[Tool, Vendor]]) -> Iterator[Finding]:
    if agent.abort:
        return
    if "tools" in agent.node:
        reading = _reading(ctx, agent, readers)
        vendors = {vendor.name: (vendor, named) for tool, vendor, named in reading if not agent.extra(tool, "tools")}
        for vendor, is_named in vendors.values():
            yield from _check_tools(ctx, agent.node["tools"], vendor, is_named=is_named)
    for id, extras in agent.node["tool_extras"].entries.items():
        tool = ctx.team.tools.get(id)
        if tool and tool.takes_agents and not tool.extends and (own := vendor_of(tool)):
            yield from () if render_fault(agent, tool) else _check_file(ctx, extras, own, is_named=True)


def _check_file(
    ctx: RuleContext, keys: Node, vendor: Vendor, *, is_named: bool, unchecked: Collection[str] = ()
) -> Iterator[Finding]:
    # A Markdown agent's schema requires `description`, and names a slip for it.
    known = [key for key in vendor.settings if key != "description" or key not in unchecked]
    yield from _check_keys(keys, known, vendor, is_named=is_named)
    for key, node in keys.entries.items():
        if setting := vendor.settings.get(key):
            if key not in unchecked:
                yield from _check_value(node, key, setting, vendor)
            if setting.lists_tools and node.type != "mapping":
                yield from _check_tools(ctx, node, vendor, is_named=is_named)


def _check_keys(mapping: Node, known: Iterable[str], vendor: Vendor, *, is_named: bool = True) -> Iterator[Finding]:
    for key, node in mapping.entries.items():
        # Beside the key that it resembles, it is something else.
        if (found := slip(key, known)) and found.meant not in mapping:
            yield SETTING_NEAR_MISS.at(
                node.key_span,
                f"{vendor.name} has no key {quote(key)} here, so the setting does not apply",
                did_you_mean(key, found.meant),
                level=found.level(tool_is_named=is_named),
            )


def _check_value(node: Node, key: str, setting: Setting, vendor: Vendor) -> Iterator[Finding]:
    if node.type == "null" or not setting.types:
        return
    if node.type not in setting.types:
        spellings = (_AS_TEXT[type] for type in setting.types if type in _AS_TEXT)
        if vendor.is_strict or not any(re.fullmatch(spelling, node.text) for spelling in spellings):
            yield _wrong_type(node, key, setting, vendor)
        return
    if node.string and setting.words:
        yield from _check_word(node, key, setting, vendor)
    yield from _check_keys(node, setting.keys, vendor)
    for name, value in node.entries.items():
        yield from _check_value(value, name, setting.each, vendor) if setting.each else ()


def _wrong_type(node: Node, key: str, setting: Setting, vendor: Vendor) -> Finding:
    expected = joined((_TYPE_WORDS[type] for type in setting.types), "or")
    # What stands in place of a table may hold a server's variables or headers.
    is_shown = node.text and "mapping" not in setting.types
    written = quote(node.text) if is_shown else _TYPE_WORDS[node.type]
    help = f"Use {listed(setting.words, 'or')}." if setting.words else f"Write {expected}."
    if node.string and setting.types in (("boolean",), ("number",)):
        written = f"the text {written}"
        is_switch = setting.types == ("boolean",)
        help = suggestion(node.text, ("true", "false") * is_switch, f"Write {expected}, without quotes.")
    span = node.span if is_shown else node.key_span
    return INVALID_SETTING.at(span, f"{vendor.name} takes {expected} for {quote(key)}, not {written}", help)


def _check_word(node: Node, key: str, setting: Setting, vendor: Vendor) -> Iterator[Finding]:
    word = node.text.lower() if setting.any_case else node.text
    if word in setting.words or ("number" in setting.types and word.isdecimal()):
        return
    found = slip(word, setting.words)
    if found or setting.others != "allowed":
        level: Level = "warn" if found or setting.others == "refused" else "info"
        known = "a" if level == "warn" else "a known"
        message = f"{quote(node.text)} is not {known} value of {quote(key)} in {vendor.name}"
        help = did_you_mean(word, found.meant) if found else f"Use {listed(setting.words, 'or')}."
        yield INVALID_SETTING.at(node.span, message, help, level=level)


def _check_tools(ctx: RuleContext, tools: Node, vendor: Vendor, *, is_named: bool) -> Iterator[Finding]:
    words = (word.strip() for item in tools.items or [tools] for word in item.text.split(","))
    if not vendor.tools or all(word in vendor.tools for word in words):  # as most are, and placing each name is slow
        return
    effect = "nothing is denied" if tools.key and tools.key.text == "disallowedTools" else "the agent lacks it"
    for written, span in _tools(ctx, tools):
        name = written.partition("(")[0]
        if found := tool_slip(name, vendor.tools, vendor):
            yield TOOL_NAME_NEAR_MISS.at(
                span,
                f"{vendor.name} has no tool {quote(name)}, so {effect}",
                did_you_mean(name, found.meant),
                level=found.level(tool_is_named=is_named),
            )
