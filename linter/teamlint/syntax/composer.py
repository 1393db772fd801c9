"""Building nodes from a YAML parser's events."""

import copy
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NoReturn

from ruamel.yaml import events

from teamlint.findings import Cause, Fault, FaultKind, Note, Span
from teamlint.syntax.dialects import Dialect, Scalar
from teamlint.syntax.nodes import Node
from teamlint.wording import quote

Problem = tuple[int, Cause]  # with its offset

TAB_INDENT = Cause("a tab indents this line, and YAML allows only spaces", "Indent with spaces.")


def glued_comment(text: str, end: int) -> Problem | None:
    if text[end : end + 1] != "#":
        return None
    return end, Cause("a comment must be set off from the value before it", "Put a space before the `#`.")


def tab_in_block(text: str, start: int, end: int) -> Problem | None:
    """Inside a `|` or `>` value, even a blank line must reach the text's indentation before any tab."""
    first = re.compile(r"\n( *)[^ \r\n]").search(text, start, end)
    if not first or not first[1]:
        return None
    tab = re.compile(rf"\n {{0,{len(first[1]) - 1}}}\t").search(text, first.start(), end)
    return tab and (tab.end() - 1, TAB_INDENT)


def shallow_line(text: str, owner: int, start: int, end: int) -> Problem | None:
    """The problem with a quoted or bracketed value that is not indented deeper than the key or dash at `owner`."""
    if text.find("\n", start, end) < 0:
        return None
    indent = owner - text.rfind("\n", 0, owner) - 1
    bracketed = text[end - 1] in "]}"
    for line in re.compile(r"\n( *+)[ \t]*+([^\r\n \t])").finditer(text, start, end):
        depth, at = len(line[1]), line.start(2)
        # The closing bracket may line up with the key, and comments may stand anywhere.
        excused = bracketed and (line[2] == "#" or (at == end - 1 and depth == indent))
        if depth <= indent and not excused:
            what = "bracketed" if bracketed else "quoted"
            message = f"this line continues a {what} value, but is not indented under its key"
            return at, Cause(message, f"Indent it by at least {indent + 1} spaces, or close the value above.")
    return None


MAX_DEPTH = 100
MAX_VALUES = 200_000
# teamai's parser for `.yaml` files takes more uses of one anchor for an attack.
MAX_ALIASES = 99

_STANDARD_TAG = "tag:yaml.org,2002:"
_TAG_TYPES = {"int": "number", "float": "number", "bool": "boolean", "null": "null", "timestamp": "date"}
_LEGACY_TAGS = {
    "!",
    *(_STANDARD_TAG + name for name in (*_TAG_TYPES, "str", "seq", "map", "set", "omap", "pairs", "binary", "merge")),
}


