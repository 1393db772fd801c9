"""Setting up the config, the hook and CI, as far as each can be."""

import posixpath
import shlex

from teamlint.rules.settings import CONFIG_FILE
from teamlint.scaffold.ci import Forge, add_job, existing_job, find_forge
from teamlint.scaffold.hook import PRE_COMMIT_CONFIG, install_hook, is_shared, share_hook
from teamlint.scaffold.origin import Origin
from teamlint.scaffold.site import Site, Step

_CONFIG = """\
# teamlint's settings for this team. Every key is optional, and `teamlint rules` lists the rules.
version: 1

# The AI tools that members use. With these, a model alias that misses one of them is reported.
# tools: [claude, codex]

# The oldest teamai that members run. Keys that it would reject then fail.
# oldest-teamai: 0.28.0

# A level for a rule or a category: fail, warn, info or off.
# rules:
#   alias-near-miss: fail

# Files that get no findings, as in .gitignore.
# exclude: [skills/common/vendored/]
"""
_NO_URL = "no git URL for teamlint is known that others could install it from"
_GIVE_A_URL = Step(
    "Push teamlint to a git host that your team can reach, then run `teamlint init --url URL --rev TAG_OR_COMMIT`."
)


def set_up(site: Site, origin: Origin | None, *, hook: bool, ci: bool, forge: Forge | None) -> None:
    for root in site.roots:
        _set_up_config(site, root)
    if hook:
        _set_up_hook(site, origin)
    if ci:
        _set_up_ci(site, origin, forge)
    _suggest_first_run(site)


def _set_up_config(site: Site, root: str) -> None:
    path = posixpath.join(root, CONFIG_FILE)
    if name := site.misnamed_configs[root]:
        misnamed = posixpath.join(root, name)
        site.skip(
            "config", misnamed, "teamlint does not read a file of this name", Step(f"Rename {misnamed} to {path}.")
        )
    else:
        site.create("config", path, _CONFIG, "the team's settings")


def _set_up_hook(site: Site, origin: Origin | None) -> None:
    if origin:
        share_hook(site, origin)
        if origin.is_local:
            site.steps.append(Step(f"Check that teammates can read {origin.url}, which is a folder and not a host."))
    elif is_shared(site):
        site.keep("hook", PRE_COMMIT_CONFIG, "it lists teamlint")
    else:
        site.skip("hook", None, f"the hook for teammates: {_NO_URL}", _GIVE_A_URL)
    install_hook(site)


def _set_up_ci(site: Site, origin: Origin | None, chosen: Forge | None) -> None:
    if existing := existing_job(site, chosen):
        site.keep("ci", existing, "it runs teamlint")
    elif origin is None or origin.is_local:
        site.skip("ci", None, f"CI: {_NO_URL}", _GIVE_A_URL)
    elif forge := chosen or find_forge(site):
        add_job(site, forge, origin)
    else:
        remedy = Step(
            f"Run it again with `--ci github` or `--ci gitlab`, or have CI run `teamlint check{site.argument}`."
        )
        site.skip("ci", None, "CI: the remote names neither GitHub nor GitLab", remedy)


def _suggest_first_run(site: Site) -> None:
    written = [change for change in site.changes if change.action == "wrote"]
    shared = [each.path for each in written if each.path and (each.part != "hook" or each.path == PRE_COMMIT_CONFIG)]
    if shared:
        force = ["--force"] if site.git("check-ignore", "--", *shared) else []
        commands = f"teamlint check{site.argument}\n{shlex.join(['git', 'add', *force, '--', *shared])}\n"
        site.steps.insert(0, Step("From the top of the clone, see what it finds, then commit the new files:", commands))
