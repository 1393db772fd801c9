import json
import os
import shutil

import pytest
from click.testing import CliRunner

import kit
from references.sample import FILES
from teamlint.cli.group import teamlint
from teamlint.engine.rename import plan_rename
from teamlint.errors import CannotRun
from teamlint.source.draft import Draft
from teamlint.source.edits import applied
from teamlint.source.open import Source, open_trees
from teamlint.team.calibration import fingerprint
from teamlint.team.sampling_rate import without_rate

BASELINE = ".teamlint-baseline.json"
USER = kit.workflow("w", "id: a, prompt: Go, scorers: [tidy]")
SCORED = {"scorers/tidy.md": kit.scorer(), "workflows/w.yaml": USER}
SKILL = {"skills/deploy/SKILL.md": kit.skill("deploy")}


def command(*arguments):
    done = CliRunner().invoke(teamlint, list(map(str, arguments)), standalone_mode=False)
    if done.exception:
        raise done.exception
    return done.stdout


@pytest.fixture
def team(tmp_path):
    return lambda files: kit.write(tmp_path / "team", {"teamai.yaml": kit.TEAM, **files})


def rename(folder, words, *flags):
    return json.loads(command("rename", *words.split(" ", 2), folder, "--json", *flags))


def refusal(folder, words):
    before = kit.contents(folder)
    with pytest.raises(CannotRun) as error:
        rename(folder, words)
    assert kit.contents(folder) == before
    return str(error.value)


def text(folder, path):
    return (folder / path).read_bytes().decode()


SYMBOLS = ("scorer tidy", "alias deep", "agent critic", "workflow ship", "skill deploy", "role builder")
SYMBOLS += ("project shop", "namespace web")
# The sample has these as ordinary words, or as evidence.
STAYING = {"+tidy\n": "+~\n", "to ship.": "to ~.", "a deploy.": "a ~.", "[deploys]": "[~s]", "deployed": "~ed"}


@pytest.mark.parametrize("symbol", SYMBOLS)
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["lf", "bom and crlf"])
def test_a_rename_changes_the_name_everywhere_and_not_a_byte_besides(team, symbol, start, line_end):
    old = symbol.split()[1]

    def saved(content):
        return start + content.replace("\n", line_end)

    def expected(content):
        for word, stand_in in STAYING.items():
            content = content.replace(word, stand_in) if old in word else content
        return content.replace(old, "fresh").replace("~/", "\0").replace("~", old).replace("\0", "~/")

    folder = team({path: saved(content) for path, content in FILES.items()})
    rename(folder, f"{symbol} fresh")
    assert kit.contents(folder) == {expected(path): saved(expected(each)).encode() for path, each in FILES.items()}
    assert not [path for path in folder.rglob("*") if path.name == old]


@pytest.mark.parametrize(
    ("written", "new", "expected"),
    [
        ("critic  # why", "judge", "judge  # why"),
        ("critic", "no", '"no"'),
        ("critic", "1.0", '"1.0"'),
        ("critic", "2026-01-01", '"2026-01-01"'),
        ("'critic'", "null", "'null'"),
        ('" critic "', "1e3", '" 1e3 "'),
        ('"cr\\u0069tic"', "judge", '"judge"'),
        ("!!str critic", "judge", "!!str judge"),
        ("&critic critic", "010", '&critic "010"'),
        ("|  # critic\n      critic", "true", "|  # critic\n      true"),
        (">-\n      critic", "judge", ">-\n      judge"),
    ],
)
def test_each_style_of_scalar_is_kept_and_a_name_that_is_no_text_gets_quotes(team, written, new, expected):
    flow = kit.workflow("w") + "  - id: a\n    agent: {}\n    prompt: Go\n"
    folder = team({"agents/critic.yaml": kit.agent("critic"), "workflows/w.yaml": flow.format(written)})
    rename(folder, f"agent critic {new}")
    assert text(folder, "workflows/w.yaml") == flow.format(expected)
    assert kit.lint_folder(folder).brief == []


