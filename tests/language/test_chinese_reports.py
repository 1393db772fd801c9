"""What the commands print in Chinese, and what stays as it is."""

import os
import shutil
import subprocess
import sys

import pytest
from wcwidth import wcswidth

from gate.pushing import BROKEN, SECRET, Pair
from kit import PROJECT, ROLES, TEAM, commit, git, roles, run, skill, workflow, write
from teamlint.language import load

RULES = load("zh").rules
CHINESE_TEAM = {"teamai.yaml": TEAM + "language: zh\n"}
HOUSE_RULE = {
    ".teamlint.yaml": "house-rules:\n"
    "  - { id: owner, kind: skill, level: warn, message: 'Name {an} owner', schema: { required: [owner] } }\n",
    "skills/ship/SKILL.md": skill("ship"),
}


@pytest.fixture
def faulty(tmp_path):
    return commit(shutil.copytree(PROJECT / "fixtures/faulty", tmp_path / "team"))


def has_chinese_finding(text, rule="unknown-scorer"):
    return f"= 问题: {RULES[rule].summary}\n" in text and f"= 建议: {RULES[rule].remedy}\n" in text


def test_the_text_report(faulty, snapshot):
    assert run("--lang", "zh", cwd=faulty).stdout == snapshot


@pytest.mark.parametrize(
    ("arguments", "closing"),
    [
        ([], "1 个失败。已检查工作区中的 2 个文件，涵盖 1 个上下文"),
        (["check", "--staged"], "已检查暂存区中的 2 个文件"),
        (["review", "--branch", "main"], "已检查 main 上的 2 个文件"),
        (["--base", "HEAD~", "--commits-since", "HEAD~"], "已对 1 个提交做泄露扫描；只列出 HEAD~ 之后新增的问题"),
        (["--only", "workflows"], "1 个失败（仅限 workflows；被 --only 隐藏的其他问题：无）。"),
    ],
)
def test_the_teams_language_holds_for_each_source(tmp_path, arguments, closing):
    done = run(*arguments, cwd=commit(commit(tmp_path, CHINESE_TEAM), BROKEN), env={"LC_ALL": "C"})
    assert (done.returncode, has_chinese_finding(done.stdout)) == (1, True)
    assert "there is no scorer `absent`" in done.stdout
    assert closing in done.stdout.splitlines()[-1]


def test_the_language_is_that_of_what_is_linted(tmp_path):
    write(commit(tmp_path, {**CHINESE_TEAM, **BROKEN}), {"teamai.yaml": TEAM})
    sources = [["--staged"], ["--branch", "main"], []]
    assert [has_chinese_finding(run(*each, cwd=tmp_path).stdout) for each in sources] == [True, True, False]


def test_the_locale_holds_without_a_parser(faulty):
    assert has_chinese_finding(run(cwd=faulty, env={"LANG": "zh_CN.UTF-8"}).stdout)


def test_the_flag_outranks_both(tmp_path):
    done = run("--lang", "en", cwd=write(tmp_path, {**CHINESE_TEAM, **BROKEN}), env={"LANG": "zh_CN.UTF-8"})
    assert (done.stdout.isascii(), "1 fail. Checked" in done.stdout) == (True, True)


def test_a_fault_elsewhere_in_the_settings_keeps_the_language(tmp_path):
    done = run(cwd=write(tmp_path, {"teamai.yaml": "team: orchard\nlanguage: zh\n"}))
    assert has_chinese_finding(done.stdout, "invalid-teamai-yaml")


@pytest.mark.parametrize("format_name", ["json", "sarif", "github", "gitlab", "junit", "markdown", "concise"])
def test_what_programs_read_does_not_change(faulty, format_name):
    english = run("--format", format_name, cwd=faulty)
    chinese = run("--format", format_name, "--lang", "zh", cwd=faulty, env={"LANG": "zh_CN.UTF-8"})
    assert (english.returncode, "unknown-scorer" in english.stdout) == (1, True)
    assert (chinese.returncode, chinese.stdout) == (1, english.stdout)


def test_json_does_not_change_with_the_team(tmp_path):
    def outputs(language):
        write(tmp_path, {"teamai.yaml": f"{TEAM}language: {language}\n", **BROKEN})
        return [run(*each, "--json", cwd=tmp_path).stdout for each in (["check"], ["--statistics"], ["rules"])]

    assert outputs("zh") == outputs("en")
    assert all("unknown-scorer" in each for each in outputs("zh"))


