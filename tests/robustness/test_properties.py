"""What holds for any content. The seeds are fixed. `ROUNDS=100` in the environment tries a hundred times as many."""

import os
from random import Random

import pytest

from kit import git, github_token, lint_folder, write
from robustness.every_kind import FILES
from robustness.mutations import any_bytes, mutated
from teamlint.cli.output import FORMATS, render
from teamlint.engine.lint import lint_source
from teamlint.rules.settings import Flags
from teamlint.source.open import Source

ROUNDS = int(os.environ.get("ROUNDS", "1"))


def seeds(count):
    return range(count * ROUNDS)


def some_files(random, seed):
    """Each file has its turn. Others join it, but not all at once, since a broken file silences its users."""
    return [list(FILES)[seed % len(FILES)], *random.sample(list(FILES), 5)]


def every_format(folder):
    report = lint_source(Source(folder, False, None), Flags(profile="strict"))
    return report, {name: render(name, report, verbose=True) for name in FORMATS}


def assert_inside(place, files):
    if place.start is not None:
        content = files[place.path]
        lines = (content if isinstance(content, str) else content.decode("utf-8-sig", "replace")).split("\n")
        assert place.start <= place.end
        for line, column in (place.start, place.end):
            assert 1 <= line <= len(lines)
            assert 1 <= column <= len(lines[line - 1]) + 1


@pytest.mark.parametrize("seed", seeds(2 * len(FILES)))
def test_any_bytes_give_findings_that_lie_inside_their_files(changed, seed):
    random = Random(seed)
    files = {path: any_bytes(random, FILES[path]) for path in some_files(random, seed)}
    with changed(files) as folder:
        report, outputs = every_format(folder)
    for result in report.results:
        for place in (result.place, *(related.place for related in result.related)):
            assert_inside(place, FILES | files)
        assert result.rule in outputs["json"]
        assert result.message
        assert result.help


@pytest.mark.parametrize("seed", seeds(len(FILES)))
def test_no_format_prints_a_planted_secret(changed, seed):
    random = Random(seed)
    secrets = {path: github_token(f"{seed} {path}") for path in some_files(random, seed)}
    with changed({path: mutated(random, FILES[path], secret) for path, secret in secrets.items()}) as folder:
        report, outputs = every_format(folder)
    assert any(result.rule == "leaked-credential" for result in report.results)
    pieces = [secret[start : start + 10].lower() for secret in secrets.values() for start in (4, 17, 30)]
    assert [(name, piece) for name, text in outputs.items() for piece in pieces if piece in text.lower()] == []


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    git(folder, "init")
    return folder


@pytest.mark.parametrize("seed", seeds(8))
def test_working_tree_index_and_commit_agree(clone, seed):
    random = Random(seed)
    damaged = {path: any_bytes(random, FILES[path]) for path in list(FILES)[seed % 8 :: 8]}
    removed = random.choice([path for path in FILES if path != "teamai.yaml"])
    write(clone, FILES | damaged | {removed: None})
    git(clone, "add", "--all")
    git(clone, "commit", "--allow-empty", "--message", "Damage")
    outcomes = [lint_folder(clone, *source) for source in [(), ("--staged",), ("--branch", "main")]]
    views = [
        ([found.json for found in each.all], {**each.scope, "source": None, "compared": None}) for each in outcomes
    ]
    assert views[0] == views[1] == views[2]
