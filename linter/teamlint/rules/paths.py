"""Paths that lead nowhere on a member's machine."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext, Scan, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.source.tree import File
from teamlint.syntax.markdown import MARKDOWN_ENDINGS, language_finder
from teamlint.syntax.nodes import Node
from teamlint.team.entries import LIST_FILES, command_texts
from teamlint.team.layout import copied_files, is_generated
from teamlint.wording import quote, suggestion

PERSONAL_PATH = Rule("personal-path", "warn", "format", "A path lies in one person's home folder.")
SCRIPT_NOT_JAVASCRIPT = Rule("script-not-javascript", "fail", "structure", "The `postPull` script is not JavaScript.")
SCRIPT_OUTSIDE_ROOT = Rule("script-outside-root", "fail", "structure", "A team script lies outside the team root.")
MISSING_SCRIPT = Rule("missing-script", "fail", "structure", "A script that teamai runs is not in the repo.")

_SCRIPTS = ("preInit", "postInit", "prePull", "postPull", "postDeploy")
_SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".pl", ".ps1")
_MOST_PER_FILE = 20
_OUTPUT = ("", "text", "txt", "plain", "plaintext", "log", "output", "console", "pytb", "traceback", "diff")
_PROGRAMS = "sudo|cd|ls|cat|cp|mv|rm|ln|mkdir|open|source|export|bash|sh|python3?|node|npm|npx|uv|git"
_COMMAND_LINE = rf"\s*(?:[$%] |\w+=|\./|(?:{_PROGRAMS}) )"
_PERSONAL = "this is one person's home folder, which other members do not have"
_INSTEAD = {
    kinds.HOOK: "Start it with `$HOME`.",
    kinds.SERVER: "Start it with `${HOME}`.",
    kinds.VARIABLE: "teamai exports a value as written, so leave this variable for each member to set.",
}


@check(PERSONAL_PATH)
def personal_paths(ctx: RuleContext) -> Iterator[Finding]:
    seen: set[tuple[str, str]] = set()
    for kind, help in _INSTEAD.items():
        for item in ctx.team.entries[kind].written:
            texts = [item.node["value"]] if kind is kinds.VARIABLE else command_texts(item.node)
            for span in _homes(ctx, texts, item.node["command"].text, seen):
                yield PERSONAL_PATH.at(span, _PERSONAL, help, contexts=readers(ctx, item))
    if ctx.team.settings:
        root = ctx.team.settings.root
        sharing = root["sharing"]
        tools = root["toolPaths"].entries.values()
        places = [sharing["docs"]["localDir"], sharing["env"]["shellProfilePath"]]
        places += [path for tool in tools for scope in (tool, tool["userScope"]) for path in scope.entries.values()]
        repos = [root["repo"], *(source["repo"] for source in root["sources"].items)]
        for texts, help in ((places, "Write it relative to `~`."), (repos, "Give the repo's remote URL.")):
            yield from (PERSONAL_PATH.at(span, _PERSONAL, help) for span in _homes(ctx, texts, "", seen))


def _homes(ctx: RuleContext, texts: list[Node], command: str, seen: set[tuple[str, str]]) -> Iterator[Span]:
    """Each home folder that its file has not shown yet."""
    for node in texts:
        for home in homes_in_command(node.text, command):
            if (node.path, home[1]) not in seen:
                seen.add((node.path, home[1]))
                yield span_of(ctx, node, home[0])


def _instructions(ctx: RuleContext) -> dict[str, None]:
    paths = copied_files(ctx.team.tree, kinds.prefixes("instructions"))
    return dict.fromkeys(path for path in paths if not is_generated(path))


def _first_homes(file: File, _: None) -> Iterable[tuple[Span, bool]]:
    """Where each first stands, and whether the file only ever quotes it."""
    first: dict[str, Span] = {}
    followed = set()
    language = cache(lambda: language_finder(file.opening))
    for home in homes_in_prose(file.opening) if file.has_any("/home/", "Users") else ():
        if not _is_harmless(file.path, home):
            first.setdefault(home[1], Span(file.path, *home.span()))
            if home[1] not in followed and not _is_quoted(file.path, home, language):
                followed.add(home[1])
    return [(span, name not in followed) for name, span in first.items()]


def _is_quoted(path: str, home: re.Match[str], language: Callable[[], Callable[[int], str | None]]) -> bool:
    """Whether it stands in a program's output or in a comment, which nobody runs."""
    before = _around(home)[0]
    if not path.lower().endswith(MARKDOWN_ENDINGS):
        return path.endswith(".log") or re.match(r"\s*(?:#(?!!)|//|/?\* )", before) is not None
    if (written_in := language()(home.start())) is None:
        return before.startswith(">") and "`" not in before
    return written_in in _OUTPUT and not re.match(_COMMAND_LINE, before)


_HOMES = Scan(_first_homes, _instructions)


@check(PERSONAL_PATH, scans=[_HOMES])
def personal_paths_in_prose(ctx: RuleContext) -> Iterator[Finding]:
    for file, found in ctx.scan(_HOMES):
        if len(found) > _MOST_PER_FILE:
            ctx.could_not_check(f"{file.path} names {len(found):,} home folders; {_MOST_PER_FILE} are listed")
        for span, is_quoted in found[:_MOST_PER_FILE]:
            help = "Throughout the file, write `~`, `$HOME` or a relative path."
            yield PERSONAL_PATH.at(span, _PERSONAL, help, level="info" if is_quoted else "warn")


