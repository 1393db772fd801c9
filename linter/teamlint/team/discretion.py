"""Keeping values that may be secret out of the messages about their shape."""

from collections.abc import Iterable

from teamlint.findings import Fault
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema_messages import describe

_SCALARS = ("string", "number", "boolean")


def withhold_values(faults: list[Fault], values: Iterable[Node]) -> list[Fault]:
    """A short or numeric password escapes the leak scanner, so masking alone would not hide it."""
    if not faults:
        return faults
    by_span = {node.span: node for node in values if node.type in _SCALARS and node.text.strip()}
    return [_without_value(fault, by_span[fault.span]) if fault.span in by_span else fault for fault in faults]


def withhold_cut_values(faults: list[Fault], entries: list[Node]) -> list[Fault]:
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


def _without_value(fault: Fault, value: Node) -> Fault:
    if not fault.message.endswith(shown := describe(value)):
        return fault
    subject = fault.message.removesuffix(shown)
    if value.type == "string":
        help = "Put it in a list." if fault.help.startswith("Write it as a list") else fault.help
        return fault._replace(message=subject.removesuffix(", but is "), help=help)
    help = "Put it in quotes." if fault.help.startswith("Put it in quotes") else fault.help
    return fault._replace(message=f"{subject}a {value.type}", help=help)
