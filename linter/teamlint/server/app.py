"""The server's side of the protocol: what it is told and asked, and when it publishes."""

import asyncio
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from teamlint import __version__
from teamlint.errors import CannotRun, NoTeam, explained
from teamlint.language import Language, choose
from teamlint.report.details import gaps
from teamlint.report.terminal import inert
from teamlint.server import completion, hover, navigation
from teamlint.server.buffers import Buffer
from teamlint.server.diagnostics import Diagnostics
from teamlint.server.edits import Edits, prepare_rename
from teamlint.server.garbage import Collector
from teamlint.server.imports import RepoImportGuard
from teamlint.server.snapshot import Snapshot
from teamlint.server.teams import EditorPath, OpenTeam, Teams
from teamlint.source.store import Entry

R = TypeVar("R")

_PAUSE = 0.003  # seconds: enough to read the edits that queued up behind a lint
_POLL = 1.0
_POLL_SHARE = 0.02  # the most of its time that an idle server spends on looking at the disk


class Server(LanguageServer):
    """It lints and answers on one thread, so no answer mixes two states of a team."""

    def __init__(self, lang: str | None) -> None:
        super().__init__("teamlint", __version__, lsp.TextDocumentSyncKind.Full)
        self.teams = Teams(lsp.PositionEncodingKind.Utf16)
        self.has_shut_down = False
        self._lang = lang
        self._locale: str | None = None
        self._folders: list[EditorPath] = []
        self._open: dict[str, EditorPath] = {}  # by URI
        self._buffers: dict[str, Buffer] = {}  # likewise
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._owed: dict[str, None] = {}  # the edited files, which get an answer even if it is the same
        self._said: dict[object, list[str]] = {}  # the last messages on each subject
        self._timer: asyncio.TimerHandle | None = None
        self._collector = Collector()

    def begin(self, params: lsp.InitializeParams) -> None:
        self._locale = params.locale
        self.teams = Teams(self.workspace.position_encoding or lsp.PositionEncodingKind.Utf16)
        self._set_folders([each.uri for each in params.workspace_folders or ()] or [self.workspace.root_uri or ""])

    def folders_changed(self) -> None:
        self._set_folders([each.uri for each in self.workspace.folders.values()])
        self.search_again()

    def _set_folders(self, uris: list[str]) -> None:
        self._folders = [place for uri in uris if (place := EditorPath.of(uri))]

    def watch(self) -> None:
        self.refresh_soon()
        asyncio.get_running_loop().call_later(_POLL, self._poll)

    def opened(self, document: lsp.TextDocumentItem) -> None:
        if place := EditorPath.of(uri := document.uri):
            self._open[uri], self._buffers[uri] = place, Buffer(uri, document.text, document.version)
            self._owed[uri] = None
            self.search_again()  # it may be new on disk, and so may its team

    def edited(self, params: lsp.DidChangeTextDocumentParams) -> None:
        if (uri := params.text_document.uri) in self._open:
            self._buffers[uri] = self._buffers[uri].changed(params, self.teams.encoding)
            self._owed[uri] = None
            self.refresh_soon()

    def closed(self, uri: str) -> None:
        self._open.pop(uri, None)
        self._buffers.pop(uri, None)
        self._owed.pop(uri, None)
        self._look_at_disk()  # it may just have been saved or moved
        self.refresh_soon()

    def search_again(self) -> None:
        """Also reads each team afresh, since git can change which files count without touching one."""
        self.teams.search_again()
        for team in self.teams:
            team.close()
        self.refresh_soon()

    def _look_at_disk(self) -> None:
        if sum(team.notice_changes() for team in self.teams):
            self.refresh_soon()

    def refresh_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE, self._refresh)

    def ask(self, uri: str, question: Callable[[Snapshot, str], R]) -> R | None:
        """The answer about a file's team as it is now. None if the file is of no team."""
        try:
            self._find_teams()
            place = self._open.get(uri) or EditorPath.of(uri)
            team = place and self.teams.of(place)
            if not (place and team):
                return None
            if team.notice_changes():
                self.refresh_soon()
            snapshot, path = self._snapshot(team), team.path_of(place) or ""
            return question(snapshot, path) if snapshot.tree.entry(path) is Entry.FILE else None
        except NoTeam:
            return None
        except Exception as error:
            raise JsonRpcException(_explain(error), lsp.LSPErrorCodes.RequestFailed) from None

    def ask_at(self, params: Any, question: Callable[[Snapshot, str, int], R]) -> R | None:
        """As `ask`, at the position that the request names."""
        return self.ask(
            params.text_document.uri,
            lambda snapshot, path: question(snapshot, path, snapshot.positions(path).offset(params.position)),
        )

    def quick_fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
        if params.context.only and lsp.CodeActionKind.QuickFix not in params.context.only:
            return None
        edits = Edits(self.client_capabilities)
        return self.ask(
            params.text_document.uri,
            lambda snapshot, path: edits.quick_fixes(snapshot, path, params.range, self._language(snapshot)),
        )

    def rename(self, params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
        rename = partial(Edits(self.client_capabilities).rename, new=params.new_name)
        edit, notes = self.ask_at(params, rename) or (None, [])
        if notes:
            self._show(inert(" ".join(notes)), lsp.MessageType.Warning)
        return edit

    def _language(self, snapshot: Snapshot) -> Language:
        return choose(self._lang, snapshot.scope.language, locale=self._locale)

    def _show(self, message: str, type: lsp.MessageType) -> None:
        self.window_show_message(lsp.ShowMessageParams(type, f"teamlint: {message}"))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A refused request has its own answer. Any other error's text may quote a message, and so a secret."""
        if not isinstance(error, JsonRpcException) or error.code != lsp.LSPErrorCodes.RequestFailed:
            self._say_once(source, [_explain(error)], lsp.MessageType.Log)

    def _refresh(self) -> None:
        self._timer = None
        if self.has_shut_down:
            return
        found: dict[str, list[lsp.Diagnostic]] = {}
        with self._reporting("search"):
            self._find_teams()
        for team in list(self.teams):
            with self._reporting(team.root):
                try:
                    snapshot = self._snapshot(team)
                except NoTeam:
                    self.teams.drop(team)
                    self.refresh_soon()
                    continue
                of_others = {uri: list(each) for uri, each in found.items()}  # one team may lie inside another
                for uri, diagnostic in map(Diagnostics(snapshot, self._language(snapshot)).of, snapshot.results):
                    if diagnostic not in of_others.get(uri, ()):
                        found.setdefault(uri, []).append(diagnostic)
                self._say_once((team.root, "gaps"), list(gaps(snapshot.scope)), lsp.MessageType.Log)
        self._publish(found)
        self._collector.after_lint([team.root for team in self.teams])

    def _publish(self, found: dict[str, list[lsp.Diagnostic]]) -> None:
        """The edited files come last, so that their answer means that all is up to date."""
        changed = [uri for uri in self._published | found if self._published.get(uri) != found.get(uri)]
        for uri in [*(uri for uri in changed if uri not in self._owed), *self._owed]:
            version = self._buffers[uri].version if uri in self._open else None
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found.get(uri, []), version))
        self._published, self._owed = found, {}

    def _find_teams(self) -> None:
        for problem in self.teams.find(self._folders, self._open.values()):
            self._say_once(problem, [problem], lsp.MessageType.Error)

    def _snapshot(self, team: OpenTeam) -> Snapshot:
        paths = {uri: team.path_of(place) for uri, place in self._open.items()}
        return team.snapshot({path: self._buffers[uri] for uri, path in paths.items() if path})

    def _poll(self) -> None:
        started = time.monotonic()
        self._look_at_disk()
        wait = max(_POLL, (time.monotonic() - started) / _POLL_SHARE)
        asyncio.get_running_loop().call_later(wait, self._poll)

    @contextmanager
    def _reporting(self, subject: object) -> Iterator[None]:
        """Without a message, a team that could not be linted would look clean."""
        problems = []
        try:
            yield
        except Exception as error:
            problems.append(f"Nothing is checked. {_explain(error)}")
        self._say_once(subject, problems, lsp.MessageType.Error)

    def _say_once(self, subject: object, messages: list[str], type: lsp.MessageType) -> None:
        said, self._said[subject] = set(self._said.get(subject, ())), messages
        for message in (inert(each) for each in messages if each not in said):
            if type is lsp.MessageType.Log:
                self.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, message))
            else:
                self._show(message, type)


