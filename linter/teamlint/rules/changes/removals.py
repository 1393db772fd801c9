"""Names that a change takes away while members, or other files, still go by them."""

from collections.abc import Iterable, Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span, Transition
from teamlint.kinds import Kind
from teamlint.resolve.audience import Audience
from teamlint.resolve.resolver import Resolver
from teamlint.rules.changes.diff import Diff, change_check
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule
from teamlint.source.roots import SETTINGS_FILE
from teamlint.syntax.nodes import Node
from teamlint.team.items import Item
from teamlint.team.manifests import RoleOrProject
from teamlint.wording import joined, listed, quote

ALIAS_REMOVED = Rule("alias-removed", "fail", "breaking", "A change removes an alias that is still used.")
ROLE_REMOVED = Rule("role-removed", "warn", "breaking", "A change removes or renames a role.")
PROJECT_REMOVED = Rule("project-removed", "warn", "breaking", "A change removes or renames a project.")
RESOURCE_REMOVED = Rule(
    "resource-removed", "warn", "breaking", "A change removes a skill, rule or agent that other files still name."
)

_MOST_NAMED = 4
# An alias without its definition has a rule of its own, and a prompt file counts as part of its workflow.
_LOSABLE = [kind for kind in kinds.KINDS if kind not in (kinds.ALIAS, kinds.PROMPT)]


@change_check(ALIAS_REMOVED)
def aliases(diff: Diff) -> Iterator[Finding]:
    ctx, now = diff.ctx, diff.head.aliases
    removed = diff.before.aliases.names - now.names
    if not removed:
        return
    if now.broken:
        ctx.could_not_check(f"whether the change removes an alias, since {now.broken[0].path} is invalid")
        return
    old = {alias.name: alias for alias in diff.before.aliases.items}
    arrived = [alias for alias in diff.changed(kinds.ALIAS) if alias.name not in old]
    for model, noun, audiences in _models(ctx):
        if (name := model.text) not in removed:
            continue
        heirs = [alias.name for alias in arrived if alias.node.data == old[name].node.data][:1]
        yield ALIAS_REMOVED.at(
            model.span,
            f"the alias {quote(name)} is {f'renamed to {quote(heirs[0])}' if heirs else 'gone'}, "
            f"so {noun} now asks for a model that is literally named {quote(name)}",
            f"Write {quote(heirs[0]) if heirs else 'another alias or a model'} here, or keep the alias.",
            # An alias that stood for a model of its own name leaves a name that some tool knows.
            level="warn" if name in old[name].models else None,
            contexts=ctx.labels(*audiences),
            root_cause=f"removed alias {name}",
            transition=Transition((name,), tuple(heirs)),
        )


def _models(ctx: RuleContext) -> Iterator[tuple[Node, str, Iterable[Audience]]]:
    """Each value that teamai may take for an alias, with what asks for it and for whom."""
    from teamlint.rules.model_places import given_models
    from teamlint.rules.model_uses import ModelUses

    for model, noun, _, uses in ModelUses(ctx).subjects():
        yield model, noun, (use.audience for use, _ in uses)
    yield from ((model, noun, ()) for model, noun, _ in given_models(ctx.team))
    for suite in ctx.team.suites:
        for model in suite.values("model"):
            yield model, f"the benchmark suite {quote(suite.name)}", [ctx.resolver.audience(suite)]


@change_check(ROLE_REMOVED, PROJECT_REMOVED)
def roles_and_projects(diff: Diff) -> Iterator[Finding]:
    manifests = diff.head.manifests
    declared = {holder.label for holder in manifests.holders}
    gone = [holder for holder in diff.before.manifests.holders if holder.label not in declared]
    if not gone:
        return
    if manifests.broken:
        path = manifests.broken[0].path
        diff.ctx.could_not_check(f"whether the change removes a role or project, since {path} is invalid")
        return
    base = diff.base_resolver(*(f"{kind.folder}/" for kind in _LOSABLE))
    gifts = _namespaced_items(base)
    bits = {holder.label: bit for bit, holder in base.contexts.holders.items()}
    known = {holder.label for holder in base.team.manifests.holders}
    arrived = [holder for holder in manifests.holders if holder.label not in known]
    for holder in gone:
        own = [item for item, receivers in gifts if receivers & bits.get(holder.label, 0)]
        yield _removal(diff, holder, _heir(holder, gone, arrived), own)


