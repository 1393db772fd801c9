"""A driver for `teamlint score`: it takes each lease, asks a judge, and submits the answer.

The judge here is scripted, not a model. Put a call to yours in `judge`.
"""

import json
import socket
import subprocess
import sys
from pathlib import Path

DRIVER = {"kind": "example", "machine": socket.gethostname(), "workspace": str(Path.cwd())}
CAN = {"judge": {"isolation": "best-effort", "tools": ["scripted"], "access": "read"}}


def judge(evidence, schema):
    """A model would be given `prompt.md` and the schema."""
    first, *_, last = schema["properties"]["label"]["enum"]
    diff = (evidence / "diff.patch").read_text(encoding="utf-8") if (evidence / "diff.patch").exists() else ""
    if any(line.startswith("+") and "TODO" in line for line in diff.splitlines()):
        return {"label": last, "reasoning": "Scripted: the change adds a TODO."}
    return {"label": first, "reasoning": "Scripted: the change adds no TODO."}


def score(payload, *flags):
    command = ["teamlint", "score", *flags, "--stdin"]
    reply = json.loads(subprocess.run(command, input=json.dumps(payload), stdout=subprocess.PIPE, text=True).stdout)
    if "error" in reply:
        sys.exit(reply["error"]["message"])
    return reply["data"]


while lease := score({"driver": DRIVER | {"can": CAN}}, "--next").get("lease"):
    evidence, schema = Path(lease["evidence"]), lease["answer"]["schema"]
    if lease.get("batched"):
        answer = {scorer: judge(evidence, each) for scorer, each in schema["properties"].items()}
    else:
        answer = judge(evidence, schema)
    done = score({"driver": DRIVER, "outcome": "success", "answer": answer}, "--lease", lease["ref"], "--submit")
    for label in done.get("labels") or [done["label"]]:
        print(f"{label['scorer']}: {label['label']}, {'published' if done['published'] else 'pending'}")
