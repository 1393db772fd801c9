"""The isolation that a judge needs: the strictest of the team's, the member's and the scorer's."""

from collections.abc import Iterable, Iterator

from teamlint.machine.config import MemberConfig
from teamlint.machine.files import Problem, shown
from teamlint.resolve.scoring import Setting
from teamlint.team.kinds import Item

_STRICTEST_FIRST = ("verified", "best-effort")


def member_isolation(team: Setting, configs: Iterable[MemberConfig]) -> Setting:
    asked = [team]
    for config in configs:
        if node := config.scoring["isolation"]:
            asked.append(
                Setting("best-effort" if node.string == "best-effort" else "verified", shown(config.file.path))
            )
    return _strictest(asked)


def scorer_isolation(member: Setting, scorer: Item) -> Setting:
    own = scorer.node["isolation"].string
    return _strictest([member, Setting(own, scorer.path)]) if own in _STRICTEST_FIRST else member


def isolation_problems(configs: Iterable[MemberConfig]) -> Iterator[Problem]:
    for config in configs:
        node = config.scoring["isolation"]
        if node and node.string not in _STRICTEST_FIRST:
            message = "`scoring.isolation` is not a level that teamai knows, so it counts as `verified`"
            yield config.file.problem(
                "warn", "isolation-unknown", message, "Write `verified` or `best-effort`.", node.span
            )


def _strictest(settings: list[Setting]) -> Setting:
    """Among equals, a file outranks the default."""
    return min(settings, key=lambda setting: (_STRICTEST_FIRST.index(setting.value), setting.source is None))
