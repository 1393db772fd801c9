"""Resources that are sound, and that teamai deletes, overwrites or never fetches."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.resolve.withheld import false_folders
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.team.items import Item
from teamlint.team.markdown import is_installed_flat
from teamlint.team.names import OVERWRITTEN
from teamlint.wording import quote

TOMBSTONED = Rule("tombstoned-resource", "fail", "structure", "A `.removed` list names a resource that the team has.")
BUILT_IN_NAME = Rule("built-in-name", "fail", "naming", "teamai overwrites a resource with one of its own.")
SUBMODULE_NOT_FETCHED = Rule("submodule-not-fetched", "fail", "structure", "Members get an empty submodule.")
NOT_A_FOLDER = Rule("not-a-folder", "fail", "structure", "A file stands where teamai opens a folder.")


@check(NOT_A_FOLDER)
def files_for_folders(ctx: RuleContext) -> Iterator[Finding]:
    for kind, path, _ in false_folders(ctx.resolver):
        effect = "no claudemd file arrives" if kind is kinds.CLAUDEMD else "the pull aborts"
        help = "Remove it, or make it a folder. Git on Windows may have turned a symbolic link into this file."
        yield NOT_A_FOLDER.at(Span(path), f"teamai opens this file as a folder, so {effect}", help)


@check(TOMBSTONED, BUILT_IN_NAME)
def lost_resources(ctx: RuleContext) -> Iterator[Finding]:
    for sweeping in ctx.team.tombstones.sweeping:
        message = "teamai takes this line for a path, and deletes that whole folder from every member's tools"
        yield TOMBSTONED.at(sweeping, message, "Remove it. Each line is the name of one skill.")
    for kind in (kinds.SKILL, kinds.RULE, kinds.AGENT):
        for item in ctx.team.items[kind]:
            if line := ctx.team.tombstones.of(item):
                yield TOMBSTONED.at(
                    line,
                    f"`.removed` names the {kind.noun} {quote(item.name)}, so each pull installs and then deletes it",
                    f"Remove this line to deliver it, or delete {quote(item.folder or item.path)}.",
                    contexts=ctx.labels(ctx.resolver.audience(item)),
                    related=[Note(item.span, f"the {kind.noun}")],
                    root_cause=repr(line),
                )
            elif (kind.id, item.name) in OVERWRITTEN and is_installed_flat(item) and not _is_copy(ctx, item):
                is_certain = OVERWRITTEN[kind.id, item.name]
                writer = "teamai installs" if is_certain else "teamai 0.25.0 may install"
                yield BUILT_IN_NAME.at(
                    Span(item.folder or item.path),
                    f"{writer} its own {kind.noun} {quote(item.name)} over this one",
                    "Rename it.",
                    level="fail" if is_certain else "warn",
                    contexts=ctx.labels(ctx.resolver.audience(item)),
                )


def _is_copy(ctx: RuleContext, item: Item) -> bool:
    """Whether it is teamai's own skill, which `teamai push --all` copies into the repo. Nothing is lost then."""
    document = ctx.team.document(item.path) if item.name == "teamai" else None
    return document is not None and "TeamAI" in document.root["description"].text


@check(SUBMODULE_NOT_FETCHED)
def submodules(ctx: RuleContext) -> Iterator[Finding]:
    tree, settings = ctx.team.tree, ctx.team.settings
    delivered = kinds.prefixes("instructions", "text")
    paths = [path for path, entry in tree.entries.items() if entry is Entry.SUBMODULE]
    paths = [path for path in paths if f"{path}/".startswith(delivered)]
    # In single-repo mode, the member's own checkout decides.
    if not paths or not settings or not settings.is_valid or settings.root["mode"].text == "self":
        return
    modules = tree.read_from_top(".gitmodules")
    declared = re.findall(r"""(?mi)^\s*path\s*=\s*"?(.*?)/?"?\s*$""", modules.opening if modules else "")
    for path in paths:
        if not any(f"/{each}".endswith(f"/{path}") for each in declared):
            message = "this folder is a git repository that `.gitmodules` does not list, so members get it empty"
            help = "Run `git rm --cached` on it. Then delete its `.git` and add the files, or add it as a submodule."
            yield SUBMODULE_NOT_FETCHED.at(Span(path), message, help)
        elif settings.root["submodules"].data is not True:
            message = "teamai fetches no submodule unless told to, so members get this folder empty"
            yield SUBMODULE_NOT_FETCHED.at(Span(path), message, "Set `submodules: true` in `teamai.yaml`.")
