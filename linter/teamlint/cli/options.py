"""What the options of several commands have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from teamlint.language import CODES
from teamlint.releases import Version, parse_version

colour_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="When to use colour. `auto` honours NO_COLOR and FORCE_COLOR.",
)
language_option = click.option(
    "--lang", type=click.Choice(CODES), help="The text report's language. The default follows the locale and the team."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Short for --format json.")
text_or_json_option = click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), help="The report's format. The default is text."
)


def chosen_format(format_name: str | None, as_json: bool) -> str:
    if as_json and format_name not in (None, "json"):
        raise click.UsageError(f"Give --json or --format {format_name}, not both.")
    return format_name or ("json" if as_json else "text")


def split_names(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name for value in values for name in value.replace(",", " ").split()))
    if values and not names:
        raise click.BadParameter("it names nothing.")
    return names


def teamai_version(_context: click.Context, _option: click.Parameter, value: str | None) -> Version | None:
    if value is not None and parse_version(value) is None:
        raise click.BadParameter("write a release of teamai, such as 0.25.0.")
    return parse_version(value or "")


def destinations(
    formats: Sequence[str],
) -> Callable[[click.Context, click.Parameter, tuple[str, ...]], list[tuple[str, Path]]]:
    """The callback of `--report FORMAT=FILE`."""

    def read(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, Path]]:
        found = []
        for value in values:
            name, _, path = value.partition("=")
            if name not in formats or not path:
                raise click.BadParameter(f"write FORMAT=FILE, where FORMAT is one of {', '.join(formats)}.")
            if path == "-":
                raise click.BadParameter("it writes a file. To print a report, use --format.")
            found.append((name, Path(path)))
        if len({path.resolve() for _, path in found}) < len(found):
            raise click.BadParameter("two reports would be written to one file.")
        return found

    return read
