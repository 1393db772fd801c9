"""Who hosts the team's repo, and so which CI it has."""

import posixpath
import re
from typing import Literal

from teamlint.scaffold.site import Site
from teamlint.source.git import host_of
from teamlint.source.roots import SETTINGS_FILE
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml

Forge = Literal["github", "gitlab", "cnb", "shell"]

# Where each forge looks for its pipelines.
CI_PATHS: dict[Forge, str] = {"gitlab": ".gitlab-ci.yml", "github": ".github/workflows", "cnb": ".cnb.yml"}

_HOSTS: dict[Forge, str] = {
    "gitlab": "gitlab",
    "github": "github",
    "cnb": r"\bcnb\b",
    "shell": r"gitee|gitcode|\btgit\b|^git\.(?:woa|(?:code\.)?tencent)\.com$",
}
_PROVIDERS: dict[str, Forge] = {
    "github": "github",
    "gitlab": "gitlab",
    "cnb": "cnb",
    "tgit": "shell",
    "gitcode": "shell",
}


def find_forge(site: Site) -> Forge | None:
    """By the host of the remote or of `repo`, else by `provider`, else by the CI files that the repo has."""
    teams = [read_yaml(site, posixpath.join(root, SETTINGS_FILE)) for root in site.roots]
    hosts = [remote_host(site), *(host_of(team["repo"].text) for team in teams)]
    paths: dict[Forge, str] = {**CI_PATHS, "shell": "Jenkinsfile"}
    found = [
        *(forge for host in hosts for forge, pattern in _HOSTS.items() if re.search(pattern, host or "")),
        *(_PROVIDERS.get(team["provider"].text) for team in teams),
        *(forge for forge, path in paths.items() if (site.top / path).exists()),
    ]
    return next(filter(None, found), None)


def remote_host(site: Site) -> str | None:
    remotes = site.git("remote").split()
    if not remotes:
        return None
    return host_of(site.git("config", f"remote.{'origin' if 'origin' in remotes else remotes[0]}.url"))


def default_branches(site: Site) -> list[str]:
    """The remote's default branch, or the usual names if the clone does not know it."""
    default = site.git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
    return [default] if default else ["main", "master"]


def read_yaml(site: Site, path: str) -> Node:
    """A file that cannot be read or parsed has no keys."""
    root = parse_yaml(path, site.read(path), FRONTMATTER)
    return root if isinstance(root, Node) else MISSING