def _namespaced_items(base: Resolver) -> list[tuple[Item, int]]:
    """Each with the single contexts that get it."""
    items = (item for kind in _LOSABLE for item in base.team.items[kind] if not base.is_shared(item))
    return [(item, base.audience(item).singles) for item in items]


def _heir(holder: RoleOrProject, gone: list[RoleOrProject], arrived: list[RoleOrProject]) -> RoleOrProject | None:
    """The new role or project that lists the same, or that shares a namespace and is the only one to come and go."""

    def lists(each: RoleOrProject) -> set[tuple[str, str]]:
        return {(key, name.text) for key, names in each.namespaces.items() for name in names}

    candidates = [each for each in arrived if each.type == holder.type]
    is_swap = len(candidates) == sum(each.type == holder.type for each in gone) == 1
    alike = (each for each in candidates if lists(each) == lists(holder) or (is_swap and lists(each) & lists(holder)))
    return next(alike, None)


def _removal(diff: Diff, holder: RoleOrProject, heir: RoleOrProject | None, own: list[Item]) -> Finding:
    manifests, is_role = diff.head.manifests, holder.type == "role"
    fate = f"renamed to {quote(heir.id)}" if heir else "gone"
    is_assigned = is_role and bool(manifests.members_file)
    who = "members who are not assigned another" if is_assigned else "members who chose it"
    if is_role and diff.ctx.resolver.contexts.unfiltered and not is_assigned:
        effect = f"{who} get an unfiltered mix of every role's files"
        effect += f", in place of their {_inventory(own)}" if own else ""
    else:
        effect = f"{who} lose {f'its {_inventory(own)}' if own else 'that choice'}"
    remedy = (
        "Assign them their roles in `members.yaml`. On a teamai that does not read it, they must choose again."
        if is_assigned
        else f"Keep {quote(holder.id)} until they have switched, or tell them to choose again."
    )
    file = manifests.roles_file if is_role else manifests.projects_file
    span = file.root[f"{holder.type}s"].key_span if file and f"{holder.type}s" in file.root else Span(SETTINGS_FILE)
    return (ROLE_REMOVED if is_role else PROJECT_REMOVED).at(
        heir.node["id"].span if heir else span,
        f"the {holder.type} {quote(holder.id)} is {fate}, so {effect}",
        remedy,
        contexts=(holder.label,),
        transition=Transition((holder.id,), (heir.id,) if heir else ()),
    )


def _inventory(items: list[Item]) -> str:
    """Their names, by kind."""
    names: dict[Kind, dict[str, None]] = {}
    for item in items:
        names.setdefault(item.kind, {})[item.name] = None
    return joined(f"{kind.noun}{'s' * (len(own) > 1)} ({listed(own, most=_MOST_NAMED)})" for kind, own in names.items())


@change_check(RESOURCE_REMOVED)
def resources(diff: Diff) -> Iterator[Finding]:
    gone = [item for kind in (kinds.SKILL, kinds.RULE, kinds.AGENT) for item in diff.gone(kind)]
    if not gone:
        return
    from teamlint.references.mentions import mentions

    ctx = diff.ctx
    missed = {item: who for item in gone if (who := _left_without(diff, item))}
    for item, owner, span in mentions(diff.head, list(missed)):
        who = missed[item]
        if harm := ctx.harm([who & ctx.resolver.audience(owner) if owner else who]):
            is_elsewhere = item.name in ctx.resolver.definitions(item.kind)
            fate = f"is gone from {quote(item.folder or item.path)}" if is_elsewhere else "is gone"
            yield RESOURCE_REMOVED.at(
                span,
                f"the {item.kind.noun} {quote(item.name)} {fate}, but this still names it",
                "Name what takes its place, or remove the mention.",
                contexts=harm.contexts,
                root_cause=f"removed {item.kind.id} {item.name}",
                transition=Transition((item.name,)),
            )


def _left_without(diff: Diff, item: Item) -> Audience:
    """The members who drew from its place, and now get nothing of its name."""
    resolver = diff.ctx.resolver
    everyone = resolver.contexts.everyone
    if item.name not in resolver.definitions(item.kind):
        return everyone
    if item.namespace:
        readers = Audience(everyone.allowed, (resolver.activators(item.kind, item.namespace),))
    else:
        readers = Audience(resolver.contexts.unfiltered) if item.kind.filters_root else everyone
    return readers & resolver.resolve(item.kind, item.name).lacking
