"""What any text can hold by accident: invisible and look-alike characters, conflict markers, and too much of it."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.rules.causes import LOOK_ALIKE_RULE, parsed_documents
from teamlint.rules.context import RuleContext
from teamlint.rules.files import LIMIT_EXCEEDED
from teamlint.rules.rule import Rule, check
from teamlint.source.store import MAX_CHARACTERS
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.frontmatter import find_block
from teamlint.syntax.markdown import MERGE_MARKER, first_marker
from teamlint.syntax.nodes import Node
from teamlint.syntax.unicode import Hidden, describe, escaped_runs, hidden_runs
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.layout import copied_files, is_generated
from teamlint.team.markdown import read_texts
from teamlint.wording import counted

INVISIBLE_CHARACTER = Rule("invisible-character", "warn", "safety", "Text for a model holds hidden characters.")
LOOK_ALIKE = Rule(LOOK_ALIKE_RULE, "warn", "format", "A character passes for YAML's punctuation, but is text.")
CONFLICT_MARKER = Rule("merge-conflict-marker", "warn", "format", "Members get a file with a conflict marker in it.")

_DELIVERED = (*kinds.prefixes("instructions", "text"), "culture.md")
_PROSE = (".md", ".markdown", ".mdc", ".mdx", ".txt", ".yaml", ".yml")
_MOST_RELATED = 10


@check(INVISIBLE_CHARACTER)
def invisible_characters(ctx: RuleContext) -> Iterator[Finding]:
    tree = ctx.team.tree
    paths = [path for path in copied_files(tree, _DELIVERED) if not is_generated(path)]
    for path, text in read_texts(tree, paths):
        # Code and data have their uses for zero-width characters, but none for reordering or hiding text.
        runs = [run for run in hidden_runs(text) if run.deceives or path.lower().endswith(_PROSE)]
        escaped = dict(_escaped(path, text))
        if not runs and not escaped:
            continue
        characters = {run: text[run.start : run.end] for run in runs} | escaped
        runs = sorted(characters)
        worst = next((run for run in runs if run.deceives), runs[0])
        others = [run for run in runs if run is not worst]
        what = describe(characters[worst][0])
        if (length := len(characters[worst])) > 1:
            what = f"a run of {length:,} characters, starting with {what},"
        effect = "read other text than reviewers see" if worst.deceives else "read a character that reviewers miss"
        message = f"{what} is invisible, so a model may {effect}"
        if worst in escaped:
            message = f"YAML turns this escape into {what.removesuffix(',')}, which a model reads and no tool shows"
        elsewhere = f", here and in {counted(len(others), 'more place')}" if others else ""
        yield INVISIBLE_CHARACTER.at(
            Span(path, worst.start, worst.end),
            message,
            f"Delete it{elsewhere}. To speak of such a character, write its code.",
            related=[
                Note(Span(path, run.start, run.end), f"also {describe(characters[run][0])}")
                for run in others[:_MOST_RELATED]
            ],
        )


def _escaped(path: str, text: str) -> Iterator[tuple[Hidden, str]]:
    """Parses afresh, so that the result does not depend on which other checks have opened the file."""
    if path.endswith(".yaml") and path.startswith(kinds.parsed_prefixes()):
        start, end, dialect = 0, len(text), CORE
    elif path.endswith(".md") and "\\" in text and (block := find_block(text)):
        start, end, dialect = block.start, block.end, FRONTMATTER
    else:
        return
    yaml = text[start:end]
    if ("\\u" in yaml or "\\U" in yaml) and isinstance(root := parse_yaml(path, yaml, dialect, start), Node):
        yield from escaped_runs(root, text)


@check(LOOK_ALIKE, runs_last=True)
def look_alike_characters(ctx: RuleContext) -> Iterator[Finding]:
    for document in parsed_documents(ctx).values():
        yield from (LOOK_ALIKE.at(it.span, it.message, it.help) for it in document.look_alikes if it.is_certain)


@check(CONFLICT_MARKER, runs_last=True)
def conflict_markers(ctx: RuleContext) -> Iterator[Finding]:
    tree, opened = ctx.team.tree, ctx.team.documents.opened
    paths = [path for path in copied_files(tree, _DELIVERED) if not is_generated(path)]
    for path, text in read_texts(tree, paths):
        marker = first_marker(text, is_markdown=path.lower().endswith((".md", ".markdown", ".mdc", ".mdx")))
        if marker and not (path in opened and any(fault.cause is MERGE_MARKER for fault in opened[path].faults)):
            yield CONFLICT_MARKER.at(Span(path, *marker), *MERGE_MARKER)


@check(LIMIT_EXCEEDED, runs_last=True)
def long_texts(ctx: RuleContext) -> Iterator[Finding]:
    """Only info, since a skill may well ship a large table."""
    opened = ctx.team.documents.opened
    for path in sorted(ctx.team.tree.cut_short):
        if path not in opened or not any(fault.kind == "limit" for fault in opened[path].faults):
            ctx.could_not_check(f"{path} past {MAX_CHARACTERS:,} characters, except for leaks")
            message = f"past its first {MAX_CHARACTERS:,} characters, this file was checked only for leaks"
            yield LIMIT_EXCEEDED.at(Span(path), message, "Split it, if a model is meant to read it.", level="info")
