"""Reading `house-rules`. An entry with a mistake does not run, and the scope says so; the others still do."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

from teamlint import kinds
from teamlint.findings import LEVELS, Fault, Finding, Note
from teamlint.rules.context import RuleContext
from teamlint.rules.house import LIMITS, SIMPLIFY, HouseRule, as_check, note_not_run
from teamlint.rules.rule import Check, Rule
from teamlint.rules.settings import PathFilter
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema_custom import keyword_faults, schema_fault, standalone
from teamlint.syntax.schema_runner import SchemaRunner, SchemaStopped
from teamlint.team.contents import as_written
from teamlint.team.documents import Document
from teamlint.wording import quote

_KINDS = {kind.id: kind for kind in kinds.KINDS}
_MOST_RULES = 500  # the config's schema refuses more
_MOST_FAULTS = 20  # of one schema


class HouseRules:
    """Those of a config whose shape has been checked. Their mistakes join its faults."""

    def __init__(self, config: Document, path_filter: Callable[[Node], PathFilter], taken: Collection[str]) -> None:
        self._config = config
        self._runner = SchemaRunner()
        self.rules: list[HouseRule] = []
        self.checks: list[Check] = []
        firsts: dict[str, Node] = {}
        for entry in config.root["house-rules"].items[:_MOST_RULES]:
            name, id = entry["id"], f"house/{entry['id'].text}"
            matches = path_filter(entry["paths"]) if entry["paths"].items else None
            schema = self._schema(entry["schema"])
            if not name.string:
                continue
            if (first := firsts.setdefault(id, entry)) is not entry:
                related = (Note(first["id"].span, "first used here"),)
                message = f"two house rules have the id {quote(name.text)}"
                span = entry.span if entry.is_alias else name.span
                config.faults.append(Fault("invalid", span, message, "Rename one.", related=related))
            elif id in taken:
                config.reject(name.span, f"a plugin has a rule {quote(id)} too", "Rename the house rule.")
            else:
                self._add(id, entry, matches, schema)

    def _add(self, id: str, entry: Node, matches: PathFilter | None, schema: dict[str, Any] | None) -> None:
        level: Any = entry["level"].string
        rule = Rule(id, level if level in LEVELS else "fail", "structure", _one_line(entry["message"]))
        if schema is None or self._has_fault(entry):
            self.checks.append(_not_run(rule))
            return
        paths = tuple(path.text for path in entry["paths"].items)
        house = HouseRule(rule, _KINDS[entry["kind"].text], paths, matches, schema, _one_line(entry["help"]))
        self.rules.append(house)
        self.checks.append(as_check(house, self._runner))

    def _has_fault(self, entry: Node) -> bool:
        # With a YAML alias or `<<`, a value may be written outside its entry.
        parts = [entry, *entry.entries.values(), *entry["paths"].items]
        starts = [fault.span.start for fault in self._config.faults if fault.span.start is not None]
        return any(part.start <= start < part.end for start in starts for part in parts) or not (
            entry["kind"].text in _KINDS and entry["level"].text in LEVELS
        )

    def _schema(self, node: Node) -> dict[str, Any] | None:
        if node.type != "mapping":
            return None
        schema = standalone(as_written(node, self._config.text))
        faults = list(islice(keyword_faults(node), _MOST_FAULTS)) or self._config.clean.unless_clean(
            lambda: self._refusals(node, schema), "house-rule", schema
        )
        self._config.faults += faults
        return None if faults else schema

    def _refusals(self, node: Node, schema: dict[str, Any]) -> list[Fault]:
        try:
            violation = self._runner.why_invalid(schema)
        except SchemaStopped:
            return [Fault("invalid", node.key_span, f"the schema did not finish loading: {LIMITS}", SIMPLIFY)]
        return [schema_fault(node, violation)] if violation else []


def _not_run(rule: Rule) -> Check:
    """It keeps the id known to flags, levels and comments, so that one mistake is one finding."""

    def run(ctx: RuleContext) -> Iterator[Finding]:
        note_not_run(ctx, rule.id, "whose entry in the config has a mistake")
        return iter(())

    return Check((rule,), run)


def _one_line(node: Node) -> str:
    return " ".join(node.text.split())
