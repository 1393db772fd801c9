"""What `show` and `impact` follow from one file to another, and what they admit that they cannot."""

import json

import pytest
from click.testing import CliRunner

from kit import MEMBERS, NOBODY, ROLES, TEAM, agent, git, roles, run, scorer, workflow, write
from teamlint.cli.group import teamlint

TWO_ROLES = {ROLES: roles(dev={}, ops={"workflows": "ops", "agents": "ops", "scorers": "ops"})}
INNER = workflow("inner", "id: a, command: make")
HOOKS = "hooks: [{ id: fmt, description: d, event: Stop, command: sh bin/fmt.sh }]\n"
SERVERS = """servers:
  - { name: db, transport: stdio, command: psql }
  - { name: web, transport: http, url: "https://mcp.example.com/a" }
"""
RUNNERS = {"hooks/hooks.yaml": HOOKS, "mcp/mcp.yaml": SERVERS}


class Change:
    """`edits`, in the working tree of a repo that has committed `files`."""

    def __init__(self, folder, files, edits):
        git(write(folder, {"teamai.yaml": TEAM, **files}), "init")
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "Start")
        self.folder = write(folder, edits)
        self.text = self._printed("impact", "main", "--path", folder)
        self.report = json.loads(self._printed("impact", "main", "--path", folder, "--json"))
        (self.team,) = self.report["teams"]

    def _printed(self, *arguments):
        return CliRunner().invoke(teamlint, list(map(str, arguments)), catch_exceptions=False).stdout

    def who_meets(self, action, name):
        return [
            (group["contexts"], each.get("reason"))
            for group in self.team["groups"]
            for each in group["changes"]
            if (each["change"], each["name"]) == (action, name)
        ]

    def show(self, *arguments):
        return json.loads(self._printed("show", self.folder, "--format", "json", *arguments))["teams"][0]


@pytest.fixture
def change(tmp_path):
    return lambda files, edits: Change(tmp_path, files, edits)


def reasons(team):
    return {item["name"]: item["reason"] for item in team["withheld"]}


def test_a_called_workflow_that_moves_breaks_its_callers_for_those_who_lose_it(change):
    files = {
        "workflows/top.yaml": workflow("top", "id: t, workflow: outer"),
        "workflows/outer.yaml": workflow("outer", "id: o, workflow: inner", "id: p, prompt: p, needs: [o]"),
        "workflows/inner.yaml": INNER,
    }
    found = change(TWO_ROLES | files, {"workflows/inner.yaml": None, "workflows/ops/inner.yaml": INNER})
    assert found.who_meets("withheld", "outer") == found.who_meets("withheld", "top") == [(["role dev"], "no-workflow")]
    assert "! workflow outer  workflows/outer.yaml, withheld: step o needs workflow inner, which this" in found.text
    assert "step t needs workflow outer, which is withheld too" in found.text
    dev, ops = found.show("--role", "dev"), found.show("--role", "ops")
    assert (dev["received"], dev["models"]) == ([], [])
    assert ([row["name"] for row in ops["models"]], ops["withheld"]) == (["outer/p"], [])


@pytest.mark.parametrize("text", [None, "name: ["], ids=["deleted", "invalid"])
def test_a_lost_agent_breaks_the_workflow_unless_the_member_has_another(change, text):
    files = {"workflows/w.yaml": workflow("w", "id: a, prompt: p, agent: x")}
    files |= {"agents/x.yaml": agent("x"), "agents/ops/x.yaml": agent("x")}
    found = change(TWO_ROLES | files, {"agents/x.yaml": text})
    assert found.who_meets("withheld", "w") == [(["role dev"], "no-agent")]
    dev = found.show("--role", "dev")
    assert (reasons(dev)["w"], dev["models"]) == ("no-agent", [])


def test_an_agent_that_arrives_fixes_the_workflow(change):
    found = change({"workflows/w.yaml": workflow("w", "id: a, prompt: p, agent: x")}, {"agents/x.yaml": agent("x")})
    assert found.who_meets("added", "w") == [([NOBODY], "no-agent")]


@pytest.mark.parametrize(
    ("text", "action"), [(workflow("w", "id: a, prompt: q, agent: x"), "altered"), (None, "removed")]
)
def test_a_workflow_that_cannot_run_still_changes(change, text, action):
    found = change({"workflows/w.yaml": workflow("w", "id: a, prompt: p, agent: x")}, {"workflows/w.yaml": text})
    assert found.who_meets(action, "w") == [([NOBODY], None)]


