"""A team's own rules, from the example package that the documentation shows."""

import json
import re
import subprocess
import sys

import pytest

from kit import PROJECT, TEAM, github_token, run, skill, write

CONFIG = ".teamlint.yaml"
MORE_RULES = """
def echo(repo):
    return [Problem("teamai.yaml", f"it says {repo.text('notes.txt').split()[-1]}", "Nothing.", line=2)]

ECHO = [Rule("echo", "fail", "Repeats a file.", echo)]
CRASH = [Rule("crash", "fail", "Crashes.", lambda repo: 1 / 0)]
WRONG = ["owner"]
"""
MORE_ENTRY_POINTS = 'echo = "acme_rules:ECHO"\ncrash = "acme_rules:CRASH"\nwrong = "acme_rules:WRONG"\n'
MORE_ENTRY_POINTS += 'house = "acme_rules:ECHO"\n'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    page = (PROJECT / "docs/reference/plugins.md").read_text(encoding="utf-8")
    code, project = (re.search(rf"(?s)```{language}\n(.*?)```", page)[1] for language in ("python", "toml"))
    folder = tmp_path_factory.mktemp("plugin")
    write(folder / "source", {"acme_rules.py": code + MORE_RULES, "pyproject.toml": project + MORE_ENTRY_POINTS})
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder / "site", folder / "source"]
    subprocess.run(install, check=True, capture_output=True)
    return folder / "site"


@pytest.fixture
def check(site, tmp_path):
    def check_files(files, *flags):
        write(tmp_path, {"teamai.yaml": TEAM, **files})
        return run("--json", *flags, cwd=tmp_path, env={"PYTHONPATH": str(site)})

    return check_files


def findings(done):
    return [(each["level"], each["rule"], each["path"], each["line"]) for each in json.loads(done.stdout)["findings"]]


SKILLS = {"skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b", extra="metadata: { owner: ops }")}


def test_a_plugin_runs_only_when_the_config_names_it(check):
    assert findings(check(SKILLS)) == []
    found = findings(check({**SKILLS, CONFIG: "plugins: [acme]\n"}))
    assert found == [("warn", "acme/skill-without-owner", "skills/a/SKILL.md", 1)]


def test_its_rules_are_configured_like_any_other(check):
    files = {**SKILLS, CONFIG: "plugins: [acme]\nrules: { acme/skill-without-owner: fail }\n"}
    assert check(files).returncode == 1
    assert findings(check(files, "--ignore", "acme/skill-without-owner")) == []
    accepted = skill("a", body="<!-- teamlint: ignore-file[acme/skill-without-owner] -->")
    assert findings(check({**files, "skills/a/SKILL.md": accepted})) == []


@pytest.mark.parametrize(("name", "says"), [("acne", "not installed"), ("wrong", "list of rules")])
def test_a_plugin_that_cannot_run_fails_the_lint(check, name, says):
    done = check({CONFIG: f"plugins: [{name}]\nrules: {{ {name}/x: fail }}\n"})
    assert findings(done) == [("fail", "invalid-config", CONFIG, 1)]
    assert says in done.stdout


def test_a_crash_is_one_line(check):
    done = check({CONFIG: "plugins: [crash]\n"})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "crash/crash" in done.stderr


def test_a_plugin_cannot_print_a_secret(check):
    password = github_token()[4:]
    done = check({CONFIG: "plugins: [echo]\n", "notes.txt": f"password: {password}\n"}, "--ignore", "leaks")
    assert findings(done) == [("fail", "echo/echo", "teamai.yaml", 2)]
    assert password not in done.stdout


def test_teamlint_rules_lists_and_explains_them(site, tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, CONFIG: "plugins: [acme]\n"})
    listing, page = (
        run("rules", *arguments, cwd=tmp_path, env={"PYTHONPATH": str(site)}).stdout
        for arguments in ([], ["acme/skill-without-owner"])
    )
    assert re.search(r"(?m)^acme/skill-without-owner +warn +A skill names no owner\.$", listing)
    assert "the plugin `acme`" in page


def test_a_house_rule_cannot_take_the_id_of_a_plugins_rule(check):
    house = "house-rules: [{ id: echo, kind: skill, level: warn, message: Own it., schema: { required: [owner] } }]\n"
    done = check({CONFIG: "plugins: [house]\n" + house}, "--select", "invalid-config")
    assert findings(done) == [("fail", "invalid-config", CONFIG, 2)]
