"""Putting teamlint's git hooks into one repository, and taking them out. Hooks that are there keep running."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from teamlint.machine.hook_config import COMMIT, PUSH, RECEIVE, Stage, lefthook_config, runs_teamlint
from teamlint.machine.hooks import (
    OWN_CONFIG,
    OWN_HOOKS,
    PYTHON_KEY,
    WORK_TREE_INCLUDES,
    find_hook,
    find_teamai_hook,
    husky_script,
    is_in_work_tree,
    manager_of,
)
from teamlint.scaffold.hook_scripts import EARLIER_HOOKS, FORWARD, hook_script, is_own_script
from teamlint.scaffold.pre_commit import listed_in_vain
from teamlint.scaffold.site import Change, GitSite, NextStep

_INCLUDE = "include.path"
_PURPOSES = {COMMIT: "the commit hook", PUSH: "the push gate", RECEIVE: "the server's gate"}
# Not those whose mere presence changes what git does, such as push-to-checkout.
_FORWARDED = """
    applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
    pre-rebase post-checkout post-merge pre-push post-rewrite pre-auto-gc pre-receive update post-receive post-update
"""


def install_hooks(site: GitSite, *, is_teamais: bool = False, serves_teamai: bool = False) -> None:
    """Installs the commit and push hooks.

    Nothing is written into the files of a clone that is teamai's. In one that serves it, its work trees count.
    """
    repository = site.repository
    stages = (COMMIT, PUSH) if repository.has_work_tree else (RECEIVE,)
    folder = repository.git_path("hooks")
    is_private = Path(os.path.realpath(folder)).is_relative_to(repository.common_folder)
    is_foreign = not is_private and (is_teamais or not is_in_work_tree(repository, folder))
    if is_foreign and (is_teamais or not all(find_hook(repository, stage).runner for stage in stages)):
        folder = _forward(site, [_INCLUDE], "since `core.hooksPath` names a folder that is not this clone's alone")
    for stage in stages:
        _install(site, stage, folder / stage.hook)
    if (is_teamais or serves_teamai) and repository.has_work_tree and not find_teamai_hook(repository).runner:
        folder = _forward(site, WORK_TREE_INCLUDES, "for the work trees that teamai pushes from")
        _place(site, PUSH, folder / PUSH.hook)
    if any(PYTHON_KEY in site.read(hook) for stage in stages for hook in _places(site, stage)):
        _record_python(site)


def uninstall_hooks(site: GitSite) -> None:
    repository = site.repository
    stages = (COMMIT, PUSH) if repository.has_work_tree else (RECEIVE,)
    own = (repository.common_folder / OWN_HOOKS).parent
    for key in (_INCLUDE, *WORK_TREE_INCLUDES):
        repository.attempt("config", "--local", "--unset-all", key, f"^{OWN_CONFIG}$")
    if (repository.common_folder / OWN_CONFIG).is_file():
        _remove_forwarders(site, own)
    for stage in stages:
        for hook in _places(site, stage):
            _remove(site, stage, hook)
        if (left := find_hook(repository, stage)).runner:
            through = "" if left.runner == "git" else f", through {left.runner}"
            remedy = NextStep(
                f"Take teamlint out of {left.path if left.runner == 'git' else f'the config of {left.runner}'}."
            )
            site.skip("hook", left.path, f"it runs teamlint{through}, and is not teamlint's to remove", remedy)
    if not any(PYTHON_KEY in site.read(hook) for stage in stages for hook in _places(site, stage)):
        repository.attempt("config", "--local", "--unset-all", PYTHON_KEY)


def _install(site: GitSite, stage: Stage, hook: Path) -> None:
    found, manager, name = find_hook(site.repository, stage), manager_of(hook), site.name(hook)
    # pre-commit shows its hooks only one ref of a push, so the gate goes in beside it.
    if found.runner and not found.gap and not (found.runner == "pre-commit" and stage is PUSH):
        site.keep("hook", name, "it runs teamlint" + ("" if found.runner == "git" else f" through {found.runner}"))
    elif manager == "husky":
        script = site.name(husky_script(hook))
        remedy = NextStep(f"Add this line at the top of {script}, and commit it:", f"{_line(site, stage)}\n")
        site.skip("hook", script, "husky runs it, and it does not run teamlint", remedy)
    elif manager == "lefthook":
        site.skip("hook", name, found.gap.cause if found.gap else "", _lefthook_step(site, stage))
    elif manager == "pre-commit" and stage is COMMIT and (gap := listed_in_vain(site)):
        site.skip("hook", name, gap.cause, NextStep(gap.help))  # our script would leave the run to pre-commit
    elif manager == "pre-commit" and os.access(hook, os.X_OK):
        _place(site, stage, hook.with_suffix(".legacy"))  # pre-commit runs this one first
    else:
        _place(site, stage, hook)


def _place(site: GitSite, stage: Stage, hook: Path) -> None:
    name, script, purpose = site.name(hook), hook_script(stage, site.target), _PURPOSES[stage]
    earlier = hook.parent.with_name(EARLIER_HOOKS) / stage.hook
    if runs_teamlint(site.read(hook), stage):
        if os.access(hook, os.X_OK):
            site.keep("hook", name, "it runs teamlint")
        else:
            site.skip("hook", name, "git ignores it, as it is not executable", NextStep(f"Make {name} executable."))
    elif not os.path.lexists(hook):
        site.write("hook", hook, script, purpose, mode=0o777)
    elif is_in_work_tree(site.repository, hook.parent) or not _set_aside(site, hook, earlier):
        remedy = NextStep(f"Add this line near the top of {name}:", f"{_line(site, stage)} || exit\n")
        site.skip("hook", name, "it exists, and does not run teamlint", remedy)
    else:
        note = "" if site.read(earlier) == FORWARD else f", which also runs your hook, now {site.name(earlier)}"
        if not site.write("hook", hook, script, purpose + note, mode=0o777):
            earlier.rename(hook)


def _set_aside(site: GitSite, hook: Path, earlier: Path) -> bool:
    """Moves a hook under its own name, with links to the files that it may look for beside itself."""
    if _is_link_to_hooks(earlier):
        earlier.unlink()
    if os.path.lexists(earlier) and not (earlier.is_file() and site.read(earlier) == site.read(hook)):
        return False
    earlier.parent.mkdir(exist_ok=True)
    hook.replace(earlier)
    for sibling in hook.parent.iterdir():
        if sibling.stem not in (stage.hook for stage in _PURPOSES) or sibling.suffix not in ("", ".legacy"):
            with suppress(FileExistsError):
                (earlier.parent / sibling.name).symlink_to(Path("..", hook.parent.name, sibling.name))
    return True


def _remove(site: GitSite, stage: Stage, hook: Path) -> None:
    if not is_own_script(site.read(hook), stage) or hook.is_symlink() or site.git("ls-files", "--", str(hook)):
        return
    earlier = hook.parent.with_name(EARLIER_HOOKS) / stage.hook
    note = ", and your own is back in its place" if os.path.lexists(earlier) else ""
    if note:
        earlier.replace(hook)
    else:
        hook.unlink()
    site.changes.append(Change("hook", "removed", site.name(hook), _PURPOSES[stage] + note))
    if earlier.parent.is_dir() and all(map(_is_link_to_hooks, earlier.parent.iterdir())):
        shutil.rmtree(earlier.parent)


def _is_link_to_hooks(path: Path) -> bool:
    return path.is_symlink() and path.readlink().parts[::2] == ("..", path.name)


def _forward(site: GitSite, includes: list[str], reason: str) -> Path:
    """Gives git a hooks folder of teamlint's own, where each hook runs the one that it stands in for."""
    repository = site.repository
    folder, usual = repository.common_folder / OWN_HOOKS, repository.git_path("hooks")
    folder.mkdir(parents=True, exist_ok=True)
    others = [hook.name for hook in usual.glob("*") if not hook.suffix and hook.is_file() and os.access(hook, os.X_OK)]
    for hook in {folder / name for name in (*_FORWARDED.split(), *others)}:
        if not os.path.lexists(hook):
            hook.write_text(FORWARD, newline="\n")
            hook.chmod(0o755)
    repository.run("config", "--file", str(repository.common_folder / OWN_CONFIG), "core.hooksPath", str(folder))
    for key in includes:
        # Written anew, so that it comes after the clone's own `core.hooksPath`.
        repository.attempt("config", "--local", "--unset-all", key, f"^{OWN_CONFIG}$")
        repository.run("config", "--local", "--add", key, OWN_CONFIG)
    site.changes.append(Change("hook", "wrote", site.name(folder), f"hooks that run the usual ones, {reason}"))
    return folder


