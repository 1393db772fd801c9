"""Aliases that give a tool no model, and model names that were meant as aliases."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from teamlint.findings import Finding, Note
from teamlint.rules.alias_gaps import AliasGaps, Verdict
from teamlint.rules.lint import Lint
from teamlint.rules.model_uses import ModelUses, Subject
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.aliases import TOOL_MODEL_NAMES, Alias
from teamlint.team.workflows import Step
from teamlint.wording import joined, one_typo_apart, quote

ALIAS_UNMAPPED = Rule("alias-unmapped", "fail", "models", "No tool that would use an alias has a model for it.")
ALIAS_PARTLY_MAPPED = Rule("alias-partly-mapped", "warn", "models", "An alias has a model for only some tools.")
ALIAS_NEAR_MISS = Rule("alias-near-miss", "warn", "models", "A model name is one typo away from an alias.")

_MOST_RELATED = 5


@check(ALIAS_UNMAPPED, ALIAS_PARTLY_MAPPED)
def unmapped_aliases(lint: Lint) -> Iterator[Finding]:
    aliases = lint.team.aliases
    if aliases.broken:
        lint.could_not_check(f"whether aliases have a model, since {aliases.broken[0].path} does not load")
        return
    gaps = AliasGaps(lint)
    for subject in ModelUses(lint).subjects():
        if subject.model.string in aliases.names:
            uses = list(subject.uses)
            for verdict in gaps.verdicts(subject.model.text, tuple(dict.fromkeys(use for use, _ in uses))):
                steps = dict.fromkeys(step for use, step in uses if step and step.id and use in verdict.uses)
                yield _finding(lint, subject, verdict, steps)


def _finding(lint: Lint, subject: Subject, verdict: Verdict, steps: Iterable[Step]) -> Finding:
    name, ids, definitions = subject.model.text, verdict.tool_ids, verdict.definitions
    maps_nothing = not any(alias.models for alias in definitions)
    tools = "any tool" if maps_nothing and len(ids) > 5 and verdict.is_total else joined(ids, "or", most=4)
    there = "" if verdict.is_total else " there"
    message = f"{subject.noun} uses the alias {quote(name)}, which has no model for {tools}, so {subject.effect}{there}"

    related = [Note(alias.span, _as_defined(lint, alias)) for alias in definitions[:_MOST_RELATED]]
    if verdict.some_get_none:
        elsewhere = (item for item in lint.resolver.definitions(kinds.ALIAS).get(name, []) if item not in definitions)
        related += [
            Note(item.span, "defined here, for other members only") for item in islice(elsewhere, _MOST_RELATED)
        ]
    related += [Note(step.node["id"].span, f"the step {quote(step.path)} relies on it") for step in steps]
    return (ALIAS_UNMAPPED if verdict.is_total else ALIAS_PARTLY_MAPPED).at(
        subject.model.span,
        message,
        _advice(lint, name, verdict),
        level=verdict.harm.level,
        contexts=verdict.harm.contexts,
        related=related[:_MOST_RELATED],
    )


def _advice(lint: Lint, name: str, verdict: Verdict) -> str:
    tools = [lint.team.tools[id] for id in verdict.tool_ids]
    entry = f"{min(tools, key=lambda tool: bool(tool.alias_fallback)).base}: <model>"
    paths = list(dict.fromkeys(alias.path for alias in verdict.definitions))
    if not verdict.some_get_none:
        return f"Add {quote(entry)} to {quote(name)} in {joined(paths, most=2)}, or name a model here."
    also = f" and in {joined(paths, most=2)}" if paths else ""
    return f"Define {quote(f'{name}: {{ {entry} }}')} in models/aliases.yaml{also}, or name a model here."


def _as_defined(lint: Lint, alias: Alias) -> str:
    mapped = [id for id in alias.node.entries if id in lint.team.tools and alias.option_for(lint.team.tools[id])]
    note = (
        f"{quote(alias.name)} maps only {joined(mapped)} here" if mapped else f"{quote(alias.name)} maps no tool here"
    )
    definitions = lint.resolver.definitions(kinds.ALIAS)[alias.name]
    replaces = alias.namespace and definitions[0].namespace is None
    return f"{note}, and replaces the root's whole" if replaces else note


@check(ALIAS_NEAR_MISS)
def mistyped_aliases(lint: Lint) -> Iterator[Finding]:
    names = lint.team.aliases.names
    if not all(file.root for file in lint.team.aliases.broken):
        return  # any name may be an alias of a file that does not parse
    # A name that an alias maps to is a real model, however much it looks like an alias.
    models = {*TOOL_MODEL_NAMES, *(model for alias in lint.team.aliases.items for model in alias.models)}

    @cache
    def meant(written: str) -> str | None:
        return next((name for name in sorted(names) if one_typo_apart(written, name)), None)

    for subject in ModelUses(lint).subjects():
        written = subject.model.string
        if written and written not in names and written not in models and (alias := meant(written)):
            if any(fault.span == subject.model.span for fault in lint.team.documents[subject.model.path].faults):
                continue
            message = f"{quote(written)} is not an alias, so tools get it as a model name"
            yield ALIAS_NEAR_MISS.at(subject.model.span, message, f"Did you mean the alias {quote(alias)}?")
