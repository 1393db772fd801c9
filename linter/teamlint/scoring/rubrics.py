"""A scorer frozen as text, and the rubric that is read from that text."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, NotRequired, TypedDict, cast

from teamlint.machine.clones import Clone
from teamlint.scoring.store.json import Json, digest, present
from teamlint.source.git import Repository
from teamlint.source.store import join
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document, parse_frontmatter
from teamlint.team.items import Item
from teamlint.team.layout import folder_contents
from teamlint.team.scorers import check_rubric

_DEFAULT_RATE = 25


class RubricVersion(TypedDict):
    """How a lease or a label names a pin."""

    sourceHash: str
    teamRevision: NotRequired[str]
    relativePath: NotRequired[str]  # only in an attempt


class Pin(NamedTuple):
    """A scorer's text as it was at one moment, and the hash that names it."""

    source_hash: str
    content: str
    relative_path: str | None = None
    team_revision: str | None = None
    files: Mapping[str, str] | None = None  # a folder's support files, by path

    @classmethod
    def of(cls, data: Json) -> "Pin":
        """The pin in `data`, which fits the schema `pin`."""
        optional = (data.get(key) for key in ("relativePath", "teamRevision", "files"))
        return cls(data["sourceHash"], data["content"], *optional)

    @classmethod
    def freeze(cls, content: str, relative_path: str | None = None, files: Mapping[str, str] | None = None) -> "Pin":
        """Pins a single file as it is, or with `files` a folder, which is hashed with LF endings."""
        if files is None:
            return cls(digest(content), content, relative_path)
        content, *texts = (text.replace("\r\n", "\n") for text in (content, *(files[path] for path in sorted(files))))
        files = dict(zip(sorted(files), texts, strict=True))
        whole = content + "".join(f"\0{path}\0{text}" for path, text in files.items())
        return cls(digest(whole), content, relative_path, None, files)

    @property
    def version(self) -> RubricVersion:
        return cast(RubricVersion, present(sourceHash=self.source_hash, teamRevision=self.team_revision))

    @property
    def json(self) -> Json:
        return present(**self.version, relativePath=self.relative_path, content=self.content, files=self.files)


class LabelChoice(NamedTuple):
    """One of a scorer's labels."""

    value: str
    score: float
    description: str


class Check(NamedTuple):
    """A command that must pass before a judge is asked."""

    run: str
    protect: tuple[str, ...]  # globs of the files that are put back first


class Rubric(NamedTuple):
    """A scorer's prompt, labels and settings, as read from its pin."""

    name: str
    pin: Pin
    prompt: str
    choices: Mapping[str, LabelChoice]  # by value, in the file's order
    passing_score: float
    sampling_rate: float
    model: str | None
    tool: str | None
    isolation: str | None
    check: Check | None  # None also where `stages` leaves it out

    def passes(self, value: str) -> bool:
        return self.choices[value].score >= self.passing_score

    @property
    def best_failing(self) -> str:
        """The label that a failed check gives."""
        return max(
            (each for each in self.choices.values() if not self.passes(each.value)), key=lambda it: it.score
        ).value


class InvalidRubric(Exception):
    """A scorer's text is not valid. The message is its first fault."""


def read_rubric(name: str, pin: Pin) -> Rubric:
    """The rubric in a pin. Raises InvalidRubric for any text that the linter would fail."""
    read = _read(pin.content)
    if isinstance(read, str):
        raise InvalidRubric(read)
    return read._replace(name=name, pin=pin)


@lru_cache(maxsize=256)
def _read(content: str) -> Rubric | str:
    """The rubric in a text, with no name yet, or the first fault. Cached, since many runs pin one text."""
    document = Document("scorers/pinned.md", "scorer", content.removeprefix("\ufeff"))
    parse_frontmatter(document, document.text, required=True)
    check_rubric(document, in_folder=True)
    if not document.is_valid:
        return next(fault.message for fault in document.faults if fault.level == "fail")
    root = document.root
    choices = [LabelChoice(*(label[key].data for key in LabelChoice._fields)) for label in root["labels"].items]
    return Rubric(
        "",
        Pin("", content),
        document.body,
        {choice.value: choice for choice in choices},
        root["passingScore"].data,
        root["samplingRate"].data if root["samplingRate"] else _DEFAULT_RATE,
        root["model"].string,
        root["tool"].string,
        root["isolation"].string,
        _check_in(root),
    )


def _check_in(root: Node) -> Check | None:
    check = root["check"]
    applies = check and ("stages" not in root or "check" in root["stages"].data)
    return Check(check["run"].text, tuple(glob.text for glob in check["protect"].items)) if applies else None


def answer_schema(rubrics: Sequence[Rubric]) -> Json:
    """What a judge must reply: one answer, or for a batch one under each scorer's name."""
    answers = {
        rubric.name: _all_of({"label": {"enum": list(rubric.choices)}, "reasoning": {"type": "string"}})
        for rubric in rubrics
    }
    return _all_of(answers) if len(rubrics) > 1 else answers[rubrics[0].name]


def _all_of(properties: Json) -> Json:
    return {"type": "object", "required": list(properties), "additionalProperties": False, "properties": properties}


def pin_scorer(clone: Clone, scorer: Item) -> Pin:
    """Freezes one of the team's valid scorers."""
    tree, folder = clone.tree, scorer.folder
    paths = [path for path, _ in folder_contents(tree, folder)] if folder else [scorer.path]
    # The bytes, since the tree's text has no byte order mark and the hash covers it.
    data = {path: tree.blob(path).data for path in paths}
    texts = {path: each.decode("utf-8", "replace") for path, each in data.items()}
    content = texts.pop(scorer.path)
    files = {path.removeprefix(f"{folder}/"): text for path, text in texts.items()} if folder else None
    repository = clone.repository()
    revision = _shared_revision(repository, tree.prefix, data) if repository else None
    return Pin.freeze(content, scorer.path, files)._replace(team_revision=revision)


def _shared_revision(repository: Repository, prefix: str, data: dict[str, bytes]) -> str | None:
    """A commit that others can fetch, and that holds these very bytes: HEAD, else where HEAD left `origin`."""

    def answer(*arguments: str) -> list[str]:
        return os.fsdecode(repository.attempt(*arguments).stdout).split()

    unpushed = answer("rev-list", "--boundary", "HEAD", "--not", "--remotes=origin", "--")
    shared = [id[1:] for id in unpushed if id[0] == "-"] if unpushed else answer("rev-parse", "--verify", "-q", "HEAD")
    for commit in shared:
        held = (repository.attempt("cat-file", "blob", f"{commit}:{join(prefix, path)}") for path in data)
        if all(not done.returncode and done.stdout == each for done, each in zip(held, data.values(), strict=True)):
            return commit
    return None
