"""The text of a file that is open in the editor."""

from typing import NamedTuple

from lsprotocol import types as lsp

from teamlint.server.positions import Positions


class Buffer(NamedTuple):
    uri: str
    text: str
    version: int

    def changed(self, params: lsp.DidChangeTextDocumentParams, encoding: str) -> "Buffer":
        """pygls would take a part for the whole text, or else count lines that end at U+2028 or a form feed."""
        text = self.text
        for change in params.content_changes:
            start, end = 0, len(text)
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                start, end = map(Positions(text, encoding).index, (change.range.start, change.range.end))
            text = text[:start] + change.text + text[end:]
        return Buffer(self.uri, text, params.text_document.version)
