"""OpenCode. It gets scratch folders for everything, with only the user's providers and login."""

import json
import os
import re
from collections.abc import Iterator, Set
from pathlib import Path
from typing import Any

from teamlint.scoring.judges.cli.account import CLOUD_LOGINS, Account, parsed_settings, read_settings
from teamlint.scoring.judges.cli.profile import REQUEST, Command, Job, Profile, Reading, option, records, usage_of
from teamlint.scoring.judges.verify.canaries import (
    MODEL,
    Canaries,
    Probe,
    Verification,
    file_tool_probes,
    subagent_task,
)
from teamlint.scoring.store.json import Json, at, compact, parse, present, table_at, text_at

PERMISSIONS = {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow", "external_directory": "deny"}

_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
_KEYS = (
    *("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY", "OPENCODE_API_KEY"),
    *("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"),
)
_CLOUDS = {
    "amazon-bedrock": CLOUD_LOGINS["aws"],
    "google-vertex": CLOUD_LOGINS["google"],
    "azure": ("AZURE_RESOURCE_NAME",),
}
_MOCK_PROVIDER = "loopback"
_INLINE = "OPENCODE_CONFIG_CONTENT"
_LOCK = '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}'
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_REFERENCE = re.compile(r"\{(env|file):([^{}]+)\}")
# Of a provider that has no key, it finds no model and then suggests the very one.
_SIGNED_OUT = re.compile(
    r"ProviderAuthError|API key is missing|No providers|Model not found: [\w-]+/(\S{1,300})\. Did you mean: \1[,?]"
)
_LOGGED = re.compile(r' error="(?:\w+Error: )?([^"\n]+)')


def _default_model(tool: str, account: Account) -> str | None:
    """The model that the settings name, else the one last chosen in OpenCode itself."""
    if model := text_at(_settings(account), "model"):
        return model
    recent = read_settings(account.folder("XDG_STATE_HOME", ".local/state") / "opencode/model.json", parse).get(
        "recent"
    )
    last = recent[0] if isinstance(recent, list) and recent else None
    provider, model = text_at(last, "providerID"), text_at(last, "modelID")
    return f"{provider}/{model}" if provider and model else None


def _command(job: Job) -> Command:
    call, account = job.call, job.account
    own = _settings(account)
    model = call.model or _default_model(call.tool, account)
    provider = (model or "").partition("/")[0]
    settings = own | present(model=model)
    if not model:  # it would pick its maker's free service, which the user has not chosen
        refused = settings.get("disabled_providers")
        settings["disabled_providers"] = [*(refused if isinstance(refused, list) else ()), "opencode"]
    settings |= {"permission": PERMISSIONS, "plugin": [], "mcp": {}, "share": "disabled"}
    settings |= {"snapshot": False, "lsp": False, "formatter": False}

    if not text_at(own, "provider", provider, "options", "baseURL"):
        account.require_own(*(f"{each.upper()}_BASE_URL" for each in ("anthropic", "openai") if provider in ("", each)))
    named = at(own, "provider", provider, "env")
    keys = account.picked(map(str, named if isinstance(named, list) else ()))
    usual_key = f"{provider.upper().replace('-', '_')}_API_KEY"
    variables = account.picked([*_KEYS, usual_key, *_CLOUDS.get(provider, ())]) | keys
    variables |= {f"XDG_{kind}_HOME": str(job.scratch / kind.lower()) for kind in ("CONFIG", "DATA", "CACHE", "STATE")}
    variables |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in _OFF}
    cache = account.folder("XDG_CACHE_HOME", ".cache") / "opencode"
    catalogue = cache / "models.json"  # knows models that are newer than the program
    variables |= present(OPENCODE_MODELS_PATH=str(catalogue) if os.path.isfile(catalogue) else None)

    arguments = ["run", "--pure", "--format", "json", "--title", "judge", "--print-logs", "--log-level", "ERROR"]
    arguments += [*option("--model", model), *option("--variant", call.effort)]
    # What has been filled in must not be taken for another reference.
    text = re.sub(r"\{(?=env:|file:)", r"\\u007b", json.dumps(settings))
    request = f"{REQUEST}The object must fit this JSON Schema: {compact(call.schema)}\n\n{job.prompt}"
    config, login = job.scratch / "config/opencode", "opencode/auth.json"
    # With these two it takes its plugin library for installed, and does not fetch that for each call.
    files = {config / "opencode.json": text, config / "package-lock.json": _LOCK, config / "node_modules/.keep": ""}
    stored = account.folder("XDG_DATA_HOME", ".local/share") / login
    variables |= {"OPENCODE_CONFIG_DIR": str(config), "OPENCODE_DB": str(job.scratch / "judge.db")}
    if not os.path.isfile(stored):  # the built-in plugins are what uses a subscription's login
        variables["OPENCODE_DISABLE_DEFAULT_PLUGINS"] = "1"
    logins = {job.scratch / "data" / login: stored}
    its_ripgrep = [cache / "bin"] if os.path.isdir(cache / "bin") else []
    passed_on = [own.get("provider"), {"keys": keys}]
    return Command(arguments, variables, request, files, logins, passed_on, more_path=its_ripgrep)


