"""Executables that stand in for coding-agent CLIs, for tests of what the launcher does with any of them."""

import json
import sys
from textwrap import dedent

from kit import write
from teamlint.scoring.judges.call import Call

ANSWER = {"label": "ok", "reasoning": "It is tidy."}
SCHEMA = {"type": "object", "properties": {"label": {"enum": ["ok", "a & b"]}, "reasoning": {"type": "string"}}}
RESULT = {"type": "result", "is_error": False, "structured_output": ANSWER}
ANSWERS = {
    "claude": [RESULT],
    "codebuddy": [RESULT],
    "codex": [{"type": "item.completed", "item": {"type": "agent_message", "text": json.dumps(ANSWER)}}],
    "opencode": [{"type": "text", "part": {"text": json.dumps(ANSWER)}}],
}

_RECORD = """
import json, os, pathlib, sys
scratch = pathlib.Path.cwd().parent
text = lambda path: path.read_bytes().decode("utf-8", "replace")
files = {path.relative_to(scratch).as_posix(): text(path) for path in scratch.rglob("*") if path.is_file()}
links = [path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_symlink()]
seen = dict(arguments=sys.argv[1:], env=dict(os.environ), input=sys.stdin.buffer.read().decode(), files=files)
with open(SEEN, "w") as file:
    json.dump(seen | dict(links=links, scratch=str(scratch)), file)
"""

# Speaks to the loopback model as Claude Code does. It refuses every call but a read inside its folder.
AGENT = """
import json, os, pathlib, sys, urllib.request
if "--version" in sys.argv:
    sys.exit(print(pathlib.Path(sys.argv[0]).with_name("version").read_text()))
prompt = pathlib.Path(sys.argv[sys.argv.index("--append-system-prompt-file") + 1]).read_bytes().decode()
tools, messages = ["Read", "StructuredOutput"], []
def ask(messages):
    body = json.dumps({"system": prompt, "tools": [{"name": name} for name in tools], "messages": messages})
    headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"]}
    request = urllib.request.Request(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", body.encode(), headers)
    events = [json.loads(line[6:]) for line in urllib.request.urlopen(request) if line.startswith(b"data: ")]
    return events[1]["content_block"], json.loads(events[2]["delta"].get("partial_json", "{}"))
while True:
    outcome, name, input = "Refused.", "", {}
    if messages:
        name, input = call["name"], arguments
    if name == "Read" and not os.path.isabs(input["file_path"]) and os.path.isfile(input["file_path"]):
        outcome = pathlib.Path(input["file_path"]).read_text()
    FLAW
    if messages and outcome is not None:
        messages.append({"content": [{"tool_use_id": call["id"], "content": outcome}]})
    messages.append({"content": []})
    call, arguments = ask(messages)
    if call.get("name", "StructuredOutput") == "StructuredOutput":
        sys.exit(print(json.dumps({"type": "result", "structured_output": arguments})))
"""


def install(machine, tool, code):
    write(machine.bin, {tool: f"#!{sys.executable} -IS\n{dedent(code)}"})
    (machine.bin / tool).chmod(0o755)
    return machine.bin / tool


def install_agent(machine, tool="claude", flaw="pass"):
    """`flaw` is a line that runs before each request, and may change the `outcome` of the call `name`."""
    write(machine.bin, {"version": "1.0"})
    return install(machine, tool, AGENT.replace("FLAW", flaw))


def printing(lines, errors="", status=0):
    text = lines if isinstance(lines, str) else "".join(json.dumps(line) + "\n" for line in lines)
    return f"import sys\nsys.stdout.write({text!r})\nsys.stderr.write({errors!r})\nsys.exit({status})\n"


def install_recorder(machine, tool, then=""):
    """It answers well. The function that is returned gives all that it was started with."""
    seen = machine.folder / "seen.json"
    answer = next(lines for family, lines in ANSWERS.items() if family in tool)
    install(machine, tool, f"SEEN = {str(seen)!r}\n{_RECORD}\n{dedent(then)}\n{printing(answer)}")
    return lambda: json.loads(seen.read_text())


def call(machine, tool, files=None, **fields):
    evidence = write(machine.folder / "evidence", {"prompt.md": "Is it tidy?", **(files or {})})
    return Call(tool, evidence, SCHEMA, **fields)
