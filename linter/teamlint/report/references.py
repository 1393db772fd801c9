"""The reports of `refs` and `rename`, as data and as text."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from teamlint.engine.placer import Placer
from teamlint.findings import Span
from teamlint.references.index import Index
from teamlint.references.mentions import Mention, mentions_of
from teamlint.references.model import Definition, Reference
from teamlint.references.refusals import unread_files
from teamlint.references.rename import Rename
from teamlint.report.json import place_data
from teamlint.report.terminal import bold, columns, log_line
from teamlint.rules.context import RuleContext
from teamlint.wording import counted, joined, quote

VERSION = 1

Data = dict[str, Any]

_MOST_MENTIONS = 20
_MOST_CONTEXTS = 4
_MOST_TARGETS = 2


def refs_data(ctx: RuleContext, index: Index, kind: str, name: str) -> Data:
    """What one team has of a name."""
    definitions, mentions = index.definitions(kind, name), mentions_of(index, kind, name)
    references = [each for each in index.references(kind, name) if not each.declares]
    spans = [each.span for found in (definitions, references, mentions) for each in found]
    placer = Placer(ctx, [], (span.path for span in spans if span.start is not None))

    def definition_data(definition: Definition) -> Data:
        contexts = [*map(placer.mask, index.labels(definition.audience))]
        return {**place_data(placer.place(definition.span)), "contexts": contexts}

    def reference_data(reference: Reference) -> Data:
        targets = [
            {"path": placer.path(target.span.path), "contexts": [*map(placer.mask, index.labels(who))]}
            for target, who in index.targets(reference).items()
            if who
        ]
        span = Span(reference.span.path) if reference.form == "symlink" else reference.span
        return {**place_data(placer.place(span)), "key": placer.mask(reference.key), "targets": targets}

    return {
        "root": placer.path(""),
        "name": placer.mask(name),
        "defined": name in index.names(kind),
        "contexts": [*map(placer.mask, index.labels(index.resolver.contexts.everyone))],
        "definitions": [*map(definition_data, definitions)],
        "references": [*map(reference_data, references)],
        "mentions": _mentions(placer, mentions),
        "unread": [placer.path(fault.span.path) for fault in unread_files(index, kind, name)],
    }


def rename_data(ctx: RuleContext, plan: Rename, *, written: bool) -> Data:
    """Files and mentions are placed as they lie on disk: `ctx` is of the renamed team if that is `written`."""
    place = plan.follow if written else lambda span: span
    mentions = [each._replace(span=place(each.span)) for each in plan.mentions]
    placer = Placer(ctx, [], (each.span.path for each in mentions))
    return {
        "version": VERSION,
        "root": placer.path(""),
        "kind": plan.kind,
        "old": placer.mask(plan.old),
        "new": placer.mask(plan.new),
        "written": written,
        "moves": [{"from": placer.path(old), "to": placer.path(new)} for old, new in plan.moves.items()],
        "edited": [
            {"path": placer.path(place(Span(path)).path), "edits": len(plan.edits.get(path, ())) or 1}
            for path in sorted({*plan.edits, *plan.links})
        ],
        "mentions": _mentions(placer, mentions),
        "notes": [*map(placer.mask, plan.notes)],
    }


def _mentions(placer: Placer, mentions: Iterable[Mention]) -> list[Data]:
    return [
        {**place_data(placer.place(span)), "text": excerpt.text.strip(), "likely": is_likely}
        for span, is_likely in mentions
        if (excerpt := placer.excerpt(span))
    ]


def render_refs(document: Data, *, verbose: bool) -> str:
    sections = []
    for team in document["teams"]:
        what = f"{document['kind']} {quote(team['name'])}"
        definitions, references = team["definitions"], team["references"]
        rows: list[tuple[str, ...]] = [(_where(each), _for_whom(each, team, verbose)) for each in definitions]
        if rows:
            sections.append(_section(f"The {what} is defined in", rows))
        else:
            sections.append(log_line(f"The {what} {'has no folder' if team['defined'] else 'is not defined'}.") + "\n")
        rows = [row for each in references for row in _reference_rows(each, team, verbose)]
        sections.append(_section(counted(len(references), "reference"), rows) if rows else "Nothing refers to it.\n")
        sections += _mention_sections(team["mentions"], "Also mentioned in", verbose)
        if team["unread"]:
            sections.append(_section("Not searched, since it cannot be read", [(path,) for path in team["unread"]]))
    return "\n".join(sections)


def _reference_rows(reference: Data, team: Data, verbose: bool) -> list[tuple[str, ...]]:
    """What a place stands for is shown only where the list of definitions does not say it already."""
    own = {each["path"]: each["contexts"] for each in team["definitions"] if each["contexts"]}
    targets = {each["path"]: each["contexts"] for each in reference["targets"]}
    meant: list[tuple[str, ...]] = [
        (f"→ {each['path']}", "" if own.get(each["path"]) == each["contexts"] else _for_whom(each, team, verbose))
        for each in reference["targets"]
    ]
    if not verbose and len(meant) > _MOST_TARGETS + 1:
        meant[_MOST_TARGETS:] = [(f"and {len(meant) - _MOST_TARGETS} more",)]
    first, *rest = [()] if targets == own or not (own or targets) else meant or [("→ nothing",)]
    return [(_where(reference), reference["key"], *first), *(("", "", *each) for each in rest)]


def render_rename(document: Data, *, verbose: bool) -> str:
    written, moves, edited = document["written"], document["moves"], document["edited"]
    sections = []
    if written and moves:
        sections.append(_section("Moved", [(each["from"], f"→ {each['to']}") for each in moves]))
    if written and edited:
        sections.append(_section("Edited", [(each["path"], counted(each["edits"], "place")) for each in edited]))
    sections += _mention_sections(document["mentions"], "Left as it is, for you to check", verbose)
    if document["notes"]:
        sections.append(_section("Still to do, or to know", [(note,) for note in document["notes"]]))
    what = f"the {document['kind']} {quote(document['old'])} to {quote(document['new'])}"
    counts = ((len(moves), "path", "to move", "moved"), (len(edited), "file", "to edit", "edited"))
    extent = joined(f"{counted(count, noun)} {verbs[written]}" for count, noun, *verbs in counts if count)
    return "\n".join([*sections, log_line(f"{'Renamed' if written else 'Would rename'} {what}: {extent}.") + "\n"])


def _mention_sections(mentions: list[Data], title: str, verbose: bool) -> list[str]:
    """A line for each line of a file. Those that may be an ordinary word are only counted."""
    lines = [list(own) for _, own in groupby(mentions, key=lambda each: (each["path"], each["line"]))]
    likely = [own for own in lines if any(each["likely"] for each in own)]
    shown = lines if verbose else likely[:_MOST_MENTIONS]
    text = (
        _section(title, [(f"{first['path']}:{first['line']}", first["text"]) for first, *_ in shown]) if shown else ""
    )
    if hidden := len(lines) - len(shown):
        count = counted(hidden, "more line" if shown else "line")
        text += f"{'  ' * bool(shown)}{count} of text {'has' if hidden == 1 else 'have'} the word. -v lists all.\n"
    return [text] if text else []


def _section(title: str, rows: Sequence[Sequence[str]]) -> str:
    return bold(log_line(title)) + "\n" + columns(rows, indent="  ")


def _where(place: Data) -> str:
    return ":".join(str(place[key]) for key in ("path", "line", "column") if place[key])


def _for_whom(place: Data, team: Data, verbose: bool) -> str:
    """A team has no contexts while a manifest is invalid."""
    contexts = place["contexts"]
    if contexts == team["contexts"]:
        return "for every member" if contexts else ""
    return f"for {joined(contexts, most=None if verbose else _MOST_CONTEXTS)}" if contexts else "no context gets it"
