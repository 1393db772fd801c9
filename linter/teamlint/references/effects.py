"""What a drafted rename changes besides the name, whichever rules the config switches off."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from teamlint import kinds
from teamlint.references.index import Index
from teamlint.references.keys import ROUTES, values_at
from teamlint.references.rename import Rename
from teamlint.resolve.audience import Audience, bits
from teamlint.resolve.member import Member, Members
from teamlint.source.draft import moved
from teamlint.source.roots import CONFIG_FILE
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.items import Item
from teamlint.wording import listed, quote


def harms(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    """The reasons to refuse it."""
    for find in (_invalid_files, _lost_references, _other_deliveries, _other_tagged_copies, _other_ignores):
        yield from find(before, after, plan)


def side_effects(before: Index, after: Index, plan: Rename) -> list[str]:
    """Those that may well be meant."""
    return [*_other_matches(before, after, plan), *_forced_files(before.team.tree, plan)]


def _invalid_files(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    for path, old in before.team.documents.opened.items():
        new = after.team.documents.opened.get(moved(path, plan.moves))
        if new and old.is_valid and not new.is_valid:
            fault = next(fault for fault in new.faults if fault.level == "fail")
            yield f"teamai would refuse {quote(new.path)}: {fault.message}. Choose another name."


def _lost_references(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    for item in (each.item for each in before.definitions(plan.kind, plan.old) if each.item):
        if (path := moved(item.path, plan.moves)) not in (
            each.span.path for each in after.definitions(plan.kind, plan.new)
        ):
            yield f"teamai would not read {quote(path)} as the {plan.kind} {quote(plan.new)}. Choose another name."
    for path in dict.fromkeys(each.span.path for each in before.references(plan.kind, plan.old)):
        old = sum(each[:2] == (plan.kind, plan.old) for each in before.uses_in(path))
        if sum(each[:2] == (plan.kind, plan.new) for each in after.uses_in(moved(path, plan.moves))) < old:
            yield f"In {quote(path)}, {quote(plan.new)} would not mean just this {plan.kind}. Choose another name."


def _other_deliveries(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    for kind in kinds.KINDS:
        old = Counter((moved(item.path, plan.moves), who) for item, who in _deliveries(before, kind))
        new = Counter((item.path, who) for item, who in _deliveries(after, kind))
        for path, _ in [*(old - new), *(new - old)]:
            had, has = (
                {label for at, who in each if at == path for label in before.labels(who)} for each in (old, new)
            )
            who = f" for {listed(sorted(had ^ has), most=3)}" if had != has else ""
            yield f"The rename would change who receives {quote(path)}{who}. Choose another name."


def _deliveries(index: Index, kind: kinds.Kind) -> Iterator[tuple[Item, Audience]]:
    """A prompt file does nothing until a step names it."""
    team = index.team
    for item in team.items[kind]:
        if (kind is not kinds.PROMPT or item.name in team.named_prompts) and (who := index.resolver.audience(item)):
            yield item, who


def _other_tagged_copies(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    """Of a skill's copies, a subscriber gets the one whose path sorts first."""
    for old, new in zip(*(sorted(_tagged_copies(*each)) for each in ((before, plan.moves), (after, {}))), strict=False):
        if old != new:
            yield f"The rename would change which subscribers of a tag receive {quote(new[0])}. Choose another name."


def _tagged_copies(index: Index, moves: Mapping[str, str]) -> Iterator[tuple[str, list[bool]]]:
    """Each copy of a tagged skill that has several, with whether a subscriber in each single context gets it."""
    members, contexts = Members(index.resolver), list(bits(index.resolver.contexts.everyone.allowed))
    for name, copies in index.resolver.definitions(kinds.SKILL).items():
        if len(copies) > 1 and (tags := index.team.tags_of(copies[0])):
            chosen = [Member(members, context, tags).status(kinds.SKILL, name).chosen for context in contexts]
            yield from ((moved(copy.path, moves), [copy in each for each in chosen]) for copy in copies)


def _other_ignores(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    """A file that git starts to ignore drops out of the next commit, and one that it stops ignoring gets in."""
    old, new = before.team.tree, after.team.tree
    for path, entry in _moving(old, plan):
        new_path = moved(path, plan.moves)
        if (was := old.is_ignored(path, entry)) != new.is_ignored(new_path, entry):
            verb = "no longer hide" if was else "hide"
            yield f"A `.gitignore` would {verb} {quote(new_path)} from git. Change it first, or choose another name."


def _moving(tree: Tree, plan: Rename) -> Iterator[tuple[str, Entry]]:
    """All that moves on disk, without what lies in an ignored folder."""
    pending = list(plan.moves)
    for path in pending:
        location = tree.on_disk(path) if tree.top else None
        is_folder = location is not None and os.path.isdir(location) and not os.path.islink(location)
        yield path, (entry := Entry.FOLDER if is_folder else Entry.FILE)
        if location and is_folder and not tree.is_ignored(path, entry) and os.access(location, os.R_OK):
            pending += (f"{path}/{name}" for name in sorted(os.listdir(location)))


def _forced_files(tree: Tree, plan: Rename) -> Iterator[str]:
    paths = {path: moved(path, plan.moves) for path in tree.entries}
    if forced := [new for old, new in paths.items() if old != new and tree.is_ignored(old, Entry.FILE)]:
        yield f"Add {listed(forced, most=3)} with `git add -f`: git tracked what a `.gitignore` hides."


def _other_matches(before: Index, after: Index, plan: Rename) -> Iterator[str]:
    """The patterns of the config that do not spell the name out, and so take in other files afterwards."""
    for (_, old), (pattern, new) in zip(_matches(before), _matches(after), strict=False):
        old = {moved(path, plan.moves) for path in old}
        for verb, paths in (("no longer matches", old - new), ("now matches", new - old)):
            if paths:
                yield f"In {quote(CONFIG_FILE)}, {quote(pattern)} {verb} {listed(sorted(paths), most=2)}."


def _matches(index: Index) -> Iterator[tuple[str, set[str]]]:
    if not (config := index.document(CONFIG_FILE)):
        return
    from teamlint.source.patterns import compile_patterns

    for route in (route for route, meaning in ROUTES[config.role].items() if meaning == "pattern"):
        for _, node in values_at(config.root, route.split(".")):
            with suppress(ValueError, re.error):  # a finding says so
                matches = compile_patterns([node.text.removeprefix("!").removeprefix("./")]).match_file
                yield node.text, set(filter(matches, index.team.tree.entries))
