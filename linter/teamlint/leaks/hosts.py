"""Which internal hosts are no finding: those every machine has, and those a team allows."""

from teamlint.leaks.model import HostPolicy

_WELL_KNOWN_DOMAINS = (
    ".docker.internal",
    ".containers.internal",
    ".minikube.internal",
    ".lima.internal",
    ".k3d.internal",
    ".orb.internal",
    ".rancher-desktop.internal",
    ".testcontainers.internal",
)
_WELL_KNOWN_HOSTS = ("metadata.google.internal", "google.internal", "compute.internal", "ec2.internal")


def is_allowed(host: str, policy: HostPolicy) -> bool:
    host = host.lower()
    if host in _WELL_KNOWN_HOSTS or f".{host}".endswith(_WELL_KNOWN_DOMAINS):
        return True
    return any(_covers(entry.strip().lower(), host) for entry in policy.allowed)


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