def _explain(error: Exception) -> str:
    if os.environ.get("TEAMLINT_DEBUG") and not isinstance(error, CannotRun):
        traceback.print_tb(error.__traceback__)
    return inert(explained(error))


def _register(server: Server) -> None:
    def on(method: str, handler: Callable[[Any], object], options: object = None) -> None:
        server.feature(method, options)(lambda params: handler(params))  # pygls sets attributes on it

    on(lsp.INITIALIZE, server.begin)
    on(lsp.INITIALIZED, lambda _: server.watch())
    on(lsp.SHUTDOWN, lambda _: setattr(server, "has_shut_down", True))
    on(lsp.TEXT_DOCUMENT_DID_OPEN, lambda params: server.opened(params.text_document))
    on(lsp.TEXT_DOCUMENT_DID_CHANGE, server.edited)
    on(lsp.TEXT_DOCUMENT_DID_CLOSE, lambda params: server.closed(params.text_document.uri))
    on(lsp.TEXT_DOCUMENT_DID_SAVE, lambda _: server.search_again())
    on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: server.search_again())
    on(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, lambda _: server.folders_changed())
    on(lsp.TEXT_DOCUMENT_CODE_ACTION, server.quick_fixes, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
    on(lsp.TEXT_DOCUMENT_PREPARE_RENAME, lambda params: server.ask_at(params, prepare_rename))
    on(lsp.TEXT_DOCUMENT_RENAME, server.rename)
    on(lsp.TEXT_DOCUMENT_HOVER, lambda params: server.ask_at(params, hover.hover))
    on(lsp.TEXT_DOCUMENT_DEFINITION, lambda params: server.ask_at(params, navigation.definitions))
    on(
        lsp.TEXT_DOCUMENT_REFERENCES,
        lambda params: server.ask_at(
            params, partial(navigation.references, with_definitions=params.context.include_declaration)
        ),
    )
    on(
        lsp.TEXT_DOCUMENT_COMPLETION,
        lambda params: server.ask_at(params, completion.completions),
        lsp.CompletionOptions(trigger_characters=["["]),
    )


def serve(lang: str | None) -> int:
    """Speaks on stdin and stdout until the editor ends it. Returns the exit status that the protocol asks for."""
    logging.disable()  # pygls logs the messages that it cannot handle, with the text of files in them
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # else Ctrl-C would wait for the thread that reads stdin
    server = Server(lang)
    _register(server)
    sys.meta_path.insert(0, RepoImportGuard(lambda: [team.top for team in server.teams]))
    stdout, sys.stdout = sys.stdout, sys.stderr  # a plugin's `print` must not reach the protocol
    server.start_io(sys.stdin.buffer, stdout.buffer)
    return int(not server.has_shut_down)
