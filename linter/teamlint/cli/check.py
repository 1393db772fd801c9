"""`teamlint check`, and `teamlint review`, which stands in for teamai's command."""

import copy
from pathlib import Path
from typing import Any

import click

from teamlint.cli.options import (
    chosen_format,
    colour_option,
    destinations,
    json_option,
    language_option,
    split_names,
    teamai_version,
)
from teamlint.cli.output import FORMATS, Destination, lint_and_print, render, write_reports
from teamlint.findings import LEVELS, Level
from teamlint.language import choose
from teamlint.rules.settings import Flags
from teamlint.source.open import Source


def _revision(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is not None and not value.strip():
        raise click.BadParameter("it is empty. Name a branch, tag or commit.")
    return value


def _paths(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[Path, ...]:
    if "" in values:
        raise click.BadParameter("it is empty. Name a file or folder.")
    return tuple(map(Path, values))


_PROFILES = click.Choice(["fast", "standard", "review", "strict"])


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), default=".")
@click.option("--staged", is_flag=True, help="Lint exactly what the next commit would hold.")
@click.option("--branch", metavar="REF", help="Lint REF, or else origin/REF, without checking it out.")
@click.option(
    "--base", metavar="REF", callback=_revision, help="Report what is new, breaking or risky since it left REF."
)
@click.option(
    "--config-from", metavar="REF", callback=_revision, help="Take the config, baselines and ignore comments from REF."
)
@click.option(
    "--commits-since", metavar="REF", callback=_revision, help="Also scan each commit that REF lacks for leaks."
)
@click.option(
    "--tools", metavar="IDS", multiple=True, callback=split_names, help="The team's tools, as in claude,codex."
)
@click.option("--oldest-teamai", metavar="VERSION", callback=teamai_version, help="The oldest teamai that members run.")
@click.option(
    "--profile", type=_PROFILES, help="Which rules run. The default is standard, or for `teamlint review`, review."
)
@click.option(
    "--select", metavar="RULES", multiple=True, callback=split_names, help="Run only these rules or categories."
)
@click.option(
    "--ignore", metavar="RULES", multiple=True, callback=split_names, help="Leave out these rules or categories."
)
@click.option(
    "--only",
    metavar="PATH",
    multiple=True,
    callback=_paths,
    help="Report on, and fix, only this file or folder. The whole team is still read.",
)
@click.option("--no-ignores", is_flag=True, help="Also report what comments and baselines accept.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of clean files.")
@click.option("--update-baseline", is_flag=True, help="Accept every current finding, so that only new ones count.")
@click.option("--fix", is_flag=True, help="Fix the faults that have one right answer.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and change nothing.")
@click.option("--unsafe-fixes", is_flag=True, help="Also make fixes that change what members receive.")
@click.option("--fail-on", type=click.Choice(LEVELS), default="fail", help="The mildest level that makes it exit 1.")
@click.option("--format", "format_name", type=click.Choice(FORMATS), help="The report's format. The default is text.")
@json_option
@click.option("--statistics", is_flag=True, help="Count the findings by rule, in place of listing them.")
@click.option(
    "--report", "reports", metavar="FORMAT=FILE", multiple=True, callback=destinations(FORMATS), help="Also write this."
)
@click.option("-v", "--verbose", is_flag=True, help="Also list info findings and what was not checked.")
@language_option
@colour_option
def check(
    path: Path,
    staged: bool,
    branch: str | None,
    update_baseline: bool,
    fix: bool,
    diff: bool,
    unsafe_fixes: bool,
    fail_on: Level,
    format_name: str | None,
    as_json: bool,
    statistics: bool,
    reports: list[Destination],
    verbose: bool,
    lang: str | None,
    color: str,
    **choices: Any,
) -> int:
    """Lint the team repo at or around PATH.

    Exits 0 if nothing fails, 1 if something does, and 2 if it could not run.
    """
    if staged and branch is not None:
        raise click.UsageError("Give --staged or --branch, not both.")
    format_name = chosen_format(format_name, as_json)
    if unsafe_fixes and not (fix or diff):
        raise click.UsageError("--unsafe-fixes needs --fix or --diff.")
    if statistics and format_name not in ("text", "concise", "json"):
        raise click.UsageError("--statistics prints text or JSON. Write another format with --report.")
    if diff and (update_baseline or statistics or format_name != "text" or reports):
        raise click.UsageError("--diff prints a diff and nothing else, so it takes no report or baseline option.")
    as_review = click.get_current_context().command is review and choices["profile"] is None
    with_edits = verbose or not {"json", "sarif"}.isdisjoint([format_name, *(name for name, _ in reports)])
    source, flags = Source(path, staged, branch), Flags(**choices, with_edits=with_edits, as_review=as_review)
    if fix or diff or update_baseline:
        from teamlint.cli import fix as edit

        edit.require_working_tree(source, flags, fixes=fix or diff, update_baseline=update_baseline)
        if diff:
            return int(edit.preview(source, flags, color, unsafe=unsafe_fixes))
        if fix:
            flags = edit.fix(source, flags, unsafe=unsafe_fixes)
        if update_baseline:
            edit.update_baseline(source, flags)
    verbose = verbose or fail_on == "info"
    report = lint_and_print(source, flags, format_name, color, verbose=verbose, statistics=statistics, lang=lang)
    write_reports(
        reports, lambda name: render(name, report, verbose=verbose, language=choose(lang, report.scope.language))
    )
    return int(report.reaches(fail_on))


review = copy.copy(check)
review.name = "review"
review.short_help = "The same as check, with the verdicts of teamai's review."
