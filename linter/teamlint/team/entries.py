"""Resources that are entries of a list file: env, secrets, hooks, MCP servers and model profiles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Fault, Note, Span
from teamlint.kinds import Kind
from teamlint.releases import Quirk
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import load_schema
from teamlint.team.documents import Document, Documents, withhold_values
from teamlint.team.items import Item
from teamlint.team.layout import files_named, survey
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.team.replacements import SHIPPED_HOOKS
from teamlint.wording import quote


class ListFile(NamedTuple):
    """The inside of a kind's list file."""

    role: str  # the name of its schema
    list_key: str
    name_key: str
    folder_variable: str | None = None  # how an entry in folder form names its own folder
    removed_keys: tuple[str, ...] = ()  # those that older releases filtered by


LIST_FILES = {
    kinds.VARIABLE: ListFile("env", "variables", "key", removed_keys=("roles", "projects")),
    kinds.SECRET: ListFile("secrets", "secrets", "key"),
    kinds.HOOK: ListFile("hooks", "hooks", "id", "${TEAMAI_HOOK_DIR}", ("projects",)),
    kinds.SERVER: ListFile("mcp", "servers", "name", "${TEAMAI_MCP_DIR}", ("projects",)),
    kinds.PROFILE: ListFile("models", "profiles", "id"),
}


class Entries:
    """Everything of one kind."""

    def __init__(self, documents: Documents, kind: Kind) -> None:
        self._kind = kind
        self._quirks = documents.release.quirks
        self._file = file = LIST_FILES[kind]
        self.files: dict[str | None, Document] = {}  # the list files, by namespace
        self.written: list[Item] = []  # with those that teamai drops
        self.items: list[Item] = []
        self.skipped_folders: list[str] = []
        for found in files_named(documents.tree, kind.folder, str(kind.list_file), kind.marker):
            self._load_list(documents.yaml(found.path, file.role), found.namespace)
        for found in survey(documents.tree, kind.folder, kind.marker) if kind.marker else ():
            if found.marker and kind is kinds.HOOK and found.name in SHIPPED_HOOKS and found.namespace is None:
                continue  # it replaces one of teamai's own
            if found.marker and found.name.startswith(BUILT_IN_PREFIX):
                self.skipped_folders.append(found.path)
            elif found.marker:
                document = documents.yaml(found.marker, f"{file.role}-folder")
                self._check_shape(document, [document.root])
                item = Item(kind, found.name, found.namespace, Span(found.marker), document.root, found.path)
                self._add([item], document)

    def _load_list(self, document: Document, namespace: str | None) -> None:
        self.files[namespace] = document
        entries = document.root[self._file.list_key].items
        self._check_shape(document, entries)
        if Quirk.UNKNOWN_KEYS_IGNORED in self._quirks:
            unread = (*self._file.removed_keys, *["roles"] * (Quirk.NO_ENTRY_ROLES in self._quirks))
            spans = {node.span for entry in entries for key in unread for node in (entry[key], *entry[key].items)}
            document.faults = [
                each for each in document.faults if each.kind != "unknown-key" and each.span not in spans
            ]
        if self._kind is kinds.SERVER and document.root.type == "null" and document.text.strip():
            message = "teamai refuses an `mcp.yaml` that holds only comments"
            document.reject(Span(document.path), message, "Add `servers: []`, or remove the file.")
        for entry in entries:
            document.faults += _repeated_models(entry) if self._kind is kinds.PROFILE else self._folder_uses(entry)
        names = [(entry, entry[self._file.name_key]) for entry in entries]
        items = [Item(self._kind, name.text, namespace, name.span, e) for e, name in names if name.string is not None]
        self._add(items, document)

    def _check_shape(self, document: Document, entries: list[Node]) -> None:
        document.check_shape()
        if not document.faults or self._kind is kinds.HOOK:
            return
        values = [document.root, document.root[self._file.list_key]]
        values += [value for entry in entries for value in _private_values(entry)]
        faults = _withhold_cut_values(withhold_values(document.faults, values), entries)
        if self._kind is kinds.SECRET:
            values_at = {entry["value"].key_span for entry in entries if "value" in entry}
            help = "Remove it, and revoke the value if it was pushed. Members set their own with `teamai env set`."
            faults = [fault._replace(help=help) if fault.span in values_at else fault for fault in faults]
        document.faults = faults

    def _folder_uses(self, entry: Node) -> Iterator[Fault]:
        variable = None if Quirk.NO_FOLDER_FORMS in self._quirks else self._file.folder_variable
        for text in command_texts(entry):
            if variable and variable in text.text:
                message = f"{quote(variable)} exists only in folder form, so teamai refuses this file"
                marker = f"{self._kind.folder}/{entry[self._file.name_key].text}/{self._kind.marker}"
                yield Fault("invalid", text.span, message, f"Move the entry to {quote(marker)}, beside its files.")

    def _add(self, items: list[Item], document: Document) -> None:
        self.written += items
        if items:
            is_broken = any(fault.level == "fail" and fault.kind != "unknown-key" for fault in document.faults)
            keys = self._usable_keys(in_folder=bool(items[0].folder))
            self.items += [item for item in items if item.name and (is_broken or not self._is_dropped(item, keys))]

    def _is_dropped(self, item: Item, usable_keys: set[str]) -> bool:
        if item.kind is kinds.PROFILE:  # an unknown key breaks its whole file instead
            return False
        is_refused = item.kind is kinds.VARIABLE and (not is_shell_name(item.name) or is_reserved(item.name))
        if is_refused and Quirk.ANY_ENV_KEY not in self._quirks:
            return True
        return Quirk.UNKNOWN_KEYS_IGNORED not in self._quirks and not usable_keys.issuperset(item.node.entries)

    def _usable_keys(self, *, in_folder: bool) -> set[str]:
        if in_folder:
            return set(load_schema(f"{self._file.role}-folder")["properties"])
        entry = load_schema(self._file.role)["properties"][self._file.list_key]["items"]
        return set(entry["properties"]).difference(self._file.removed_keys)


