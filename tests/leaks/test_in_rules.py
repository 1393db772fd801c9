"""Leaks as the linter reports them, in a rule that members receive."""

RULE = "rules/deploy.md"


def test_a_variable_and_localhost_are_no_leaks(lint):
    assert lint({RULE: "Send `Authorization: Bearer ${TOKEN}` to http://localhost:3000.\n"}).brief == []


def test_an_internal_label_need_not_end_the_host(lint):
    found = lint({RULE: "The database is at db.corp.example.com.\n"}).only
    assert found.brief[:3] == ("fail", "internal-address", RULE)
    assert found.marked.startswith("db.corp")
