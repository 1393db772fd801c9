"""On random teams, `impact`'s shortcuts give what asking the resolver about each member does."""

import random
from itertools import combinations

import pytest

from kit import PROJECTS, ROLES, TEAM, agent, aliases, git, projects, roles, scorer, skill, write
from teamlint import kinds
from teamlint.impact.changes import ItemChange, ModelChange
from teamlint.impact.compare import Impact
from teamlint.resolve.audience import bits
from teamlint.resolve.delivery import Delivery
from teamlint.resolve.member import Member, Members
from teamlint.resolve.resolver import Resolver
from teamlint.source.revisions import open_comparison
from teamlint.team.model import Team
from teamlint.team.tools import TOOLS

KEYS = ("knowledge", "skills", "agents", "scorers", "models", "hooks")


def random_team(dice):
    def holders(ids, least):
        chosen = dice.sample(ids, dice.randint(least, len(ids)))
        return {id: {key: ", ".join(dice.sample("abc", dice.randint(0, 2))) for key in KEYS} for id in chosen}

    files = {ROLES: roles(**holders(["dev", "ops", "qa", "pm"], 3))}
    if declared := holders(["web", "api"], 0):
        files[PROJECTS] = projects(**declared)
    for place in ("", "a/", "b/", "c/"):
        hook = f"id: x, description: d, event: Stop, command: make{dice.choice(['', ', roles: [dev]'])}"
        candidates = {
            f"rules/{place}x.md": "Be brief.\n",
            f"skills/{place}x/SKILL.md": skill("x"),
            f"agents/{place}x.yaml": agent("x", "model: fast"),
            f"scorers/{place}x.md": scorer("model: fast"),
            f"models/{place}aliases.yaml": aliases(fast=f"claude: m{dice.randint(0, 2)}"),
            f"hooks/{place}hooks.yaml": f"hooks: [{{ {hook} }}]\n",
        }
        files |= {path: text for path, text in candidates.items() if dice.random() < 0.5}
    return files


def by_label(members):
    singles = list(bits(members.contexts.everyone.allowed))
    pairs = [first | second for first, second in combinations(bits(members.contexts.combinable), 2)]
    return {frozenset(members.contexts.label(context).split(" + ")): context for context in singles + pairs}


def clashes(members, context, kind, name):
    return any(clash.includes(context) for clash in members.resolver.resolve(kind, name).clashes)


@pytest.mark.parametrize("seed", range(40))
def test_agreement(tmp_path, seed):
    dice = random.Random(seed)
    old, new = random_team(dice), random_team(dice)
    git(write(tmp_path, {"teamai.yaml": TEAM, **old}), "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    write(tmp_path, dict.fromkeys(old) | new)
    with open_comparison(tmp_path, "main", None) as comparison:
        (versions,) = comparison.teams
        base, head = Members(Resolver(Team(versions.base))), Members(Resolver(Team(versions.head)))
        impact = Impact(base, head, versions.touched, ["claude"])
    before = by_label(base)
    for label, context in by_label(head).items():
        now = Delivery(Member(head, context), [TOOLS["claude"]])
        expected = {item for kind in head.team.items for item in Member(head, context).delivered(kind)}
        assert {item for item, *_ in now.received} == expected
        if label in before:
            was = Delivery(Member(base, before[label]), [TOOLS["claude"]])
            (check_single if len(label) == 1 else check_pair)(impact, label, was, now)


def listed(groups, label):
    wanted = (group for group in groups if any(set(each.split(" + ")) == label for each in group.contexts))
    return [change for group in wanted for change in group.changes]


def check_single(impact, label, was, now):
    changes = listed(impact.groups, label)
    unsettled = {kind for kind, _ in was.holds + now.holds}
    paths = {item.path for item, *_ in was.received if item.kind not in unsettled}
    for change in changes:
        if isinstance(change, ItemChange) and change.item.kind not in unsettled:
            if change.action == "withheld":
                paths -= {item.path for item, *_ in was.received if item.kind is change.item.kind}
            paths -= {(change.previous or change.item).path}
            paths |= {change.item.path} if change.action in ("added", "altered") else set()
    assert paths == {item.path for item, *_ in now.received if item.kind not in unsettled}
    old, new = ({row.type: row.cells["claude"].result for row in side.models} for side in (was, now))
    reported = {change.type for change in changes if isinstance(change, ModelChange)}
    assert reported & old.keys() == {type for type in old.keys() & new.keys() if old[type] != new[type]}


def check_pair(impact, label, was, now):
    expected = set()
    for kind in (kinds.SKILL, kinds.AGENT, kinds.HOOK, kinds.ALIAS, kinds.SCORER):
        name = "fast" if kind is kinds.ALIAS else "x"
        for action, side, other in (("clash", now.member, was.member), ("clash-resolved", was.member, now.member)):
            alone = any(clashes(side.members, bit, kind, name) for bit in bits(side.context))
            is_news = not clashes(other.members, other.context, kind, name)
            if clashes(side.members, side.context, kind, name) and is_news and not alone:
                expected.add((action, kind))
    assert {(change.action, change.what) for change in listed(impact.combinations, label)} == expected
