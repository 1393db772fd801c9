"""What a workflow's steps name in other files: scorers, agents, workflows and prompt files."""

from collections.abc import Iterator
from itertools import islice

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.kinds import Kind
from teamlint.resolve.audience import Audience
from teamlint.rules.context import RuleContext
from teamlint.rules.files import UNKNOWN_TOOL
from teamlint.rules.rule import Rule, check
from teamlint.rules.workflow.cycles import find_cycles, spelled_out
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team import default_scorers
from teamlint.team.items import Item
from teamlint.team.names import BUILT_IN_PREFIX, is_token
from teamlint.team.replacements import SHIPPED, without_language
from teamlint.team.workflows import BUILT_INS, SCORE, Step, Workflow, path_parts
from teamlint.wording import did_you_mean, listed, near_miss, quote, shortlist, suggestion

UNKNOWN_SCORER = Rule(
    "unknown-scorer", "fail", "workflows", "A step or a benchmark lists a scorer that does not exist."
)
UNKNOWN_AGENT = Rule("unknown-agent", "fail", "workflows", "A step names an agent that does not exist.")
UNKNOWN_WORKFLOW = Rule("unknown-workflow", "fail", "workflows", "A step runs a workflow that does not exist.")
UNKNOWN_PROMPT_FILE = Rule("unknown-prompt-file", "fail", "workflows", "A step's text file cannot be found.")
PROMPT_CLASH = Rule("prompt-clash", "fail", "workflows", "A step's prompt file is in two active namespaces.")
SCORER_NOT_RECEIVED = Rule(
    "scorer-not-received", "warn", "workflows", "Some members get a workflow without its scorer."
)
DEPENDENCY_NOT_RECEIVED = Rule(
    "dependency-not-received",
    "fail",
    "workflows",
    "Some members get a workflow without what it needs to run.",
)
WORKFLOW_CYCLE = Rule("workflow-cycle", "fail", "workflows", "Workflows run each other.")

_UNKNOWN = {
    kinds.SCORER: (UNKNOWN_SCORER, "scorers/{}.md"),
    kinds.AGENT: (UNKNOWN_AGENT, "agents/{}.yaml"),
    kinds.WORKFLOW: (UNKNOWN_WORKFLOW, "workflows/{}.yaml"),
}
_MOST_CYCLES = 1000


@check(UNKNOWN_SCORER, UNKNOWN_AGENT, UNKNOWN_WORKFLOW, SCORER_NOT_RECEIVED, DEPENDENCY_NOT_RECEIVED)
def named_resources(ctx: RuleContext) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        for step in workflow.steps:
            if step.flow.is_finally:  # none of these keys belongs there
                continue
            for scorer in step.scorers if step.kind in ("prompt", "workflow", None) else ():
                yield from check_scorer(ctx, workflow, scorer)
            for scorer in step.node["with"]["scorers"].strings if step.callee == SCORE else ():
                yield from check_scorer(ctx, workflow, scorer)
            if step.agent:
                yield from check_name(ctx, workflow, kinds.AGENT, step.agent, step.node["agent"])
            if step.callee:
                yield from check_name(ctx, workflow, kinds.WORKFLOW, step.callee, step.node["workflow"])


def check_scorer(ctx: RuleContext, user: Item, node: Node) -> Iterator[Finding]:
    """`user` is the workflow or the benchmark suite that lists it."""
    name = node.text
    if name in default_scorers.VARIABLES:
        message = f"{quote(name)} is a template for teamai's own scorers, which cannot be listed"
        yield UNKNOWN_SCORER.at(node.span, message, "List one of the team's scorers instead.")
    elif name.startswith("teamai:"):
        ctx.could_not_check(f"whether teamai generates the scorer {name}")
    elif is_token(name.replace(":", "-")):
        yield from check_name(ctx, user, kinds.SCORER, name, node)


