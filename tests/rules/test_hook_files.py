"""`hooks.yaml` and `HOOK.yaml`."""

import json
import subprocess

import pytest

from kit import ROLES, TEAM, roles

HOOKS, FOLDER = "hooks/hooks.yaml", "hooks/guard/HOOK.yaml"


def entry(**changes):
    keys = {"description": "Guards the shell.", "event": "PreToolUse", "command": "guard", **changes}
    return "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)


def hooks(*entries):
    return "hooks:\n" + "".join(
        "  - id: guard\n    " + each.replace("\n", "\n    ").rstrip() + "\n" for each in entries
    )


def running(command):
    return {HOOKS: hooks(entry(command=json.dumps(command)))}


def test_a_full_file_is_quiet(lint):
    builtin = "builtin:\n  disabled: [a]\n  overrides: { b: { timeout: 30 } }\n"
    assert lint({HOOKS: hooks(entry(matcher="Bash", timeout=1800, tools="[claude, copilot]")) + builtin}).all == []
    assert lint({HOOKS: builtin}).all == []


def test_row_36_an_unknown_key_drops_the_hook(lint):
    found = lint({HOOKS: hooks(entry(role="[dev]"))}).only
    assert found.brief == ("fail", "unknown-key", HOOKS, "role")
    assert "drops the whole entry" in found.says


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        (hooks(entry(description=None)), "id"),
        (hooks(entry(command=None, comand="guard")), "comand"),
        (hooks(entry(event="''")), "''"),
        (hooks(entry(timeout="30s")), "30s"),
        (hooks(entry(tools="claude")), "claude"),
        (hooks(entry()).replace("id: guard", "id: My_Guard"), "My_Guard"),
        (hooks(entry(command="sh ${TEAMAI_HOOK_DIR}/a.sh")), "sh ${TEAMAI_HOOK_DIR}/a.sh"),
        ("PreToolUse: []\n", "PreToolUse"),
    ],
)
def test_wrong_shapes(lint, text, marked):
    assert lint({HOOKS: text}).brief == [("fail", "invalid-hooks", HOOKS, marked)]


@pytest.mark.parametrize(
    ("event", "level"), [("PreTolUse", "warn"), ("pre_tool_use", "warn"), ("stop", "warn"), ("OnDeploy", "info")]
)
def test_unknown_events(lint, event, level):
    found = [each.brief for each in lint({HOOKS: hooks(entry(event=event))}).all]
    assert found == [(level, "unknown-hook-event", HOOKS, event)]


@pytest.mark.parametrize(("tools", "says"), [("claude, codx", "`codex`"), ("Bash", "`matcher`")])
def test_unknown_tools(lint, tools, says):
    found = lint({HOOKS: hooks(entry(tools=f"[{tools}]"))}).only
    assert found.brief == ("warn", "unknown-tool", HOOKS, tools.split()[-1])
    assert says in found.says


@pytest.mark.parametrize(("timeout", "meant"), [(5000, "`5`"), (30000, "`30`"), (1500, "`2`")])
def test_a_timeout_in_milliseconds(lint, timeout, meant):
    found = lint({HOOKS: hooks(entry(timeout=timeout))}).only
    assert found.brief == ("warn", "wrong-timeout-unit", HOOKS, str(timeout))
    assert meant in found.says


def test_roles_is_deprecated_but_lets_a_name_repeat(lint):
    outcome = lint({ROLES: roles(dev={}, ops={}), HOOKS: hooks(entry(roles="[dev]"), entry(roles="[opps]"))})
    assert [found.level for found in outcome.of("per-entry-scope")] == ["info", "info"]
    assert [found.brief for found in outcome.findings if found.path == HOOKS] == [
        ("warn", "unknown-role", HOOKS, "opps")
    ]


def test_builtin_in_a_namespace(lint):
    outcome = lint({ROLES: roles(dev={"hooks": "dev"}), "hooks/dev/hooks.yaml": "builtin: { disabled: [a] }\n"})
    assert [found.marked for found in outcome.of("misplaced-setting")] == ["builtin"]


def test_require_team_scripts(lint):
    team = {"teamai.yaml": TEAM + "sharing: { hooks: { requireTeamScripts: true } }\n"}
    assert lint({**team, **running("guard")}).brief == [("fail", "hook-not-allowed", HOOKS, '"guard"')]
    assert lint({**team, **running("sh ~/.teamai/team-scripts/a.sh")}).all == []
    assert lint({**team, FOLDER: entry()}).brief == [("fail", "hook-not-allowed", FOLDER, "guard")]
    assert lint({**team, FOLDER: entry(command="sh ${TEAMAI_HOOK_DIR}/a.sh"), "hooks/guard/a.sh": "true\n"}).all == []