@pytest.mark.parametrize(
    ("new", "plain", "single"),
    [("工程", "工程", "'工程'"), ("a, b", '"a, b"', "'a, b'"), ("it's #1", '"it\'s #1"', "'it''s #1'")],
)
def test_a_role_may_have_any_name(team, new, plain, single):
    folder = team({kit.ROLES: kit.roles(dev={}), kit.MEMBERS: "version: 1\ndefault: [dev]\nmembers: { a: ['dev'] }\n"})
    rename(folder, f"role dev {new}")
    assert text(folder, kit.MEMBERS) == f"version: 1\ndefault: [{plain}]\nmembers: {{ a: [{single}] }}\n"


def test_a_namespace_is_spelt_as_a_link_or_a_pattern_needs_it(team):
    files = {
        kit.ROLES: kit.roles(dev={"knowledge": "前端"}),
        "rules/前端/a.md": "Be brief.\n",
        "README.md": "[a](rules/%E5%89%8D%E7%AB%AF/a.md) [b](<rules/前端/a.md>) `[c](rules/前端/a.md)`\n",
        ".teamlint.yaml": "exclude:\n  - rules/前端/\n",
    }
    folder = team(files)
    (mention,) = rename(folder, "namespace 前端 web [2]")["mentions"]
    encoded = "rules/web%20%5B2%5D/a.md"
    assert text(folder, "README.md") == f"[a]({encoded}) [b](<{encoded}>) `[c](rules/前端/a.md)`\n"
    assert text(folder, ".teamlint.yaml") == 'exclude:\n  - "rules/web \\\\[2\\\\]/"\n'
    assert text(folder, "README.md")[mention["column"] - 1 : mention["endColumn"] - 1] == "前端"


ANCHORED = "version: 1\n{}roles:\n  - id: {}\n    resources: {{ knowledge: {}, skills: [] }}\n"


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("namespace", ("x: &n dev\n", "r", "[*n]"), ("x: &n ops\n", "r", "[*n]")),
        ("namespace", ("defaults: { a: &l [dev] }\n", "r", "*l"), ("defaults: { a: &l [ops] }\n", "r", "*l")),
        ("namespace", ("", "&n dev", "[*n]"), ("", "&n dev", "[ops]")),
        ("role", ("", "&n dev", "[*n]"), ("", "&n ops", "[dev]")),
        ("role", ("x: &n dev\n", "*n", "[*n]"), ("x: &n ops\n", "*n", "[dev]")),
    ],
)
def test_an_anchor_is_kept_and_parted_only_from_what_means_something_else(team, kind, before, after):
    folder = team({kit.ROLES: ANCHORED.format(*before), "rules/dev/a.md": "Be brief.\n"})
    rename(folder, f"{kind} dev ops")
    assert text(folder, kit.ROLES) == ANCHORED.format(*after)


def test_a_merge_key_is_followed_in_frontmatter(team):
    agent = "---\nbase: &base {{ skills: [{}] }}\n<<: *base\nname: a\ndescription: Finds things.\n---\nGo.\n"
    folder = team({**SKILL, "agents/a.md": agent.format("deploy")})
    rename(folder, "skill deploy ship")
    assert text(folder, "agents/a.md") == agent.format("ship")


def test_a_list_that_an_anchor_shares_between_two_meanings_is_refused(team):
    folder = team({**SKILL, "teamai.yaml": kit.TEAM + "reviewers: &both [deploy]\npublicSkills: *both\n"})
    assert "a YAML anchor shares `deploy`" in refusal(folder, "skill deploy ship")


def test_a_file_with_comments_in_gbk_keeps_them(team):
    flow = "# 发布流程，勿改\n".encode("gbk") + USER.encode() + "# 完".encode("gbk")
    folder = team({**SCORED, "workflows/w.yaml": flow})
    rename(folder, "scorer tidy neat")
    assert (folder / "workflows/w.yaml").read_bytes() == flow.replace(b"tidy", b"neat")


