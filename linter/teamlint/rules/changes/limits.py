"""Changes that lift what a team had imposed: an allow-list, the isolation of judges, or an enforced rule."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from teamlint import kinds
from teamlint.findings import Finding, Span, Transition
from teamlint.resolve.audience import Audience, bits
from teamlint.rules.changes.diff import Diff, change_check
from teamlint.rules.rule import Rule
from teamlint.source.roots import SETTINGS_FILE
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.entries import covers_host
from teamlint.team.items import Item
from teamlint.team.markdown import full_name
from teamlint.wording import listed, quote

if TYPE_CHECKING:
    from teamlint.resolve.member import Member

LIMIT_LOOSENED = Rule("limit-loosened", "warn", "risk", "A change loosens an allow-list or the isolation of judges.")
ENFORCED_RULE_REMOVED = Rule("enforced-rule-removed", "warn", "risk", "A change takes an enforced rule away.")

Answer = TypeVar("Answer", bound=Hashable)

_AGREED = "Make sure that the team agreed to drop it."
_MEANT = "Make sure that this is meant: the limit also guards against later changes."
# The value that limits, and what follows without it.
_SWITCHES = {
    ("hooks", "requireTeamScripts"): (True, "hooks may run any command"),
    ("hooks", "autoApply"): (False, "pull installs hooks without asking"),
    ("mcp", "autoApply"): (False, "pull installs MCP servers without asking"),
}


@change_check(LIMIT_LOOSENED)
def allow_lists(diff: Diff) -> Iterator[Finding]:
    old, new = (root["sharing"] for root in diff.settings)

    def finding(keys: tuple[str, str], at: Node, message: str, transition: Transition) -> Finding:
        everyone = diff.ctx.labels(diff.ctx.resolver.contexts.everyone)
        span = at.span if at else _nearest(diff.settings[1], "sharing", *keys)
        return LIMIT_LOOSENED.at(span, message, _MEANT, contexts=everyone, transition=transition)

    for key, noun, covers in (
        ("allowedCommands", "run any command", str.__eq__),
        ("allowedHosts", "use any host", _covers),
    ):
        was, now = ({node.text: node for node in side["mcp"][key].strings} for side in (old, new))
        gained = [name for name in now if not any(covers(each, name) for each in was)]
        sides = (
            Transition(tuple(map(diff.mask, was)), tuple(map(diff.mask, now))) if was and (gained or not now) else None
        )
        if sides and gained:
            yield finding(("mcp", key), now[gained[0]], f"{quote(key)} now also allows {listed(gained, most=4)}", sides)
        elif sides:
            message = f"{quote(key)} is {'empty' if key in new['mcp'] else 'gone'}, so MCP servers may {noun}"
            yield finding(("mcp", key), MISSING, message, sides._replace(after=("anything",)))
    for (section, key), (strict, effect) in _SWITCHES.items():
        if old[section][key].data is strict and new[section][key].data is not strict:
            before, after = (f"{key}: {str(value).lower()}" for value in (strict, not strict))
            message = f"{quote(f'{section}.{key}')} is now {'off' if strict else 'on'}, so {effect}"
            yield finding((section, key), new[section][key], message, Transition((before,), (after,)))


def _covers(pattern: str, entry: str) -> bool:
    return pattern == entry or (pattern.startswith("*.") and covers_host(pattern, entry))


def _nearest(root: Node, *keys: str) -> Span:
    """The last of these keys that is there, or else the file's first, which a comment can stand above."""
    for key in keys:
        if key not in root:
            break
        root = root[key]
    return root.key_span


@change_check(LIMIT_LOOSENED)
def isolation(diff: Diff) -> Iterator[Finding]:
    ctx, head = diff.ctx, diff.head
    loosened = Transition(("verified",), ("best-effort",))
    effect = "so a judge that cannot be confined may read members' work"
    files = [each.document for team in (diff.before, head) for each in team.scorers.settings]
    sets_it = any("isolation" in file.root for file in files)
    if sets_it and (diff.touches("manifest/") or any(file.path in diff.touched for file in files)):
        for (source, was_source), who in _ask(diff, "scorers/", _lost_isolation).items():
            file = head.document(source or was_source)
            span = _nearest(file.root, "isolation") if file and file.root.entries else Span(SETTINGS_FILE)
            message = f"scoring no longer requires `isolation: verified`, {effect}"
            yield LIMIT_LOOSENED.at(span, message, _MEANT, contexts=ctx.labels(who), transition=loosened)
    for old, new in diff.pairs(kinds.SCORER, lambda team, item: team.documents[item.path].body):
        if old and new.node and old.node["isolation"].text == "verified" != new.node["isolation"].text:
            from teamlint.resolve.scoring import scoring_settings

            settings = {bit: scoring_settings(ctx.resolver, bit) for bit in bits(ctx.resolver.audience(new).singles)}
            if unguarded := sum(bit for bit, own in settings.items() if own and own["isolation"].value != "verified"):
                yield LIMIT_LOOSENED.at(
                    _nearest(new.node, "isolation"),
                    f"the scorer {quote(new.name)} no longer requires `isolation: verified`, {effect}",
                    _MEANT,
                    contexts=ctx.labels(Audience(unguarded)),
                    transition=loosened,
                )


