"""Running the rules over a source."""

from teamlint.errors import CannotRun
from teamlint.findings import LEVELS, Finding
from teamlint.rules.config import Config
from teamlint.rules.lint import Lint
from teamlint.rules.placing import Placer
from teamlint.rules.registry import all_checks, rule_names
from teamlint.rules.results import Report, Scope
from teamlint.rules.selection import Selection
from teamlint.rules.settings import Flags
from teamlint.source.opening import Source, open_trees
from teamlint.source.tree import Tree
from teamlint.team.model import Team
from teamlint.wording import joined, listed, quote, suggestion


def lint_source(source: Source, flags: Flags) -> Report:
    with open_trees(source) as trees:
        reports = [lint_tree(tree, source, flags) for tree in trees]
    scopes = [report.scope for report in reports]
    scope = Scope(
        source.name,
        sum(scope.files for scope in scopes),
        sum(scope.contexts for scope in scopes),
        sum(scope.suppressed for scope in scopes),
        {path: reason for scope in scopes for path, reason in scope.skipped.items()},
        list(dict.fromkeys(what for scope in scopes for what in scope.not_checked)),
    )
    return Report(source.branch, [result for report in reports for result in report.results], scope)


def lint_tree(tree: Tree, source: Source, flags: Flags) -> Report:
    lint = prepare(tree, flags)
    selection = Selection(lint.settings, tree)
    _note_gaps(lint)
    raw = (
        finding for check in all_checks() if any(map(selection.may_report, check.rules)) for finding in check.run(lint)
    )
    findings = sorted(filter(None, map(selection.apply, dict.fromkeys(raw))), key=_order)
    placer = Placer(lint, findings)
    skipped = {placer.path(path): reason for path, reason in sorted(lint.skipped.items())}
    not_checked = [placer.mask(what) for what in lint.not_checked]
    files, contexts = len(tree.entries) - len(skipped), len(lint.resolver.contexts)
    scope = Scope(source.name, files, contexts, selection.suppressed, skipped, not_checked)
    return Report(source.branch, [placer.result(finding) for finding in findings], scope)


def prepare(tree: Tree, flags: Flags) -> Lint:
    """Load a team under its config."""
    config = Config(tree, rule_names())
    team = Team(tree, config.settings.extra_tools)
    config.check_tools(team.tools)
    lint = Lint(team, config.settings.overlaid(flags)._replace(faults=tuple(config.faults)))
    _require_known_tools(lint)
    return lint


def _order(finding: Finding) -> tuple[str, int, int, str, str]:
    start = -1 if finding.span.start is None else finding.span.start
    return finding.span.path, start, LEVELS.index(finding.level), finding.rule, finding.message


def _require_known_tools(lint: Lint) -> None:
    for name in lint.settings.tools:
        if name not in lint.team.tools:
            advice = suggestion(name, lint.team.tools, f"Use {listed(lint.team.tools, 'or', None)}.")
            raise CannotRun(f"There is no tool {quote(name)}. {advice}")


def _note_gaps(lint: Lint) -> None:
    settings = lint.settings
    if settings.select:
        lint.could_not_check(f"every rule but {joined(settings.select)}, as selected")
    if settings.ignore:
        lint.could_not_check(f"{joined(settings.ignore)}, as ignored")
    if switched_off := [name for name, level in settings.levels.items() if level == "off"]:
        lint.could_not_check(f"{joined(switched_off)}, which the config switches off")
    if settings.profile == "fast":
        lint.could_not_check("warnings and info, which the fast profile leaves out")
    if broken := lint.team.manifests.broken:
        lint.could_not_check(f"who receives namespaced content, since {broken[0].path} is invalid")
