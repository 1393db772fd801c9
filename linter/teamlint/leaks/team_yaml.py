"""Secrets in teamai's own YAML, read by structure: however a value is folded, anchored or misplaced."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from teamlint.leaks import names, urls
from teamlint.leaks.literals import PASSWORD, ValuePlace
from teamlint.leaks.model import Document, Leak, credential, regex
from teamlint.leaks.values import JUDGED_LENGTH, is_secret
from teamlint.leaks.words import is_random

if TYPE_CHECKING:
    from teamlint.syntax.nodes import Node

_FILES = {"env": ("env", "secrets"), "mcp": ("mcp",), "hooks": ("hooks",), "models": ("models",)}
# Without letters beside digits, odd capitals or symbols, a file holds nothing that a look at its lines would miss.
_WORTH_PARSING = r"[A-Za-z]{2}[-_!@#$%^&*]?\d\d|\d[A-Za-z]\w|[a-z][A-Z]{2}|[A-Z]{2}[a-z]|\d{6}|: +[&|>]"
_OWN_FIELDS = ("key", "description", "url")
_SCHEME = r"(?i:bearer|basic|token|api-?key|bot|key|ssws)\s++"
_SHORTEST_UNNAMED = 32


def is_team_yaml(path: str) -> bool:
    if not path.endswith(".yaml"):
        return False
    *folders, stem = path.removeprefix(".teamai/").removesuffix(".yaml").split("/")
    return stem in _FILES.get(folders[0], ()) if folders else stem == "teamai"


class TeamYaml:
    """One of those files. If it does not parse, it has no values, and only the scan of its lines counts."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._nodes: list[Node] = []
        if regex(_WORTH_PARSING).search(document.text):
            from teamlint.syntax import dialects, nodes, yaml  # slow to import, and the other cores seldom need it

            root = yaml.parse_yaml(document.path, document.text, dialects.CORE)
            self._nodes = list(_walk(root)) if isinstance(root, nodes.Node) else []
        self._anchored = {node.text: node for node in self._nodes if document.text.startswith("&", node.start)}

    def unfolded(self) -> str | None:
        """The text with each folded value on one line, at the same offsets. None if nothing is folded."""
        text, parts, position = self._document.text, [], 0
        for node in self._nodes:
            if node.type == "string" and node.style != "|" and node.start >= position:
                start, end = self._span(node)
                if start >= position and "\n" in text[start:end]:
                    parts += [text[position:start], regex("[\r\n]").sub(" ", text[start:end])]
                    position = end
        return "".join([*parts, text[position:]]) if parts else None

    def leaks(self) -> Iterator[Leak]:
        for node in self._nodes:
            for name, value in node.entries.items():
                yield from self._named(name, value)
            for name, value in node["headers"].entries.items():
                is_id = regex(r"[0-9a-f-]{36}").fullmatch(value.text)
                yield from self._setting(name, value, None if is_id else names.POSSIBLE_KEY)
            for name, value in node["env"].entries.items():
                yield from self._setting(name, value)
            if key := node["key"].string:
                # Any other field holds the value, since `value` may be mistyped.
                for value in (value for field, value in node.entries.items() if field not in _OWN_FIELDS):
                    yield from self._named(key, value)
                    yield from self._setting(key, value)
            if "transport" in node or "command" in node:
                yield from self._server(node)

    def _server(self, server: "Node") -> Iterator[Leak]:
        arguments = server["args"].items
        for flag, value in pairwise(arguments):
            if flag.text.startswith("-") and not value.text.startswith("-"):
                yield from self._named(flag.text, value)
                yield from self._setting(flag.text, value, names.POSSIBLE_KEY if flag.text in ("-k", "-t") else None)
        is_authorized = "headers" in server or any(each.text.startswith("--header") for each in arguments)
        for value in (server["url"], *arguments):
            if value.text.startswith("http") and (value is server["url"] or regex("mcp|sse").search(value.text)):
                yield from urls.secrets_in_path(self._document, *self._span(value), ids_count=not is_authorized)

    def _named(self, name: str, value: "Node") -> Iterator[Leak]:
        if value.text and (place := names.place_of(name)):
            yield from self._held(value, place._replace(other="").certain())

    def _setting(self, name: str, value: "Node", usual: ValuePlace | None = None) -> Iterator[Leak]:
        """A variable, header or argument whose name does not announce a secret outright."""
        if not value.text or names.place_of(name):
            return
        if "cookie" in name.lower() and regex("=[^=]").search(value.text):
            yield from urls.secrets_in_cookies(self._document, *self._span(value))
        elif regex("(?i)hook|mcp").search(name) and value.text.startswith("http"):
            yield from urls.secrets_in_path(self._document, *self._span(value), ids_count=True)
        elif names.is_attribute(name) or names.is_harmless_key(name):
            return
        elif self._document.path.endswith("/secrets.yaml"):
            yield from self._held(value, PASSWORD._replace(label="secret"))
        elif place := names.hinted_place(name) or usual:
            yield from self._held(value, place)
        elif _is_unnamed_token(value.text.strip()):
            yield credential("secret", *self._span(value))._replace(is_doubtful=True)

    def _held(self, value: "Node", place: ValuePlace) -> Iterator[Leak]:
        start, end = self._span(value)
        text = value.text.strip()
        if scheme := regex(_SCHEME).match(self._document.text, start, end):
            start, text = scheme.end(), text.partition(" ")[2]
        if "\n" in self._document.text[start:end] and all(len(word) > 7 for word in text.split()[:-1]):
            text = "".join(text.split())  # one token, wrapped over several lines
        if place.holds(text[:JUDGED_LENGTH]):
            yield credential(place.label, start, end)

    def _span(self, value: "Node") -> tuple[int, int]:
        """Where the value is written, without its anchor, tag, quotes or block indicator."""
        node = self._anchored.get(value.text, value) if value.is_alias else value
        text = self._document.text
        opening = regex(r"(?:[&!]\S*+\s++|#[^\n]*+\s++)*+(?:[|>][^\n]*+\s*+|[\"'])?").match(text, node.start, node.end)
        start = opening.end() if opening else node.start
        return start, start + len(text[start : node.end - (node.style in ("'", '"'))].rstrip())


def _walk(root: "Node") -> Iterator["Node"]:
    """Each node where it is written, in the order of the text."""
    waiting = [root]
    while waiting:
        if not (node := waiting.pop()).is_alias:
            yield node
            waiting += reversed([*node.entries.values(), *node.items])


def _is_unnamed_token(value: str) -> bool:
    """Digests and most ids are in one case, so both cases hint at a token."""
    head = value[:JUDGED_LENGTH]
    has_both_cases = not head.islower() and not head.isupper()
    return len(head) >= _SHORTEST_UNNAMED and has_both_cases and is_secret(head, "maybe") and is_random(head)
