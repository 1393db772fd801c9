"""Teams with one file that is full of leaks, and twins of the same size with none."""

import json
import random
import string
from collections.abc import Callable
from functools import partial

_SETTINGS = {"teamai.yaml": "team: orchard\nrepo: https://git.example.com/orchard/team.git\n"}


def _hosts(times: int, *, leaks: bool) -> dict[str, str]:
    """One line of JSON, of 98 kB."""
    rng, label = random.Random(1), "corp" if leaks else "shop"
    names = ("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(2085 * times))
    hosts = [{"host": f"{name}.{label}.orchard.com", "port": 80} for name in names]
    return _SETTINGS | {"docs/hosts.json": json.dumps(hosts, separators=(",", ":"))}


def _tokens(times: int, *, leaks: bool) -> dict[str, str]:
    """A log of 3 MB, with another token on each line."""
    rng, prefix = random.Random(1), "ghp" if leaks else "req"
    bodies = ("".join(rng.choices(string.ascii_letters + string.digits, k=36)) for _ in range(40_000 * times))
    log = "".join(f"2026-01-05 10:00:00 INFO called by {prefix}_{body}\n" for body in bodies)
    return _SETTINGS | {"docs/calls.log": log}


def clean_twin(name: str) -> str:
    return f"{name}-clean"


LEAKY = {"hosts": _hosts, "tokens": _tokens}
TEAMS: dict[str, Callable[[int], dict[str, str]]] = {
    **{name: partial(team, leaks=True) for name, team in LEAKY.items()},
    **{clean_twin(name): partial(team, leaks=False) for name, team in LEAKY.items()},
}
