"""What workflow runs use besides workflows: drivers, and the runtimes and sandbox profiles that they name."""

import posixpath
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Cause
from teamlint.source.store import Entry
from teamlint.source.tree import Tree
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document, Documents
from teamlint.team.items import Item
from teamlint.team.markdown import find_items
from teamlint.wording import correction, quote

_RESERVED_DRIVERS = ("local", "none", "skill", "fleet", "host")
_NOT_IN_A_PROFILE = {
    **dict.fromkeys(("max_parallel", "credentials"), "Move it to the `options` of the driver's runtime."),
    "profile": "Remove it. teamai sets it.",
}


def load_drivers(documents: Documents) -> Iterator[Item]:
    for item in find_items(documents.tree, kinds.DRIVER):
        document = documents.yaml(item.path, "driver")
        document.check_shape()
        item.node, name = document.root, document.root["name"]
        if item.name in _RESERVED_DRIVERS:
            message = f"the name {quote(item.name)} is reserved, so no run can start with this driver"
            document.reject(name.span if name else item.span, message, "Rename it.")
        elif name.string and name.text != item.name:
            message = f"the driver is named {quote(name.text)}, but its path says {quote(item.name)}"
            help = f"Write {quote(f'name: {item.name}')}, or rename it on disk."
            document.reject(name.span, message, correction(help, name.text, item.name, safe=True))
        for runtime in document.root["runtimes"].items:
            _check_runtime(document, runtime)
        yield item


def _check_runtime(document: Document, runtime: Node) -> None:
    use, through, sandbox = runtime["use"], runtime["through"], runtime["sandbox"]
    if use.text in ("skill", "host"):
        document.reject(use.span, f"a driver cannot use {quote(use.text)} as a runtime", "Write `use: tools`.")
    elif through.string and through.text == use.text:
        document.reject(through.span, "a runtime cannot run through itself", "Remove `through`.")
    elif through.string and "fleet" in (use.text, through.text):
        document.reject(through.span, "`fleet` does not combine with `through`", "Remove `through`.")
    if sandbox and "sandbox" not in (use.text, through.text):
        message = "`sandbox` needs `use` or `through` to be `sandbox`"
        document.reject(sandbox.key_span, message, "Set one of them, or remove `sandbox`.")


def load_runtimes(documents: Documents) -> Iterator[Item]:
    for item in find_items(documents.tree, kinds.RUNTIME):
        document = documents.yaml(item.path, "runtime")
        document.check_shape()
        item.node = document.root
        if document.is_valid and (fault := _why_no_program(documents.tree, item)):
            document.reject(item.node["entry"].span, *fault)
        yield item


def _why_no_program(tree: Tree, runtime: Item) -> Cause | None:
    entry = runtime.node["entry"]
    if runtime.folder is None and list(entry.entries) != ["command"]:
        help = f"Write `entry: {{ command: NAME }}`, or keep the code in a folder with `{kinds.RUNTIME.marker}`."
        return Cause("a team's runtime in a single file can name only a command on the PATH", help)
    if runtime.folder is None:
        return None
    if entry.type != "string":
        return Cause("a runtime's folder must hold its program", "Write its path, as in `entry: ./runtime`.")
    path = posixpath.normpath(posixpath.join(runtime.folder, entry.text))
    if not path.startswith(f"{runtime.folder}/") or tree.entry(path) in (None, Entry.FOLDER):
        return Cause(f"the runtime's folder has no file {quote(entry.text)}", "Add it there, or correct the path.")
    return None


def load_sandboxes(documents: Documents) -> Iterator[Item]:
    for item in find_items(documents.tree, kinds.SANDBOX):
        document = documents.yaml(item.path, "sandbox")
        document.check_shape()
        item.node = document.root
        for key, help in _NOT_IN_A_PROFILE.items():
            if key in item.node:
                document.reject(item.node[key].key_span, f"a sandbox profile cannot set {quote(key)}", help)
        yield item
