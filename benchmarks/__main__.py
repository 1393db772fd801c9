"""The command line of the benchmarks."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import programs, report, runner, teams


@click.group(invoke_without_command=True)
@click.option("--row", "rows", type=click.Choice(runner.ROWS), multiple=True, help="Measure only this. Repeatable.")
@click.pass_context
def main(context: click.Context, rows: tuple[str, ...]) -> None:
    """Time teamlint on generated teams, and print each target as met, missed or not measured.

    Exits 1 if teamlint itself could not be measured. A missed target is not an error.
    """
    if context.invoked_subcommand:
        return
    load = os.getloadavg()[0]
    with TemporaryDirectory(prefix="teamlint-bench-") as scratch:
        results = list(runner.run(rows or runner.ROWS, Path(scratch)))
    click.echo(report.markdown(results, load))
    context.exit(any(result.job.program.name not in programs.RIVAL_VERSIONS and not result.runs for result in results))


@main.command()
@click.argument("name", type=click.Choice(list(teams.TEAMS | teams.EDITED)))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--times", type=click.IntRange(min=1), default=1, help="Make the team this many times as large.")
def generate(name: str, folder: Path, times: int) -> None:
    """Write a team into FOLDER, as a git repo with every file staged."""
    if folder.exists() and any(folder.iterdir()):
        raise click.UsageError(f"{folder} is not empty. Name a new folder.")
    sizes = teams.generate(name, folder, times)
    click.echo(f"{folder}: {len(sizes):,} files, {sum(sizes.values()) / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
