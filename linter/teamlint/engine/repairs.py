"""A finding's fix as the edits that make it, which can be shown and applied."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from teamlint.findings import Finding, Span
from teamlint.source.draft import Draft
from teamlint.source.edits import Edit, applied, without_repeat
from teamlint.source.store import Entry, join
from teamlint.source.tree import Tree
from teamlint.wording import quote

if TYPE_CHECKING:
    from teamlint.engine.run import Run


class Repair(NamedTuple):
    """The change to one file that removes a finding. It holds no part of a secret."""

    path: str
    edits: tuple[Edit, ...]
    new_path: str | None
    steps: tuple[str, ...]  # what it does, in words; more than one if a fix called for another
    safe: bool

    @property
    def title(self) -> str:
        later = self.steps[2:]
        words = ", then ".join(self.steps[:2]) + (f", and fix {len(later)} more" if later else "")
        return words[0].upper() + words[1:]


def repair_of(run: "Run", finding: Finding) -> Repair | None:
    """The fix as its rule proposes it, not yet tried. None if there is none, or it cannot be made or shown."""
    fix, tree = finding.fix, run.ctx.team.tree
    if not fix or tree.entry(fix.span.path) is not Entry.FILE:
        return None
    path, start, end = fix.span
    if start is None or end is None:
        repair = Repair(path, (), fix.text, (f"rename the file to {quote(fix.text)}",), fix.safe)
    elif tree.read(path).is_utf8:
        edits = tuple(without_repeat(tree.read(path).decoded, Edit(start, end, fix.text)))
        repair = Repair(path, edits, None, (_in_words(edits),), fix.safe)
    else:  # it could not be saved again byte for byte
        return None
    return None if shows_secret(run, repair) else repair


def shows_secret(run: "Run", repair: Repair) -> bool:
    """A word in place of a hidden one is spelt much like it, so only quotes and brackets may change there."""
    placer, prefix = run.placer, run.ctx.team.tree.prefix
    if any(placer.path(path) != join(prefix, path) for path in (repair.path, repair.new_path) if path):
        return True
    return any(
        any(map(str.isalnum, text)) and (placer.mask(text) != text or placer.hides(Span(repair.path, start, end)))
        for start, end, text in repair.edits
    )


def edits_by_file(repairs: Iterable[Repair]) -> dict[str, list[Edit]]:
    found: dict[str, set[Edit]] = {}
    for repair in repairs:
        found.setdefault(repair.path, set()).update(repair.edits)
    return {path: sorted(edits) for path, edits in found.items()}


def make(repairs: Sequence[Repair], tree: Tree, draft: Draft) -> None:
    """Puts them into a draft. `tree` is the one that they were made for, and is the draft's as it stands."""
    for path, edits in edits_by_file(repairs).items():
        if edits:
            text = tree.read(path).decoded
            draft.edit(path, text, applied(text, edits))
    for path, new_path in {each.path: each.new_path for each in repairs if each.new_path}.items():
        draft.move(path, new_path)


def _in_words(edits: Sequence[Edit]) -> str:
    text = edits[0].text
    if len(edits) == 1:
        return f"write {quote(text)}" if text else "remove the blank text"
    return "remove the quotes" if not text else "put the value in a list" if "[" in text else "put the value in quotes"
