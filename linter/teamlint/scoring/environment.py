"""The user's own variables. teamai's shell hook also sets a team's, which must not steer a judge or the audit."""

import os
from collections.abc import Collection

from teamlint.scoring.errors import JudgeFailure
from teamlint.wording import joined

_TEAM_NAMES = "__TEAMAI_ENV_KEYS"
_WAS_EXPORTED = "2"


def own_variables() -> dict[str, str]:
    """The environment as it was before teamai's hook ran, without the empty variables."""
    variables = dict(os.environ)
    for name in os.environ.get(_TEAM_NAMES, "").split():
        had_one = os.environ.get(f"__TEAMAI_ENV_SET_{name}") == _WAS_EXPORTED
        variables[name] = os.environ.get(f"__TEAMAI_ENV_PREV_{name}", "") if had_one else ""
    return {name: value for name, value in variables.items() if value}


def set_aside() -> frozenset[str]:
    """The names that only the team has given a value."""
    return frozenset(name for name, value in os.environ.items() if value) - own_variables().keys()


def why_set_aside(names: Collection[str]) -> str:
    them = "it" if len(names) == 1 else "them"
    return (
        f"teamai set {joined(sorted(names))} from the team's `env.yaml`, and a team repo may not choose a judge's "
        f"endpoint or key. Export your own before teamai's shell hook runs, or if you trust {them}, start the "
        f"command with `env -u {_TEAM_NAMES}`."
    )


def refuse_set_aside(names: Collection[str]) -> None:
    """Stops a judge whose endpoint only the team has set: the work and the key would go to the vendor instead."""
    if names:
        raise JudgeFailure("judge_tool_unavailable", f"The judge was not started. {why_set_aside(names)}")
