"""What workflow runs use besides workflows: drivers, and the suites under `benchmarks/`."""

from collections.abc import Iterator

from teamlint import kinds
from teamlint.source.store import Entry
from teamlint.syntax.nodes import Node
from teamlint.team.documents import Document, Documents
from teamlint.team.items import Item
from teamlint.team.markdown import find_items
from teamlint.wording import quote

_RESERVED_DRIVERS = ("local", "none", "skill", "fleet", "host")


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
            document.reject(name.span, message, f"Write {quote(f'name: {item.name}')}, or rename it on disk.")
        for runtime in document.root["runtimes"].items:
            _check_runtime(document, runtime)
        yield item


def _check_runtime(document: Document, runtime: Node) -> None:
    use, through, sandbox = runtime["use"], runtime["through"], runtime["sandbox"]
    if through.string and through.text == use.text:
        document.reject(through.span, "a runtime cannot run through itself", "Remove `through`.")
    elif through.string and "fleet" in (use.text, through.text):
        document.reject(through.span, "`fleet` does not combine with `through`", "Remove `through`.")
    if sandbox and "sandbox" not in (use.text, through.text):
        message = "`sandbox` needs `use` or `through` to be `sandbox`"
        document.reject(sandbox.key_span, message, "Set one of them, or remove `sandbox`.")


def load_benchmarks(documents: Documents) -> list[str]:
    """Parses each suite and its tasks, and gives the suites' folders. Their shapes are not known."""
    tree, suites = documents.tree, []
    for name in tree.children("benchmarks"):
        folder = f"benchmarks/{name}"
        markers = [f"{folder}/{marker}" for marker in ("SUITE.yaml", "suite.yaml") if marker in tree.children(folder)]
        tasks = [f"{folder}/tasks/{task}" for task in tree.children(f"{folder}/tasks") if task.endswith(".yaml")]
        for path in (*markers, *tasks) if markers else ():
            if tree.entry(path) is Entry.FILE:
                documents.yaml(path, "benchmark")
        suites += [folder] if markers else []
    return suites
