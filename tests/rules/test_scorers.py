"""Scorer files, scorer folders, overrides of teamai's own scorers, and strays."""

import pytest

from kit import TEAM, lint_folder, scorer, workflow, write

PATH = "scorers/read.md"
FOLDER = "scorers/read/SCORER.md"
VALID = scorer()


def changed(old, new):
    assert old in VALID
    return VALID.replace(old, new, 1)


def protecting(glob):
    return scorer(f"check: {{ run: make, protect: ['{glob}'] }}")


def with_labels(count):
    labels = "".join(f"  - {{ value: v{index}, score: {index}, description: A }}\n" for index in range(count))
    return f"---\nlabels:\n{labels}passingScore: 1\n---\nJudge.\n"


@pytest.mark.parametrize(
    "text",
    [
        VALID,
        "\ufeff" + VALID.replace("---\n", "--- \n").replace("\n", "\r\n"),
        changed("covered", "yes").replace("bare", "no"),
        changed("bare", "Covered"),
        changed("score: 0", "score: -2.5").replace("score: 1", "score: 40"),
        with_labels(20),
        *(scorer(f"samplingRate: {rate}") for rate in ("0", "0.5", "1e1", "100", "0144")),
        scorer("sessions: true\nisolation: verified\ntool: codex\nmodel: vendor/m[effort=high]"),
        scorer("stages: []"),
        scorer("stages: [check, ci, protected]"),
        scorer("<<: { samplingRate: 5 }"),
        *map(protecting, ("tests/**", "a/[a-c]*.py", "[]]x", "[!a-]")),
        scorer(prompt="Leave {{ this }} alone.\n\n---\n\nMore."),
    ],
)
def test_valid_scorer(lint, text):
    assert lint({PATH: text}).brief == []


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        (changed("covered", "1"), "1", "`labels[0].value` must be text"),
        (changed("covered", "true"), "true", "Put it in quotes"),
        (changed("covered", "2026-01-02"), "2026-01-02", "the date"),
        (changed("covered", "' '"), "' '", "is blank"),
        (changed("bare", "covered"), "covered", "used twice"),
        (changed("score: 0", "score: '0'"), "'0'", "Remove the quotes"),
        (changed("score: 0", "score: .inf"), ".inf", "not finite"),
        (changed("score: 0", "score: -.5"), "-.5", "must be a number"),
        (changed(", description: Some branch has none.", ""), "value", "`labels[1]` lacks the required key"),
        (changed("{ value: bare", "{ valeu: bare"), "valeu", "Rename `valeu` to `value`"),
        (changed("labels:", "lables:"), "lables", "Rename `lables` to `labels`"),
        (changed("passingScore", "passing_score"), "passing_score", "to `passingScore`"),
        (changed("passingScore: 1", "passingScore: 0"), "0", "no label fails"),
        (changed("passingScore: 1", "passingScore: 2"), "2", "no label passes"),
        (changed("score: 0", "score: 1"), "1", "different scores"),
        (with_labels(1), "labels", "2 to 20"),
        (with_labels(21), "labels", "2 to 20"),
        (scorer("samplingRate: 101"), "101", "from 0 to 100"),
        (scorer("samplingRate: 25%"), "25%", "from 0 to 100"),
        (scorer("samplingRate:"), "samplingRate", "is empty"),
        (scorer("model: 'fast '"), "'fast '", "no spaces"),
        (scorer("model: '{{m}}'"), "'{{m}}'", "no `{{`"),
        (scorer("isolation: verifed"), "verifed", "Did you mean `verified`?"),
        (scorer("sessions: yes"), "yes", "Write `true`"),
        (scorer("tool: a b"), "a b", "letters, digits"),
        (scorer("stages: [ci, ci]"), "ci", "twice"),
        (scorer("stages: ci"), "ci", "`[ci]`"),
        (scorer("check: make"), "make", "a mapping with `run` and `protect`"),
        (scorer("check: { run: make }"), "check", "`protect`"),
        (scorer("check: { run: make, protect: [] }"), "[]", "at least 1 item"),
        *((protecting(glob), f"'{glob}'", "empty, `.` or `..`") for glob in ("tests/", "/a", "a/../b")),
        (protecting(":a"), "':a'", "starts with `:`"),
        (protecting("a\\b"), "'a\\b'", "backslash"),
        (protecting("[a/b]"), "'[a/b]'", "not closed"),
        (protecting("[[:alpha:]]"), "'[[:alpha:]]'", "named class"),
        (protecting("[z-a]"), "'[z-a]'", "backwards"),
        (scorer(prompt=" \t"), "---", "no prompt"),
        (scorer(prompt="See ${TEAMAI_SCORER_DIR}/a.md"), "${TEAMAI_SCORER_DIR}", FOLDER),
        ("---\n[a]\n---\nJudge.\n", "[a]", "must be a mapping"),
    ],
)
def test_invalid_scorer(lint, text, marked, says):
    found = lint({PATH: text}).only
    assert (*found.brief, found.json["check"]) == ("fail", "invalid-scorer", PATH, marked, "scorers")
    assert says in found.says


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("\n" + VALID, "invalid-frontmatter"),
        (changed("1\n---\n", "1\n"), "invalid-frontmatter"),
        (changed("1\n---\n", "1\n...\n"), "invalid-frontmatter"),
        (changed("---", "---yaml"), "invalid-frontmatter"),
        (scorer("passingScore: 1"), "invalid-yaml"),
        (scorer("model: !custom x"), "invalid-yaml"),
    ],
)
def test_unusable_frontmatter_is_the_only_finding(lint, text, rule):
    assert lint({PATH: text}).only.brief[:3] == ("fail", rule, PATH)


