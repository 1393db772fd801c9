"""One HTTP request, which ends at its deadline or on cancelling whatever the server does."""

import os
import socket
import ssl
import time
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Event, Thread
from typing import Any, NamedTuple

from urllib3 import PoolManager, ProxyManager, Timeout
from urllib3.exceptions import HTTPError

from teamlint.scoring.environment import own_variables
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api.endpoint import Endpoint

LARGEST_BODY = 4 * 2**20
_CONNECT_TIMEOUT = 15.0
_POLL = 0.05
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]  # names match in any case
    data: bytes  # reading stops soon after LARGEST_BODY


class OutOfTime(Exception):
    pass


class NoResponse(Exception):
    def __init__(self, cause: BaseException, *, connected: bool) -> None:
        super().__init__(getattr(cause, "verify_message", None) or getattr(cause, "strerror", None) or str(cause))
        self.connected = connected
        self.distrusted = isinstance(cause, ssl.SSLCertVerificationError)


def post(endpoint: Endpoint, body: bytes, deadline: float, cancel: Event) -> Response:
    """Sends a request, and follows no redirect. `deadline` is on the monotonic clock.

    A socket's timeout covers neither the look-up of a name nor a reply that drips, so another thread does the waiting.
    """
    if cancel.is_set():
        raise KeyboardInterrupt
    exchange = _Exchange(endpoint, body, deadline)
    try:
        Thread(target=exchange.run, daemon=True).start()
        while not wait([exchange.outcome], _POLL).done:
            if cancel.is_set():
                raise KeyboardInterrupt
            if time.monotonic() >= deadline:
                raise OutOfTime
        return exchange.outcome.result()
    finally:
        exchange.hang_up()


class _Exchange:
    """One request in a thread, on a connection of its own, so that calls share nothing."""

    def __init__(self, endpoint: Endpoint, body: bytes, deadline: float) -> None:
        self.outcome: Future[Response] = Future()
        self._endpoint, self._body, self._deadline = endpoint, body, deadline
        self._socket: socket.socket | None = None
        self._abandoned = False

    def hang_up(self) -> None:
        """Wakes the thread, and lets the server stop generating."""
        self._abandoned = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def run(self) -> None:
        try:
            self.outcome.set_result(self._send())
        except (HTTPError, OSError) as error:
            self.outcome.set_exception(NoResponse(_root_cause(error), connected=self._socket is not None))
        except Exception as error:
            self.outcome.set_exception(error)

    def _send(self) -> Response:
        url, exchange = self._endpoint.url.url, self
        patience = max(self._deadline - time.monotonic(), 0) + 1  # the caller gives up first
        with _manager(self._endpoint) as manager:
            pool: Any = manager.connection_from_url(url)

            class Watched(pool.ConnectionCls):  # type: ignore[misc]
                """Hands over its socket before anything is sent."""

                def request(self, *arguments: Any, **options: Any) -> None:
                    if self.is_closed:
                        self.connect()
                    exchange._adopt(self.sock)
                    self.timeout = patience  # or the upload would get only the time for connecting
                    super().request(*arguments, **options)

            pool.ConnectionCls = Watched
            timeout = Timeout(connect=_CONNECT_TIMEOUT, read=patience)
            options: dict[str, Any] = {"retries": False, "preload_content": False, "decode_content": False}
            with manager.urlopen(
                "POST", url, redirect=False, body=self._body, headers=self._endpoint.headers, timeout=timeout, **options
            ) as response:
                data = bytearray()
                while len(data) <= LARGEST_BODY and (piece := response.read(2**16)):
                    data += piece
                return Response(response.status, response.headers, bytes(data))

    def _adopt(self, connected: Any) -> None:
        self._socket = getattr(connected, "socket", connected)  # TLS inside a proxy's TLS wraps it
        if self._abandoned:
            raise ConnectionAbortedError


def _manager(endpoint: Endpoint) -> PoolManager:
    proxy = endpoint.proxy
    context = _trust() if "https" in (endpoint.url.scheme, proxy and proxy.url.scheme) else None
    if proxy is None:
        return PoolManager(ssl_context=context)
    return ProxyManager(proxy.url.url, proxy_headers=proxy.headers, proxy_ssl_context=context, ssl_context=context)


def _trust() -> ssl.SSLContext:
    """The system's authorities, and those that the user has named to other tools."""
    context = ssl.create_default_context()
    for name in _CA_VARIABLES:
        if path := own_variables().get(name):
            try:
                context.load_verify_locations(**{"capath" if os.path.isdir(path) else "cafile": path})
            except OSError as error:
                message = f"{name} does not name a readable file of PEM certificates. Fix it, or unset it."
                raise JudgeFailure("judge_tool_unavailable", message) from error
    return context


def _root_cause(error: BaseException) -> BaseException:
    """The system's error inside urllib3's own, whose text is not for users."""
    while isinstance(error, HTTPError):
        inner = error.__cause__ or next((each for each in error.args if isinstance(each, BaseException)), None)
        if inner is None:
            break
        error = inner
    return error
