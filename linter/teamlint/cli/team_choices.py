"""The roles, projects and tools that `show` and `impact` are asked about."""

from collections.abc import Sequence

import click

from teamlint.errors import CannotRun
from teamlint.report.member_data import Writer
from teamlint.rules.lint import Lint
from teamlint.wording import listed, quote, suggestion


def split_names(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip() for value in values for name in value.split(",")))


def require_known(noun: str, wanted: Sequence[str], known: Sequence[str], lints: Sequence[Lint]) -> None:
    for name in wanted:
        if name not in known:
            choices = listed(dict.fromkeys(known), "or", None if noun == "tool" else 12)
            advice = suggestion(name, known, f"Use {choices}." if known else f"The team declares no {noun}.")
            raise CannotRun(Writer(*lints).text(f"There is no {noun} {quote(name)}. {advice}"))


def chosen_tools(flagged: Sequence[str], *lints: Lint) -> list[str]:
    """Those of the flag, else of the config, else all. `lints` are versions of one team."""
    known = dict.fromkeys(id for lint in lints for id in lint.team.tools)
    configured = [id for lint in lints for id in lint.settings.tools]
    return [id for id in dict.fromkeys(flagged or configured or known) if id in known]
