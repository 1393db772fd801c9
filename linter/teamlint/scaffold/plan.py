"""Setting up the config, the hook and CI, as far as each can be."""

import json
import posixpath
import shlex
import shutil
import sys

from teamlint.engine.lint import lint_source
from teamlint.errors import CannotRun
from teamlint.machine.clones import teamai_clones
from teamlint.machine.hook_config import PRE_COMMIT_CONFIG
from teamlint.machine.programs import SearchPath, installed_teamai
from teamlint.releases import LAST_RUN, Version, version_text
from teamlint.rules.files import INVALID_CONFIG
from teamlint.rules.leaks import LEAKED_CREDENTIAL
from teamlint.rules.settings import Flags
from teamlint.scaffold.ci import Forge, add_job, existing_job, find_forge, note_old_job, remote_host
from teamlint.scaffold.hook import install_hooks
from teamlint.scaffold.origin import Origin, Pin
from teamlint.scaffold.pre_commit import is_shared, share_hook
from teamlint.scaffold.site import NextStep, Site, reported_lines
from teamlint.source.open import Source
from teamlint.source.roots import BASELINE_FILE, CONFIG_FILE
from teamlint.wording import counted

_CONFIG = """\
# teamlint's settings for this team. Every key is optional, and `teamlint rules` lists the rules.
version: 1

# The AI tools that members use. With these, a model alias that misses one of them is reported.
# tools: [claude, codex]

# The oldest teamai that members run. What it would reject or garble then fails.
# oldest-teamai: {teamai}

# A level for a rule or a category: fail, warn, info or off.
# rules:
#   alias-near-miss: fail

# Files that get no findings, as in .gitignore.
# exclude: [skills/common/vendored/]
"""
_OWN_HOST = """
# Internal hosts that files may name. This one hosts the team's repo.
allowed-hosts: [{host}]
"""
_VERSION_TIMEOUT = 10
_NO_URL = "no git URL for teamlint is known that others could install it from"


def set_up(site: Site, pin: Pin, *, hook: bool, ci: bool, forge: Forge | None) -> int | None:
    """How many failures the team has then. None if it could not be linted."""
    teamai = installed_teamai(SearchPath(site.top), _VERSION_TIMEOUT)
    for root in site.roots:
        _set_up_config(site, root, teamai.release if teamai else None)
    if hook:
        _set_up_hook(site, pin)
    if ci:
        _set_up_ci(site, pin, forge, hook=hook)
    if pin.origin and _is_pinned(site, pin.origin):
        site.steps += map(NextStep, pin.caveats)
    failures = suggest_baseline(site)
    suggest_commit(site)
    return failures


def _set_up_config(site: Site, root: str, teamai: Version | None) -> None:
    path = posixpath.join(root, CONFIG_FILE)
    if name := site.misnamed_configs[root]:
        misnamed = posixpath.join(root, name)
        site.skip(
            "config", misnamed, "teamlint does not read a file of this name", NextStep(f"Rename {misnamed} to {path}.")
        )
    else:
        text = _CONFIG.format(teamai=version_text(teamai) if teamai else LAST_RUN.name)
        site.create("config", path, text + _allowed_hosts(site, root), "the team's settings")
        if teamai and site.changes[-1].action == "wrote":
            line = f"oldest-teamai: {version_text(teamai)}"
            advice = (
                f"This machine has teamai {version_text(teamai)}. Unless a member runs an older one, set in {path}:"
            )
            site.steps.append(NextStep(advice, line))


def _allowed_hosts(site: Site, root: str) -> str:
    host = remote_host(site)
    is_reported = host and reported_lines(site, posixpath.join(root, "README.md"), f"https://{host}/\n")
    return _OWN_HOST.format(host=json.dumps(host)) if is_reported else ""


