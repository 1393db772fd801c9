"""Published labels: sending the outbox to the reports branch, if the member consents, and reading what is there."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from teamlint.errors import CannotRun, reason_of
from teamlint.report.terminal import log_safe
from teamlint.scoring import audit
from teamlint.scoring.audit import chosen_level
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.labels import journal
from teamlint.scoring.labels.git import BRANCH, GitFolder, NoOrigin, ReportsBranch, contents, entries, time_limit
from teamlint.scoring.labels.label import Label, judge_key, judge_kind, label_version, merge_key, merged, scored_at
from teamlint.scoring.labels.store import clear_from_outbox, outbox_files, read_label, read_outbox
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import lock
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import Json, canon, compact, encoded, present
from teamlint.wording import counted, listed, quote

_MEMBER_VARIABLE = "TEAMLINT_MEMBER"
_LONGEST_NAME = 100  # bytes
# Every teammate checks the folder out, on whatever system.
_UNFIT_FOR_A_FOLDER = re.compile(
    r'^[. ]|[. ]$|[/\\<>:"|?*]|^git~[0-9]$|^(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|$)', re.IGNORECASE
)

FOLDER = "scores"
SUFFIX = ".jsonl"


class PublishResult(NamedTuple):
    """What one try at publishing did."""

    published: bool  # the outbox ended up empty
    count: int  # type: ignore[assignment]  # labels that this call sent
    pending: int
    why_not: str | None  # why nothing was tried

    @property
    def json(self) -> Json:
        return present(published=self.published, count=self.count, pending=self.pending, whyNot=self.why_not)

    @property
    def text(self) -> str:
        sentences = [
            f"Published {counted(self.count, 'label')} to {BRANCH}." if self.count else "",
            f"Not published: {log_safe(self.why_not)}" if self.why_not else "",
            still_pending(self.pending) if self.pending else "",
        ]
        return (" ".join(filter(None, sentences)) or "No label is pending.") + "\n"


def still_pending(count: int) -> str:
    return f"{counted(count, 'label')} {'is' if count == 1 else 'are'} still pending."


def publish(setup: Setup, member: str | None = None, *, needs_origin: bool = False) -> PublishResult:
    """Sends the outbox, outside the journal's lock. A failure raises ScoringError, and leaves every label pending."""
    home = setup.home
    journal.complete(home)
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
        with journal.locked(home):
            outbox = read_outbox(home)
        if outbox:
            _send_on_record(home, branch, name, outbox.values())
            with journal.locked(home):
                clear_from_outbox(home, outbox)
        return _outcome(home, len(outbox))


def try_to_publish(setup: Setup, member: str | None = None) -> PublishResult:
    """Publishes, and only warns of a failure, which must not make a stored label seem lost."""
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
    return PublishResult(False, 0, 1, None)  # the outbox cannot be counted, and holds the new label at least


def _outcome(home: Home, count: int = 0, why_not: str | None = None) -> PublishResult:
    pending = len(outbox_files(home))
    return PublishResult(not pending, count, pending, why_not)


def _send_on_record(home: Home, branch: ReportsBranch, member: str, labels: Collection[Label]) -> None:
    about = {"member": member, "count": len(labels)}
    try:
        commit = _send(branch, member, labels)
    except ScoringError as error:
        with suppress(ScoringError):  # the first failure is the one to report
            audit.record(home, "publish", about | {"published": 0, "error": error.code}, {"message": str(error)})
        raise
    versions = [label_version(label) for label in labels]
    audit.record(home, "publish", about | {"published": len(labels), "commit": commit, "labels": versions})


def _send(branch: ReportsBranch, member: str, labels: Collection[Label]) -> str | None:
    by_file = defaultdict(list)
    for label in sorted(labels, key=lambda label: label["scoredAt"]):
        by_file[month_file(label)].append(label)

    def commit_on(tip: str | None) -> str | None:
        folder, changed = GitFolder(branch.git, tip, FOLDER, member), {}
        for name, each in by_file.items():
            merge = add_labels(content := folder.read(name), each)
            if merge.content != content:
                changed[name] = merge.content
            if merge.outdated:
                path = quote(f"{FOLDER}/{member}/{name}")
                warn(f"{path} is newer than {counted(len(merge.outdated), 'label')} from here, and keeps its own.")
        return folder.commit(changed, f"Publish {counted(len(labels), 'label')} of {member}\n") if changed else None

    return branch.advance(commit_on)


def why_withheld(setup: Setup) -> str | None:
    """The choice that keeps labels here, if any. Raises `consent_unknown` if one may be hidden in a broken file."""
    preferences, settings = setup.preferences, setup.team.settings
    if preferences.is_http:
        return "teamai gets this team over HTTP, which has no reports branch."
    if preferences.reports_usage is not None:
        return None if preferences.reports_usage else "`usageReportEnabled` is off in your teamai config."
    if preferences.unreadable:
        raise _unknown(preferences.unreadable, "Fix the file.")
    if settings is None:
        return None
    if settings.root.type != "mapping" or any(fault.kind == "encoding" for fault in settings.faults):
        raise _unknown(settings.path, "`teamlint check` says why.")
    switch = settings.root["usageReport"]
    if switch.type in ("missing", "null") or switch.data is True:
        return None
    return f"`usageReport` is off in the team's {quote(settings.path)}."


