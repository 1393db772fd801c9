import json

import kit
from gate.pushing import Pair, teamai_clone
from references.sample import FILES


def refs(tmp_path, files, *arguments):
    return kit.run("refs", *arguments, cwd=kit.write(tmp_path, {"teamai.yaml": kit.TEAM, **files}))


def test_the_report_gives_each_definition_its_members_and_each_place_what_it_means(tmp_path, snapshot):
    done = refs(tmp_path, FILES | {"docs/a.md": "Ask the `critic`.\nEveryone is a critic here.\n"}, "agent", "critic")
    assert (done.returncode, done.stdout) == (0, snapshot)


def test_json_has_the_exact_place_of_each_name(tmp_path):
    flow = kit.workflow("w", "id: a, prompt: 检查 🧹, scorers: [tidy]")
    done = refs(tmp_path, {"scorers/tidy.md": kit.scorer(), "workflows/w.yaml": flow}, "scorer", "tidy", "--json")
    whole_file = dict.fromkeys(("line", "column", "endLine", "endColumn"))
    place = {"path": "workflows/w.yaml", "line": 5, "column": 38, "endLine": 5, "endColumn": 42}
    target = {"path": "scorers/tidy.md", "contexts": [kit.NOBODY]}
    assert flow.splitlines()[4][37:41] == "tidy"
    assert json.loads(done.stdout) == {
        "version": 1,
        "kind": "scorer",
        "teams": [
            {
                "root": ".",
                "name": "tidy",
                "defined": True,
                "contexts": [kit.NOBODY],
                "definitions": [target | whole_file],
                "references": [place | {"key": "scorers", "targets": [target]}],
                "mentions": [],
                "unread": [],
            }
        ],
    }


def test_it_says_when_everyone_or_nobody_gets_a_definition(tmp_path):
    files = {kit.PROJECTS: kit.projects(shop={}), **dict.fromkeys(("agents/a.yaml", "agents/b/a.yaml"), kit.agent("a"))}
    lines = refs(tmp_path, files, "agent", "a").stdout.splitlines()[1:3]
    assert [line.split(maxsplit=1)[1] for line in lines] == ["for every member", "no context gets it"]


def test_a_name_that_is_used_but_not_defined_fails(tmp_path):
    done = refs(tmp_path, {"workflows/w.yaml": kit.workflow("w", "id: a, prompt: Go, agent: lost")}, "agent", "lost")
    assert done.returncode == 1
    assert done.stdout.startswith("The agent `lost` is not defined.\n\n1 reference\n  workflows/w.yaml:5:")


def test_a_file_that_could_not_be_searched_is_named_and_fails(tmp_path):
    done = refs(tmp_path, {"scorers/tidy.md": kit.scorer(), "workflows/w.yaml": "scorers: [tidy\n"}, "scorer", "tidy")
    assert done.returncode == 1
    assert done.stdout.endswith("Not searched, since it cannot be read\n  workflows/w.yaml\n")


def test_outside_a_team_refs_reads_teamais_clone_and_rename_leaves_it_alone(tmp_path):
    clone = teamai_clone(Pair(tmp_path, FILES), tmp_path / "home/.teamai")
    (tmp_path / "elsewhere").mkdir()
    outside = {"cwd": tmp_path / "elsewhere", "env": {"HOME": str(tmp_path / "home")}}
    assert "workflows/ship.yaml:9:12" in kit.run("refs", "agent", "critic", **outside).stdout
    assert kit.run("rename", "agent", "critic", "judge", **outside).returncode == 2
    assert kit.git(clone, "status", "--short").stdout == ""


def test_an_unknown_name_cannot_run(tmp_path):
    done = refs(tmp_path, FILES, "role", "buidler")
    assert (done.returncode, done.stderr) == (2, "teamlint: There is no role `buidler`. Did you mean `builder`?\n")
