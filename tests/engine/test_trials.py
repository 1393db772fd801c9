"""Which fixes are made, which are held back, and the edits that reports carry."""

import json

import pytest

from edits import with_edits
from kit import (
    ALIASES,
    ROLES,
    TEAM,
    agent,
    aliases,
    commit,
    contents,
    git,
    github_token,
    lint_folder,
    made_up,
    roles,
    run,
    scorer,
    skill,
    workflow,
    write,
)
from teamlint.engine.run import Run
from teamlint.engine.trials import Held, tried
from teamlint.rules.settings import Flags
from teamlint.source.open import Source, open_trees

FLOW, AGENT, ENV, CONFIG = "workflows/w.yaml", "agents/critic.yaml", "env/env.yaml", ".teamlint.yaml"
BASE = {
    "teamai.yaml": TEAM,
    "scorers/tidy.md": scorer(),
    ALIASES: aliases(strong="claude: opus, codex: gpt-5"),
    AGENT: agent("critic"),
    CONFIG: "tools: [claude, codex]\n",
}
INSTANCE = "schemaVersion: v1alpha1\nname: {}\nextends: claude\nhome: {{ dir: .own, env: OWN }}\n"
SERVER = "servers:\n  - name: git\n    transport: stdio\n    command: git-mcp\n    args: ['${{{}}}']\n"
HOOK = "hooks:\n  - {{ id: a, description: 守卫, event: {}, matcher: {}, command: make }}\n"


def step(extra="continue_on_failure: false"):
    needs = "" if extra.startswith(("needs", "depends")) else "needs: [], "
    return workflow("w", "id: build, command: make", f"id: b, prompt: 去吧😀, model: strong, {needs}{extra}")


def fixed(folder, files, *flags):
    """The files that --fix changes, having checked that the report's edits change them in the same way."""
    before = contents(write(folder, BASE | files))
    offered = [each.json for each in lint_folder(folder, *(it for it in flags if it != "--unsafe-fixes")).all]
    lint_folder(folder, "--fix", *flags)
    after = contents(folder)
    assert with_edits(before, [it for it in offered if it["fix"] == "safe" or "--unsafe-fixes" in flags]) == after
    return {path: data.decode() for path, data in after.items() if data != before.get(path)}


