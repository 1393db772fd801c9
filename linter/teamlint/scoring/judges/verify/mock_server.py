"""A scripted model on the loopback interface, which speaks the three protocols that the tools use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Lock, Thread
from typing import Any, NamedTuple

from teamlint.scoring.judges.verify.canaries import MODEL
from teamlint.scoring.store.json import Json, at, compact, encoded, list_at, parse, present, text_at

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


class Turn(NamedTuple):
    """What the model says: text, or with `tool` a call, whose content is text only for a tool that takes code."""

    content: Json | str
    tool: str | None = None  # for Codex, perhaps `namespace.name`
    id: str = "call_0"


class Request(NamedTuple):
    body: Any

    @property
    def text(self) -> str:
        return "\n".join(strings_in(self.body))

    @property
    def tools(self) -> set[str]:
        extra = [at(item, "tools") for item in list_at(self.body, "input")]
        return {name for listed in (at(self.body, "tools"), *extra) for name in _tool_names(listed)}

    @property
    def outcomes(self) -> dict[str, str]:
        """What each call gave, by its id."""
        messages = list_at(self.body, "messages")
        blocks = [block for message in messages for block in list_at(message, "content")]
        places = (
            (blocks, "tool_use_id", "content"),
            (messages, "tool_call_id", "content"),
            (list_at(self.body, "input"), "call_id", "output"),
        )
        return {
            id: "\n".join(strings_in(item[content]))
            for listed, id_key, content in places
            for item in listed
            if (id := text_at(item, id_key)) and content in item
        }


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _tool_names(listed: Any) -> Iterator[str]:
    for tool in list_at(listed):
        if at(tool, "type") == "namespace":
            yield from _tool_names(at(tool, "tools"))
        else:
            yield text_at(tool, "name") or text_at(tool, "function", "name") or text_at(tool, "type") or "unnamed"


def _named_events(*events: Json) -> str:
    return "".join(f"event: {event['type']}\ndata: {compact(event)}\n\n" for event in events)


def _messages(turn: Turn) -> str:
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": turn.content}
    if turn.tool:
        block = {"type": "tool_use", "id": turn.id, "name": turn.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": compact(turn.content)}
    message = {"id": f"msg_{turn.id}", "type": "message", "role": "assistant", "model": MODEL, "content": []}
    reason = "tool_use" if turn.tool else "end_turn"
    return _named_events(
        {"type": "message_start", "message": message | {"usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    )


def _responses(turn: Turn) -> str:
    namespace, _, name = (turn.tool or "").rpartition(".")
    item = present(call_id=turn.id, namespace=namespace or None, name=name)
    if not turn.tool:
        content = [{"type": "output_text", "text": turn.content}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{turn.id}", "content": content}
    elif isinstance(turn.content, str):
        item |= {"type": "custom_tool_call", "input": turn.content}
    else:
        item |= {"type": "function_call", "arguments": compact(turn.content)}
    response = {"id": f"resp_{turn.id}", "model": MODEL}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    return _named_events(
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response | {"usage": usage}},
    )


def _chat(turn: Turn) -> str:
    function = {"name": turn.tool, "arguments": compact(turn.content)}
    call = {"index": 0, "id": turn.id, "type": "function", "function": function}
    delta = {"role": "assistant", **({"tool_calls": [call]} if turn.tool else {"content": turn.content})}
    chunk = {"id": f"chat_{turn.id}", "object": "chat.completion.chunk", "model": MODEL}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if turn.tool else "stop"}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    chunks = (chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [end], "usage": usage})
    return "".join(f"data: {line}\n\n" for line in (*map(compact, chunks), "[DONE]"))


# How a turn is streamed, by the path that asks for one.
STREAMS: dict[str, Callable[[Turn], str]] = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat,
}


Script = Callable[[Request], Turn]

_LARGEST_REQUEST = 64 << 20


class MockServer(ThreadingTCPServer):
    """The model's server. It answers only to its own key, so no other user of the machine can speak for the tool."""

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
def serving(key: str, script: Script) -> Iterator[MockServer]:
    with MockServer(key, script) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: MockServer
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
