"""The team's forge, and adding its CI job unless the repo has one."""

import os
import posixpath
import re
import shlex
from typing import Literal

from teamlint.machine.hook_config import runs_teamlint
from teamlint.scaffold import jobs
from teamlint.scaffold.jobs import PUSH_BRANCHES, SCRIPT_FILE
from teamlint.scaffold.origin import Origin
from teamlint.scaffold.site import Site, Step, with_ignore_comments
from teamlint.source.git import host_of
from teamlint.source.roots import SETTINGS_FILE
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml

Forge = Literal["github", "gitlab", "cnb", "shell"]

# Where each forge looks for its pipelines.
CI_PATHS: dict[Forge, str] = {"gitlab": ".gitlab-ci.yml", "github": ".github/workflows", "cnb": ".cnb.yml"}

_HOSTS: dict[Forge, str] = {
    "gitlab": "gitlab",
    "github": "github",
    "cnb": r"\bcnb\b",
    "shell": r"gitee|gitcode|\btgit\b|^git\.(?:woa|(?:code\.)?tencent)\.com$",
}
_PROVIDERS: dict[str, Forge] = {
    "github": "github",
    "gitlab": "gitlab",
    "cnb": "cnb",
    "tgit": "shell",
    "gitcode": "shell",
}


def find_forge(site: Site) -> Forge | None:
    """By the host of the remote or of `repo`, else by `provider`, else by the CI files that the repo has."""
    teams = [read_yaml(site, posixpath.join(root, SETTINGS_FILE)) for root in site.roots]
    hosts = [remote_host(site), *(host_of(team["repo"].text) for team in teams)]
    paths: dict[Forge, str] = {**CI_PATHS, "shell": "Jenkinsfile"}
    found = [
        *(forge for host in hosts for forge, pattern in _HOSTS.items() if re.search(pattern, host or "")),
        *(_PROVIDERS.get(team["provider"].text) for team in teams),
        *(forge for forge, path in paths.items() if (site.top / path).exists()),
    ]
    return next(filter(None, found), None)


def remote_host(site: Site) -> str | None:
    remotes = site.git("remote").split()
    if not remotes:
        return None
    return host_of(site.git("config", f"remote.{'origin' if 'origin' in remotes else remotes[0]}.url"))


def default_branches(site: Site) -> list[str]:
    """The remote's default branch, or the usual names if the clone does not know it."""
    default = site.git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
    return [default] if default else ["main", "master"]


def read_yaml(site: Site, path: str) -> Node:
    """A file that cannot be read or parsed has no keys."""
    root = parse_yaml(path, site.read(path), FRONTMATTER)
    return root if isinstance(root, Node) else MISSING


_WORKFLOW_FILE = f"{CI_PATHS['github']}/teamlint.yml"
_GITLAB_FILE = ".gitlab/teamlint.yml"
_CNB_FILE = ".cnb/teamlint.yml"
# What a pipeline includes or calls.
_PARTS = (_GITLAB_FILE, _CNB_FILE, SCRIPT_FILE)
_SCRIPT_KEYS = ("run", "script", "before_script", "after_script", "commands")
_IMPORT_KEYS = ("uses", "include")
_PURPOSE = "a check on {} and on the branches of `teamai push`"


def existing_job(site: Site, forge: Forge | None) -> str | None:
    """The CI file that runs teamlint already, for this forge or for any."""
    paths = [site.top / path for each, path in CI_PATHS.items() if forge in (each, None)]
    names = [site.name(file) for path in paths for file in (sorted(path.glob("*.y*ml")) if path.is_dir() else [path])]
    found = [name for name in names if _has_job(site, name) and not _lacks_a_part(site, name)]
    if not found and forge in ("shell", None) and (site.top / SCRIPT_FILE).is_file():
        found = _callers(site)
    return next(iter(found), None)


def _has_job(site: Site, path: str) -> bool:
    """Whether a script in it runs teamlint, or it takes in an action or a file that is named for teamlint."""
    root = read_yaml(site, path)
    if root is MISSING:  # a pipeline may hold tags that only its forge knows
        return bool(_parts_in(site, path)) or runs_teamlint(site.read(path))
    pending, seen = [("", root)], set[tuple[str, int]]()
    for key, node in pending:
        if (key, id(node)) in seen:
            continue
        seen.add((key, id(node)))
        if _is_job(key, node):
            return True
        pending += [(key, item) for item in node.items]
        pending += [(key if key == "include" else name, value) for name, value in node.entries.items()]
    return False


def _is_job(key: str, node: Node) -> bool:
    if not node.string:
        return False
    if key in _SCRIPT_KEYS:
        return SCRIPT_FILE in node.text or runs_teamlint(node.text)
    return key in _IMPORT_KEYS and "teamlint" in node.text


