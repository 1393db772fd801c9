"""The hover: who receives an item and which model it gets on each tool, or what a key is for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types as lsp

from teamlint import kinds
from teamlint.findings import Span
from teamlint.references.model import Definition, Reference
from teamlint.report import members as words
from teamlint.report.markdown import code, sentence
from teamlint.report.show import withheld_data
from teamlint.resolve.audience import bits
from teamlint.resolve.delivery import Delivery
from teamlint.resolve.member import Member
from teamlint.resolve.models import Row, choose_model
from teamlint.resolve.withheld import WithheldReason
from teamlint.server.cursor import walk
from teamlint.server.schemas import Shape, document_at
from teamlint.server.snapshot import Snapshot
from teamlint.team.aliases import Alias
from teamlint.team.items import Item
from teamlint.team.workflows import Step, Workflow
from teamlint.wording import joined

_MOST_DEFINITIONS = 5
_MOST_GROUPS = 4
_MOST_MEMBERS = 8
_MOST_ROWS = 30

_Table = tuple[tuple[str, ...], ...]  # the head, then the rows


class _Outcome(NamedTuple):
    """What becomes of an item for some members."""

    withheld: str | None  # why, if it is
    models: _Table = ()


def hover(snapshot: Snapshot, path: str, offset: int) -> lsp.Hover | None:
    span, blocks = _Hover(snapshot).at(path, offset)
    if not blocks:
        return None
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(blocks))
    return lsp.Hover(content, snapshot.location(span).range if span.start is not None else None)


class _Hover:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._team = team = snapshot.ctx.team
        self._contexts = snapshot.ctx.resolver.contexts
        self._tools = [team.tools[id] for id in snapshot.ctx.settings.tools or team.tools]

    def at(self, path: str, offset: int) -> tuple[Span, list[str]]:
        """The place that is described, and the blocks of Markdown that do."""
        if reference := self._snapshot.index.at(path, offset):
            return reference.span, list(self._named(reference))
        items = [item for items in self._team.items.values() for item in items if item.path == path]
        for item in items:
            if _holds(item.span, offset):
                return item.span, list(self._item(item))
            if (step := _step_at(item, offset)) and _holds(step.node["id"].span, offset):
                return step.node["id"].span, list(self._item(item, step))
        span, blocks = self._key(path, offset)
        if items and items[0].span.start is None and "\n" not in self._snapshot.text(path)[:offset]:
            blocks += self._item(items[0])  # a file's first line stands for it, since few files hold their name
        return span, blocks

    def _key(self, path: str, offset: int) -> tuple[Span, list[str]]:
        document = document_at(self._snapshot.ctx, path)
        for route, nodes in walk(document.root) if document else ():
            if document and (key := nodes[-1].key) and _holds(key.span, offset):
                description = Shape.of(document).at(route).description
                return key.span, [f"{self._mark(key.text)}: {sentence(description)}"] if description else []
        return Span(path), []

    def _named(self, reference: Reference) -> Iterator[str]:
        user = reference.user
        if reference.kind in ("alias", "model") and user and user.kind is not kinds.ALIAS:
            yield from self._item(user, _step_at(user, reference.span.start or 0))
            return
        targets = self._snapshot.index.targets(reference)
        definitions = sorted(targets, key=lambda each: not targets[each])
        for number, definition in enumerate(definitions[:_MOST_DEFINITIONS]):
            yield from ["---"] * bool(number)
            yield from self._item(definition.item) if definition.item else self._other(definition)
        if more := definitions[_MOST_DEFINITIONS:]:
            yield f"And {len(more):,} more."

    def _other(self, definition: Definition) -> Iterator[str]:
        """A namespace's folder, a role or a project."""
        yield self._heading(definition.kind, definition.name, definition.span.path)
        if not self._contexts.known:
            yield self._unknown()
        elif definition.kind == "namespace":
            yield f"Read by {self._who(definition.audience.singles)}."
        else:
            member = Member(self._snapshot.members, definition.audience.singles)
            counts = Counter(each.item.kind.id for each in Delivery(member, self._tools).received)
            amounts = (f"{n:,} {words.NOUNS[type] if n == 1 else words.plural(type)}" for type, n in counts.items())
            yield f"Receives {joined(amounts, most=None) or 'nothing'}."

    def _item(self, item: Item, step: Step | None = None) -> Iterator[str]:
        write = self._snapshot.write
        yield self._heading(item.kind.noun, write.name(item.kind, item.name), item.path)
        if not self._contexts.known:
            yield self._unknown()
            return
        if stopped_by := self._snapshot.members.stopped_by:
            cause = words.stop_cause(write.paths(stopped_by), self._mark)
            yield f"Pull delivers nothing: {cause}. The rest applies once it is fixed."
        outcomes = self._outcomes(item, step)
        receivers = sum(who for outcome, who in outcomes.items() if not outcome.withheld)
        yield f"Received by {self._who(receivers)}."
        withheld = [(outcome.withheld, who) for outcome, who in outcomes.items() if outcome.withheld]
        yield from (f"Withheld from {self._who(who)}: {why}." for why, who in withheld[:_MOST_GROUPS])
        if more := sum(who for _, who in withheld[_MOST_GROUPS:]):
            yield f"Also withheld from {self._who(more)}."
        tables = [(outcome.models, who) for outcome, who in outcomes.items() if outcome.models]
        for table, who in tables[:_MOST_GROUPS]:
            yield from [f"For {self._who(who)}:"] * (who != receivers)
            yield _markdown(table)
        if more := sum(who for _, who in tables[_MOST_GROUPS:]):
            yield f"{code('teamlint show')} has the models for {self._who(more)}."

    def _outcomes(self, item: Item, step: Step | None) -> dict[_Outcome, int]:
        """Each with the single contexts that have it. Those to whom the item does not belong have none."""
        found: dict[_Outcome, int] = {}
        pending = self._contexts.everyone.allowed
        while pending:
            member = Member(self._snapshot.members, pending & -pending)
            if outcome := self._outcome(member, item, step):
                found[outcome] = found.get(outcome, 0) | pending & member.alike
            pending &= ~(member.alike | member.context)
        return found

    def _outcome(self, member: Member, item: Item, step: Step | None) -> _Outcome | None:
        if item.kind is kinds.PROMPT:  # it is never delivered, only looked up
            return _Outcome(None) if member.one(item.kind, item.name) is item else None
        delivery = Delivery(member, self._tools, only=item)
        for withheld in delivery.withheld:
            if withheld.item is item and withheld.why is not WithheldReason.NOT_LISTED:
                data = withheld_data(withheld, member.members.resolver, self._snapshot.write)
                return _Outcome(words.why_withheld(data, self._mark))
        if all(each.item is not item for each in delivery.received):
            others = self._snapshot.write.paths(
                each.item.path for each in delivery.received if item.path in each.replaces
            )
            return _Outcome(f"replaced by {words.names(others, self._mark)}") if others else None
        if isinstance(item, Alias):
            return _Outcome(None, self._alias_table(item))
        rows = delivery.models
        if step:
            name = f"{item.name}/{step.path}"
            rows = [row for row in rows if row.name == name or row.name.startswith(f"{name}.")]
        return _Outcome(None, self._model_table(rows))

    def _model_table(self, rows: Sequence[Row]) -> _Table:
        lines = []
        for row in rows:
            cells = {id: self._snapshot.write.cell(cell) for id, cell in row.cells.items()}
            step = [self._mark(row.name.partition("/")[2])] * (row.type == "step")
            said = {
                id: (words.model(it, row.type, self._mark), words.deciding_rule(it, self._mark))
                for id, it in cells.items()
            }
            lines += [(*step, *line) for line in self._by_result(said)]
        head = ("Step", "Tool", "Model", "Decided by")
        return (head[-len(lines[0]) :], *lines) if lines else ()

    def _alias_table(self, alias: Alias) -> _Table:
        said: dict[str, tuple[str, ...]] = {}
        for tool in self._tools:
            _, model, effort = choose_model(alias.name, tool, self._team.aliases, alias)
            if tool.takes_agents:
                name = self._mark(model) if model else "no model"
                said[tool.id] = (f"{name} ({self._mark(effort)})" if effort else name,)
        return ("Tool", "Model"), *self._by_result(said)

    def _by_result(self, by_tool: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
        """Tools with the same cells share a row."""
        tools: dict[tuple[str, ...], list[str]] = {}
        for id, cells in by_tool.items():
            tools.setdefault(cells, []).append(id)
        return ((words.names(ids, self._mark), *cells) for cells, ids in tools.items())

    def _heading(self, noun: str, name: str, path: str) -> str:
        return f"**{noun}** {self._mark(name)} in {self._mark(self._snapshot.write.path(path) or '.')}"

    def _who(self, singles: int) -> str:
        if singles == self._contexts.everyone.allowed:
            return "every member"
        return words.names(map(self._contexts.label, bits(singles)), self._mark, _MOST_MEMBERS) or "nobody"

    def _unknown(self) -> str:
        broken = self._snapshot.write.paths(file.path for file in self._team.manifests.broken)
        return f"Who receives what is unknown, since {words.invalid(broken, self._mark)}."

    def _mark(self, text: str) -> str:
        """Text from the repo, which must neither act as Markdown nor hold a secret."""
        return code(self._snapshot.mask(text))


def _holds(span: Span, offset: int) -> bool:
    return span.start is not None and span.end is not None and span.start <= offset <= span.end


def _step_at(item: Item, offset: int) -> Step | None:
    """The innermost."""
    around = [step for step in item.steps if _holds(step.node.span, offset)] if isinstance(item, Workflow) else []
    return max(around, key=lambda step: step.node.start, default=None)


def _markdown(table: _Table) -> str:
    head, *rows = table
    lines: Iterable[Sequence[str]] = (head, ["---"] * len(head), *rows[:_MOST_ROWS])
    more = f"\n\nAnd {len(rows) - _MOST_ROWS:,} more rows." if len(rows) > _MOST_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + more