def check_name(ctx: RuleContext, user: Item, kind: Kind, name: str, node: Node) -> Iterator[Finding]:
    definitions = ctx.resolver.definitions(kind)
    if kind is kinds.AGENT and name in ctx.settings.extra_agents:
        return
    if name.startswith(BUILT_IN_PREFIX) and (name not in definitions or name in BUILT_INS):
        if kind is kinds.WORKFLOW and name not in BUILT_INS and (meant := near_miss(name, BUILT_INS)):
            message = f"no release of teamai that teamlint knows has the workflow {quote(name)}"
            yield UNKNOWN_WORKFLOW.at(node.span, message, did_you_mean(name, meant), level="warn")
        elif name not in definitions:
            ctx.could_not_check(f"teamai's own {kind.noun} {name}, which depends on each member's release")
    elif name in definitions:
        yield from _check_received(ctx, user, kind, name, node)
    elif not _is_in_broken_file(ctx, kind, name):
        rule, pattern = _UNKNOWN[kind]
        advice = f"Add {quote(pattern.format(name))}, or correct the name."
        help = suggestion(name, shortlist(name, definitions), advice)
        owners = (each for each in ctx.team.workflows if each.node["alias"].text == name)
        if kind is kinds.WORKFLOW and (owner := next(owners, None)):
            help = f"A step cannot run a workflow by its alias. Write {quote(owner.name)}."
        contexts = ctx.labels(ctx.resolver.audience(user))
        yield rule.at(
            node.span, f"there is no {kind.noun} {quote(name)}", help, contexts=contexts, root_cause=f"{kind.id} {name}"
        )


def _is_in_broken_file(ctx: RuleContext, kind: Kind, name: str) -> bool:
    """Whether the scorer exists under a name or in a form that has already been reported."""
    if kind is not kinds.SCORER:
        return False
    paths = [stray.span.path for stray in ctx.team.scorers.strays]
    return any(path.rpartition("/")[2].lower() == f"{name}.md".lower() for path in paths)


def _check_received(ctx: RuleContext, user: Item, kind: Kind, name: str, node: Node) -> Iterator[Finding]:
    resolution = ctx.resolver.resolve(kind, name)
    left_out = resolution.lacking and ctx.resolver.audience(user) & resolution.lacking
    # teamai's review resolves workflows and prompt files for `no role or project`, but not agents.
    is_reviewed = user.kind is kinds.WORKFLOW and kind is not kinds.AGENT
    harm = ctx.harm([left_out], review_fails=is_reviewed) if left_out else None
    if harm is None:
        return
    items = ctx.resolver.definitions(kind)[name]
    is_scorer = kind is kinds.SCORER and user.kind is kinds.WORKFLOW  # a suite does not start without its scorer
    effect = "the step goes unscored by it" if is_scorer else f"the {user.kind.noun} cannot run"
    yield (SCORER_NOT_RECEIVED if is_scorer else DEPENDENCY_NOT_RECEIVED).at(
        node.span,
        f"some members get this {user.kind.noun} without the {kind.noun} {quote(name)}, so {effect}",
        f"Move it to {quote(kind.folder + '/')}, or list {quote(items[0].namespace or '')} under "
        f"{quote('resources.' + kind.key)} for them.",
        level="warn" if is_scorer else harm.level,
        contexts=harm.contexts,
        related=[Note(item.span, "only members who list its folder get it") for item in items[:10]],
    )


@check(UNKNOWN_TOOL)
def step_tools(ctx: RuleContext) -> Iterator[Finding]:
    """Only a warning, since teamai gains tools faster than teamlint learns of them."""
    runners = [id for id, tool in ctx.team.tools.items() if tool.runs_steps]
    for step in (step for workflow in ctx.team.workflows for step in workflow.steps if step.kind == "prompt"):
        if (id := step.tool) and id not in runners:
            what = "cannot run steps" if id in ctx.team.tools else "is not a tool that teamlint knows"
            yield UNKNOWN_TOOL.at(
                step.node["tool"].span,
                f"{quote(id)} {what}, so expect the step to fail",
                suggestion(id, runners, f"Use {listed(runners, 'or', None)}."),
                level="warn",
                check="workflows",
            )


@check(UNKNOWN_PROMPT_FILE, PROMPT_CLASH, DEPENDENCY_NOT_RECEIVED)
def text_files(ctx: RuleContext) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        for step in workflow.steps:
            if (step.text_file.string or "").strip():
                yield from _check_text_file(ctx, workflow, step)


