"""The command line of the benchmarks."""

from pathlib import Path

import click

from benchmarks import teams


@click.group()
def main() -> None:
    """Time teamlint on generated teams."""


@main.command()
@click.argument("name", type=click.Choice(list(teams.TEAMS)))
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
