"""Applying a JSON report's edits as its documentation tells a program to, with none of teamlint's code."""

import codecs
from itertools import pairwise


def with_edits(files, findings):
    """`files` has the bytes of each path."""
    files = dict(files)
    edits = [edit for finding in findings for edit in finding["edits"] or ()]
    for path in {edit["path"] for edit in edits}:
        mark = codecs.BOM_UTF8 if files[path].startswith(codecs.BOM_UTF8) else b""
        text = files[path].removeprefix(mark).decode()
        starts = [0, *(at + 1 for at, character in enumerate(text) if character == "\n")]
        own = sorted(
            (starts[it["line"] - 1] + it["column"] - 1, starts[it["endLine"] - 1] + it["endColumn"] - 1, it["text"])
            for it in edits
            if it["path"] == path
        )
        assert all(first[1] < second[0] for first, second in pairwise(own))
        for start, end, new in reversed(own):
            text = text[:start] + new + text[end:]
        files[path] = mark + text.encode()
    for rename in (rename for finding in findings for rename in finding["renames"] or ()):
        assert rename["newPath"] not in files
        files[rename["newPath"]] = files.pop(rename["path"])
    return files
