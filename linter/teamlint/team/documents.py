"""Reading and parsing each of a team's files once, and keeping what was wrong with it."""

import json
import re
from collections.abc import Iterable
from functools import cached_property

from teamlint.findings import Fault, Level, Span
from teamlint.source.decoding import DAMAGED_UTF8, UTF8
from teamlint.source.store import MAX_CHARACTERS, MAX_FILE_BYTES, NOT_IN_CLONE
from teamlint.source.tree import File, Tree
from teamlint.syntax import frontmatter
from teamlint.syntax.composer import TAB_INDENT
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.look_alikes import LookAlike, look_alikes
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.schema import validate
from teamlint.syntax.yaml import parse_yaml


class Document:
    def __init__(self, path: str, role: str, text: str) -> None:
        self.path = path
        self.role = role  # what the file is, such as "scorer": the name of its schema
        self.text = text
        self.root: Node = MISSING  # stays missing if the file does not parse
        self.body_start = 0  # where a Markdown file's text starts
        self.faults: list[Fault] = []

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def is_valid(self) -> bool:
        return all(fault.level != "fail" for fault in self.faults)

    @cached_property
    def look_alikes(self) -> list[LookAlike]:
        """In the order of the file."""
        return sorted(set(look_alikes(self.root, self.text)))

    def check_shape(self, root: Node | None = None) -> None:
        if self.root:
            self.faults += validate(root or self.root, self.role)

    def reject(self, span: Span, message: str, help: str) -> None:
        self.faults.append(Fault("invalid", span, message, help))


class Documents:
    """Every file that the team model has opened, by path."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.opened: dict[str, Document] = {}

    def __getitem__(self, path: str) -> Document:
        return self.opened[path]

    def text(self, path: str, role: str, garbled: Level = "fail") -> Document:
        """A file that teamai uses as text. `garbled` is the level for one that is not UTF-8."""
        if path not in self.opened:
            document, file = self._open(path, role)
            _check_encoding(document, file, garbled)
            if len(document.text) > MAX_CHARACTERS:
                message = f"the text is longer than {MAX_CHARACTERS:,} characters, so it was checked only for leaks"
                document.faults.append(Fault("limit", Span(path), message, "Shorten it."))
                document.text = ""
        return self.opened[path]

    def yaml(self, path: str, role: str) -> Document:
        """A parsed YAML file. The caller checks its shape."""
        if path not in self.opened:
            document, file = self._open(path, role)
            if file.text is not None:
                _keep(document, parse_yaml(path, file.text, CORE))
                _check_encoding(document, file, "fail", used=document.root)
        return self.opened[path]

    def markdown(self, path: str, role: str, *, required: bool, garbled: Level = "fail") -> Document:
        """A Markdown file with its frontmatter parsed. `required` makes a lack of one a fault."""
        if path not in self.opened:
            document, file = self._open(path, role)
            if file.text is not None:
                parse_frontmatter(document, file.text, required=required)
                _check_encoding(document, file, garbled)
        return self.opened[path]

    def _open(self, path: str, role: str) -> tuple[Document, File]:
        file = self.tree.read(path)
        document = self.opened[path] = Document(path, role, file.text or "")
        if file.text is None:
            document.faults.append(unread_fault(file))
        return document, file


def parse_frontmatter(document: Document, text: str, *, required: bool) -> None:
    """`text` is the document's own, or a stand-in of the same length."""
    block = frontmatter.find_block(text)
    if block is None:
        if required:
            document.faults.append(frontmatter.why_missing(document.path, text))
        return
    document.body_start = block.body
    yaml = text[block.start : block.end]
    parsed = parse_yaml(document.path, yaml, FRONTMATTER, block.start)
    if isinstance(parsed, Fault) and parsed.cause is TAB_INDENT:
        lenient = parse_yaml(document.path, frontmatter.without_tab_indents(yaml), FRONTMATTER, block.start)
        if isinstance(lenient, Node):
            document.faults.append(frontmatter.tab_indent(parsed.span))
            parsed = lenient
    _keep(document, parsed)
    if document.root.type == "null":
        document.root = Node("mapping", document.path, 0, 3, {})
    if hidden_keys := frontmatter.cut_short(document.path, text, block):
        document.faults.append(hidden_keys)


def unread_fault(file: File) -> Fault:
    """Why a file has no text."""
    span = Span(file.path)
    if file.error:
        message = f"the file cannot be read, so it was not checked: {file.error}"
        if file.error == NOT_IN_CLONE:
            return Fault("unreadable", span, message, "Check the commit out once, or clone without `--filter`.")
        return Fault("unreadable", span, message, "Make it a regular, readable file, or remove it.")
    if file.binary:
        return Fault("encoding", span, "the file holds binary data, not text", "Save it as UTF-8 text.")
    message = f"the file is larger than {MAX_FILE_BYTES >> 20} MiB, so it was not checked, not even for leaks"
    return Fault("limit", span, message, "Split it, or keep it out of the team repo.")


def _keep(document: Document, parsed: Node | Fault) -> None:
    if isinstance(parsed, Fault):
        document.faults.append(parsed)
    else:
        document.root = parsed


def _check_encoding(document: Document, file: File, garbled: Level, used: Node = MISSING) -> None:
    """`used` is the part that teamai uses, if not all of it: garbled comments do no harm."""
    if file.encoding == UTF8 or file.text is None:
        return
    help = "Save it as UTF-8."
    if file.encoding.startswith("UTF-"):
        message = f"the file is {file.encoding}, and teamai reads only UTF-8"
        document.faults.append(Fault("encoding", Span(file.path), message, help))
        return
    damaged = file.encoding == DAMAGED_UTF8
    pattern = "\ufffd+" if damaged else "[^\x00-\x7f]+"
    first = re.search(pattern, file.text)
    if first and (not used or re.search(pattern, json.dumps(used.data, ensure_ascii=False))):
        cause = "these bytes are not valid UTF-8" if damaged else f"the file is {file.encoding}, not UTF-8"
        message = f"{cause}, so members get garbled text"
        document.faults.append(Fault("encoding", Span(file.path, *first.span()), message, help, garbled))


def withhold_values(faults: list[Fault], values: Iterable[Node]) -> list[Fault]:
    """The faults, naming none of these values.

    A short or numeric password escapes the leak scanner, so masking alone would not hide it.
    """
    if not faults:
        return faults
    private = {node.span for node in values if node.type in ("string", "number", "boolean") and node.text.strip()}
    return [
        fault._replace(**fault.without_value._asdict()) if fault.without_value and fault.span in private else fault
        for fault in faults
    ]
