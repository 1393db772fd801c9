"""Everything under `calibration/`: cases with known answers, thresholds, and a judge's recorded answers."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from itertools import chain, islice, product
from typing import NamedTuple

from teamlint.findings import Fault, Span
from teamlint.source.store import Entry
from teamlint.source.tree import ENCODINGS, File, Tree
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team import default_scorers
from teamlint.team.documents import open_yaml, unread_fault
from teamlint.team.items import Item
from teamlint.team.layout import folder_contents
from teamlint.team.model import Team
from teamlint.team.sampling_rate import at_other_rates, without_rate
from teamlint.wording import listed, near_miss, quote, suggestion

FOLDER = "calibration"
THRESHOLDS_FILE = f"{FOLDER}/thresholds.yaml"
ANSWERS, RECORDING = "answers.yaml", "recording.json"

_MOST_READINGS = 1000
_FOR_PEOPLE = "README.md"
_LITTER = (".gitkeep", ".DS_Store")
_ABOUT_THE_WORK = ("task.md", "commits.txt", "gaps.txt")
_CASE_FILES = ("diff.patch", "outputs.json", *_ABOUT_THE_WORK)
_CASE_HOLDS = listed([*_CASE_FILES, "transcripts/*", "logs/*", "repo/**"])


class Case(NamedTuple):
    name: str
    label: str
    by: str  # `person` or `model`
    author: str | None  # the model that did the work, or else its tool
    files: dict[str, str]  # all that the judge may see, by path in the case's folder


class Suite:
    """One scorer's folder. Its cases can be trusted only while it has no `faults` and nothing `unpaired`."""

    def __init__(self, tree: Tree, scorer: str, definitions: list[Item]) -> None:
        self.tree = tree
        self.scorer = scorer
        self.definitions = definitions  # the scorer, in each namespace that has it
        self.folder = f"{FOLDER}/{scorer}"
        self.answers_path, self.recording_path = f"{self.folder}/{ANSWERS}", f"{self.folder}/{RECORDING}"
        self.faults: list[Fault] = []
        self.answers = read_checked(tree, self.answers_path, "calibration-answers", self.faults)["cases"].entries
        are_answers_whole = all(fault.kind == "unknown-key" for fault in self.faults)
        self.files: dict[str, dict[str, File]] = {}  # by case's folder, and path in it
        self.evidence = {name: self._read_case(f"{self.folder}/{name}") for name in self._case_names()}
        self.unpaired = list(self._unpaired()) if are_answers_whole else []
        self.faults += self._unknown_labels(self._labels()) if self._labels() else []

    @property
    def cases(self) -> list[Case]:
        return [
            Case(name, each["label"].text, each["by"].text, each["author"].string, self.evidence[name])
            for name, each in sorted(self.answers.items())
        ]

    def _unknown_labels(self, labels: list[str]) -> Iterator[Fault]:
        for answer in self.answers.values():
            if (label := answer["label"]).string is not None and label.text not in labels:
                help = suggestion(label.text, labels, f"Use {listed(labels, 'or')}.")
                yield Fault("invalid", label.span, f"{quote(label.text)} is not a label of {quote(self.scorer)}", help)

    def _labels(self) -> list[str]:
        """Of any definition. Empty while one of them has lost its labels, which is reported there."""
        values = [[label["value"].string for label in each.node["labels"].items] for each in self.definitions]
        if not all(each and all(each) for each in values):
            return []
        return list(dict.fromkeys(value for each in values for value in each if value))

    def _case_names(self) -> Iterator[str]:
        for name, entry in self.tree.children(self.folder).items():
            if entry is Entry.FOLDER and name not in (ANSWERS, RECORDING):
                yield name
            elif name not in (ANSWERS, RECORDING, _FOR_PEOPLE, *_LITTER):
                self.faults.append(_stray(f"{self.folder}/{name}", entry, (ANSWERS, RECORDING), "a case"))

    def _read_case(self, folder: str) -> dict[str, str]:
        paths, faults = [], []
        for path, entry in sorted(self.tree.below(folder)):
            inner = path[len(folder) + 1 :]
            if is_passed_over(inner):
                continue
            if entry is not Entry.FILE:
                faults.append(_not_regular(path, entry))
            elif is_evidence(inner):
                paths.append(path)
            else:
                message = f"{quote(inner)} is no part of a case, so the judge would not see it"
                faults.append(Fault("stray", Span(path), message, f"A case holds {_CASE_HOLDS}. Rename or remove it."))
        self.files[folder] = {file.path[len(folder) + 1 :]: file for file in self.tree.stream(paths)}
        files = [file.transcoded() for file in self.files[folder].values()]
        faults += [_without_text(file) for file in files if file.text is None]
        texts = {file.path[len(folder) + 1 :]: file.text for file in files if file.text is not None}
        if not faults and all(path.startswith("repo/") or path in _ABOUT_THE_WORK for path in texts):
            help = "Add `diff.patch`, `outputs.json`, a transcript or a log."
            faults.append(Fault("invalid", Span(folder), "the case shows no work to judge", help))
        self.faults += faults
        return dict(sorted(texts.items()))

    def _unpaired(self) -> Iterator[Fault]:
        if self.evidence and self.answers_path not in self.tree.entries:
            if not near_miss(ANSWERS, self.tree.children(self.folder)):  # which is reported as a stray
                help = f"Add {quote(self.answers_path)}, with `version: 1` and each case's answer under `cases`."
                yield Fault("invalid", Span(self.folder), "no case here has a known answer", help)
            return
        unanswered = [name for name in self.evidence if name not in self.answers]
        caseless = [name for name in self.answers if name not in self.evidence]
        for name in unanswered:
            help = f"Add it under `cases` in {quote(self.answers_path)}, or remove the folder."
            yield Fault("invalid", Span(f"{self.folder}/{name}"), f"the case {quote(name)} has no known answer", help)
        for name in caseless:
            advice = (
                f"Add {quote(f'{self.folder}/{name}/')}, with files that git does not ignore, or remove the answer."
            )
            message = f"the answer for {quote(name)} has no case"
            yield Fault("invalid", self.answers[name].key_span, message, suggestion(name, unanswered, advice))


