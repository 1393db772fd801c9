"""Retries, the deadline and cancelling. No test here measures time: a server that hangs does so until the test ends."""

import socket
from threading import Event

import pytest

from scoring.kits.model_server import Raw, error
from teamlint.scoring.judges.api import client
from teamlint.scoring.judges.api.client import asked_pause, pause_after

NOON = "Mon, 02 Nov 2026 12:00:00 GMT"


class Pauses(Event):
    """Notes each wait instead of making it."""

    def __init__(self):
        super().__init__()
        self.seconds = []

    def wait(self, timeout=None):
        self.seconds.append(timeout)
        return False


def dripping(server, opening, hung_up, started=None):
    def drip(handler):
        handler.wfile.write(opening)
        if started:
            started.set()
        try:
            while not server.closing.wait(0.01):
                handler.wfile.write(b" ")
        except OSError:
            hung_up.set()

    return drip


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_a_passing_fault_is_retried(server, ask, status):
    server.script = [error(status), error(status), "messy"]
    assert "messy" in ask().answer
    assert [each.body for each in server.requests] == [server.requests[0].body] * 3


def test_a_rate_limit_that_speaks_of_length_is_still_retried(server, ask):
    server.script = [error(429, "Over the rate limit. The prompt is too long for what is left of this minute."), "ok"]
    assert "ok" in ask().answer


def test_pauses_double_until_the_attempts_run_out(server, failure, monkeypatch):
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.5)
    server.script, pauses = [Raw(529, {"error": {"message": "Overloaded"}})], Pauses()
    assert "(HTTP 529), in 6 attempts: Overloaded." in str(failure(cancel=pauses))
    assert all(1 <= took / least <= 1.25 for took, least in zip(pauses.seconds, [0.5, 1, 2, 4, 8], strict=True))


def test_the_pause_that_is_asked_for_is_made(server, ask):
    server.script, pauses = [Raw(429, {}, {"Retry-After": "40"}), Raw(500, {}), "ok"], Pauses()
    ask(cancel=pauses)
    assert 40 <= pauses.seconds[0] <= 50
    assert pauses.seconds[1] < 1


def test_pauses_have_jitter():
    assert len({pause_after(1, 10) for _ in range(20)}) > 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "2", "retry-after-ms": "1250"}, 1.25),
        ({"retry-after": "2", "retry-after-ms": "soon"}, 2),
        ({"retry-after": "Mon, 02 Nov 2026 12:00:30 GMT", "date": NOON}, 30),
        ({"retry-after": "Mon Nov  2 12:01:00 2026", "date": NOON}, 60),
        ({"retry-after": "Mon, 01 Jan 2001 00:00:00 GMT"}, None),
        *(({"retry-after": text}, None) for text in ("", "0", "-3", "nan", "inf", "soon", "1 Jan 99999999999 0:0")),
    ],
)
def test_retry_after(headers, seconds):
    assert asked_pause(headers) == seconds


def test_a_pause_beyond_the_deadline_is_not_begun(server, failure):
    server.script, pauses = [Raw(429, {}, {"retry-after": "3600"}), "ok"], Pauses()
    assert "asks for a wait of 3,600 seconds" in str(failure(cancel=pauses))
    assert (pauses.seconds, len(server.requests)) == ([], 1)


def test_spend_adds_up_over_attempts(server, ask):
    server.script = [Raw(200, {"error": {"code": 502}, "usage": {"prompt_tokens": 100}}), "ok"]
    assert ask().usage == {"inputTokens": 220, "outputTokens": 30}


@pytest.mark.parametrize("opening", [b"", b"nonsense\r\n", b"HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"])
def test_a_broken_connection_is_retried(server, failure, opening):
    server.script = [lambda handler: handler.wfile.write(opening)]
    failed = failure()
    assert (failed.code, len(server.requests)) == ("judge_failed", 3)
    assert "broke before the reply was whole, in 3 attempts" in str(failed)


def test_an_endpoint_that_is_not_listening(failure, monkeypatch):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        failed = failure()
    assert failed.code == "judge_tool_unavailable"
    assert str(failed).startswith(f"{url} cannot be reached, in 3 attempts: Connection refused. Check OPENAI_BASE_URL")


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nx-slow:", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"])
def test_the_timeout_ends_a_reply_that_drips(server, failure, opening):
    hung_up = Event()
    server.script = [dripping(server, opening, hung_up)]
    assert "gave no whole reply in 1 second." in str(failure(timeout=1))
    assert hung_up.wait(30)


def test_cancelling_hangs_up(server, ask):
    cancel, hung_up = Event(), Event()
    server.script = [dripping(server, b"HTTP/1.1 200 OK\r\n\r\n", hung_up, started=cancel)]
    with pytest.raises(KeyboardInterrupt):
        ask(cancel=cancel, timeout=60)
    assert hung_up.wait(30)


def test_cancelling_ends_a_pause(server, ask):
    class SetOnceWaitedFor(Event):
        def wait(self, timeout=None):
            self.set()
            return super().wait(timeout)

    server.script = [Raw(429, {}, {"retry-after": "300"}), "ok"]
    with pytest.raises(KeyboardInterrupt):
        ask(cancel=SetOnceWaitedFor())
    assert len(server.requests) == 1


def test_a_call_that_is_already_cancelled_sends_nothing(server, ask):
    cancel = Event()
    cancel.set()
    with pytest.raises(KeyboardInterrupt):
        ask(cancel=cancel)
    assert server.requests == []


def test_an_endless_reply_is_not_read_to_its_end(server, failure):
    def flood(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while not server.closing.is_set():
            handler.wfile.write(b" " * 2**16)

    server.script = [flood]
    failed = failure(timeout=60)
    assert "sent more than 4 MiB" in str(failed)
    assert failed.output == ""
