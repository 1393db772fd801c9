"""Running the rules over one team root."""

from collections import Counter
from collections.abc import Iterator

from teamlint.engine.baseline import Baseline
from teamlint.engine.config import Config
from teamlint.engine.registry import Registry
from teamlint.engine.results import Placer
from teamlint.engine.selection import Selection
from teamlint.engine.suppressions import Acceptance
from teamlint.errors import CannotRun
from teamlint.findings import LEVELS, Finding, Span
from teamlint.rules.causes import with_causes
from teamlint.rules.context import MemberContext, RuleContext
from teamlint.rules.files import LIMIT_EXCEEDED
from teamlint.rules.rule import Check
from teamlint.rules.secrets import Secrets
from teamlint.rules.settings import Flags, Settings
from teamlint.source.git import host_of
from teamlint.source.tree import Tree
from teamlint.team.documents import Documents
from teamlint.team.model import Team
from teamlint.team.settings import load_settings
from teamlint.wording import joined, listed, quote, suggestion


class Run:
    """`trusted` supplies the config and the ignore comments that count. None means the defaults, and none."""

    def __init__(self, tree: Tree, flags: Flags, trusted: Tree | None, secrets: Secrets | None = None) -> None:
        self.ctx, registry = load(tree, flags, trusted)
        if secrets and secrets.hosts == self.ctx.settings.hosts:
            self.ctx.secrets = secrets
        self._registry = registry
        self._selection = Selection(self.ctx.settings, registry, tree)
        self._acceptance = Acceptance(tree, None if flags.no_ignores else trusted, self.ctx.could_not_check)
        _note_gaps(self.ctx)
        self.findings = sorted(self._reported(), key=_order)
        self.suppressed = self._selection.suppressed + self._acceptance.accepted
        self.placer = Placer(self.ctx, self.findings)
        self.results = [self.placer.result(finding) for finding in self.findings]

    def _reported(self) -> Iterator[Finding]:
        ctx, selection, acceptance = self.ctx, self._selection, self._acceptance
        checks = [check for check in self._registry.checks if any(map(selection.may_report, check.rules))]
        for check in checks:
            if check.start:
                check.start(ctx)
        found = dict.fromkeys(finding for check in checks for finding in bounded(ctx, check))
        for finding in with_causes(ctx, found):
            if isinstance(ctx, MemberContext) and not ctx.concerns(finding):
                continue
            if not acceptance.accepts(finding) and (reported := selection.apply(finding)):
                yield reported
        # A comment can be called unused only if its rule ran, for everyone, with nothing in its way.
        complete = not isinstance(ctx, MemberContext) and not ctx.team.manifests.broken and not ctx.team.aliases.broken
        ran = {rule.id for check in checks for rule in check.rules if complete and selection.may_report(rule)}
        paths = sorted(path for path in ctx.secrets.commented if self._was_parsed(path))
        yield from filter(None, map(selection.apply, acceptance.faults(paths, self._registry.rules, ran)))

    def _was_parsed(self, path: str) -> bool:
        document = self.ctx.team.documents.opened.get(path)
        return not document or not any(fault.kind in ("syntax", "limit") for fault in document.faults)


def load(tree: Tree, flags: Flags, trusted: Tree | None) -> tuple[RuleContext, Registry]:
    own = Config(tree, with_plugins=trusted is tree)
    config = own if trusted is tree else trusted and Config(trusted, with_plugins=True)
    team = Team(tree, config.settings.extra_tools if config else ())
    own.check_tools({*team.tools, *own.settings.extra_tools})
    own.check_scorers({scorer.name for scorer in team.scorers.items})
    if config and config is not own:
        config.check_tools(team.tools)
        if config.missing_plugins:
            raise CannotRun(
                f"The plugin {quote(config.missing_plugins[0])} cannot be loaded. Install it beside teamlint."
            )
    faults = tuple(filter(None, (*own.faults, Baseline(tree).problem)))
    settings = (config.settings if config else Settings()).overlaid(flags)._replace(faults=faults)
    settings = settings._replace(own_host=_own_host(team, trusted))
    for name in settings.tools:
        if name not in team.tools:
            advice = suggestion(name, team.tools, f"Use {listed(team.tools, 'or', None)}.")
            raise CannotRun(f"There is no tool {quote(name)}. {advice}")
    ctx = RuleContext(team, settings) if flags.member is None else MemberContext(team, settings, flags.member)
    for name in own.plugins if config is not own else ():
        if not config or name not in config.plugins:
            ctx.could_not_check(f"the rules of the plugin {name}, which only this branch's config names")
    return ctx, config.registry if config else Registry()


def _own_host(team: Team, trusted: Tree | None) -> str | None:
    """Under another revision's config, a branch cannot excuse a host by calling it the repo's."""
    settings = team.settings if trusted is None or trusted is team.tree else load_settings(Documents(trusted))[0]
    return host_of(settings.root["repo"].text) if settings else None


def _order(finding: Finding) -> tuple[str, int, int, str, str]:
    start = -1 if finding.span.start is None else finding.span.start
    return finding.span.path, start, LEVELS.index(finding.level), finding.rule, finding.message


def _note_gaps(ctx: RuleContext) -> None:
    settings = ctx.settings
    if settings.select:
        ctx.could_not_check(f"every rule but {joined(settings.select)}, as selected")
    if settings.ignore:
        ctx.could_not_check(f"{joined(settings.ignore)}, as ignored")
    if switched_off := [name for name, level in settings.levels.items() if level == "off"]:
        ctx.could_not_check(f"{joined(switched_off)}, which the config switches off")
    if settings.profile == "fast":
        ctx.could_not_check("warnings and info, which the fast profile leaves out")
    if broken := ctx.team.manifests.broken:
        ctx.could_not_check(f"who receives namespaced content, since {broken[0].path} is invalid")


MAX_FINDINGS = 2500
MAX_INFO = 25_000


def bounded(ctx: RuleContext, check: Check) -> Iterator[Finding]:
    counts: Counter[tuple[str, int]] = Counter()
    for finding in check.run(ctx):
        path, most = finding.span.path, MAX_INFO if finding.level == "info" else MAX_FINDINGS
        counts[path, most] += 1
        if counts[path, most] > most:
            ctx.could_not_check(f"the rest of {finding.rule} and the rules that run with it, after {path}")
            message = f"one check has more than {most:,} findings here, so it stopped, for other files too"
            yield LIMIT_EXCEEDED.at(Span(path), message, "Mend these, and run it again.", check=finding.check)
            return
        yield finding
