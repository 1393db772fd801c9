"""Settings that teamai accepts, and that do not have the effect they seem to have."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding
from teamlint.rules.context import RuleContext
from teamlint.rules.files import UNKNOWN_TOOL, reported
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.tools import TOOLS, Tool
from teamlint.wording import joined, listed, near_miss, quote

INVALID_SESSION_POLICY = Rule("invalid-session-policy", "fail", "sessions", "`sessions.publish` is unusable.")
MISPLACED_SETTING = Rule("misplaced-setting", "warn", "structure scorers", "A setting stands where nothing reads it.")
TOOL_PATH_OMITTED = Rule("tool-path-omitted", "warn", "structure", "A `toolPaths` entry turns a delivery off.")

# The tools that are known to have these paths by default.
_CLAUDES = ("claude", "claude-internal", "tclaude")
_WITH_RULES = (*_CLAUDES, "cursor", "copilot", "codebuddy", "qoder", "kiro")
_WITH_HOOKS = (*_CLAUDES, "codex", "codex-internal", "tcodex", "cursor", "copilot", "codebuddy", "workbuddy", "qoder")


@check(INVALID_SESSION_POLICY)
def session_policies(ctx: RuleContext) -> Iterator[Finding]:
    _note_unconfirmed(ctx)
    for fault in ctx.team.session_faults:
        yield reported(fault._replace(message=f"{fault.message}, so teamai ignores it"), INVALID_SESSION_POLICY)


@check(MISPLACED_SETTING)
def misplaced_settings(ctx: RuleContext) -> Iterator[Finding]:
    if scoring := _settings(ctx)["scoring"]:
        message = "teamai does not read `scoring` from this file"
        yield MISPLACED_SETTING.at(
            scoring.key_span, message, "Move its keys to `scorers/scoring.yaml`.", check="scorers"
        )
    for namespace, file in ctx.team.entries[kinds.HOOK].files.items():
        if namespace and (builtin := file.root["builtin"]):
            message = "`builtin` applies to the whole team, so teamai ignores it in a namespace"
            yield MISPLACED_SETTING.at(builtin.key_span, message, "Move it to `hooks/hooks.yaml`.")


@check(UNKNOWN_TOOL, TOOL_PATH_OMITTED)
def tool_paths(ctx: RuleContext) -> Iterator[Finding]:
    overrides = _settings(ctx)["toolPaths"]
    for id, paths in overrides.entries.items():
        # Any id is accepted, since this is how a team adds a tool of its own.
        if id not in ctx.team.tools and (meant := near_miss(id, ctx.team.tools)) and meant not in overrides:
            message = f"{quote(id)} is not a tool that teamai knows, so {quote(meant)} keeps its default paths"
            yield UNKNOWN_TOOL.at(paths.key_span, message, f"Did you mean {quote(meant)}?", level="warn")
        is_used = id in (ctx.settings.tools or TOOLS) and id in TOOLS
        if is_used and paths.type == "mapping" and (omitted := dict(_omitted(ctx, TOOLS[id], paths))):
            yield TOOL_PATH_OMITTED.at(
                paths.key_span,
                f"this entry replaces all default paths, so {quote(id)} gets none of the team's "
                + joined(omitted.values(), "or"),
                f"Add {listed(omitted)}, or remove the entry to use the defaults.",
            )
    if ("trae" in overrides) != ("trae-cn" in overrides):
        ctx.could_not_check("whether `trae` and `trae-cn` agree on their MCP files, since one keeps its defaults")


def _omitted(ctx: RuleContext, tool: Tool, paths: Node) -> Iterator[tuple[str, str]]:
    """The key and the name of each type that the team has, and for which the entry gives no path."""
    deliveries = (
        (kinds.SKILL, True, ("skills",)),
        (kinds.RULE, tool.id in _WITH_RULES, ("rules",)),
        (kinds.AGENT, any(agent.reaches(tool) for agent in ctx.team.agents), ("agents",)),
        (kinds.HOOK, tool.id in _WITH_HOOKS, ("hooks", "settings") if tool.id == "copilot" else ("settings", "hooks")),
        (kinds.SERVER, bool(tool.mcp_transports), ("mcp", "mcpProject")),
    )
    for kind, by_default, keys in deliveries:
        # A mistyped key has its own finding.
        is_set = any(key in paths or key in paths["userScope"] or near_miss(key, paths.entries) for key in keys)
        limits = (MISSING if kind is kinds.AGENT else item.node["tools"] for item in ctx.team.items[kind])
        if by_default and not is_set and any(named.type != "list" or tool.id in named.data for named in limits):
            yield keys[0], f"{kind.noun}s"


def _note_unconfirmed(ctx: RuleContext) -> None:
    root = _settings(ctx)
    nodes = {"packages": root["packages"], "workflows": root["workflows"]}
    nodes["sharing.autoCompact"] = root["sharing"]["autoCompact"]
    if keys := [key for key, node in nodes.items() if node]:
        ctx.could_not_check(f"the shape of {listed(keys)} in teamai.yaml, which is unconfirmed")
    opened = ctx.team.documents.opened
    if any(file.role == "tool" and path.count("/") > 1 + path.endswith("/TOOL.yaml") for path, file in opened.items()):
        ctx.could_not_check("which members get the tool instances in namespaces")


def _settings(ctx: RuleContext) -> Node:
    return ctx.team.settings.root if ctx.team.settings else MISSING
