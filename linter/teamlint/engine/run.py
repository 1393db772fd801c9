"""Running the rules over one team root."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from teamlint.engine.baseline import Baseline, introduced
from teamlint.engine.causes import merged, with_causes
from teamlint.engine.config import Config
from teamlint.engine.corrections import corrected
from teamlint.engine.only import paths_in, require_checked
from teamlint.engine.placer import Placer
from teamlint.engine.registry import Registry, all_rules
from teamlint.engine.results import Result, Scope
from teamlint.engine.selection import Selection
from teamlint.engine.suppressions import COMMENTS, Acceptance
from teamlint.errors import CannotRun
from teamlint.findings import LEVELS, Finding, Span
from teamlint.releases import release_of
from teamlint.resolve.audience import bits
from teamlint.rules.context import MemberContext, RuleContext
from teamlint.rules.files import INVALID_IGNORE, LIMIT_EXCEEDED, UNUSED_IGNORE
from teamlint.rules.leaks import UNREAD
from teamlint.rules.rule import CHANGE_CATEGORIES, Check, Rule
from teamlint.rules.settings import Flags, Settings
from teamlint.source.git import host_of
from teamlint.source.scanner import Scanner
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.team.documents import Documents
from teamlint.team.model import Team
from teamlint.team.settings import load_settings
from teamlint.wording import joined, listed, quote, suggestion

MAX_FINDINGS = 2500
MAX_INFO = 25_000


class Run:
    """The findings of one tree.

    `trusted` supplies the config and comments that count; None means the defaults. `compared` are the revisions that
    the rules about a change compare with; None if no comparison was asked for.
    """

    def __init__(
        self,
        tree: Tree,
        flags: Flags,
        trusted: Tree | None,
        scanner: Scanner | None = None,
        compared: Sequence[Tree] | None = None,
    ) -> None:
        self.flags, self.trusted = flags, trusted
        self.ctx, self._registry = ctx, registry = load(tree, flags, trusted, scanner)
        _compare(ctx, compared)
        registry.has_change = bool(ctx.diffs)
        self._selection = Selection(ctx.settings, registry, tree)
        self._acceptance = Acceptance(tree, None if flags.no_ignores else trusted, ctx.could_not_check, ctx.diffs)
        _note_gaps(ctx)
        # One finding can explain another, so `--select` only filters what teamlint's own checks find.
        checks = [
            check
            for check in registry.checks
            if any(self._selection.may_report(rule, unselected=check not in registry.custom) for rule in check.rules)
        ]
        scans = [*(scan for check in checks for scan in check.scans), COMMENTS]
        with ctx.scanner.helped([(scan.find, ctx.files_of(scan.files)) for scan in scans]):
            self.findings = sorted(self._reported(checks), key=_order)
        self.suppressed = self._selection.suppressed + self._acceptance.accepted
        self.placer = Placer(ctx, self.findings)
        self.results = [self._described(self.placer.result(finding)) for finding in self.findings]

    @property
    def skipped(self) -> dict[str, str]:
        """The entries that were not read as text, each with the reason."""
        entries, is_excluded = self.ctx.team.tree.entries, self.ctx.settings.exclude
        skipped = {path: entry.value for path, entry in entries.items() if entry is not Entry.FILE}
        skipped |= dict.fromkeys(filter(is_excluded, entries) if is_excluded else (), "excluded")
        return skipped | {file.path: reason for file, (reason,) in self.ctx.scan(UNREAD) if reason}

    def _reported(self, checks: list[Check]) -> Iterator[Finding]:
        ctx, selection, acceptance = self.ctx, self._selection, self._acceptance
        for finding in with_causes(ctx, dict.fromkeys(finding for check in checks for finding in self._run(check))):
            if isinstance(ctx, MemberContext) and not ctx.concerns(finding):
                continue
            if not acceptance.accepts(finding, counts=selection.is_selected(finding)) and (
                reported := selection.apply(finding)
            ):
                yield reported
        # A comment can be called unused only if its rule ran, for everyone, with nothing in its way.
        complete = not (isinstance(ctx, MemberContext) or ctx.team.manifests.broken or ctx.team.aliases.broken)

        def has_run(rule: Rule) -> bool:
            is_own = all(rule not in check.rules for check in self._registry.custom)
            is_checked = rule not in (INVALID_IGNORE, UNUSED_IGNORE) and selection.may_report(rule, unselected=is_own)
            return complete and is_checked and not rule.compares

        paths = sorted(file.path for file, _ in ctx.scan(COMMENTS) if self._was_parsed(file.path))
        faults = (corrected(ctx.team.tree, fault) for fault in acceptance.faults(paths, self._registry, has_run))
        yield from filter(None, map(selection.apply, faults))

    def _run(self, check: Check) -> list[Finding]:
        known_gaps = len(self.ctx.not_checked)
        findings = list(_bounded(self.ctx, check))
        if not any(map(self._selection.may_report, check.rules)):
            del self.ctx.not_checked[known_gaps:]
        return findings

    def _described(self, result: Result) -> Result:
        rule = self._registry.rule(result.rule) if "/" in result.rule else None
        return result._replace(custom_rule=(self.placer.mask(rule.summary), rule.level)) if rule else result

    def _was_parsed(self, path: str) -> bool:
        document = self.ctx.team.document(path)
        return not document or not any(fault.kind in ("syntax", "limit") for fault in document.faults)


def load(
    tree: Tree, flags: Flags, trusted: Tree | None, scanner: Scanner | None = None
) -> tuple[RuleContext, Registry]:
    """A team under the config of `trusted`, and the rules for it."""
    scanner = scanner or Scanner(tree)
    own = Config(tree, scanner.clean, with_plugins=trusted is tree)
    config = own if trusted is tree else trusted and Config(trusted, scanner.clean, with_plugins=True)
    team = Team(tree, config.settings.extra_tools if config else (), scanner.clean, release_of(flags.teamai))
    own.check_tools({*team.tools, *own.settings.extra_tools})
    own.check_scorers({scorer.name for scorer in team.scorers.items})
    if config and config is not own:
        config.check_tools(team.tools)
        if config.missing_plugins:
            raise CannotRun(
                f"The plugin {quote(config.missing_plugins[0])} cannot be loaded. Install it beside teamlint."
            )
    faults = tuple(filter(None, (*own.faults, Baseline(tree).problem)))
    settings = (config.settings if config else Settings()).overlaid(flags)._replace(file=own.file, faults=faults)
    settings = settings._replace(own_host=_own_host(team, trusted))
    for name in settings.tools:
        if name not in team.tools:
            advice = suggestion(name, team.tools, f"Use {listed(team.tools, 'or', None)}.")
            raise CannotRun(f"There is no tool {quote(name)}. {advice}")
    ctx = (
        RuleContext(team, settings, scanner)
        if flags.member is None
        else MemberContext(team, settings, scanner, flags.member)
    )
    for what in own.gaps_under(config or None):
        ctx.could_not_check(what)
    return ctx, Registry(tree, config.custom_checks if config else ())


def _own_host(team: Team, trusted: Tree | None) -> str | None:
    """Under another revision's config, a branch cannot excuse a host by calling it the repo's."""
    settings = team.settings if trusted is None or trusted is team.tree else load_settings(Documents(trusted))[0]
    return host_of(settings.root["repo"].text) if settings else None


def _compare(ctx: RuleContext, compared: Sequence[Tree] | None) -> None:
    if compared:
        touched = [ctx.team.tree.touched_since(base) for base in compared]
        if all(touched):
            from teamlint.rules.changes.diff import Diff

            ctx.diffs = [Diff(ctx, base, paths) for base, paths in zip(compared, touched, strict=True)]
    elif compared is not None:
        ctx.could_not_check(
            "breaking and risky changes, since there is no earlier revision of the team to compare with"
        )
    elif any(
        name in CHANGE_CATEGORIES or (name in all_rules() and all_rules()[name].compares)
        for name in ctx.settings.select
    ):
        ctx.could_not_check(
            "breaking and risky changes, since there is nothing to compare with: give --base or --staged"
        )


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


def _bounded(ctx: RuleContext, check: Check) -> Iterator[Finding]:
    """A check's findings, until it finds no end of them in one file."""
    counts: Counter[tuple[str, int]] = Counter()
    for finding in check.run(ctx):
        path, most = finding.span.path, MAX_INFO if finding.level == "info" else MAX_FINDINGS
        counts[path, most] += 1
        if counts[path, most] > most:
            ctx.could_not_check(f"the rest of {finding.rule} and the rules that run with it, after {path}")
            message = f"one check has more than {most:,} findings here, so it stopped, for other files too"
            yield LIMIT_EXCEEDED.at(Span(path), message, "Fix these, and run it again.", check=finding.check)
            return
        yield finding


