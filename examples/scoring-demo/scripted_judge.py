"""A scripted judge: two fixed rules behind OpenAI's API, on loopback. It is no model, and understands nothing."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

NAME = "scripted-judge"


def verdict(prompt: str, labels: list[str]) -> dict[str, str]:
    if "messy" in labels:
        found = re.search(r"(?m)^\+ *print\(", prompt)
        label, reason = ("messy", "a line that prints") if found else ("clean", "no line that prints")
    else:
        found = re.search(r"(?m)^\+def test_", prompt)
        label, reason = ("tested", "a test function") if found else ("untested", "no test function")
    return {"label": label, "reasoning": f"Scripted rule: the diff adds {reason}."}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt, schema = request["messages"][0]["content"], request["response_format"]["json_schema"]["schema"]
        answer = json.dumps(verdict(prompt, schema["properties"]["label"]["enum"]))
        reply = {
            "model": NAME,
            "choices": [{"message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}],
            # Words stand in for tokens.
            "usage": {"prompt_tokens": len(prompt.split()), "completion_tokens": len(answer.split())},
        }
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[str]:
    """Gives its base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
