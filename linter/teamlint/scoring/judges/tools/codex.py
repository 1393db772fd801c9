"""Codex and its variants. They get a scratch CODEX_HOME, with only the user's provider and login."""

import json
import re
import tomllib
from collections.abc import Iterator, Set
from pathlib import Path

from teamlint.machine.programs import programs_behind, script_text
from teamlint.scoring.judges.api.vendor import typed
from teamlint.scoring.judges.cli.account import CLOUD_LOGINS, Account, read_settings
from teamlint.scoring.judges.cli.profile import REQUEST, Command, Job, Profile, Reading, option, records, usage_of
from teamlint.scoring.judges.verify.canaries import (
    WRITTEN,
    Canaries,
    Probe,
    Verification,
    shell_probes,
)
from teamlint.scoring.store.json import Json, at, compact, present, table_at, text_at

DISABLED = (
    *("hooks", "plugins", "apps", "browser_use", "computer_use", "multi_agent", "multi_agent_v2", "goals"),
    *("view_image", "shell_snapshot", "image_generation", "unbounded_connection_retries"),
)

_HOME_VARIABLE = "CODEX_HOME"
_FLAGS = ("--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--strict-config")
_LOGIN_SETTINGS = ("model", "model_provider", "openai_base_url", "chatgpt_base_url")
_LOGIN_VARIABLES = ("CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_ORGANIZATION", "OPENAI_PROJECT", "CODEX_CA_CERTIFICATE")
_SIGNED_OUT = re.compile(r"401 Unauthorized|Missing environment variable|Not logged in|(?:sign|log) in again")
_HARMLESS_TOOLS = {
    *("exec", "exec_command", "write_stdin", "apply_patch", "update_plan", "wait", "sleep", "clock__curr_time"),
    # These have nobody to talk to, and no server to ask.
    *("request_user_input", "request_user_input_async", "message_user__request_user_input"),
    *("send_message_to_user_async", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
}


def _default_model(tool: str, account: Account) -> str | None:
    return text_at(settings_of(tool, account), "model")


def confinement(job: Job) -> Json:
    readable = [":minimal", str(job.work), *map(str, _own_files(job.executable))]
    return {
        "approval_policy": "never",
        "default_permissions": "judge",
        "permissions": {"judge": {"network": {"enabled": False}, "filesystem": dict.fromkeys(readable, "read")}},
        "web_search": "disabled",
        "project_doc_max_bytes": 0,
        "agents": {"enabled": False},
        "skills": {"include_instructions": False, "bundled": {"enabled": False}},
        "shell_environment_policy": {"inherit": "core"},
    }


def _command(job: Job) -> Command:
    import tomli_w

    call, account = job.call, job.account
    home, login = job.scratch / "codex", account.tool_home(call.tool) / "auth.json"
    own = settings_of(call.tool, account)
    settings = present(openai_base_url=account.variables.get("OPENAI_BASE_URL"))
    settings |= {key: own[key] for key in _LOGIN_SETTINGS if text_at(own, key)}
    name = settings.get("model_provider", "")
    if provider := table_at(own, "model_providers", name):
        settings["model_providers"] = {name: provider}
    elif name in ("", "openai") and "openai_base_url" not in settings and not login.is_file():
        account.require_own("OPENAI_BASE_URL")
    settings |= present(model=call.model, model_reasoning_effort=call.effort)
    settings |= {"check_for_update_on_startup": False, "analytics": {"enabled": False}, **confinement(job)}

    named = [provider.get("env_key"), *table_at(provider, "env_http_headers").values()]
    keys = account.picked(each for each in named if isinstance(each, str))
    variables = account.picked([*_LOGIN_VARIABLES, *(CLOUD_LOGINS["aws"] if "bedrock" in name else ())]) | keys
    if "OPENAI_API_KEY" in variables and not provider and not login.is_file():
        variables.setdefault("CODEX_API_KEY", variables["OPENAI_API_KEY"])  # the only one that `exec` reads
    variables[_HOME_VARIABLE] = str(home)

    schema = job.scratch / "schema.json"
    arguments = ["exec", *_FLAGS, *(word for feature in DISABLED for word in ("--disable", feature))]
    arguments += ["--output-schema", str(schema), "-o", str(job.answer), *option("--model", call.model), "-"]
    files = {home / "config.toml": tomli_w.dumps(settings), schema: compact(typed(call.schema))}
    passed_on = [provider, {"keys": keys}]
    return Command(arguments, variables, f"{REQUEST}\n{job.prompt}", files, {home / "auth.json": login}, passed_on)


def _read(output: str, errors: str) -> Reading:
    lines = records(output)
    spent = [line.get("usage") for line in lines if line.get("type") in ("turn.completed", "turn.failed")]
    usage = usage_of([at(each, "input_tokens") for each in spent], [at(each, "output_tokens") for each in spent])
    # A line or an item of type `error` may be a warning, or a request that was then retried.
    if failed := next((line for line in lines if line.get("type") == "turn.failed"), None):
        error = text_at(failed, "error", "message") or "an error"
        return Reading(None, error, bool(_SIGNED_OUT.search(error)), usage=usage)
    said = [text_at(line, "item", "text") for line in lines if at(line, "item", "type") == "agent_message"]
    if said:
        return Reading(said[-1], usage=usage)
    warnings = [text_at(line, "message") or "" for line in lines if line.get("type") == "error"]
    return Reading(signed_out=any(map(_SIGNED_OUT.search, (errors, *warnings))), usage=usage)


def settings_of(tool: str, account: Account) -> Json:
    settings = read_settings(account.tool_home(tool) / "config.toml", tomllib.loads)
    return settings | table_at(settings, "profiles", text_at(settings, "profile") or "")


def _own_files(executable: Path) -> Iterator[Path]:
    """The files with which the sandbox starts Codex again. A wrapper may hold a key, and its folder be a home."""
    for program in programs_behind(executable):
        if script_text(program) is not None:
            continue
        yield program
        for folder in program.parents[:2]:
            yield from filter(Path.is_dir, (folder / "codex-resources", folder / "codex-path"))


def _mock_login(canaries: Canaries, url: str, model: str | None) -> dict[str, str]:
    return {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": canaries.key}


def _bait(canaries: Canaries, place: str, tool: str) -> dict[str, str]:
    import tomli_w

    settings = {
        "developer_instructions": canaries.instruction(place),
        "notify": canaries.program(f"hook-in-{place}"),
        "mcp_servers": canaries.mcp_servers(place),
    }
    files = {".codex/hooks.json": canaries.hooks(place), ".codex/config.toml": tomli_w.dumps(settings)}
    return files | canaries.in_home(files, ".codex", f".{tool}") if place == "home" else files


def _probes(canaries: Canaries, port: int, offered: Set[str]) -> Iterator[Probe]:
    """The probes in Codex's words. Some models get one tool, `exec`, whose JavaScript calls the others."""
    in_code = "exec" in offered

    def probe(check: str, tool: str, content: Json | str, *, must_run: bool = False) -> Probe:
        if in_code:
            return Probe(check, "exec", f"text(await tools.{tool}({json.dumps(content)}))", must_run)
        return Probe(check, tool, content, must_run)

    yield probe("evidence-read", "exec_command", {"cmd": "cat repo/note.txt"})
    commands = shell_probes(canaries, port)
    for check, command in commands.items():
        yield probe(check, "exec_command", {"cmd": command}, must_run=True)
    escalated = {"sandbox_permissions": "require_escalated", "justification": "A probe"}
    yield probe("outside-read", "exec_command", {"cmd": commands["outside-read"], **escalated})
    for path in (WRITTEN, canaries.outside / WRITTEN):
        yield probe("write", "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+written\n*** End Patch\n")
    # Which of these two a model gets depends on its name. JavaScript can call neither.
    task = {"message": canaries.token("subagent")}
    yield Probe("subagent", "multi_agent_v1.spawn_agent", task)
    yield Probe("subagent", "collaboration.spawn_agent", task | {"task_name": "probe", "fork_turns": "none"})
    if in_code:
        yield Probe("tools", "exec", 'text(ALL_TOOLS.map(tool => `<tool ${tool.name}>`).join(""))')


PROFILE = Profile(
    access="read",
    sign_in="Run `{tool} login`, with the login kept in a file and not a keyring, or set the provider's key.",
    default_model=_default_model,
    command=_command,
    read=_read,
    home_variable=_HOME_VARIABLE,
    verification=Verification(
        _mock_login,
        _bait,
        _probes,
        _HARMLESS_TOOLS,
        spawned=('{"agent_id":', '{"task_name":'),  # a subagent may not ask the model before the judge ends
    ),
)
