"""`teamlint check`, and `teamlint review`, which stands in for teamai's command."""

import copy
from pathlib import Path

import click

from teamlint.cli.output import colour_option, emit
from teamlint.findings import LEVELS, Level
from teamlint.report import json, text
from teamlint.rules.engine import lint_source
from teamlint.rules.settings import Flags, Profile, Version, parse_version
from teamlint.source.opening import Source


def _names(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name for value in values for name in value.replace(",", " ").split()))
    if values and not names:
        raise click.BadParameter("it names nothing.")
    return names


def _version(_context: click.Context, _option: click.Parameter, value: str | None) -> Version | None:
    if value is not None and parse_version(value) is None:
        raise click.BadParameter("write a release of teamai, such as 0.25.0.")
    return parse_version(value or "")


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), default=".")
@click.option("--staged", is_flag=True, help="Lint exactly what the next commit would hold.")
@click.option("--branch", metavar="REF", help="Lint REF, or else origin/REF, without checking it out.")
@click.option(
    "--tools",
    metavar="IDS",
    multiple=True,
    callback=_names,
    help="The team's AI tools, such as claude,codex.",
)
@click.option(
    "--profile",
    type=click.Choice(["fast", "standard", "strict"]),
    help="Which rules run. The default is standard.",
)
@click.option("--oldest-teamai", metavar="VERSION", callback=_version, help="The oldest teamai that members run.")
@click.option("--select", metavar="RULES", multiple=True, callback=_names, help="Run only these rules or categories.")
@click.option("--ignore", metavar="RULES", multiple=True, callback=_names, help="Leave out these rules or categories.")
@click.option("--fail-on", type=click.Choice(LEVELS), default="fail", help="The mildest level that makes it exit 1.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The report's format.",
)
@click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
@click.option("-v", "--verbose", is_flag=True, help="Also list info findings and what was not checked.")
@colour_option
def check(
    path: Path,
    staged: bool,
    branch: str | None,
    tools: tuple[str, ...],
    oldest_teamai: Version | None,
    profile: Profile | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    fail_on: Level,
    format_name: str,
    as_json: bool,
    verbose: bool,
    color: str,
) -> int:
    """Lint the team repo at or around PATH.

    Exits 0 if nothing fails, 1 if something does, and 2 if it could not run.
    """
    if staged and branch is not None:
        raise click.UsageError("Give --staged or --branch, not both.")
    report = lint_source(Source(path, staged, branch), Flags(tools, profile, select, ignore, oldest_teamai))
    if as_json or format_name == "json":
        emit(json.render(report))
    else:
        emit(text.render(report, verbose=verbose or fail_on == "info"), color)
    return int(report.reaches(fail_on))


review = copy.copy(check)
review.name = "review"
review.short_help = "The same as check, under the name of teamai's command."
