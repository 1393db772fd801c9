"""`teamlint doctor`."""

from pathlib import Path

import click

from teamlint.cli.output import colour_option, emit
from teamlint.member.audit import audit
from teamlint.report.doctor import as_json, as_text
from teamlint.rules.settings import Member


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--role", "roles", metavar="ID", multiple=True, help="Audit this role, not yours. Repeatable.")
@click.option("--project", "projects", metavar="ID", multiple=True, help="Audit this project, not yours. Repeatable.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 600),
    default=10,
    help="How long a judge tool may take to print its version. The default is 10.",
)
@click.option("--json", "wants_json", is_flag=True, help="Print JSON.")
@click.option("-v", "--verbose", is_flag=True, help="Also list the repo's info findings and what was not checked.")
@colour_option
def doctor(
    path: Path | None,
    roles: tuple[str, ...],
    projects: tuple[str, ...],
    timeout: int,
    wants_json: bool,
    verbose: bool,
    color: str,
) -> int:
    """Audit this machine, and the team repo for your roles and projects.

    The repo is the one at or around PATH. With no PATH and no team here, it is the clone that teamai uses.
    Exits 0 if nothing fails, 1 if something does, and 2 if it could not run.
    """
    chosen = Member(tuple(dict.fromkeys(roles)), tuple(dict.fromkeys(projects))) if roles or projects else None
    result = audit(path, chosen, timeout)
    if wants_json:
        emit(as_json(result))
    else:
        emit(as_text(result, verbose=verbose), color)
    return int(result.counts["fail"] > 0)
