"""Everything under `scorers/`: scorers and their rubrics, `scoring.yaml`, and what does not belong there."""

from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Fault, Fix, Note, Span
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team import default_scorers
from teamlint.team.default_scorers import VARIABLES
from teamlint.team.documents import Document, Documents
from teamlint.team.items import Item
from teamlint.team.layout import Found, folder_faults, survey
from teamlint.team.names import is_token, why_unsafe
from teamlint.team.protected import check_globs
from teamlint.wording import quote

MARKER = str(kinds.SCORER.marker)
SETTINGS_FILE = "scoring.yaml"


class ScoringSettings(NamedTuple):
    """One `scoring.yaml`."""

    namespace: str | None
    document: Document


class Scorers:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self.items: list[Item] = []
        self.settings: list[ScoringSettings] = []
        self.strays: list[Fault] = []
        for found in survey(documents.tree, "scorers", MARKER):
            if found.name == "README.md":
                continue
            if found.name == SETTINGS_FILE and found.entry is Entry.FILE:
                self.settings.append(ScoringSettings(found.namespace, documents.yaml(found.path, "scoring")))
                documents[found.path].check_shape()
            elif (name := found.name if found.marker else found.stem(".md")) is not None:
                self._load(found, name)
            else:
                self.strays.append(self._stray(found))

    def _load(self, found: Found, name: str) -> None:
        path = found.marker or found.path
        if not is_token(name) or name.endswith(".md"):
            document = self._documents.text(path, "scorer")
            help = "Use letters, digits, `.`, `_` and `-`. Start with a letter or digit, and end in `.md` once."
            document.reject(Span(path), f"{quote(name)} cannot be a scorer's name", help)
            return
        if name in default_scorers.VARIABLES:
            document = self._override(found, name)
        else:
            document = self._documents.markdown(path, "scorer", required=True)
            check_rubric(document, in_folder=bool(found.marker))
            if found.marker:
                document.faults += folder_faults(self._documents.tree, found.path, path, "scorer")
        folder = found.path if found.marker else None
        self.items.append(Item(kinds.SCORER, name, found.namespace, Span(path), document.root, folder))

    def _override(self, found: Found, name: str) -> Document:
        document = self._documents.text(found.marker or found.path, "scorer")
        if found.marker:
            message = f"{quote(name)} replaces one of teamai's own scorers, which only a single file can do"
            document.reject(Span(found.marker), message, f"Move it to {quote(found.path + '.md')}.")
        elif document.is_valid:
            default_scorers.parse_override(document, name)
            check_rubric(document, in_folder=False)
        return document

    def _stray(self, found: Found) -> Fault:
        stem, _, suffix = found.name.rpartition(".")
        fix = None
        message = f"{quote(found.name)} is not a scorer, and teamai allows nothing else here"
        help = "Move it out of `scorers/`, or into a scorer's folder beside its `SCORER.md`."
        if found.entry is Entry.FOLDER and found.namespace is None:
            message = f"{quote(found.name)} cannot be a namespace: it {why_unsafe(found.name)}"
            help = "Rename the folder."
        elif found.entry is Entry.FOLDER:
            message = f"the folder {quote(found.name)} has no `SCORER.md`, and namespaces do not nest"
            help = "Add `SCORER.md`, spelt exactly so, or move its scorers up one level."
        elif found.entry is not Entry.FILE:
            message = f"{quote(found.name)} is a {found.entry.value}, which teamai does not read as a scorer"
            help = "Replace it with a regular file."
        elif stem.lower() == "scoring" and suffix.lower() in ("yml", "yaml"):
            help = f"Rename it to {quote(SETTINGS_FILE)}."
            fix = Fix(Span(found.path), found.path.removesuffix(found.name) + SETTINGS_FILE, safe=False)
        elif suffix.lower() in ("md", "markdown"):
            help = f"Rename it to {quote(stem + '.md')}."
        elif found.name in (".gitkeep", ".DS_Store"):
            help = "Delete it. A `README.md` can keep an empty folder in git."
        return Fault("stray", Span(found.path), message, help, fix=fix)


FOLDER_PLACEHOLDER = "${TEAMAI_SCORER_DIR}"


def check_rubric(document: Document, *, in_folder: bool) -> None:
    document.check_shape()
    root = document.root
    if root.type != "mapping":
        return
    _check_unique_labels(document, root["labels"].items)
    _check_passing_score(document, root["labels"].items, root["passingScore"])
    check_globs(document, root["check"]["protect"])
    if not document.body.replace("\ufeff", "").strip():
        closing = document.text.rindex("---", 0, document.body_start)
        help = "Below this line, tell the judge what to decide."
        document.reject(Span(document.path, closing, closing + 3), "the scorer has no prompt", help)
    at = document.text.find(FOLDER_PLACEHOLDER, document.body_start)
    if at >= 0 and not in_folder:
        stem = document.path.removesuffix(".md")
        must_stay_a_file = stem.rpartition("/")[2] in VARIABLES
        document.reject(
            Span(document.path, at, at + len(FOLDER_PLACEHOLDER)),
            f"{quote(FOLDER_PLACEHOLDER)} stands for a scorer's folder, and this scorer is a single file",
            "Put the text in this file." if must_stay_a_file else f"Move the file to {quote(stem + '/SCORER.md')}.",
        )


def _check_unique_labels(document: Document, labels: list[Node]) -> None:
    seen: dict[str, Node] = {}
    for label in labels:
        value = label["value"]
        if value.string and (first := seen.setdefault(value.text, label)) is not label:
            span = label.span if label.is_alias else value.span
            related = (Note(first["value"].span, "first used here"),)
            message = f"the label {quote(value.text)} is used twice"
            document.faults.append(Fault("invalid", span, message, "Give each label its own value.", "fail", related))


def _check_passing_score(document: Document, labels: list[Node], passing: Node) -> None:
    scores = [score for label in labels if (score := label["score"].number) is not None]
    if passing.number is None or len(scores) < max(2, len(labels)):
        return
    low, high = min(scores), max(scores)
    if low < passing.number <= high:
        return
    outcome = "no label fails" if passing.number <= low else "no label passes"
    help = f"Choose a value above {low} and at most {high}." if low < high else "Give the labels different scores."
    document.reject(passing.span, f"with `passingScore` at {passing.text}, {outcome}", help)