ROLE = {kit.ROLES: kit.roles(dev={"knowledge": "web", "docs": "web"}), "rules/web/a.md": "Be brief.\n"}
ALIAS = {kit.ALIASES: kit.aliases(deep="claude: opus")}
TWO_COPIES = {
    kit.ROLES: kit.roles(a={"skills": "aa"}, b={"skills": "mm"}),
    **{f"skills/{namespace}/x/SKILL.md": kit.skill("x") for namespace in ("aa", "mm")},
}
HOUSE_RULE = """\
house-rules:
  - { id: short, kind: skill, level: warn, message: Too long, schema: { properties: { name: { maxLength: 6 } } } }
"""
REFUSED = [
    (SCORED, "scorer tdy neat", "There is no scorer `tdy`. Did you mean `tidy`?"),
    (SCORED, "skill tidy neat", "Did you mean the scorer of that name?"),
    (SCORED, "scorer ops/tidy neat", "Give its name alone, `tidy`"),
    ({"scorers/neat.md": kit.scorer(), "workflows/w.yaml": USER}, "scorer tidy neat", "`workflows/w.yaml:5` still"),
    ({"scorers/_tidy.md": kit.scorer()}, "scorer _tidy tidy", "does not read `scorers/_tidy.md` as one"),
    ({"docs/api/a.md": ""}, "namespace api web", "does not read `docs/api` as one"),
    (SCORED, "scorer tidy tidy", "is named `tidy` already"),
    (SCORED, "scorer tidy ../x", "it holds `/`"),
    (SCORED, "scorer tidy a\\b", "it holds `\\`"),
    (SCORED, "scorer tidy ", "it is empty"),
    (SCORED, "scorer tidy nul", "a device name on Windows"),
    (SCORED, "scorer tidy 整洁", "may hold only `A-Z`"),
    (SCORED, "scorer tidy x.md", "ends in `.md`"),
    (SCORED, f"scorer tidy {'x' * 300}", "longer than 200 bytes"),
    (SCORED, "scorer tidy README", "teamai would not read `scorers/README.md`"),
    (SCORED, "scorer tidy teamai-routing", "keeps for what it ships"),
    ({**SCORED, "scorers/ops/neat.md": kit.scorer()}, "scorer tidy neat", "already has the scorer `neat`"),
    ({**SCORED, "scorers/Neat.md": kit.scorer()}, "scorer tidy neat", "differ only in case"),
    ({**SCORED, "workflows/w.yaml": USER.replace("tidy", "neat")}, "scorer tidy neat", "`workflows/w.yaml:5` already"),
    ({**SCORED, "workflows/w.yaml": USER + "\ta: b\n"}, "scorer tidy neat", "`workflows/w.yaml:6` may name the"),
    ({**SCORED, "workflows/w.yaml": USER.encode("utf-16")}, "scorer tidy neat", "Save it as UTF-8"),
    ({**SCORED, kit.ROLES: "version: 1\nroles: []\n"}, "scorer tidy neat", "unknown while `manifest/roles.yaml:2`"),
    ({**SCORED, "calibration/neat/answers.yaml": ""}, "scorer tidy neat", "`calibration/neat` exists"),
    ({**ROLE, "tags.yaml": "rules: { 前端/a: [x] }".encode("gbk")}, "namespace web 前端", "`tags.yaml` may name"),
    ({**SCORED, "calibration/tidy/x": "", "calibration/neat/x": ""}, "scorer tidy neat", "`calibration/neat` is in"),
    ({**SCORED, BASELINE: "<<<<<<<"}, "scorer tidy neat", f"`{BASELINE}` cannot be read"),
    ({**SKILL, "skills/.removed": "ship\n"}, "skill deploy ship", "`skills/.removed:1` has teamai delete"),
    ({**SKILL, "skills/ship/x/SKILL.md": kit.skill("x")}, "skill deploy ship", "`skills/ship` is in the way"),
    (SKILL, "skill deploy teamai", "keeps for what it ships"),
    (SKILL, "skill deploy Ship_It", "would bring invalid-skill"),
    (SKILL, "skill deploy Ship", "is the text `Ship`. Choose another name."),
    ({**SKILL, ".teamlint.yaml": HOUSE_RULE}, "skill deploy roll-out", "would bring house/short"),
    ({**SKILL, ".gitignore": "build/\n"}, "skill deploy build", "would hide `skills/build` from git"),
    ({**SKILL, ".gitignore": "skills/d*/key\n", "skills/deploy/key": ""}, "skill deploy ship", "no longer hide"),
    ({**SKILL, ".teamlint.yaml": "exclude: [deploy]\n", "docs/ship/a.md": ""}, "skill deploy ship", "not mean just"),
    (ALIAS, "alias deep opus", "teamai drops an alias of that name"),
    ({**ALIAS, ".teamlint.yaml": 'rules: { models: "off" }\n'}, "alias deep Big", "teamai would refuse"),
    ({**ALIAS, "agents/a.yaml": kit.agent("a", "model: big")}, "alias deep big", "asks for the model `big`"),
    ({**ALIAS, "agents/a.yaml": kit.agent("a", "model: fast")}, "alias deep fast", "`agents/a.yaml:4` already"),
    ({"agents/a.yaml": kit.agent("a"), ".teamlint.yaml": "extra-agents: [b]\n"}, "agent a b", "`extra-agents`"),
    ({"workflows/w.yaml": kit.workflow("w", top="alias: v")}, "workflow w v", "is the `alias` in"),
    ({"workflows/teamai-score.yaml": kit.workflow("teamai-score")}, "workflow teamai-score s", "replaces teamai's own"),
    (SCORED, "workflow w teamai-benchmark", "keeps for what it ships"),
    (ROLE, "role dev hai", "to everyone who has none"),
    ({kit.PROJECTS: kit.projects(shop={"skills": ""})}, "project shop 商店", "teamai would refuse"),
    (ROLE, "namespace web ..", "ends in a dot"),
    ({**ROLE, "docs/site/a.md": ""}, "namespace web site", "`docs/site` exists"),
    ({**ROLE, "agents/site/a.yaml": kit.agent("a")}, "namespace web site", "already has the namespace `site`"),
    ({**ROLE, kit.MEMBERS: "# 成员\ndefault: [dev]".encode("gbk")}, "role dev 工程", "cannot be written in it"),
    ({**ROLE, "hooks/hooks.yaml": "hooks: [{ command: cat rules/web/a.md }]"}, "namespace web a b", "a shell may"),
    (
        {**TWO_COPIES, kit.PROJECTS: kit.projects(shop={"skills": ""}), "tags.yaml": "skills: { x: [db] }\n"},
        "namespace aa zz",
        "which subscribers of a tag receive `skills/mm/x/SKILL.md`",
    ),
    (TWO_COPIES, "namespace aa zz", "who receives `skills/zz/x/SKILL.md` for `no role or project`"),
]


