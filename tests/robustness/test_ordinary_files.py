"""Every kind of file, as people save and type it: the clean file's result, or a finding that names the cause."""

import re
import unicodedata

import pytest

from kit import ROLES, agent, github_token, roles, scorer, skill, workflow
from robustness.every_kind import COPIED, FILES, PARSED, YAML, split, with_yaml

CHINESE = "部署说明，请勿外传"
ONE_WORD = r"(?<=: )[A-Za-z][\w.-]*(?=\n|,| })|(?<=\[)[a-z]+"


def once(pattern, replacement, *, last=False):
    def change(text):
        found = list(re.finditer(pattern, text))[-1 if last else 0]
        return text[: found.start()] + found.expand(replacement) + text[found.end() :]

    return change


def having(pattern):
    return [path for path in PARSED if re.search(pattern, split(path)[1])]


def assert_names(outcome, path, cause):
    assert [found for found in outcome.findings if found.path == path and cause in found.says], outcome.output


def test_the_team_is_clean(lint_with):
    assert lint_with({}).all == []


READ_THE_SAME = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n  \n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "tab after a colon": lambda text: re.sub(r"(?m)^( *\w+): ", r"\1:\t", text),
    "anchors": lambda text: re.sub(r"(?m)^( *)(\w+):(?=\s)", r"\1\2: &\2", text),
    "all that Notepad does": lambda text: "\ufeff" + text.rstrip("\n").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("form", READ_THE_SAME)
def test_forms_that_teamai_reads_the_same(lint_with, form):
    """The faults show that the files were read, and not merely passed over."""
    faults = {
        "agents/reviewer.yaml": FILES["agents/reviewer.yaml"].replace("name: reviewer", "name: other"),
        "scorers/brief.md": FILES["scorers/brief.md"].replace("passingScore", "colour: red\npassingScore"),
    }
    saved = READ_THE_SAME[form]
    assert lint_with({path: saved(text) for path, text in FILES.items()}).all == []
    seen = [
        [(found.rule, found.path, found.json["line"], found.says) for found in lint_with(files).all]
        for files in (faults, {path: saved(text) for path, text in faults.items()})
    ]
    assert seen[0] == seen[1]
    assert {path for _, path, _, _ in seen[0]} == set(faults)


def test_an_alias_stands_for_its_value(lint_with):
    files = {
        "agents/helper.yaml": "name: helper\ndescription: &what Looks over a change.\ninstructions: *what\n",
        "env/env.yaml": "variables:\n  - { key: A, value: &v eu }\n  - { key: B, value: *v }\n",
        "models/ops/aliases.yaml": "aliases:\n  fast: &both { claude: sonnet, codex: gpt-5.5 }\n  strong: *both\n",
        "skills/common/ship/SKILL.md": skill("&name ship", extra="metadata: { short: *name }"),
    }
    assert lint_with(files).all == []


@pytest.mark.parametrize("path", sorted(set(FILES) - set(COPIED)))
def test_utf16(lint_with, path):
    outcome = lint_with({path: FILES[path].replace("\n", "\r\n").encode("utf-16")})
    assert (outcome.only.path, "UTF-8" in outcome.only.says) == (path, True)


@pytest.mark.parametrize("path", sorted(set(FILES) - set(COPIED)))
def test_gbk(lint_with, path):
    text = FILES[path] + (f"note: {CHINESE}\n" if path in YAML else f"{CHINESE}\n")
    assert_names(lint_with({path: text.encode("gbk")}), path, "UTF-8")


def test_gbk_in_the_comments_of_yaml_files(lint_with):
    paths = [path for path in YAML if not path.endswith("WORKFLOW.yaml")]
    assert lint_with({path: f"# {CHINESE}\n{FILES[path]}".encode("gbk") for path in paths}).all == []


@pytest.mark.parametrize("codec", ["utf-16", "gbk"])
def test_copied_files_may_have_any_encoding_and_are_scanned(lint_with, codec):
    outcome = lint_with({path: f"{FILES[path]}{CHINESE} {github_token()}\n".encode(codec) for path in COPIED})
    leaks = [("leaked-credential", path) for path in COPIED]
    # teamai reads the culture as text.
    assert [(found.rule, found.path) for found in outcome.all] == [("invalid-encoding", "culture.md"), *leaks]


# What is replaced, by what, and the words that must name it.
TYPED = {
    "tab": (r"(?m)^  (?= *(?:- |\w+:))", "\t", "tab"),
    "full-width colon": (r"(?m)((?:^[ -]*|[{,] )\w+):(?: |$)", r"\1：", "full-width colon"),
    "space after a colon": (r"(?m)^([ -]*\w+): ", "\\1:\u00a0", "non-breaking"),
    "space as indentation": (r"(?m)^  (?= *(?:- |\w+:))", "\u00a0\u00a0", "non-breaking"),
    "wide space after a value": (r"(?m)(: [\w-]+|\])$", "\\1\u3000", "wide space"),
    "curly quotes": (ONE_WORD, r"“\g<0>”", "urly quotes"),
}


@pytest.mark.parametrize(("form", "path"), [(form, path) for form in TYPED for path in having(TYPED[form][0])])
def test_typed_forms(lint_with, form, path):
    pattern, replacement, cause = TYPED[form]
    last = PARSED.index(path) % 2 == 0
    assert_names(lint_with({path: with_yaml(path, once(pattern, replacement, last=last))}), path, cause)


