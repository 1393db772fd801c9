"""CodeBuddy, from its documentation alone. It is said to keep its other tools whatever `--tools` says."""

from teamlint.scoring.canon import parse
from teamlint.scoring.judges.cli import claude
from teamlint.scoring.judges.cli.account import Account, read_settings
from teamlint.scoring.judges.cli.profile import (
    REQUEST,
    Command,
    Job,
    Reading,
    json_argument,
    option,
    records,
    table_at,
    text_at,
)

ACCESS = "full"
SIGN_IN = "Run `{tool}` and sign in, or set CODEBUDDY_API_KEY."
CONFINEMENT = (
    *("--tools", "Read,Grep,Glob", "--strict-mcp-config", "--no-session-persistence", "--setting-sources", ""),
    *("--permission-mode", "dontAsk", "--settings", '{"permissions":{"allow":["Read(./**)"]}}'),
)

_LOGIN_VARIABLES = ("CODEBUDDY_API_KEY", "CODEBUDDY_AUTH_TOKEN", "CODEBUDDY_BASE_URL", "CODEBUDDY_INTERNET_ENVIRONMENT")
_SIGNED_OUT = "Authentication required"


def default_model(tool: str, account: Account) -> str | None:
    return text_at(read_settings(account.tool_home(tool) / "settings.json", parse), "model")


def command(job: Job) -> Command:
    call, account = job.call, job.account
    own = table_at(read_settings(account.tool_home(call.tool) / "settings.json", parse), "env")
    variables = account.picked(_LOGIN_VARIABLES) | {name: own[name] for name in _LOGIN_VARIABLES if text_at(own, name)}
    variables |= {"HOME": str(account.home), "USERPROFILE": str(account.home)}
    if "CODEBUDDY_CONFIG_DIR" in account.variables:
        variables["CODEBUDDY_CONFIG_DIR"] = str(account.tool_home(call.tool))
    arguments = ["-p", *CONFINEMENT, "--output-format", "json", "--json-schema", json_argument(call.schema)]
    arguments += option("--model", call.model or default_model(call.tool, account))
    prompt = job.scratch / "prompt.md"  # on standard input, `@path` in the evidence might be obeyed
    return Command([*arguments, "--system-prompt-file", str(prompt)], variables, REQUEST, {prompt: job.prompt}, {})


def read(output: str, errors: str) -> Reading:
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
