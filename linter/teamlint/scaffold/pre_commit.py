"""teamlint's entry in the config of pre-commit, which the team shares."""

import json
import os
import re

from teamlint.machine.hook_config import COMMIT, PRE_COMMIT_CONFIG, PUSH, Gap, pre_commit_gap
from teamlint.scaffold.hook_scripts import LISTED
from teamlint.scaffold.origin import Origin
from teamlint.scaffold.site import GitSite, NextStep, Site

_HOOK_TYPES = "default_install_hook_types: [pre-commit, pre-push]\n"
_TEAMMATES = NextStep("Have each teammate run `teamlint hook install`, which also guards their `teamai push`.")


def share_hook(site: Site, origin: Origin) -> None:
    folder = json.dumps(site.target, ensure_ascii=False)
    push = f"      - id: {PUSH.id}\n" + (f"        args: [--path, {folder}]\n" if site.target else "")
    entry = f"  - repo: {json.dumps(origin.url)}{origin.comment(site, PRE_COMMIT_CONFIG)}\n"
    entry += f"    rev: {json.dumps(origin.rev)}\n    hooks:\n      - id: {COMMIT.id}\n"
    entry += (f"        args: [{folder}]\n" if site.target else "") + push
    if not os.path.lexists(site.top / PRE_COMMIT_CONFIG):
        # In single-repo mode teamai pushes learnings from this clone, where pre-commit would fail for want of a config.
        text = f"{'' if site.is_embedded else _HOOK_TYPES}repos:\n{entry}"
        site.create("hook", PRE_COMMIT_CONFIG, text, "the hooks for teammates who use pre-commit")
        site.steps.append(_TEAMMATES)
    elif is_shared(site):
        site.keep("hook", PRE_COMMIT_CONFIG, "it lists teamlint")
        if pre_commit_gap(site.top, PUSH):
            site.steps.append(
                NextStep(f"To check pushes too, add this to teamlint's hooks in {PRE_COMMIT_CONFIG}:", push)
            )
    elif gap := listed_in_vain(site):
        site.skip("hook", PRE_COMMIT_CONFIG, gap.cause, NextStep(gap.help))
    else:
        remedy = NextStep(f"Add this under `repos:` in {PRE_COMMIT_CONFIG}:", entry)
        site.skip("hook", PRE_COMMIT_CONFIG, "it exists, and does not list teamlint", remedy)


def is_shared(site: GitSite) -> bool:
    return pre_commit_gap(site.top, COMMIT) is None


def listed_in_vain(site: GitSite) -> Gap | None:
    """Why a config that names teamlint's commit hook does not run it."""
    is_listed = any(re.match(LISTED, line) for line in site.read(PRE_COMMIT_CONFIG).splitlines())
    return pre_commit_gap(site.top, COMMIT) if is_listed else None