def _set_up_hook(site: Site, pin: Pin) -> None:
    if origin := pin.origin:
        share_hook(site, origin)
        if origin.is_local:
            site.steps.append(
                NextStep(f"Check that teammates can read {origin.url}, which is a folder and not a host.")
            )
    elif is_shared(site):
        site.keep("hook", PRE_COMMIT_CONFIG, "it lists teamlint")
    else:
        site.skip("hook", None, f"the hook for teammates: {_NO_URL}", _give_a_url(site, pin))
    clones = teamai_clones(site.top)
    clone = clones.at(site.top)
    install_hooks(site, is_teamais=bool(clone and not clone.is_product), serves_teamai=bool(clone) or site.is_embedded)
    if any(each.top != site.top for each in clones.found):
        site.steps.append(NextStep("Run `teamlint hook install`, since `teamai push` uses a clone of its own."))


def _set_up_ci(site: Site, pin: Pin, chosen: Forge | None, *, hook: bool) -> None:
    origin = pin.origin
    if existing := existing_job(site, chosen):
        site.keep("ci", existing, "it runs teamlint")
        note_old_job(site)
    elif origin is None or origin.is_local:
        site.skip("ci", None, f"CI: {_NO_URL}", _give_a_url(site, pin))
    elif forge := chosen or find_forge(site):
        add_job(site, forge, origin)
    else:
        flags = ["--url", origin.url, "--rev", origin.rev, *([] if hook else ["--no-hook"])]
        remedy = NextStep(
            "Run this for a script that any CI can call, or give `--ci` as `github`, `gitlab` or `cnb`:",
            command(site, "init", "--ci", "shell", *flags),
        )
        site.skip("ci", None, "CI: neither the remote nor teamai.yaml names a known host", remedy)


def _give_a_url(site: Site, pin: Pin) -> NextStep:
    again = command(site, "init", "--url", "URL", "--rev", "TAG_OR_COMMIT").strip()
    causes = () if pin.origin else pin.caveats
    return NextStep(" ".join([*causes, f"With teamlint on a git host that your team can reach, run `{again}`."]))


def _is_pinned(site: Site, origin: Origin) -> bool:
    """Whether the team's files name this revision, or the user is asked to add it."""
    files = [site.read(change.path) for change in site.changes if change.path]
    return any(origin.rev in text for text in (*files, *(step.snippet for step in site.steps)))


def command(site: Site, *arguments: str) -> str:
    """A line that runs this teamlint at the top of the clone, even with no virtual environment active."""
    program = ["teamlint"] if shutil.which("teamlint") else [sys.executable, "-P", "-m", "teamlint"]
    return f"{shlex.join([*program, *arguments])}{site.argument}\n"


def suggest_commit(site: Site) -> None:
    written = [change for change in site.changes if change.action == "wrote"]
    shared = [each.path for each in written if each.path and (each.part != "hook" or each.path == PRE_COMMIT_CONFIG)]
    if shared:
        text = "From the top of the clone, see what it finds, then commit the new files:"
        site.steps.insert(0, NextStep(text, command(site, "check") + _add(site, shared)))


def suggest_baseline(site: Site) -> int | None:
    """How many failures the team has. None if it could not be linted."""
    try:
        results = lint_source(Source(site.top / site.target), Flags()).results
    except CannotRun as error:
        site.steps.insert(0, NextStep(f"The team could not be linted. {error}"))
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
        site.steps.insert(0, NextStep(text, command(site, "check")))
    else:
        baselines = [posixpath.join(root, BASELINE_FILE) for root in site.roots]
        text += " To let only new findings count, record a baseline from the top of the clone, and commit it:"
        site.steps.insert(0, NextStep(text, command(site, "check", "--update-baseline") + _add(site, baselines)))
    return len(rules)


def _add(site: Site, paths: list[str]) -> str:
    force = ["--force"] if site.git("check-ignore", "--", *paths) else []
    return shlex.join(["git", "add", *force, "--", *paths]) + "\n"
