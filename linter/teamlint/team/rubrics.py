"""The rules for a scorer's content that a schema cannot state."""

import re

from teamlint.findings import Fault, Note, Span
from teamlint.syntax.nodes import Node
from teamlint.team.default_scorers import VARIABLES
from teamlint.team.documents import Document
from teamlint.wording import quote

FOLDER_PLACEHOLDER = "${TEAMAI_SCORER_DIR}"


def check_rubric(document: Document, *, in_folder: bool) -> None:
    document.check_shape()
    root = document.root
    if root.type != "mapping":
        return
    _check_unique_labels(document, root["labels"].items)
    _check_passing_score(document, root["labels"].items, root["passingScore"])
    for glob in root["check"]["protect"].strings:
        if glob.text and (reason := _why_bad_glob(glob.text)):
            help = "Write a glob relative to the repo, such as `tests/**`."
            document.reject(glob.span, f"the protected glob {quote(glob.text)} {reason}", help)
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


def _why_bad_glob(glob: str) -> str | None:
    if glob.startswith(":"):
        return "starts with `:`"
    if "\\" in glob:
        return "holds a backslash"
    for segment in glob.split("/"):
        if segment in ("", ".", ".."):
            return "has an empty, `.` or `..` part"
        if reason := _why_bad_class(segment):
            return reason
    return None


def _why_bad_class(segment: str) -> str | None:
    # A `]` right after the opening bracket, or after its negation, is an ordinary member.
    for members, closing in re.findall(r"\[[!^]?(\]?[^\]]*)(\]?)", segment):
        if not closing:
            return "has a `[` that is not closed before the next `/`"
        if re.search(r"\[:[A-Za-z]+:$", members):
            return "uses a named class such as `[:alpha:]`"
        if any(last and first > last for first, last in re.findall(r"(.)(?:-(.))?", members)):
            return "has a range that runs backwards"
    return None
