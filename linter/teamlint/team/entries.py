"""Resources that are entries of a list file: env, secrets, hooks, MCP servers and model profiles."""

from collections.abc import Iterator
from typing import NamedTuple

from teamlint.findings import Span
from teamlint.team import kinds
from teamlint.team.documents import Documents
from teamlint.team.items import Item
from teamlint.team.kinds import Kind
from teamlint.team.layout import files_named, survey


class ListFile(NamedTuple):
    name: str
    list_key: str
    name_key: str
    marker: str | None = None  # the file that holds one entry in folder form


LIST_FILES = {
    kinds.VARIABLE: ListFile("env.yaml", "variables", "key"),
    kinds.SECRET: ListFile("secrets.yaml", "secrets", "key"),
    kinds.HOOK: ListFile("hooks.yaml", "hooks", "id", "HOOK.yaml"),
    kinds.SERVER: ListFile("mcp.yaml", "servers", "name", "MCP.yaml"),
    kinds.PROFILE: ListFile("models.yaml", "profiles", "id"),
}


def load_entries(documents: Documents, kind: Kind) -> Iterator[Item]:
    file = LIST_FILES[kind]
    role = file.name.removesuffix(".yaml")
    for found in files_named(documents.tree, kind.folder, file.name, file.marker):
        for entry in documents.yaml(found.path, role).root[file.list_key].items:
            if name := entry[file.name_key].string:
                yield Item(kind, name, found.namespace, entry[file.name_key].span, entry)
    for found in survey(documents.tree, kind.folder, file.marker):
        if found.marker:
            root = documents.yaml(found.marker, f"{role}-folder").root
            yield Item(kind, found.name, found.namespace, Span(found.marker), root, found.path)


def role_filter(item: Item) -> list[str] | None:
    """The roles that a hook or server is limited to by the deprecated `roles` key."""
    roles = item.node["roles"]
    if item.kind not in (kinds.HOOK, kinds.SERVER) or roles.type != "list":
        return None
    return [role.text for role in roles.strings]
