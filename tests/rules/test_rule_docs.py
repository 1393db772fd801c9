"""Each rule is documented, and its examples do what the documentation says."""

import re
from functools import partial

import pytest

from kit import made_up
from teamlint.engine.registry import all_rules, explanations

# A file is its path on a line of its own, then a fenced block.
FILE = re.compile(r"(?ms)^`([^`\n]+)`:\n\n(`{3,})\w*\n(.*?)^\2$")
FLAGS = re.compile(r"(?m)^With `(--[^`]+)`\.$")
HEADINGS = ["Before", "Bad", "Good"]
# Text cannot show a file's permissions, a link or a submodule. Other tests cover these.
WITHOUT_EXAMPLE = {"unreadable-file", "submodule-not-fetched", "refused-link"}


def example(rule, heading):
    """The files and flags under a heading. Each example shows only the files that differ from the one before."""
    headings = "|".join(HEADINGS)
    sections = dict(re.findall(rf"(?ms)^### ({headings})\n(.*?)(?=^### (?:{headings})\n|\Z)", explanations()[rule]))
    files = {}
    for section in (sections.get(each, "") for each in HEADINGS[: HEADINGS.index(heading) + 1]):
        files |= {path: filled(text) for path, _, text in FILE.findall(section)}
        files |= dict.fromkeys(re.findall(r"(?m)^Without `([^`]+)`\.$", section))
    return files, " ".join(FLAGS.findall(sections["Bad"])).split()


def filled(text):
    """Documentation cannot show a live-looking secret, an invisible character or raw bytes."""
    text = re.sub(r"<(\d+) random characters>", lambda found: made_up(int(found[1])), text)
    text = re.sub(r"<U\+([0-9A-F]+)>", lambda found: chr(int(found[1], 16)), text)
    text = re.sub(r"<(\d+) times (.+?)>", lambda found: found[2] * int(found[1]), text)
    return re.sub(rb"<byte ([0-9A-F]{2})>", lambda found: bytes.fromhex(found[1].decode()), text.encode())


@pytest.fixture
def lint(lint, lint_change, rule):
    """For a rule about a change, it compares with the example's earlier revision."""
    return partial(lint_change, example(rule, "Before")[0]) if all_rules()[rule].compares else lint


def test_rules_and_their_documentation_match():
    assert sorted(explanations()) == sorted(all_rules())


@pytest.mark.parametrize("rule", sorted(set(all_rules()) - WITHOUT_EXAMPLE))
def test_examples(lint, rule):
    profile = ["--profile", "strict"] if all_rules()[rule].strict_only else []
    bad, flags = example(rule, "Bad")
    good, _ = example(rule, "Good")
    assert lint(bad, *flags, *profile).of(rule)
    fixed = lint(good, *flags, *profile)
    assert (fixed.brief, fixed.of(rule)) == ([], [])


@pytest.mark.parametrize("rule", sorted(set(all_rules()) - WITHOUT_EXAMPLE))
def test_selecting_a_rule_filters_the_full_run(lint, rule):
    files, flags = example(rule, "Bad")
    full = [found.json for found in lint(files, *flags, "--profile", "strict").of(rule)]
    assert [found.json for found in lint(files, *flags, "--select", rule).all] == full != []
