"""CI jobs: the text for each forge, and adding one unless the repo has it."""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Collection
from typing import Literal

from teamlint.machine.hook_config import runs_teamlint
from teamlint.scaffold.origin import Origin
from teamlint.scaffold.site import NextStep, Site, with_ignore_comments
from teamlint.source.git import host_of
from teamlint.source.roots import SETTINGS_FILE
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import MISSING, Node
from teamlint.syntax.yaml import parse_yaml

PUSH_BRANCHES = "teamai/push/**"
SCRIPT_FILE = ".ci/teamlint.sh"

_WORKFLOW = """\
name: teamlint
on:
  pull_request:
  merge_group:
  push:
    branches: {branches}
permissions:
  contents: read
jobs:
  teamlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
"""
_CLONED_ACTION = """\
      # `uses` reaches only GitHub and the workspace. Inside .git, the clone is not linted.
      - run: |
          git clone --quiet --no-checkout {url} .git/teamlint
          git -C .git/teamlint checkout --quiet {rev}
      - uses: ./.git/teamlint
"""
_GITLAB_JOB = r"""teamlint:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH =~ /^teamai\/push\// && $CI_OPEN_MERGE_REQUESTS == null
  script:
    - venv=$(mktemp -d)
    - python3 -I -m venv "$venv"
    - $venv/bin/pip install --quiet {requirement}
    - |
      target= remote=origin depth= base= config= since=
      if [ -n "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        target=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
        [ "$CI_MERGE_REQUEST_PROJECT_ID" = "$CI_PROJECT_ID" ] || remote=$CI_MERGE_REQUEST_PROJECT_URL.git
      elif [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then
        target=$CI_DEFAULT_BRANCH
      fi
      if [ -n "$target" ]; then
        [ "$(git rev-parse --is-shallow-repository)" = false ] || depth=--unshallow
        git fetch --quiet --no-tags $depth "$remote" "refs/heads/$target"
        base=$(git rev-parse FETCH_HEAD)
        config=--config-from=$base since="--base=$base --commits-since=$base"
      fi
    - |
      # GitLab compares this report with the target's by itself, so it covers the whole team.
      $venv/bin/teamlint check $config --format gitlab{argument} > "$venv/quality.json" || [ $? -eq 1 ]
      status=0
      $venv/bin/teamlint check $config $since --report junit=teamlint-junit.xml{argument} || status=$?
      mv "$venv/quality.json" teamlint-quality.json
      if [ -n "$base" ]; then
        $venv/bin/teamlint impact "$base" HEAD --format markdown{path_option} > "$venv/impact.md"
        mv "$venv/impact.md" teamlint-impact.md
      fi
      exit $status
  artifacts:
    when: always
    expose_as: teamlint impact
    paths: [teamlint-impact.md]
    reports:
      codequality: teamlint-quality.json
      junit: teamlint-junit.xml
"""
_SCRIPT = """\
#!/bin/sh
# Lints the team in CI. Run it at the top of the clone, with the branch that changes merge into.
set -eu
target=${{1:?Name the branch that changes merge into, as in: sh {file} main}}
base=refs/remotes/origin/$target

depth=
[ "$(git rev-parse --is-shallow-repository)" = false ] || depth=--unshallow
if ! git fetch --quiet --no-tags $depth origin "+refs/heads/$target:$base"; then
  if [ -n "$depth" ] || ! git show-ref --quiet --verify "$base"; then
    echo "teamlint did not run: $target could not be fetched. Check its name, or have CI make a full clone." >&2
    exit 2
  fi
  echo "teamlint: $target could not be fetched, so this clone's copy of it is used." >&2
fi

venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
python3 -I -m venv "$venv"
"$venv/bin/pip" install --quiet {requirement}

status=0
if git merge-base --is-ancestor HEAD "$base"; then
  # A commit of the target itself has nothing to be compared with.
  "$venv/bin/teamlint" check{argument} || status=$?
else
  "$venv/bin/teamlint" check --base "$base" --config-from "$base" --commits-since "$base"{argument} || status=$?
  "$venv/bin/teamlint" impact "$base" HEAD{path_option}
fi
exit $status
"""
_CNB_PIPELINE = """\
.teamlint-{event}: &{event}
  name: teamlint
  docker:
    image: python:3.13
  stages:
    - name: teamlint
      script: sh {file} "${target}"
"""
# For a pull request, CNB's branch is the target: in this variable, and in the keys of the file.
_CNB_TARGETS = {"push": "CNB_DEFAULT_BRANCH", "pull_request": "CNB_BRANCH"}


