"""Reading and parsing each of a team's files once, and keeping what was wrong with it."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cached_property

from teamlint.findings import Fault, FaultKind, Level, Span
from teamlint.releases import NEWEST, Release
from teamlint.source.scanner import CleanFiles
from teamlint.source.store import MAX_CHARACTERS, MAX_FILE_BYTES, NOT_IN_CLONE
from teamlint.source.tree import File, Tree
from teamlint.syntax import frontmatter
from teamlint.syntax.composer import TAB_INDENT
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.look_alikes import LookAlike, look_alikes
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.schema import validate
from teamlint.syntax.yaml import parse_yaml

NOT_UTF8 = ("the file is not UTF-8, which is all that teamai reads", "Save it as UTF-8.")


class Document:
    """A file as teamai reads it, with what is wrong inside it."""

    def __init__(self, path: str, role: str, text: str) -> None:
        self.path = path
        self.role = role  # what the file is, such as "scorer": the name of its schema
        self.text = text
        self.root: Node = MISSING  # stays missing if the file does not parse
        self.body_start = 0  # where a Markdown file's text starts
        self.faults: list[Fault] = []
        self.clean = CleanFiles()  # holds the shapes that are known to be valid

    @property
    def body(self) -> str:
        return self.text[self.body_start :]

    @property
    def is_valid(self) -> bool:
        return all(fault.level != "fail" for fault in self.faults)

    @cached_property
    def look_alikes(self) -> list[LookAlike]:
        """In the order of the file."""
        return self.clean.recall(_look_alikes, self.root, self.text)

    def check_shape(self, root: Node | None = None) -> None:
        if self.root:
            self.faults += self.clean.recall(_shape_faults, root or self.root, self.role, self.clean)

    def copy(self) -> "Document":
        """One with faults of its own. The nodes are shared."""
        other = Document(self.path, self.role, self.text)
        other.root, other.body_start, other.faults = self.root, self.body_start, list(self.faults)
        return other

    def reject(self, span: Span, message: str, help: str) -> None:
        self.faults.append(Fault("invalid", span, message, help))

    def soften(self, *kinds: FaultKind) -> None:
        """Makes its faults of these kinds warnings, since teamai delivers the file all the same."""
        self.faults = [fault._replace(level="warn") if fault.kind in kinds else fault for fault in self.faults]

    @property
    def is_unparsed(self) -> bool:
        return not self.root and any(fault.kind == "syntax" for fault in self.faults)

    def explain_unparsed(self, loss: str) -> None:
        """Adds what members lose to a syntax error that leaves no frontmatter."""
        if self.is_unparsed:
            self.faults = [
                fault._replace(message=f"{fault.message}; {loss}") if fault.kind == "syntax" else fault
                for fault in self.faults
            ]


def _look_alikes(root: Node, text: str) -> list[LookAlike]:
    return sorted(set(look_alikes(root, text)))


def _shape_faults(node: Node, role: str, clean: CleanFiles) -> list[Fault]:
    return clean.unless_clean(lambda: validate(node, role), role, node.data)


class Documents:
    """The files that the team model has parsed, by path."""

    def __init__(self, tree: Tree, clean: CleanFiles | None = None, release: Release = NEWEST) -> None:
        self.tree = tree
        self.release = release  # that reads them
        self.clean = clean or CleanFiles()
        self.opened: dict[str, Document] = {}

    def __getitem__(self, path: str) -> Document:
        return self.opened[path]

    def text(self, path: str, role: str) -> Document:
        return self._once(path, lambda file: open_text(file, role))

    def yaml(self, path: str, role: str) -> Document:
        return self._once(path, lambda file: self.clean.recall(open_yaml, file, role).copy())

    def markdown(self, path: str, role: str, *, required: bool) -> Document:
        return self._once(path, lambda file: self.clean.recall(_open_markdown, file, role, required).copy())

    def _once(self, path: str, open: Callable[[File], Document]) -> Document:
        if path not in self.opened:
            self.opened[path] = open(self.tree.read(path))
            self.opened[path].clean = self.clean
        return self.opened[path]


def open_text(file: File, role: str) -> Document:
    """A file that teamai uses as text."""
    document = _open(file, role)
    _check_encoding(document, file)
    if len(document.text) > MAX_CHARACTERS:
        message = f"the text is longer than {MAX_CHARACTERS:,} characters, so it was checked only for leaks"
        document.faults.append(Fault("limit", Span(file.path), message, "Shorten it."))
        document.text = ""
    return document


def open_yaml(file: File, role: str) -> Document:
    """A parsed YAML file. The caller checks its shape."""
    document = _open(file, role)
    if file.text is not None:
        _keep(document, parse_yaml(file.path, file.text, CORE))
        _check_encoding(document, file, used=document.root)
    return document


def open_markdown(file: File, role: str, *, required: bool, garbled: Level = "fail") -> Document:
    """A Markdown file with its frontmatter parsed. `required` makes a lack of one a fault."""
    document = _open(file, role)
    if file.text is not None:
        parse_frontmatter(document, file.text, required=required)
        _check_encoding(document, file, garbled)
    return document


def _open_markdown(file: File, role: str, required: bool) -> Document:
    return open_markdown(file, role, required=required)


def _open(file: File, role: str) -> Document:
    document = Document(file.path, role, file.text or "")
    if file.text is None:
        document.faults.append(unread_fault(file))
    return document


def parse_frontmatter(document: Document, text: str, *, required: bool) -> None:
    """Parses a document's frontmatter. `text` is the document's own, or a stand-in of the same length."""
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
    if file.is_binary:
        return Fault("encoding", span, *NOT_UTF8)
    message = f"the file is larger than {MAX_FILE_BYTES >> 20} MiB, so it was not checked, not even for leaks"
    return Fault("limit", span, message, "Split it, or keep it out of the team repo.")


def _keep(document: Document, parsed: Node | Fault) -> None:
    if isinstance(parsed, Fault):
        document.faults.append(parsed)
    else:
        document.root = parsed


def _check_encoding(document: Document, file: File, level: Level = "fail", used: Node = MISSING) -> None:
    """`used` is the part that teamai uses, if not all of it: garbled comments do no harm."""
    if file.text is None or file.is_utf8 or (used and "\ufffd" not in json.dumps(used.data, ensure_ascii=False)):
        return
    if garbled := re.search("\ufffd+", file.text):
        document.faults.append(Fault("encoding", Span(file.path, *garbled.span()), *NOT_UTF8, level))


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
