"""The labels that the team has published."""

from collections import defaultdict
from collections.abc import Callable

from teamlint.scoring.errors import warn
from teamlint.scoring.labels.branch import BRANCH, ReportsBranch
from teamlint.scoring.labels.label import merged
from teamlint.scoring.labels.months import FOLDER, SUFFIX
from teamlint.scoring.labels.store import read_label
from teamlint.scoring.labels.trees import contents, entries
from teamlint.scoring.setup import Setup
from teamlint.scoring.store.json import Json
from teamlint.wording import counted, listed


def published_labels(setup: Setup, fetch: bool) -> list[tuple[str, Json]]:
    """Each member's newest label of each id, with the member.

    Without `fetch` they are as last fetched, and no connection is opened. Raises `no_origin` or `publish_failed`.
    """
    branch = ReportsBranch(setup.clone, online=fetch)
    return labels_on(branch, branch.fetch() if fetch else branch.last_fetched())


def labels_on(branch: ReportsBranch, tip: str | None, on_skip: Callable[[str], None] = warn) -> list[tuple[str, Json]]:
    everything = entries(branch.git, tip, "-r") if tip else {}
    named = ((path.decode(errors="replace"), entry) for path, entry in everything.items() if entry.is_file)
    files = [(path, entry) for path, entry in named if _is_month_file(path)]
    by_member: dict[str, list[Json]] = defaultdict(list)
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
    return [(member, label) for member, labels in by_member.items() for label in merged(labels)]


def _is_month_file(path: str) -> bool:
    return path.startswith(f"{FOLDER}/") and path.endswith(SUFFIX) and path.count("/") == 2
