"""What an internal address tells an outsider: nothing, what any tutorial does, or something of a real network."""

from teamlint.leaks.model import HostPolicy, regex, word_set

# The same on every machine that runs the product.
_FIXED_ADDRESSES = word_set(
    "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255 "  # the private ranges' bounds
    "10.0.2.2 10.0.2.3 10.0.2.15 10.0.3.2 "  # Android's emulators, QEMU and VirtualBox
    "172.17.0.0 172.17.0.1 192.168.65.2 192.168.65.254 10.88.0.0 10.88.0.1 "  # Docker and Podman
    "10.96.0.0 10.96.0.1 10.96.0.10 10.244.0.0 10.43.0.1 10.43.0.10 192.168.49.2 192.168.99.100 "  # Kubernetes
    "metadata.google.internal host.internal google.internal compute.internal ec2.internal"
)
_FIXED_DOMAINS = (
    *(f".{tool}.internal" for tool in ("docker", "containers", "minikube", "lima", "k3d", "orb", "rancher-desktop")),
    *(".container.internal", ".testcontainers.internal", ".railway.internal"),
    # Reserved for examples by RFC 2606.
    *(".example.com", ".example.org", ".example.net", ".example.edu", ".example", ".test", ".invalid", ".localhost"),
)


def is_well_known(host: str) -> bool:
    return host.lower() in _FIXED_ADDRESSES or f".{host.lower()}".endswith(_FIXED_DOMAINS)


def is_allowed(host: str, policy: HostPolicy) -> bool:
    return any(_covers(entry.strip().lower(), host.lower()) for entry in policy.allowed)


def _covers(entry: str, host: str) -> bool:
    if entry.startswith("*."):
        return f".{host}".endswith(entry[1:])
    if "/" in entry:
        return _in_range(entry, host)
    return entry == host


def _in_range(network: str, host: str) -> bool:
    import ipaddress  # few teams list a range, and the import costs milliseconds

    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    except ValueError:  # a host name, or a malformed range: neither allows anything
        return False


# The networks that tutorials and products' defaults use, whichever host of them is meant.
_TUTORIAL_NETWORK = r"192\.168\.|10\.0\.[0-3]\.|172\.16\.[0-2]\.|172\.1[789]\.0\.|10\.(?:8|96)\.0\.|10\.244\.\d\."
_ROUND = frozenset((*range(6), 10, 11, 20, 30, 40, 50, 99, 100, 101, 150, 200, 250, 254, 255))


def is_textbook_ip(address: str, prefix_length: int | None) -> bool:
    """Whether it is a whole range, or has the numbers that people make up."""
    first, second, third, last = map(int, address.split("."))
    host_bits = 8 if prefix_length is None else 32 - prefix_length
    is_range = host_bits > 0 and (second << 16 | third << 8 | last) % (1 << min(host_bits, 8)) == 0
    is_round_network = second in (_ROUND if first == 10 else (16, 20, 31)) and third in _ROUND
    is_made_up = is_round_network and (last in _ROUND or last <= (25 if second == 0 else 12))
    return is_range or is_made_up or (third, last) == (0, 1) or regex(_TUTORIAL_NETWORK).match(address) is not None


# Words for any organisation, or for a part of any network.
_GENERIC = word_set(
    "my your our the some company corp corporate inc co org organization organisation domain enterprise business "
    "team app apps site example sample demo foo bar x xx xxx xyz abc name home homelab lab office local lan internal "
    "intra intranet private prod production stage staging dev development test qa uat sandbox primary secondary "
    "replica backup main shared common core edge airgap svc service services cluster default infra platform cloud "
    "net network vpc mesh aws gcp azure ec compute region zone dc us eu ap cn east west north south central project "
    "ad db database data datalake warehouse analytics storage api www web mail smtp ldap git gitlab wiki jira ci "
    "proxy gateway vpn registry host server auth sso security ops it eng engineering redis cache postgres mysql "
    "kafka vault consul monitoring metrics logs logging tools backend frontend admin orders products inventory "
    "payments billing users accounts catalog search finance hr sales"
)
# These stand in for a company in documentation, but are also the names of real ones.
_FICTIONAL = word_set("acme contoso fabrikam globex initech")


def is_textbook_name(name: str, *, in_sample: bool) -> bool:
    """Whether no organisation shows in it, as in `db.internal`, `nas.home.lan` and `jira.internal.company.com`."""
    if numbers := regex(r"ip-(\d{1,3})-(\d{1,3})-(\d{1,3})-(\d{1,3})\.").match(name):  # as EC2 names a machine
        return is_textbook_ip(".".join(numbers.groups()), None)
    machine, *domain, top = name.lower().split(".")
    if not domain and top == "corp":
        domain = [machine]  # as in `harbor.corp`
    generic = _GENERIC | _FICTIONAL if in_sample else _GENERIC
    words = regex(r"[a-z]{2,}").findall(" ".join(domain))
    return all(word in generic or regex("^(?:my|your|our)|corp$").sub("", word) in generic for word in words)
