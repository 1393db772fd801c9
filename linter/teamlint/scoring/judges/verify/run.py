"""`judge verify`: which models to verify, since a verdict holds for one only, and verifying a tool with each."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from teamlint.machine.files import shown
from teamlint.machine.judges import API_TOOLS, BEST_EFFORT, VERIFIED, choose_judge
from teamlint.machine.models import LocalModels
from teamlint.machine.programs import SearchPath
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.judges.cli.launcher import executable_of
from teamlint.scoring.judges.tools import profile_of
from teamlint.scoring.judges.verify.trial import PASSED, IsolationCheck, checks_of, run_trial
from teamlint.scoring.judges.verify.verdicts import keep, key_of, model_in_effect
from teamlint.scoring.store.home import machine_home
from teamlint.scoring.store.json import Json, present
from teamlint.team.items import Item
from teamlint.team.tools import model_family
from teamlint.wording import joined, quote


class Verdict(NamedTuple):
    """The isolation that a tool has with a model, and the checks that show it."""

    tool: str
    model: str | None
    isolation: str
    path: str | None = None
    checks: tuple[IsolationCheck, ...] = ()
    reason: str | None = None  # why there are no checks

    @property
    def json(self) -> Json:
        return present(**self._asdict() | {"checks": [check.json for check in self.checks]})


def verify(tool: str, model: str | None, untrusted: tuple[Path, ...] = ()) -> Verdict:
    """Tries a tool with a model, and keeps the verdict. Raises ScoringError if it cannot be tried."""
    if tool in API_TOOLS:
        return Verdict(tool, model, VERIFIED, reason="an API judge has no tools, so there is nothing to confine")
    executable = executable_of(tool, untrusted)
    if not (verification := profile_of(tool).verification):
        reason = "no way is known to point it at the loopback model"
        return Verdict(tool, model, BEST_EFFORT, shown(executable), reason=reason)
    home = machine_home()
    # Before the trial: a program that is replaced meanwhile must not get this verdict.
    key = key_of(home, tool, executable, model, SearchPath(*untrusted))
    checks = checks_of(run_trial(tool, verification, executable, key.model, untrusted))
    isolation = VERIFIED if all(check.outcome == PASSED for check in checks) else BEST_EFFORT
    keep(home, key, isolation, [check.json for check in checks])
    return Verdict(tool, key.model, isolation, shown(executable), tuple(checks))


Pair = tuple[str, str | None]


def models_to_verify(
    models: LocalModels | None, scorers: Iterable[Item], tools: Sequence[str], model: str | None
) -> list[Pair]:
    """Each tool with `model`, a name or an alias. Without one, with its default and the valid `scorers`' models."""
    if models is None or any(tool in API_TOOLS for tool in tools):
        return [(tool, model) for tool in tools]
    if model:
        if pairs := [(tool, each) for tool in tools for each in _resolved(models, model, tool)]:
            return pairs
        cause = f"{quote(model)} resolves to no model for {joined(tools, 'or')}."
        raise ScoringError("judge_model_unavailable", f"{cause} Give a model's name, or see `teamlint doctor`.")
    asked: dict[str, list[str | None]] = {tool: [None] for tool in tools}
    for scorer in scorers:
        if value := scorer.node["model"].string:
            makers_first = sorted(tools, key=lambda id: model_family(None, id) != (model_family(value, None) or ""))
            first = choose_judge(models, value, scorer.node["tool"].string, makers_first)
            # An alias has a model for each tool. A name is meant for one.
            for tool in [first.tool] if first.tool and first.model.decided_by == "literal" else tools:
                asked[tool] += _resolved(models, value, tool)
    return list(dict.fromkeys((tool, model_in_effect(tool, each)) for tool in tools for each in asked[tool]))


def _resolved(models: LocalModels, value: str, tool: str) -> Iterator[str | None]:
    if (judge := choose_judge(models, value, None, [tool])).tool:
        yield judge.model.model