class BadYaml(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class _Open:
    """A list or mapping whose end has not been reached."""

    __slots__ = ("anchor", "depth", "in_flow", "key", "merged", "node", "values_before")

    def __init__(self, node: Node, event: Any, values_before: int) -> None:
        self.node = node
        self.anchor: str | None = event.anchor
        self.in_flow = bool(event.flow_style)
        self.values_before = values_before
        self.depth = 1
        self.key: Node | None = None
        self.merged: list[Node] = []


class Composer:
    """Reads `text`, which starts at `offset` in its file. `restore` undoes the parser's stand-ins."""

    def __init__(self, path: str, text: str, offset: int, dialect: Dialect, restore: dict[int, int]) -> None:
        self._path, self._text, self._offset = path, text, offset
        self._dialect, self._restore = dialect, restore
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # with its number of values and its depth
        self._uses: Counter[str] = Counter()
        self._values = 0
        self._has_tabs = "\t" in text
        self._root: Node | None = None

    def compose(self, stream: Iterable[Any]) -> Node:
        for event in stream:
            kind = type(event)
            if kind is events.ScalarEvent:
                self._add(self._scalar(event), event.anchor, 1, 0)
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                self._begin(event, is_mapping=kind is events.MappingStartEvent)
            elif kind is events.MappingEndEvent or kind is events.SequenceEndEvent:
                self._end(event)
            elif kind is events.AliasEvent:
                self._alias(event)
            elif kind is events.DocumentStartEvent and self._root:
                message = "a second YAML document starts here, and teamai accepts only one"
                self._reject(self._span(event), message, "Remove this `---`, or move the rest to its own file.")
        return self._root or Node("null", self._path, self._offset, self._offset)

    def _scalar(self, event: Any) -> Node:
        text = event.value.translate(self._restore) if self._restore else event.value
        if event.tag:
            type, data = self._tagged(event, text)
        else:
            type, data = ("string", text) if event.style else self._dialect.plain(text)
        start, end = self._offset + event.start_mark.index, self._offset + event.end_mark.index
        node = Node(type, self._path, start, end, data, text)
        self._count(1, node)
        if event.style:
            node.style = event.style
            if event.style in "'\"":
                self._check_layout(node)
            elif self._has_tabs:
                self._check_tabs(event.start_mark.index, event.end_mark.index)
        elif text[-1:] in (":", "-") and self._open and self._open[-1].in_flow:
            self._end_plain_in_flow(node)
        return node

    def _end_plain_in_flow(self, node: Node) -> None:
        """libyaml reads the colon of `{a:}` and the dash of `[-]` as text. teamai's parsers do not."""
        parent = self._open[-1]
        if self._text.startswith(":", node.end - self._offset):
            return
        if node.text == "-":
            self._reject(node.span, "a lone `-` inside brackets is read as a list item", "Put it in quotes.")
        if node.text.endswith(":") and parent.node.type == "mapping":
            if parent.key:
                self._reject(node.span, "the `:` that ends this value starts a new key", "Put the value in quotes.")
            node.data = node.text = node.text[:-1]
            node.end -= 1

    def _tagged(self, event: Any, text: str) -> Scalar:
        self._check_tag(event)
        wanted = _TAG_TYPES.get(str(event.tag).removeprefix(_STANDARD_TAG))
        scalar = self._dialect.plain(text)
        if wanted and scalar[0] != wanted and self._dialect.is_legacy:
            self._reject(self._span(event), f"{quote(text)} does not fit its tag", "Remove the tag.")
        return scalar if scalar[0] == wanted else ("string", text)

    def _check_tag(self, event: Any) -> None:
        tag = str(event.tag)
        if tag not in _LEGACY_TAGS if self._dialect.is_legacy else "[" in tag:
            written = tag.replace(_STANDARD_TAG, "!!")
            message = f"{quote(written)} is read as a YAML tag, and teamai knows no such tag"
            self._reject(self._span(event), message, "Put the value in quotes.")

    def _begin(self, event: Any, *, is_mapping: bool) -> None:
        start = self._offset + event.start_mark.index
        node = Node("mapping" if is_mapping else "list", self._path, start, start + 1)
        if is_mapping:
            node.entries, node.data = {}, {}
        else:
            node.items, node.data = [], []
        if event.tag:
            self._check_tag(event)
            node.style = str(event.tag).replace(_STANDARD_TAG, "!!")
        self._open.append(_Open(node, event, self._values))
        self._count(1, node)
        self._check_depth(0, node)

    def _end(self, event: Any) -> None:
        done = self._open.pop()
        node = done.node
        if done.in_flow:
            node.end = self._offset + event.end_mark.index
            self._check_layout(node)
        for source in done.merged:
            for name, value in source.entries.items():
                if name not in node.entries:
                    node.entries[name], node.data[name] = value, value.data
        self._add(node, done.anchor, self._values - done.values_before, done.depth)

    def _alias(self, event: Any) -> None:
        span = self._span(event)
        if event.anchor not in self._anchors:
            message = f"{quote('*' + event.anchor)} is read as a YAML alias, but no such anchor precedes it"
            self._reject(span, message, "Put the value in quotes, or define the anchor above.")
        target, values, depth = self._anchors[event.anchor]
        self._uses[event.anchor] += 1
        if self._uses[event.anchor] > MAX_ALIASES and target.data not in ([], {}) and not self._dialect.is_legacy:
            message = f"{quote('*' + event.anchor)} is used more than {MAX_ALIASES} times, which is too often"
            self._reject(span, message, "Write the value out, or give the later uses an anchor of their own.")
        node = copy.copy(target)
        node.start, node.end = self._offset + event.start_mark.index, self._offset + event.end_mark.index
        node.key, node.is_alias = None, True
        self._count(values, node)
        self._check_depth(depth, node)
        self._add(node, None, values, depth)

    def _add(self, node: Node, anchor: str | None, values: int, depth: int) -> None:
        if anchor:
            self._anchors[anchor] = (node, values, depth)
            self._uses[anchor] = 0
        if not self._open:
            self._root = node
            return
        parent = self._open[-1]
        if depth >= parent.depth:
            parent.depth = depth + 1
        if node.end > parent.node.end:
            parent.node.end = node.end
        if parent.node.type == "list":
            parent.node.items.append(node)
            parent.node.data.append(node.data)
        elif parent.key is None:
            parent.key = node
        else:
            self._put(parent, parent.key, node)
            parent.key = None

    def _put(self, parent: _Open, key: Node, value: Node) -> None:
        is_collection = key.type in ("mapping", "list")
        name = self._text[key.start - self._offset : key.end - self._offset] if is_collection else key.text
        if key.start == key.end:
            # The parser places the missing key next to its colon, on either side.
            at = key.start - self._text.endswith(":", 0, key.start - self._offset)
            at = min(at, self._offset + len(self._text) - 1)
            self._reject(Span(self._path, at, at + 1), "no key stands before this colon", "Add the key, or remove it.")
        value.key = key
        if name == "<<" and self._dialect.is_legacy and not key.style:
            sources = value.items if value.type == "list" else [value]
            parent.merged += sources
            if any(source.type != "mapping" for source in sources):
                self._reject(value.span, "`<<` can merge only mappings", "Point it at a mapping's anchor.")
            return
        if first := parent.node.entries.get(name):
            related = (Note(first.key_span, "first set here"),)
            message = f"the key {quote(name)} is repeated, so the file cannot be read"
            raise BadYaml(Fault("syntax", key.span, message, "Keep one of the two.", related=related))
        parent.node.entries[name], parent.node.data[name] = value, value.data

    def _check_layout(self, node: Node) -> None:
        if self._dialect.is_legacy:
            return
        parent = self._open[-1] if self._open else None
        start, end = node.start - self._offset, node.end - self._offset
        problem = glued_comment(self._text, end)
        if not problem and parent and not parent.in_flow:
            owner = (parent.key or parent.node).start - self._offset
            if not parent.key and self._text[owner] != "-":  # the list starts with an anchor or a tag
                owner = self._text.rfind("-", 0, start)
            problem = shallow_line(self._text, owner, start, end)
        self._refuse(problem)

    def _check_tabs(self, start: int, end: int) -> None:
        if self._dialect.is_legacy:  # which lets blank lines after the text pass
            end = start + len(self._text[start:end].rstrip())
        self._refuse(tab_in_block(self._text, start, end))

    def _refuse(self, problem: Problem | None) -> None:
        if problem:
            at, cause = self._offset + problem[0], problem[1]
            raise BadYaml(Fault("syntax", Span(self._path, at, at + 1), *cause, cause=cause))

    def _count(self, values: int, node: Node) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            message = f"the YAML expands to more than {MAX_VALUES:,} values, so it was not checked"
            self._reject(node.span, message, "Split the file, or nest fewer aliases.", "limit")

    def _check_depth(self, below: int, node: Node) -> None:
        if len(self._open) + below > MAX_DEPTH:
            message = f"the YAML nests more than {MAX_DEPTH} levels deep, so it was not checked"
            self._reject(node.span, message, "Flatten the structure.", "limit")

    def _span(self, event: Any) -> Span:
        return Span(self._path, self._offset + event.start_mark.index, self._offset + event.end_mark.index)

    def _reject(self, span: Span, message: str, help: str, kind: FaultKind = "syntax") -> NoReturn:
        raise BadYaml(Fault(kind, span, message, help))