def _introduced(run: Run, earlier: Run) -> set[str]:
    """The fingerprints of the findings that are new."""
    contexts, tree = earlier.ctx.resolver.contexts, run.ctx.team.tree
    labels = set(map(contexts.label, bits(contexts.everyone.allowed)))
    remaining = {earlier.placer.path(each.span.path) for each in earlier.findings if tree.entry(each.span.path)}
    return {result.fingerprint for result in introduced(run.results, earlier.results, labels, remaining)}


def not_in_baseline(run: Run, flags: Flags, trusted: Tree | None) -> list[Result]:
    tree, clean = run.ctx.team.tree, run.ctx.scanner.clean
    baseline = Baseline(None if flags.no_ignores else trusted)
    results = baseline.unaccepted(run.results, tree)
    spans = {result.fingerprint: finding.span for finding, result in zip(run.findings, run.results, strict=True)}
    results = baseline.unaccepted_as_masked_before(results, lambda each: run.placer.other_keys(spans[each.fingerprint]))
    return baseline.unaccepted_in_other_encodings(
        results, tree, lambda copy: Run(copy, flags, trusted, Scanner(copy, clean)).results
    )


def new_results(
    scanner: Scanner,
    flags: Flags,
    trusted: Tree | None,
    earlier: Iterable[tuple[Tree, Tree | None]],
    compared: Sequence[Tree] | None,
) -> tuple[list[Result], Scope]:
    """What neither the baseline nor an earlier revision has. Each of those comes with the tree that it trusts."""
    tree, clean = scanner.tree, scanner.clean
    run = Run(tree, flags, trusted, scanner, compared)
    if flags.only:
        require_checked(tree, flags.only, run.skipped)
    results = not_in_baseline(run, flags, trusted)
    for old, its_trusted in earlier:
        if not all(result.transition for result in results):
            new = _introduced(run, Run(old, flags._replace(is_earlier=True), its_trusted, Scanner(old, clean)))
            results = [result for result in results if result.fingerprint in new]
    only = tuple(map(run.placer.path, paths_in(tree, flags.only)))
    if any(result.fix and (flags.with_edits or result.level != "info") for result in results):
        from teamlint.engine.offers import with_offers

        results = with_offers(run, results, only)
    return merged(results, only), scope_of(run, results)._replace(compared=bool(compared), only=only)


def scope_of(run: Run, results: Sequence[Result]) -> Scope:
    """What a run covered, if these of its results are reported."""
    ctx = run.ctx
    skipped = {run.placer.path(path): reason for path, reason in sorted(run.skipped.items())}
    return Scope(
        source="",
        files=len(ctx.team.tree.entries) - len(skipped),
        contexts=len(ctx.resolver.contexts) if run.flags.member is None else 1,
        suppressed=run.suppressed + len(run.results) - len(results),
        skipped=skipped,
        not_checked=[run.placer.mask(what) for what in ctx.not_checked],
        language=ctx.team.language,
    )
