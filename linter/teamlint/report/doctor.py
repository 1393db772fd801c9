"""`teamlint doctor`'s report, as text and as JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from click import style

from teamlint.doctor import Audit, Machine
from teamlint.language import ENGLISH, Language
from teamlint.machine.files import Problem
from teamlint.machine.hooks import Hook
from teamlint.machine.judges import JudgePlan
from teamlint.machine.models import AliasOverride, LocalChoice
from teamlint.report import json as json_report
from teamlint.report import text as text_report
from teamlint.report.details import COLOURS, tally
from teamlint.report.terminal import inert, padded, width
from teamlint.resolve.contexts import NOBODY_LABEL
from teamlint.resolve.models import Outcome
from teamlint.resolve.scoring import Setting
from teamlint.wording import joined

VERSION = 1

_LABEL_WIDTH = 13
_LONGEST_CELL = 200
_UNCHECKED = "not checked"
_DECIDERS = {"alias": "the team's alias", "override": "your override", "switch": "a model switch"}

Row = Sequence[str]


def as_text(audit: Audit, *, verbose: bool = False, language: Language = ENGLISH) -> str:
    """The audit as text, with colour codes that the caller strips where they are unwanted."""
    machine = audit.machine
    facts = [line for label, rows in _facts(machine) for line in _table(label, rows)]
    gaps = [f"{style('not checked:', bold=True)} {inert(what)}" for what in machine.not_checked]
    blocks = [
        "\n".join(facts),
        *("\n".join(_problem(problem)) for problem in machine.problems),
        "\n".join(gaps),
        style(language.say("The repo, for you"), bold=True, underline=True),
        text_report.render(audit.report, verbose=verbose, language=language).rstrip("\n"),
        _verdict(audit, language),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(machine: Machine) -> Iterator[tuple[str, Sequence[Row]]]:
    yield "Team", [[machine.team_root]]
    teamai = machine.teamai
    yield "teamai", [[teamai.version.number or "version unknown", teamai.path] if teamai else ["not on PATH"]]
    holders = [*(f"role {id}" for id in machine.member.roles), *(f"project {id}" for id in machine.member.projects)]
    origin = f" (from {joined(machine.member_sources)})" if machine.member_sources else ""
    yield "Member", [[(" + ".join(holders) or NOBODY_LABEL) + origin]]
    if machine.enabled_tools is not None or machine.disabled_tools:
        enabled = "every installed tool" if machine.enabled_tools is None else ", ".join(machine.enabled_tools)
        disabled = f", but not {joined(machine.disabled_tools, 'or')}" if machine.disabled_tools else ""
        yield "Delivered to", [[(enabled or "no tool") + disabled]]
    overrides = [[each.alias, each.tool, _model(*each.option or (None, None))] for each in machine.overrides or ()]
    yield "Overrides", overrides or [["none" if machine.overrides is not None else "the file does not load"]]
    switches = [[tool, profile] for tool, profile in (machine.switches or {}).items()]
    yield "Switches", switches or [["none" if machine.switches is not None else "the record does not load"]]
    if machine.has_scorers:
        yield from _judging(machine)
    yield "Hook", [[_installed(machine.hook) if machine.hook else _UNCHECKED]]
    if machine.push_gates:
        yield "Push gate", [[gate.clone, _installed(gate.hook)] for gate in machine.push_gates]


def _judging(machine: Machine) -> Iterator[tuple[str, Sequence[Row]]]:
    yield "Isolation", [[_isolation(machine.isolation) if machine.isolation else _UNCHECKED]]
    tools = [
        [tool.id, tool.version.number or "version unknown", tool.isolation, tool.path] for tool in machine.judge_tools
    ]
    yield "Judge tools", tools or [["none on PATH"]]
    if machine.api_judges:
        yield "API judges", [[tool, f"set up by {variable}"] for tool, variable in machine.api_judges.items()]
    scorers = [_scorer(plan, machine.isolation) for plan in machine.scorers or ()]
    yield "Scorers", scorers or [["none" if machine.scorers is not None else _UNCHECKED]]


def _installed(hook: Hook) -> str:
    through = "" if hook.runner == "git" else f", through {hook.runner}"
    return f"installed{through} ({hook.path})" if hook.runner else "not installed"


def _model(name: str | None, effort: str | None) -> str:
    return (name or "tool default") + (f", effort {effort}" if effort else "")


def _isolation(isolation: Setting) -> str:
    origin = f"from {isolation.source}" if isolation.source else "teamai's default"
    return f"{isolation.value} ({origin})"


def _scorer(plan: JudgePlan, usual: Setting | None) -> Row:
    choice = plan.choice
    if choice is None:
        judge = "cannot be judged: no tool"
    elif plan.misfit:
        judge = f"no judge is chosen for `{plan.asks_for}`"
    elif plan.unready:
        judge = f"{plan.unready[0]} is not ready for it"
    elif plan.tool is None:
        cause = (
            "the aliases do not load"
            if choice.decided_by == "aliases-broken"
            else f"`{plan.asks_for}` maps none of the tools"
        )
        judge = f"cannot be judged: {cause}"
    else:
        decider = _DECIDERS.get(choice.decided_by)
        judge = f"{plan.tool}: {_model(choice.model, choice.effort)}"
        judge += f" (`{plan.asks_for}`, by {decider})" if decider else ""
    stricter = plan.isolation and usual and plan.isolation.value != usual.value
    return [plan.scorer, judge + ("; needs verified isolation" if stricter else "")]


def _table(label: str, rows: Sequence[Row]) -> Iterator[str]:
    cells = [[inert(_shortened(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        line = "  ".join(padded(cell, most) for cell, most in zip(row, widths, strict=True))
        heading = style(label, bold=True) + " " * (_LABEL_WIDTH - len(label)) if index == 0 else " " * _LABEL_WIDTH
        yield f"{heading} {line}".rstrip()


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def _problem(problem: Problem) -> Iterator[str]:
    heading = style(f"{problem.level}[{problem.id}]", fg=COLOURS[problem.level], bold=True)
    yield heading + style(f": {inert(problem.message)}", bold=True)
    if problem.path:
        yield f" {style('-->', fg='blue', bold=True)} {inert(problem.path)}{f':{problem.line}' if problem.line else ''}"
    yield f"  {style('=', fg='blue', bold=True)} {style('help:', bold=True)} {inert(problem.help)}"


def _verdict(audit: Audit, language: Language) -> str:
    found = tally(audit.counts, language) or style(language.say("no problems"), fg="green", bold=True)
    return language.say("This machine and the repo together: {found}.", found=found)


def as_json(audit: Audit) -> str:
    machine, hook = audit.machine, audit.machine.hook
    repo = json_report.document(audit.report)
    switches = [{"tool": tool, "profile": profile} for tool, profile in (machine.switches or {}).items()]
    document = {
        "version": VERSION,
        "ok": not audit.counts["fail"],
        "counts": audit.counts,
        "root": machine.team_root,
        "teamai": machine.teamai and {"version": machine.teamai.version.number, "path": machine.teamai.path},
        "member": {
            "roles": machine.member.roles,
            "projects": machine.member.projects,
            "sources": machine.member_sources,
            "config": machine.config,
            "enabledTools": machine.enabled_tools,
            "disabledTools": machine.disabled_tools,
        },
        "overrides": None if machine.overrides is None else [_override_json(each) for each in machine.overrides],
        "switches": None if machine.switches is None else switches,
        "isolation": _isolation_json(machine.isolation),
        "judgeTools": [
            {"id": each.id, "path": each.path, "version": each.version.number, "isolation": each.isolation}
            for each in machine.judge_tools
        ],
        "scorers": None if machine.scorers is None else [_scorer_json(plan) for plan in machine.scorers],
        "hook": _hook_json(hook) if hook else None,
        "pushGates": [
            {"clone": gate.clone, "teamai": gate.is_teamais, **_hook_json(gate.hook)} for gate in machine.push_gates
        ],
        "problems": [_problem_json(problem) for problem in machine.problems],
        "notChecked": machine.not_checked,
        "findings": repo["findings"],
        "scope": repo["scope"],
    }
    return json.dumps(document) + "\n"


def _hook_json(hook: Hook) -> dict[str, Any]:
    return {"installed": bool(hook.runner), "runner": hook.runner, "path": hook.path}


def _override_json(override: AliasOverride) -> dict[str, Any]:
    model, effort = override.option or (None, None)
    return {"alias": override.alias, "tool": override.tool, "model": model, "effort": effort}


def _problem_json(problem: Problem) -> dict[str, Any]:
    level, id, message, help, path, line = problem
    return {"level": level, "rule": id, "message": message, "help": help, "path": path, "line": line}


def _isolation_json(isolation: Setting | None) -> dict[str, Any] | None:
    return {"value": isolation.value, "path": isolation.source} if isolation else None


def _scorer_json(plan: JudgePlan) -> dict[str, Any]:
    choice = plan.choice or LocalChoice("unset")
    outcome = Outcome.FAILS if plan.tool is None else Outcome.MODEL if choice.model else Outcome.DEFAULT
    return {
        "name": plan.scorer,
        "path": plan.path,
        "tool": plan.tool,
        "outcome": outcome.value,
        "model": choice.model,
        "effort": choice.effort,
        "rule": choice.decided_by if plan.choice else None,
        "alias": None if choice.decided_by in ("unset", "literal", "aliases-broken") else plan.asks_for,
        "aliasPath": choice.source,
        "isolation": _isolation_json(plan.isolation),
        "toolIsolation": plan.offered,
    }
