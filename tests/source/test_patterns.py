"""The rewritten patterns match what pathspec's own do."""

from random import Random

from pathspec import GitIgnoreSpec

from teamlint.source.patterns import compile_patterns

PARTS = ["*", "*", "*", "**", "a", "b", "ab", ".", "/", "?", "[ab]", "[!a]", "[]a]", "\\*", "\\["]


def test_random_patterns_and_paths():
    random, matches = Random(0), 0
    for _ in range(300):
        lines = ["".join(random.choices(PARTS, k=random.randint(1, 6)))]
        ours, theirs = compile_patterns(lines), GitIgnoreSpec.from_lines(lines)
        paths = ["".join(random.choices("aaabb./*[]", k=random.randint(1, 8))) for _ in range(20)]
        assert list(map(ours.match_file, paths)) == list(map(theirs.match_file, paths)), lines
        matches += sum(map(ours.match_file, paths))
    assert matches > 300


def test_a_pattern_of_many_stars(lint):
    pattern, files = "*a" * 30 + "*b", {f"docs/{'a' * 100}": "", f"docs/{'a' * 100}b": ""}
    assert lint({**files, ".gitignore": pattern}).scope["files"] == 3
    skipped = lint({**files, ".teamlint.yaml": f"exclude: ['{pattern}']\n"}).scope["skipped"]
    assert [each["path"] for each in skipped] == [f"docs/{'a' * 100}b"]
