"""One name that a member would get twice."""

from collections.abc import Iterator
from itertools import combinations, product

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.resolve.audience import Audience
from teamlint.resolve.contexts import NOBODY_LABEL
from teamlint.resolve.resolver import Resolver, overlaps
from teamlint.rules.context import Harm, RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.team.entries import role_filter
from teamlint.team.items import Item
from teamlint.team.names import fold, how_alike
from teamlint.wording import listed, quote

NAME_CLASH = Rule("name-clash", "fail", "duplicates models", "A member would get two resources of one name.")
NAME_CASE_CLASH = Rule(
    "name-case-clash", "fail", "duplicates", "A member would get two names that differ only in case."
)
SHADOWED_DUPLICATE = Rule("shadowed-duplicate", "warn", "duplicates", "One of two copies of a name reaches nobody.")

_MOST_RELATED = 10
# Each is installed in one flat folder, under its name.
_NAMED_AS_FILES = (kinds.SKILL, kinds.AGENT, kinds.WORKFLOW, kinds.SCORER)


@check(NAME_CLASH)
def name_clashes(ctx: RuleContext) -> Iterator[Finding]:
    for kind in ctx.team.items:
        if kind.clash is None or kind is kinds.PROMPT:  # a prompt clashes only where a step asks for it
            continue
        for name, items in ctx.resolver.definitions(kind).items():
            if len(items) < 2:
                continue
            clashes = ctx.resolver.resolve(kind, name).clashes
            shared = [item for item in items if ctx.resolver.is_shared(item)] if kind.shares_unlisted else []
            if not ctx.team.manifests.exist:  # every folder is then a namespace, for teamai's review too
                shared = [item for item in shared if item.namespace is None]
            harm = ctx.harm(clashes, review_fails=len(shared) > 1)
            if len(shared) > 1 and harm is None:
                shared.sort(key=lambda item: item.namespace is not None)
                yield _finding(shared, "teamai's review refuses it", Harm("fail", ()), shared=True)
            elif harm:
                yield _finding(_involved(ctx, items, clashes), kind.clash, harm, shared=len(shared) > 1)


def _involved(ctx: RuleContext, items: list[Item], clashes: list[Audience]) -> list[Item]:
    """The definitions that take part. Those that clash for a single role or project come last."""
    resolver = ctx.resolver
    singles = holders = 0
    for clash in clashes:
        singles |= clash.singles
        for need in clash.needs:
            holders |= need
    shared = {item for item in items if resolver.is_shared(item)}
    reach = {item: resolver.activators(item.kind, item.namespace) for item in items if item.namespace}
    if len(shared) > 1 and singles & resolver.contexts.combinable:
        reach = {}  # whatever the namespaces hold, the repeat is at the root
    involved = [
        item for item in items if reach.get(item, 0) & (singles | holders) or (item in shared and len(shared) > 1)
    ]
    if len(involved) < 2 or (items[0].kind is kinds.AGENT and singles & resolver.contexts.unfiltered):
        involved = items
    alone = singles & resolver.contexts.combinable
    return sorted(involved, key=lambda item: (bool(reach.get(item, 0) & alone), item.namespace is not None))


def _finding(items: list[Item], effect: str, harm: Harm, *, shared: bool) -> Finding:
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
        if kind is kinds.AGENT and harm.contexts == (NOBODY_LABEL,):
            help = "Rename one. For a member with no role or project, no agent replaces another."
        if shared:
            help = "Rename one, or keep only one. A folder that no role or project lists counts as `scorers/` itself."
    if kind is kinds.SCORER and last.name == "scorer":
        help = "To name each scorer after its folder, call the file `SCORER.md`, spelt exactly so."
    return NAME_CLASH.at(
        last.span,
        f"the {kind.noun} {quote(last.name)} is defined {where}, so {effect}",
        help,
        level=harm.level,
        contexts=harm.contexts,
        related=[Note(item.span, "also defined here") for item in others[:_MOST_RELATED]],
        check="models" if kind is kinds.ALIAS else None,
    )


