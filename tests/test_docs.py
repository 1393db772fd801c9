"""The manual keeps up with the product."""

import re

import pytest

from kit import PROJECT, run
from teamlint.report.rules import manual
from teamlint.scaffold.manual import refreshed

DOCS = sorted(page.relative_to(PROJECT).as_posix() for page in (PROJECT / "docs").rglob("*.md"))


def read(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def test_the_page_of_rules_is_current():
    assert read("docs/reference/rules.md") == manual(), "Run `make docs`."


def test_the_page_of_formats_is_current():
    page = read("docs/reference/team-repo.md")
    emptied = re.sub(r"(?ms)^(<!-- (?!end|`)[^\n]* -->\n).*?(?=^<!-- end -->)", r"\1", page)
    assert "`samplingRate`" not in emptied
    assert page == refreshed(emptied), "Run `make docs`."


def test_the_examples_of_formats_are_valid(lint):
    paths = ["scorers/dev/tidy.md", "workflows/NAME.yaml", "models/aliases.yaml", "manifest/roles.yaml"]
    examples = re.findall(r"(?s)```(?:yaml|markdown)\n(.*?)```", read("docs/reference/team-repo.md"))
    assert lint(dict(zip(paths, examples, strict=True))).brief == []


@pytest.mark.parametrize("page", ["README.md", "README.zh-CN.md", *DOCS])
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", read(page))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", read((PROJECT / page).parent / path if path else page))
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\((docs/.*?)[#)]", read("README.md"))) == set(DOCS)


def test_every_flag_of_check_is_documented():
    flags = set(re.findall(r"--[a-z-]+", run("check", "--help", cwd=PROJECT).stdout)) - {"--help", "--verbose"}
    assert flags <= set(re.findall(r"--[a-z-]+", read("docs/reference/commands.md")))


def test_the_example_config_is_valid(lint):
    example = re.search(r"(?s)```yaml\n(.*?)```", read("docs/reference/configuration.md"))[1]
    assert lint({".teamlint.yaml": example}).brief == []


def test_a_rule_explains_itself():
    assert "### Bad" in run("rules", "unknown-scorer", cwd=PROJECT).stdout
    assert re.search(r"(?m)^unknown-scorer +fail ", run("rules", cwd=PROJECT).stdout)


@pytest.mark.parametrize(("words", "offered"), [("im", "impact"), ("check --sta", "--staged"), ("--sta", "--staged")])
def test_shell_completion(words, offered):
    env = {
        "_TEAMLINT_COMPLETE": "bash_complete",
        "COMP_WORDS": f"teamlint {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert f"plain,{offered}" in run(cwd=PROJECT, env=env).stdout.splitlines()
