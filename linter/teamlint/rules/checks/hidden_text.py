"""Invisible and direction-changing characters in text that a model will read."""

from collections.abc import Iterator

from teamlint.findings import Finding, Note, Span
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.escapes import escaped_runs
from teamlint.syntax.frontmatter import find_block
from teamlint.syntax.invisible import Hidden, describe, hidden_runs
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.layout import copied_files, is_generated
from teamlint.team.texts import read_texts
from teamlint.wording import counted

INVISIBLE_CHARACTER = Rule("invisible-character", "warn", "safety", "Text for a model holds hidden characters.")

_READ_BY_MODELS = (
    *("skills/", "rules/", "claudemd/", "agents/", "prompts/", "scorers/", "workflows/"),
    *("docs/", "learnings/", "hooks/", "mcp/", "culture.md"),
)
_PROSE = (".md", ".markdown", ".mdc", ".mdx", ".txt", ".yaml", ".yml")
_PARSED_YAML = ("agents/", "workflows/", "scorers/", "hooks/", "mcp/")
_MOST_RELATED = 10


@check(INVISIBLE_CHARACTER)
def invisible_characters(lint: Lint) -> Iterator[Finding]:
    tree = lint.team.tree
    paths = [path for path in copied_files(tree, _READ_BY_MODELS) if not is_generated(path)]
    for path, text in read_texts(tree, paths):
        # Code and data have their uses for zero-width characters, but none for reordering or hiding text.
        runs = [run for run in hidden_runs(text) if run.deceives or path.lower().endswith(_PROSE)]
        escaped = dict(_escaped(path, text))
        if not runs and not escaped:
            continue
        characters = {run: text[run.start : run.end] for run in runs} | escaped
        runs = sorted(characters)
        worst = next((run for run in runs if run.deceives), runs[0])
        others = [run for run in runs if run is not worst]
        what = describe(characters[worst][0])
        if (length := len(characters[worst])) > 1:
            what = f"a run of {length:,} characters, starting with {what},"
        effect = "read other text than reviewers see" if worst.deceives else "read a character that reviewers miss"
        message = f"{what} is invisible, so a model may {effect}"
        if worst in escaped:
            message = f"YAML turns this escape into {what.removesuffix(',')}, which a model reads and no tool shows"
        elsewhere = f", here and in {counted(len(others), 'more place')}" if others else ""
        yield INVISIBLE_CHARACTER.at(
            Span(path, worst.start, worst.end),
            message,
            f"Delete it{elsewhere}. To speak of such a character, write its code.",
            related=[
                Note(Span(path, run.start, run.end), f"also {describe(characters[run][0])}")
                for run in others[:_MOST_RELATED]
            ],
        )


def _escaped(path: str, text: str) -> Iterator[tuple[Hidden, str]]:
    """Parses afresh, so that the result does not depend on which other checks have opened the file."""
    if path.endswith(".yaml") and path.startswith(_PARSED_YAML):
        start, end, dialect = 0, len(text), CORE
    elif path.endswith(".md") and "\\" in text and (block := find_block(text)):
        start, end, dialect = block.start, block.end, FRONTMATTER
    else:
        return
    yaml = text[start:end]
    if ("\\u" in yaml or "\\U" in yaml) and isinstance(root := parse_yaml(path, yaml, dialect, start), Node):
        yield from escaped_runs(root, text)
