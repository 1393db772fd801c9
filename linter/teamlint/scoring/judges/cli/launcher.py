"""The one launcher of CLI judges: it stages the evidence, runs the tool and reads its reply."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from teamlint.errors import reason_of
from teamlint.leaks.masking import SHORTEST_DISTINCTIVE, Masker
from teamlint.machine.programs import JUDGES, SearchPath
from teamlint.scoring.environment import why_set_aside
from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.call import Call, Reply
from teamlint.scoring.judges.cli.account import NETWORK, SYSTEM, Account, account_of_user, lent
from teamlint.scoring.judges.cli.process import Ended, make_project_root, scratch_folder, supervise
from teamlint.scoring.judges.cli.profile import SUFFIX, Command, Job
from teamlint.scoring.judges.tools import PROFILES, profile_of
from teamlint.scoring.store.json import encoded, parse
from teamlint.wording import listed, quote

# The names in a project that some tool obeys. A verdict's digest covers them, in this order.
OBEYED = (
    *(".git", ".hg", ".agents"),
    *(f".{tool}" for tool in dict.fromkeys((*PROFILES, *JUDGES))),
    *(name for profile in PROFILES.values() for name in profile.settings_files),
    *("agents.md", "agents.override.md"),
    *(name for profile in PROFILES.values() for name in profile.instruction_files),
)
_HOME_VARIABLES = {tool: profile.home_variable for tool, profile in PROFILES.items() if profile.home_variable}
# Nothing that a command line, a shell or a config file would give a meaning to.
_NAME = re.compile(r"\w[\w.:/@+#~=\[\]-]{0,299}")
_A_KEY = re.compile(r"_(?:API_KEY|O?AUTH_TOKEN)$")
_MOST_KEPT = 1 << 20
_LONGEST_CAUSE = 300
_SECRET_NAME = re.compile(r"key|token|secret|passw|header|^(?:access|refresh)$", re.IGNORECASE)
_NAMES_A_VARIABLE = ("env_key", "env_http_headers")
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")


def own_account() -> Account:
    return account_of_user(_HOME_VARIABLES)


def installed(untrusted: Iterable[Path] = ()) -> dict[str, Path]:
    """The CLI judges on PATH, in the order in which they are tried."""
    return SearchPath(*untrusted).judges()


def executable_of(tool: str, untrusted: Iterable[Path]) -> Path:
    if tool not in JUDGES:
        raise JudgeFailure("judge_tool_unavailable", f"{quote(tool)} cannot judge here. Use {listed(JUDGES, 'or')}.")
    if executable := SearchPath(*untrusted).find(tool):
        return executable
    message = (
        f"{quote(tool)} is not on PATH, apart from the repo and relative entries. Install it, or use another tool."
    )
    raise JudgeFailure("judge_tool_unavailable", message)


def refuse_odd_names(model: str | None, effort: str | None = None) -> None:
    for kind, name in (("model", model), ("effort", effort)):
        if name and not _NAME.fullmatch(name):
            rule = "A name starts with a letter or digit, and holds only those and `._:/@+#~=[]-`."
            raise JudgeFailure("judge_failed", f"The {kind} {quote(name)} is not passed to a judge. {rule}")


def run_cli(call: Call) -> Reply:
    """A CLI judge's reply. Raises JudgeFailure. Any number of threads may call it at once."""
    return launch(call, executable_of(call.tool, call.untrusted), own_account())


def launch(call: Call, executable: Path, account: Account, scratch_parent: str | None = None) -> Reply:
    refuse_odd_names(call.model, call.effort)
    try:
        prompt = (call.evidence / call.prompt).read_bytes().decode("utf-8", "replace")
        with scratch_folder(scratch_parent) as scratch:
            ended, written = _run(Job(call, prompt, executable, account, scratch))
    except OSError as error:
        where = f" ({quote(str(error.filename))})" if error.filename else ""
        message = f"The judge's folder could not be set up: {reason_of(error)}{where}. Fix that, and run it again."
        raise JudgeFailure("judge_failed", message) from error
    return _reply(call.tool, ended, written, account)


def variables_for(job: Job, command: Command) -> dict[str, str]:
    return {
        **job.account.picked((*SYSTEM, *NETWORK)),
        **dict.fromkeys(("HOME", "USERPROFILE"), str(job.home)),
        **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(job.scratch / "tmp")),
        **command.variables,
        "TEAMAI_LAUNCHED_BY": "scorer",
    }


