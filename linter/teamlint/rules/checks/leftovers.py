"""What editors, input methods and merges leave in a file that still loads."""

from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.rules.causes import LOOK_ALIKE_RULE, parsed_documents
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.syntax.conflicts import MERGE_MARKER, first_marker
from teamlint.team.layout import copied_files, is_generated
from teamlint.team.texts import read_texts

LOOK_ALIKE = Rule(LOOK_ALIKE_RULE, "warn", "format", "A character passes for YAML's punctuation, but is text.")
CONFLICT_MARKER = Rule("merge-conflict-marker", "warn", "format", "Members get a file with a conflict marker in it.")

_DELIVERED = (
    *("skills/", "rules/", "claudemd/", "agents/", "prompts/", "scorers/", "workflows/", "hooks/", "mcp/"),
    *("docs/", "learnings/", "culture.md"),
)


@check(LOOK_ALIKE, runs_last=True)
def look_alike_characters(lint: Lint) -> Iterator[Finding]:
    for document in parsed_documents(lint).values():
        yield from (LOOK_ALIKE.at(it.span, it.message, it.help) for it in document.look_alikes if it.is_certain)


@check(CONFLICT_MARKER, runs_last=True)
def conflict_markers(lint: Lint) -> Iterator[Finding]:
    tree, opened = lint.team.tree, lint.team.documents.opened
    paths = [path for path in copied_files(tree, _DELIVERED) if not is_generated(path)]
    for path, text in read_texts(tree, paths):
        marker = first_marker(text, is_markdown=path.lower().endswith((".md", ".markdown", ".mdc", ".mdx")))
        if marker and not (path in opened and any(MERGE_MARKER[0] in fault.message for fault in opened[path].faults)):
            yield CONFLICT_MARKER.at(Span(path, *marker), *MERGE_MARKER)
