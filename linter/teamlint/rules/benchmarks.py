"""What a benchmark suite names elsewhere in the team, and files that were meant to be part of one."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import INVALID_BENCHMARK, UNKNOWN_TOOL
from teamlint.rules.layout import UNREAD_FILE
from teamlint.rules.namespaces import UNKNOWN_ROLE
from teamlint.rules.rule import check
from teamlint.rules.workflow.references import (
    DEPENDENCY_NOT_RECEIVED,
    UNKNOWN_SCORER,
    UNKNOWN_WORKFLOW,
    check_name,
    check_scorer,
)
from teamlint.source.store import Entry
from teamlint.team.benchmarks import MARKERS, Suite
from teamlint.team.layout import folder_contents
from teamlint.team.manifests import ROLES_FILE
from teamlint.team.names import is_token
from teamlint.wording import joined, listed, quote, suggestion


@check(UNKNOWN_SCORER, DEPENDENCY_NOT_RECEIVED)
def scorers(ctx: RuleContext) -> Iterator[Finding]:
    for suite in ctx.team.suites:
        for root in (suite.node, *(task.root for task in suite.tasks)):
            for name in root["scorers"].strings:
                yield from check_scorer(ctx, suite, name) if is_token(name.text) else ()


@check(INVALID_BENCHMARK, UNKNOWN_TOOL, UNKNOWN_WORKFLOW, UNKNOWN_ROLE, DEPENDENCY_NOT_RECEIVED)
def arms(ctx: RuleContext) -> Iterator[Finding]:
    """These only warn: teamai accepts the suite, and looks each name up when a run starts."""
    if folders := [str(suite.folder) for suite in ctx.team.suites]:
        ctx.could_not_check(f"the commits that {joined(folders, most=3)} would run on, and the model of each arm")
    for suite in ctx.team.suites:
        if ctx.team.documents[suite.path].is_valid:
            findings = (*_tools(ctx, suite), *_team_files(ctx, suite))
            yield from (finding._replace(level="warn", check="workflows") for finding in findings)


def _tools(ctx: RuleContext, suite: Suite) -> Iterator[Finding]:
    runners = [id for id, tool in ctx.team.tools.items() if tool.runs_steps]
    for tool in suite.values("tool"):
        if tool.text not in runners:
            message = f"{quote(tool.text)} is not a tool that is known to run trials"
            yield UNKNOWN_TOOL.at(tool.span, message, suggestion(tool.text, runners, f"Use {listed(runners, 'or')}."))
    tools = suite.node["matrix"]["tool"].items or suite.values("tool")
    if len({tool.text for tool in tools}) > 1 and not ctx.team.aliases.broken:
        for model in suite.node["matrix"]["model"].items or [suite.node["defaults"]["model"]]:
            if model and model.text not in ctx.team.aliases.names:
                message = f"{quote(model.text)} is not an alias, so each of the tools is asked for that one model"
                yield INVALID_BENCHMARK.at(model.span, message, "Use an alias that has a model for each tool.")


def _team_files(ctx: RuleContext, suite: Suite) -> Iterator[Finding]:
    for path in (path for team in suite.values("team") for path in team["without"].items):
        if not ctx.team.tree.entry(path.text):
            message = f"the team has no {quote(path.text)} to leave out, so the benchmark does not start"
            yield INVALID_BENCHMARK.at(path.span, message, "Correct the path, or remove it.")
    if suite.has_other_revision:
        return
    for workflow in suite.values("workflow"):
        yield from check_name(ctx, suite, kinds.WORKFLOW, workflow.text, workflow)
    declared = [role.id for role in ctx.team.manifests.roles]
    for role in suite.values("role") if ctx.resolver.contexts.known else ():
        if role.text not in declared:
            help = suggestion(role.text, declared, f"Declare it in `{ROLES_FILE}`.")
            yield UNKNOWN_ROLE.at(role.span, f"there is no role {quote(role.text)}", help)


@check(INVALID_BENCHMARK, UNREAD_FILE)
def places(ctx: RuleContext) -> Iterator[Finding]:
    for suite in ctx.team.suites:
        if suite.namespace is None and ctx.resolver.listers(kinds.SUITE, suite.name):
            message = f"a manifest lists {quote(suite.name)} as a namespace, so this folder cannot be a suite"
            help = "Move the suite into a folder inside it, or take the name out of `resources.benchmarks`."
            yield INVALID_BENCHMARK.at(suite.span, message, help)
        elif suite.namespace and not ctx.team.manifests.exist:
            message = f"no manifest lists {quote(suite.namespace)} under `resources.benchmarks`, so it is not read"
            yield UNREAD_FILE.at(suite.span, message, "Move the suite up to `benchmarks/`, or list the namespace.")
    yield from _unread(ctx)


def _unread(ctx: RuleContext) -> Iterator[Finding]:
    """Files named like a suite or a task. A `benchmarks/` folder may also hold what is not for teamai."""
    suites = {suite.folder for suite in ctx.team.suites}
    for path, entry in folder_contents(ctx.team.tree, kinds.SUITE.folder):
        folder, _, name = path.rpartition("/")
        if path in ctx.team.documents.opened or not name.lower().endswith((".yaml", ".yml")):
            continue
        parts = path.split("/")
        if folder.endswith("/tasks") and folder.removesuffix("/tasks") in suites:
            help = "Give it the ending `.yaml`."
        elif name.lower().rpartition(".")[0] == "suite" and suites.isdisjoint("/".join(parts[:n]) for n in (2, 3)):
            help = f"A suite is `benchmarks/[<namespace>/]<name>/{MARKERS[0]}`."
        else:
            continue
        help = "Replace the link with a copy of what it stands for." if entry is Entry.LINK else help
        yield UNREAD_FILE.at(Span(path), "teamai never reads this file, so no benchmark has it", help)
