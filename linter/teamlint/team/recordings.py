"""A judge's recorded answers, and whether they still fit the rubric and the cases."""

from collections.abc import Iterator, Mapping
from hashlib import sha256

from teamlint.findings import Fault, Span
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.calibration import Suite, read_checked
from teamlint.team.folders import folder_contents
from teamlint.team.items import Item
from teamlint.wording import listed, quote

_MOST_NAMED = 5


class Recording:
    """Its content can be trusted only while it has no `faults`."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self.path = suite.recording_path
        self.exists = suite.tree.entry(self.path) is not None
        faults: list[Fault] = []
        self.root = read_checked(suite.tree, self.path, "calibration-recording", faults)
        self.scorer = next((each for each in suite.definitions if each.path == self.root["rubric"]["path"].text), None)
        if self.exists and not faults:
            faults += self._odd_votes()
        is_newer = (self.root["version"].number or 0) > 1
        help = "A later teamlint wrote it. Upgrade." if is_newer else f"Restore it, or {self._how_to_renew}"
        self.faults = [fault._replace(help=help, fix=None) for fault in faults[:1]]

    @property
    def remedy(self) -> str:
        return self._how_to_renew.replace("record", "Record", 1)

    def changes(self) -> list[str]:
        """What makes it stale, as clauses."""
        recorded = {name: case["fingerprint"].text for name, case in self.root["cases"].entries.items()}
        now = {name: fingerprint(files) for name, files in self._suite.evidence.items()}
        cases = {
            "edited": [name for name in now if recorded.get(name, now[name]) != now[name]],
            "added": [name for name in now if name not in recorded],
            "removed": [name for name in recorded if name not in now],
        }
        rubric = f"the rubric {quote(self.root['rubric']['path'].text)}"
        changes = [] if self._has_same_rubric() else [f"{rubric} was {'edited' if self.scorer else 'moved or removed'}"]
        for change, names in cases.items():
            if names:
                noun, verb = ("case", "was") if len(names) == 1 else ("cases", "were")
                changes.append(f"the {noun} {listed(names, most=_MOST_NAMED)} {verb} {change}")
        return changes

    @property
    def _how_to_renew(self) -> str:
        return f"record it again with {quote(f'teamlint calibrate {self._suite.scorer} --record')}."

    def _has_same_rubric(self) -> bool:
        recorded = self.root["rubric"]["fingerprint"].text
        return self.scorer is not None and rubric_fingerprint(self._suite.tree, self.scorer) == recorded

    def _odd_votes(self) -> Iterator[Fault]:
        votes = [case["votes"] for case in self.root["cases"].entries.values()]
        if len({len(each.items) for each in votes}) > 1:
            yield Fault("invalid", Span(self.path), "the cases differ in their number of votes", "")
        if self.scorer and self._has_same_rubric():
            labels = {label["value"].text for label in self.scorer.node["labels"].items}
            for vote in (vote for each in votes for vote in each.strings if vote.text not in labels):
                yield Fault("invalid", vote.span, f"the vote {quote(vote.text)} is not a label of the rubric", "")


def fingerprint(files: Mapping[str, str]) -> str:
    """The same for a checkout with CRLF. Recordings hold it, so the recipe never changes."""
    whole = sha256()
    for path in sorted(files):
        for text in (path, files[path].replace("\r\n", "\n")):
            data = text.encode("utf-8", "surrogatepass")
            whole.update(b"%d:%b" % (len(data), data))
    return whole.hexdigest()[:16]


def rubric_fingerprint(tree: Tree, scorer: Item) -> str:
    """Of the scorer's file, or of its folder less hidden files."""
    folder = scorer.folder
    if folder is None:
        return fingerprint({"": tree.read(scorer.path).text or ""})
    paths = [path for path, entry in folder_contents(tree, folder) if entry is Entry.FILE]
    return fingerprint({file.path[len(folder) + 1 :]: file.text or "" for file in tree.stream(paths)})
