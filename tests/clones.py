"""Real git repositories of a team, for the tests of `init` and of CI."""

from ruamel.yaml import YAML

from kit import TEAM, git, write

URL, REV = "https://git.example.com/tools/teamlint.git", "v0.1.0"
ORIGIN = ("--url", URL, "--rev", REV)
LEAK = "The build server is 10.42.7.19.\n"


def commit(repo, files, check=True):
    write(repo, files)
    git(repo, "add", "--all")
    return git(repo, "commit", "--allow-empty", "-m", "Change the team", check=check)


def new_team(folder, files=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    commit(folder, files or {"teamai.yaml": TEAM})
    return folder


def load(path):
    return YAML(typ="safe", pure=True).load(path)