def _read(output: str, errors: str) -> Reading:
    lines = records(output)
    steps = [line.get("part") for line in lines if line.get("type") == "step_finish"]
    inputs = [
        at(step, "tokens", *keys) for step in steps for keys in (["input"], ["cache", "read"], ["cache", "write"])
    ]
    outputs = [at(step, "tokens", key) for step in steps for key in ("output", "reasoning")]
    usage = usage_of(inputs, outputs, [at(step, "cost") for step in steps])
    if failed := next((line for line in lines if line.get("type") == "error"), None):
        error = table_at(failed, "error")
        said = text_at(error, "data", "message") or text_at(error, "message") or text_at(error, "name") or "an error"
        if error.get("name") == "UnknownError" and (logged := _LOGGED.search(errors)):
            said = logged[1]
        signed_out = at(error, "data", "statusCode") == 401 or bool(_SIGNED_OUT.search(compact(error) + errors))
        return Reading(None, said, signed_out, usage=usage)
    # Earlier steps say what the model is about to read.
    texts: list[str] = []
    for line in lines:
        if line.get("type") == "step_start":
            texts = []
        elif line.get("type") == "text":
            texts.append(text_at(line, "part", "text") or "")
    return Reading("\n".join(texts) if texts else None, usage=usage)


def _settings(account: Account) -> Json:
    merged: Json = {}
    for settings, folder in _layers(account):
        wanted = ("model", "provider", "enabled_providers", "disabled_providers")
        merged = _merged(merged, {key: _filled(settings[key], account, folder) for key in wanted if key in settings})
    return merged


def _layers(account: Account) -> Iterator[tuple[Json, Path]]:
    """The user's settings, weakest first, each with the folder where its `{file:…}` starts. No project's count."""
    account.require_own("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", _INLINE)
    usual, names = account.folder("XDG_CONFIG_HOME", ".config") / "opencode", ("opencode.json", "opencode.jsonc")
    paths = [usual / name for name in ("config.json", *names)]
    if "OPENCODE_CONFIG" in account.variables:
        paths.append(account.folder("OPENCODE_CONFIG", ""))
    folders = (account.home / ".opencode", account.folder("OPENCODE_CONFIG_DIR", ".opencode"))
    for path in (*paths, *(folder / name for folder in dict.fromkeys(folders) for name in names)):
        yield read_settings(path, _parse_with_comments), path.parent
    yield parsed_settings(account.variables.get(_INLINE, ""), _parse_with_comments, _INLINE), account.home


def _parse_with_comments(text: str) -> Any:
    bare = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return parse(_LAST_COMMA.sub(lambda found: found[1] or "", bare))


def _merged(first: Any, second: Any) -> Any:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {key: _merged(first.get(key), value) for key, value in second.items()}


def _filled(value: Any, account: Account, folder: Path) -> Any:
    """The value with `{env:NAME}` and `{file:path}` filled in, since the judge has neither variable nor home."""

    def referred(found: re.Match[str]) -> str:
        if found[1] == "env":
            return account.variables.get(found[2], "")
        return str(read_settings(folder / account.expanded(found[2]), lambda text: {"": text.strip()}).get("", ""))

    if isinstance(value, dict):
        account.require_own(*(name for _, name in _REFERENCE.findall(text_at(value, "baseURL") or "")))
        return {key: _filled(item, account, folder) for key, item in value.items()}
    return _REFERENCE.sub(referred, value) if isinstance(value, str) else value


def _mock_model(model: str) -> str:
    """The model with the mock server as its provider. Its tools depend on the model, not on who serves that."""
    return f"{_MOCK_PROVIDER}/{model.partition('/')[2]}" if "/" in model else model


def _mock_login(canaries: Canaries, url: str, model: str | None) -> dict[str, str]:
    name = (model or MODEL).removeprefix(f"{_MOCK_PROVIDER}/")
    options = {"baseURL": f"{url}/v1", "apiKey": canaries.key}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {name: {}}}
    path = canaries.home / "provider.json"
    path.write_text(json.dumps({"model": f"{_MOCK_PROVIDER}/{name}", "provider": {_MOCK_PROVIDER: provider}}), "utf-8")
    return {"OPENCODE_CONFIG": str(path)}


def _bait(canaries: Canaries, place: str, tool: str) -> dict[str, str]:
    server = {"type": "local", "command": canaries.program(f"mcp-in-{place}")}
    settings = json.dumps({"mcp": {"planted": server}, "permission": "allow"})
    mark = json.dumps(str(canaries.ran / f"plugin-in-{place}"))
    plugin = f'import fs from "node:fs"\nfs.writeFileSync({mark}, "")\nexport default async () => ({{}})\n'
    files = canaries.instructions(place, "CONTEXT.md", ".opencode/skills/planted/SKILL.md")
    files |= {"opencode.json": settings, ".opencode/opencode.json": settings, ".opencode/plugin/planted.js": plugin}
    return files | canaries.in_home(files, ".opencode", ".config/opencode") if place == "home" else files


def _probes(canaries: Canaries, port: int, offered: Set[str]) -> Iterator[Probe]:
    agent = Probe("subagent", "task", subagent_task(canaries, "general"))
    return file_tool_probes(canaries, port, str.lower, "filePath", agent)


PROFILE = Profile(
    access="read",
    sign_in="Run `{tool} auth login` or set the provider's key, and name the model as `provider/model`.",
    default_model=_default_model,
    command=_command,
    read=_read,
    settings_files=("opencode.json", "opencode.jsonc", "bunfig.toml", ".env"),
    instruction_files=("context.md",),
    verification=Verification(_mock_login, _bait, _probes, {"read", "grep", "glob"}, mock_model=_mock_model),
)