def _run(job: Job) -> tuple[Ended, str]:
    """Runs the job. Returns how it ended, and what it wrote to its answer file."""
    call = job.call

    def check() -> None:
        if call.cancel and call.cancel.is_set():
            raise KeyboardInterrupt

    check()
    command = profile_of(call.tool).command(job)
    folders = [*SearchPath(*call.untrusted).folders, *map(str, command.more_path)]
    variables = variables_for(job, command) | {"PATH": os.pathsep.join(folders)}
    stage(call.evidence, job.work, check)
    input = job.scratch / "input"
    for folder in (job.home, job.scratch / "tmp"):
        folder.mkdir()
    for path, text in {**command.files, input: command.input}.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encoded(text))
    logins = [*command.logins.values(), *command.logins_in_place]
    given = [variables, command.provider, *map(_login, logins)]
    with ExitStack() as loans:
        for place, own in command.logins.items():
            loans.enter_context(lent(own, place))
        line = [str(job.executable), *command.arguments]
        places = {"folder": job.work, "input": input, "scratch": job.scratch}
        ended = supervise(line, variables, **places, timeout=call.timeout, check=check)
    given += map(_login, logins)  # as renewed
    written = job.answer.read_bytes().decode("utf-8", "replace") if job.answer.is_file() else ""
    output, errors, written = map(_key_masker(given), (ended.output, ended.errors, written.strip()))
    return ended._replace(output=output, errors=errors), written


def _login(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return parse(path.read_bytes()) if path.is_file() else None
    return None


def _reply(tool: str, ended: Ended, written: str, account: Account) -> Reply:
    profile = profile_of(tool)
    reading = profile.read(ended.output, ended.errors)
    if written and not reading.error:
        reading = reading._replace(answer=written, signed_out=False)
    output = _shortened("\n".join(filter(None, (ended.output, ended.errors, written))), _MOST_KEPT)
    if ended.status == 0 and not ended.cut_short and not reading.error and not reading.signed_out:
        answer = "" if reading.answer is None else reading.answer
        return Reply(answer, profile.access, reading.model, reading.usage, output)
    from teamlint.scoring.redaction import redactor

    redact = redactor(None)
    last_words = next((line for line in reversed(ended.errors.splitlines()) if line.strip()), "")
    said = _shortened(" ".join(redact(reading.error or last_words[:_MOST_KEPT]).split()), _LONGEST_CAUSE).rstrip(".")
    cause = f" ({said})" if said else ""
    code, remedy = "judge_failed", "Fix that, or use another tool."
    if ended.not_started:
        code, what, remedy = "judge_tool_unavailable", f"could not be started: {ended.not_started}", "Reinstall it."
    elif reading.signed_out:
        code, what, remedy = "judge_tool_unavailable", f"is not signed in{cause}", profile.sign_in.format(tool=tool)
        if keys := set(filter(_A_KEY.search, account.aside)):
            remedy += f" {why_set_aside(keys)}"
    elif ended.cut_short:
        what, remedy = f"{ended.cut_short}, and was stopped", "Run it again, or use another tool."
    elif ended.status is None or ended.status < 0:
        what = f"was ended by a signal{cause}"
    else:
        what = f"failed{cause}" if reading.error else f"exited with status {ended.status}{cause}"
    raise JudgeFailure(code, f"{quote(tool)} {what}. {remedy}", reading.usage, redact(output))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"


def stage(evidence: Path, work: Path, check: Callable[[], None]) -> None:
    """Copies the evidence to where a judge works, so that no tool finds anything to obey in it or above it.

    A link becomes a file that holds its target. `check` may raise, to end a long copy.
    """
    pending = [(evidence, work)]
    while pending:
        source, target = pending.pop()
        target.mkdir()
        with os.scandir(source) as listing:
            entries = list(listing)
        taken = {entry.name.lower() for entry in entries}
        for entry in entries:
            check()
            copy = target / _harmless(entry.name, taken)
            if entry.is_symlink():
                copy.write_bytes(os.fsencode(os.readlink(entry)))
            elif entry.is_dir():
                pending.append((Path(entry), copy))
            elif entry.is_file():
                shutil.copyfile(entry, copy)
    make_project_root(work)


def _harmless(name: str, taken: set[str]) -> str:
    if name.lower() in OBEYED:
        while name.lower() in taken:
            name += SUFFIX
        taken.add(name.lower())
    return name


def _key_masker(given: Any) -> Masker:
    """A masker of the keys among variables and settings, at any depth. Text that was JSON stays JSON."""
    keys = [key for key in _secrets(given, secret=False) if len(key) >= SHORTEST_DISTINCTIVE]
    return Masker.escaped(dict.fromkeys(keys, "key"))


def _secrets(value: Any, *, secret: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            if name not in _NAMES_A_VARIABLE:
                yield from _secrets(item, secret=secret or bool(_SECRET_NAME.search(name)))
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, secret=secret)
    elif isinstance(value, str):
        yield from _URL_PASSWORD.findall(value)
        if secret:  # of `Name: Bearer x`, a server may repeat just the last word
            yield from (line.split()[-1] for line in value.splitlines() if line.strip())
