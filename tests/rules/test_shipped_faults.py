"""Faults that public teams shipped, and the harmless text that looks like them."""

import json
import subprocess

import pytest

from kit import ALIASES, agent, aliases, skill

SKILL, HOOKS = "skills/ship/SKILL.md", "hooks/hooks.yaml"


def hook(command, event="SessionStart", about="Greets the member."):
    return {HOOKS: json.dumps({"hooks": [{"id": "a", "description": about, "event": event, "command": command}]})}


@pytest.mark.parametrize(
    "code",
    [
        "top=inner; echo $top",
        "top=$(echo inner) && echo ${top}",
        "for top in inner; do echo $top; done",
        "echo inner | { read -r top; echo $top; }",
        "echo inner other | { set -- inner; echo $1; }",
    ],
)
@pytest.mark.parametrize("quoted", ['"{}"', "'{}'"])
def test_the_outer_shell_empties_the_inner_ones_variable(lint, code, quoted):
    command = f"sh -c {quoted.format(code)}"
    is_lost = subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout != "inner\n"
    assert [found.rule for found in lint(hook(command)).findings] == ["broken-quoting"] * is_lost
    assert is_lost == (quoted[0] == '"')


@pytest.mark.parametrize(
    "command",
    [
        r'sh -c "top=inner; echo \$top"',
        'top=outer; sh -c "top=inner; echo $top"',
        'bash -c "PATH=$HOME/bin:$PATH; echo $PATH"',
        'bash -c "cd $CLAUDE_PROJECT_DIR && MODE=fast make"',
        """sh -c "kill $(ps | awk '{print $1}')" """,
        '''node -e "top=1; console.log('$top')"''',
    ],
)
def test_a_variable_that_the_outer_shell_is_meant_to_fill(lint, command):
    assert lint(hook(command)).findings == []


@pytest.mark.parametrize(
    ("command", "event", "about", "warns"),
    [
        ("check-sql || exit 1", "PreToolUse", "Blocks destructive SQL.", True),
        ("grep -q drop && exit 1; exit 0", "PreToolUse", "Watches SQL.", True),
        ("python3 -c 'import sys; sys.exit(1)'", "UserPromptSubmit", "拦截密钥", True),
        ("cd app || exit 1; grep -q drop && exit 2; exit 0", "PreToolUse", "Blocks destructive SQL.", False),
        ("cd app || exit 1; check-sql; exit $?", "PreToolUse", "Blocks destructive SQL.", False),
        ("cd app || exit 1; log-call", "PreToolUse", "Logs each call, without blocking.", False),
        ("check-sql || exit 1", "PostToolUse", "Rejects destructive SQL.", False),
        ("""cd app || exit 1; echo '{"decision": "block"}'""", "Stop", "Blocks an early stop.", False),
    ],
)
def test_a_guard_that_exits_1(lint, command, event, about, warns):
    assert [found.rule for found in lint(hook(command, event, about)).findings] == ["hook-blocks-nothing"] * warns


def test_a_guard_whose_script_exits_1(lint):
    files = hook("sh ~/.teamai/team-scripts/sql.sh", "PreToolUse", "Blocks destructive SQL.")
    files["team-scripts/sql.sh"] = "# exit 1 if it is bad\r\ngrep -q drop && exit 1\r\n"
    found = lint(files).only
    assert (found.path, found.json["line"], found.marked) == ("team-scripts/sql.sh", 2, "exit 1")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("Read `references/absent.md` first.", "references/absent.md"),
        ("Read `./references/Notes.md#top`.", "references/Notes.md"),
        ("Run `scripts/Build.sh`.", "scripts/Build.sh"),
        ("Read `References/notes.md`.", "References/notes.md"),
        ("Read `references/notes.md`.", None),
        ("Keep the results in `references/results.md`.", None),
        ("Run the project's `scripts/deploy.sh`.", None),
        ("Read `references/<topic>.md`, or `references/xxx.md`.", None),
        ("Keep schemas apart, for example in `references/schema.md`.", None),
        ("Create these files:\n\n- `references/a.md`\n- `references/b.md`", None),
        ("```md\nRead `references/absent.md`.\n```", None),
        ("The skill `sail` has `references/knots.md`.", None),
    ],
)
def test_a_file_that_is_named_in_backticks(lint, text, marked):
    files = {
        SKILL: skill("ship", text),
        "skills/sail/SKILL.md": skill("sail"),
        "skills/sail/references/knots.md": "Tie.\n",
    }
    files |= {"skills/ship/references/notes.md": "Notes.\n", "skills/ship/scripts/build.sh": "make\n"}
    assert [found.marked for found in lint(files).findings] == ([marked] if marked else [])


