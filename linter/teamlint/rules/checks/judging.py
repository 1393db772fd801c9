"""How scoring is set up and what it leaves behind: judges that may be partial, and their private records."""

import re
from collections.abc import Iterator
from functools import cache

from teamlint.findings import Finding, Note, Span
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Lint
from teamlint.rules.model_families import judge_families, step_families
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team import kinds
from teamlint.team.layout import is_generated
from teamlint.team.workflows import Step, Workflow
from teamlint.wording import counted, quote

JUDGE_SAME_FAMILY = Rule(
    "judge-same-family", "warn", "safety", "A judge is of the same model family as its step.", strict_only=True
)
COMMITTED_JUDGE_DATA = Rule("committed-judge-data", "warn", "safety", "Judge reasoning or labels are in the repo.")

_REASONING = "a judge's reasoning, which quotes the judged work and is never meant to be shared"
_LABELS = "one machine's own labels, which teamai does not read from here"
# Below a `scores/` folder, as the scoring runtime names them.
_STORES = {
    r"reasoning(?=/[^/]+\.md\Z)": _REASONING,
    r"raw(?=/[^/]+\.txt\Z)": "a judge's raw output, which quotes the judged work and is never meant to be shared",
    r"evidence(?=/[^/]+/)": "the evidence given to a judge, with diffs and transcripts of a member's work",
    r"labels\.jsonl\Z": _LABELS,
    r"(?:pending|attempts|rubrics)(?=/.+\.json\Z)": "one machine's scoring state, which teamai does not read from here",
    r"[^/]++(?=/\d{4}-\d\d\.jsonl\Z)": "published labels, which belong on the branch `teamai-reports`",
}


@check(JUDGE_SAME_FAMILY)
def same_family(lint: Lint) -> Iterator[Finding]:
    judges = cache(lambda scorer: list(judge_families(lint, scorer)))

    def check_step(workflow: Workflow, step: Step, name: Node) -> Iterator[Finding]:
        matches: list[tuple[str, Audience, Span]] = [
            (family, both, scorer.node["model"].span if scorer.node["model"] else scorer.span)
            for family, workers in step_families(lint, workflow, step)
            for scorer in lint.resolver.definitions(kinds.SCORER).get(name.text, [])
            for judge, who in judges(scorer)
            if judge == family and (both := workers & who)
        ]
        if matches:
            family, _, judge_span = matches[0]
            yield JUDGE_SAME_FAMILY.at(
                name.span,
                f"{quote(name.text)} judges the step {quote(step.path)} with a model of the same family ({family}), "
                "and models favour their own family's work",
                "Give the scorer a `model` from another maker.",
                contexts=lint.labels(*(who for _, who, _ in matches)),
                related=[Note(judge_span, "the judge")],
            )

    for workflow in lint.team.workflows:
        for step in workflow.steps:
            for name in step.scorers:
                yield from check_step(workflow, step, name)


@check(COMMITTED_JUDGE_DATA)
def judge_data(lint: Lint) -> Iterator[Finding]:
    stores: dict[tuple[str, str], int] = {}
    for path in lint.team.tree.entries:
        if not is_generated(path) and (store := _by_place(path) or _by_content(lint, path)):
            stores[store] = stores.get(store, 0) + 1
    for (path, content), files in stores.items():
        holder = "this file" if path in lint.team.tree.entries else f"this folder of {counted(files, 'file')}"
        help = "Remove it with `git rm -r --cached`, and add it to `.gitignore`."
        yield COMMITTED_JUDGE_DATA.at(Span(path), f"{holder} holds {content}", help)


def _by_place(path: str) -> tuple[str, str] | None:
    at = f"/{path}".find("/scores/")
    # A skill or a doc may well be about some other scores.
    if at < 0 or path.startswith(("skills/", "docs/")):
        return None
    below = at + len("scores/")
    for pattern, content in _STORES.items():
        if found := re.match(pattern, path[below:]):
            return path[: below + found.end()], content
    return None


def _by_content(lint: Lint, path: str) -> tuple[str, str] | None:
    """A record that was copied elsewhere under its own name."""
    name = path.rpartition("/")[2]
    if name == "labels.jsonl":
        first = (lint.team.tree.read(path).text or "").partition("\n")[0]
        return (path, _LABELS) if all(key in first for key in ('"scorer"', '"sourceHash"', '"scoredAt"')) else None
    if len(name) > 64 and re.fullmatch(r"[0-9a-f]{64}\.md", name):
        is_reasoning = re.match(r"scorer: .*\nrubric\.sourceHash: ", lint.team.tree.read(path).text or "")
        return (path, _REASONING) if is_reasoning else None
    return None
