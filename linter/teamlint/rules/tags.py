"""Lists that pick skills and rules by name: `tags.yaml`, `publicSkills` and `sharing.rules.enforced`."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import UNKNOWN_KEY
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import MISSING
from teamlint.syntax.schema import validate
from teamlint.team.items import Item
from teamlint.team.layout import survey
from teamlint.team.markdown import full_name, skill_submodules
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.wording import quote, suggestion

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
    help = f"Did you mean {quote(meant)}?" if meant else suggestion(name, known, "Correct the name, or remove it.")
    noun = "skill" if rule is UNKNOWN_SKILL else "rule"
    yield rule.at(span, f"there is no {noun} {quote(name)}, so {effect}", help)
