"""What to run once the files are written: the first check and commit, and a baseline for old failures."""

import posixpath
import shlex
import shutil
import sys

from teamlint.errors import CannotRun
from teamlint.member.hook_managers import PRE_COMMIT_CONFIG
from teamlint.rules.baseline import BASELINE_FILE
from teamlint.rules.checks.config import INVALID_CONFIG
from teamlint.rules.checks.leaks import LEAKED_CREDENTIAL
from teamlint.rules.engine import lint_source
from teamlint.rules.settings import Flags
from teamlint.scaffold.site import Site, Step
from teamlint.source.opening import Source
from teamlint.wording import counted


def command(site: Site, *arguments: str) -> str:
    """A line that runs this teamlint at the top of the clone, even with no virtual environment active."""
    program = ["teamlint"] if shutil.which("teamlint") else [sys.executable, "-P", "-m", "teamlint"]
    return f"{shlex.join([*program, *arguments])}{site.argument}\n"


def suggest_commit(site: Site) -> None:
    written = [change for change in site.changes if change.action == "wrote"]
    shared = [each.path for each in written if each.path and (each.part != "hook" or each.path == PRE_COMMIT_CONFIG)]
    if shared:
        text = "From the top of the clone, see what it finds, then commit the new files:"
        site.steps.insert(0, Step(text, command(site, "check") + _add(site, shared)))


def suggest_baseline(site: Site) -> int | None:
    """How many failures the team has. None if it could not be linted."""
    try:
        results = lint_source(Source(site.top / site.target), Flags()).results
    except CannotRun as error:
        site.steps.insert(0, Step(f"The team could not be linted. {error}"))
        return None
    rules = [result.rule for result in results if result.level == "fail"]
    if not rules:
        return 0
    text = f"The team has {counted(len(rules), 'failure')} already, for which CI would fail on the default branch."
    if credentials := rules.count(LEAKED_CREDENTIAL.id):
        text += f" Revoke and remove the {counted(credentials, 'credential')} first."
    if faults := rules.count(INVALID_CONFIG.id):
        text += f" Fix the {counted(faults, 'fault')} in teamlint's config, which no baseline accepts."
    if faults == len(rules):
        site.steps.insert(0, Step(text, command(site, "check")))
    else:
        baselines = [posixpath.join(root, BASELINE_FILE) for root in site.roots]
        text += " To let only new findings count, record a baseline from the top of the clone, and commit it:"
        site.steps.insert(0, Step(text, command(site, "check", "--update-baseline") + _add(site, baselines)))
    return len(rules)


def _add(site: Site, paths: list[str]) -> str:
    force = ["--force"] if site.git("check-ignore", "--", *paths) else []
    return shlex.join(["git", "add", *force, "--", *paths]) + "\n"