@pytest.mark.parametrize(
    ("path", "wrong", "right", "safety"),
    [
        (FLOW, step("scorers: [tdiy]"), step("scorers: [tidy]"), "unsafe"),
        (FLOW, step("scorers: ['tdiy']"), step("scorers: ['tidy']"), "unsafe"),
        (FLOW, step("scorer: tidy"), step("scorers: [tidy]"), "safe"),
        (FLOW, step('scorer: "tdiy"'), step('scorers: ["tidy"]'), "unsafe"),
        (FLOW, step("agent: critik"), step("agent: critic"), "unsafe"),
        (FLOW, step("needs: [biuld]"), step("needs: [build]"), "unsafe"),
        (FLOW, step("depends_on: build"), step("needs: [build]"), "unsafe"),
        (
            FLOW,
            step("""needs: [build], if: "steps.biuld.outcome == 'failde'" """),
            step("""needs: [build], if: "steps.build.outcome == 'failed'" """),
            "unsafe",
        ),
        (FLOW, step().replace("name: w", "name: 'ship'"), step().replace("name: w", "name: 'w'"), "safe"),
        (AGENT, agent("critic", "model: storng"), agent("critic", "model: strong"), "unsafe"),
        (AGENT, agent("critic", "targets: [claud]"), agent("critic", "targets: [claude]"), "unsafe"),
        (AGENT, agent("critic", "tools: [Read, Grpe]"), agent("critic", "tools: [Read, Grep]"), "unsafe"),
        (AGENT, agent("reviewer"), agent("critic"), "unsafe"),
        (AGENT, agent("'Bob''s'"), agent("'critic'"), "unsafe"),
        (AGENT, agent(r'"\u8BC4\u5BA1"'), agent('"critic"'), "unsafe"),
        (FLOW, step("agent: crit"), step("agent: critic"), "unsafe"),
        (FLOW, step("agent: kritic"), step("agent: critic"), "unsafe"),
        (FLOW, step("maxturn: 3"), step("max_turns: 3"), "safe"),
        (FLOW, step("csorrs: [tidy]"), step("scorers: [tidy]"), "unsafe"),
        (FLOW, step("workspace: now"), step("workspace: new"), "unsafe"),
        ("scorers/tidy.md", scorer("sampleRate: 1"), scorer("samplingRate: 1"), "safe"),
        ("agents/12.yaml", agent("twelve"), agent('"12"'), "unsafe"),
        ("skills/ship/SKILL.md", skill("发布  # why"), skill("ship  # why"), "unsafe"),
        ("skills/2026/SKILL.md", skill("year"), skill('"2026"'), "unsafe"),
        ("tools/own.yaml", INSTANCE.format("mine"), INSTANCE.format("own"), "safe"),
        ("tags.yaml", "rlues: {}\n", "rules: {}\n", "unsafe"),
        ("scorers/scoring.yaml", "isolation: verifed\n", "isolation: verified\n", "safe"),
        ("hooks/hooks.yaml", HOOK.format("PreTooluse", "Bash"), HOOK.format("PreToolUse", "Bash"), "unsafe"),
        (
            "hooks/hooks.yaml",
            HOOK.format("PreToolUse", "Edit|Wirte"),
            HOOK.format("PreToolUse", "Edit|Write"),
            "unsafe",
        ),
        (CONFIG, "rules:\n  unknwon-key: warn\n", "rules:\n  unknown-key: warn\n", "safe"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_a_wrong_word_is_fixed(tmp_path, path, wrong, right, safety, saved):
    assert lint_folder(write(tmp_path, BASE | {path: saved(wrong)})).only.json["fix"] == safety
    assert fixed(tmp_path, {path: saved(wrong)}) == ({path: saved(right)} if safety == "safe" else {})
    assert fixed(tmp_path, {path: saved(wrong)}, "--unsafe-fixes") == {path: saved(right)}
    assert lint_folder(tmp_path).findings == []


@pytest.mark.parametrize(
    "files",
    [
        {AGENT: agent("critic", "mode: subagent")},
        {FLOW: step("timeoutMinutes: 5")},
        {AGENT: agent("critic", "module: billing")},
        {AGENT: agent("critic", "allowedTools: [Read]")},
        {"mcp/mcp.yaml": SERVER.format("GITLAB_HOST"), ENV: "variables: [{ key: GITHUB_HOST, value: a }]\n"},
        {FLOW: step("scorers: [tidx]"), "scorers/tide.md": scorer()},
        {FLOW: step("scorers: [&name tdiy]")},
        {AGENT: agent("&name reviewer", "model: *name")},
        {"hooks/hooks.yaml": HOOK.format("PreToolUse", "'Bash(git push:*)'")},
    ],
)
def test_what_may_mean_something_else_has_no_fix(tmp_path, files):
    assert fixed(tmp_path, files, "--unsafe-fixes") == {}
    findings = [each for each in lint_folder(tmp_path).all if each.path in files]
    assert findings
    assert {(each.json["fix"], each.json["fixHeld"]) for each in findings} == {(None, None)}


def linking(target, present):
    return {"skills/ship/SKILL.md": skill("ship") + f"See [this]({target}).\n", f"skills/ship/{present}": "Notes.\n"}


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        ({FLOW: step().replace("steps:", "invoke: disallow\nsteps:")}, "allow"),
        ({FLOW: step("permissions: attended")}, "unattended"),
        ({FLOW: step("min_turns: 3")}, "max_turns"),
        ({FLOW: step("continue_on_success: true")}, "continue_on_failure"),
        ({FLOW: step("agent: go-critic")}, "critic"),
        (
            {FLOW: step("end: not-approved").replace("steps:", "ends: { approved: succeeded }\nsteps:")},
            "approved",
        ),
        ({CONFIG: "disallowed-hosts: [a.example.com]\n"}, "allowed-hosts"),
        ({CONFIG: "include: [docs/]\n"}, "exclude"),
        (linking("references/error-budget.md", "references/details.md"), "references/details.md"),
        (linking("step2.md", "step1.md"), "step1.md"),
        (linking("前端规范.md", "后端规范.md"), "后端规范.md"),
        (linking("myfile.md", "my file.md"), "my file.md"),
    ],
)
def test_a_name_that_only_looks_alike_stays_a_hint(tmp_path, files, hint):
    assert fixed(tmp_path, files, "--unsafe-fixes") == {}
    finding = lint_folder(tmp_path).only.json
    assert (finding["help"], finding["fix"], finding["fixHeld"]) == (f"Did you mean `{hint}`?", None, None)


@pytest.mark.parametrize(
    ("target", "present"),
    [("references/api.md", "references/api-guide.md"), ("guide.md", "docs/guide.md"), ("代码规范.md", "代码规范集.md")],
)
def test_a_link_that_is_cut_short_is_fixed(tmp_path, target, present):
    (text,) = fixed(tmp_path, linking(target, present), "--unsafe-fixes").values()
    assert f"]({present})" in text


@pytest.mark.parametrize(("wrong", "right"), [("AfterToolUse", "PostToolUse"), ("BeforeToolUse", "PreToolUse")])
def test_an_event_keeps_its_side_of_the_call(tmp_path, wrong, right):
    path = "hooks/hooks.yaml"
    assert fixed(tmp_path, {path: HOOK.format(wrong, "Bash")}, "--unsafe-fixes") == {path: HOOK.format(right, "Bash")}


CLASH = {
    ROLES: roles(dev={"agents": "a, b"}),
    "agents/a/scout.yaml": agent("scout"),
    "agents/b/scout.yml": agent("scout"),
}


@pytest.mark.parametrize(
    "flags", [(), ("--select", "unread-file"), ("--ignore", "duplicates"), ("--only", "agents/b"), ("--no-ignores",)]
)
def test_a_rename_that_makes_a_clash_is_held_back_under_any_flag(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    assert fixed(tmp_path, CLASH, "--unsafe-fixes", *flags) == {}
    (finding,) = lint_folder(tmp_path, *flags).of("unread-file")
    assert (finding.json["fix"], finding.json["renames"]) == (None, None)
    assert "scout" in finding.json["fixHeld"]


def test_a_rule_in_a_comment_is_fixed_only_if_the_comment_then_accepts_something(tmp_path):
    used, unused = (
        agent("critic", f"{line}  # teamlint: ignore[unknwon-key]") for line in ("mode: all", "model: strong")
    )
    assert fixed(tmp_path, {AGENT: used}) == {AGENT: used.replace("unknwon", "unknown")}
    assert fixed(tmp_path, {AGENT: unused}) == {}


def test_the_user_is_told_why(tmp_path, snapshot):
    done = run("--fix", "--unsafe-fixes", cwd=write(tmp_path, BASE | CLASH))
    assert done.stderr + done.stdout == snapshot


def test_the_fast_profile_and_comments_hide_nothing_from_a_trial(tmp_path):
    assert fixed(tmp_path, {FLOW: "# teamlint: ignore-file[unknown-scorer]\n" + step("scorer: [none]")}) == {}
    reveals_a_warning = step().replace("model: strong", "modle: storng")
    assert fixed(tmp_path, {FLOW: reveals_a_warning}, "--profile", "fast") == {}


def test_fixes_that_clash_only_together(tmp_path):
    files = CLASH | {"agents/a/scout.yaml": None, "agents/a/scout.yml": agent("scout")}
    assert len(fixed(tmp_path, files, "--unsafe-fixes")) == 1
    assert lint_folder(tmp_path).status == 0


def test_bad_fixes_block_no_good_one(tmp_path):
    def flow(key, second):
        steps = (f"id: s{n}, prompt: Go, model: strong, {second if n % 2 else key}" for n in range(6))
        return workflow("w", *steps).replace("s0, prompt: Go", "s0, prompt: Run")

    files = CLASH | {
        FLOW: flow("scorers: [tdiy]", "needs: [s_0]").replace("[s_0]", "[s1x]", 1),
        ENV: "variables: [{key: A, value: 1}]",
    }
    assert fixed(tmp_path, files, "--unsafe-fixes") == {
        FLOW: flow("scorers: [tidy]", "needs: [s0]").replace("[s0]", "[s1x]", 1),
        ENV: 'variables: [{key: A, value: "1"}]',
    }


def test_a_fix_that_reveals_a_fault_names_it_and_waits_for_it(tmp_path):
    manifest = roles(dev={"agents": "a, b"})
    files = CLASH | {"agents/b/scout.yml": None, "agents/b/scout.yaml": agent("scout", "model: storng")}
    assert list(fixed(tmp_path, files | {ROLES: manifest.replace(": 1", ": '1'")}, "--unsafe-fixes")) == [
        "agents/b/scout.yaml"
    ]
    assert "scout" in lint_folder(tmp_path).of("invalid-manifest")[0].json["fixHeld"]
    assert fixed(tmp_path, {"agents/b/scout.yaml": None}) == {ROLES: manifest}


def test_a_fix_takes_on_the_next_one_that_clears_all_it_reveals(tmp_path):
    files = {
        ROLES: roles(dev={"agents": "[X]"}).replace("[[X]]", "backedn"),
        "agents/backend/scout.yaml": agent("scout"),
    }
    assert fixed(tmp_path, files) == {}
    assert fixed(tmp_path, files, "--unsafe-fixes") == {ROLES: roles(dev={"agents": "backend"})}


def test_a_large_team_says_which_fixes_were_not_tried(tmp_path):
    write(tmp_path, BASE | {f"agents/a{n}.yaml": agent(f"a{n}") for n in range(1000)} | {FLOW: step("scorer: [none]")})
    assert "= fix: not tried yet: --fix" in run(cwd=tmp_path).stdout
    assert "unknown-scorer" in lint_folder(tmp_path).only.json["fixHeld"]


def test_a_fix_does_not_bring_back_what_the_baseline_accepts(tmp_path):
    lint_folder(write(tmp_path, BASE | {FLOW: step("scorers: [tdiy, gone]")}), "--update-baseline")
    assert lint_folder(tmp_path, "--fix", "--unsafe-fixes").findings == []


def test_a_fault_that_the_baseline_records_and_a_broken_file_hid_holds_nothing_back(tmp_path):
    valid = roles(dev={"skills": "a"})
    files = {ROLES: valid, "skills/a/ship/SKILL.md": skill("ship"), "skills/unlisted/land/SKILL.md": skill("land")}
    broken = {ROLES: valid.replace("version: 1", 'version: "1"')}
    assert fixed(tmp_path, files | broken) == {}
    run("--update-baseline", cwd=write(tmp_path, files))
    assert fixed(tmp_path, broken, "--no-ignores") == {}
    assert fixed(tmp_path, broken) == {ROLES: valid}


def test_a_rename_does_not_bring_back_a_clash_that_the_baseline_still_records(tmp_path):
    clashing = tmp_path / "agents/b/scout.yaml"
    run("--update-baseline", cwd=write(tmp_path, BASE | CLASH | {"agents/b/scout.yaml": agent("scout")}))
    clashing.unlink()
    assert fixed(tmp_path, CLASH, "--unsafe-fixes") == {}


def test_one_cause_in_several_files_has_the_edits_of_all(tmp_path):
    files = {f"workflows/{name}.yaml": step("scorers: [tdiy]").replace("name: w", f"name: {name}") for name in "ab"}
    assert len(lint_folder(write(tmp_path, BASE | files)).only.json["edits"]) == 2
    assert fixed(tmp_path, files, "--unsafe-fixes", "--only", str(tmp_path / "workflows/b.yaml")).keys() == {
        "workflows/b.yaml"
    }
    assert fixed(tmp_path, files, "--unsafe-fixes").keys() == files.keys()


def test_no_edit_holds_a_private_value(tmp_path):
    pin = "".join(str(ord(each) % 9 + 1) for each in made_up(12))
    files = {"env/env.yml": f"variables:\n  - {{ key: PIN, value: {pin} }}\n", FLOW: step(f"scorers: {github_token()}")}
    write(tmp_path, BASE | files)
    output = "".join(run("--format", name, cwd=tmp_path).stdout for name in ("json", "sarif", "text"))
    assert pin[:6] not in output
    assert github_token()[4:14] not in output
    assert fixed(tmp_path, files, "--unsafe-fixes") == {ENV: files["env/env.yml"].replace(pin, f'"{pin}"')}


def test_edits_are_for_the_version_that_is_checked(tmp_path):
    commit(tmp_path, BASE)
    git(write(tmp_path, {FLOW: step("scorer: tidy")}), "add", "-A")
    staged = contents(tmp_path)
    write(tmp_path, {FLOW: "# later\n" + step()})
    findings = [each.json for each in lint_folder(tmp_path, "--staged").all]
    assert with_edits(staged, findings)[FLOW] == step("scorers: [tidy]").encode()


def test_sarif_has_the_same_edits(tmp_path):
    (edit,) = lint_folder(write(tmp_path, BASE | {FLOW: step("scorers: [tdiy]")})).only.json["edits"]
    (result,) = json.loads(run("--format", "sarif", cwd=tmp_path).stdout)["runs"][0]["results"]
    (change,) = result["fixes"][0]["artifactChanges"]
    (replacement,) = change["replacements"]
    assert (change["artifactLocation"]["uri"], replacement["insertedContent"]["text"]) == (FLOW, "tidy")
    assert list(replacement["deletedRegion"].values()) == [
        edit[it] for it in ("line", "column", "endLine", "endColumn")
    ]


def test_one_fix_by_itself(tmp_path):
    with open_trees(Source(write(tmp_path, BASE | CLASH | {FLOW: step("scorer: tidy")}))) as (tree,):
        linted = Run(tree, Flags(), tree)
        verdicts = {each.span.path: tried(linted, each) for each in linted.findings if each.fix}
    assert verdicts[FLOW].title == "Write `scorers`, then put the value in a list"
    assert isinstance(verdicts["agents/b/scout.yml"], Held)