@pytest.mark.parametrize(("files", "words", "cause"), REFUSED, ids=[each[2] for each in REFUSED])
def test_a_rename_that_would_do_harm_is_refused_with_its_cause(team, files, words, cause):
    assert cause in refusal(team(files), words)


def test_a_broken_file_that_cannot_hold_the_name_is_no_obstacle(team):
    folder = team({**SCORED, "workflows/v.yaml": "oops: [\n", "mcp/mcp.yaml": "untidy: [\n"})
    assert rename(folder, "scorer tidy neat")["edited"] == [{"path": "workflows/w.yaml", "edits": 1}]


def test_only_the_case_of_a_name_can_change(team):
    folder = kit.commit(team({**SCORED, "scorers/ops/tidy/SCORER.md": kit.scorer()}))
    rename(folder, "scorer tidy Tidy")
    assert {path for path in kit.contents(folder) if "idy" in path} == {"scorers/Tidy.md", "scorers/ops/Tidy/SCORER.md"}


def test_a_folder_that_a_manifest_finds_in_another_case_moves_too(team):
    folder = team({kit.ROLES: kit.roles(dev={"env": "web"}), "env/Web/env.yaml": "variables: []\n", "docs/web/a": ""})
    assert rename(folder, "namespace web site")["moves"] == [{"from": "env/Web", "to": "env/site"}]


