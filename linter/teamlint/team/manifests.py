"""Roles, projects and members: who is given which namespaces."""

from typing import Literal, NamedTuple

from teamlint.findings import NESTING, Fault, Note
from teamlint.releases import Quirk, refuses_resource
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import load_schema
from teamlint.team.documents import Document, Documents
from teamlint.team.names import fold, how_alike, why_unsafe
from teamlint.wording import quote

ROLES_FILE = "manifest/roles.yaml"
PROJECTS_FILE = "manifest/projects.yaml"
MEMBERS_FILE = "manifest/members.yaml"

_RESERVED_DOCS = "team-codebase"


class RoleOrProject(NamedTuple):
    """A role or a project."""

    type: Literal["role", "project"]
    id: str
    node: Node
    namespaces: dict[str, list[Node]]  # by key under `resources`

    @property
    def label(self) -> str:
        return f"{self.type} {self.id}"


class Manifests:
    def __init__(self, documents: Documents) -> None:
        quirks = documents.release.quirks
        self.roles_file = _open(documents, ROLES_FILE, "roles")
        self.projects_file = _open(documents, PROJECTS_FILE, "projects")
        self.members_file = None if Quirk.NO_ASSIGNED_ROLES in quirks else _open(documents, MEMBERS_FILE, "members")
        spares_entries = Quirk.INVALID_PROJECTS_SPARE_ENTRIES in quirks
        if spares_entries and self.projects_file and not documents.tree.read(PROJECTS_FILE).size:
            self.projects_file = None
        self.roles = _holders(self.roles_file, "role")
        self.projects = _holders(self.projects_file, "project")
        _check_namespaces(self.roles + self.projects, documents)
        _check_resource_keys(self.roles + self.projects, documents)
        if self.members_file:
            _check_user_names(self.members_file)
        # An invalid file that the release gets past. Members keep its ids, which then select nothing.
        self.ignored_roles = _if_invalid(self.roles_file) if Quirk.INVALID_ROLES_IGNORED in quirks else None
        self.ignored_projects = _if_invalid(self.projects_file) if spares_entries else None
        if self.ignored_roles:
            self.roles = [role._replace(namespaces={}) for role in self.roles]
        self.holders = self.roles + self.projects

    @property
    def exist(self) -> bool:
        return bool(self.roles_file or self.projects_file)

    @property
    def invalid(self) -> list[Document]:
        return list(filter(None, map(_if_invalid, (self.roles_file, self.projects_file))))

    @property
    def broken(self) -> list[Document]:
        """While there is any, pull stops for everyone, and who would receive what is unknown."""
        return [file for file in self.invalid if file not in (self.ignored_roles, self.ignored_projects)]

    @property
    def assignments(self) -> list[Node]:
        """Each list of role ids in `members.yaml`."""
        if not self.members_file:
            return []
        root = self.members_file.root
        return [root["default"], *root["members"].entries.values()]

    @property
    def may_assign_no_role(self) -> bool:
        if not self.members_file:
            return False
        declared = {role.id for role in self.roles}
        return not self.members_file.is_valid or any(
            declared.isdisjoint(role.text for role in roles.strings) for roles in self.assignments
        )


def _if_invalid(document: Document | None) -> Document | None:
    return document if document and not document.is_valid else None


def _open(documents: Documents, path: str, role: str) -> Document | None:
    if path not in documents.tree.entries:
        return None
    document = documents.yaml(path, role)
    document.check_shape()
    return document


def _holders(document: Document | None, type: Literal["role", "project"]) -> list[RoleOrProject]:
    if document is None:
        return []
    list_key = f"{type}s"
    keys = set(load_schema(list_key)["properties"][list_key]["items"]["properties"]["resources"]["properties"])
    if type == "role":
        keys.remove("learnings")  # takes any strings, and has no effect
    holders: dict[str, RoleOrProject] = {}
    for node in document.root[list_key].items:
        if not (id := node["id"].string):
            continue
        if first := holders.get(id):
            related = (Note(first.node["id"].span, "first declared here"),)
            message = f"the {type} {quote(id)} is declared twice"
            help = "Merge the two, or rename one."
            document.faults.append(Fault("invalid", node["id"].span, message, help, related=related))
            continue
        lists = {key: names.strings for key, names in node["resources"].entries.items() if key in keys}
        holders[id] = RoleOrProject(type, id, node, lists)
    return list(holders.values())


def _check_namespaces(holders: list[RoleOrProject], documents: Documents) -> None:
    """A bad name is one fault, however many roles, projects and keys repeat it."""
    spellings: dict[tuple[str, str], Node] = {}
    faults: dict[str, list[Fault]] = {}
    for holder in holders:
        for key, names in holder.namespaces.items():
            for name in names:
                first = spellings.setdefault((key, fold(name.text)), name)
                is_free = name.text and Quirk.ANY_NAMESPACE_NAME in documents.release.quirks
                if not is_free and (fault := _namespace_fault(key, name, first)):
                    faults.setdefault(fault.message, []).append(fault)
    for fault, *repeats in faults.values():
        spans = dict.fromkeys(repeat.span for repeat in repeats if repeat.span != fault.span)
        related = (*fault.related, *(Note(span, "also listed here") for span in spans))
        documents[fault.span.path].faults.append(fault._replace(related=related))


def _check_resource_keys(holders: list[RoleOrProject], documents: Documents) -> None:
    for holder in holders:
        for key, node in holder.node["resources"].entries.items():
            if refuses_resource(documents.release, key):
                message = f"teamai {documents.release.name} discards the whole manifest because of {quote(key)}"
                documents[node.path].reject(node.key_span, message, "Remove it.")


def _namespace_fault(key: str, name: Node, first: Node) -> Fault | None:
    reason = why_unsafe(name.text)
    if key == "docs" and fold(name.text) == _RESERVED_DOCS:
        reason = "is reserved under `docs`"
    if reason:
        message = f"{quote(name.text)} cannot be a namespace: it {reason}"
        help = "List the plain name of one folder. Until then, pull stops for every member."
        return Fault("invalid", name.span, message, help, root_cause=NESTING * ("/" in name.text.strip("/")))
    if name.text != first.text:
        message = f"the namespaces {quote(name.text)} and {quote(first.text)} {how_alike(name.text, first.text)}"
        help = f"Spell it {quote(first.text)} everywhere. Until then, pull stops for every member."
        return Fault("invalid", name.span, message, help, related=(Note(first.span, "the other spelling"),))
    return None


def _check_user_names(document: Document) -> None:
    seen: dict[str, str] = {}
    for name, roles in document.root["members"].entries.items():
        if (first := seen.setdefault(fold(name), name)) != name:
            message = f"the users {quote(name)} and {quote(first)} {how_alike(name, first)}, so nobody gets a role"
            document.reject(roles.key_span, message, "Keep one of the two.")
