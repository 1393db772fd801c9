"""Text from a repo as Markdown that does nothing: in a paragraph, a list or a table cell."""

import re

from teamlint.report.terminal import log_safe

# Forges link addresses, mentions and references after parsing, so a backslash does not stop them. Code does.
_LINKABLE = r"@|://|www\.|[#!%&$]\d|GH-\d|:[\w+-]+:"
_PUNCTUATION = r"[\\`*_\[\]<>|~&$#{}]"
_BLOCK_MARKER = r"^(\d*)((?<=\d)[.)]|(?<!\d)[-+=:/])"


def code(text: str) -> str:
    """As a code span. A pipe goes between two spans, where its escape works both in and outside a table."""
    return r"\|".join(part and _span(part) for part in log_safe(text).split("|")) or "` `"


def plain(text: str) -> str:
    """As running text. A word that a forge would turn into a link or a mention is set as code."""
    words = log_safe(text).strip().split(" ")
    escaped = " ".join(code(word) if re.search(_LINKABLE, word, re.I) else _escaped(word) for word in words)
    return re.sub(_BLOCK_MARKER, r"\1\\\2", escaped)


def sentence(text: str) -> str:
    """A finding's message or help, whose `quoted` parts become code."""
    parts = re.split(r"`([^`]+)`(?!`)", log_safe(text))
    return "".join(code(part) if index % 2 else _between_quotes(part) for index, part in enumerate(parts))


def _between_quotes(text: str) -> str:
    if not text.strip():
        return text and " "
    markdown = plain(text)
    # Two spans that touch would share one longer fence.
    before = text[0] == " " or markdown.startswith("`")
    after = text[-1] == " " or markdown.endswith("`")
    return " " * before + markdown + " " * after


def _escaped(word: str) -> str:
    return re.sub(_PUNCTUATION, r"\\\g<0>", word)


def _span(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"