def test_what_members_have_from_elsewhere_is_not_lacking(change):
    steps = ("id: a, prompt: p, agent: own", "id: b, prompt: p, agent: teamai-recall, needs: []")
    found = change({".teamlint.yaml": "extra-agents: [own]\n"}, {"workflows/w.yaml": workflow("w", *steps)})
    assert found.who_meets("added", "w") == [([NOBODY], None)]


def test_a_new_cycle_breaks_all_who_lead_into_it(change):
    files = {f"workflows/{a}.yaml": workflow(a, f"id: a, workflow: {b}") for a, b in (("top", "mid"), ("mid", "inner"))}
    circle = workflow("inner", "id: a, workflow: mid")
    found = change(files | {"workflows/inner.yaml": INNER}, {"workflows/inner.yaml": circle})
    assert reasons(found.show()) == dict.fromkeys(("top", "mid", "inner"), "cycle")
    assert found.text.count("leads into a cycle") == 3


def test_calling_a_workflow_twice_is_no_cycle(change):
    twice = workflow("w", "id: a, workflow: inner", "id: b, workflow: inner, needs: [a]")
    assert change({"workflows/inner.yaml": INNER}, {"workflows/w.yaml": twice}).show()["withheld"] == []


def test_a_step_that_loses_a_scorer_runs_unscored(change):
    files = {"workflows/w.yaml": workflow("w", "id: a, prompt: p, scorers: [q]"), "scorers/q.md": scorer()}
    found = change(TWO_ROLES | files, {"scorers/q.md": None, "scorers/ops/q.md": scorer()})
    assert (found.who_meets("unscored", "w/a"), found.who_meets("withheld", "w")) == ([(["role dev"], None)], [])
    assert "! step w/a  runs without scorer q" in found.text
    assert [(each["name"], each["scorer"]) for each in found.show("--role", "dev")["unscored"]] == [("w/a", "q")]


def test_a_step_that_gets_its_scorer(change):
    found = change({"workflows/w.yaml": workflow("w", "id: a, prompt: p, scorers: [q]")}, {"scorers/q.md": scorer()})
    assert "+ step w/a  gets its scorer q" in found.text


@pytest.mark.parametrize(
    ("sharing", "name"),
    [
        ("hooks: { requireTeamScripts: true }", "fmt"),
        ("mcp: { allowedCommands: [npx] }", "db"),
        ("mcp: { allowedHosts: ['*.example.org'] }", "web"),
    ],
)
def test_what_sharing_stops_is_withheld(change, sharing, name):
    found = change(RUNNERS, {"teamai.yaml": TEAM + f"sharing: {{ {sharing} }}\n"})
    assert found.who_meets("withheld", name) == [([NOBODY], "not-allowed")]
    assert (reasons(found.show()), found.report["complete"]) == ({name: "not-allowed"}, True)
    assert "in teamai.yaml stops it" in found.text


@pytest.mark.parametrize("text", [None, "team: [", "team: orchard\n", TEAM + "sharing: 5\n", ""])
def test_unusable_settings_stop_everything(change, text):
    limited = TEAM + "sharing: { hooks: { requireTeamScripts: true } }\n"
    found = change(RUNNERS | TWO_ROLES | {"teamai.yaml": limited}, {"teamai.yaml": text})
    assert (found.report["changed"], found.team["stoppedBy"]["after"]) == (True, ["teamai.yaml"])
    assert found.text.startswith("Pull stops for everyone")
    assert ("3 of 3 contexts affected" in found.text, found.team["groups"]) == (True, [])


def members(listed, default="dev"):
    return {MEMBERS: f"version: 1\nmembers: {{ {listed} }}\ndefault: [{default}]\n"}


@pytest.mark.parametrize(
    ("before", "after", "expected", "line"),
    [
        (members("u1: [dev]"), members("u1: [ops]"), [("u1", ["dev"], ["ops"])], "gained role ops; lost role dev"),
        (members("u1: [dev, ops]"), members(""), [("u1", ["dev", "ops"], ["dev"])], "- user u1  lost role ops"),
        (members("u1: [dev]"), members("u1: [dev]", "ops"), [(None, ["dev"], ["ops"])], "users who are not listed"),
        (members("u1: [ops, dev]"), members("u1: [dev, ops]"), [("u1", ["ops", "dev"], ["dev", "ops"])], "primary"),
        ({}, members(""), [(None, None, ["dev"])], "their own choice → role dev"),
        (members(""), {MEMBERS: "members: ["}, [(None, ["dev"], [])], "! users who are not listed"),
        (members(""), members("u1: [dev, undeclared]"), [], "No change"),
    ],
)
def test_who_gains_or_loses_a_role(change, before, after, expected, line):
    found = change(TWO_ROLES | before, after)
    assert [(each["user"], each["before"], each["after"]) for each in found.team["assignments"]] == expected
    assert (line in found.text, found.report["changed"]) == (True, bool(expected))


