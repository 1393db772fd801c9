"""YAML 1.2 rules that teamai's parser enforces and libyaml does not."""

import re

Problem = tuple[int, str, str]  # offset, message, help

TAB_INDENT = ("a tab indents this line, and YAML allows only spaces", "Indent with spaces.")


def glued_comment(text: str, end: int) -> Problem | None:
    if text[end : end + 1] != "#":
        return None
    return end, "a comment must be set off from the value before it", "Put a space before the `#`."


def tab_in_block(text: str, start: int, end: int) -> Problem | None:
    """Inside a `|` or `>` value, even a blank line must reach the text's indentation before any tab."""
    first = re.compile(r"\n( *)[^ \r\n]").search(text, start, end)
    if not first or not first[1]:
        return None
    tab = re.compile(rf"\n {{0,{len(first[1]) - 1}}}\t").search(text, first.start(), end)
    return tab and (tab.end() - 1, *TAB_INDENT)


def shallow_line(text: str, owner: int, start: int, end: int) -> Problem | None:
    """A quoted or bracketed value must stay indented deeper than the key or dash at `owner`."""
    if text.find("\n", start, end) < 0:
        return None
    indent = owner - text.rfind("\n", 0, owner) - 1
    bracketed = text[end - 1] in "]}"
    for line in re.compile(r"\n( *+)[ \t]*+([^\r\n \t])").finditer(text, start, end):
        depth, at = len(line[1]), line.start(2)
        # The closing bracket may line up with the key, and comments may stand anywhere.
        excused = bracketed and (line[2] == "#" or (at == end - 1 and depth == indent))
        if depth <= indent and not excused:
            what = "bracketed" if bracketed else "quoted"
            message = f"this line continues a {what} value, but is not indented under its key"
            return at, message, f"Indent it by at least {indent + 1} spaces, or close the value above."
    return None