def _remove_forwarders(site: GitSite, own: Path) -> None:
    """Another tool may have put a hook of its own there, which stays."""
    for file in [*own.glob("*/*"), site.repository.common_folder / OWN_CONFIG]:
        text = site.read(file)
        is_ours = text == FORWARD or any(is_own_script(text, stage) for stage in _PURPOSES)
        if is_ours or _is_link_to_hooks(file) or file.parent == own:
            file.unlink()
    for folder in (*own.iterdir(), own):
        with suppress(OSError):
            folder.rmdir()
    site.changes.append(Change("hook", "removed", site.name(own), "teamlint's own hooks folder"))


def _places(site: GitSite, stage: Stage) -> list[Path]:
    """Where a script of teamlint's can be."""
    common = site.repository.common_folder
    folders = dict.fromkeys((site.repository.git_path("hooks"), common / "hooks", common / OWN_HOOKS))
    return [folder / name for folder in folders for name in (stage.hook, f"{stage.hook}.legacy")]


def _line(site: GitSite, stage: Stage) -> str:
    return stage.command + (f" --path{site.argument}" if site.target and stage is not COMMIT else site.argument)


def _lefthook_step(site: GitSite, stage: Stage) -> NextStep:
    config = lefthook_config(site.top)
    if stage is COMMIT:
        job = f"pre-commit:\n  commands:\n    teamlint:\n      run: {_line(site, stage)}\n"
        return NextStep(f"Add this to {config}, and run `lefthook install`:", job)
    job = "pre-push:\n  scripts:\n    teamlint.sh:\n      runner: sh\n      use_stdin: true\n"
    script = f"Put the line `{_line(site, stage)}` in .lefthook/pre-push/teamlint.sh."
    return NextStep(f"{script} Add this to {config}, and run `lefthook install`:", job)


def _record_python(site: GitSite) -> None:
    """So that the hooks also work from an editor or under teamai, with no virtual environment active."""
    if site.git("config", "--local", PYTHON_KEY) != sys.executable:
        site.repository.run("config", "--local", PYTHON_KEY, sys.executable)
        site.changes.append(Change("hook", "wrote", None, f"`{PYTHON_KEY}` in git's config, which the hooks run"))
