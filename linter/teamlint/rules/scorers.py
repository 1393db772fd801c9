"""What is wrong with scoring beyond any one file's shape: its settings and its judges."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.resolve.audience import Audience
from teamlint.resolve.member import Cohort, ask_everyone
from teamlint.resolve.models import Cells, ModelTable, Outcome, PromptStep, prompt_steps
from teamlint.resolve.scoring import batch_clash
from teamlint.rules.context import RuleContext
from teamlint.rules.files import UNKNOWN_TOOL, reported
from teamlint.rules.model_uses import callees
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team.items import Item
from teamlint.team.names import is_token
from teamlint.team.tools import model_family
from teamlint.team.workflows import Step, Workflow, reference
from teamlint.wording import listed, quote, suggestion

STRAY_SCORER_FILE = Rule("stray-scorer-file", "fail", "scorers", "Something under `scorers/` is not a scorer.")
BATCH_CLASH = Rule("batch-clash", "fail", "scorers", "A member's namespaces disagree about `batch`.")
SCORING_NOT_APPLIED = Rule("scoring-not-applied", "warn", "scorers", "A `scoring.yaml` applies to no role or project.")

JUDGE_SAME_FAMILY = Rule(
    "judge-same-family", "warn", "safety", "A judge is of the same model family as its step.", strict_only=True
)


@check(STRAY_SCORER_FILE)
def strays(ctx: RuleContext) -> Iterator[Finding]:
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
                root_cause=f"namespace {namespace}",
            )


class _Families:
    """The model family of a step and of a judge, for the members for whom the repo alone settles it."""

    def __init__(self, ctx: RuleContext) -> None:
        self._ctx = ctx
        self._table = ModelTable(ctx.team.aliases, list(ctx.team.tools.values()))

    def of_judge(self, scorer: Item) -> list[tuple[str, Audience]]:
        def cells(group: Cohort) -> Cells:
            able = _able(self._table.scorer_cells(group, scorer))
            # Its `tool` is only a preference: another judges if the alias leaves that one out.
            return {id: cell for id, cell in able.items() if id == scorer.node["tool"].string} or able

        return list(self._certain(self._ctx.resolver.audience(scorer), cells)) if scorer.node else []

    def of_step(self, workflow: Workflow, step: Step) -> Iterator[tuple[str, Audience]]:
        """Of a prompt step, or of each one that a workflow step runs."""
        ctx = self._ctx
        inner = [each for flow in step.inline.with_inner_flows() for each in flow.steps] if step.inline else []
        audience, follow = ctx.resolver.audience(workflow), callees(ctx, workflow)
        for prompt in prompt_steps(workflow, [step, *inner], audience, follow, only_inheriting=False):
            yield from self._certain(prompt.call.audience, partial(self._step_cells, prompt))

    def _step_cells(self, prompt: PromptStep, group: Cohort) -> Cells:
        node = prompt.step.node
        if "agent" in node and not node["model"]:
            agent = group.one(kinds.AGENT, reference(node["agent"]))
            if not (agent and agent.node):
                return {}
        return _able(self._table.step_cells(group, prompt))

    def _certain(self, audience: Audience, cells_of: Callable[[Cohort], Cells]) -> Iterator[tuple[str, Audience]]:
        tools, chosen = self._ctx.team.tools, self._ctx.settings.tools
        for cells, who in ask_everyone(self._ctx.resolver, audience, cells_of):
            used = {id: cell for id, cell in cells.items() if id in chosen} or cells
            models = {id: cell.model if cell.outcome is Outcome.MODEL else None for id, cell in used.items()}
            families = {model_family(model, tools[id].base) for id, model in models.items()}
            if len(families) == 1 and (family := families.pop()):
                yield family, who


def _able(cells: Cells) -> Cells:
    return {id: cell for id, cell in cells.items() if cell.outcome not in (Outcome.FAILS, Outcome.HELD)}


@check(JUDGE_SAME_FAMILY)
def same_family(ctx: RuleContext) -> Iterator[Finding]:
    families = _Families(ctx)
    judges = cache(families.of_judge)

    def check_step(workflow: Workflow, step: Step, name: Node) -> Iterator[Finding]:
        matches: list[tuple[str, Audience, Span]] = [
            (family, both, scorer.node["model"].span if scorer.node["model"] else scorer.span)
            for family, workers in families.of_step(workflow, step)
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
