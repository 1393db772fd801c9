"""`teamlint doctor`."""

from functools import partial
from pathlib import Path

import click

from teamlint.cli.options import chosen_format, colour_option, json_option, language_option, text_or_json_option
from teamlint.cli.output import emit, printed_language
from teamlint.cli.team_choices import chosen_members
from teamlint.doctor import Launcher, audit
from teamlint.machine.judges import BEST_EFFORT
from teamlint.report import doctor as report
from teamlint.rules.context import RuleContext
from teamlint.rules.settings import Membership


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--role", "roles", metavar="ID", multiple=True, help="Audit this role, not yours. Repeatable.")
@click.option("--project", "projects", metavar="ID", multiple=True, help="Audit this project, not yours. Repeatable.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 600),
    default=10,
    help="How long teamai or a judge tool may take to print its version. The default is 10.",
)
@text_or_json_option
@json_option
@click.option("-v", "--verbose", is_flag=True, help="Also list the repo's info findings and what was not checked.")
@language_option
@colour_option
def doctor(
    path: Path | None,
    roles: tuple[str, ...],
    projects: tuple[str, ...],
    timeout: int,
    format_name: str | None,
    as_json: bool,
    verbose: bool,
    lang: str | None,
    color: str,
) -> int:
    """Audit this machine, and the team repo for your roles and projects.

    The repo is the one at or around PATH. With no PATH and no team here, it is the clone that teamai uses.
    Exits 0 if nothing fails, 1 if something does, and 2 if it could not run.
    """
    format_name = chosen_format(format_name, as_json)

    def flagged_member(lint: RuleContext) -> Membership:
        ((_, member),) = chosen_members([lint], roles, projects)
        return member

    result = audit(path, flagged_member if roles or projects else None, timeout, _launcher())
    if format_name == "json":
        emit(report.as_json(result))
    else:
        language = printed_language(lang, result.report.scope.language)
        emit(report.as_text(result, verbose=verbose, language=language), color)
    return int(result.counts["fail"] > 0)


def _launcher() -> Launcher:
    from teamlint.scoring.errors import JudgeFailure, ScoringError, warn
    from teamlint.scoring.judges import launch
    from teamlint.scoring.judges.gateways import has_gateway

    def isolation(untrusted: tuple[Path, ...], tool: str, model: str | None) -> str:
        try:
            return launch.isolation_here(untrusted)(tool, model)
        except JudgeFailure:
            raise
        except ScoringError as error:  # the rest of the audit does not need the data folder
            warn(f"No tool counts as verified. {error}")
            return BEST_EFFORT

    return Launcher(launch.api_judges(), lambda untrusted: partial(isolation, untrusted), has_gateway)