def _parts_in(site: Site, path: str) -> list[str]:
    lines = [line.partition("#")[0] for line in site.read(path).splitlines()]
    return [part for part in _PARTS if any(part in line for line in lines)]


def _lacks_a_part(site: Site, path: str) -> bool:
    parts = _parts_in(site, path)
    parts += [inner for part in parts for inner in _parts_in(site, part)]
    return not all((site.top / part).is_file() for part in parts)


def _callers(site: Site) -> list[str]:
    """The files that name the script. Each CI has its own place for a pipeline, so all are searched."""
    others = (f":!{SCRIPT_FILE}", f":!{_CNB_FILE}", ":!*.md")
    names = site.git("grep", "--untracked", "-IlzF", SCRIPT_FILE, "--", *others).split("\0")
    return [name for name in names if name and SCRIPT_FILE in _parts_in(site, name)]


def note_old_job(site: Site) -> None:
    """An earlier `init` wrote jobs that pass over the branches of `teamai push`."""
    for path, filter_key in ((_WORKFLOW_FILE, "branches:"), (_GITLAB_FILE, "rules:")):
        text = site.read(path)
        if filter_key in text and not re.search(r"teamai\\?/|[\"']\*\*[\"']", text):
            remedy = "To get a job that does, delete it and run `teamlint init` again."
            site.steps.append(Step(f"{path} does not check pushes to `{PUSH_BRANCHES}`. {remedy}"))


def add_job(site: Site, forge: Forge, origin: Origin) -> None:
    if forge == "github":
        workflow = jobs.github_workflow(origin, default_branches(site), site.target)
        _create(site, _WORKFLOW_FILE, workflow, _PURPOSE.format("pull requests"))
    elif forge == "gitlab":
        _create(site, _GITLAB_FILE, jobs.gitlab_job(origin, site.argument), _PURPOSE.format("merge requests"))
        _include(site, CI_PATHS["gitlab"], f"local: {_GITLAB_FILE}")
    else:
        _create(site, SCRIPT_FILE, jobs.shell_script(origin, site.argument), "the script that CI runs")
        if forge == "cnb":
            _add_cnb_pipelines(site)
        elif not _callers(site):
            text = f"Have CI run this on pull requests, and on pushes to the default branch and to `{PUSH_BRANCHES}`:"
            site.steps.append(Step(text, shlex.join(["sh", SCRIPT_FILE, _likely_default(site)]) + "\n"))
    if origin.uses_ssh and not (forge == "github" and origin.action):
        site.steps.append(Step(f"Give CI an SSH key that can read {origin.url}, or put an https URL in its place."))


def _likely_default(site: Site) -> str:
    branches = default_branches(site)
    return next((name for name in branches if site.git("show-ref", "--", name)), branches[0])


def _create(site: Site, path: str, text: str, purpose: str) -> None:
    site.create("ci", path, with_ignore_comments(site, path, text), purpose)


def _include(site: Site, pipeline: str, entry: str, caveat: str = "") -> None:
    text = f"include:\n  - {entry}\n"
    if not os.path.lexists(site.top / pipeline):
        site.create("ci", pipeline, text, "a pipeline that includes it")
    elif _has_job(site, pipeline):
        site.keep("ci", pipeline, "it runs teamlint")
    else:
        # A second `include` key would replace the first.
        has_key = re.search(r"(?m)^include *:", site.read(pipeline))
        where, snippet = (f"to `include:` in {pipeline}", f"  - {entry}\n") if has_key else (f"to {pipeline}", text)
        site.skip("ci", pipeline, "it exists, and does not run teamlint", Step(f"{caveat}Add this {where}:", snippet))


def _add_cnb_pipelines(site: Site) -> None:
    pipeline, branches, purpose = CI_PATHS["cnb"], default_branches(site), _PURPOSE.format("pull requests")
    if not os.path.lexists(site.top / pipeline):
        _create(site, pipeline, jobs.cnb_pipelines(branches), purpose)
        return
    if SCRIPT_FILE in _parts_in(site, pipeline):
        site.keep("ci", pipeline, "it runs teamlint")
        return
    # Where a list meets a mapping, CNB keeps only the list. So ours take the form of theirs.
    named = [
        (branch, event)
        for branch, events in read_yaml(site, pipeline).entries.items()
        for event, pipelines in events.entries.items()
        if pipelines.type == "mapping"
    ]
    _create(site, _CNB_FILE, jobs.cnb_pipelines(branches, named), purpose)
    caveat = f"CNB skips `$` for a branch that {_CNB_FILE} names, so repeat under that name what must still run. "
    has_fallback = re.search(r"""(?m)^["']?\$["']? *:""", site.read(pipeline))
    _include(site, pipeline, _CNB_FILE, caveat if has_fallback else "")
