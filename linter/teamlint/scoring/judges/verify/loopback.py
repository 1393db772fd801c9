"""A model on the loopback interface, which says what a script tells it to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Lock, Thread
from typing import Any

from teamlint.scoring.judges.verify.wires import STREAMS, Request, Turn
from teamlint.scoring.store.json import compact, encoded, parse

Script = Callable[[Request], Turn]

_LARGEST_REQUEST = 64 << 20


class Loopback(ThreadingTCPServer):
    """It answers only to its own key, so no other user of the machine can speak for the tool."""

    daemon_threads = True

    def __init__(self, key: str, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port: int = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.key = key
        self.script = script
        self.requests: list[Request] = []
        self.visited: list[str] = []  # every other path
        self.lock = Lock()


@contextmanager
def serving(key: str, script: Script) -> Iterator[Loopback]:
    with Loopback(key, script) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Loopback
    protocol_version = "HTTP/1.1"
    timeout = 30

    def handle(self) -> None:
        with suppress(OSError):  # the tool has hung up
            super().handle()

    def do_GET(self) -> None:
        self.server.visited.append(self.path)
        # 426 sends a tool that would like a WebSocket straight to plain HTTP.
        self._refuse(426 if "upgrade" in self.headers else 404, "not_found_error", "Only the model is served here.")

    do_HEAD = do_CONNECT = do_GET

    def do_POST(self) -> None:
        try:
            body = parse(self.rfile.read(min(abs(int(self.headers.get("content-length", 0))), _LARGEST_REQUEST)))
        except ValueError:
            return self._refuse(400, "invalid_request_error", "The request is not JSON.")
        if not (stream := STREAMS.get(self.path.partition("?")[0])):
            return self.do_GET()
        key = self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ") or None
        if key != self.server.key:
            return self._refuse(401, "authentication_error", f"The key is not valid: {key}")
        with self.server.lock:
            self.server.requests.append(request := Request(body))
            turn = self.server.script(request)
        return self._send(200, "text/event-stream", stream(turn))

    def _refuse(self, status: int, kind: str, message: str) -> None:
        self._send(status, "application/json", compact({"type": "error", "error": {"type": kind, "message": message}}))

    def _send(self, status: int, kind: str, text: str) -> None:
        data = encoded(text)
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent."""
