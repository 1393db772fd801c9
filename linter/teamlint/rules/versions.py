"""What members on an older release of teamai cannot use."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Fault, Finding
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.rules.settings import Version
from teamlint.syntax.nodes import Node
from teamlint.team import releases
from teamlint.team.releases import version_text
from teamlint.wording import joined, listed, quote

NEEDS_NEWER_TEAMAI = Rule(
    "needs-newer-teamai", "fail", "structure workflows", "Members on an older teamai cannot use a key."
)

_ABSENT_BEFORE_NAMESPACES = (kinds.WORKFLOW, kinds.SCORER, kinds.ALIAS, kinds.SECRET, kinds.PROFILE)


@check(NEEDS_NEWER_TEAMAI)
def workflow_keys(ctx: RuleContext) -> Iterator[Finding]:
    oldest = ctx.settings.oldest_teamai
    for workflow in ctx.team.workflows:
        for key, node, since in releases.dated_workflow_keys(workflow):
            if oldest is None or oldest < since:
                who = version_text(oldest) if oldest else f"before {version_text(since)}"
                setting = "Set `--oldest-teamai` to the oldest release that members run."
                yield NEEDS_NEWER_TEAMAI.at(
                    node.key_span,
                    f"teamai {who} cannot run a workflow that has {quote(key)}",
                    _upgrade(since) if oldest else setting,
                    level="fail" if oldest else "info",
                    contexts=ctx.labels(ctx.resolver.audience(workflow)),
                    check="workflows",
                )


@check(NEEDS_NEWER_TEAMAI)
def manifest_keys(ctx: RuleContext) -> Iterator[Finding]:
    if (oldest := ctx.settings.oldest_teamai) is None:
        _note_refused_keys(ctx)
        return
    for holder in ctx.team.manifests.holders:
        for key, node in holder.node["resources"].entries.items():
            if (since := releases.first_to_tolerate(key)) and oldest < since:
                message = f"teamai {version_text(oldest)} discards the whole manifest because of {quote(key)}"
                help, fix = _upgrade(since), None
                if unknown := _unknown_key(ctx, node):
                    message, help = f"{message}, which is not a key of `resources`", unknown.help
                    fix = unknown.fix and unknown.fix._replace(safe=False)
                elif releases.is_undated(key):
                    help = (
                        f"Remove it, or have every member upgrade to the latest release. {version_text(since)} "
                        f"accepts the manifest, but the first release that acts on {quote(key)} is unknown."
                    )
                yield NEEDS_NEWER_TEAMAI.at(node.key_span, message, help, fix=fix)


def _note_refused_keys(ctx: RuleContext) -> None:
    """Members may well run the last release that has been run, and it discards a manifest with a later key."""
    release = max(releases.QUIRKS)
    keys = dict.fromkeys(key for holder in ctx.team.manifests.holders for key in holder.node["resources"].entries)
    if refused := [f"resources.{key}" for key in keys if release < (releases.first_to_tolerate(key) or release)]:
        ctx.could_not_check(
            f"whether members run teamai {version_text(release)}, which refuses a manifest with "
            f"{listed(refused, 'or', 3)}: set `oldest-teamai`"
        )


def _unknown_key(ctx: RuleContext, node: Node) -> Fault | None:
    """The warning about an unknown key, which the failure replaces."""
    faults = ctx.team.documents[node.path].faults
    return next((each for each in faults if each.kind == "unknown-key" and each.span == node.key_span), None)


@check(NEEDS_NEWER_TEAMAI)
def other_content(ctx: RuleContext) -> Iterator[Finding]:
    if (oldest := ctx.settings.oldest_teamai) is None:
        return
    team, name = ctx.team, version_text(oldest)
    is_early = oldest < releases.ENTRY_NAMESPACES
    if undated := list(dict.fromkeys(releases.undated_features(team, oldest))):
        ctx.could_not_check(f"whether teamai {name} knows {joined(undated)}, whose age is unknown")
    if not is_early:
        return
    for kind in _ABSENT_BEFORE_NAMESPACES:
        if items := team.items[kind]:
            message = f"teamai {name} reads no {kind.noun}, so members on it get none"
            yield NEEDS_NEWER_TEAMAI.at(items[0].span, message, "Have those who need it upgrade.", level="info")
    if team.settings and (overrides := team.settings.root["toolPaths"]).type == "mapping":
        for paths in overrides.entries.values():
            if (rules := paths["userScope"]["rules"]).type == "null":
                message = f"teamai {name} refuses the whole file because `rules` is null"
                yield NEEDS_NEWER_TEAMAI.at(rules.span, message, "Give it a path, or have every member upgrade.")
        tools = ctx.settings.tools
        if left_out := [id for id in tools or releases.EARLY_TOOLS if id not in overrides]:
            yield NEEDS_NEWER_TEAMAI.at(
                overrides.key_span,
                f"on teamai {name}, `toolPaths` replaces the defaults of every tool, "
                f"so nothing reaches {joined(map(quote, left_out), 'or', 3)}",
                "List the paths of each tool that members use.",
                level="warn",
            )


def _upgrade(since: Version) -> str:
    return f"Remove it, or have every member upgrade to {version_text(since)} or later."
