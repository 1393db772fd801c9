"""A unified diff for a terminal."""

from collections.abc import Iterable

import click

from teamlint.report.terminal import inert

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def render_patch(lines: Iterable[str]) -> str:
    shown = ("\t".join(map(inert, line.split("\t"))) for line in lines)
    return "".join(click.style(line, fg=_COLOURS.get(line[:1])) + "\n" for line in shown)
