"""What teamai demands of a folder that changes one of its own hooks, rules or workflows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from teamlint import kinds
from teamlint.findings import Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import INVALID_REPLACEMENT
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.durations import milliseconds
from teamlint.team.layout import folder_faults
from teamlint.team.replacements import PARAMS_FILE, Replacement, Shipped, without_language
from teamlint.wording import did_you_mean, listed, near_miss, quote, suggestion

STRAY_REPLACEMENT_FILE = Rule(
    "stray-replacement-file", "fail", "structure", "A file replaces nothing in one of teamai's own folders."
)

_READMES = ("README.md", "README.zh-CN.md")
_FOLDER_VARIABLE = "${TEAMAI_RULE_DIR}"
# `teamai recall` prints these, and the texts tell an agent what to do then.
_PHRASES = {
    "RULE.md": ("Nothing was searched:", "Recall skips the older index"),
    "block-direct.md": ("Nothing was searched:",),
}
_IDLE = ("10m", "7d")


@check(STRAY_REPLACEMENT_FILE)
def strays(ctx: RuleContext) -> Iterator[Finding]:
    for replacement in ctx.team.replacements:
        shipped = replacement.shipped
        for name in replacement.files:
            if without_language(name) in (*shipped.files, *_READMES):
                continue
            span = Span(replacement.path(name))
            message = f"{quote(name)} replaces no file of {quote(shipped.name)}, so teamai does not use it"
            if not replacement.has_marker:
                advice = f"Remove it, or name it after one of {listed(shipped.files, 'or', None)}."
                yield STRAY_REPLACEMENT_FILE.at(span, message, suggestion(name, _spellings(shipped), advice))
            # Beside a marker any file is allowed, and a workflow's steps may name texts of their own.
            elif (meant := near_miss(name, _spellings(shipped))) and (
                shipped.kind is not kinds.WORKFLOW or meant == PARAMS_FILE
            ):
                yield STRAY_REPLACEMENT_FILE.at(span, message, did_you_mean(name, meant), level="warn")


def _spellings(shipped: Shipped) -> list[str]:
    return [*shipped.files, *(f"{text[:-3]}.{language}.md" for text in shipped.texts for language in ("en", "zh"))]


@check(INVALID_REPLACEMENT)
def contracts(ctx: RuleContext) -> Iterator[Finding]:
    for replacement in ctx.team.replacements:
        shipped = replacement.shipped
        yield from _params(shipped, _root(ctx, replacement.path(PARAMS_FILE)))
        if shipped.kind is kinds.WORKFLOW:
            yield from _workflow_files(ctx, replacement)
            continue
        if shipped.kind is kinds.HOOK:
            yield from _hook_marker(shipped, _root(ctx, replacement.path(str(shipped.kind.marker))))
        yield from _missing_bases(replacement)
        for name in replacement.texts:
            file = ctx.team.tree.read(replacement.path(name))
            if file.text is not None:
                yield from _variables(shipped, name, file.path, file.opening)
                yield from _recall_text(name, file.path, file.text) if shipped.kind is kinds.RULE else ()


def _root(ctx: RuleContext, path: str) -> Node:
    document = ctx.team.documents.opened.get(path)
    return document.root if document else MISSING


def _refusal(shipped: Shipped) -> str:
    return f"so teamai keeps its own {quote(shipped.name)}"


def _params(shipped: Shipped, root: Node) -> Iterator[Finding]:
    if not shipped.has_params and shipped.kind is not kinds.WORKFLOW:
        if root.type not in ("missing", "null") and root.data != {}:
            message = f"there is no parameter to set here, {_refusal(shipped)}"
            yield INVALID_REPLACEMENT.at(root.key_span, message, "Remove the file.")
    elif shipped.stem == "friction-reminder":
        for earlier, later in pairwise(tier["min"] for tier in root["tool_error_tiers"].items):
            if earlier.number is not None and later.number is not None and later.number >= earlier.number:
                message = f"each tier's `min` must be below the one before it, {_refusal(shipped)}"
                yield INVALID_REPLACEMENT.at(later.span, message, "List the tiers from the highest `min` down.")
                return
    elif shipped.stem == "finished-sessions" and (idle := milliseconds(root["idle"].text)):
        least, most = (milliseconds(bound) or 0 for bound in _IDLE)
        if not least <= idle <= most:
            message = f"`idle` must be from {quote(_IDLE[0])} to {quote(_IDLE[1])}, {_refusal(shipped)}"
            yield INVALID_REPLACEMENT.at(root["idle"].span, message, "Choose a time in that range.")


def _hook_marker(shipped: Shipped, root: Node) -> Iterator[Finding]:
    if root.type not in ("missing", "null", "mapping"):
        yield INVALID_REPLACEMENT.at(root.span, f"the file is not a mapping, {_refusal(shipped)}", "Remove the file.")
    for key, value in root.entries.items():
        if key == "description":
            continue
        help = "Remove it. To run something of your own, give the folder another name."
        if key == "with":
            help = f"Move its keys to `{PARAMS_FILE}`, beside this file." if shipped.has_params else "Remove it."
        message = f"a replacement of one of teamai's hooks cannot set {quote(key)}, {_refusal(shipped)}"
        yield INVALID_REPLACEMENT.at(value.key_span, message, help)


def _missing_bases(replacement: Replacement) -> Iterator[Finding]:
    for base, name in {without_language(name): name for name in replacement.texts}.items():
        if base not in replacement.files:
            message = f"this file replaces every language of {quote(base)}, which the folder then lacks"
            help = f"Add {quote(base)} beside it, for the other languages."
            yield INVALID_REPLACEMENT.at(
                Span(replacement.path(name)), f"{message}, {_refusal(replacement.shipped)}", help
            )


def _variables(shipped: Shipped, name: str, path: str, text: str) -> Iterator[Finding]:
    offered = shipped.texts[without_language(name)]
    for braces in re.finditer(r"\{\{([^{}]*+)\}\}", text):
        if (variable := braces[1].strip()) in offered:
            continue
        span, message = Span(path, *braces.span()), f"{quote(name)} has no variable {quote(variable)}"
        advice = f"Use only {listed(offered, 'or')}." if offered else "Remove the braces. This text has no variables."
        if shipped.kind is kinds.RULE:
            yield INVALID_REPLACEMENT.at(span, f"{message}, which some releases refuse", advice, level="warn")
        else:
            yield INVALID_REPLACEMENT.at(span, f"{message}, {_refusal(shipped)}", suggestion(variable, offered, advice))


def _recall_text(name: str, path: str, text: str) -> Iterator[Finding]:
    if missing := [phrase for phrase in _PHRASES.get(without_language(name), ()) if phrase not in text]:
        message = f"the text lacks {listed(missing)}, so teamai keeps its own recall rule"
        help = "Start from teamai's own file, and keep each phrase as it is."
        if any(phrase in " ".join(text.split()) for phrase in missing):
            help = "A line break or an unusual space splits the phrase. Write it on one line, with plain spaces."
        yield INVALID_REPLACEMENT.at(Span(path), message, help)
    if (at := text.find(_FOLDER_VARIABLE)) >= 0:
        message = f"{quote(_FOLDER_VARIABLE)} stands for nothing here, so teamai keeps its own recall rule"
        help = "Put what it points at into this text."
        yield INVALID_REPLACEMENT.at(Span(path, at, at + len(_FOLDER_VARIABLE)), message, help)


def _workflow_files(ctx: RuleContext, replacement: Replacement) -> Iterator[Finding]:
    """With a marker of its own, the folder is checked as any workflow is."""
    if replacement.has_marker:
        return
    folder = replacement.shipped.folder
    for fault in folder_faults(ctx.team.tree, folder, folder, "workflow"):
        document = ctx.team.documents.opened.get(fault.span.path)
        if document is None or document.is_valid:
            yield INVALID_REPLACEMENT.at(fault.span, fault.message, fault.help, check="workflows")
    if replacement.texts:
        ctx.could_not_check(f"whether the prompts in {folder} fit teamai's own steps, which depend on the release")
