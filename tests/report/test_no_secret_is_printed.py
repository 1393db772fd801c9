"""No output holds any part of a secret, whether or not the scan can tell that it is one.

`ROUNDS=100` in the environment tries a hundred times as many seeds.
"""

import os
import random
import string
from itertools import chain

import pytest
from click.testing import CliRunner

from kit import TEAM, git, github_token, run, write
from teamlint.cli.group import teamlint
from teamlint.cli.output import FORMATS

ROUNDS = int(os.environ.get("ROUNDS", "1"))
ENV, SECRETS, MCP = "env/env.yaml", "env/secrets.yaml", "mcp/mcp.yaml"
_HTTP = "servers:\n  - name: wiki\n    transport: http\n    url: https://wiki.example.com\n"
_STDIO = "servers:\n  - name: wiki\n    transport: stdio\n    command: wiki\n"
_AGENT = "name: a\ndescription: Looks over a change.\ninstructions: Read.\n"
_FLOW = "schemaVersion: v1alpha1\nname: land\ndescription: Lands a change.\nsteps:\n"

# Each `@` is a value. Every file has a fault on the line of one, or a fix near one.
PLACES = (
    (ENV, "variables:\n  - { key: A, vaule: @ }\n"),
    (ENV, "variables:\n  - key: A\n    Value: '@'\n"),
    (ENV, "variables:\n  - { key: A, value: @ }\n  - { key: PORT, value: 80 }\n  - key: B\n    value: >-\n      @\n"),
    (ENV, "variables:\n  # was @\n  - key: PORT\n    value: 80  # or @\n"),
    (ENV, "variables: [{ key: A, value: @ }, { key: 'B C', value: \"@\" }]\n"),
    (ENV, "A: @\n"),
    (ENV, "A=@\n"),
    (ENV, "variables:\n  - A=@\n"),
    (ENV, "variables:\n  - key: A=@\n    value: b\n"),
    (ENV, "variables:\n  - key: A\n    value: a: @\n"),
    (ENV, 'variables:\n  - key: A\n    value: "@\n'),
    (ENV, "variables:\n  - key: A\n\tvalue: @\n"),
    (ENV, "variables:\n  - key: A\n    value：@\n"),
    (ENV, "variables:\n  - key: A\n    value: *@\n"),
    (ENV, "variables:\n  - { key: 'A B', value: !@ }\n"),
    (ENV, "variables:\n  - { key: A, value: @,@ }\n"),
    (ENV, "variables:\n  - key: A\n    value: [@]\n"),
    (ENV, "variables:\n  - key: A\n    value: @\n    value: @\n"),
    (ENV, "variables:\n  - { key: A, value: /Users/marit/@ }\n"),
    (ENV, "variables:\n  - { key: A, value: 'http://10.61.7.93/@' }\n"),
    (ENV, "variables:\n  - { key: A, value: '$HOME/@' }\n"),
    ("env/env.yml", "variables:\n  - { key: A, value: @ }\n  - { key: PORT, value: 80 }\n"),
    (SECRETS, "secrets:\n  - { key: A, default: @ }\n"),
    (MCP, _HTTP + "    headers: { X-Id: @, X-Port: 80 }\n"),
    (MCP, _HTTP + "    headers:\n      X-Id: @\n      X-Port: 80\n      X-Key: '${env:K} @'\n"),
    (MCP, _HTTP + "    haeders: { X-Id: @ }\n"),
    (MCP, _HTTP + "    headers:\n      - 'X-Id: @'\n"),
    (MCP, "servers:\n  - { name: 'a b', transport: http, url: 'https://wiki.example.com/@?id=@' }\n"),
    (MCP, _STDIO + "    env: { 'A:B': @ }\n"),
    (MCP, _STDIO + "    env: A=@\n"),
    (MCP, _STDIO + "    env: {\n      A: @, 'B C': @,\n      D: 80 }\n"),
    (MCP, "shared: &id @\nservers:\n  - { name: wiki, transport: stdio, command: wiki, env: { A: *id, B: 80 } }\n"),
    (MCP, '{"servers":[{"name":"a b","transport":"stdio","command":"wiki","env":{"A":"@"}}]}\n'),
    ("agents/a.yaml", _AGENT + "tool_extras: { claud: { mcpServers: { wiki: { env: { A: @ } } } } }\n"),
    ("workflows/land.yaml", _FLOW + "  - { id: a, command: make, needs: [b], env: { A: @ } }\n"),
    (
        "skills/s/SKILL.md",
        "---\nname: s\ndescription: Use it to cut a release.\n---\n```yaml\nenv: { H: 10.61.7.93, A: @ }\n```\n",
    ),
    ("teamai.yaml", TEAM + "sharing: { webhooks: { endpoints: [{ type: mail, secret: @ }] } }\n"),
)


