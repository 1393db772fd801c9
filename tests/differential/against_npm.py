"""Both dialects against teamai's own parsers. `make test-differential` installs them, and names this file."""

import itertools
import json
import re
import subprocess
from pathlib import Path
from random import Random

import pytest

from robustness.every_kind import PARSED, split
from robustness.mutations import mutated
from syntax.test_dialects import ALIKE, DIFFERENT, SCALARS
from teamlint.syntax.dialects import CORE, FRONTMATTER
from teamlint.syntax.yaml import parse_yaml
from teamlint.team.documents import Document, parse_frontmatter

REFUSED = "refused"
BOTH = ("yaml", "frontmatter")
IN_YAML, IN_FRONTMATTER = BOTH[:1], BOTH[1:]

# Where teamlint and npm disagree: in which dialects, an example, and a pattern for the form.
KNOWN = {
    "a list or mapping as a key": (BOTH, "{[a]: b}\n", r"\{\[a\]:|(?m:^ *\? )"),
    "half a surrogate pair": (BOTH, 'a: "\\ud800"\n', r"\\ud800"),
    "a second byte order mark": (BOTH, "\ufeffa: 1\n", r"\A\ufeff"),
    "a colon with no key": (BOTH, "a: {: 1}\n", r"(?m)(?:^|[{,])[ \t\r-]*(?:&a |!!int )?:"),
    "`?` first in a value": (BOTH, "a: [?b]\n", r"(?:[\[{,] ?|: )\?"),
    "an anchor's name with punctuation": (BOTH, "a: {&b: c}\n", r"&\w*[^\w\s]"),
    "a carriage return alone": (IN_YAML, "a:\rb\n", r"\r(?!\n)"),
    "a carriage return alone, in brackets": (IN_FRONTMATTER, "a:\n  - {b\r c}\n", r"[\[{].*\r"),
    "a tag that runs into a bracket": (IN_YAML, "a: !b]\n", r"!\S*[\]}]"),
    "a tag alone": (IN_FRONTMATTER, "a: !\n", r"!\s"),
    "an anchor on a key": (IN_FRONTMATTER, "&a : b\n", r"&a [\w-]*:"),
    "a tab in the indentation": (IN_FRONTMATTER, "a: |\n  x\n\t\n  y\n", r"(?m)^ *\t"),
    "a number with no digit before its exponent": (IN_FRONTMATTER, "a: ._e1\n", r"\._+e"),
    "the next key straight after a bracket": (IN_FRONTMATTER, "a: [b]c: d\n", r"[\]}](?:[^\s,\]}]|\t).*:"),
    "an unindented line of a value in brackets": (
        IN_FRONTMATTER,
        "a:\n  - {b: c\nd}\n",
        r"(?m)^ .*(?:\[[^\]\n]*|\{[^}\n]*)\n",
    ),
    "an empty item in brackets": (IN_FRONTMATTER, "a: [b,,c]\n", r"[,:] ?,"),
}


def by_npm(texts):
    script = Path(__file__).with_name("parse.js")
    done = subprocess.run(["node", script], input=json.dumps(texts), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def by_teamlint(dialect, text):
    root = parse_yaml("file", text, CORE if dialect == "yaml" else FRONTMATTER)
    if not hasattr(root, "data") and dialect == "frontmatter" and "\t" in text and "\n---" not in text:
        document = Document("file", "skill", f"---\n{text}---\n")
        parse_frontmatter(document, document.text, required=True)
        root = document.root or root
    return {"data": root.data} if hasattr(root, "data") else REFUSED


def numbers():
    return [f"a: {''.join(chars)}\n" for size in range(1, 5) for chars in itertools.product("018._:e-xob", repeat=size)]


def constructs():
    return [f"a: {case[0]}\n" for case in SCALARS] + [f"{case[0]}\n" for case in (*ALIKE, *DIFFERENT)]


def damaged_files():
    return [mutated(Random(seed), split(PARSED[seed % len(PARSED)])[1]).rstrip("\n") + "\n" for seed in range(10_000)]


def disagreements(dialect, texts):
    results = zip(texts, (by_teamlint(dialect, text) for text in texts), by_npm(texts)[dialect], strict=True)
    return [(text, ours, npm) for text, ours, npm in results if comparable(ours) != comparable(npm)]


def comparable(result):
    """JavaScript has one number type and its own order of keys. To Python, `True` equals 1."""
    return json.dumps(json.loads(json.dumps(result), parse_int=float), sort_keys=True)


@pytest.mark.parametrize("dialect", BOTH)
@pytest.mark.parametrize("texts", [constructs, numbers, damaged_files])
def test_only_the_known_forms_differ(dialect, texts):
    patterns = [pattern for dialects, _, pattern in KNOWN.values() if dialect in dialects]
    unexcused = [text for text in texts() if not any(re.search(pattern, text) for pattern in patterns)]
    assert len(unexcused) > 0.85 * len(texts()), "the known forms excuse too much"
    assert disagreements(dialect, unexcused) == []


@pytest.mark.parametrize("form", KNOWN)
def test_each_known_form_still_differs(form):
    dialects, example, pattern = KNOWN[form]
    assert re.search(pattern, example)
    assert tuple(dialect for dialect in BOTH if disagreements(dialect, [example])) == dialects
