"""An editor, as far as the tests need one: pytest-lsp's client, with the real server behind it."""

import asyncio
import re

from lsprotocol import types as lsp
from pygls.protocol import default_converter
from pygls.uris import to_fs_path
from pytest_lsp import LanguageClient
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

CURSOR = "‸"
PATIENCE = 60  # seconds; only a failing test waits so long
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def make_client():
    """pytest-lsp's own, which also notes the version that each file's diagnostics are for."""

    def publish(client: LanguageClient, params):
        client.diagnostics[params.uri] = params.diagnostics
        client.versions[params.uri] = params.version

    client = LanguageClient(converter_factory=default_converter)
    client.versions = {}
    register_lsp_features(client, {**DEFAULT_CLIENT_FEATURES, lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: publish})
    return client


class Editor:
    """Paths are relative to `folder`."""

    def __init__(self, client, folder, encoding):
        self.client = client
        self.folder = folder
        self.encoding = encoding
        self.texts = {}
        self._version = 0

    def uri(self, path):
        return (self.folder / path).as_uri()

    def path(self, uri):
        return to_fs_path(uri).removeprefix(f"{self.folder}/")

    def text(self, path):
        return self.texts[path] if path in self.texts else (self.folder / path).read_bytes().decode("utf-8-sig")

    async def type(self, path, text=None):
        """Opens or changes a file, and waits for the answer. Returns the place of the cursor, if the text has one."""
        typed = self.text(path) if text is None else text
        uri, text = self.uri(path), typed.replace(CURSOR, "")
        self._version += 1
        if path in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self._version, uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(uri, "yaml", self._version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[path] = text
        await self.until(lambda: self.client.versions.get(uri) == self._version)
        *above, line = typed.partition(CURSOR)[0].split("\n")
        codec, unit = _CODECS[self.encoding]
        position = lsp.Position(len(above), len(line.encode(codec, "replace")) // unit)
        return {"text_document": lsp.TextDocumentIdentifier(uri), "position": position}

    async def point(self, path, before):
        """Puts the cursor just before the first occurrence of this text."""
        assert before in self.text(path)
        return await self.type(path, self.text(path).replace(before, CURSOR + before, 1))

    def close(self, path):
        del self.texts[path]
        document = lsp.TextDocumentIdentifier(self.uri(path))
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(document))

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while not condition():
                await asyncio.sleep(0.005)

    def diagnostics(self, path):
        return list(self.client.diagnostics.get(self.uri(path), ()))

    @property
    def found(self):
        """Each failure and warning: its rule, its file and the text that it marks."""
        return sorted(
            (each.code, self.path(uri), self.marked(uri, each.range))
            for uri, diagnostics in self.client.diagnostics.items()
            for each in diagnostics
            if each.severity != lsp.DiagnosticSeverity.Information
        )

    def marked(self, uri, range):
        if range.start == range.end:
            return ""
        text = self.text(self.path(uri))
        return text[self._offset(text, range.start) : self._offset(text, range.end)]

    def places(self, locations):
        return sorted((self.path(each.uri), self.marked(each.uri, each.range)) for each in locations)

    def edited(self, text, edits):
        for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
            start, end = (self._offset(text, each) for each in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text

    def apply(self, edit):
        """Carries out a workspace edit, saves the files that it touches, and closes them."""
        for change in edit.document_changes:
            path = self.path(change.old_uri if isinstance(change, lsp.RenameFile) else change.text_document.uri)
            if isinstance(change, lsp.RenameFile):
                (self.folder / path).rename(self.folder / self.path(change.new_uri))
            else:
                (self.folder / path).write_bytes(self.edited(self.text(path), change.edits).encode())
            if path in self.texts:
                self.close(path)

    def _offset(self, text, position):
        codec, unit = _CODECS[self.encoding]
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
        before = lines[position.line].encode(codec)[: position.character * unit].decode(codec)
        return sum(map(len, lines[: position.line])) + len(before)