def member_name(setup: Setup, given: str | None) -> str:
    """The name to publish under. Raises `member_invalid`: a name is never changed into one that nobody chose."""
    sources = {
        "--member": given,
        _MEMBER_VARIABLE: os.environ.get(_MEMBER_VARIABLE) or None,
        "teamai's config": setup.preferences.username,
    }
    source, name = next(((source, name) for source, name in sources.items() if name is not None), ("", "unknown"))
    if not name or not name.isprintable() or len(name.encode()) > _LONGEST_NAME or _UNFIT_FOR_A_FOLDER.search(name):
        cause = f"The member's name {quote(name)}, from {source}, cannot be the name of a folder."
        remedy = f"Give a plain one with `teamlint labels publish --member NAME`, or in {_MEMBER_VARIABLE}."
        raise ScoringError("member_invalid", f"{cause} {remedy}")
    return name


def _unknown(path: str, remedy: str) -> ScoringError:
    return ScoringError("consent_unknown", f"{quote(path)} cannot be read, and may turn usage reporting off. {remedy}")


def _keys(*plain: str, **nested: Json) -> Json:
    return {key: {} for key in plain} | nested


_KNOWN = _keys(
    *("scorer", "label", "score", "passed", "source", "decidedBy", "scoredAt"),
    rubric=_keys("sourceHash", "teamRevision"),
    subject=_keys("runId", "step", "pass", "platform", "sessionId"),
    used=_keys("skills"),
    judge=_keys(
        *("kind", "tool", "isolation", "access", "batched"),
        model=_keys("requested", "reported", "alias"),
        effort=_keys("requested", "reported"),
        usage=_keys("inputTokens", "outputTokens", cost=_keys("amount", "unit")),
    ),
)


class Merge(NamedTuple):
    """A month file after labels were added to it."""

    content: bytes
    outdated: list[Label]  # left out, since the file has another label in their place that is no older


def month_file(label: Label) -> str:
    return f"{label['scoredAt'][:7]}{SUFFIX}"


def add_labels(content: bytes, labels: Iterable[Label]) -> Merge:
    """Adds labels to a member's file of one month.

    Newer teamai writes to the same file, with more keys, more kinds of judge and one model label per tool and model. So
    a line is only ever replaced when nothing is lost by it under either merge key. Every other byte stays.
    """
    lines = content.removesuffix(b"\n").split(b"\n") if content else []
    before, outdated = list(lines), []
    rivals: dict[object, dict[int, Label]] = defaultdict(dict)
    for at, line in enumerate(lines):
        if there := read_label(line):
            rivals[_finest_key(there)][at] = there
    for label in labels:
        same = rivals[_finest_key(label)]
        if any(scored_at(there) >= scored_at(label) for there in same.values()):
            outdated += [] if label in same.values() else [label]
            continue
        at = next((at for at, there in same.items() if _has_only(_KNOWN, there)), len(lines))
        lines[at : at + 1] = [encoded(compact(label))]
        same[at] = label
    return Merge(content if lines == before else b"".join(line + b"\n" for line in lines), outdated)


def _finest_key(label: Label) -> object:
    return merge_key(label), judge_kind(label), label["judge"].get("tool"), canon(label["judge"].get("model"))


def _has_only(known: Json, value: Any) -> bool:
    return not isinstance(value, dict) or all(key in known and _has_only(known[key], value[key]) for key in value)


def published_labels(setup: Setup, fetch: bool) -> list[tuple[str, Label]]:
    """Each member's newest label from each judge, with the member.

    Without `fetch` they are as last fetched, and no connection is opened. Raises `no_origin` or `publish_failed`.
    """
    branch = ReportsBranch(setup.clone, online=fetch)
    return labels_on(branch, branch.fetch() if fetch else branch.last_fetched())


def labels_on(branch: ReportsBranch, tip: str | None, on_skip: Callable[[str], None] = warn) -> list[tuple[str, Label]]:
    everything = entries(branch.git, tip, "-r") if tip else {}
    named = ((path.decode(errors="replace"), entry) for path, entry in everything.items() if entry.is_file)
    files = [(path, entry) for path, entry in named if _is_month_file(path)]
    by_member: dict[str, list[Label]] = defaultdict(list)
    unread = []
    for (path, _), content in zip(files, contents(branch.git, [entry for _, entry in files]), strict=True):
        for line in filter(bytes.strip, content.split(b"\n")):
            if label := read_label(line):
                by_member[path.split("/")[1]].append(label)
            else:
                unread.append(path)
    if unread:
        where = f"{listed(dict.fromkeys(unread), most=2)} on `{BRANCH}`"
        on_skip(f"Left out as damaged, or written by a newer teamai: {counted(len(unread), 'line')} of {where}.")
    return [(member, label) for member, labels in by_member.items() for label in merged(labels, judge_key)]


def _is_month_file(path: str) -> bool:
    return path.startswith(f"{FOLDER}/") and path.endswith(SUFFIX) and path.count("/") == 2
