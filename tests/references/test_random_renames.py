"""After any rename, each member receives the same as before but for the name, and a lint finds nothing new."""

import json
import os
import re
from collections import Counter
from random import Random

from kit import contents, lint_folder, write
from resolve.random_teams import files_of, random_team
from teamai.random_teams import random_scenario
from teamlint.engine.members import members_of, prepare
from teamlint.engine.rename import plan_rename
from teamlint.errors import CannotRun
from teamlint.references.index import Index
from teamlint.references.model import KINDS
from teamlint.report.members import Writer
from teamlint.report.show import team_data
from teamlint.resolve.audience import bits
from teamlint.resolve.delivery import Delivery
from teamlint.resolve.member import Member
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees

ROUNDS = int(os.environ.get("ROUNDS", "1"))
TOOLS = ["claude", "codex", "cursor"]
# None is a word of any team. They sort first and last, and some are no text to YAML.
NAMES = dict.fromkeys(KINDS, ("aa-fresh", "zz-fresh", "1e3")) | {
    "alias": ("aa-fresh", "zz-fresh"),
    "role": ("aa-fresh", "1e3", "前端, it's"),
    "namespace": ("aa-fresh", "zz-fresh", "1e3", "新名"),
}
# The only causes for which a name that is valid and free may be refused.
FAIR = (
    "and cannot be read|unknown while|to everyone who has none"
    "|subscribers of a tag|who receives `skills/.* for `no role or project`"
)


def received(folder, new, old):
    """What `show` says for every combination of roles and projects, in no order, and with `old` for `new`."""

    def unordered(data):
        if isinstance(data, dict):
            # Of the files that agree on a scoring setting, the first by name is given as its source.
            return {key: unordered(value) for key, value in data.items() if key != "path" or "value" not in data}
        if isinstance(data, list):
            return sorted(map(unordered, data), key=json.dumps)
        return data.replace(new, old) if isinstance(data, str) else data

    with open_trees(Source(folder)) as (tree,):
        lint = prepare(tree, Flags())
        members, contexts, writer = members_of(lint), lint.resolver.contexts, Writer(lint)
        combined = [mask for mask in range(1, contexts.combinable + 1) if not mask & ~contexts.combinable]
        tools = [lint.team.tools[id] for id in TOOLS]
        return [
            unordered(team_data(Delivery(Member(members, context, tags), tools), TOOLS, writer))
            for context in (*bits(contexts.everyone.allowed & ~contexts.combinable), *combined)
            for tags in ((), ("db",))[: 1 + bool(lint.team.tags)]
        ]


def found(folder):
    counts = Counter((each.rule, each.level) for each in lint_folder(folder, "--profile", "strict").all)
    del counts["namespace-without-folder", "info"]  # until it moves, a skill's folder may pass for a namespace's
    return counts


def try_rename(folder, rng):
    """The kind of what was renamed. None if that was refused."""
    files = contents(folder)
    with open_trees(Source(folder)) as (tree,):
        index = Index(prepare(tree, Flags()).resolver)
        kind = rng.choice([kind for kind in KINDS if index.names(kind)])
        old, new = rng.choice(index.names(kind)), rng.choice(NAMES[kind])
        deliveries, findings = received(folder, new, old), found(folder)
        try:
            plan_rename(tree, kind, old, new).draft(tree).save()
        except CannotRun as error:
            if re.search(FAIR, str(error)):
                return None
            raise
    assert contents(folder) != files
    assert received(folder, new, old) == deliveries, (folder, kind, old, new)
    assert not found(folder) - findings, (folder, kind, old, new)
    return kind


def test_any_rename_in_a_random_team_changes_only_the_name(tmp_path):
    renamed = Counter()
    for seed in range(40 * ROUNDS):
        rng = Random(seed)
        teams = (files_of(random_team(rng)), random_scenario(seed, "0.25.0").files)
        renamed.update(try_rename(write(tmp_path / f"{seed}-{at}", files), rng) for at, files in enumerate(teams))
    assert renamed.keys() >= set(KINDS)
    assert renamed[None] < renamed.total() / 4
