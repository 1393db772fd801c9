"""The recorded output of real test runners."""

from kit import PROJECT

LOGS = PROJECT / "fixtures/test-logs"


def log(name):
    return (LOGS / f"{name}.log").read_bytes().decode()


def tail(name, lines):
    return "".join(log(name).splitlines(keepends=True)[-lines:])
