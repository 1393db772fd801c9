"""Each rule's documentation, read from the Markdown file beside its module."""

import re
from functools import cache
from pathlib import Path

from teamlint.rules import checks


@cache
def explanations() -> dict[str, str]:
    """The text under each `## rule-id` heading."""
    found: dict[str, str] = {}
    for file in sorted(Path(checks.__path__[0]).glob("*.md")):
        _, *parts = re.split(r"(?m)^## ([a-z0-9-]+)\n", file.read_text(encoding="utf-8"))
        found |= {id: text.strip() for id, text in zip(parts[::2], parts[1::2], strict=True)}
    return found
