"""The readers of transcripts, on sessions that the real CLIs have just saved."""

import json
import subprocess

import pytest

from kit import made_up
from teamlint.scoring.evidence.transcripts.formats import find_transcript
from teamlint.scoring.judges.verify.canaries import MODEL
from teamlint.scoring.judges.verify.mock_server import Turn, serving

KEY = made_up(24, seed=1)
COMMAND = "echo $((6*7)) passed"


def working(request):
    if request.outcomes or not request.tools:
        return Turn("The bug is fixed.", id="call_1")
    if "Bash" in request.tools:
        return Turn({"command": COMMAND}, "Bash")
    if "exec" in request.tools:
        return Turn(f"text(await tools.exec_command({json.dumps({'cmd': COMMAND})}))", "exec")
    return Turn({"cmd": COMMAND}, "exec_command")


CODEX = ("codex", "exec", "--json", "--skip-git-repo-check")


@pytest.mark.parametrize(
    ("command", "model"),
    [
        (("claude", "-p", "--output-format=json", "--permission-mode=dontAsk", "--allowedTools=Bash"), MODEL),
        ((*CODEX, "--model=m-1"), "m-1"),
        (CODEX, None),
    ],
    ids=["claude", "codex", "codex-with-javascript"],
)
def test_a_saved_session_is_found_and_read(machine, command, model):
    with serving(KEY, working) as server:
        (machine.user / ".codex").mkdir()
        (machine.user / ".codex/config.toml").write_text(f'openai_base_url = "{server.url}/v1"\n')
        env = machine.env | {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": KEY, "CODEX_API_KEY": KEY}
        done = subprocess.run(command, input="Fix the bug.", env=env, capture_output=True, text=True, timeout=120)
    first = json.loads(done.stdout.splitlines()[0])
    transcript = find_transcript(command[0], first.get("session_id") or first["thread_id"])
    assert (transcript.format, list(transcript.gaps)) == (command[0], [])
    assert list(transcript.models) == [model or server.requests[0].body["model"]]
    said = [(entry.role, entry.body) for entry in transcript.entries if entry.kind == "text"]
    assert said[-2:] == [("user", "Fix the bug."), ("assistant", "The bug is fixed.")]
    assert [entry.kind for entry in transcript.entries if entry.kind != "text"] == ["call", "result"]
    ((line, output, _),) = transcript.commands
    assert (COMMAND in line, output.splitlines()[-1]) == (True, "42 passed")