def _check_text_file(ctx: RuleContext, workflow: Workflow, step: Step) -> Iterator[Finding]:
    node, parts = step.text_file, path_parts(step.text_file.text)
    name = "/".join((parts or [])[1:])
    if parts is None:
        message = f"{quote(node.text)} is absolute or holds `..`, which teamai refuses"
        yield UNKNOWN_PROMPT_FILE.at(node.span, message, "Write a plain relative path, such as `prompts/review.md`.")
    elif workflow.folder:
        if ctx.resolver.text_files(workflow, step):
            return
        if _is_inherited(ctx, workflow, "/".join(parts)):
            ctx.could_not_check(f"the files that {workflow.folder} inherits from teamai's own workflow")
        else:
            yield _missing_file(ctx, workflow, node, "/".join(parts), workflow.folder)
    elif parts[:1] != ["prompts"] or not name:
        message = f"{quote(node.text)} is not a file under `prompts/`, the only place where teamai looks"
        yield UNKNOWN_PROMPT_FILE.at(node.span, message, "Move the file there, and start the path with `prompts/`.")
    elif name not in ctx.resolver.definitions(kinds.PROMPT):
        yield _missing_file(ctx, workflow, node, f"prompts/{name}", "")
    else:
        yield from _check_received(ctx, workflow, kinds.PROMPT, name, node)
        audience = ctx.resolver.audience(workflow)
        clashes = [audience & clash for clash in ctx.resolver.resolve(kinds.PROMPT, name).clashes]
        if harm := ctx.harm(clashes):
            items = [item for item in ctx.resolver.definitions(kinds.PROMPT)[name] if item.namespace]
            yield PROMPT_CLASH.at(
                node.span,
                f"{quote(name)} is in two active namespaces of `prompts/`, so the workflow cannot run",
                "Keep it in one of them, or name the namespace in the path.",
                level=harm.level,
                contexts=harm.contexts,
                related=[Note(item.span, "found here") for item in items[:10]],
            )


def _is_inherited(ctx: RuleContext, workflow: Workflow, name: str) -> bool:
    """Whether teamai's own folder supplies the file. The team's copy in one language takes all of them away."""
    shipped, base = SHIPPED.get(f"{kinds.WORKFLOW.folder}/{workflow.name}"), without_language(name)
    own = map(without_language, ctx.team.tree.children(workflow.folder or ""))
    return shipped is not None and base in shipped.texts and base not in own


def _missing_file(ctx: RuleContext, workflow: Workflow, node: Node, path: str, folder: str) -> Finding:
    tree, prefix = ctx.team.tree, folder and folder + "/"
    entry = tree.entry(prefix + path)
    files = [other[len(prefix) :] for other, kind in tree.below(folder or "prompts") if kind is Entry.FILE]
    where = f" in {quote(prefix)}" if folder else ""
    message = (
        f"{quote(path)} is a {entry.value}, not a regular file" if entry else f"there is no file {quote(path)}{where}"
    )
    help = suggestion(path, shortlist(path, files), "Add the file, or correct the path.")
    return UNKNOWN_PROMPT_FILE.at(node.span, message, help, contexts=ctx.labels(ctx.resolver.audience(workflow)))


@check(WORKFLOW_CYCLE)
def workflow_cycles(ctx: RuleContext) -> Iterator[Finding]:
    """A cycle counts only if one member can get all of its files together."""
    resolver = ctx.resolver
    calls: dict[Item, dict[Item, Step]] = {}
    for workflow in ctx.team.workflows:
        calls[workflow] = {
            callee: step
            for step in reversed(workflow.steps)
            if step.callee
            for callee, audience in resolver.resolve(kinds.WORKFLOW, step.callee).receivers.items()
            if audience & resolver.audience(workflow)
        }
    for cycles in find_cycles(calls):
        real = {tuple(cycle): who for cycle in islice(cycles, _MOST_CYCLES) if (who := _getting_all(ctx, cycle))}
        if next(cycles, None):
            ctx.could_not_check(f"who gets each cycle of workflows, past the first {_MOST_CYCLES:,}")
        if harm := ctx.harm(real.values(), review_fails=True):
            cycle = max(real, key=lambda cycle: bool(real[cycle].singles))
            first, *others = [calls[caller][cycle[(index + 1) % len(cycle)]] for index, caller in enumerate(cycle)]
            yield WORKFLOW_CYCLE.at(
                first.node["workflow"].span,
                f"workflows run each other without end: {spelled_out([item.name for item in cycle])}",
                "Remove one of these calls. To repeat steps, use `loop`.",
                level=harm.level,
                contexts=harm.contexts,
                related=[Note(step.node["workflow"].span, f"runs {quote(step.callee or '')}") for step in others[:10]],
            )


def _getting_all(ctx: RuleContext, items: list[Item]) -> Audience:
    audience = ctx.resolver.contexts.everyone
    for item in items:
        audience &= ctx.resolver.audience(item)
    return audience
