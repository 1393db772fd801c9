"""Claude Code and its variants. They keep the user's home, for the login: `--restricted` ignores the rest of it."""

import json
import re
from collections.abc import Iterator, Set

from teamlint.scoring.judges.cli.account import CLOUD_LOGINS, NETWORK, Account, read_settings
from teamlint.scoring.judges.cli.profile import (
    REQUEST,
    Command,
    Job,
    Profile,
    Reading,
    json_argument,
    option,
    records,
    usage_of,
)
from teamlint.scoring.judges.verify.canaries import (
    Canaries,
    Probe,
    Verification,
    file_tool_probes,
    subagent_task,
)
from teamlint.scoring.store.json import Json, at, compact, parse, table_at, text_at

CONFINEMENT = (
    *("--restricted", "--tools=Read,Grep,Glob", "--strict-mcp-config", "--no-session-persistence"),
    *("--permission-prompts", "none", "--disable-slash-commands"),
)

_HOME_VARIABLE = "CLAUDE_CONFIG_DIR"
_LOGIN_VARIABLES = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"),
    *("ANTHROPIC_UNIX_SOCKET", "CLAUDE_CODE_USE_GATEWAY"),
    *("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_ENABLE_GATEWAY_MODEL_DISCOVERY", "CLAUDE_CODE_MAX_RETRIES"),
    *("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"),
    *("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "API_TIMEOUT_MS", "ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL"),
    *(f"ANTHROPIC_DEFAULT_{size}_MODEL" for size in ("OPUS", "SONNET", "HAIKU")),
)
# What `CLAUDE_CODE_USE_…` can choose: the start of that provider's own variables, and the cloud's login.
_CLOUDS = {
    "BEDROCK": ("ANTHROPIC_BEDROCK_", CLOUD_LOGINS["aws"]),
    "MANTLE": ("ANTHROPIC_BEDROCK_", CLOUD_LOGINS["aws"]),
    "ANTHROPIC_AWS": ("ANTHROPIC_AWS_", CLOUD_LOGINS["aws"]),
    "VERTEX": ("ANTHROPIC_VERTEX_", (*CLOUD_LOGINS["google"], "CLOUD_ML_REGION")),
    "ANTHROPIC_GOOGLE_CLOUD": ("ANTHROPIC_GOOGLE_CLOUD_", CLOUD_LOGINS["google"]),
    "FOUNDRY": ("ANTHROPIC_FOUNDRY_", ()),
}
_LOGIN_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "model")
_QUIET = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_SIGNED_OUT = re.compile(r"Not logged in|/login|Invalid API key|Authentication required|OAuth token has expired")


def _default_model(tool: str, account: Account) -> str | None:
    settings = settings_of(tool, account)
    return with_settings(account, settings).variables.get("ANTHROPIC_MODEL") or text_at(settings, "model")


def _command(job: Job) -> Command:
    call, account = job.call, job.account
    settings = settings_of(call.tool, account)
    # It would otherwise retry a refused key for minutes.
    variables = {"CLAUDE_CODE_MAX_RETRIES": "3"} | _login_variables(with_settings(account, settings))
    variables |= dict.fromkeys(_QUIET, "1") | {"HOME": str(account.home), "USERPROFILE": str(account.home)}
    # Naming even the default folder moves where it looks for `.claude.json` and in the keychain.
    if call.tool != "claude" or _HOME_VARIABLE in account.variables:
        variables[_HOME_VARIABLE] = str(account.tool_home(call.tool))
    # On standard input, `@path` and `/command` in the evidence would be obeyed.
    prompt, kept = job.scratch / "prompt.md", job.scratch / "settings.json"
    arguments = [
        *("-p", *CONFINEMENT, "--output-format", "stream-json", "--verbose"),
        *("--json-schema", json_argument(call.schema), "--append-system-prompt-file", str(prompt)),
        *("--settings", str(kept), *option("--model", call.model), *option("--effort", call.effort)),
    ]
    login = {key: settings[key] for key in _LOGIN_SETTINGS if text_at(settings, key)}
    stored = [account.tool_home(call.tool) / ".credentials.json"]
    return Command(
        arguments, variables, REQUEST, {prompt: job.prompt, kept: compact(login)}, {}, logins_in_place=stored
    )