def test_a_namespaces_version_of_another_namespaces_prompt_follows_it(team):
    files = {
        kit.ROLES: kit.roles(a={"prompts": "web"}, b={"prompts": "qa"}),
        "workflows/w.yaml": kit.workflow("w", "id: a, prompt_file: prompts/web/ask.md"),
        **{f"prompts/{folder}/ask.md": "Go.\n" for folder in ("web", "qa/web")},
    }
    moves = rename(team(files), "namespace web site")["moves"]
    assert [each["to"] for each in moves] == ["prompts/qa/site", "prompts/site"]


def test_a_step_that_is_pinned_to_a_revision_keeps_that_revisions_names(team):
    selection = "{ primaryRole: dev, additionalRoles: [], projects: [], excludedSkills: [] }"
    clone = f"commit: {'a' * 40}, team: {{ revision: {'b' * 40}, treatment: pulled, selection: {selection} }}"
    flow = kit.workflow("w", f"id: a, prompt: Go, role: dev, workspace: {{ clone: {{ {clone} }} }}")
    folder = team({kit.ROLES: kit.roles(dev={}), "workflows/w.yaml": flow})
    assert [each["likely"] for each in rename(folder, "role dev ops")["mentions"]] == [True, True]
    assert text(folder, "workflows/w.yaml") == flow


def test_a_folder_moves_with_its_modes_links_and_the_files_that_git_does_not_have(team):
    files = {"skills/deploy/run.sh": "echo\n", ".gitignore": "*.log\nskills/deploy/cache/\n"}
    folder = team({**SKILL, **files})
    (folder / "skills/deploy/run.sh").chmod(0o755)
    (folder / "skills/deploy/SKILL.md").chmod(0o700)
    (folder / "skills/deploy/go").symlink_to("run.sh")
    (folder / "run").symlink_to("skills/deploy/run.sh")
    kit.commit(folder)
    kit.write(folder, {"skills/deploy/new.txt": "a", "skills/deploy/a.log": "b", "skills/deploy/cache/c": "c"})
    (folder / "skills/deploy/empty").mkdir()
    assert "-skills/deploy/run.sh\n+skills/ship/run.sh\n" in rename(folder, "skill deploy ship", "--diff")["diff"]
    rename(folder, "skill deploy ship")
    moved = folder / "skills/ship"
    assert os.listdir(folder / "skills") == ["ship"]
    assert sorted(os.listdir(moved)) == ["SKILL.md", "a.log", "cache", "empty", "go", "new.txt", "run.sh"]
    assert [(moved / name).stat().st_mode & 0o777 for name in ("run.sh", "SKILL.md")] == [0o755, 0o700]
    assert (os.readlink(folder / "run"), os.readlink(moved / "go")) == ("skills/ship/run.sh", "run.sh")
    assert kit.git(folder, "check-ignore", "skills/ship/cache/c").stdout


def test_a_file_that_is_a_link_is_edited_where_it_leads(team):
    folder = team({**SKILL, "shared/tags.yaml": "skills: { deploy: [ops] }\n"})
    (folder / "tags.yaml").symlink_to("shared/tags.yaml")
    assert rename(folder, "skill deploy ship")["mentions"] == []
    assert (folder / "tags.yaml").is_symlink()
    assert text(folder, "shared/tags.yaml") == "skills: { ship: [ops] }\n"


def test_a_tracked_file_that_is_ignored_has_to_be_added_again(team):
    folder = kit.commit(team({**SKILL, "skills/deploy/a.log": "kept"}))
    kit.write(folder, {".gitignore": "*.log\n"})
    assert "Add `skills/ship/a.log` with `git add -f`" in rename(folder, "skill deploy ship")["notes"][-1]


def test_a_submodule_is_left_to_git(team):
    folder = kit.commit(team(SKILL))
    kit.commit(folder / "skills/deploy/vendor", {"a": "b"})
    assert "only `git mv` can move" in refusal(folder, "skill deploy ship")


@pytest.mark.parametrize("failing", range(4))
def test_a_failure_halfway_puts_everything_back(team, monkeypatch, failing):
    folder, calls, replace = team(FILES), [], os.replace
    (folder / "run").symlink_to("skills/web/deploy/run.sh")

    def full_disk(*paths):
        calls.append(paths)
        if len(calls) == 1 + failing * 4:
            raise OSError(28, "No space left on device")
        replace(*paths)

    monkeypatch.setattr(os, "replace", full_disk)
    assert "no space left on device" in refusal(folder, "namespace web site")
    assert os.readlink(folder / "run") == "skills/web/deploy/run.sh"
    assert not list(folder.rglob("site"))


