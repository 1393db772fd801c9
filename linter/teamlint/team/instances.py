"""A team's own instances of a tool: `tools/[<ns>/]<name>.yaml`."""

from collections.abc import Iterator

from teamlint.team.documents import Documents
from teamlint.team.layout import survey
from teamlint.team.tools import Tool


def load_instances(documents: Documents, shipped: dict[str, Tool]) -> Iterator[Tool]:
    for found in survey(documents.tree, "tools"):
        if (name := found.stem(".yaml")) and name not in shipped:
            base = shipped.get(documents.yaml(found.path, "tool").root["extends"].text)
            if base:
                yield base._replace(id=name, extends=base.id)
