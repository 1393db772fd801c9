"""Private keys in PEM, OpenSSH, PGP and PuTTY form, on many lines or escaped onto one."""

import re
from collections.abc import Iterator

from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.placeholders import is_masked
from teamlint.leaks.words import is_counting, is_wordy

# Between the lines of a key: line ends, real or escaped, and the quotes and marks that embed it.
_BREAK = r"(?:[\s\"'`,>#*]|\\{1,2}[rn]|\\(?=\r?\n)|\+(?=\s)|//(?=\s)|\bb(?=[\"']))"
_HEADERS = rf"(?:{_BREAK}++(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,200}}+){{0,4}}+"
_LINE = r"(?:[A-Za-z0-9+/=]|\\/)"
_LAST_LINES = rf"(?:{_BREAK}++{_LINE}{{1,15}}+){{1,2}}(?={_BREAK}*+-{{4}})"
_PEM = (
    rf"BEGIN[ A-Z0-9]{{0,24}} PRIVATE KEY(?: BLOCK)?[ ]?-{{4,5}}{_HEADERS}{_BREAK}*+"
    rf"(?P<body>{_LINE}{{16,}}+(?:{_BREAK}++{_LINE}{{16,}}+)*+(?:{_LAST_LINES})?)"
)
_PUTTY = rf"Private-Lines: \d+{_BREAK}++(?P<body>{_LINE}{{16,}}+(?:{_BREAK}++{_LINE}++(?!-))*+)"

_SHORTEST_KEY = 40


def _read(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    start, end = match.span("body")
    head = document.text[start : min(end, start + 128)]
    # A key's first line is mostly a fixed header, so one line and an ellipsis gives nothing away.
    is_excerpt = end - start <= 80 and regex(rf"{_BREAK}{{0,40}}(?:\.\.\.|…)").match(document.text, end)
    is_made_up = is_wordy(head) or is_counting(head) or is_masked(head)
    if end - start >= _SHORTEST_KEY and not is_excerpt and not is_made_up:
        yield credential("private key", start, end)


DETECTORS = (
    Detector(("begin ",), _PEM, _read, outline="BEGIN.{1,25}PRIVATE"),
    Detector(("private-lines: ",), _PUTTY, _read),
)
