"""A team loaded for the commands that ask what members receive."""

from collections.abc import Collection, Iterator

from teamlint.engine.causes import merged
from teamlint.engine.placer import Placer
from teamlint.engine.registry import change_checks, checks_for
from teamlint.engine.results import Result
from teamlint.engine.run import load
from teamlint.findings import LEVELS, Span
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


def changes_to_review(old: RuleContext, new: RuleContext, touched: Collection[str]) -> tuple[list[Result], list[str]]:
    """What is breaking, then what is risky, whatever the config or a comment accepts. And what could not be checked."""
    from teamlint.rules.changes.diff import Diff

    if not (touched and old.team.tree.entries and new.team.tree.entries):
        return [], []
    known_gaps = len(new.not_checked)
    new.diffs = [Diff(new, old.team.tree, touched)]
    findings = sorted(
        dict.fromkeys(finding for check in change_checks() for finding in check.run(new)),
        key=lambda each: (each.check, LEVELS.index(each.level), each.span.path, each.span.start or 0),
    )
    return merged(list(map(Placer(new, findings).result, findings))), new.not_checked[known_gaps:]
