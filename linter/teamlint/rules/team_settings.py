"""Settings in `teamai.yaml` and `tags.yaml` that teamai accepts, and that do not have the effect they seem to have."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Level, Span
from teamlint.releases import LAST_RUN, Quirk, release_of
from teamlint.resolve.tools import PATH_KEYS, has_default_path
from teamlint.rules.context import RuleContext
from teamlint.rules.files import UNKNOWN_KEY, UNKNOWN_TOOL, reported
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.schema import validate
from teamlint.team.documents import withhold_values
from teamlint.team.items import Item
from teamlint.team.layout import survey
from teamlint.team.markdown import full_name, skill_submodules
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.team.settings import folder_as_profile, is_below_home
from teamlint.team.tools import TOOLS, Tool
from teamlint.wording import did_you_mean, joined, listed, near_miss, quote, suggestion

INVALID_SESSION_POLICY = Rule("invalid-session-policy", "fail", "sessions", "`sessions.publish` is unusable.")
MISPLACED_SETTING = Rule("misplaced-setting", "warn", "structure scorers", "A setting stands where nothing reads it.")
INVALID_PACKAGES = Rule("invalid-packages", "fail", "structure", "`packages` has a shape that teamai cannot install.")
UNUSABLE_PATH = Rule("unusable-path", "fail", "structure", "teamai cannot write to a path in `teamai.yaml`.")
TOOL_PATH_OMITTED = Rule("tool-path-omitted", "warn", "structure", "A `toolPaths` entry turns a delivery off.")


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


@check(INVALID_PACKAGES)
def packages(ctx: RuleContext) -> Iterator[Finding]:
    written = _settings(ctx)["packages"]
    if not written or written.type == "null":
        return
    effect = ", so `teamai packages` installs nothing"
    for fault in withhold_values(validate(written, "packages"), (each["registry"] for each in written["npm"].items)):
        if fault.kind == "unknown-key":  # a later teamai may know it
            yield INVALID_PACKAGES.at(fault.span, f"{fault.message}{effect} on 0.25.0", fault.help, level="warn")
        else:
            yield INVALID_PACKAGES.at(fault.span, fault.message + effect, fault.help)
    declared: set[str] = set()
    for name in (each["name"] for each in written["claude"]["marketplaces"].items if each["name"].string):
        if name.text in declared:
            yield INVALID_PACKAGES.at(name.span, f"the marketplace {quote(name.text)} is repeated{effect}", "Keep one.")
        declared.add(name.text)
    for name in (each["name"] for each in written["claude"]["plugins"].items):
        plugin, _, marketplace = (name.string or "").rpartition("@")
        if plugin and marketplace and marketplace not in declared:
            help = suggestion(marketplace, declared, "Add it under `packages.claude.marketplaces`.")
            yield INVALID_PACKAGES.at(name.span, f"there is no marketplace {quote(marketplace)}{effect}", help)


@check(UNKNOWN_TOOL, TOOL_PATH_OMITTED)
def tool_paths(ctx: RuleContext) -> Iterator[Finding]:
    overrides = _settings(ctx)["toolPaths"]
    for id, paths in overrides.entries.items():
        # Any id is accepted, since this is how a team adds a tool of its own.
        if id not in ctx.team.tools and (meant := near_miss(id, ctx.team.tools)) and meant not in overrides:
            message = f"{quote(id)} is not a tool that teamai knows, so {quote(meant)} keeps its default paths"
            yield UNKNOWN_TOOL.at(paths.key_span, message, did_you_mean(id, meant), level="warn")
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


@check(UNUSABLE_PATH)
def unusable_paths(ctx: RuleContext) -> Iterator[Finding]:
    if profile := folder_as_profile(ctx.team.settings):
        message = "this is a folder, so pull aborts as it writes the team's env there, before any agent"
        level: Level = "fail" if ctx.team.items[kinds.VARIABLE] else "warn"
        yield UNUSABLE_PATH.at(profile.span, message, "Name a file, such as `~/.zshrc`.", level=level)
    is_certain = Quirk.TOOL_PATHS_REPLACE_ALL in release_of(ctx.settings.oldest_teamai).quirks
    for id, tool in _settings(ctx)["toolPaths"].entries.items():
        paths = (path for scope in (tool, tool["userScope"]) for path in scope.entries.values() if path.string)
        # One that lies in a person's home has a finding of its own.
        if path := next((each for each in paths if not is_below_home(each.text) and each.text[0] in "~$%"), None):
            yield UNUSABLE_PATH.at(
                path.span,
                f"teamai {LAST_RUN.name} takes this path as it stands, so {quote(id)} gets nothing there",
                "Write it from the home folder, as in `.claude/skills`.",
                level="fail" if is_certain else "warn",
            )


def _omitted(ctx: RuleContext, tool: Tool, paths: Node) -> Iterator[tuple[str, str]]:
    """The key and the name of each type that the team has, and for which the entry gives no path."""
    for kind, keys in PATH_KEYS.items():
        by_default = has_default_path(tool, kind)
        if kind is kinds.AGENT:
            by_default = any(agent.reaches(tool) for agent in ctx.team.agents)
        # A mistyped key has its own finding.
        is_set = any(key in paths or key in paths["userScope"] or near_miss(key, paths.entries) for key in keys)
        limits = (MISSING if kind is kinds.AGENT else item.node["tools"] for item in ctx.team.items[kind])
        if by_default and not is_set and any(named.type != "list" or tool.id in named.data for named in limits):
            yield keys[-1 if tool.id == "copilot" and kind is kinds.HOOK else 0], f"{kind.noun}s"


def _note_unconfirmed(ctx: RuleContext) -> None:
    root = _settings(ctx)
    nodes = {"workflows": root["workflows"], "sharing.autoCompact": root["sharing"]["autoCompact"]}
    if keys := [key for key, node in nodes.items() if node]:
        ctx.could_not_check(f"the shape of {listed(keys)} in teamai.yaml, which is unconfirmed")


def _settings(ctx: RuleContext) -> Node:
    return ctx.team.settings.root if ctx.team.settings else MISSING


INVALID_TAGS = Rule("invalid-tags", "warn", "format", "Part of `tags.yaml` has a shape that teamai ignores.")
UNKNOWN_SKILL = Rule("unknown-skill", "warn", "structure", "A tag or `publicSkills` names a skill that does not exist.")
UNKNOWN_RULE = Rule("unknown-rule", "warn", "structure", "A tag or `enforced` names a rule that does not exist.")


@check(INVALID_TAGS, UNKNOWN_KEY)
def tags_shape(ctx: RuleContext) -> Iterator[Finding]:
    tags = ctx.team.tags
    has_table = "skills" in tags or "rules" in tags
    for fault in validate(tags, "tags") if tags else ():
        if fault.kind == "unknown-key":
            yield UNKNOWN_KEY.at(fault.span, fault.message, fault.help, level=fault.level if has_table else "warn")
        else:
            yield INVALID_TAGS.at(fault.span, f"{fault.message}, so teamai ignores it", fault.help)


@check(UNKNOWN_SKILL)
def skill_names(ctx: RuleContext) -> Iterator[Finding]:
    team = ctx.team
    tagged = team.tags["skills"].entries
    public = (team.settings.root if team.settings else MISSING)["publicSkills"].strings
    if not (tagged or public) or any(found.namespace is None for found in skill_submodules(team.tree)):
        return
    names = {skill.name: skill for skill in team.items[kinds.SKILL]}
    # A folder that falls short of being a skill has its own finding.
    folders = {found.name for found in survey(team.tree, kinds.SKILL.folder, kinds.SKILL.marker)}
    for name, tags in tagged.items():
        if name not in folders:
            yield from _unknown(UNKNOWN_SKILL, name, tags.key_span, names, "these tags select nothing")
    paths = set(map(full_name, team.items[kinds.SKILL]))
    for node in public:
        if node.text not in folders and node.text not in paths:
            yield from _unknown(UNKNOWN_SKILL, node.text, node.span, names, "other teams do not get it")


@check(UNKNOWN_RULE)
def rule_names(ctx: RuleContext) -> Iterator[Finding]:
    team = ctx.team
    names = {full_name(rule): rule for rule in team.items[kinds.RULE]}
    for name, tags in team.tags["rules"].entries.items():
        if name not in names:
            yield from _unknown(UNKNOWN_RULE, name, tags.key_span, names, "these tags select nothing")
    for node in (team.settings.root if team.settings else MISSING)["sharing"]["rules"]["enforced"].strings:
        if node.text not in names and node.text not in ctx.resolver.definitions(kinds.RULE):
            yield from _unknown(UNKNOWN_RULE, node.text, node.span, names, "nothing is enforced")


def _unknown(rule: Rule, name: str, span: Span, known: dict[str, Item], effect: str) -> Iterator[Finding]:
    if name.startswith(BUILT_IN_PREFIX):
        return
    stem = name.removesuffix(".md").rpartition("/")[2]
    meant = next((other for other in known if other.rpartition("/")[2] == stem), None)
    help = did_you_mean(name, meant) if meant else suggestion(name, known, "Correct the name, or remove it.")
    noun = "skill" if rule is UNKNOWN_SKILL else "rule"
    yield rule.at(span, f"there is no {noun} {quote(name)}, so {effect}", help)