def test_the_baseline_goes_on_accepting_what_it_did_and_no_more(team):
    flow = kit.workflow("w", "id: a, prompt: Go, agent: lost, scorers: [tidy]")
    folder = team({"scorers/tidy.md": "Judge.\n", "workflows/w.yaml": flow})
    command("check", folder, "--update-baseline")
    kit.write(folder, {"workflows/v.yaml": flow.replace("name: w", "name: v")})
    (folder / BASELINE).write_bytes((folder / BASELINE).read_bytes().replace(b"\n", b"\r\n"))
    rename(folder, "scorer tidy neat")
    assert kit.lint_folder(folder).brief == [("fail", "unknown-agent", "workflows/v.yaml", "lost")]
    followed = text(folder, BASELINE)
    (folder / "workflows/v.yaml").unlink()
    command("check", folder, "--update-baseline")
    assert followed == text(folder, BASELINE).replace("\n", "\r\n")


def test_a_recording_stays_fresh_under_a_new_scorer_and_a_new_alias(tmp_path):
    folder = shutil.copytree(kit.PROJECT / "fixtures/calibrated", tmp_path / "team")
    rubric = text(folder, "scorers/tested.md").replace("passingScore", "model: deep\npassingScore")
    recorded = json.loads(text(folder, "calibration/tested/recording.json"))
    kit.write(folder, {**ALIAS, "scorers/tested.md": rubric})
    assert kit.lint_folder(folder).of("stale-recording")
    recorded["rubric"]["fingerprint"] = fingerprint({"": without_rate(rubric)})
    recorded["judge"]["alias"] = "deep"
    kit.write(folder, {"calibration/tested/recording.json": json.dumps(recorded)})
    findings = [each.rule for each in kit.lint_folder(folder).all]
    assert "stale-recording" not in findings
    assert "count under a new version" in rename(folder, "alias deep careful")["notes"][-1]
    rename(folder, "scorer tested covered")
    assert [each.rule for each in kit.lint_folder(folder).all] == findings
    renamed = json.loads(text(folder, "calibration/covered/recording.json"))
    assert (renamed["rubric"]["path"], renamed["judge"]["alias"]) == ("scorers/covered.md", "careful")
    assert kit.run("calibrate", "covered", "--replay", cwd=folder).returncode == 0


def test_prose_is_left_and_listed_with_the_likely_places_first_in_the_text(team):
    prose = "Run /deploy first.\nWe deploy on Fridays, and redeploy later.\n请使用deploy技能。\n"
    folder = team({**SKILL, "rules/a.md": prose})
    said = command("rename", "skill", "deploy", "ship", folder, "--diff")
    assert "rules/a.md:1  Run /deploy first.\n  rules/a.md:3  请使用deploy技能。\n  1 more line" in said
    mentions = rename(folder, "skill deploy ship")["mentions"]
    assert [(each["line"], each["column"], each["likely"]) for each in mentions] == [
        (1, 6, True),
        (2, 4, False),
        (3, 4, True),
    ]
    assert text(folder, "rules/a.md") == prose


def test_a_changelog_is_only_counted_unless_it_is_a_resource_of_that_name(team):
    files = dict.fromkeys(("CHANGELOG.md", "agents/changelog.md", "prompts/release-notes.md"), "Run `deploy`.\n")
    mentions = rename(team(SKILL | files), "skill deploy ship")["mentions"]
    assert {each["path"]: each["likely"] for each in mentions} == {path: path.startswith("agents") for path in files}


def test_a_rename_may_cure_what_a_comment_accepts(team):
    folder = team({"skills/Old_One/SKILL.md": kit.skill("Old_One  # teamlint: ignore[invalid-skill]")})
    assert "ignore comment in `skills/new-one/SKILL.md`" in rename(folder, "skill Old_One new-one")["notes"][-1]