@check(NAME_CLASH)
def rules_in_both_forms(ctx: RuleContext) -> Iterator[Finding]:
    for items in ctx.resolver.definitions(kinds.RULE).values():
        for folder in (item for item in items if item.folder):
            if file := next((it for it in items if it.namespace == folder.namespace and not it.folder), None):
                yield _finding([file, folder], "teamai's review refuses it", Harm("fail", ()), shared=False)


@check(SHADOWED_DUPLICATE)
def shadowed_duplicates(ctx: RuleContext) -> Iterator[Finding]:
    """With roles or projects, a repeat is either a clash or a way to give them different copies."""
    resolver = ctx.resolver
    if resolver.contexts.holders or not resolver.contexts.known:
        return
    for kind in (kinds.SKILL, kinds.VARIABLE, kinds.HOOK, kinds.SERVER):
        for name, items in resolver.definitions(kind).items():
            rivals = [item for item in items if kind is kinds.SKILL or item.namespace is None]
            if len(rivals) < 2 or all(role_filter(item) is not None for item in rivals):
                continue
            resolution = resolver.resolve(kind, name)
            kept = next((item for item, who in resolution.receivers.items() if who), None)
            if kept is None or resolution.clashes:
                continue
            winner, help = "the last one", "Remove one, or rename it. Once the team has roles, the repeat is a clash."
            if kind is kinds.SKILL:
                winner = f"the one in {quote(f'{kept.folder}/')}"
                help = "Rename one, keep only one, or declare roles or projects that each list one of the folders."
            lost, *others = (item for item in rivals if item is not kept)
            yield SHADOWED_DUPLICATE.at(
                lost.span,
                f"the {kind.noun} {quote(name)} is defined more than once, and members get only {winner}",
                help,
                contexts=ctx.labels(resolution.receivers[kept]),
                related=[
                    Note(kept.span, "members get this one"),
                    *(Note(item.span, "also lost") for item in others[:_MOST_RELATED]),
                ],
            )


@check(NAME_CASE_CLASH)
def case_clashes(ctx: RuleContext) -> Iterator[Finding]:
    for kind in _NAMED_AS_FILES:
        by_fold: dict[str, list[list[Item]]] = {}
        for name, items in ctx.resolver.definitions(kind).items():
            by_fold.setdefault(fold(name), []).append(items)
        for spellings in by_fold.values():
            if len(spellings) > 1:
                yield from _case_clash(ctx, spellings)


def _case_clash(ctx: RuleContext, spellings: list[list[Item]]) -> Iterator[Finding]:
    """`spellings` holds the definitions of each way to write one name."""
    resolver = ctx.resolver
    everyone = resolver.contexts.everyone.allowed
    harm = ctx.harm(overlaps((_reach(resolver, items) for items in spellings), everyone))
    if harm is None:
        return
    (first, *_), *_, (last, *_) = spellings
    yield NAME_CASE_CLASH.at(
        last.span,
        f"the {last.kind.noun}s {quote(last.name)} and {quote(first.name)} {how_alike(last.name, first.name)}, "
        "so on macOS and Windows one overwrites the other",
        "Rename one of them.",
        level="fail" if _review_refuses(resolver, spellings) else "warn",
        contexts=harm.contexts,
        related=[Note(items[0].span, f"{quote(items[0].name)} is defined here") for items in spellings[:-1]],
    )


def _reach(resolver: Resolver, items: list[Item]) -> int:
    """Those to whom any of these definitions is offered."""
    contexts, holders = resolver.contexts, 0
    for item in items:
        if resolver.is_shared(item):
            holders |= contexts.unfiltered if item.kind.filters_root else contexts.everyone.allowed
        elif item.namespace:
            holders |= resolver.activators(item.kind, item.namespace)
    return holders


def _review_refuses(resolver: Resolver, spellings: list[list[Item]]) -> bool:
    """Two shared scorers, or two namespaces that one role or project lists."""
    kind = spellings[0][0].kind
    if kind.shares_unlisted and sum(any(map(resolver.is_shared, items)) for items in spellings) > 1:
        return True
    return any(
        resolver.listers(kind, one.namespace) & resolver.listers(kind, other.namespace)
        for ones, others in combinations(spellings, 2)
        for one, other in product(ones, others)
        if one.namespace and other.namespace and one.namespace != other.namespace
    )
