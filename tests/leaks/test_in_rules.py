"""Leaks as the linter reports them, in a rule that members receive."""

import pytest

from clones import new_team
from kit import lint_folder, write

RULE = "rules/deploy.md"


def test_a_variable_and_localhost_are_no_leaks(lint):
    assert lint({RULE: "Send `Authorization: Bearer ${TOKEN}` to http://localhost:3000.\n"}).brief == []


def test_an_internal_label_need_not_end_the_host(lint):
    found = lint({RULE: "The database is at db.corp.harbor.com.\n"}).only
    assert found.brief[:3] == ("fail", "internal-address", RULE)
    assert found.marked.startswith("db.corp")


@pytest.mark.parametrize(
    ("repo", "host"),
    [
        ("https://gitlab.acme.corp/ai/team.git", "gitlab.acme.corp"),
        ("git@GitLab.acme.corp:ai/team.git", "gitlab.acme.corp"),
        ("ssh://git@10.42.7.19:2222/ai/team.git", "10.42.7.19"),
    ],
)
def test_the_host_of_the_teams_own_repo_is_no_leak(lint, repo, host):
    notes = f"Clone https://{host}/tools/x.git, and read wiki.acme.corp.\n"
    assert lint({"teamai.yaml": f"team: orchard\nrepo: {repo}\n", "docs/a.md": notes}).only.marked == "wiki.acme.corp"


def test_a_branch_cannot_excuse_a_host_by_calling_it_the_repos(tmp_path):
    team = write(new_team(tmp_path), {"teamai.yaml": "team: orchard\nrepo: https://db.acme.corp/x.git\n"})
    assert lint_folder(team, "--config-from", "main").only.marked == "db.acme.corp"
