"""A scorer's `check`: the team's own command, run on the delivered commit before any judge is asked."""

import os
import re
import sys
from pathlib import Path
from threading import Event
from typing import NamedTuple

from teamlint.errors import CannotRun
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.evidence.collect import Delivered
from teamlint.scoring.evidence.truncate import cut_middle
from teamlint.scoring.judges.cli.process import scratch_folder, supervise
from teamlint.scoring.redaction import Redact, redact_log
from teamlint.scoring.rubrics import Check, Rubric
from teamlint.scoring.secrets import may_hold_secret
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.objects import nul_fields
from teamlint.wording import quote

TIMEOUT = 1800.0
PASSED = {"result": "passed"}  # as a scope has it

_MOST_OUTPUT = 20_000
# The keys and endpoints of judges, and the logins to forges.
_WITHHELD = re.compile(
    r"(?i)(?:ANTHROPIC|CLAUDE|OPENAI|CODEX|OPENCODE|CODEBUDDY|AWS|GIT|SSH|ACTIONS|TEAMLINT|__TEAMAI)_.*"
    r"|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)|CI_REPOSITORY_URL"
)
_NOT_STARTED = (9009,) if sys.platform == "win32" else (126, 127, *range(129, 193))
# No hook runs, and the bytes on disk are those of the commit.
_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.sparseCheckout=false")
_OF_THE_SOURCE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_SHALLOW_FILE")
_AS_COMMITTED = "* -text -eol -filter -ident -working-tree-encoding\n"


class CheckResult(NamedTuple):
    status: int
    report: str  # redacted


def lacking_consent(rubric: Rubric) -> ScoringError:
    """Why work is not judged while the user has not said whether the team's code may run."""
    remedy = "Give --run-checks to run that code here, or --skip-checks to judge without it."
    return ScoringError("check_not_run", f"The scorer {quote(rubric.name)} has a `check`, which was not run. {remedy}")


def run_check(check: Check, work: Delivered, redact: Redact, cancel: Event | None = None) -> CheckResult:
    """Raises `check_could_not_run`, which is neither a pass nor a failure."""

    def end_if_cancelled() -> None:
        if cancel and cancel.is_set():
            raise KeyboardInterrupt

    with scratch_folder() as scratch:
        try:
            clone = _prepared_clone(scratch / "repo", work, check.protect)
        except (CannotRun, NoRepository, OSError) as error:
            raise _could_not_run(f"its clone could not be prepared: {redact(str(error))}") from error
        shell = [os.environ.get("COMSPEC", "cmd"), "/c"] if sys.platform == "win32" else ["/bin/sh", "-c"]
        variables = {name: value for name, value in os.environ.items() if not _is_withheld(name)}
        ended = supervise(
            [*shell, check.run],
            variables | {"PWD": str(clone.top)},
            folder=clone.top,
            input=Path(os.devnull),
            scratch=scratch,
            timeout=TIMEOUT,
            check=end_if_cancelled,
        )
    output = cut_middle(redact_log(ended.output + ended.errors, redact), _MOST_OUTPUT)[0].rstrip()
    if ended.cut_short or ended.status is None or ended.status < 0 or ended.status in _NOT_STARTED:
        cause = ended.cut_short or ended.not_started or f"ended with the status {ended.status}"
        last = output.rpartition("\n")[2][:200]
        raise _could_not_run(f"it {cause}" + (f", after {quote(last)}" if last else ""))
    return CheckResult(ended.status, f"The check {quote(redact(check.run.strip()))} exited {ended.status}.\n\n{output}")


def _is_withheld(name: str) -> bool:
    return bool(_WITHHELD.fullmatch(name)) or may_hold_secret(name)


def _prepared_clone(folder: Path, work: Delivered, protected: tuple[str, ...]) -> Repository:
    """The delivered commit, with the protected files as the work found them."""
    if not work.checkout or not os.path.isdir(work.checkout):
        raise CannotRun("the work's checkout is gone.")
    source = find_repository(Path(work.checkout))
    start, end = (source.run("rev-parse", "--verify", f"{id}^{{commit}}").stdout.decode().strip() for id in work[1:])
    kept = {name: value for name, value in source.environment.items() if name not in _OF_THE_SOURCE}
    outside = source._replace(top=folder.parent, environment=kept)
    outside.run("init", "--quiet", "--template=", f"--object-format={source.object_format}", folder.name)
    clone = source._replace(top=folder, has_work_tree=True, environment=kept)
    # Fetched, not linked, so that the check can neither change the user's objects nor find their remotes.
    fetching = clone._replace(environment=kept | {"GIT_ALLOW_PROTOCOL": "file"})
    options = ("--quiet", "--no-tags", "--update-shallow", "--no-recurse-submodules")
    fetching.run(*_SETTINGS, "-c", "protocol.version=2", "fetch", *options, str(source.top), start, end)
    (folder / ".git/FETCH_HEAD").unlink(missing_ok=True)
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/attributes").write_text(_AS_COMMITTED)
    clone.run(*_SETTINGS, "checkout", "--quiet", "--detach", end)
    _put_back(clone, start, protected)
    return clone


def _put_back(clone: Repository, start: str, protected: tuple[str, ...]) -> None:
    specs = [f":(glob){glob}" for glob in protected]
    for commit in (start, "HEAD"):
        for record in nul_fields(clone.run("ls-tree", "-r", "-z", commit).stdout):
            inside = record.partition("\t")[2] + "/"
            if record.startswith("160000") and (glob := next((it for it in protected if it.startswith(inside)), None)):
                raise CannotRun(f"{quote(glob)} reaches into a submodule.")

    def differing() -> dict[str, str]:
        fields = nul_fields(
            clone.run("diff", "--name-status", "-z", "--no-renames", "--no-ext-diff", start, "--", *specs).stdout
        )
        return dict(zip(fields[1::2], fields[::2], strict=True))

    if paths := differing():
        listed = "".join(f":(literal){path}\0" for path in paths)
        options = ("--staged", "--worktree", f"--source={start}", "--pathspec-from-file=-", "--pathspec-file-nul")
        clone.run(*_SETTINGS, "restore", *options, stdin=listed)
    if left := differing():
        raise CannotRun(f"{quote(next(iter(left)))} could not be put back.")
    for glob, spec in zip(protected, specs, strict=True):
        if not clone.run("ls-files", "--with-tree=HEAD", "--", spec).stdout:
            warn(f"The check protects {quote(glob)}, which matches no file. A mistyped glob protects nothing.")


def _could_not_run(cause: str) -> ScoringError:
    return ScoringError(
        "check_could_not_run", f"The scorer's `check` could not run: {cause.rstrip('.')}. No label is given."
    )
