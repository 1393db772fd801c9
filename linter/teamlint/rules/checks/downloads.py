"""Downloads that are run unseen, in skills, hooks, MCP servers, workflow commands and team scripts."""

import posixpath
import re
from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.downloads import piped_downloads
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.team.layout import files_below
from teamlint.team.texts import read_texts

PIPED_DOWNLOAD = Rule("download-piped-to-shell", "warn", "safety", "A download is handed straight to a shell.")

_MOST_PER_FILE = 100
# What follows a shell that has a script of its own. With `-s` or `-`, the rest would be the download's arguments.
_OWN_SCRIPT = (
    r"(?a)(?:[ \t]++(?:-[a-np-rt-z]*+o \w++|-[a-rt-zA-Z]++|--[\w-]*+)(?=[ \t]))*+[ \t]++"
    r"""(?!["']?(?:/dev/|/proc/|-))(?:["']?\$|[\w.~"'-]*+/|[\w"'-]++\.(?:\w*sh|ps1)\b)"""
)


@check(PIPED_DOWNLOAD)
def downloads(lint: Lint) -> Iterator[Finding]:
    for span in (*_in_files(lint), *_in_commands(lint)):
        yield PIPED_DOWNLOAD.at(
            span,
            "this runs whatever the server sends at that moment, on each member's machine",
            "Keep the script in the repo, or download a fixed version and verify its checksum before running it.",
        )


def _in_files(lint: Lint) -> Iterator[Span]:
    """Every file of a skill, the scripts beside a hook, server or workflow in folder form, and the team's own."""
    team = lint.team
    paths = [
        path
        for kind in (kinds.SKILL, kinds.HOOK, kinds.SERVER, kinds.WORKFLOW)
        for item in team.items[kind]
        if item.folder
        for path in files_below(team.tree, item.folder)
        if kind is kinds.SKILL or path != item.path
    ]
    scripts = _team_scripts(lint)
    for path, text in read_texts(team.tree, list(dict.fromkeys([*paths, *scripts]))):
        found = [span for span in _run_downloads(text) if path not in scripts or not _is_comment(text, span[0])]
        if len(found) > _MOST_PER_FILE:
            lint.could_not_check(f"{path} pipes {len(found):,} downloads into a shell; {_MOST_PER_FILE} are listed")
        yield from (Span(path, start, end) for start, end in found[:_MOST_PER_FILE])


def _team_scripts(lint: Lint) -> dict[str, None]:
    tree, settings = lint.team.tree, lint.team.settings
    scripts = settings.root["scripts"].entries.values() if settings else ()
    named = (posixpath.normpath(script["path"].text) for script in scripts)
    return dict.fromkeys([*files_below(tree, "team-scripts"), *(p for p in named if tree.entry(p) is Entry.FILE)])


def _run_downloads(text: str) -> Iterator[tuple[int, int]]:
    """Leaves out a download that is only the input of a script."""
    for start, end in piped_downloads(text):
        if not (text.endswith(("sh", "SHELL"), start, end) and re.match(_OWN_SCRIPT, text[end : end + 200])):
            yield start, end


def _is_comment(text: str, offset: int) -> bool:
    return text[max(0, offset - 500) : offset].rpartition("\n")[2].lstrip().startswith(("#", "//"))


def _in_commands(lint: Lint) -> Iterator[Span]:
    team = lint.team
    commands = [item.node["command"] for kind in (kinds.HOOK, kinds.SERVER) for item in team.items[kind]]
    commands += [argument for server in team.items[kinds.SERVER] for argument in server.node["args"].strings]
    for workflow in team.workflows:
        commands += [workflow.node["setup"]["command"], *(step.node["command"] for step in workflow.steps)]
    for command in commands:
        for start, end in _run_downloads(command.string or ""):
            if not _is_comment(command.text, start):
                yield _narrowed(lint, command, command.text[start:end])
                break


def _narrowed(lint: Lint, command: Node, part: str) -> Span:
    """The part itself, unless quoting or folding has changed how it is written."""
    at = lint.team.documents[command.path].text.find(part, command.start, command.end)
    return Span(command.path, at, at + len(part)) if at >= 0 else command.span
