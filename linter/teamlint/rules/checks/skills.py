"""The frontmatter of skills."""

from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.checks.agents import NAME_MISMATCH
from teamlint.rules.checks.files import INVALID_ENCODING, INVALID_FRONTMATTER, INVALID_YAML
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.rules.unparsed import note_unparsed
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import validate
from teamlint.team import kinds
from teamlint.team.items import Item
from teamlint.team.names import why_unsafe
from teamlint.team.prose import skill_submodules
from teamlint.team.texts import open_skill, readable
from teamlint.wording import counted, quote

INVALID_SKILL = Rule("invalid-skill", "warn", "format", "A skill's name or description is missing or out of bounds.")

_SHORTEST_DESCRIPTION = 15
_LONGEST_DESCRIPTION = 1024


@check(INVALID_SKILL, NAME_MISMATCH, INVALID_YAML, INVALID_FRONTMATTER, INVALID_ENCODING)
def skills(lint: Lint) -> Iterator[Finding]:
    team = lint.team
    for submodule in skill_submodules(team.tree):
        lint.could_not_check(f"the skills in the submodule {submodule.path}")
    documents = {skill: open_skill(team.documents, skill) for skill in readable(team.tree, team.items[kinds.SKILL])}
    loss = "a tool that reads YAML strictly gets no name or description, and does not offer the skill"
    note_unparsed(lint, documents.values(), loss=loss, unchecked="the skill's name and description")
    for skill, document in documents.items():
        if frontmatter := document.root:
            yield from _check_shape(skill, frontmatter)
            yield from _check_description(frontmatter["description"])


def _check_shape(skill: Item, frontmatter: Node) -> Iterator[Finding]:
    name = frontmatter["name"]
    mismatched = bool(name.string and name.text.strip() and name.text != skill.name)
    if mismatched:
        message = f"the skill is named {quote(name.text)}, but its folder says {quote(skill.name)}"
        yield NAME_MISMATCH.at(name.span, message, f"Write {quote(f'name: {skill.name}')}, or rename the folder.")
    name_is_reported = mismatched or why_unsafe(skill.name)
    for fault in validate(frontmatter, "skill"):
        if not (name_is_reported and fault.span == name.span and fault.message.startswith("`name`")):
            yield INVALID_SKILL.at(fault.span, fault.message, fault.help)


def _check_description(description: Node) -> Iterator[Finding]:
    if description.string is None:
        return
    length = len(description.text.strip())
    if length < _SHORTEST_DESCRIPTION:
        state = f"has only {counted(length, 'character')}" if length else "is blank"
        message = f"the description {state}, so a model cannot tell when to use the skill"
        help = f"Say what the skill does and when to use it, in at least {_SHORTEST_DESCRIPTION} characters."
        yield INVALID_SKILL.at(description.span, message, help)
    elif length > _LONGEST_DESCRIPTION:
        message = f"the description has {length:,} characters, and tools accept at most {_LONGEST_DESCRIPTION:,}"
        yield INVALID_SKILL.at(description.key_span, message, "Move the details into the skill's text.")
