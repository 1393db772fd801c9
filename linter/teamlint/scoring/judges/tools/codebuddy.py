"""CodeBuddy, from its documentation alone. It is said to keep its other tools whatever `--tools` says."""

import re

from teamlint.scoring.judges.cli.account import Account
from teamlint.scoring.judges.cli.profile import REQUEST, Command, Job, Profile, Reading, json_argument, option, records
from teamlint.scoring.judges.tools import claude
from teamlint.scoring.store.json import parse, text_at

CONFINEMENT = (
    *("--tools", "Read,Grep,Glob", "--strict-mcp-config", "--no-session-persistence", "--setting-sources", ""),
    *("--permission-mode", "dontAsk", "--settings", '{"permissions":{"allow":["Read(./**)"]}}'),
)

_HOME_VARIABLE = "CODEBUDDY_CONFIG_DIR"
_LOGIN_VARIABLES = ("CODEBUDDY_API_KEY", "CODEBUDDY_AUTH_TOKEN", "CODEBUDDY_BASE_URL", "CODEBUDDY_INTERNET_ENVIRONMENT")
_SIGNED_OUT = "Authentication required"
# The tool may put the file that `@path` names into the prompt. This finds the `@` of a path that could lead out.
_LEADS_OUT = re.compile(
    r"""@(?=["']?(?:[/\\~]|[A-Za-z]:[/\\]|file:)|(?:"[^"]*?|'[^']*?|[^\s@]*?)(?<![\w.])\.\.(?![\w.]))"""
)


def _default_model(tool: str, account: Account) -> str | None:
    return text_at(claude.settings_of(tool, account), "model")


def _command(job: Job) -> Command:
    call, account = job.call, job.account
    configured = claude.with_settings(account, claude.settings_of(call.tool, account))
    configured.require_own("CODEBUDDY_BASE_URL", "CODEBUDDY_INTERNET_ENVIRONMENT")
    variables = configured.picked(_LOGIN_VARIABLES) | {"HOME": str(account.home), "USERPROFILE": str(account.home)}
    if _HOME_VARIABLE in account.variables:
        variables[_HOME_VARIABLE] = str(account.tool_home(call.tool))
    arguments = ["-p", *CONFINEMENT, "--output-format", "json", "--json-schema", json_argument(call.schema)]
    arguments += option("--model", call.model or _default_model(call.tool, account))
    return Command(arguments, variables, f"{REQUEST}\n{_LEADS_OUT.sub('@ ', job.prompt)}", {}, {})


def _read(output: str, errors: str) -> Reading:
    try:
        whole = parse(output)  # one record or a list of them, perhaps over many lines
        lines = [each for each in (whole if isinstance(whole, list) else [whole]) if isinstance(each, dict)]
    except ValueError:
        lines = records(output)
    reading = claude.read_records(lines)
    # Signed out, it may exit 0. An answer may quote the same words.
    said = reading.answer if isinstance(reading.answer, str) else ""
    if said.startswith(_SIGNED_OUT) or (reading.answer is None and _SIGNED_OUT in output + errors):
        return reading._replace(answer=None, error=_SIGNED_OUT, signed_out=True)
    return reading


PROFILE = Profile(
    access="full",
    sign_in="Run `{tool}` and sign in, or set CODEBUDDY_API_KEY.",
    default_model=_default_model,
    command=_command,
    read=_read,
    instruction_files=("codebuddy.md",),
    home_variable=_HOME_VARIABLE,
)
