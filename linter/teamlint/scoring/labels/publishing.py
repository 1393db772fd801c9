"""Sending the outbox to the team's reports branch."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from teamlint.errors import CannotRun, reason_of
from teamlint.scoring import transaction
from teamlint.scoring.audit import trail
from teamlint.scoring.audit.levels import chosen_level
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.labels.branch import NoOrigin, ReportsBranch
from teamlint.scoring.labels.consent import member_name, why_withheld
from teamlint.scoring.labels.label import label_version
from teamlint.scoring.labels.months import FOLDER, add_labels, month_file
from teamlint.scoring.labels.store import clear_from_outbox, outbox_files, read_outbox
from teamlint.scoring.labels.trees import Folder
from teamlint.scoring.labels.unattended import time_limit
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import lock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, present
from teamlint.wording import counted, quote


class Published(NamedTuple):
    published: bool  # the outbox ended up empty
    count: int  # type: ignore[assignment]  # labels that this call sent
    pending: int
    why_not: str | None  # why nothing was tried

    @property
    def json(self) -> Json:
        return present(published=self.published, count=self.count, pending=self.pending, whyNot=self.why_not)


def publish(setup: Setup, member: str | None = None, *, needs_origin: bool = False) -> Published:
    """Not under the lock of `transaction`. A failure raises a ScoringError, and leaves every label pending."""
    home = setup.home
    transaction.complete(home)
    if not needs_origin and not outbox_files(home):
        return _outcome(home)
    if why_not := why_withheld(setup):
        return _outcome(home, why_not=why_not)
    try:
        branch = ReportsBranch(setup.clone)
    except NoOrigin as error:
        if needs_origin:
            raise
        return _outcome(home, why_not=str(error))
    name = member_name(setup, member)
    chosen_level()  # a publish that could not be recorded does not start
    # One process sends for all. Those that waited mostly find nothing left.
    with lock.hold(home, "publish", patience=time_limit()):
        with transaction.locked(home):
            outbox = read_outbox(home)
        if outbox:
            _send_on_record(home, branch, name, outbox.values())
            with transaction.locked(home):
                clear_from_outbox(home, outbox)
        return _outcome(home, len(outbox))


def try_to_publish(setup: Setup, member: str | None = None) -> Published:
    """For a command that has stored a label, which no failure here may report as lost."""
    try:
        return publish(setup, member)
    except CannotRun as error:
        cause = str(error)
    except OSError as error:
        cause = f"Publishing failed: {reason_of(error)}{f': {error.filename}' if error.filename else ''}."
    except Exception as error:
        cause = f"Publishing met an internal error ({type(error).__name__}). Please report it."
    warn(f"{cause} The label is kept, and stays pending until `teamlint labels publish`.")
    with suppress(OSError):
        return _outcome(setup.home)
    return Published(False, 0, 1, None)  # the outbox cannot be counted, and holds the new label at least


def _outcome(home: Home, count: int = 0, why_not: str | None = None) -> Published:
    pending = len(outbox_files(home))
    return Published(not pending, count, pending, why_not)


def _send_on_record(home: Home, branch: ReportsBranch, member: str, labels: Collection[Json]) -> None:
    about = {"member": member, "count": len(labels)}
    try:
        commit = _send(branch, member, labels)
    except ScoringError as error:
        with suppress(ScoringError):  # the first failure is the one to report
            trail.record(home, "publish", about | {"published": 0, "error": error.code}, {"message": str(error)})
        raise
    versions = [label_version(label) for label in labels]
    trail.record(home, "publish", about | {"published": len(labels), "commit": commit, "labels": versions})


def _send(branch: ReportsBranch, member: str, labels: Collection[Json]) -> str | None:
    by_file = defaultdict(list)
    for label in sorted(labels, key=lambda label: label["scoredAt"]):
        by_file[month_file(label)].append(label)

    def commit_on(tip: str | None) -> str | None:
        folder, changed = Folder(branch.git, tip, FOLDER, member), {}
        for name, each in by_file.items():
            merge = add_labels(content := folder.read(name), each)
            if merge.content != content:
                changed[name] = merge.content
            if merge.outdated:
                path = quote(f"{FOLDER}/{member}/{name}")
                warn(f"{path} is newer than {counted(len(merge.outdated), 'label')} from here, and keeps its own.")
        return folder.commit(changed, f"Publish {counted(len(labels), 'label')} of {member}\n") if changed else None

    return branch.advance(commit_on)
