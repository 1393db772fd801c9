"""Damage that respects a file's structure, and so gets past the parser to the rules behind it."""

import re

from robustness.every_kind import FILES

PIECES = [
    *"[]{}:,-?#&*!|>'\"%@`\\\t\r\n \0\x85\u00a0\u2028\u202e\ufeff：“😀",
    *["", ": ", "\n  ", "\n- ", "\n---\n", "&a ", "*a", "<<: ", "!!int ", "{{", "}}", "${", "<<<<<<< a\n"],
    *["# teamlint: ignore[unknown-key]", "<!-- teamlint: ignore-file[x] -->", "[a](../b)"],
]
VALUES = [
    *["", "null", "true", "0", "-1", "1.5", "1e999", ".nan", "9" * 30, "2026-01-02", "''", "' '", "a b", "../..", "/"],
    *[
        "[]",
        "{}",
        "[[]]",
        "[{}]",
        "[null]",
        "[a, a]",
        "{a: b}",
        "{'': 1}",
        "{1: [2]}",
        "{[a]: b}",
        '"\\ud800"',
        '"\\0"',
    ],
    *['"{{ steps.a.outputs.b }}"', '"{{ item[0] }}"', '"{{ inputs }}"', "length(inputs.task) >", "${A}", "http://["],
    "|\n" + " " * 14 + "a\n",
]
_PAIR = r"(?m)([\w-]+):(?: (\[.*?\]|\{.*\}|[^,}\n]*)|$)"
_PAIRS = [pair for text in FILES.values() for pair in re.findall(_PAIR, text)]
_CODECS = ["utf-8"] * 12 + ["utf-8-sig", "utf-16", "utf-16-be", "gbk", "latin-1"]


def mutated(random, text, planted=None):
    """`planted` is a value that one of the changes puts in."""
    for _ in range(random.randint(0 if planted else 1, 2)):
        text = random.choice([_new_value, _new_value, _new_value, _new_key, _new_line, _new_piece])(random, text)
    return _plant(random, text, planted) if planted else text


def any_bytes(random, text):
    if random.random() < 0.05:
        return random.randbytes(random.randrange(200))
    data = mutated(random, text).encode(random.choice(_CODECS), "replace")
    return data[: random.randrange(len(data) + 1)] if random.random() < 0.05 else data


def _replace(random, text, pattern, group, new):
    places = [found.span(group) for found in re.finditer(pattern, text) if found[group] is not None]
    start, end = random.choice(places or [(len(text), len(text))])
    return text[:start] + new + text[end:]


def _new_value(random, text):
    return _replace(random, text, _PAIR, 2, random.choice([random.choice(VALUES), random.choice(_PAIRS)[1]]))


def _new_key(random, text):
    return _replace(random, text, _PAIR, 1, random.choice(_PAIRS)[0])


def _new_line(random, text):
    """Drops a line, repeats it, or adds a key of any other file beside it."""
    lines = text.split("\n")
    line = lines[at := random.randrange(len(lines))]
    sibling = " " * (len(line) - len(line.lstrip(" -"))) + ": ".join(random.choice(_PAIRS))
    lines[at : at + 1] = random.choice([[], [line, line], [line, sibling], [line, sibling]])
    return "\n".join(lines)


def _new_piece(random, text):
    return _replace(random, text, r"(?s)\w+|.", 0, random.choice(PIECES))


def _plant(random, text, secret):
    form = random.choice(["{}", "{}", "'{}'", "[{}]", "a {} b", '"{{{{ steps.{} }}}}"', "[a]({})", "x " * 55 + "{}"])
    pattern, group = random.choice([(_PAIR, 1), (_PAIR, 2), (_PAIR, 2), (r"[\w-]+", 0)])
    return _replace(random, text, pattern, group, f" {form.format(secret)} " if group == 0 else form.format(secret))
