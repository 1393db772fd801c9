"""A team loaded for the commands that ask what members receive, and report no findings."""

from collections.abc import Iterator

from teamlint.engine.registry import checks_for
from teamlint.engine.run import load
from teamlint.findings import Span
from teamlint.resolve.member import Members
from teamlint.rules.context import RuleContext
from teamlint.rules.settings import Flags
from teamlint.source.tree import Tree


def prepare(tree: Tree, flags: Flags) -> RuleContext:
    """Load a team under its own config."""
    return load(tree, flags, tree)[0]


def members_of(ctx: RuleContext, *other_versions: RuleContext) -> Members:
    """What each member receives. The config has no say: switching a rule off does not make teamai accept anything."""

    def refusals() -> Iterator[Span]:
        for check in checks_for(ctx.team.tree):
            if ids := {rule.id for rule in check.rules if rule.refuses}:
                yield from (each.span for each in check.run(ctx) if each.rule in ids and each.level == "fail")

    # An agent that members have from elsewhere is theirs in every version, whichever config says so.
    own_agents = {name for each in (ctx, *other_versions) for name in each.settings.extra_agents}
    return Members(ctx.resolver, refusals, own_agents)
