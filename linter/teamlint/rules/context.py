"""One run over one team: what rules read, and where they say what they could not check."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import filterfalse
from typing import TYPE_CHECKING, Generic, NamedTuple

from teamlint.errors import CannotRun
from teamlint.findings import Finding, Level, Span
from teamlint.resolve.audience import MAX_COMBINATIONS, Audience
from teamlint.resolve.contexts import NOBODY
from teamlint.resolve.resolver import Resolver
from teamlint.rules.secrets import Secrets
from teamlint.rules.settings import Membership, Settings
from teamlint.source.scanner import A, Find, R, Scanner
from teamlint.source.store import Entry
from teamlint.source.tree import File
from teamlint.syntax.nodes import Node
from teamlint.team.aliases import ALIASES_FILE
from teamlint.team.items import Item
from teamlint.team.model import Team
from teamlint.team.tools import Tool
from teamlint.wording import listed, quote, suggestion

if TYPE_CHECKING:
    from teamlint.rules.changes.diff import Diff


class Harm(NamedTuple):
    """Who a fault hurts, and the level that follows from it."""

    level: Level
    contexts: tuple[str, ...]


class Scan(Generic[A, R]):
    """The part of a check that reads one file alone. `files` gives the files, each with the argument for `find`."""

    def __init__(self, find: Find[A, R], files: Callable[["RuleContext"], Mapping[str, A]]) -> None:
        self.find = find
        self.files = files


class RuleContext:
    """What a check reads, and where it says what it could not check."""

    def __init__(self, team: Team, settings: Settings, scanner: Scanner) -> None:
        self.team = team
        self.settings = settings
        self.resolver = Resolver(team)
        self.scanner = scanner
        self.secrets = Secrets(self.scanner, settings.hosts)
        self.not_checked = list(team.tree.not_checked)
        self.diffs: list[Diff] = []  # with each earlier revision; empty if there is none, or one is the same
        self.files_of = cache(lambda files: files(self))

    def scan(self, scan: Scan[A, R]) -> Iterator[tuple[File, list[R]]]:
        """The files in which it finds something."""
        return self.scanner.scan(scan.find, self.files_of(scan.files))

    def could_not_check(self, what: str) -> None:
        if what not in self.not_checked:
            self.not_checked.append(what)

    def harm(self, audiences: Iterable[Audience], *, review_fails: bool = False) -> Harm | None:
        """None if the audiences hold nobody. `review_fails` says that teamai's own review reports the fault."""
        contexts = self.resolver.contexts
        affected = contexts.smallest(audiences)
        if not affected:
            return None
        if not affected.complete:
            self.could_not_check(f"a finding lists at most {MAX_COMBINATIONS:,} of its combinations")
        # Where there are roles, members are expected to pick one.
        only_the_roleless = affected.singles == NOBODY and bool(contexts.roles) and not review_fails
        level: Level = "fail" if affected.singles and not only_the_roleless else "warn"
        return Harm(level, contexts.labels(affected))

    def labels(self, *audiences: Audience) -> tuple[str, ...]:
        harm = self.harm(audiences)
        return harm.contexts if harm else ()


class MemberContext(RuleContext):
    def __init__(self, team: Team, settings: Settings, scanner: Scanner, member: Membership) -> None:
        super().__init__(team, settings, scanner)
        if self.resolver.contexts.known:
            _require_declared("role", member.roles, [role.id for role in team.manifests.roles])
            _require_declared("project", member.projects, [project.id for project in team.manifests.projects])
        self._context = self.resolver.contexts.of(*member)

    def harm(self, audiences: Iterable[Audience], *, review_fails: bool = False) -> Harm | None:
        """What would only warn about a combination is a failure for the member who has it."""
        contexts = self.resolver.contexts
        if not any(audience.includes(self._context) for audience in audiences):
            return None
        return Harm("fail", (contexts.label(self._context),) if contexts.known else ())

    def concerns(self, finding: Finding) -> bool:
        """False for a fault inside a namespace that only other members read."""
        path = finding.span.path
        # Every member has a clone of the whole repo, and loads every aliases file.
        if finding.contexts or finding.check == "leaks" or path.endswith(f"/{ALIASES_FILE}"):
            return True
        for kind in self.team.items:
            if path.startswith(f"{kind.folder}/"):
                folder = path[len(kind.folder) + 1 :].partition("/")[0]
                if self.resolver.listers(kind, folder):
                    return bool(self.resolver.activators(kind, folder) & self._context)
        return True


def _require_declared(noun: str, ids: tuple[str, ...], declared: list[str]) -> None:
    for id in ids:
        if id not in declared:
            advice = f"The team declares {listed(declared)}." if declared else "The team declares none."
            raise CannotRun(f"There is no {noun} {quote(id)}. {suggestion(id, declared, advice)}")


def span_of(ctx: RuleContext, node: Node, fragment: str) -> Span:
    """Where `fragment` stands in a text. The whole text, if YAML escapes or folds it."""
    at = ctx.team.documents[node.path].text.find(fragment, node.start, node.end)
    return node.span if at < 0 else Span(node.path, at, at + len(fragment))


def readers(ctx: RuleContext, item: Item) -> tuple[str, ...]:
    """The contexts that read the entry's file, whether or not teamai then drops the entry."""
    everyone = ctx.resolver.contexts.everyone
    if item.namespace is None:
        return ctx.labels(everyone)
    return ctx.labels(Audience(everyone.allowed, (ctx.resolver.activators(item.kind, item.namespace),)))


def entry_tools(ctx: RuleContext, entry: Item, default: Iterable[str] = ()) -> list[Tool]:
    """The known tools that a hook or server names, else those of the config, else `default`."""
    named = entry.node["tools"]
    ids = [id.text for id in named.strings] if named.type == "list" else ctx.settings.tools or default
    return [ctx.team.tools[id] for id in dict.fromkeys(ids) if id in ctx.team.tools]


def every_file(ctx: RuleContext) -> dict[str, None]:
    """The regular files that the config does not exclude."""
    is_excluded = ctx.settings.exclude
    paths = [path for path, entry in ctx.team.tree.entries.items() if entry is Entry.FILE]
    return dict.fromkeys(filterfalse(is_excluded, paths) if is_excluded else paths)