@pytest.mark.parametrize(
    ("text", "key", "says"),
    [
        (changed("Each branch has a test.", "A, B"), "B", "put that value in quotes"),
        (scorer("sampleRate: 5"), "sampleRate", "`samplingRate`"),
        (scorer("name: read"), "name", "Remove it"),
        (scorer("check: { run: make, protect: [a], shell: sh }"), "shell", "`check`"),
    ],
)
def test_unknown_key(lint, text, key, says):
    found = lint({PATH: text}).only
    assert found.brief == ("fail", "unknown-key", PATH, key)
    assert says in found.says


def test_faults_of_one_file_come_together(lint):
    outcome = lint({PATH: scorer("samplingRate: 101\nisolation: none", prompt="")})
    assert [found.marked for found in outcome.findings] == ["101", "none", "---"]


@pytest.mark.parametrize("path", ["scorers/_a.md", "scorers/a.md.md", "scorers/.md", "scorers/a b/SCORER.md"])
def test_a_bad_name_is_the_only_fault_of_its_file(lint, path):
    assert lint({path: "No frontmatter.\n"}).brief == [("fail", "invalid-scorer", path, None)]


@pytest.mark.parametrize(
    ("path", "stray", "says"),
    [
        ("scorers/scoring.yml", None, "`scoring.yaml`"),
        ("scorers/read.MD", None, "`read.md`"),
        ("scorers/ops/.gitkeep", None, "Delete it"),
        ("scorers/ops/deep/read.md", "scorers/ops/deep", "do not nest"),
        ("scorers/aux/read.md", "scorers/aux", "device name"),
    ],
)
def test_stray(lint, path, stray, says):
    found = lint({path: VALID}).only
    assert found.brief == ("fail", "stray-scorer-file", stray or path, None)
    assert says in found.says


def test_only_an_upper_case_readme_is_skipped(lint):
    outcome = lint(dict.fromkeys(["scorers/README.md", "scorers/ops/README.md", "scorers/qa/readme.md"], "Notes.\n"))
    assert outcome.only.brief[:3] == ("fail", "invalid-frontmatter", "scorers/qa/readme.md")


@pytest.mark.parametrize(("link", "rule"), [("link.md", "stray-scorer-file"), ("read/link.md", "invalid-scorer")])
def test_links(tmp_path, link, rule):
    write(tmp_path, {"teamai.yaml": TEAM, FOLDER: VALID})
    (tmp_path / "scorers" / link).symlink_to(tmp_path / FOLDER)
    assert lint_folder(tmp_path).brief == [("fail", rule, f"scorers/{link}", None)]


@pytest.mark.parametrize(("tool", "says"), [("kiro", "Use one of `claude`"), ("codx", "Did you mean `codex`?")])
def test_a_tool_that_cannot_judge(lint, tool, says):
    found = lint({PATH: scorer(f"tool: {tool}")}).only
    assert (*found.brief, found.json["check"]) == ("warn", "unknown-tool", PATH, tool, "scorers")
    assert says in found.says


