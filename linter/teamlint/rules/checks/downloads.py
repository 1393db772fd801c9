"""Downloads that are run unseen, in skills, hooks, MCP servers and workflow commands."""

from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.syntax.downloads import piped_downloads
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.team.layout import files_below
from teamlint.team.texts import read_texts

PIPED_DOWNLOAD = Rule("download-piped-to-shell", "warn", "safety", "A download is handed straight to a shell.")

_MOST_PER_FILE = 100


@check(PIPED_DOWNLOAD)
def downloads(lint: Lint) -> Iterator[Finding]:
    for span in (*_in_files(lint), *_in_commands(lint)):
        yield PIPED_DOWNLOAD.at(
            span,
            "this runs whatever the server sends at that moment, on each member's machine",
            "Keep the script in the repo, or download a fixed version and verify its checksum before running it.",
        )


def _in_files(lint: Lint) -> Iterator[Span]:
    """Every file of a skill, and the scripts beside a hook, server or workflow in folder form."""
    team = lint.team
    paths = [
        path
        for kind in (kinds.SKILL, kinds.HOOK, kinds.SERVER, kinds.WORKFLOW)
        for item in team.items[kind]
        if item.folder
        for path in files_below(team.tree, item.folder)
        if kind is kinds.SKILL or path != item.path
    ]
    for path, text in read_texts(team.tree, paths):
        found = list(piped_downloads(text))
        if len(found) > _MOST_PER_FILE:
            lint.could_not_check(f"{path} pipes {len(found):,} downloads into a shell; {_MOST_PER_FILE} are listed")
        yield from (Span(path, start, end) for start, end in found[:_MOST_PER_FILE])


def _in_commands(lint: Lint) -> Iterator[Span]:
    team = lint.team
    commands = [item.node["command"] for kind in (kinds.HOOK, kinds.SERVER) for item in team.items[kind]]
    commands += [argument for server in team.items[kinds.SERVER] for argument in server.node["args"].strings]
    for workflow in team.workflows:
        commands += [workflow.node["setup"]["command"], *(step.node["command"] for step in workflow.steps)]
    for command in commands:
        for start, end in piped_downloads(command.string or ""):
            if not command.text[:start].rpartition("\n")[2].lstrip().startswith("#"):
                yield _narrowed(lint, command, command.text[start:end])
                break


def _narrowed(lint: Lint, command: Node, part: str) -> Span:
    """The part itself, unless quoting or folding has changed how it is written."""
    at = lint.team.documents[command.path].text.find(part, command.start, command.end)
    return Span(command.path, at, at + len(part)) if at >= 0 else command.span
