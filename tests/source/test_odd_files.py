"""Links, submodules, sizes and names. The working tree, the index and a commit must agree on each."""

import json
import os

import pytest

from kit import ALIASES, TEAM, git, github_token, lint_folder, run, scorer, workflow, write
from teamlint.source.store import MAX_FILE_BYTES

LEAK = f"token: {github_token()}\n"
SOURCES = [(), ("--staged",), ("--branch", "main")]


def lint_everywhere(top, links=None):
    for name, target in (links or {}).items():
        (top / name).parent.mkdir(exist_ok=True)
        (top / name).symlink_to(target)
    git(top, "add", "--all")
    git(top, "commit", "--allow-empty", "--message", "More")
    outcomes = [lint_folder(top, *source) for source in SOURCES]
    views = [
        ([found.json for found in each.all], {**each.scope, "source": None, "compared": None}) for each in outcomes
    ]
    assert views[0] == views[1] == views[2]
    return outcomes[0]


def skipped(outcome):
    return {each["path"]: each["reason"] for each in outcome.scope["skipped"]}


def test_more_files_than_one_request_to_git_holds(clone):
    files = {f"docs/{number:03}.md": LEAK if number % 50 == 0 else f"Page {number}.\n" for number in range(151)}
    outcome = lint_everywhere(clone(files))
    assert [found.path for found in outcome.findings] == [f"docs/{number:03}.md" for number in (0, 50, 100, 150)]


def test_a_link_within_the_root_is_followed(clone):
    top = clone({"docs/aliases.yaml": "aliases: [a\n"})
    found = lint_everywhere(top, {ALIASES: "../docs/aliases.yaml"}).only
    assert found.brief == ("fail", "invalid-yaml", ALIASES, "[")


@pytest.mark.parametrize("target", ["../../outside.yaml", "{outside}", "aliases.yaml", "nowhere.yaml", ".."])
def test_a_link_to_no_file_of_the_team_is_unreadable(clone, tmp_path, target):
    write(tmp_path, {"outside.yaml": LEAK})
    outcome = lint_everywhere(clone({}), {ALIASES: target.format(outside=tmp_path / "outside.yaml")})
    assert outcome.only.brief == ("fail", "unreadable-file", ALIASES, None)
    assert "symbolic link" in outcome.only.says


def test_links_that_teamai_does_not_read_are_only_listed(clone, tmp_path):
    write(tmp_path, {"outside/a.md": LEAK})
    links = {"docs/out": "../../outside", "docs/out.md": "../../outside/a.md", "docs/up": "..", "docs/loop": "loop"}
    outcome = lint_everywhere(clone({}), links)
    assert (outcome.status, skipped(outcome)) == (0, dict.fromkeys(links, "symbolic link"))


def test_a_linked_scorers_folder_is_empty(clone):
    ship = workflow("ship", "id: a, prompt: Go., scorers: [tests]")
    outcome = lint_everywhere(
        clone({"docs/real/tests.md": scorer(), "workflows/ship.yaml": ship}), {"scorers": "docs/real"}
    )
    assert [(found.path, found.marked) for found in outcome.all if found.level == "fail"] == [
        ("workflows/ship.yaml", "tests")
    ]


def test_a_submodule_is_listed_and_not_entered(clone):
    top, library = clone({"teamai.yaml": TEAM + "submodules: true\n"}), clone({"a.md": LEAK}, "library")
    git(top, "-c", "protocol.file.allow=always", "submodule", "add", library, "docs/library")
    outcome = lint_everywhere(top)
    assert (outcome.findings, skipped(outcome)) == ([], {"docs/library": "submodule"})
    git(top, "submodule", "deinit", "--all")
    assert skipped(lint_folder(top)) == {"docs/library": "submodule"}


def test_binary_data_is_a_finding_only_where_text_is_due(clone):
    binary = bytes(range(256)) * 8
    outcome = lint_everywhere(clone({"docs/logo.png": binary, "scorers/a.md": binary}))
    assert outcome.only.brief == ("fail", "invalid-encoding", "scorers/a.md", None)
    assert skipped(outcome)["docs/logo.png"] == "binary file"


def test_only_text_over_the_limit_is_a_finding(clone):
    top = clone({"big.txt": b"\n" * (MAX_FILE_BYTES + 1), "big.bin": bytes(MAX_FILE_BYTES + 1), "z.md": LEAK})
    outcome = lint_everywhere(top)
    assert [(found.rule, found.path) for found in outcome.findings] == [
        ("limit-exceeded", "big.txt"),
        ("leaked-credential", "z.md"),
    ]
    assert skipped(outcome) == {"big.bin": "binary file", "big.txt": "too large"}


def test_text_of_exactly_the_limit_is_scanned_to_its_end(lint):
    filler = ("." * 1023 + "\n") * (MAX_FILE_BYTES // 1024)
    assert lint({"big.txt": filler[: -len(LEAK) - 1] + "\n" + LEAK}).only.rule == "leaked-credential"


def test_odd_names_come_through_unchanged(clone):
    names = sorted(["docs/发布 流程.md", 'docs/"quoted".md', "docs/two\nlines.md", "docs/a\tb.md", "-n.md", ":(x).md"])
    outcome = lint_everywhere(clone(dict.fromkeys(names, LEAK)))
    assert [found.path for found in outcome.of("leaked-credential")] == names


@pytest.mark.parametrize("source", SOURCES)
def test_a_name_that_is_not_utf8(clone, source):
    try:
        top = clone({os.fsdecode("说明.md".encode("gbk")): LEAK})
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert len(json.loads(run("--json", *source, cwd=top).stdout)["findings"]) == 1
    assert "leaked-credential" in run(*source, cwd=top).stdout


@pytest.mark.parametrize("source", SOURCES)
def test_chinese_names_in_the_c_locale(clone, source):
    top = clone({"teamai.yaml": None, "配置/teamai.yaml": TEAM, "配置/docs/发布 流程.md": "中文 " + LEAK}, "我的 团队")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    report = json.loads(run("check", "配置", "--json", *source, cwd=top, env=env).stdout)
    assert [finding["path"] for finding in report["findings"]] == ["配置/docs/发布 流程.md"]
    done = run("check", "配置", *source, cwd=top, env=env)
    assert (done.returncode, done.stderr) == (1, "")