BESIDE = RUNNERS | {
    "teamai.yaml": TEAM + "scripts: { postPull: { path: setup/run.sh } }\n",
    "tags.yaml": "rules: { a: [x] }\n",
    "tools/mine.yaml": "schemaVersion: v1alpha1\nname: mine\nextends: claude\n",
    "hooks/old.sh": "true\n",
}


@pytest.mark.parametrize(
    ("path", "addition"),
    [
        ("teamai.yaml", "submodules: true\n"),
        ("tags.yaml", "skills: { b: [y] }\n"),
        ("tools/mine.yaml", "command: mine\n"),
        ("hooks/hooks.yaml", "builtin: { disabled: [pull] }\n"),
        ("hooks/old.sh", None),
        *[(path, "true\n") for path in ("hooks/old.sh", "mcp/serve.py", "bin/fmt.sh", "setup/run.sh", "setup/lib.sh")],
    ],
)
def test_what_may_matter_is_never_called_no_change(change, path, addition):
    found = change(BESIDE, {path: addition and BESIDE.get(path, "") + addition})
    assert (found.report["changed"], found.report["complete"], found.team["untraced"]) == (True, False, [path])
    assert f"Members may be affected by changes that cannot be traced: {path}.\n" in found.text


def test_a_traced_change_does_not_hide_an_untraced_one_in_its_file(change):
    edited = HOOKS.replace("Stop", "SessionEnd") + "builtin: { disabled: [pull] }\n"
    found = change(RUNNERS, {"hooks/hooks.yaml": edited})
    assert (found.who_meets("altered", "fmt"), found.team["untraced"]) == ([([NOBODY], None)], ["hooks/hooks.yaml"])
    assert "cannot be traced: hooks/hooks.yaml." in found.text


def test_an_allow_list_stops_a_host_from_a_variable(change):
    limited = TEAM + "sharing: { mcp: { allowedHosts: [example.org] } }\n"
    found = change({"mcp/mcp.yaml": SERVERS.replace("mcp.example.com", "${HOST}")}, {"teamai.yaml": limited})
    assert (found.team["untraced"], "an allow-list" in found.text) == ([], True)


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"teamai.yaml": TEAM + "sharing: { mcp: { autoApply: false } }\n"}, "`autoApply` is off"),
        ({"rules/.removed": "style\n"}, "rules/.removed deletes it"),
    ],
)
def test_what_keeps_a_resource_from_everyone_is_traced(change, files, says):
    assert says in change({"mcp/mcp.yaml": SERVERS, "rules/style.md": "Be brief.\n"}, files).text


def test_comments_and_unrelated_files_are_no_change(change):
    edits = {path: "# Ours.\n" + text for path, text in BESIDE.items() if path.endswith(".yaml")}
    found = change(BESIDE, edits | dict.fromkeys(("README.md", "hooks/README.md", "bin/other.sh"), "Hello.\n"))
    assert (found.report["changed"], found.report["complete"]) == (False, True)
    assert found.text.startswith("No change in what members receive.")


@pytest.mark.parametrize(
    ("user", "context", "source"),
    [("u1", "role ops", "members"), ("u2", "assigned no role", "members"), ("u3", "role dev", "default")],
)
def test_show_takes_a_users_roles_from_the_team(change, user, context, source):
    team = change(TWO_ROLES | members("u1: [ops], u2: []"), {}).show("--user", user)
    assert (team["context"], team["user"]) == (context, {"name": user, "rolesFrom": source})


def test_a_user_who_is_not_listed_is_said_to_be(tmp_path):
    done = run("show", "--user", "u3", cwd=write(tmp_path, {"teamai.yaml": TEAM} | TWO_ROLES | members("", "")))
    assert done.stdout.startswith(f"User u3 (assigned no role), in the working tree\n{MEMBERS} does not list")


def test_both_spellings_of_the_tools_option(change):
    found = change({}, {})
    assert found.show("--tools", "claude,codex")["tools"] == found.show("--tool", "claude", "--tool", "codex")["tools"]
    done = run("impact", "main", "--tools", "codex", "--json", "--format", "json", cwd=found.folder)
    assert json.loads(done.stdout)["teams"][0]["tools"] == ["codex"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("show --user u1", "--user needs `manifest/members.yaml`"),
        ("show --user u1 --role dev", "--user or --role"),
        ("show --json --format text", "--json or --format text"),
        ("show --graph --format json", "--graph or --format"),
        ("impact main --json --format markdown", "--json or --format markdown"),
    ],
)
def test_options_that_do_not_fit(change, arguments, cause):
    done = run(*arguments.split(), cwd=change(TWO_ROLES, {}).folder)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)
