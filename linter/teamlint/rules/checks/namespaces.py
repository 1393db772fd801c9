"""Folders that no manifest lists, and names in the manifests that have no folder."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note, Span
from teamlint.rules.lint import Lint
from teamlint.rules.listings import Listings, folders_of, split_names
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.kinds import Kind, Unfiltered
from teamlint.team.names import BUILT_IN_PREFIX, fold, why_unsafe
from teamlint.wording import joined, near_miss, quote

UNLISTED_NAMESPACE = Rule("unlisted-namespace", "fail", "structure", "No role or project lists a folder of resources.")
NAMESPACE_CASE = Rule("namespace-case-mismatch", "warn", "structure", "A folder is listed in another case.")
MISSING_NAMESPACE = Rule("namespace-without-folder", "warn", "structure", "A listed namespace has no folder.")


@check(UNLISTED_NAMESPACE, NAMESPACE_CASE)
def undelivered_folders(lint: Lint) -> Iterator[Finding]:
    if not lint.resolver.contexts.known:
        return
    listings = Listings(lint)
    for path, (kind, name) in _namespace_folders(lint).items():
        if lint.resolver.listers(kind, name):
            continue
        spelling = next((node for node in listings.names(kind.key) if fold(node.text) == fold(name)), None)
        if spelling and spelling.text != name:
            yield NAMESPACE_CASE.at(
                Span(path),
                f"the manifest lists {quote(spelling.text)}, not {quote(name)}, so no role or project gets this folder",
                f"Rename the folder to {quote(spelling.text)}, or spell it {quote(name)} in the manifests.",
                contexts=listings.labels(kind.key, spelling.text),
                related=[Note(spelling.span, "listed here")],
            )
        elif kind is kinds.LEARNING and _a_role_lists_learnings(lint, name):
            lint.could_not_check(f"who gets {path}: only some releases of teamai read `learnings` under a role")
        elif lint.team.manifests.holders or kind.unfiltered is Unfiltered.ROOT_ONLY:
            yield _unlisted(lint, listings, kind, name)


def _namespace_folders(lint: Lint) -> dict[str, tuple[Kind, str]]:
    """The folders that hold resources, and that are delivered only if listed."""
    return {
        f"{kind.folder}/{item.namespace}": (kind, item.namespace)
        for kind, items in lint.team.items.items()
        if not kind.shares_unlisted and kind is not kinds.PROMPT
        for item in items
        if item.namespace
        and not why_unsafe(item.namespace)
        and (kind is not kinds.LEARNING or (item.path.endswith(".md") and not item.namespace.startswith((".", "_"))))
        and (kind is not kinds.RULE or item.namespace != f"{BUILT_IN_PREFIX}recall")
    }


def _a_role_lists_learnings(lint: Lint, name: str) -> bool:
    roles = lint.team.manifests.roles
    return any(node.text == name for role in roles for node in role.node["resources"]["learnings"].strings)


def _unlisted(lint: Lint, listings: Listings, kind: Kind, name: str) -> Finding:
    span, key = Span(f"{kind.folder}/{name}"), quote(f"resources.{kind.key}")
    move = "" if kind.filters_root else f", or move its content up to {quote(kind.folder + '/')} for everyone"
    if not lint.team.manifests.exist:
        message = f"the team has no manifests, so teamai reads only the top of {quote(kind.folder + '/')}, not this"
        holder = "project" if kind is kinds.LEARNING else "role or project"
        return UNLISTED_NAMESPACE.at(
            span, message, f"Declare a {holder} that lists it under {key}{move}.", level="warn"
        )
    message = f"no role or project lists {quote(name)} under {key}, so none of them gets this folder"
    idle = {node.text: node for node in listings.without_folder(kind.key)}
    run_together = (text for text in idle if name in split_names(text))
    if meant := next(run_together, None) or near_miss(name, idle):
        help = f"The manifest lists {quote(meant)}, which has no folder. Correct that, or rename this folder."
        return UNLISTED_NAMESPACE.at(span, message, help, related=[Note(idle[meant].span, "listed here")])
    return UNLISTED_NAMESPACE.at(span, message, f"List it there{move}.")


@check(MISSING_NAMESPACE)
def missing_folders(lint: Lint) -> Iterator[Finding]:
    if not lint.resolver.contexts.known:
        return
    listings = Listings(lint)
    # A folder in another case is either reported as such, or found all the same.
    settled = {(kind.key, fold(name)) for kind, name in _namespace_folders(lint).values()}
    folding = (kind.key for kind in lint.team.items if kind.folds_namespaces)
    settled |= {(key, fold(name)) for key in folding for name in listings.folders(key)}
    for key in listings.keys:
        for node in listings.without_folder(key):
            name, contexts = node.text, listings.labels(key, node.text)
            if (key, fold(name)) in settled:
                continue
            places = joined((quote(f"{folder}/{name}/") for folder in folders_of(key)), "or")
            if len(parts := split_names(name)) > 1 and not _is_one_name(lint, listings, key, name):
                message = f"{quote(name)} is read as one namespace, and there is no folder {places}"
                help = f"For several, write {quote('[' + ', '.join(parts) + ']')}, with plain commas and no quotes."
                yield MISSING_NAMESPACE.at(node.span, message, help, contexts=contexts)
            elif meant := listings.likely_folder(key, name):
                message = f"there is no folder {places}, so this delivers nothing"
                yield MISSING_NAMESPACE.at(node.span, message, f"Did you mean {quote(meant)}?", contexts=contexts)
            else:
                help = "That is fine for a namespace that is yet to be filled."
                yield MISSING_NAMESPACE.at(
                    node.span, f"there is no folder {places}", help, level="info", contexts=contexts
                )


def _is_one_name(lint: Lint, listings: Listings, key: str, name: str) -> bool:
    """Whether a folder shows that the spaces belong to the name."""
    if any(name in listings.folders(kind.key) for kind in lint.team.items):
        return True
    return len(split_names(listings.likely_folder(key, name) or "")) > 1