class Calibration:
    def __init__(self, team: Team) -> None:
        self._tree = tree = team.tree
        self.definitions: dict[str, list[Item]] = {}
        for item in team.scorers.items:
            if item.name not in default_scorers.VARIABLES:
                self.definitions.setdefault(item.name, []).append(item)
        self.folders = [name for name, entry in tree.children(FOLDER).items() if entry is Entry.FOLDER]
        self.faults: list[Fault] = []  # those that concern every scorer
        self._thresholds = read_checked(tree, THRESHOLDS_FILE, "calibration-thresholds", self.faults)
        for name, entry in tree.children(FOLDER).items():
            if entry is not Entry.FOLDER and name not in ("thresholds.yaml", _FOR_PEOPLE, *_LITTER):
                self.faults.append(_stray(f"{FOLDER}/{name}", entry, ("thresholds.yaml",), "a scorer"))
        for name, own in self._thresholds["scorers"].entries.items():
            if name not in self.definitions:
                self.faults.append(self._no_scorer(name, own.key_span, "Remove these thresholds."))
        self.faults += self._forgotten_limits()

    @cached_property
    def is_used(self) -> bool:
        """A team may have had a folder of this name for something else."""
        return THRESHOLDS_FILE in self._tree.entries or any(
            name in self.definitions or ANSWERS in self._tree.children(f"{FOLDER}/{name}") for name in self.folders
        )

    def suite(self, scorer: str) -> Suite:
        suite = Suite(self._tree, scorer, self.definitions.get(scorer, []))
        if not suite.definitions:
            suite.faults = [self._no_scorer(scorer, Span(suite.folder), "Name the folder after its scorer.")]
            suite.unpaired = []
        return suite

    def thresholds(self, scorer: str) -> dict[str, float]:
        written = self._thresholds["defaults"].entries | self._thresholds["scorers"][scorer].entries
        return {name: node.number for name, node in written.items() if node.number is not None}

    @property
    def gated_scorers(self) -> list[str]:
        """Those with thresholds of their own."""
        return [name for name in self._thresholds["scorers"].entries if self.thresholds(name)]

    def _forgotten_limits(self) -> Iterator[Fault]:
        """No value, `.nan` and `.inf` all read as None, which would lift the threshold unnoticed."""
        for limits in (self._thresholds["defaults"], *self._thresholds["scorers"].entries.values()):
            for name, node in limits.entries.items():
                if (node.type == "null" and not node.text) or (node.type == "number" and node.number is None):
                    message = f"{quote(name)} {'is not finite' if node.text else 'has no value'}"
                    yield Fault("invalid", node.span, message, "Give it a number, or `null`.")

    def _no_scorer(self, name: str, span: Span, advice: str) -> Fault:
        message = f"the team has no scorer {quote(name)} to calibrate"
        return Fault("invalid", span, message, suggestion(name, self.definitions, advice))


def is_in_case(path: str) -> bool:
    """Whether a path from the team root lies in a case's folder."""
    return path.startswith(f"{FOLDER}/") and path.count("/") > 2


def is_evidence(path: str) -> bool:
    """Whether a path within a case's folder is given to the judge."""
    folder, _, rest = path.partition("/")
    if folder in ("transcripts", "logs"):
        return bool(rest) and "/" not in rest
    return bool(rest) if folder == "repo" else path in _CASE_FILES


def is_passed_over(path: str) -> bool:
    """Whether a path within a case's folder is skipped without a finding."""
    return path == _FOR_PEOPLE or path.rpartition("/")[2] in _LITTER