def github_workflow(origin: Origin, branches: list[str], target: str) -> str:
    text = _WORKFLOW.format(branches=json.dumps([*branches, PUSH_BRANCHES]))
    text += (
        f"      - uses: {origin.action}\n" if origin.action else _CLONED_ACTION.format(url=origin.url, rev=origin.rev)
    )
    if target:
        text += f"        with:\n          path: {json.dumps(target, ensure_ascii=False)}\n"
    return text


def gitlab_job(origin: Origin, argument: str) -> str:
    return _fill(_GITLAB_JOB, origin, argument)


def shell_script(origin: Origin, argument: str) -> str:
    return _fill(_SCRIPT, origin, argument)


def cnb_pipelines(branches: list[str], named: Collection[tuple[str, str]] = ()) -> str:
    """The text of `.cnb.yml`. `named` holds each branch and event whose pipelines must be a mapping, and not a list."""
    text = "".join(
        _CNB_PIPELINE.format(event=event, file=SCRIPT_FILE, target=target) for event, target in _CNB_TARGETS.items()
    )
    for branch in (*branches, PUSH_BRANCHES):
        text += f"{json.dumps(branch)}:\n"
        for event in ("push",) if branch == PUSH_BRANCHES else _CNB_TARGETS:
            text += f"  {event}:\n    {'teamlint:' if (branch, event) in named else '-'} *{event}\n"
    return text


def _fill(template: str, origin: Origin, argument: str) -> str:
    path_option = argument and f" --path{argument}"
    return template.format(requirement=origin.requirement, argument=argument, path_option=path_option, file=SCRIPT_FILE)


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
    """The team's forge: by the host of the remote or of `repo`, else by `provider`, else by its CI files."""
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
            site.steps.append(NextStep(f"{path} does not check pushes to `{PUSH_BRANCHES}`. {remedy}"))


def add_job(site: Site, forge: Forge, origin: Origin) -> None:
    if forge == "github":
        workflow = github_workflow(origin, default_branches(site), site.target)
        _create(site, _WORKFLOW_FILE, workflow, _PURPOSE.format("pull requests"))
    elif forge == "gitlab":
        _create(site, _GITLAB_FILE, gitlab_job(origin, site.argument), _PURPOSE.format("merge requests"))
        _include(site, CI_PATHS["gitlab"], f"local: {_GITLAB_FILE}")
    else:
        _create(site, SCRIPT_FILE, shell_script(origin, site.argument), "the script that CI runs")
        if forge == "cnb":
            _add_cnb_pipelines(site)
        elif not _callers(site):
            text = f"Have CI run this on pull requests, and on pushes to the default branch and to `{PUSH_BRANCHES}`:"
            site.steps.append(NextStep(text, shlex.join(["sh", SCRIPT_FILE, _likely_default(site)]) + "\n"))
    if origin.uses_ssh and not (forge == "github" and origin.action):
        site.steps.append(NextStep(f"Give CI an SSH key that can read {origin.url}, or put an https URL in its place."))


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
        site.skip(
            "ci", pipeline, "it exists, and does not run teamlint", NextStep(f"{caveat}Add this {where}:", snippet)
        )


def _add_cnb_pipelines(site: Site) -> None:
    pipeline, branches, purpose = CI_PATHS["cnb"], default_branches(site), _PURPOSE.format("pull requests")
    if not os.path.lexists(site.top / pipeline):
        _create(site, pipeline, cnb_pipelines(branches), purpose)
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
    _create(site, _CNB_FILE, cnb_pipelines(branches, named), purpose)
    caveat = f"CNB skips `$` for a branch that {_CNB_FILE} names, so repeat under that name what must still run. "
    has_fallback = re.search(r"""(?m)^["']?\$["']? *:""", site.read(pipeline))
    _include(site, pipeline, _CNB_FILE, caveat if has_fallback else "")
