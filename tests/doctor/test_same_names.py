"""`doctor` takes the options of `show`, and uses its words."""

import json

import pytest

from kit import ALIASES, PROJECTS, ROLES, aliases, projects, roles, scorer, write


@pytest.fixture(autouse=True)
def team(machine):
    write(machine.team, {ROLES: roles(a={}, b={}, **{"'b,c'": {}}), PROJECTS: projects(p={}, q={})})


@pytest.mark.parametrize(
    ("flags", "role_ids", "project_ids", "context"),
    [
        ("--role a,b --project p,q", ["a", "b"], ["p", "q"], "role a + role b + project p + project q"),
        ("--role b,c", ["b,c"], [], "role b,c"),
    ],
)
def test_a_list_is_split_unless_it_is_an_id(machine, flags, role_ids, project_ids, context):
    member = machine.audit(*flags.split())["member"]
    assert (member["roles"], member["projects"]) == (role_ids, project_ids)
    assert json.loads(machine.run("show", "--json", *flags.split()).stdout)["teams"][0]["context"] == context


@pytest.mark.parametrize("flags", ["--role a,c", "--project r", "--json --format text"])
def test_both_refuse_alike(machine, flags):
    doctor, show = (machine.run(command, *flags.split()) for command in ("doctor", "show"))
    assert (doctor.returncode, show.returncode) == (2, 2)
    assert doctor.stderr.replace("doctor", "show") == show.stderr != ""


@pytest.mark.parametrize("model", ["", "model: opus", "model: fast", "model: strong"])
def test_both_describe_a_model_alike(machine, model):
    write(machine.team, {ALIASES: aliases(fast="claude: m1", strong="codex: m2"), "scorers/q.md": scorer(model)})
    machine.install("claude")
    doctor, show = (json.loads(machine.run(command, "--format", "json").stdout) for command in ("doctor", "show"))
    cell = show["teams"][0]["models"][0]["tools"]["claude"]
    del cell["via"]
    assert {key: doctor["scorers"][0][key] for key in cell} == cell