def test_in_single_repo_mode_it_says_that_the_product_was_not_searched(tmp_path):
    kit.write(tmp_path / ".teamai", {"teamai.yaml": kit.TEAM + "mode: self\n", **SCORED})
    assert "own files were not searched" in rename(kit.commit(tmp_path), "scorer tidy neat")["notes"][-1]


@pytest.mark.parametrize(
    ("files", "words", "note"),
    [
        ({"skills/deploy/SKILL.md": kit.skill("roll-out")}, "skill deploy ship", "still says `roll-out`"),
        (ROLE, "role dev ops", "must run `teamai roles set ops`. Until then"),
        (FILES, "role builder ops", "`members.yaml` gives members the new role"),
        (FILES, "project shop store", "must run `teamai projects set store`"),
        (SKILL, "skill deploy ship", "add the line `deploy` to `skills/.removed`"),
        (SCORED, "scorer tidy neat", "Labels that were given so far stay under `tidy`"),
        ({kit.ALIASES: kit.aliases(fast="claude: haiku")}, "alias fast quick", "`fast` stays an alias in teamai"),
        (
            {**SKILL, ".teamlint.yaml": "exclude: [skills/dep*]\n"},
            "skill deploy ship",
            "`skills/dep*` no longer matches `skills/ship/SKILL.md`",
        ),
    ],
)
def test_it_says_what_is_left_for_people_to_do(team, files, words, note):
    assert note in " ".join(rename(team(files), words)["notes"])


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_preview_writes_nothing_and_shows_no_secret(team, flags):
    token, plain = kit.github_token(), kit.made_up(7, 3)
    env = f"variables:\n  - {{ key: A, value: {plain}, roles: [dev] }}\n  - {{ key: B, value: {plain}-x/dev/x }}\n"
    folder = team({**ROLE, "env/env.yaml": env, "docs/a.md": f"The role dev uses {token}\n"})
    before = kit.contents(folder)
    said = command("rename", "role", "dev", "ops", folder, "--diff", *flags) + command("refs", "role", "dev", folder)
    assert kit.contents(folder) == before
    assert "roles: [ops]" in said
    assert "The role dev uses" in said
    assert token[4:] not in said
    assert plain not in said


def test_a_plan_is_made_from_unsaved_text(team):
    folder = team(SCORED)
    typed = "# 整洁 🧹\n" + USER
    with open_trees(Source(folder)) as (tree,):
        draft = Draft(tree)
        draft.put("workflows/new.yaml", typed.replace("name: w", "name: new").encode())
        draft.put("workflows/w.yaml", typed.encode())
        plan = plan_rename(draft.as_tree(), "scorer", "tidy", "neat")
    assert sorted(plan.edits) == ["workflows/new.yaml", "workflows/w.yaml"]
    assert applied(typed, plan.edits["workflows/w.yaml"]) == typed.replace("tidy", "neat")
    assert plan.moves == {"scorers/tidy.md": "scorers/neat.md"}
    assert text(folder, "workflows/w.yaml") == USER


def test_the_team_is_found_from_a_subfolder_and_in_single_repo_mode(tmp_path):
    def embedded(root):
        files = {"teamai.yaml": kit.TEAM + "mode: self\n", **SCORED}
        return {f"{root}.teamai/{path}": content for path, content in files.items()}

    product = kit.commit(tmp_path / "one", {**embedded(""), "src/a.py": "tidy = 1\n"})
    done = kit.run("rename", "scorer", "tidy", "neat", cwd=product / "src")
    assert (done.returncode, done.stderr) == (0, "")
    assert ".teamai/scorers/tidy.md  → .teamai/scorers/neat.md" in done.stdout
    assert text(product, "src/a.py") == "tidy = 1\n"

    several = kit.commit(tmp_path / "two", embedded("a/") | embedded("b/"))
    done = kit.run("rename", "scorer", "tidy", "neat", cwd=several)
    assert (done.returncode, done.stdout) == (2, "")
    assert "`a/.teamai` and `b/.teamai` each have" in done.stderr
    assert rename(several / "b", "scorer tidy neat")["root"] == "b/.teamai"
