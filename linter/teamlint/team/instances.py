"""A team's own instances of a tool: `tools/[<ns>/]<name>.yaml`, and the folder form."""

from collections.abc import Iterator

from teamlint.findings import Fault, Span
from teamlint.team.documents import Document, Documents
from teamlint.team.layout import survey
from teamlint.team.tools import Tool
from teamlint.wording import listed, quote, suggestion

MARKER = "TOOL.yaml"

_EXTENSIBLE = ("claude", "codex")


def load_instances(documents: Documents, shipped: dict[str, Tool]) -> Iterator[Tool]:
    """A broken instance is still a tool, so that the files which name it get no finding."""
    for found in survey(documents.tree, "tools", MARKER):
        name = found.name if found.marker else found.stem(".yaml")
        if not name:
            continue
        document = documents.yaml(found.marker or found.path, "tool")
        root = document.root
        if root and not (found.marker or "schemaVersion" in root or "extends" in root or root["name"].text == name):
            message = "teamai reads YAML files here as tool instances, and refuses this one"
            help = "Move it out of `tools/`, or give it `schemaVersion`, `name` and `extends`."
            document.faults.append(Fault("invalid", Span(document.path), message, help, "warn"))
            continue
        document.check_shape()
        _check_names(document, name, shipped)
        if name not in shipped:
            base = shipped.get(root["extends"].text, shipped[_EXTENSIBLE[0]])
            yield base._replace(id=name, extends=base.id)


def _check_names(document: Document, name: str, shipped: dict[str, Tool]) -> None:
    written, base = document.root["name"], document.root["extends"]
    if written.string and written.text != name:
        message = f"the tool instance is named {quote(written.text)}, but its path says {quote(name)}"
        document.reject(written.span, message, f"Write {quote(f'name: {name}')}, or rename it on disk.")
    choices = f"Extend {listed(_EXTENSIBLE, 'or')}."
    if base.string and base.text not in shipped:
        message = f"{quote(base.text)} is not a tool that teamai ships"
        document.reject(base.span, message, suggestion(base.text, shipped, choices))
    elif base.string and base.text not in _EXTENSIBLE:
        # Only a warning, since teamai means to allow more.
        message = f"no known release of teamai supports an instance of {quote(base.text)}"
        help = f"{choices} To move another tool's files, use `toolPaths` in `teamai.yaml`."
        document.faults.append(Fault("invalid", base.span, message, help, "warn"))
    for key in ("command", "home"):
        if name in shipped and key in document.root:
            message = f"an instance named after the shipped tool {quote(name)} may set only `paths`"
            document.reject(document.root[key].key_span, message, "Give the instance a name of its own.")