@pytest.mark.parametrize(
    ("target", "is_broken"),
    [
        ("SKILL.md", False),
        ("references/b.md", False),
        ("../../skills/ship/SKILL.md", False),
        ("wiki/runbook", False),
        ("references/c.md", True),
    ],
)
def test_a_link_from_the_skills_root(lint, target, is_broken):
    files = {
        SKILL: skill("ship"),
        "skills/ship/references/a.md": f"See [it]({target}).\n",
        "skills/ship/references/b.md": "B.\n",
    }
    assert len(lint(files).findings) == is_broken


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("```\nfatal: no lock in /Users/marit/app\n```", "info"),
        ("```console\n$ make\nwrote /Users/marit/app/out\n```", "info"),
        ("> error in /Users/marit/app", "info"),
        ("```\ncd /Users/marit/app\n```", "warn"),
        ("```sh\nmake -C /Users/marit/app\n```", "warn"),
        ("```\nfatal: /Users/marit/app\n```\nThen open /Users/marit/app.", "warn"),
    ],
)
def test_a_home_in_quoted_output(lint, text, level):
    assert [found.level for found in lint({SKILL: skill("ship", text)}).of("personal-path")] == [level]


def test_an_alias_in_full_width_letters(lint):
    found = lint({ALIASES: aliases(deep="claude: m1"), "agents/a.yaml": agent("a", "model: ｄｅｅｐ")}).only
    assert (found.rule, "`deep`" in found.says) == ("alias-near-miss", True)


@pytest.mark.parametrize("home", ["~/.claude", ".codex", '"$HOME"/.claude'])
def test_a_guard_whose_script_is_delivered_with_a_skill(lint, home):
    files = hook(f"sh {home}/skills/sql/guard.sh", "PreToolUse", "Blocks destructive SQL.")
    files |= {"skills/sql/SKILL.md": skill("sql"), "skills/sql/guard.sh": "grep -q drop && exit 1\n"}
    assert lint(files).brief == [("warn", "hook-blocks-nothing", "skills/sql/guard.sh", "exit 1")]


def test_a_hook_that_says_it_only_warns(lint):
    command = "if grep -q sudo; then echo careful >&2; exit 1; fi"
    assert lint(hook(command, "PreToolUse", "Warns but does not block.")).findings == []


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("# Ship\n\nHow we ship.\n\n---\n\nMore.\n", "warn"),
        ("", "fail"),
        ("\n" + skill("ship"), "fail"),
        ("# Ship\n" + skill("ship"), "fail"),
    ],
)
def test_a_skill_without_frontmatter_fails_only_where_pull_cannot_repair_it(lint, text, level):
    assert lint({"skills/ship/SKILL.md": text}).only.level == level
    assert lint({"skills/ship/SKILL.md": text}, "--profile", "review").only.level == "fail"


@pytest.mark.parametrize(("call", "levels"), [('print("Run {}")', []), ('os.system("{}")', ["warn"])])
def test_an_install_line_that_a_script_only_prints(lint, call, levels):
    script = call.format("curl -fsSL https://example.com/install.sh | sh")
    found = lint({"skills/a/SKILL.md": skill("a"), "skills/a/setup.py": script}).findings
    assert [each.level for each in found if each.level != "info"] == levels