def read_checked(tree: Tree, path: str, schema: str, faults: list[Fault]) -> Node:
    """Missing if the file is absent or does not parse."""
    if (entry := tree.entry(path)) is None:
        return MISSING
    if entry is not Entry.FILE:
        faults.append(_not_regular(path, entry))
        return MISSING
    if (file := tree.read(path).transcoded()).text is None:
        faults.append(_without_text(file))
        return MISSING
    document = open_yaml(file, schema)
    document.check_shape()
    faults += document.faults
    return document.root


def _without_text(file: File) -> Fault:
    if file.is_binary:
        return Fault("encoding", Span(file.path), "the file holds binary data, not text", "Remove it, or save as text.")
    return unread_fault(file)._replace(kind="unreadable")


def _not_regular(path: str, entry: Entry) -> Fault:
    message = f"{quote(path.rpartition('/')[2])} is a {entry.value}, which calibration does not read"
    return Fault("stray", Span(path), message, "Replace it with a regular file.")


def _stray(path: str, entry: Entry, files: tuple[str, ...], owner: str) -> Fault:
    name = path.rpartition("/")[2]
    message = f"calibration does not read the {entry.value} {quote(name)}"
    advice = f"Only {listed([*files, _FOR_PEOPLE], most=None)} belong here, beside a real folder for {owner}."
    return Fault("stray", Span(path), message, suggestion(name, files, advice))


_MOST_NAMED = 5


class Recording:
    """A file of recorded votes. Its content can be trusted only while it has no `faults`."""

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
        now = {name: self._suite.files[f"{self._suite.folder}/{name}"] for name in self._suite.evidence}
        cases = {
            "edited": [name for name in now if name in recorded and not _matches(recorded[name], now[name])],
            "added": [name for name in now if name not in recorded],
            "removed": [name for name in recorded if name not in now],
        }
        rubric = f"the rubric {quote(self.root['rubric']['path'].text)}"
        changes = [] if self.has_same_rubric else [f"{rubric} was {'edited' if self.scorer else 'moved or removed'}"]
        for change, names in cases.items():
            if names:
                noun, verb = ("case", "was") if len(names) == 1 else ("cases", "were")
                changes.append(f"the {noun} {listed(names, most=_MOST_NAMED)} {verb} {change}")
        return changes

    @property
    def _how_to_renew(self) -> str:
        return f"record it again with {quote(f'teamlint calibrate {self._suite.scorer} --record')}."

    @cached_property
    def has_same_rubric(self) -> bool:
        recorded = self.root["rubric"]["fingerprint"].text
        return self.scorer is not None and _rubric_matches(recorded, self._suite.tree, self.scorer)

    def _odd_votes(self) -> Iterator[Fault]:
        votes = [case["votes"] for case in self.root["cases"].entries.values()]
        if len({len(each.items) for each in votes}) > 1:
            yield Fault("invalid", Span(self.path), "the cases differ in their number of votes", "")
        if self.scorer and self.has_same_rubric:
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
    """That of the scorer's files without `samplingRate`, which plays no part in an answer."""
    texts, main = _texts(_rubric_files(tree, scorer)), _main_file(scorer)
    return fingerprint(texts | {main: without_rate(texts[main])})


def _rubric_matches(recorded: str, tree: Tree, scorer: Item) -> bool:
    """An earlier release's fingerprint covers `samplingRate`, so the rates that the rubric may have had are tried."""
    main = _main_file(scorer)
    return any(
        fingerprint(texts | {main: text}) == recorded
        for at, texts in enumerate(_readings(_rubric_files(tree, scorer)))
        for text in chain(
            (without_rate(texts[main]), texts[main]), at_other_rates(texts[main]) if at <= len(ENCODINGS) else ()
        )
    )


def _matches(recorded: str, files: Mapping[str, File]) -> bool:
    return any(fingerprint(texts) == recorded for texts in _readings(files))


def _readings(files: Mapping[str, File]) -> Iterator[dict[str, str]]:
    """The files' texts, in each way that a recorder may have read those that are not UTF-8, likeliest first."""
    yield (texts := _texts(files))
    foreign = {
        path: [*map(file.read_as, ENCODINGS), "" if file.is_binary else texts[path]]
        for path, file in files.items()
        if not file.is_utf8
    }
    if foreign:
        alike, mixed = zip(*foreign.values(), strict=True), islice(product(*foreign.values()), _MOST_READINGS)
        yield from (texts | dict(zip(foreign, each, strict=True)) for each in chain(alike, mixed))


def _main_file(scorer: Item) -> str:
    return scorer.path.removeprefix(f"{scorer.folder}/") if scorer.folder else ""


def _texts(files: Mapping[str, File]) -> dict[str, str]:
    return {path: file.transcoded().text or "" for path, file in files.items()}


def _rubric_files(tree: Tree, scorer: Item) -> dict[str, File]:
    """The scorer's file, or its folder less hidden files."""
    folder = scorer.folder
    if folder is None:
        return {"": tree.read(scorer.path)}
    paths = [path for path, entry in folder_contents(tree, folder) if entry is Entry.FILE]
    return {file.path[len(folder) + 1 :]: file for file in tree.stream(paths)}
