"""What is wrong with scoring beyond any one file's shape: its set-up, its judges, and the records that it leaves."""

from collections.abc import Iterator
from functools import cache

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.resolve.audience import Audience
from teamlint.resolve.scoring import batch_clash
from teamlint.rules.context import RuleContext
from teamlint.rules.files import UNKNOWN_TOOL, reported
from teamlint.rules.model_families import judge_families, step_families
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team.names import is_token
from teamlint.team.tools import JUDGE_UNCONFIRMED
from teamlint.team.workflows import Step, Workflow
from teamlint.wording import listed, quote, suggestion

STRAY_SCORER_FILE = Rule("stray-scorer-file", "fail", "scorers", "Something under `scorers/` is not a scorer.")
BATCH_CLASH = Rule("batch-clash", "fail", "scorers", "A member's namespaces disagree about `batch`.")
SCORING_NOT_APPLIED = Rule("scoring-not-applied", "warn", "scorers", "A `scoring.yaml` applies to no role or project.")

JUDGE_SAME_FAMILY = Rule(
    "judge-same-family", "warn", "safety", "A judge is of the same model family as its step.", strict_only=True
)


@check(STRAY_SCORER_FILE)
def strays(ctx: RuleContext) -> Iterator[Finding]:
    for span in ctx.team.scorers.unjudged_templates:
        ctx.could_not_check(f"what teamai makes of a `{{{{ }}}}` in {span.path} that reads none of its variables")
    return (reported(fault, STRAY_SCORER_FILE) for fault in ctx.team.scorers.strays)


@check(UNKNOWN_TOOL)
def judge_tools(ctx: RuleContext) -> Iterator[Finding]:
    tools = ctx.team.tools
    judges = [id for id, tool in tools.items() if tool.judges]
    for scorer in ctx.team.scorers.items:
        written = scorer.node["tool"]
        id = written.string
        if not id or not is_token(id) or id in judges:
            continue
        if id in tools and tools[id].base in JUDGE_UNCONFIRMED:
            ctx.could_not_check(f"whether {id} can judge")
            continue
        message = f"{quote(id)} is not a tool that can judge, so the scorer never runs on it"
        choices = f"Use one of {listed(judges, 'or', None)}."
        help = choices if id in tools else suggestion(id, judges, choices)
        yield UNKNOWN_TOOL.at(written.span, message, help, level="warn", check="scorers")


@check(BATCH_CLASH)
def batch(ctx: RuleContext) -> Iterator[Finding]:
    audience, files = batch_clash(ctx.resolver)
    if harm := ctx.harm([audience]):
        values = [settings.document.root["batch"] for settings in files]
        # The rarer value is the likelier mistake.
        odd = min(reversed(values), key=lambda value: sum(other.data == value.data for other in values))
        yield BATCH_CLASH.at(
            odd.span,
            f"`batch` is {quote(odd.text)} here and the opposite in another active namespace, which stops scoring",
            "Give both the same value, or set `batch` only in `scorers/scoring.yaml`.",
            level=harm.level,
            contexts=harm.contexts,
            related=[
                Note(other.span, f"set to {quote(other.text)} here") for other in values if other.data != odd.data
            ],
        )


@check(SCORING_NOT_APPLIED)
def unapplied_settings(ctx: RuleContext) -> Iterator[Finding]:
    if not ctx.resolver.contexts.holders:
        return
    for namespace, document in ctx.team.scorers.settings:
        if namespace and document.root.entries and not ctx.resolver.listers(kinds.SCORER, namespace):
            yield SCORING_NOT_APPLIED.at(
                Span(document.path),
                f"no role or project lists {quote(namespace)} under `scorers`, so none of them gets these settings",
                "List the folder under `resources.scorers`, or move the settings to `scorers/scoring.yaml`.",
            )


@check(JUDGE_SAME_FAMILY)
def same_family(ctx: RuleContext) -> Iterator[Finding]:
    judges = cache(lambda scorer: list(judge_families(ctx, scorer)))

    def check_step(workflow: Workflow, step: Step, name: Node) -> Iterator[Finding]:
        matches: list[tuple[str, Audience, Span]] = [
            (family, both, scorer.node["model"].span if scorer.node["model"] else scorer.span)
            for family, workers in step_families(ctx, workflow, step)
            for scorer in ctx.resolver.definitions(kinds.SCORER).get(name.text, [])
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
                contexts=ctx.labels(*(who for _, who, _ in matches)),
                related=[Note(judge_span, "the judge")],
            )

    for workflow in ctx.team.workflows:
        for step in workflow.steps:
            for name in step.scorers:
                yield from check_step(workflow, step, name)
