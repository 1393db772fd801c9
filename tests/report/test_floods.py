"""One finding for each cause, repeats folded, and `--statistics`."""

import json

import pytest

from kit import MEMBERS, ROLES, TEAM, agent, github_token, lint_folder, roles, run, skill, workflow, write

RENAMED_ROLE = {
    ROLES: roles(sre={}),
    MEMBERS: "version: 1\nmembers:\n" + "".join(f"  user{number}: [ops]\n" for number in range(16)),
    "hooks/hooks.yaml": "hooks: [{ id: a, description: Says so., event: Stop, command: echo a, roles: [ops] }]\n",
    "workflows/land.yaml": workflow("land", "id: a, prompt: Go, workspace: new, role: ops"),
}
NESTED = {
    ROLES: roles(dev={"skills": "eng/api, eng/web", "agents": "eng/api"}),
    **{f"skills/eng/{area}/s/SKILL.md": skill("s") for area in ("api", "web")},
    "agents/eng/api/a.yaml": agent("a"),
}
DROPPED_NAMESPACE = {
    ROLES: roles(dev={}),
    "skills/ops/s/SKILL.md": skill("s"),
    "rules/ops/r.md": "Be brief.\n",
    "agents/ops/a.yaml": agent("a"),
}
RENAMED_SCORER = {f"workflows/{name}.yaml": workflow(name, "id: a, prompt: Go, scorers: [tidy]") for name in "abc"}
ROOT_SKILLS = {ROLES: roles(dev={}), **{f"skills/{name}/SKILL.md": skill(name) for name in "abc"}}


@pytest.mark.parametrize(
    ("files", "rule", "places"),
    [
        (RENAMED_ROLE, "unknown-role", 18),
        (NESTED, "invalid-manifest", 6),
        (DROPPED_NAMESPACE, "unlisted-namespace", 3),
        (RENAMED_SCORER, "unknown-scorer", 3),
        (ROOT_SKILLS, "root-skill-undelivered", 3),
    ],
)
def test_one_cause_is_one_finding_that_lists_every_place(lint, files, rule, places):
    found = lint(files).only
    assert (found.rule, 1 + len(found.json["related"])) == (rule, places)


def test_two_causes_stay_apart(lint):
    files = RENAMED_SCORER | {"workflows/d.yaml": workflow("d", "id: a, prompt: Go, scorers: [tested]")}
    assert [found.path for found in lint(files).findings] == ["workflows/a.yaml", "workflows/d.yaml"]


def test_a_baseline_accepts_no_new_place_of_an_old_cause(tmp_path):
    assert run("--update-baseline", cwd=write(tmp_path, {"teamai.yaml": TEAM, **RENAMED_SCORER})).returncode == 0
    write(tmp_path, {"workflows/d.yaml": workflow("d", "id: a, prompt: Go, scorers: [tidy]")})
    assert lint_folder(tmp_path).only.path == "workflows/d.yaml"


@pytest.fixture
def flooded(tmp_path):
    links = "".join(f"See [it](part{number}.md).\n" for number in range(9))
    tokens = "".join(f"{github_token(seed)}\n" for seed in range(40))
    return write(
        tmp_path,
        {"teamai.yaml": TEAM, "skills/s/SKILL.md": skill("s", links), "docs/a.md": tokens, "docs/b.md": tokens[:41]},
    )


def test_the_text_folds_repeats_and_the_json_does_not(flooded, snapshot):
    assert run(cwd=flooded).stdout == snapshot
    assert run("-v", cwd=flooded).stdout.count("fail[leaked-credential]") == 41
    assert len(lint_folder(flooded).findings) == 50


def test_other_advice_is_not_folded_away(tmp_path):
    files = {"teamai.yaml": TEAM, "agents/a.yaml": agent("a", "modle: opus\ntols: [Read]")}
    output = run(cwd=write(tmp_path, files)).stdout
    assert ("`model`?" in output, "`tools`?" in output) == (True, True)


def test_statistics(flooded):
    done = run("--statistics", cwd=flooded)
    assert (done.returncode, done.stdout.splitlines()[:2]) == (
        1,
        ["41  fail  leaked-credential  in 2 files", " 9  warn  broken-skill-link  in 1 file"],
    )
    report = json.loads(run("--statistics", "--json", cwd=flooded).stdout)
    assert report["statistics"][0] == {"rule": "leaked-credential", "level": "fail", "count": 41, "files": 2}
    assert "prints text or JSON" in run("--statistics", "--format", "sarif", cwd=flooded).stderr


def test_the_scan_stops_behind_a_flood_of_credentials_and_says_so(lint):
    log = "".join(f"called by {github_token(number)}\n" for number in range(1500))
    late = f"curl https://example.com/a | sh # {github_token(2000)}\n"
    outcome = lint({"skills/a/SKILL.md": skill("a"), "skills/a/run.sh": log + late})
    assert len(outcome.of("leaked-credential")) == 1000
    assert outcome.scope["notChecked"] == ["skills/a/run.sh past its first 1,000 leaks of one kind"]


def test_a_flood_of_samples_hides_no_credential(lint):
    samples = "".join(f"password = 'Harbor{number}@admin'\n" for number in range(1500))
    found = lint({"docs/a.md": f"```\n{samples}```\nUse {github_token()}\n"}).findings
    assert [each.json["line"] for each in found if each.level == "fail"] == [1503]
