"""`teamlint init`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

import click

from teamlint.cli.output import emit
from teamlint.report.terminal import log_safe
from teamlint.scaffold.ci import Forge
from teamlint.scaffold.origin import Origin, find_pin
from teamlint.scaffold.plan import set_up
from teamlint.scaffold.site import Site


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), default=".")
@click.option("--url", metavar="URL", help="teamlint's git URL. The default is where this copy was installed from.")
@click.option("--rev", metavar="REV", help="The tag or commit of teamlint to pin. The default is this copy's.")
@click.option(
    "--ci", type=click.Choice([*get_args(Forge), "none"]), help="The default follows the remote and teamai.yaml."
)
@click.option("--no-hook", is_flag=True, help="Set up no git hooks.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def init(
    path: Path, url: str | None, rev: str | None, ci: Forge | Literal["none"] | None, no_hook: bool, as_json: bool
) -> None:
    """Set up the config, the git hooks and CI for the team repo at or around PATH.

    It overwrites nothing, so it is safe to run again.
    """
    pin = find_pin(url, rev)
    site = Site(path)
    failures = set_up(site, pin, hook=not no_hook, ci=ci != "none", forge=None if ci == "none" else ci)
    emit(_json(site, pin.origin, failures) if as_json else "".join(f"{log_safe(line)}\n" for line in _lines(site)))


def _json(site: Site, origin: Origin | None, failures: int | None) -> str:
    document = {
        "version": 1,
        "complete": all(change.action != "skipped" for change in site.changes),
        "teamlint": origin._asdict() if origin else None,
        "failures": failures,
        "changes": [change._asdict() for change in site.changes],
        "next": [step._asdict() for step in site.steps],
    }
    return json.dumps(document) + "\n"


def _lines(site: Site) -> Iterator[str]:
    for _, action, path, detail in site.changes:
        yield f"{action:8} {f'{path}: ' if path else ''}{detail}"
    yield ""
    yield "Next:" if site.steps else "Nothing is left to do."
    for number, (text, snippet) in enumerate(site.steps, 1):
        yield f"{number}. {text}"
        yield from (f"     {line}" for line in snippet.splitlines())
