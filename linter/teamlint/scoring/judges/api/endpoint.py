"""Where a request goes and what it carries, from the user's own variables alone."""

import os
import re
from base64 import b64encode
from contextlib import suppress
from hashlib import sha256
from ipaddress import ip_address, ip_network
from typing import NamedTuple
from urllib.parse import quote as percent_encoded
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass, proxy_bypass_environment  # type: ignore[attr-defined]

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from teamlint import __version__
from teamlint.leaks.masking import SHORTEST_DISTINCTIVE, Masker
from teamlint.scoring.environment import own_variables, refuse_set_aside, set_aside
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.api.vendor import Vendor
from teamlint.scoring.store.json import compact, encoded
from teamlint.wording import joined


class Proxy(NamedTuple):
    url: Url  # without its credentials
    headers: dict[str, str]


class Endpoint(NamedTuple):
    url: Url  # without its credentials
    other_url: Url | None  # to try if nothing is served at the first
    headers: dict[str, str]
    key_variable: str | None
    proxy: Proxy | None
    secrets: tuple[str, ...]

    @property
    def shown(self) -> str:
        """The address for a message, without the path and the query, in which some gateways take a token."""
        through = f" (through the proxy {self.proxy.url.netloc})" if self.proxy else ""
        return f"{self.url.scheme}://{self.url.netloc}{through}"

    def masked(self, text: str, *, short_ones: bool = True) -> str:
        """The text without the credentials. Local servers are given short keys, which an answer may use as words."""
        secrets = [secret for secret in self.secrets if short_ones or len(secret) >= SHORTEST_DISTINCTIVE]
        # Once escaped, a short password can be long enough to tell even inside a word.
        secrets += [form for each in secrets for form in (compact(each)[1:-1], percent_encoded(encoded(each), safe=""))]
        return Masker.escaped(dict.fromkeys(secrets, "credential"))(text)


def endpoint_of(vendor: Vendor) -> Endpoint:
    """The vendor's endpoint for this user. Raises `judge_tool_unavailable`, which quotes no variable's value."""
    given = _variable(vendor.base_variable)
    key_variable = next(filter(_variable, vendor.keys), None)
    refuse_set_aside(set_aside() & {vendor.base_variable, *(() if given or key_variable else vendor.keys)})
    if not given and not key_variable:
        remedy = f"Set {joined(vendor.keys, 'or')}, or {vendor.base_variable} for an endpoint that needs none."
        raise JudgeFailure("judge_tool_unavailable", f"The judge has no key. {remedy}")
    base = _parsed(given or vendor.default_base, vendor.base_variable)
    headers = {"content-type": "application/json", "user-agent": f"teamlint/{__version__}", **vendor.headers}
    secrets = [_variable(name) for name in vendor.keys]
    secrets += [unquote(value) for value in re.findall(r"=([^&]{16,})", base.query or "")]
    if key_variable:
        headers |= _key_header(key_variable, vendor.keys[key_variable])
    headers |= _basic_header("authorization", base)
    secrets += _credentials(base)
    proxy = None
    if address := _proxy_for(base):
        proxy = Proxy(address._replace(auth=None), _basic_header("proxy-authorization", address))
        secrets += _credentials(address)
    url, *others = (base._replace(auth=None, path=path, fragment=None) for path in _paths(base, vendor))
    return Endpoint(url, next(iter(others), None), headers, key_variable, proxy, tuple(filter(None, secrets)))


def base_name(vendor: Vendor) -> str:
    """The base URL without its login. A digest stands for the query and a long part of the path, as for a token."""
    base = _parsed(_variable(vendor.base_variable) or vendor.default_base, vendor.base_variable)
    rest = (base.path or "").rstrip("/") + (f"?{base.query}" if base.query else "")
    rest = re.sub(r"(?<=\?).+|[^/?]{12,}", lambda part: sha256(encoded(part[0])).hexdigest()[:12], rest)
    return f"{base.scheme}://{base.netloc}{rest}"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return (address := ip_address(host)).is_loopback or address.is_unspecified
    return f".{host}".endswith(".localhost")


def _paths(base: Url, vendor: Vendor) -> list[str]:
    """The paths to try. One vendor's base URL has `/v1` and the other's has not, and users mix them up."""
    start = (base.path or "").rstrip("/")
    if start.endswith("/v1"):
        return [start + vendor.paths[0].removeprefix("/v1")]
    return [start + path for path in vendor.paths]


def _variable(name: str) -> str:
    return own_variables().get(name, "").strip()


def _parsed(text: str, name: str) -> Url:
    with suppress(LocationParseError, UnicodeError):
        url = parse_url(text)
        # A password with a bare `/`, `?` or `#` would make the user's name the host.
        misread = "@" in f"{url.path}{url.query}{url.fragment}" and url.port is not None and url.auth is None
        if url.scheme in ("http", "https") and url.host and not misread:
            return url
    advice = "It must start with `http://` or `https://`, and a password in it must be percent-encoded."
    raise JudgeFailure("judge_tool_unavailable", f"{name} is not a URL that can be used. {advice}")


def _key_header(variable: str, header: str) -> dict[str, str]:
    key = _variable(variable)
    if not (key.isascii() and key.isprintable()):
        message = f"{variable} holds a line break or another character that no key has. Set it again."
        raise JudgeFailure("judge_tool_unavailable", message)
    return {header: f"Bearer {key}" if header == "authorization" else key}


def _basic_header(header: str, url: Url) -> dict[str, str]:
    return {header: f"Basic {_credentials(url)[0]}"} if url.auth else {}


def _credentials(url: Url) -> list[str]:
    """A URL's login as a header has it, and then its secret part as written and as meant."""
    if not url.auth:
        return []
    user, _, password = url.auth.partition(":")
    pair = f"{unquote(user)}:{unquote(password)}"
    return [b64encode(encoded(pair)).decode(), password or user, unquote(password or user)]


def _proxy_for(url: Url) -> Url | None:
    if any(name.lower().endswith("_proxy") for name in os.environ):
        # Sorted, so that lower case wins.
        named = {name.lower(): value for name, value in sorted(own_variables().items())}
        proxies = {name.removesuffix("_proxy"): value for name, value in named.items() if name.endswith("_proxy")}
        exempt = proxy_bypass_environment(str(url.netloc), proxies)
    else:  # the system's, on macOS and Windows
        proxies, exempt = getproxies(), proxy_bypass(str(url.netloc))
    host = str(url.host).strip("[]")
    kind = next((kind for kind in (url.scheme, "all") if kind in proxies), None)
    if not kind or is_loopback(host) or exempt or _in_network(host, proxies.get("no", "")):
        return None
    address = proxies[kind].strip()
    return _parsed(address if "://" in address else f"http://{address}", f"{kind.upper()}_PROXY")


def _in_network(host: str, exempt: str) -> bool:
    """Whether NO_PROXY has a range such as `10.0.0.0/8` for the host. urllib knows only names there."""
    for entry in exempt.split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(entry.strip(), strict=False):
                return True
    return False
