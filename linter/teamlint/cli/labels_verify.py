"""`teamlint labels verify`."""

import click

from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.errors import CannotRun
from teamlint.report.terminal import columns, log_safe
from teamlint.scoring.audit import HASH
from teamlint.scoring.labels.verify import Remark, Verification, verify
from teamlint.scoring.store.home import Home
from teamlint.wording import counted

_MOST_SHOWN = 30


@click.command("verify")
@click.option("--head", metavar="HASH", help="A head that you kept elsewhere. The trail must still hold it.")
@team_options
@json_flag
def command(where: Where, head: str | None, as_json: bool) -> int:
    """Check the audit trail, and that it accounts for every label here.

    Exits 1 if a record was edited, removed or reordered, or a label was added, changed or removed outside teamlint.
    """
    if head is not None and not HASH.fullmatch(head := head.strip().lower()):
        raise CannotRun("--head is not a hash of 64 hex digits. Give one that `teamlint labels verify` printed.")
    home = where.home()
    found = verify(home, head)
    if as_json:
        emit_json(
            {
                "ok": not found.faults,
                "head": found.head.hash if found.head else None,
                "records": found.records,
                "labels": found.labels,
                "faults": [each.json for each in found.faults],
                "notes": [each.json for each in found.notes],
            }
        )
    else:
        emit(_text(home, found, has_kept_head=bool(head)))
    return 1 if found.faults else 0


def _text(home: Home, found: Verification, *, has_kept_head: bool) -> str:
    remarks, folder = [*found.faults, *found.notes], log_safe(str(home.root))
    if not remarks and not found.head:
        return f"Nothing to verify: there is no audit trail and no label in {folder}.\n"
    text = columns([[each.kind, _place(home, each), each.message] for each in remarks[:_MOST_SHOWN]])
    if len(remarks) > _MOST_SHOWN:
        text += f"… and {len(remarks) - _MOST_SHOWN:,} more, which --json lists.\n"
    checked = f"{counted(found.records, 'record')} and {counted(found.labels, 'label')} in {folder}"
    text += "\n" if text else ""
    if found.faults:
        return f"{text}{counted(len(found.faults), 'fault')} among {checked}.\n" + _head_line(found)
    held = " The trail holds the head that you gave." if has_kept_head else ""
    return f"{text}No fault among {checked}.{held}\n" + _head_line(found)


def _head_line(found: Verification) -> str:
    return f"Head: {found.head.hash}\n" if found.head else ""


def _place(home: Home, remark: Remark) -> str:
    return remark.path.relative_to(home.root).as_posix() + (f":{remark.line}" if remark.line else "")
