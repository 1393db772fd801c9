"""`teamlint runs import`."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import columns
from teamlint.scoring.errors import warn
from teamlint.scoring.leases.entries import WINDOW
from teamlint.scoring.runs.importer import NotImported, import_file, pin_faults
from teamlint.scoring.runs.model import Run
from teamlint.scoring.runs.store import refresh_index
from teamlint.scoring.store import clock
from teamlint.scoring.store.json import Json
from teamlint.wording import joined, quote

_MOST_ROWS = 20
_WORDS = {"added": "added", "updated": "updated", "unchanged": "unchanged", "older": "older than the stored run"}


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@team_options
@json_flag
def command(files: tuple[Path, ...], where: Where, as_json: bool) -> int:
    """Take in teamai's run records, to be judged here.

    A folder stands for its `.json` files. Import a run again when it has grown: an older revision never replaces a
    newer one. Exits 2 if a file is refused; the others are still imported.
    """
    gc.enable()
    home = where.home()
    imported, refused = [], []
    cautions: dict[str, list[str]] = defaultdict(list)
    for path in _files_in(files):
        try:
            run, result = import_file(home, path)
        except NotImported as error:
            refused.append({"file": str(path), "message": f"{quote(str(path))} is not imported, since {error}"})
            warn(refused[-1]["message"])
            continue
        facts = {"runId": run.id, "workflow": run.name, "revision": run.record["revision"], "result": result}
        imported.append({"file": str(path), **facts})
        for caution in _cautions(run) if result in ("added", "updated") else ():
            cautions[caution].append(run.id)
    refresh_index(home)
    for caution, run_ids in cautions.items():
        warn(f"{joined(dict.fromkeys(run_ids), most=2)}: {caution}")
    if as_json:
        emit_json({"runs": imported, "refused": refused})
    else:
        emit(_text(imported))
    return 2 if refused else 0


def _files_in(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        # A folder that holds no record is passed on, to be refused.
        yield from sorted(path.glob("[!.]*.json")) or [path]


def _cautions(run: Run) -> Iterator[str]:
    yield from pin_faults(run)
    if run.updated_at + WINDOW <= clock.now():
        is_dated = run.updated_at != clock.LONG_AGO
        cause = f"The last update is over {WINDOW.days} days old" if is_dated else "There is no valid `updatedAt`"
        yield f"{cause}, so no pass is offered to judges. Ask for one with `teamlint score --run`."


def _text(imported: Sequence[Json]) -> str:
    if len(imported) > _MOST_ROWS:
        counts = Counter(each["result"] for each in imported)
        return f"{len(imported):,} runs: {joined(f'{count:,} {_WORDS[result]}' for result, count in counts.items())}.\n"
    return columns([[each["runId"], each["workflow"], _WORDS[each["result"]]] for each in imported])