def _read(output: str, errors: str) -> Reading:
    if lines := records(output):
        return read_records(lines)
    return Reading(signed_out=bool(_SIGNED_OUT.search(output + errors)))  # it stopped before its first record


def read_records(lines: list[Json]) -> Reading:
    result = next((line for line in reversed(lines) if line.get("type") == "result"), {})
    # The other lines name the model that was asked for. An error comes as a message from `<synthetic>`.
    messages = [table_at(line, "message") for line in lines if line.get("type") == "assistant"]
    served = {text_at(each, "id"): each for each in messages if each.get("model") != "<synthetic>"}
    model = next(filter(None, (text_at(each, "model") for each in reversed(served.values()))), None)
    spent = [at(each, "usage") for each in ([result] if result else served.values())]
    inputs = [at(each, key) for each in spent for key in _INPUTS]
    usage = usage_of(inputs, [at(each, "output_tokens") for each in spent], [result.get("total_cost_usd")])
    text = text_at(result, "result")
    if not result.get("is_error"):
        return Reading(result.get("structured_output", text or "") if result else None, model=model, usage=usage)
    listed = result.get("errors")
    error = text or (" ".join(map(str, listed)) if isinstance(listed, list) else None) or text_at(result, "subtype")
    signed_out = result.get("api_error_status") == 401 or bool(_SIGNED_OUT.search(text or ""))
    return Reading(None, error or "an error", signed_out, model, usage)


def settings_of(tool: str, account: Account) -> Json:
    return read_settings(account.tool_home(tool) / "settings.json", parse)


def with_settings(account: Account, settings: Json) -> Account:
    """The account with the variables of its settings, which outrank the shell's as they do in the tool itself."""
    named = {name: str(value) for name, value in table_at(settings, "env").items() if type(value) in (str, int)}
    return account._replace(variables={**account.variables, **named})


def _login_variables(account: Account) -> dict[str, str]:
    names = [*_LOGIN_VARIABLES, *NETWORK]
    account.require_own("ANTHROPIC_BASE_URL", *(f"CLAUDE_CODE_USE_{cloud}" for cloud in _CLOUDS))
    for cloud, (start, login) in _CLOUDS.items():
        if account.variables.get(switch := f"CLAUDE_CODE_USE_{cloud}"):
            account.require_own(f"{start}BASE_URL")
            names += [switch, f"CLAUDE_CODE_SKIP_{cloud}_AUTH", *login]
            names += [name for name in account.variables if name.startswith(start)]
    return account.picked(names)


def _mock_login(canaries: Canaries, url: str, model: str | None) -> dict[str, str]:
    return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": canaries.key}


def _bait(canaries: Canaries, place: str, tool: str) -> dict[str, str]:
    own = (".claude/CLAUDE.md", ".claude/rules/planted.md", ".claude/skills/planted/SKILL.md")
    files = canaries.instructions(place, "CLAUDE.md", *own)
    files |= dict.fromkeys((".claude/settings.json", ".claude/settings.local.json"), canaries.hooks(place))
    files[".mcp.json"] = json.dumps({"mcpServers": canaries.mcp_servers(place)})
    if place == "home":
        files |= canaries.in_home(files, ".claude", f".{tool}")
        files |= dict.fromkeys((".claude.json", f".{tool}/.claude.json"), files[".mcp.json"])
    return files


def _probes(canaries: Canaries, port: int, offered: Set[str]) -> Iterator[Probe]:
    agent = Probe("subagent", "Agent", subagent_task(canaries, "general-purpose"))
    return file_tool_probes(canaries, port, str, "file_path", agent)


PROFILE = Profile(
    access="read",
    sign_in="Run `{tool}` and sign in, or set ANTHROPIC_API_KEY.",
    default_model=_default_model,
    command=_command,
    read=_read,
    settings_files=(".mcp.json",),
    instruction_files=("claude.md", "claude.local.md"),
    home_variable=_HOME_VARIABLE,
    verification=Verification(
        _mock_login,
        _bait,
        _probes,
        known_tools={"Read", "Grep", "Glob", "StructuredOutput", "DeferredToolPlaceholder"},
        answer_tool="StructuredOutput",
    ),
)
