"""Pointing inside an entry's text, and naming the members whom the entry concerns."""

from teamlint.findings import Span
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Lint
from teamlint.syntax.nodes import Node
from teamlint.team.items import Item


def span_of(lint: Lint, node: Node, fragment: str) -> Span:
    """Where `fragment` stands in a text. The whole text, if YAML escapes or folds it."""
    at = lint.team.documents[node.path].text.find(fragment, node.start, node.end)
    return node.span if at < 0 else Span(node.path, at, at + len(fragment))


def readers(lint: Lint, item: Item) -> tuple[str, ...]:
    """The contexts that read the entry's file, whether or not teamai then drops the entry."""
    everyone = lint.resolver.contexts.everyone
    if item.namespace is None:
        return lint.labels(everyone)
    return lint.labels(Audience(everyone.allowed, (lint.resolver.activators(item.kind, item.namespace),)))