@change_check(LIMIT_LOOSENED)
def protected_files(diff: Diff) -> Iterator[Finding]:
    for old, new in diff.pairs(kinds.SCORER):
        was, now = ([glob.text for glob in it.node["check"]["protect"].strings] if it else [] for it in (old, new))
        if new.node and (lost := [glob for glob in was if glob not in now]):
            yield LIMIT_LOOSENED.at(
                _nearest(new.node, "check", "protect"),
                f"the scorer {quote(new.name)} no longer protects {listed(lost, most=4)} from the work that it checks",
                _MEANT,
                contexts=diff.ctx.labels(diff.ctx.resolver.audience(new)),
                transition=Transition(tuple(was), tuple(now)),
            )


def _lost_isolation(before: "Member", after: "Member") -> Iterator[tuple[str | None, str]]:
    """The files that set it, after and before."""
    from teamlint.resolve.delivery import scoring_of

    old, new = (scoring_of(member).settings.get("isolation") for member in (before, after))
    if old and new and old.value == "verified" != new.value:
        yield new.source, old.source or ""


@change_check(ENFORCED_RULE_REMOVED)
def enforced_rules(diff: Diff) -> Iterator[Finding]:
    ctx, settings = diff.ctx, diff.head.settings
    root = settings.root if settings else MISSING
    now, was = _enforced(root), _enforced(diff.settings[0] if SETTINGS_FILE in diff.touched else root)
    entries = (diff.base_tree.entries, diff.head.tree.entries)
    comes_or_goes = (path for path in diff.touched if not all(path in side for side in entries))
    may_differ = diff.touches("manifest/", "rules/.removed") or any(it.startswith("rules/") for it in comes_or_goes)
    yield from _weakened(diff, was.keys() & now.keys())
    if not was or not (may_differ or was.keys() - now.keys()):
        return

    def named(rule: Item, names: Iterable[str]) -> str | None:
        return next((name for name in (full_name(rule), rule.name) if name in names), None)

    def enforced(member: "Member", names: Iterable[str]) -> Iterator[tuple[str, Item]]:
        for short in dict.fromkeys(each for name in names for each in (name, name.partition("/")[2])):
            rules = (
                member.status(kinds.RULE, short).received
                if short in member.members.resolver.definitions(kinds.RULE)
                else ()
            )
            yield from ((name, rule) for rule in rules if (name := named(rule, names)))

    def lost(before: "Member", after: "Member") -> Iterator[str]:
        kept = list(enforced(after, now))
        texts = {_words(diff.head.tree.read(rule.path).opening) for name, rule in kept if name not in was}
        for name, rule in enforced(before, was):
            is_renamed = texts and _words(diff.base_tree.read(rule.path).opening) in texts
            if not is_renamed and all(each.name != rule.name for _, each in kept):
                yield name

    for name, who in _ask(diff, "rules/", lost).items():
        is_listed = name in now
        yield ENFORCED_RULE_REMOVED.at(
            now[name].span if is_listed else _nearest(root, "sharing", "rules", "enforced"),
            f"the enforced rule {quote(name)} no longer arrives"
            if is_listed
            else f"the rule {quote(name)} is no longer enforced",
            _AGREED,
            contexts=ctx.labels(who),
            transition=Transition((name,)),
        )


def _weakened(diff: Diff, names: set[str]) -> Iterator[Finding]:
    """The enforced rules that still arrive, but say nothing, or apply only to some files now."""
    for old, new in diff.pairs(kinds.RULE) if names else ():
        if not old or names.isdisjoint((new.name, full_name(new))):
            continue
        was, now = diff.old_document(old), diff.head.document(new.path)
        if not (was and now):
            continue
        scope = now.root["paths"] or now.root["globs"]
        if was.body.strip() and not now.body.strip():
            span, fate = Span(new.path), "is empty now"
        elif scope.data and not (was.root["paths"].data or was.root["globs"].data):
            span, fate = scope.key_span, "now applies only to some files"
        else:
            continue
        message, who = f"the enforced rule {quote(full_name(new))} {fate}", diff.ctx.resolver.audience(new)
        yield ENFORCED_RULE_REMOVED.at(span, message, _AGREED, contexts=diff.ctx.labels(who), transition=Transition())


def _enforced(settings: Node) -> dict[str, Node]:
    return {node.text: node for node in settings["sharing"]["rules"]["enforced"].strings}


def _words(text: str) -> str:
    return " ".join(text.split())


def _ask(diff: Diff, folder: str, question: Callable[["Member", "Member"], Iterable[Answer]]) -> dict[Answer, Audience]:
    """Each answer about this folder, with the members of both revisions who give it."""
    from teamlint.impact.contexts import Pairing
    from teamlint.resolve.member import Members

    base, head = Members(diff.base_resolver(folder)), Members(diff.ctx.resolver)
    if not (base.contexts.known and head.contexts.known):
        diff.ctx.could_not_check(f"who loses something of {folder} by the change, since a manifest is invalid")
        return {}
    masks: dict[Answer, int] = {}
    for answer, mask in Pairing(base, head).ask_both(question):
        masks[answer] = masks.get(answer, 0) | mask
    return {answer: Audience(mask) for answer, mask in masks.items()}