def _is_harmless(path: str, home: re.Match[str]) -> bool:
    """Whether it stands in the recipe of an image, or in a YAML comment."""
    if home[0].startswith("/home/") and "dockerfile" in path.lower():
        return True
    line = home.string[max(0, home.start() - 200) : home.start()].rpartition("\n")[2]
    return path.endswith(".yaml") and line.lstrip().startswith("#")


@check(SCRIPT_OUTSIDE_ROOT, MISSING_SCRIPT, SCRIPT_NOT_JAVASCRIPT)
def team_scripts(ctx: RuleContext) -> Iterator[Finding]:
    tree, settings = ctx.team.tree, ctx.team.settings
    if not settings:
        return
    for name in _SCRIPTS:
        written = settings.root["scripts"][name]["path"]
        if not written.string:
            continue
        path = posixpath.normpath(written.text)
        is_absolute = re.match(r"[/\\]|~/|[A-Za-z]:[/\\]", path) is not None
        if is_absolute or path.partition("/")[0] == ".." or (tree.entry(path) is Entry.LINK and tree.read(path).error):
            message = f"the {quote(name)} script is not inside the team root, so teamai does not run it"
            help = "Commit the script, and give its path from the team root."
            yield SCRIPT_OUTSIDE_ROOT.at(written.span, message, help)
        elif _is_missing(ctx, path):
            advice = "Commit the script, and give its path from the team root, with no arguments."
            message = f"there is no file {quote(written.text)}, so teamai runs no {quote(name)} script"
            yield MISSING_SCRIPT.at(
                written.span, message, suggestion(path, _like(ctx, "", path), advice, only_slips=True)
            )
        elif name == "postPull" and _is_other_language(tree.read(path)):
            message = "teamai runs `postPull` with node, and this script is not JavaScript, so it fails unseen"
            yield SCRIPT_NOT_JAVASCRIPT.at(
                written.span, message, "Write it in JavaScript, or start it from a script that is."
            )


def _is_other_language(file: File) -> bool:
    """node passes over a `#!` line, so under a JavaScript ending that line proves nothing."""
    if file.path.endswith((".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")):
        return False
    if interpreter := re.match(r"#!.*", file.opening):
        return re.search(r"\b(?:node|bun|deno|zx|tsx)", interpreter[0]) is None
    return file.path.lower().endswith((".sh", ".bash", ".zsh", ".py", ".rb", ".pl", ".ps1", ".bat", ".cmd"))


@check(MISSING_SCRIPT)
def folder_scripts(ctx: RuleContext) -> Iterator[Finding]:
    for kind in (kinds.HOOK, kinds.SERVER):
        pattern = re.escape(LIST_FILES[kind].folder_variable or "") + r"""["']?/([\w./-]+)(?=["']?(?:[\s;&|)]|$))"""
        for item in ctx.team.entries[kind].written:
            for node in command_texts(item.node) if item.folder else ():
                for script in dict.fromkeys(re.findall(pattern, node.text)):
                    path = posixpath.normpath(f"{item.folder}/{script}")
                    is_committed = script.endswith(_SCRIPT_SUFFIXES) and "node_modules/" not in script
                    if is_committed and _is_missing(ctx, path):
                        yield MISSING_SCRIPT.at(
                            span_of(ctx, node, script),
                            f"the {kind.noun}'s folder has no {quote(script)}, so its command fails",
                            suggestion(
                                script,
                                _like(ctx, f"{item.folder}/", script),
                                "Commit the script there.",
                                only_slips=True,
                            ),
                            contexts=readers(ctx, item),
                        )


def _is_missing(ctx: RuleContext, path: str) -> bool:
    tree = ctx.team.tree
    parts = path.split("/")
    for depth in range(1, min(len(parts), 64)):
        entry = tree.entry("/".join(parts[:depth]))
        if entry is Entry.LINK or entry is Entry.SUBMODULE:
            ctx.could_not_check(f"whether {path} exists, since it lies in a {entry.value}")
            return False
    return tree.entry(path) is None


def _like(ctx: RuleContext, folder: str, path: str) -> list[str]:
    """The files below `folder` that could be meant, by their path from there."""
    suffix = posixpath.splitext(path)[1][-2:]
    return [each[len(folder) :] for each in ctx.team.tree.entries if each.startswith(folder) and each.endswith(suffix)]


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
    """The local home folders in a text. `text` is a value that `command` is given, or the command itself."""
    homes = list(_find_homes(text))
    runs_elsewhere = bool(homes) and re.search(_ELSEWHERE, command) is not None
    return (home for home in homes if not _is_remote(home, runs_elsewhere=runs_elsewhere))


def homes_in_prose(text: str) -> Iterator[re.Match[str]]:
    for home in _find_homes(text):
        if re.fullmatch(f"{_PLACEHOLDER}|{_SERVICE}|{_PAGE}", home[1].lower()):
            continue
        before, after = _around(home)
        line = f"{before} {after}"
        if re.search(_ABOUT_ROUTES, line) or (home[0].startswith("/home/") and not after.startswith("/")):
            continue
        if not _is_remote(home, runs_elsewhere=re.search(_ELSEWHERE, line) is not None):
            yield home


def _find_homes(text: str) -> Iterator[re.Match[str]]:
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