def test_of_the_written_reports_only_text_is_chinese(faulty):
    run("--lang", "zh", "--report", "text=../a.txt", "--report", "markdown=../a.md", cwd=faulty)
    assert has_chinese_finding((faulty / "../a.txt").read_text(encoding="utf-8"))
    assert "5 fail" in (faulty / "../a.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("encoding", "arguments", "says"),
    [
        ("gbk", [], "1 个失败。"),
        ("ascii", [], "1 fail. Checked"),
        ("ascii", ["--lang", "zh"], "1 个失败。".encode("ascii", "backslashreplace").decode()),
    ],
)
def test_a_terminal_that_is_not_utf8(tmp_path, encoding, arguments, says):
    write(tmp_path, {**CHINESE_TEAM, **BROKEN})
    command, env = [sys.executable, "-m", "teamlint", *arguments], os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding=encoding)
    assert (done.returncode, done.stderr, says in done.stdout) == (1, "", True)


def test_english_loads_no_catalogue(tmp_path):
    def loads(files):
        return "tomllib" in run(cwd=write(tmp_path, files), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert (loads({"teamai.yaml": TEAM}), loads(CHINESE_TEAM)) == (False, True)


def test_statistics_line_up(tmp_path):
    skills = {f"skills/s{at}/SKILL.md": skill("other") for at in range(10)}
    *rows, _, closing = run("--statistics", cwd=write(tmp_path, CHINESE_TEAM | BROKEN | skills)).stdout.splitlines()
    assert [row.rpartition("  ")[2] for row in rows] == [
        RULES["unknown-scorer"].summary,
        RULES["name-mismatch"].summary,
    ]
    assert len({wcswidth(row.rpartition("  ")[0]) for row in rows}) == 1
    assert closing.startswith("1 个失败、10 个警告。")


def test_the_list_of_rules(tmp_path):
    rows = run("rules", cwd=write(tmp_path, CHINESE_TEAM | HOUSE_RULE)).stdout.splitlines()
    summaries = {row.split()[0]: row.split(maxsplit=2)[2].removesuffix("（strict）") for row in rows}
    assert summaries == {id: text.summary for id, text in RULES.items()} | {"house/owner": "Name {an} owner"}


def test_the_flag_before_the_command_does_not_lint_the_folder_of_that_name(faulty):
    done = run("--lang", "zh", "rules", cwd=faulty)
    assert (done.returncode, "Put it before its options" in done.stderr) == (2, True)
    assert "仅限 rules" in run("--lang", "zh", "--only", "rules", cwd=faulty).stdout


def test_those_who_are_affected_are_joined_in_chinese(tmp_path):
    team = {ROLES: roles(dev={"workflows": "a"}, ops={"workflows": "a"}, qa={})}
    team["workflows/a/w.yaml"] = workflow("w", "id: a, prompt: Go, scorers: [absent]")
    assert "role dev、role ops" in run(cwd=write(tmp_path, CHINESE_TEAM | team)).stdout


def test_one_rule(tmp_path):
    outside = run("rules", "unknown-scorer", "--lang", "zh", cwd=tmp_path).stdout
    assert all(text in outside for text in (*RULES["unknown-scorer"], "级别 `fail`", "### Bad"))
    assert run("rules", "unknown-scorer", cwd=write(tmp_path, CHINESE_TEAM)).stdout == outside


def test_a_house_rule_keeps_its_words(tmp_path):
    said = run(cwd=write(tmp_path, CHINESE_TEAM | HOUSE_RULE)).stdout
    assert ("Name {an} owner" in said, "问题:" in said, "1 个警告。" in said) == (True, False, True)
    assert "Name {an} owner. 级别 `warn`" in run("rules", "house/owner", cwd=tmp_path).stdout


def test_the_commit_hook_and_the_push_gate(tmp_path):
    team = Pair(tmp_path, CHINESE_TEAM).guard("client")
    git(write(team.clone, BROKEN), "add", "-A")
    done = git(team.clone, "commit", "-m", "Break it", check=False)
    assert (done.returncode, has_chinese_finding(done.stderr)) == (1, True)
    team.commit({})
    done = git(team.clone, "push", check=False)
    assert (done.returncode, has_chinese_finding(done.stderr)) == (1, True)
    assert "teamlint: `main` 中新增 1 个失败。\n推送已被拒绝，没有发布任何内容。请修复并提交" in done.stderr


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_branch_without_the_team_has_its_language(tmp_path, side):
    team = Pair(tmp_path, CHINESE_TEAM).guard(side)
    team.git("switch", "--orphan", "teamai-learnings")
    team.commit({"learnings/clone.md": SECRET})
    done = git(team.clone, "push", "origin", "HEAD", check=False)
    assert (done.returncode, RULES["leaked-credential"].remedy in done.stderr) == (1, True)