@pytest.mark.parametrize("tool", ["workbuddy", "cursor", "pi", "agy"])
def test_the_tools_that_only_teamai_launches_can_judge(lint, tool):
    assert lint({PATH: scorer(f"tool: {tool}")}).all == []


def test_a_broken_scorer_is_not_reported_again_at_its_users(lint):
    files = {PATH: "Judge.\n", "workflows/land.yaml": workflow("land", "id: a, prompt: Go, scorers: [read]")}
    assert lint(files).only.path == PATH


def test_a_folder_holds_any_text_and_hidden_files(lint):
    files = {
        FOLDER: scorer(prompt="Follow ${TEAMAI_SCORER_DIR}/absent.md."),
        "scorers/read/deep/notes.md": "No frontmatter.\n",
        "scorers/read/.cache/blob": b"\xff\x00",
    }
    assert lint(files).brief == []


def test_a_folder_holds_only_utf_8(lint):
    found = lint({FOLDER: VALID, "scorers/read/guide.txt": "café au lait\n".encode("latin-1")}).only
    assert found.brief == ("fail", "invalid-scorer", "scorers/read/guide.txt", None)


@pytest.mark.parametrize(("excess", "expected"), [(0, []), (1, [("fail", "invalid-scorer", FOLDER, None)])])
def test_a_folder_is_measured_with_lf_line_ends(lint, excess, expected):
    padding = "\r\n" * 100 + " " * (1_048_576 - len(VALID) - 100 + excess)
    assert lint({FOLDER: VALID, "scorers/read/guide.txt": padding}).brief == expected


ADOPTION = "scorers/teamai-adoption.md"


@pytest.mark.parametrize(
    "text",
    [
        scorer(prompt="Was {{ doc.path }} used? See {{doc.id}}."),
        changed("Each branch has a test.", '"It used {{ doc.id }}."'),
        changed("covered", '"{{ doc.path }}"').replace("bare", '"{{ doc.file }}"'),
    ],
)
def test_valid_override(lint, text):
    assert lint({ADOPTION: text}).brief == []


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        (scorer(prompt="{{ skill.name }}"), "{{ skill.name }}", "not a variable of `teamai-adoption`"),
        (scorer(prompt="{{ doc.pth }}"), "{{ doc.pth }}", "Did you mean `doc.path`?"),
        (scorer(prompt="{{ doc.id == 1 }}"), "{{ doc.id == 1 }}", "not a variable"),
        (scorer(prompt="See ${TEAMAI_SCORER_DIR}."), "${TEAMAI_SCORER_DIR}", "Put the text in this file"),
        (scorer(prompt="{{ inputs.doc }}"), "{{ inputs.doc }}", "not a variable"),
        (scorer(prompt="{{ length(doc.id) }}"), "{{ length(doc.id) }}", "not a variable"),
        (changed("Each branch has a test.", "It used {{ doc.id }}"), "{{ doc.id }}", "double quotes"),
        (scorer('model: "{{ doc.id }}"'), "{{ doc.id }}", "cannot hold a variable"),
        (scorer("samplingRate: {{ doc.id }}"), "{{ doc.id }}", "is the text `{{ doc.id }}`"),
    ],
)
def test_invalid_override(lint, text, marked, says):
    found = lint({ADOPTION: text}).only
    assert found.brief == ("fail", "invalid-scorer", ADOPTION, marked)
    assert says in found.says


def test_an_override_cannot_be_a_folder(lint):
    path = "scorers/teamai-routing/SCORER.md"
    assert lint({path: VALID}).brief == [("fail", "invalid-scorer", path, None)]


def test_foreign_braces_in_an_override_are_plain_text(lint):
    outcome = lint({ADOPTION: scorer(prompt="{{ name }} {{ upper(doc.x) }} ${{ inputs.a }} \\{{ doc.x }} {{ item }}")})
    assert (outcome.all, outcome.scope["notChecked"]) == ([], [])


def test_an_unclosed_variable_in_an_override_warns(lint):
    assert lint({ADOPTION: scorer(prompt="{{ doc.id }")}).brief == [("warn", "invalid-scorer", ADOPTION, "{{")]
