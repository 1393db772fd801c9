"""What any text can hold by accident: invisible characters, markers, an LFS pointer, and too much of it."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Fault, Finding, Note, Span
from teamlint.rules.context import RuleContext, Scan
from teamlint.rules.files import LIMIT_EXCEEDED
from teamlint.rules.rule import Rule, check
from teamlint.source.store import MAX_CHARACTERS
from teamlint.source.tree import File
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.frontmatter import find_block
from teamlint.syntax.markdown import MARKDOWN_ENDINGS, MERGE_MARKER, first_marker
from teamlint.syntax.nodes import Node
from teamlint.syntax.unicode import Hidden, describe, escaped_runs, hidden_runs, may_hold_hidden
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.layout import copied_files, files_below, is_generated
from teamlint.team.settings import CULTURE_FILE
from teamlint.wording import counted

INVISIBLE_CHARACTER = Rule("invisible-character", "warn", "safety", "Text for a model holds hidden characters.")
CONFLICT_MARKER = Rule("merge-conflict-marker", "warn", "format", "Members get a file with a conflict marker in it.")
LFS_POINTER = Rule("lfs-pointer", "warn", "structure", "Members may get a Git LFS pointer in place of a file.")
MANAGED_MARKER = Rule("managed-marker", "warn", "format", "Text holds a marker that ends one of teamai's blocks.")

_LFS_HEADER = b"version https://git-lfs.github.com/spec/v1"
_DELIVERED = (*kinds.prefixes("instructions", "text"), CULTURE_FILE)
_PROSE = (*MARKDOWN_ENDINGS, ".txt", ".yaml", ".yml")
_MOST_RELATED = 10


def _delivered_files(ctx: RuleContext) -> dict[str, None]:
    return dict.fromkeys(path for path in copied_files(ctx.team.tree, _DELIVERED) if not is_generated(path))


def _find_invisible(file: File, _: None) -> Iterator[Finding]:
    if not (may_hold_hidden(file.data) or file.has_any("\\u", "\\U")):
        return
    path, text = file.path, file.opening
    # Code and data have their uses for zero-width characters, but none for reordering or hiding text.
    runs = [run for run in hidden_runs(text) if run.deceives or path.lower().endswith(_PROSE)]
    escaped = dict(_escaped(path, text))
    if not runs and not escaped:
        return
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
    """The runs that YAML spells as escapes."""
    if path.endswith(".yaml") and path.startswith(kinds.parsed_prefixes()):
        start, end, dialect = 0, len(text), CORE
    elif path.endswith(".md") and "\\" in text and (block := find_block(text)):
        start, end, dialect = block.start, block.end, FRONTMATTER
    else:
        return
    yaml = text[start:end]
    if ("\\u" in yaml or "\\U" in yaml) and isinstance(root := parse_yaml(path, yaml, dialect, start), Node):
        yield from escaped_runs(root, text)


def _find_marker(file: File, _: None) -> Iterator[Span]:
    is_markdown = file.path.lower().endswith(MARKDOWN_ENDINGS)
    if file.has_any("<<<<<<< ", ">>>>>>> ") and (marker := first_marker(file.opening, is_markdown=is_markdown)):
        yield Span(file.path, *marker)


def _find_excess(file: File, _: None) -> Iterator[Span]:
    if file.size > MAX_CHARACTERS and len(file.text or "") > MAX_CHARACTERS:
        yield Span(file.path)


def _find_pointer(file: File, _: None) -> Iterator[Span]:
    if file.size < 1024 and file.data.startswith(_LFS_HEADER) and b"oid sha256:" in file.data:
        yield Span(file.path)


_POINTERS = Scan(_find_pointer, _delivered_files)
_INVISIBLE, _MARKERS = Scan(_find_invisible, _delivered_files), Scan(_find_marker, _delivered_files)
_EXCESS = Scan(
    _find_excess, lambda ctx: ctx.files_of(_delivered_files) | dict.fromkeys(files_below(ctx.team.tree, "team-scripts"))
)


@check(INVISIBLE_CHARACTER, scans=[_INVISIBLE])
def invisible_characters(ctx: RuleContext) -> Iterator[Finding]:
    return (finding for _, findings in ctx.scan(_INVISIBLE) for finding in findings)


@check(CONFLICT_MARKER, scans=[_MARKERS])
def conflict_markers(ctx: RuleContext) -> Iterator[Finding]:
    for _, (span,) in ctx.scan(_MARKERS):
        if all(fault.cause is not MERGE_MARKER for fault in _faults(ctx, span.path)):
            yield CONFLICT_MARKER.at(span, *MERGE_MARKER)


@check(LFS_POINTER, scans=[_POINTERS])
def lfs_pointers(ctx: RuleContext) -> Iterator[Finding]:
    """One finding for all, since one setting causes them."""
    if spans := sorted(span for _, (span,) in ctx.scan(_POINTERS)):
        others = f", as for {counted(len(spans) - 1, 'more file')}" if spans[1:] else ""
        yield LFS_POINTER.at(
            spans[0],
            f"git holds only a Git LFS pointer here{others}, and that is what a member without Git LFS gets",
            "Store it in git itself, with `git lfs untrack` and `git add --renormalize`.",
            related=[Note(span, "also a pointer") for span in spans[1 : _MOST_RELATED + 1]],
        )


@check(MANAGED_MARKER)
def managed_markers(ctx: RuleContext) -> Iterator[Finding]:
    """teamai replaces its block in `CLAUDE.md` up to the first end marker."""
    blocks = {item.path: "claudemd" for item in ctx.team.items[kinds.CLAUDEMD]} | {CULTURE_FILE: "culture"}
    for path, block in blocks.items():
        marker, document = f"<!-- [teamai:{block}:end] -->", ctx.team.document(path)
        if document and (at := document.text.find(marker)) >= 0:
            message = "teamai takes this for the end of its own block, so each pull adds the rest to `CLAUDE.md` again"
            yield MANAGED_MARKER.at(Span(path, at, at + len(marker)), message, "Remove the marker.")


@check(LIMIT_EXCEEDED, scans=[_EXCESS])
def long_texts(ctx: RuleContext) -> Iterator[Finding]:
    """Only info, since a skill may well ship a large table."""
    for _, (span,) in ctx.scan(_EXCESS):
        if all(fault.kind != "limit" for fault in _faults(ctx, span.path)):
            ctx.could_not_check(f"{span.path} past {MAX_CHARACTERS:,} characters, except for leaks")
            message = f"past its first {MAX_CHARACTERS:,} characters, this file was checked only for leaks"
            yield LIMIT_EXCEEDED.at(span, message, "Split it, if a model is meant to read it.", level="info")


def _faults(ctx: RuleContext, path: str) -> list[Fault]:
    """Those that have a finding of their own."""
    return document.faults if (document := ctx.team.document(path)) else []
