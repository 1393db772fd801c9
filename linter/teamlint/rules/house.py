"""House rules: the JSON Schemas in a team's config that its resources must fit."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from teamlint.errors import CannotRun
from teamlint.findings import Finding, Span
from teamlint.kinds import Kind
from teamlint.rules.context import RuleContext
from teamlint.rules.files import LIMIT_EXCEEDED
from teamlint.rules.rule import Check, Rule
from teamlint.rules.settings import PathFilter
from teamlint.source.roots import CONFIG_FILE
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema_custom import problems
from teamlint.syntax.schema_runner import MAX_SECONDS, SchemaRunner, SchemaStopped, Violation
from teamlint.team.contents import Contents, as_written
from teamlint.wording import joined, quote

LIMITS = f"house rules may take {MAX_SECONDS} seconds in all, and 2 GiB of memory"
SIMPLIFY = "Simplify the patterns and `$ref`s of the costly schema, or narrow its `paths`."


class HouseRule(NamedTuple):
    rule: Rule  # its summary is the team's message
    kind: Kind
    paths: tuple[str, ...]  # as written
    matches: PathFilter | None
    schema: dict[str, Any]
    help: str

    @property
    def definition(self) -> object:
        """All that decides what it finds."""
        return self.rule.id, self.rule.level, self.kind, self.paths, self.schema


def as_check(house: HouseRule, runner: SchemaRunner) -> Check:
    return Check((house.rule,), partial(_findings, house, runner))


def note_not_run(ctx: RuleContext, id: str, why: str) -> None:
    # `--select` would hide the finding that says why, and leave a pass.
    if id in ctx.settings.select and not ctx.settings.is_earlier:
        raise CannotRun(f"There is no verdict for {quote(id)}, {why}. Run without --select to see the cause.")
    ctx.could_not_check(f"{id}, {why}")


def _findings(house: HouseRule, runner: SchemaRunner, ctx: RuleContext) -> Iterator[Finding]:
    id, tree, unless_clean = house.rule.id, ctx.team.tree, ctx.scanner.clean.unless_clean
    contents, is_excluded = Contents(ctx.team, house.kind), ctx.settings.exclude
    paths = [path for path in contents.paths if not house.matches or house.matches(path)]
    if house.paths and not paths:
        ctx.could_not_check(f"{id}, whose paths match no {house.kind.noun}")
    question = ascii((house.kind.id, house.schema))
    keys = {path: (question, path, tree.read(path).text) for path in paths if not (is_excluded and is_excluded(path))}
    # The cache is asked first and told afterwards, so that all other files go to the validator at once.
    files = {path: contents.resources(path) for path, key in keys.items() if unless_clean(lambda: [True], *key)}
    if unparsed := [path for path, nodes in files.items() if nodes is None]:
        ctx.could_not_check(f"{id} in {joined(unparsed, most=3)}, which could not be parsed")
    resources = [(path, node) for path, nodes in files.items() for node in nodes or ()]
    values = [as_written(node, tree.read(path).decoded) for path, node in resources]
    try:
        verdicts = runner.violations(house.schema, values)
    except SchemaStopped:
        note_not_run(ctx, id, "which was stopped")
        yield LIMIT_EXCEEDED.at(Span(CONFIG_FILE), f"{quote(id)} did not finish: {LIMITS}", SIMPLIFY, check="structure")
        return
    found: dict[str, list[Finding]] = {path: [] for path, nodes in files.items() if nodes is not None}
    for (path, node), violations in zip(resources, verdicts, strict=True):
        found[path] += (finding for each in violations for finding in _reported(house, path, node, each))
    for path, findings in found.items():
        yield from unless_clean(findings.copy, *keys[path])


def _reported(house: HouseRule, path: str, resource: Node, violation: Violation) -> Iterator[Finding]:
    help = house.help or f"`teamlint rules {house.rule.id}` shows what the team asks for."
    for span, problem in problems(resource, violation, f"the {house.kind.noun}"):
        message = f"{house.rule.summary.rstrip('.。')}: {problem}"
        yield house.rule.at(span if resource else Span(path), message, help)
