"""Everything under `scorers/`: scorers, `scoring.yaml`, and what does not belong there."""

from typing import NamedTuple

from teamlint.findings import Fault, Fix, Span
from teamlint.source.store import Entry
from teamlint.team import default_scorers, kinds
from teamlint.team.documents import Document, Documents
from teamlint.team.folders import folder_faults
from teamlint.team.items import Item
from teamlint.team.layout import Found, survey
from teamlint.team.names import is_token, why_unsafe
from teamlint.team.rubrics import check_rubric
from teamlint.wording import quote

MARKER = "SCORER.md"
SETTINGS_FILE = "scoring.yaml"


class Settings(NamedTuple):
    """One `scoring.yaml`."""

    namespace: str | None
    document: Document


class Scorers:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self.items: list[Item] = []
        self.settings: list[Settings] = []
        self.strays: list[Fault] = []
        self.unjudged_templates: list[Span] = []
        for found in survey(documents.tree, "scorers", MARKER):
            if found.name == "README.md":
                continue
            if found.name == SETTINGS_FILE and found.entry is Entry.FILE:
                self.settings.append(Settings(found.namespace, documents.yaml(found.path, "scoring")))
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
            self.unjudged_templates += default_scorers.parse_override(document, name)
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
