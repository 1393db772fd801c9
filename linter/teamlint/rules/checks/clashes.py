"""One name that a member would get twice."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Harm, Lint
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.items import Item
from teamlint.wording import listed, quote

NAME_CLASH = Rule("name-clash", "fail", "duplicates models", "A member would get two resources of one name.")


@check(NAME_CLASH)
def name_clashes(lint: Lint) -> Iterator[Finding]:
    for kind in lint.team.items:
        if kind.clash is None or kind is kinds.PROMPT:  # a prompt clashes only where a step asks for it
            continue
        for name, items in lint.resolver.definitions(kind).items():
            if len(items) < 2:
                continue
            clashes = lint.resolver.resolve(kind, name).clashes
            shared = [item for item in items if lint.resolver.is_shared(item)] if kind.shares_unlisted else []
            harm = lint.harm(clashes, review_fails=len(shared) > 1)
            if len(shared) > 1 and (harm is None or harm.level != "fail"):
                yield _finding(shared, "teamai's review refuses it", Harm("fail", ()))
            elif harm:
                yield _finding(_involved(lint, items, clashes), kind.clash, harm)


def _involved(lint: Lint, items: list[Item], clashes: list[Audience]) -> list[Item]:
    """The definitions that take part. Those that clash for a single role or project come last."""
    resolver = lint.resolver
    singles = holders = 0
    for clash in clashes:
        singles |= clash.singles
        for need in clash.needs:
            holders |= need
    shared = [item for item in items if resolver.is_shared(item)]
    reach = {item: resolver.activators(item.kind, item.namespace) for item in items if item.namespace}
    involved = [
        item for item in items if reach.get(item, 0) & (singles | holders) or (item in shared and len(shared) > 1)
    ]
    if len(involved) < 2 or (items[0].kind is kinds.AGENT and singles & resolver.contexts.unfiltered):
        involved = items
    return sorted(involved, key=lambda item: bool(reach.get(item, 0) & singles & resolver.contexts.combinable))


def _finding(items: list[Item], effect: str, harm: Harm) -> Finding:
    *others, last = items
    kind = last.kind
    if all(item.namespace == last.namespace for item in others):
        where, help = "twice in one place", "Remove one, or rename it."
    else:
        places = dict.fromkeys(
            f"{kind.folder}/{item.namespace}/" if item.namespace else f"{kind.folder}/" for item in items
        )
        where = f"in {listed(places, most=4)}"
        help = "Rename one, or move the definition into one namespace that they all list."
        if any(item.namespace is None for item in items):
            help = "Rename one, or keep only one of them."
    return NAME_CLASH.at(
        last.span,
        f"the {kind.noun} {quote(last.name)} is defined {where}, so {effect}",
        help,
        level=harm.level,
        contexts=harm.contexts,
        related=[Note(item.span, "also defined here") for item in others],
        check="models" if kind is kinds.ALIAS else None,
    )
