"""Each limit of `docs/reference/sources.md`: past it there is a finding that names it."""

import os

import pytest

from kit import TEAM, agent, github_token, lint_folder, run, skill, workflow, write
from robustness.every_kind import PARSED, with_yaml

BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
LONG = 2_000_000


@pytest.mark.parametrize(
    ("yaml", "limit"),
    [(BOMB, "200,000 values"), (f"a: {'[' * 10_000}{']' * 10_000}\n", "100 levels")],
    ids=["alias bomb", "deep nesting"],
)
def test_every_kind_of_yaml(lint_with, yaml, limit):
    outcome = lint_with({path: with_yaml(path, lambda _: yaml) for path in PARSED})
    assert [found.path for found in outcome.all if limit in found.says and found.level == "fail"] == sorted(PARSED)


def test_nesting_up_to_the_limit(lint):
    files = {"skills/a/SKILL.md": skill("a", extra=f"metadata: {{ a: {'[' * 98}{']' * 98} }}")}
    assert lint(files).of("limit-exceeded") == []
    assert lint({path: text.replace("[]", "[[]]") for path, text in files.items()}).of("limit-exceeded")


@pytest.mark.parametrize("path", ["agents/reviewer.yaml", "scorers/brief.md", "skills/ops/rollback/SKILL.md"])
def test_long_yaml(lint_with, path):
    [found] = lint_with({path: with_yaml(path, lambda yaml: f"{yaml}#{'.' * LONG}\n")}).all
    assert (found.brief, "2,000,000" in found.says) == (("fail", "limit-exceeded", path, None), True)


def test_yaml_of_exactly_the_limit(lint):
    assert lint({"agents/a.yaml": (agent("a") + "#").ljust(LONG, ".")}).all == []


def test_a_long_prompt(lint_with):
    found = lint_with({"prompts/review.md": "{{ inputs.a }}".ljust(LONG + 1, ".")}).only
    assert found.brief == ("fail", "limit-exceeded", "prompts/review.md", None)


def test_long_prose_is_read_up_to_the_limit_and_scanned_to_its_end(lint):
    path = "skills/a/SKILL.md"
    outcome = lint({path: skill("a", f"[a](gone.md)\n{'.' * LONG}\n[b](late.md) {github_token()}")})
    assert [(found.level, found.rule) for found in outcome.all] == [
        ("info", "limit-exceeded"),
        ("warn", "broken-skill-link"),
        ("fail", "leaked-credential"),
    ]
    assert any(path in what for what in outcome.scope["notChecked"])


def test_one_long_line_of_gbk(lint):
    for lead in ("", "a"):
        found = lint({"rules/a.md": (lead + "部署说明，请勿外传 ok " * 3000).encode("gbk")}).only
        assert "not UTF-8" in found.says


def test_a_deep_expression(lint):
    found = lint(
        {"workflows/a.yaml": workflow("a", f"id: a, command: make, if: {'(' * 10_000}true{')' * 10_000}")}
    ).only
    assert (found.rule, "100 levels" in found.says) == ("invalid-expression", True)


def test_too_many_faults_of_shape(lint):
    outcome = lint({"env/env.yaml": f"variables: [{'1, ' * 1001}]\n"})
    assert (len(outcome.of("invalid-env")), len(outcome.of("limit-exceeded"))) == (1000, 1)


def test_too_many_findings_of_one_check(lint):
    outcome = lint({"skills/a/SKILL.md": skill("a", " ".join(f"[a](../../{n})" for n in range(2501)))})
    assert (len(outcome.of("broken-skill-link")), len(outcome.of("limit-exceeded")), outcome.status) == (2500, 1, 1)


def test_too_many_ignore_comments(lint):
    outcome = lint(
        {"docs/a.md": "a <!-- teamlint: ignore[leaked-credential] -->\n" * 2501}, "--ignore", "unused-ignore"
    )
    assert (outcome.only.rule, "2,500" in outcome.only.says) == ("invalid-ignore", True)


def test_a_long_gitignore_without_git(tmp_path):
    done = run(cwd=write(tmp_path, {"teamai.yaml": TEAM, ".gitignore": "a\n" * 50_001}))
    assert (done.returncode, "100,000 characters" in done.stderr) == (2, True)


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.name)], ids=["FIFO", "link loop"])
def test_special_files_are_never_passed_over_in_silence(tmp_path, team, make):
    paths = [path.relative_to(team).as_posix() for path in team.rglob("*") if path.is_file()]
    paths.remove("teamai.yaml")
    write(tmp_path, {"teamai.yaml": TEAM})
    for path in paths:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        make(tmp_path / path)
    assert sorted(each["path"] for each in lint_folder(tmp_path).scope["skipped"]) == sorted(paths)


def test_binary_data_in_every_parsed_file(lint_with):
    outcome = lint_with(dict.fromkeys(PARSED, bytes(range(256)) * 8))
    assert [found.path for found in outcome.findings if "not UTF-8" in found.says] == sorted(PARSED)
