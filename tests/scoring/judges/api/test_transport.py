"""Redirects, proxies and certificates."""

import select
import socket
import ssl
import subprocess
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from scoring.kits.model_server import KEY, ModelServer, Raw, error
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api import endpoint
from teamlint.scoring.judges.tools import openai


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem -out cert.pem"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


@pytest.fixture
def secure(certificate, server, machine, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    with ModelServer(tls=context) as secure:
        yield secure.serve(machine, monkeypatch)


@pytest.fixture
def as_if_remote(monkeypatch):
    monkeypatch.setattr(endpoint, "is_loopback", lambda host: False)


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_no_redirect_is_followed(server, failure, status):
    with ModelServer() as elsewhere:
        server.script = [Raw(status, b"", {"location": f"{elsewhere.url}/v1/messages"})]
        assert f"answered with a redirect (HTTP {status})" in str(failure("anthropic"))
    assert (len(server.requests), elsewhere.requests) == (1, [])


def test_an_unknown_authority_gets_no_key(secure, failure):
    failed = failure()
    assert (failed.code, secure.requests) == ("judge_tool_unavailable", [])
    assert f"The certificate of {secure.url} is not trusted: self" in str(failed)


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"])
def test_the_users_own_authority(secure, certificate, ask, failure, monkeypatch, name):
    monkeypatch.setenv(name, str(certificate))
    assert "ok" in ask().answer
    monkeypatch.setenv(name, str(certificate.with_name("absent.pem")))
    assert str(failure()).startswith(f"{name} does not name a readable file")


def test_an_authority_that_the_team_has_named_is_not_added(secure, certificate, failure, monkeypatch):
    monkeypatch.setenv("NODE_EXTRA_CA_CERTS", str(certificate))
    monkeypatch.setenv("__TEAMAI_ENV_KEYS", "NODE_EXTRA_CA_CERTS")
    assert "is not trusted" in str(failure())


def test_a_certificate_for_another_name(secure, certificate, failure, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("OPENAI_BASE_URL", secure.url.replace("127.0.0.1", "localhost") + "/v1")
    assert "is not trusted" in str(failure())
    assert secure.requests == []


def test_https_to_a_server_that_speaks_http(server, failure, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("http", "https") + "/v1")
    assert failure().code == "judge_tool_unavailable"


def test_http_goes_through_the_proxy(server, failure, monkeypatch, as_if_remote):
    with ModelServer([error(407, "Not with hunter-22.")]) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", "//ann:hunter-22@"))
        failed = failure()
    (request,) = proxy.requests
    assert (request.path, server.requests) == (f"{server.url}/v1/chat/completions", [])
    assert request.headers["proxy-authorization"] == f"Basic {b64encode(b'ann:hunter-22').decode()}"
    assert str(failed).startswith("The proxy wants a login")
    assert "hunter" not in f"{failed} {failed.output}"


def test_https_is_tunnelled_and_the_proxy_sees_no_key(secure, certificate, ask, monkeypatch, as_if_remote):
    asked, port = [], int(secure.url.rpartition(":")[2])

    class Tunnel(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            asked.append((self.path, KEY in str(self.headers)))
            with socket.create_connection(("127.0.0.1", port)) as far:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                    other[ready].sendall(data)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as proxy:
        Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "ok" in ask().answer
    assert asked == [(f"127.0.0.1:{port}", False)]


@pytest.mark.parametrize(
    ("base", "variables", "proxy"),
    [
        ("https://llm.example", {"HTTPS_PROXY": "http://a:1", "HTTP_PROXY": "http://b:1"}, "http://a:1"),
        ("https://llm.example", {"HTTP_PROXY": "http://b:1"}, None),
        ("https://llm.example", {"ALL_PROXY": "c:1"}, "http://c:1"),
        ("https://eu.llm.example:8", {"ALL_PROXY": "c:1", "NO_PROXY": "x, .llm.example"}, None),
        ("https://llm.example", {"ALL_PROXY": "c:1", "no_proxy": "*"}, None),
        ("http://192.0.2.7", {"ALL_PROXY": "c:1", "NO_PROXY": "x,192.0.2.0/24"}, None),
        ("http://192.0.2.7", {"ALL_PROXY": "c:1", "NO_PROXY": "198.51.100.0/24"}, "http://c:1"),
        *((f"http://{host}:1", {"ALL_PROXY": "socks5://c:1"}, None) for host in ("localhost", "127.0.0.1", "[::1]")),
    ],
)
def test_which_proxy_is_chosen(machine, monkeypatch, base, variables, proxy):
    for name, value in {"OPENAI_BASE_URL": base, **variables}.items():
        monkeypatch.setenv(name, value)
    chosen = endpoint.endpoint_of(openai.VENDOR).proxy
    assert (chosen and chosen.url.url) == proxy


def test_a_socks_proxy_is_refused_not_bypassed(machine, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://llm.example")
    monkeypatch.setenv("ALL_PROXY", "socks5://c:1")
    with pytest.raises(JudgeFailure, match="ALL_PROXY is not a URL that can be used"):
        endpoint.endpoint_of(openai.VENDOR)
