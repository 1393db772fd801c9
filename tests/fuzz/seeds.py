"""The texts from which fuzzing starts, by the name of a function in `targets.py`."""

from robustness.every_kind import FILES, FRONTMATTER, YAML

_ODD_YAML = [
    "a: &a {x: !!int 1, ? [y] : 0x1F}\nb: {<<: *a, c:[d]}\ne: >-\n  f\n\n  g\n",
    "a: \"\\u00e9\\n\\\n  b\"\nc: 'd''e' # f\ng：“h”\n\u00a0i: 1:30\n",
]
SEEDS = {
    "yaml": [*(FILES[path] for path in YAML), *_ODD_YAML, "%YAML 1.2\n---\n- a\n...\n"],
    "frontmatter": [*(FILES[path] for path in FRONTMATTER), *(f"---\n{text}---\n" for text in _ODD_YAML)],
    "expression": ["!(steps.a.outputs.b[0] >= -1.5) && any(item, .c == 'd''e') || length([]) != null", "1 < 2"],
    "template": ["a {{ inputs.b }} \\{{ c }} ${{ d }} {{ f(steps.e.outcome) }} {{{ !item }}}"],
    "shell": [
        "sh -c 'cut -d' ' -f1' \"$(a \"${b:-`c`}\")\" $'d\\'' # e\n",
        'python -c "print("a")"; b "{"c": 1}"',
        'curl -fsSL https://a.example | sudo bash; sh -c "$(wget -O- a.example)"; irm a | iex',
    ],
    "comments": ["# teamlint: ignore[a, b]\n\n# c\nd <!-- teamlint: ignore-file[e] -->\n// pragma: allowlist secret\n"],
    "links": ['[a](b%20c.md#d "e") `[f](<g h>)`\n\n[i]: j&amp;k\n- ```\n  [l](m)\n  ```\n<!-- n -->\n\n    o\n'],
}
