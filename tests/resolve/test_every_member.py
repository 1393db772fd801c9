"""The product never visits every member. Here a brute-force pass does, and the two must agree."""

import re
from collections import Counter
from random import Random

from kit import lint_folder, write
from resolve.oracle import NOBODY, UNASSIGNED, Member, Oracle, members_of
from resolve.random_teams import files_of, random_team
from teamlint import kinds
from teamlint.resolve import member as resolved
from teams import context_of, resolver_of

KINDS = {"models": kinds.ALIAS, "agents": kinds.AGENT, "scorers": kinds.SCORER, "workflows": kinds.WORKFLOW}
RULES = {
    *("alias-unmapped", "alias-partly-mapped", "name-clash", "batch-clash"),
    *("scorer-not-received", "dependency-not-received", "prompt-clash"),
}


def fault_of(found, files):
    """A finding, named as the oracle names it."""
    folder = found.path.partition("/")[0]
    if found.rule == "batch-clash":
        return found.rule, folder, "batch"
    if found.rule == "name-clash":
        return found.rule, folder, re.search("`(.+?)`", found.says)[1]
    step = re.search(r"id: (s\d)", files[found.path].split("\n")[found.json["line"] - 1])
    return found.rule, found.path, f"{step[1]} {found.marked}" if step else found.marked


def compare_findings(team, files, folder):
    outcome = lint_folder(folder, *(["--tools", ",".join(team.tools)] if team.tools else []))
    assert not [found.json for found in outcome.all if found.rule.startswith("invalid-")]
    reported = [found for found in outcome.all if found.rule in RULES]
    by_fault = {fault_of(found, files): found for found in reported}
    oracle = Oracle(team)
    assert len(by_fault) == len(reported), "one cause has two findings"
    assert {fault: (found.level, sorted(found.contexts)) for fault, found in by_fault.items()} == oracle.findings()
    for fault, candidates in oracle.files.items():
        assert by_fault[fault].path in candidates
    return reported


def compare_deliveries(team, folder):
    with resolver_of(folder) as resolver:
        for labels in members_of(team):
            member = Member(team, labels)
            context = context_of(resolver, " + ".join(labels))
            for key, kind in KINDS.items():
                received = {
                    (item.namespace, item.name)
                    for item in resolved.Member(resolved.Members(resolver), context).delivered(kind)
                }
                assert received == member.received(key), (labels, key)
            prompts = {
                (item.namespace, item.name)
                for item in resolved.Member(resolved.Members(resolver), context).delivered(kinds.PROMPT)
            }
            assert {at for at in prompts if at[1] == "ask.md"} == member.received("prompts"), labels


def test_findings_and_deliveries_match_a_visit_to_every_member(tmp_path_factory):
    seen = Counter()
    for seed in (*range(250), 589, 906, 1136):  # few teams have a fault that takes three roles and projects
        team = random_team(Random(seed))
        files = files_of(team)
        folder = write(tmp_path_factory.mktemp(f"team-{seed}-"), files)
        for found in compare_findings(team, files, folder):
            seen.update([found.rule, found.level, *found.contexts, *(label.count("+") + 1 for label in found.contexts)])
        compare_deliveries(team, folder)
    # The teams must be rich enough to reach every rule, level and size of combination.
    assert RULES | {"fail", "warn", "info", *NOBODY, *UNASSIGNED, 1, 2, 3} <= set(seen)
