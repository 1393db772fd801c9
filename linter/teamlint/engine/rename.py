"""A rename, tried on a draft: it must leave what members receive, and what a lint finds, as they were."""

from teamlint.engine.baseline import Baseline
from teamlint.engine.results import Result
from teamlint.engine.run import Run, not_in_baseline
from teamlint.errors import CannotRun
from teamlint.references.effects import harms, side_effects
from teamlint.references.index import Index
from teamlint.references.keys import values_at
from teamlint.references.rename import Rename, renaming
from teamlint.references.scalars import edits_in
from teamlint.rules.files import UNUSED_IGNORE
from teamlint.rules.settings import Flags
from teamlint.source.edits import Edit
from teamlint.source.roots import BASELINE_FILE
from teamlint.source.tree import Tree
from teamlint.team.calibration import Calibration, Recording, rubric_fingerprint
from teamlint.wording import listed, quote


def plan_rename(tree: Tree, kind: str, old: str, new: str) -> Rename:
    """Writes nothing. Raises `CannotRun` to refuse, with a message that holds no secret."""
    before = Run(tree, Flags(), tree)
    try:
        return _planned(before, kind, old, new)
    except CannotRun as error:
        raise CannotRun(before.ctx.secrets.masker(before.ctx.team.documents.opened)(str(error))) from None


def _planned(before: Run, kind: str, old: str, new: str) -> Rename:
    index, tree = Index(before.ctx.resolver), before.ctx.team.tree
    if kind == "agent" and new in before.ctx.settings.extra_agents:
        raise CannotRun(
            f"`extra-agents` says that members have an agent {quote(new)} of their own. Choose another name."
        )
    plan = _with_fresh_recordings(index, renaming(index, kind, old, new))
    drafted = plan.draft(tree).as_tree()
    after = Run(drafted, Flags(), drafted)
    renamed = Index(after.ctx.resolver)
    if harm := next(harms(index, renamed, plan), None):
        raise CannotRun(harm)
    paired = {new.fingerprint for _, new in _pairs(before, after, plan)}
    brought = [each for each in after.results if each.level != "info" and each.fingerprint not in paired]
    # A name that cures a finding leaves its ignore comment unused.
    if found := next((each for each in brought if each.rule != UNUSED_IGNORE.id), None):
        # On the renamed thing itself, a finding's own advice would be to rename it.
        own = {each.span.path for each in renamed.definitions(kind, new)}
        is_own = after.findings[after.results.index(found)].span.path in own
        advice = "Choose another name." if is_own else found.help
        raise CannotRun(f"The rename would bring {found.rule} to {quote(found.place.path)}: {found.message}. {advice}")
    notes = [*plan.notes, *side_effects(index, renamed, plan)]
    if cured := sorted({each.place.path for each in brought}):
        notes.append(f"Remove the ignore comment in {listed(cured, most=3)}: under the new name it accepts nothing.")
    return _with_baseline(tree, drafted, plan)._replace(notes=notes)


def _with_fresh_recordings(index: Index, plan: Rename) -> Rename:
    """A scorer's `model` counts in its fingerprint, though the judge is asked the same under the alias's new name."""
    team, edits = index.team, dict(plan.edits)
    edited = {scorer.name for scorer in team.scorers.items if plan.kind == "alias" and scorer.path in edits}
    calibration = Calibration(team)
    for name in sorted(edited.intersection(calibration.folders)):
        recording = Recording(calibration.suite(name))
        document = index.document(recording.path)
        if document and recording.scorer and recording.has_same_rubric:
            fresh = rubric_fingerprint(plan.draft(team.tree).as_tree(), recording.scorer)
            for _, node in values_at(document.root, ("rubric", "fingerprint")):
                own = edits_in(node, document.text, [Edit(0, len(node.text), fresh)])
                edits[document.path] = sorted([*edits.get(document.path, ()), *own])
    return plan._replace(edits=edits)


def _pairs(before: Run, after: Run, plan: Rename) -> list[tuple[Result, Result]]:
    """Each finding with what it becomes: the one in its place, or else one that sorting has put elsewhere."""
    old = {
        result.fingerprint: (result, plan.follow(each.span))
        for each, result in zip(before.findings, before.results, strict=True)
    }
    new = {result.fingerprint: (result, each.span) for each, result in zip(after.findings, after.results, strict=True)}
    pairs = []
    for length in (2, 1, 0):
        waiting: dict[object, list[Result]] = {}
        for result, place in reversed(old.values()):
            waiting.setdefault((result.rule, result.level, place[:length]), []).append(result)
        for result, place in list(new.values()):
            if partners := waiting.get((result.rule, result.level, place[:length])):
                pairs.append((old.pop(partners.pop().fingerprint)[0], new.pop(result.fingerprint)[0]))
    return pairs


def _with_baseline(tree: Tree, drafted: Tree, plan: Rename) -> Rename:
    """A fingerprint is made of a path and a line, so each accepted finding in either gets a new one."""
    if BASELINE_FILE not in tree.entries:
        return plan
    baseline, file = Baseline(tree), tree.read(BASELINE_FILE)
    if baseline.problem or not file.is_utf8:
        raise CannotRun(f"{quote(BASELINE_FILE)} cannot be read as UTF-8 JSON, so it cannot follow. Fix it first.")
    flags = Flags(profile="strict")  # it may have been written under any
    before, after = Run(tree, flags, tree), Run(drafted, flags, drafted)
    unaccepted = {each.fingerprint for each in not_in_baseline(before, flags, tree)}
    changed = [
        (old, new)
        for old, new in _pairs(before, after, plan)
        if old.fingerprint not in unaccepted and (old.fingerprint, old.content) != (new.fingerprint, new.content)
    ]
    if not changed:
        return plan
    text = baseline.following(changed).replace("\n", "\r\n" if "\r\n" in file.decoded else "\n")
    return plan._replace(edits=plan.edits | {tree.follow(BASELINE_FILE): [Edit(0, len(file.decoded), text)]})