@pytest.mark.parametrize(
    ("text", "rule", "marked"),
    [
        (entry(id="guard"), "unknown-key", "id"),
        (entry(roles="[dev]"), "unknown-key", "roles"),
        (entry(event=None), "invalid-hooks", "description"),
        (entry(command='sh "${TEAMAI_HOOK_DIR}/run.sh" > ${TEAMAI_HOOK_DIR}/out.log'), "missing-script", "run.sh"),
    ],
)
def test_faults_in_folder_form(lint, text, rule, marked):
    assert lint({FOLDER: text}).brief == [("fail", rule, FOLDER, marked)]


def test_a_folder_clashes_with_an_entry_unless_it_is_dropped(lint):
    assert lint({FOLDER: entry(), HOOKS: hooks(entry())}).only.rule == "name-clash"
    assert lint({FOLDER: entry(extra=1), HOOKS: hooks(entry())}).only.rule == "unknown-key"


def test_a_folder_with_a_built_in_name_is_skipped(lint):
    outcome = lint({"hooks/teamai-guard/HOOK.yaml": entry()})
    assert outcome.brief == [("warn", "skipped-entry-folder", "hooks/teamai-guard", None)]


MISQUOTED = [
    'bash -c "echo "a b""',
    "sh -c 'echo 'a b''",
    'bash -lc "echo "a b c" > out"',
    '/bin/bash -e -c "cd x && echo "$A $B""',
    "sh -c 'jq '.a | .b' f'",
    "sh -c 'cut -d' ' -f1'",
    "bash -lc 'grep -q 'rm -rf' && exit 2'",
    'bash -c "git commit -m "wip: save" || true"',
    """bash -c "echo '{"decision": "block"}'" """,
    """sh -c 'node -e "console.log('hi')"'""",
    'node -e "console.log("hi")"',
    'python3 -c "print("a b")"',
    'echo "{"decision":"block"}"',
]
WELL_QUOTED = [
    """bash -c "echo 'a b'" """,
    'bash -c "echo \\"a b\\""',
    "sh -c 'echo '\\''a b'\\'''",
    """sh -c 'echo '"'"'a b'"'"''""",
    """sh -c 'echo "$1"' _ 'a b'""",
    """sh -c 'cat "'"$F"'"'""",
    """sh -c 'echo "'$F'"'""",
    'bash -c "echo $(date "+%F %T")"',
    'bash -c "echo ${A:-"a b"}"',
    'bash -c "echo `echo "a b"`"',
    'bash -c "echo "hello""',
    "sh -c 'ls '$DIR && echo 'all done'",
    "sh -c 'cat '$F | cut -d' ' -f1",
    "sh -c 'ls '$DIR; git log --format=' %h'",
    'bash -c "$DIR"/run.sh && echo "ok then"',
    """bash -c "true" && bash -c "echo a b" """,
    'grep -c "a"b c" d"',
    """echo '{"a": "b c"}'""",
    """echo "{\\"a\\": \\"$B\\"}" """,
    """echo "it's" # isn't it""",
    "echo $'it\\'s'",
    "cat <<END\nit's\nEND",
    """echo "$(case a in a) echo "it's";; esac)" """,
    'python3 "$CLAUDE_PROJECT_DIR"/hooks/a.py -c "x y"',
    """node -e 'console.log("'$A'")'""",
]


@pytest.mark.parametrize("command", MISQUOTED)
def test_nested_quotes(lint, command):
    assert lint(running(command)).only.brief[:2] == ("warn", "broken-quoting")


@pytest.mark.parametrize("command", WELL_QUOTED)
def test_correct_quotes(lint, command):
    assert subprocess.run(["bash", "-n", "-c", command], capture_output=True).returncode == 0
    assert lint(running(command)).all == []


def test_the_split_code_is_marked(lint):
    command = 'bash -c "echo "a b"" || true'
    assert subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout == "a\n"
    assert lint({HOOKS: hooks(entry(command=command))}).only.marked == '"echo "a b""'


@pytest.mark.parametrize("command", ["echo it's done", 'echo "a', "sh -c 'echo it's done'"])
def test_a_quote_that_never_closes(lint, command):
    assert subprocess.run(["sh", "-n", "-c", command], capture_output=True).returncode != 0
    assert lint(running(command)).only.brief[:2] == ("fail", "broken-quoting")


def test_deep_nesting_is_left_alone(lint):
    assert lint(running('echo "$(' * 2000)).all == []
