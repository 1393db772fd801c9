"""What must hold of each parser on any text. `run.py` feeds these from atheris, and `test_targets.py` from seeds."""

import json
from contextlib import suppress
from itertools import pairwise

from teamlint.engine.suppressions import find_comments
from teamlint.rules.downloads import piped_downloads
from teamlint.rules.quoting import find_misquote
from teamlint.syntax import expressions
from teamlint.syntax.dialects import CORE
from teamlint.syntax.expressions import Offsets
from teamlint.syntax.look_alikes import look_alikes
from teamlint.syntax.markdown import code_finder, relative_links
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import validate
from teamlint.syntax.shell import Unclosed, Unsure, split_words
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.documents import Document, parse_frontmatter


def inside(text, start, end):
    assert start is None or 0 <= start <= end <= len(text), (start, end, len(text))


def _check_nodes(text, root, schema):
    json.dumps(root.data, allow_nan=False)
    for each in (*validate(root, schema), *look_alikes(root, text)):
        inside(text, *each.span[1:])
    pending = [root]
    while pending:
        node = pending.pop()
        inside(text, *node.span[1:])
        if not node.is_alias:
            pending += (*node.items, *node.entries.values())
            if node.type == "string":
                inside(text, *Offsets(node, text).span(0, len(node.text))[1:])


def yaml(text):
    parsed = parse_yaml("a.yaml", text, CORE)
    if isinstance(parsed, Node):
        _check_nodes(text, parsed, "workflow")
    else:
        inside(text, *parsed.span[1:])


def frontmatter(text):
    document = Document("a.md", "scorer", text)
    parse_frontmatter(document, text, required=True)
    assert document.root or document.faults
    for fault in document.faults:
        inside(text, *fault.span[1:])
    if document.root:
        _check_nodes(text, document.root, "scorer")


def expression(text):
    try:
        parsed = expressions.parse(text, 0, len(text))
    except expressions.BadExpression as bad:
        inside(text, bad.start, bad.end)
        return
    expressions.is_always_false(parsed)
    for each in parsed.walk():
        inside(text, each.start, each.end)
        assert all(text[part.start : part.end] == part.text for part in each.parts)


def template(text):
    for has_item in (False, True):
        found = list(expressions.scan(text, has_item=has_item, honours_escapes=has_item))
        assert all(text[each.start - 2 : each.start] + text[each.end : each.end + 2] == "{{}}" for each in found)
        assert all(first.end < second.start for first, second in pairwise(found))


def shell(text):
    with suppress(Unclosed, Unsure):
        parts = [part for word in split_words(text) for part in word]
        assert all(0 <= part.start < part.end <= len(text) for part in parts)
        assert all(first.end <= second.start for first, second in pairwise(parts))
    if misquote := find_misquote(text):
        inside(text, misquote.start, misquote.end)
    for start, end in piped_downloads(text):
        inside(text, start, end)


def comments(text):
    for path in ("a.md", "a.yaml"):
        for comment in find_comments(path, text):
            inside(text, *comment.span[1:])
            inside(text, *comment.covers or (0, 0))
            assert comment.is_pragma or all(text[at.start : at.end] == rule for rule, at in comment.rules.items())


def links(text):
    is_code = code_finder(text)
    for link in relative_links(text):
        inside(text, link.start, link.end)
        is_code(link.start)
