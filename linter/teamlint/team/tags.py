"""`tags.yaml`: skills and rules that members subscribe to."""

from teamlint.source.store import Entry
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.documents import Documents
from teamlint.team.texts import is_readable, soften

TAGS_FILE = "tags.yaml"


def load_tags(documents: Documents) -> Node:
    """Missing if there is no such file, or it does not parse: teamai then warns and goes on without tags."""
    entry = documents.tree.entries.get(TAGS_FILE)
    if entry is None or (entry is Entry.FILE and not is_readable(documents.tree, TAGS_FILE)):
        return MISSING
    document = documents.yaml(TAGS_FILE, "tags")
    soften(document, "syntax", "encoding")
    return document.root


def tagged_skills(documents: Documents) -> set[str]:
    return {name for name, tags in load_tags(documents)["skills"].entries.items() if tags.items}