def test_a_look_alike_is_reported_once_and_at_the_level_of_its_effect(lint):
    found = lint({"agents/helper.yaml": agent("“helper”")}).only
    assert (found.level, found.rule, "Curly quotes" in found.says) == ("warn", "name-mismatch", True)
    hook = "description: Checks.\nevent: Stop\ncommand: make\u00a0test\n"
    assert lint({"hooks/a/HOOK.yaml": hook}).only.brief == (
        "warn",
        "look-alike-character",
        "hooks/a/HOOK.yaml",
        "\u00a0",
    )


@pytest.mark.parametrize(
    "description",
    [
        "API：用于发布新版本，并且通知所有相关的同事。",
        "“Ship it” means that a release is “ready”",
        "“发布”时使用：先打标签，再通知所有相关的同事。",
        "Use it after 10\u00a0minutes of quiet.\u00a0",
    ],
)
def test_look_alikes_in_prose_are_fine(lint, description):
    assert lint({"skills/a/SKILL.md": f"---\nname: a\ndescription: {description}\n---\n名称：“a”\n"}).all == []


def conflicted(text):
    return f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> topic\n"


@pytest.mark.parametrize("path", PARSED)
def test_a_conflict_in_yaml(lint_with, path):
    found = lint_with({path: with_yaml(path, conflicted)}).only
    rule = "invalid-config" if path == ".teamlint.yaml" else "invalid-yaml"
    assert (found.path, found.rule, "merge conflict" in found.says) == (path, rule, True)


def test_a_conflict_in_text(lint_with):
    paths = sorted(set(FILES) - set(YAML))
    outcome = lint_with({path: FILES[path] + conflicted("Be brief.\n") for path in paths})
    written = [path for path in paths if not path.startswith("teamwiki/")]
    assert outcome.brief == [("warn", "merge-conflict-marker", path, "<<<<<<<") for path in written]


def test_a_conflict_in_what_teamai_generates_is_not_the_teams(lint_with):
    assert lint_with(dict.fromkeys(["teamwiki/a.md", "workflows/runs/r1.json"], conflicted("x\n"))).brief == []


@pytest.mark.parametrize(
    "text", ["```\n" + conflicted("a\n") + "```\n", "Title\n=======\n", "<<<<<<< SEARCH\na\n=======\n>>>>>>> REPLACE\n"]
)
def test_text_that_only_resembles_a_conflict(lint, text):
    assert lint({"skills/merge/SKILL.md": skill("merge", text)}).all == []


@pytest.mark.parametrize("name", ["结算", "on call", "café", unicodedata.normalize("NFD", "café")])
def test_namespaces_and_files_with_other_names(lint, name):
    files = {
        ROLES: roles(dev=dict.fromkeys(("knowledge", "skills", "agents", "scorers", "workflows", "env", "docs"), name)),
        f"rules/{name}/{name}.md": "Be brief.\n",
        f"claudemd/{name}/{name}.md": "Be brief.\n",
        f"docs/{name}/{name}.md": "Be brief.\n",
        f"prompts/{name}.md": "Review it.\n",
        f"skills/{name}/ship/SKILL.md": skill("ship", f"See [this](<{name}.md>)."),
        f"skills/{name}/ship/{name}.md": "Be brief.\n",
        f"agents/{name}/helper.yaml": agent("helper"),
        f"scorers/{name}/tests.md": scorer(),
        f"env/{name}/env.yaml": "variables: [{ key: A, value: b }]\n",
        f"workflows/{name}/ship.yaml": workflow("ship", f"id: a, prompt_file: prompts/{name}.md, scorers: [tests]"),
    }
    assert lint(files).brief == []


COMPOSED, DECOMPOSED = "café", unicodedata.normalize("NFD", "café")


@pytest.mark.parametrize(
    "files",
    [
        {ROLES: roles(dev={"knowledge": COMPOSED}), f"rules/{DECOMPOSED}/a.md": "Be brief.\n"},
        {ROLES: roles(dev={"knowledge": DECOMPOSED}), f"claudemd/{COMPOSED}/a.md": "Be brief.\n"},
        {ROLES: roles(dev={"skills": COMPOSED}), f"skills/{DECOMPOSED}/a/SKILL.md": skill("a")},
        {ROLES: roles(dev={"agents": COMPOSED}), f"agents/{DECOMPOSED}/a.yaml": agent("a")},
        {ROLES: roles(dev={"scorers": COMPOSED}), f"scorers/{DECOMPOSED}/a.md": scorer()},
        {ROLES: roles(dev={"docs": COMPOSED}), f"docs/{DECOMPOSED}/a.md": "Be brief.\n"},
        {
            ROLES: roles(dev={"workflows": COMPOSED}),
            f"workflows/{DECOMPOSED}/a.yaml": workflow("a", "id: a, command: make"),
        },
        {f"agents/{DECOMPOSED}.yaml": agent(COMPOSED)},
        {"skills/a/SKILL.md": skill("a", f"See [this]({COMPOSED}.md)."), f"skills/a/{DECOMPOSED}.md": "Text.\n"},
        {
            "workflows/a.yaml": workflow("a", f"id: a, prompt_file: prompts/{COMPOSED}.md"),
            f"prompts/{DECOMPOSED}.md": "Go.\n",
        },
    ],
    ids=lambda files: list(files)[-1].partition("/")[0],
)
def test_a_name_in_the_other_unicode_form(lint, files):
    outcome = lint(files)
    assert any("decomposed" in found.says for found in outcome.findings), outcome.output


def test_teamai_finds_an_env_folder_in_either_form(lint):
    files = {ROLES: roles(dev={"env": COMPOSED}), f"env/{DECOMPOSED}/env.yaml": "variables: [{ key: A, value: b }]\n"}
    assert lint(files).brief == []
