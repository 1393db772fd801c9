"""A scripted model on a loopback port, which speaks Anthropic's Messages API and OpenAI's Chat Completions.

    with ModelServer(["ok", Says("messy", tokens=(900, 40)), error(400)]) as server:
        machine.run("judge", "range", ..., "--tool", "openai", "--model", "m-1", env=server.env("openai"))
    assert "Is the change tidy?" in server.requests[0].prompt

The script is a list of steps, whose last one repeats, or a function from a `Request` to a step. A step is:

    "ok"                   that label, for every scorer that the request's schema names
    {"tidy": {...}}        that very answer
    Says(...)              either, or raw text, with chosen tokens, model and ending
    Raw(...), error(...)   that HTTP response
    a function             called with the request handler, to write what it likes
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

KEY = "-".join(["scripted", "model", "key", "0123"])
REASONING = "Scripted reasoning."
TOKENS = (120, 30)
_PATHS = {"/v1/messages": "anthropic", "/v1/chat/completions": "openai"}


class Request(NamedTuple):
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def tool(self):
        return next((tool for path, tool in _PATHS.items() if self.path.partition("?")[0].endswith(path)), None)

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def schema(self):
        """None if the request asks for none."""
        if self.tool == "anthropic":
            return self.body.get("output_config", {}).get("format", {}).get("schema")
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")

    @property
    def batch(self):
        """The scorers' names, or an empty list if one scorer is asked about."""
        return [name for name, each in (self.schema or {}).get("properties", {}).items() if "properties" in each]


class Says(NamedTuple):
    answer: Any = None  # a label or a whole answer
    reasoning: str = REASONING
    text: str | None = None  # in place of an answer
    tokens: tuple = TOKENS  # input, output
    model: str | None = None  # the default is the one asked for
    ending: str | None = None  # `stop_reason` or `finish_reason`

    def body(self, request):
        answer = self.answer
        if isinstance(answer, str):
            one = {"label": answer, "reasoning": self.reasoning}
            answer = dict.fromkeys(request.batch, one) or one
        text = json.dumps(answer) if self.text is None else self.text
        model = self.model or request.model
        if request.tool == "anthropic":
            usage = dict(zip(("input_tokens", "output_tokens"), self.tokens, strict=True))
            content = [{"type": "text", "text": text}]
            return {"model": model, "content": content, "stop_reason": self.ending or "end_turn", "usage": usage}
        usage = dict(zip(("prompt_tokens", "completion_tokens"), self.tokens, strict=True))
        message = {"role": "assistant", "content": text, "refusal": None}
        return {
            "model": model,
            "choices": [{"message": message, "finish_reason": self.ending or "stop"}],
            "usage": usage,
        }


class Raw(NamedTuple):
    status: int
    body: Any  # bytes, or what becomes JSON
    headers: dict | None = None


def error(status, message="Scripted error.", **fields):
    """One that may be retried asks for a wait of a millisecond, so that no test sleeps."""
    return Raw(status, {"error": {"message": message, **fields}}, {"retry-after-ms": "1"})


class ModelServer:
    def __init__(self, script=("ok",), tls=None):
        """`script` may be replaced at any time. `tls` is a server's SSLContext."""
        self.script = script
        self.requests = []
        self.closing = threading.Event()  # for a step that hangs to wait on
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self._http.socket.listen(64)
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def env(self, *tools):
        """The variables that point these tools here. The default is both."""
        variables = {
            "anthropic": {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY},
            "openai": {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY},
        }
        return {name: value for tool in tools or variables for name, value in variables[tool].items()}

    def serve(self, machine, monkeypatch, *tools):
        """Points the machine's commands here, and this process too."""
        machine.env |= self.env(*tools)
        for name, value in self.env(*tools).items():
            monkeypatch.setenv(name, value)
        return self

    def step_for(self, request):
        with self._lock:
            number = len(self.requests)
            self.requests.append(request)
        if request.tool is None:
            return Raw(404, b"404 page not found")
        return self.script(request) if callable(self.script) else self.script[min(number, len(self.script) - 1)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        step = self.server.model.step_for(request)
        if isinstance(step, str | dict):
            step = Says(step)
        if isinstance(step, Says):
            step = Raw(200, step.body(request))
        with suppress(OSError):  # the client may have hung up
            step(self) if callable(step) else self._send(step)

    def _send(self, raw):
        data = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(data),
            **(raw.headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