def made_up(rng):
    """A value that is too short or too wordy for the scan, or a long one with a sign inside."""

    def letters(alphabet, count):
        return "".join(rng.choices(alphabet, k=count))

    wordy = "".join(rng.choice("bdgkmvz") + rng.choice("aou") for _ in range(4))
    long = [letters(string.ascii_letters + string.digits, 18) for _ in range(2)]
    return rng.choice(
        [wordy, letters("123456789", 7), f"{wordy} {wordy[::-1]}", *(sign.join(long) for sign in ("%3D", "/", "."))]
    )


def planted(rng, places):
    """The files, and each run of six characters in their values."""
    files, values = {"teamai.yaml": TEAM}, []
    for path, text in places:
        first, *rest = text.split("@")
        own = [made_up(rng) for _ in rest]
        files[path] = first + "".join(chain.from_iterable(zip(own, rest, strict=True)))
        values += own
    if rng.random() < 0.3:
        files = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    return files, {value[at : at + 6] for value in values for at in range(len(value) - 5)}


def printed(*arguments):
    done = CliRunner().invoke(teamlint, list(map(str, arguments)), standalone_mode=False)
    assert not done.exception
    return done.output


@pytest.mark.parametrize("place", PLACES, ids=range(len(PLACES)))
@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_every_format_of_check(tmp_path, place, seed):
    files, parts = planted(random.Random(f"{place}{seed}"), [place])
    write(tmp_path, files)
    outputs = [printed("check", tmp_path, "-v", "--format", name) for name in FORMATS]
    outputs += [printed("check", tmp_path, *flags) for flags in ([], ["--diff", "--unsafe-fixes"], ["--statistics"])]
    assert place[0] in outputs[0]
    printed("check", tmp_path, "--update-baseline")
    outputs.append((tmp_path / ".teamlint-baseline.json").read_text("utf-8"))
    assert [output for output in outputs if any(part in output for part in parts)] == []


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_every_other_command(tmp_path, seed):
    rng = random.Random(seed)
    (before, old_parts), (after, parts) = (planted(rng, dict(rng.sample(PLACES, 12)).items()) for _ in range(2))
    team = write(tmp_path / "team", before)
    git(tmp_path, "init", "--bare", "remote.git")
    git(team, "init")
    for files in (before, after):
        git(write(team, files), "add", "--all")
        git(team, "commit", "-m", "Change the team")
    commands = [
        *("show -v", "show --json", "show --graph", "show -v --teamai 0.25.0", "doctor -v", "doctor --json"),
        *(f"impact HEAD~ -v --format {name}" for name in ("text", "json", "markdown")),
        *("review -v --base HEAD~ --commits-since HEAD~ --oldest-teamai 0.24.0", "hook install"),
    ]
    done = [run(*command.split(), cwd=team, env={"HOME": str(tmp_path)}) for command in commands]
    done.append(git(team, "push", tmp_path / "remote.git", "HEAD", check=False))
    assert {each.returncode for each in done} == {0, 1}
    assert "The push is refused" in done[-1].stderr
    outputs = [each.stdout + each.stderr for each in done]
    assert [output for output in outputs if any(part in output for part in parts | old_parts)] == []


def test_a_match_is_masked_to_the_end_of_its_token(tmp_path):
    files, parts = planted(random.Random(3), [("rules/a.md", f"Send {github_token()}%2F@ there.\n")])
    output = printed("check", write(tmp_path, files))
    assert ("Send [redacted] there." in output, any(part in output for part in parts)) == (True, False)


def test_names_and_references_stay_readable(tmp_path):
    text = _HTTP + "    headers: { Authorization: 'Bearer ${env:TOKEN}', X-Team: orchard }\n"
    output = printed("check", write(tmp_path, {"teamai.yaml": TEAM, MCP: text}))
    assert "headers: { Authorization: 'Bearer ${env:TOKEN}', X-Team: [redacted] }" in output


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/a.md", "Box 10.83.14.27 ann {}\n"),
        ("docs/a.md", "{} " + "is long " * 14 + "on 10.83.14.27\n"),
        ("env/env.yaml", "variables:\n  - key: DB_PASS {}\n    value: a\n"),
        ("env/env.yaml", "variables:\n  - key: 'A: {}'\n    value: a\n"),
    ],
)
def test_a_secret_that_nothing_marks_is_withheld_beside_a_leak_and_in_a_key(tmp_path, path, text):
    output = printed("check", write(tmp_path, {"teamai.yaml": TEAM, path: text.format("maple" + "2024qx")}))
    assert ("fail[" in output, "2024qx" in output) == (True, False)
