"""Files and folders that look like resources, but that teamai passes over or refuses by their name or place."""

from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.team import kinds
from teamlint.team.layout import files_below, is_generated, is_skipped, survey
from teamlint.team.names import is_token, why_unsafe
from teamlint.team.strays import passed_over, skills_without_marker
from teamlint.wording import quote

UNREAD_FILE = Rule("unread-file", "warn", "structure", "teamai passes over a file that looks like a resource.")
MISSING_SKILL_FILE = Rule("missing-skill-file", "fail", "structure", "A skill's folder has no `SKILL.md`.")
UNSAFE_NAME = Rule("unsafe-name", "fail", "naming", "A name cannot be a file's name on every platform.")

_NAMESPACED_FOLDERS = ("skills", "rules", "claudemd", "agents", "env", "hooks", "mcp", "models", "workflows")
_NAMED_BY_PATH = (kinds.SKILL, kinds.RULE, kinds.CLAUDEMD, kinds.AGENT, kinds.WORKFLOW, kinds.HOOK, kinds.SERVER)


@check(UNREAD_FILE)
def unread_files(lint: Lint) -> Iterator[Finding]:
    for fault in passed_over(lint.team.tree):
        yield UNREAD_FILE.at(fault.span, fault.message, fault.help, fix=fault.fix)


@check(MISSING_SKILL_FILE)
def skill_folders(lint: Lint) -> Iterator[Finding]:
    for fault in skills_without_marker(lint.team.tree):
        yield MISSING_SKILL_FILE.at(fault.span, fault.message, fault.help, level=fault.level)


@check(UNSAFE_NAME)
def unsafe_names(lint: Lint) -> Iterator[Finding]:
    for path, reason in dict(_unsafe_paths(lint)).items():
        message = f"{quote(path.rpartition('/')[2])} is not a name that every member's machine accepts: it {reason}"
        yield UNSAFE_NAME.at(Span(path), message, "Rename it.")


def _unsafe_paths(lint: Lint) -> Iterator[tuple[str, str]]:
    tree = lint.team.tree
    for folder in _NAMESPACED_FOLDERS:
        for found in survey(tree, folder):
            if found.entry is Entry.FOLDER and not found.namespace and not is_skipped(found.name):
                yield from _first_unsafe(found.path)
    for kind in _NAMED_BY_PATH:
        for item in lint.team.items[kind]:
            # An entry of a list has no file, and a workflow's schema refuses other names than tokens.
            if item.span.start is None and (kind is not kinds.WORKFLOW or is_token(item.name)):
                yield from _first_unsafe(item.folder or item.path)
    for kind in (kinds.DOC, kinds.PROMPT, kinds.LEARNING):
        for path in files_below(tree, kind.folder):
            yield from _first_unsafe(path)


def _first_unsafe(path: str) -> Iterator[tuple[str, str]]:
    parts = [] if is_generated(path) else path.split("/")
    for depth, part in enumerate(parts[1:], 2):
        if reason := why_unsafe(part):
            yield "/".join(parts[:depth]), reason
            return
