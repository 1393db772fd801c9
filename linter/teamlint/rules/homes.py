"""Finding one person's home folder in a command, or in prose."""

import re
from collections.abc import Iterator

_HOME = (
    r"(?:(?<![\w.~/\\}$)*-])|(?<=file://)|(?<=[^\x00-\x7f])(?!/home/))"
    r"(?:/home/|(?:/mnt/c|/c)?/Users/|[A-Za-z]:[/\\]{1,2}Users[/\\]{1,2})(\w(?:[\w.-]*\w)?)"
)
_LONGEST_PREFIX = len("/mnt/c/")
_NEARBY = 200
# Folders that every such machine or image has.
_NOT_PEOPLE = ("shared", "public", "default", "linuxbrew", "runner", "node", "vscode", "app", "git", "site", "data")
_ELSEWHERE = r"(?:^|[\s/`\"'])(?:docker|podman|nerdctl|kubectl|ssh|scp|rsync|wsl|WORKDIR|COPY|mountPath:)(?:\s|$)"

# In prose, a reader takes these for an example. In a hook they would break it all the same.
_PLACEHOLDER = (
    r".{1,2}|\d+|(.)\1+|(?:your|my|some|example|test|sample|demo)[-_]?(?:user|account|login|home|mac)?[-_]?(?:name|dir)?"
    r"|your.*|user[-_]?(?:name|id|\w|\d+)?|you|name|someone|somebody|person|whoami|foo|bar|baz|abc|xyz"
    r"|alice|bob|carol|(?:john|jane|j)[._-]?(?:doe|smith)?|zhang_?san|li_?si|张三|李四|.*(?:用户|你的|名字|某).*"
)
_SERVICE = (
    r"admin(?:istrator)?|root|guest|ubuntu|debian|centos|vagrant|jenkins|travis|circleci|runneradmin|vsts|gitpod"
    r"|codespaces?|coder|jovyan|dev(?:eloper|ops)?|deploy(?:er)?|build(?:er|bot)?|work(?:er|space)?|www|web|services?"
    r"|nonroot|docker|sandbox|agent|claude|codex|oai|postgres|mysql|oracle|redis|nginx|tomcat|hadoop|airflow|apps|logs?"
    r"|.*[-_](?:user|runner|agent|bot|ci|svc)|(?:app|azure|dev|pptr|pw)user|(?:svc|ci|www)[-_].*"
)
# `/home/…` and `/Users/…` are also the addresses of pages and APIs.
_PAGE = r"index|pages?|dashboard|workbench|settings|profile|login|search|components|views|.*\.(?:html?|[jt]sx?|vue|md)"
_ABOUT_ROUTES = (
    r"(?<![\w/.-])(?:GET|POST|PUT|PATCH|DELETE|(?i:routes?|router|href|pages?|endpoints?|navigate\w*|redirect\w*))"
    r"(?![\w/-])|页面|路由|接口|跳转"
)


def homes_in_command(text: str, command: str) -> Iterator[re.Match[str]]:
    """`text` is a value that `command` is given, or the command itself."""
    homes = list(_homes(text))
    runs_elsewhere = bool(homes) and re.search(_ELSEWHERE, command) is not None
    return (home for home in homes if not _is_remote(home, runs_elsewhere=runs_elsewhere))


def homes_in_prose(text: str) -> Iterator[re.Match[str]]:
    for home in _homes(text):
        if re.fullmatch(f"{_PLACEHOLDER}|{_SERVICE}|{_PAGE}", home[1].lower()):
            continue
        before, after = _around(home)
        line = f"{before} {after}"
        if re.search(_ABOUT_ROUTES, line) or (home[0].startswith("/home/") and not after.startswith("/")):
            continue
        if not _is_remote(home, runs_elsewhere=re.search(_ELSEWHERE, line) is not None):
            yield home


def _homes(text: str) -> Iterator[re.Match[str]]:
    # Looking for plain words first is many times faster than trying the pattern everywhere.
    starts: list[int] = []
    for word in ("/home/", "Users"):
        at = -1
        while (at := text.find(word, at + 1)) >= 0:
            if word == "/home/" or text.startswith(("Users/", "Users\\"), at):
                starts.append(at)
    end = 0
    for at in sorted(starts):
        tries = (re.compile(_HOME).match(text, start) for start in range(max(end, at - _LONGEST_PREFIX), at + 1))
        if home := next(filter(None, tries), None):
            end = home.end()
            if home[1].lower() not in _NOT_PEOPLE:
                yield home


def _around(home: re.Match[str]) -> tuple[str, str]:
    """The rest of its line, on either side."""
    before = home.string[max(0, home.start() - _NEARBY) : home.start()]
    return before.rpartition("\n")[2], home.string[home.end() : home.end() + _NEARBY].partition("\n")[0]


def _is_remote(home: re.Match[str], *, runs_elsewhere: bool) -> bool:
    """Whether the path lies on a server or in a container. A mount's source does not."""
    if not home[0].startswith("/home/"):
        return False
    before, after = _around(home)
    if runs_elsewhere:
        return not re.match(r"[^\s:]*:/", after)
    return re.fullmatch(r"[`\"']?[\w.@-]+:", before.rpartition(" ")[2]) is not None
