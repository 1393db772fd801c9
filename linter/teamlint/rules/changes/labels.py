"""Changes to a scorer after which its old labels no longer compare with new ones."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Transition
from teamlint.rules.changes.diff import Diff, change_check
from teamlint.rules.rule import Rule
from teamlint.syntax.nodes import Node
from teamlint.wording import listed, quote

SCORER_LABELS_CHANGED = Rule(
    "scorer-labels-changed", "warn", "breaking", "A change alters a scorer's labels or its passing score."
)


@change_check(SCORER_LABELS_CHANGED)
def scales(diff: Diff) -> Iterator[Finding]:
    # Labels are stored under the scorer's name, so a renamed scorer starts afresh.
    for old, new in diff.pairs(kinds.SCORER):
        if not old or not (was := _scale(old.node)) or not (now := _scale(new.node)):
            continue
        before, after = ([each for each in one if each not in other] for one, other in ((was, now), (now, was)))
        if not before and not after:
            continue
        only_passing = all(each.startswith("passingScore:") for each in (*before, *after))
        steps = [f"{verb} {listed(parts, most=4)}" for verb, parts in (("loses", before), ("gains", after)) if parts]
        yield SCORER_LABELS_CHANGED.at(
            new.node["passingScore"].span if only_passing else new.node["labels"].key_span,
            f"the scorer {quote(new.name)} {' and '.join(steps)}, so its old labels no longer compare with new ones",
            "Give the changed scorer a new name, or read its pass rate only from this change on.",
            contexts=diff.ctx.labels(diff.ctx.resolver.audience(new)),
            transition=Transition(tuple(before), tuple(after)),
        )


def _scale(scorer: Node) -> list[str]:
    """Each label with its score, and the passing score. Empty if the file does not give them all."""
    scores = [(label["value"].text, label["score"].number) for label in scorer["labels"].items]
    scores.append(("passingScore", scorer["passingScore"].number))
    parts = [f"{name}: {score:.12g}" for name, score in scores if name and score is not None]
    return parts if len(parts) == len(scores) > 1 else []