def role_filter(item: Item) -> list[str] | None:
    """The roles that a hook or server is limited to by the deprecated `roles` key."""
    roles = item.node["roles"]
    if item.kind not in (kinds.HOOK, kinds.SERVER) or roles.type != "list":
        return None
    return [role.text for role in roles.strings]


def command_texts(entry: Node) -> list[Node]:
    """The texts of a hook or server in which variables and paths take effect."""
    tables = (*entry["headers"].entries.values(), *entry["env"].entries.values())
    return [node for node in (entry["command"], *entry["args"].items, entry["url"], *tables) if node.string]


def url_host(url: str) -> str:
    """As JavaScript's `URL` gives it. Empty if there is none."""
    from urllib.parse import urlsplit

    try:
        parts = urlsplit(url.strip())
        host, _ = parts.hostname or "", parts.port  # which raises unless it is a number
        return f"[{host}]" if ":" in host else host if host.isascii() else host.encode("idna").decode()
    except ValueError:
        return ""


def covers_host(pattern: str, host: str) -> bool:
    """Whether an entry of `allowedHosts` lets this host pass."""
    return f".{host}".endswith(pattern[1:]) if pattern.startswith("*.") else bool(host) and host == pattern


def _private_values(entry: Node) -> Iterator[Node]:
    yield entry
    for key in ("value", "api_key", "base_url", "args", "env", "headers"):
        yield from (entry[key], *entry[key].items, *entry[key].entries.values())
    if "=" in entry["key"].text:
        yield entry["key"]


def _repeated_models(profile: Node) -> Iterator[Fault]:
    seen: dict[str, Node] = {}
    for group in profile["model_groups"].items:
        for model in group["models"].strings:
            if first := seen.get(model.text):
                message = f"the profile lists the model {quote(model.text)} twice"
                help = "List it once, in a group that has all of its protocols."
                yield Fault("invalid", model.span, message, help, related=(Note(first.span, "first listed here"),))
            seen.setdefault(model.text, model)


_ALWAYS_SET = ("PATH", "USER", "LOGNAME", "SHELL", "LANG", "TMPDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
_ZSH_HOOKS = ("CHPWD", "PRECMD", "PREEXEC", "PERIODIC", "ZSHADDHISTORY", "ZSHEXIT", "ZSH_DIRECTORY_NAME")
_RESERVED = frozenset(
    (
        *("BASH_ENV", "ENV", "ZDOTDIR", "HOME", "PWD", "PROMPT_COMMAND", "BASH_VERSION", "BASH_VERSINFO"),
        *("ZSH_VERSION", "PIPESTATUS", "IFS", "SHELLOPTS", "BASHOPTS", "UID", "EUID", "PPID"),
        *(f"{hook}_FUNCTIONS" for hook in _ZSH_HOOKS),
        *(f"TEAMAI_{folder}_DIR" for folder in ("WORKFLOW", "HOOK", "RULE", "AGENT", "MCP")),
    )
)


def is_shell_name(key: str) -> bool:
    return key.isascii() and key.isidentifier()


def is_reserved(key: str) -> bool:
    name = key.upper()
    if name.startswith("TEAMAI_ENV_SH_"):
        return re.fullmatch("TEAMAI_ENV_SH_[0-9A-F]{64}", name) is not None
    return name in _RESERVED or name.startswith("__TEAMAI_")


def is_always_set(key: str) -> bool:
    """Whether a member's machine has this variable without the team's doing."""
    return key in _ALWAYS_SET or is_reserved(key)


def references(text: str) -> list[str]:
    """The names in each `${NAME}`, the one form that teamai expands."""
    return re.findall(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}", text) if "${" in text else []


def _withhold_cut_values(faults: list[Fault], entries: list[Node]) -> list[Fault]:
    """In `{ value: a,b }`, YAML takes the end of the value for a key, which a message would name."""
    cut_off = {
        node.key_span
        for entry in entries
        for node in entry.entries.values()
        if "value" in entry and node.start == node.end and node.start > entry["value"].end
    }
    message = "this is read as an unknown key, so teamai drops the whole entry"
    return [
        fault._replace(message=message) if fault.kind == "unknown-key" and fault.span in cut_off else fault
        for fault in faults
    ]
