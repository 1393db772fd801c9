"""Records as Claude Code and Codex write them, made up for tests."""

import json

SESSION = "3f0c1a52-0000-4000-8000-000000000001"
PASSING = "tests/test_cart.py ..                    [100%]\n\n========= 2 passed in 0.02s =========\n"
FAILING = "tests/test_cart.py .F                    [100%]\n\n========= 1 failed, 1 passed in 0.02s =========\n"


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(*blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"type": "assistant", "message": {"role": "assistant", "model": "claude-x", "content": content}, **fields}


def tool(id, name, arguments, result, **fields):
    """A call and its result, in Claude Code's form."""
    call = assistant({"type": "tool_use", "id": id, "name": name, "input": arguments}, **fields)
    return call, user([{"type": "tool_result", "tool_use_id": id, "content": result}], **fields)


def bash(command, result, id="b1", **fields):
    return tool(id, "Bash", {"command": command}, result, **fields)


def meta(id, parent=None, **fields):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent}}} if parent else "exec"
    return {"type": "session_meta", "payload": {"id": id, "source": source, **fields}}


def item(type, **fields):
    return {"type": "response_item", "payload": {"type": type, **fields}}


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def function(id, name, arguments, output):
    """A call and its result, in Codex's form."""
    call = item("function_call", call_id=id, name=name, arguments=json.dumps(arguments))
    return call, item("function_call_output", call_id=id, output=output)


def rollout(id, day="02"):
    return f"sessions/2026/11/{day}/rollout-2026-11-{day}T09-00-00-{id}.jsonl"
