"""What members on an older release of teamai cannot use."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Fault, Finding, Span
from teamlint.releases import OLDEST, RELEASES, Quirk, Release, first_without, is_too_old, refuses_resource, release_of
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team.features import UNDATED_RESOURCES, dated_workflow_keys, undated_features
from teamlint.team.manifests import PROJECTS_FILE
from teamlint.team.settings import null_rule_paths
from teamlint.wording import joined, quote

NEEDS_NEWER_TEAMAI = Rule(
    "needs-newer-teamai", "fail", "structure workflows", "Members on an older teamai cannot use a key."
)

_COMMON_TOOLS = ("claude", "codex", "cursor", "codebuddy")


@check(NEEDS_NEWER_TEAMAI)
def workflow_keys(ctx: RuleContext) -> Iterator[Finding]:
    oldest = ctx.settings.oldest_teamai
    for workflow in ctx.team.workflows:
        for key, node, quirk in dated_workflow_keys(workflow):
            if oldest is None or quirk in release_of(oldest).quirks:
                since = first_without(quirk)
                who = release_of(oldest).name if oldest else f"before {since.name}"
                setting = "Set `--oldest-teamai` to the oldest release that members run."
                yield NEEDS_NEWER_TEAMAI.at(
                    node.key_span,
                    f"teamai {who} cannot run a workflow that has {quote(key)}",
                    _upgrade(since) if oldest else setting,
                    level="fail" if oldest else "info",
                    contexts=ctx.labels(ctx.resolver.audience(workflow)),
                    check="workflows",
                )


def refused_keys(ctx: RuleContext, release: Release) -> Iterator[tuple[str, Node]]:
    """The keys under `resources` for which this release discards a manifest."""
    for holder in ctx.team.manifests.holders:
        yield from (each for each in holder.node["resources"].entries.items() if refuses_resource(release, each[0]))


@check(NEEDS_NEWER_TEAMAI)
def manifest_keys(ctx: RuleContext) -> Iterator[Finding]:
    oldest = release_of(ctx.settings.oldest_teamai)
    for key, node in refused_keys(ctx, oldest):
        since = next(release for release in RELEASES if not refuses_resource(release, key))
        message = f"teamai {oldest.name} discards the whole manifest because of {quote(key)}"
        help, fix = _upgrade(since), None
        if unknown := _unknown_key(ctx, node):
            message, help = f"{message}, which is not a key of `resources`", unknown.help
            fix = unknown.fix and unknown.fix._replace(safe=False)
        elif key in UNDATED_RESOURCES:
            help = (
                f"Remove it, or have every member upgrade to the latest release. {since.name} "
                f"accepts the manifest, but the first release that acts on {quote(key)} is unknown."
            )
        yield NEEDS_NEWER_TEAMAI.at(node.key_span, f"{message}, {_effect(ctx, node.path)}", help, fix=fix)


def _effect(ctx: RuleContext, manifest: str) -> str:
    if manifest == PROJECTS_FILE:
        return "so only hooks and MCP servers arrive"
    return "so roles give nothing" if ctx.team.manifests.projects else "so everyone gets every role's content"


def _unknown_key(ctx: RuleContext, node: Node) -> Fault | None:
    """The warning about an unknown key, which the failure replaces."""
    faults = ctx.team.documents[node.path].faults
    return next((each for each in faults if each.kind == "unknown-key" and each.span == node.key_span), None)


@check(NEEDS_NEWER_TEAMAI)
def other_content(ctx: RuleContext) -> Iterator[Finding]:
    if (version := ctx.settings.oldest_teamai) is None:
        return
    team, oldest = ctx.team, release_of(version)
    if is_too_old(version):
        ctx.could_not_check(f"what teamai {oldest.name} does otherwise than {OLDEST.name}, the oldest that is known")
    if undated := list(dict.fromkeys(undated_features(team, oldest))):
        ctx.could_not_check(f"whether teamai {oldest.name} knows {joined(undated)}, whose age is unknown")
    for kind, items in team.items.items():
        if items and kind.id in oldest.unread_kinds and kind is not kinds.PROMPT:  # those go with their workflows
            message = f"teamai {oldest.name} reads no {kind.noun}, so members on it get none"
            yield NEEDS_NEWER_TEAMAI.at(items[0].span, message, "Have those who need it upgrade.", level="info")
    if Quirk.NO_AGENTSMD in oldest.quirks and team.tree.children("agentsmd"):
        message = f"teamai {oldest.name} does not read this folder, so members on it get none of its instructions"
        yield NEEDS_NEWER_TEAMAI.at(Span("agentsmd"), message, "Name it `claudemd`, or have every member upgrade.")
    if Quirk.TOOL_PATHS_REPLACE_ALL not in oldest.quirks or not team.settings:
        return
    for rules in null_rule_paths(team.settings.root):
        message = f"teamai {oldest.name} refuses the whole file because `rules` is null"
        yield NEEDS_NEWER_TEAMAI.at(rules.span, message, "Give it a path, or have every member upgrade.")
    overrides = team.settings.root["toolPaths"]
    left_out = [id for id in ctx.settings.tools or _COMMON_TOOLS if id not in overrides]
    if overrides.type == "mapping" and left_out:
        yield NEEDS_NEWER_TEAMAI.at(
            overrides.key_span,
            f"on teamai {oldest.name}, `toolPaths` replaces the defaults of every tool, "
            f"so nothing reaches {joined(map(quote, left_out), 'or', 3)}",
            "List the paths of each tool that members use.",
            level="warn" if overrides.entries else "fail",
        )


def _upgrade(since: Release) -> str:
    return f"Remove it, or have every member upgrade to {since.name} or later."
