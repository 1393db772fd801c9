"""The CI job, for GitHub or GitLab."""

import json
import os
import re
from typing import Literal

from teamlint.member.hook import runs_teamlint
from teamlint.scaffold.origin import Origin
from teamlint.scaffold.site import Site, Step
from teamlint.syntax.dialects import FRONTMATTER
from teamlint.syntax.nodes import Node
from teamlint.syntax.yaml import parse_yaml

Forge = Literal["github", "gitlab"]

_WORKFLOWS = ".github/workflows"
_PIPELINE = ".gitlab-ci.yml"
_JOB_FILE = ".gitlab/teamlint.yml"
_SCRIPT_KEYS = ("run", "script", "before_script", "after_script")
_IMPORT_KEYS = ("uses", "include")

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
_JOB = """\
teamlint:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - venv=$(mktemp -d)
    - python3 -I -m venv "$venv"
    - $venv/bin/pip install --quiet {requirement}
    - |
      config= since=
      if [ -n "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        remote=origin depth=
        [ "$CI_MERGE_REQUEST_PROJECT_ID" = "$CI_PROJECT_ID" ] || remote=$CI_MERGE_REQUEST_PROJECT_URL.git
        [ "$(git rev-parse --is-shallow-repository)" = false ] || depth=--unshallow
        git fetch --quiet --no-tags $depth "$remote" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
        base=$(git rev-parse FETCH_HEAD)
        config=--config-from=$base since=--base=$base
      fi
    - |
      # GitLab compares this report with the target's by itself, so it covers the whole team.
      $venv/bin/teamlint check $config --format gitlab{argument} > "$venv/quality.json" || [ $? -eq 1 ]
      status=0
      $venv/bin/teamlint check $config $since --report junit=teamlint-junit.xml{argument} || status=$?
      mv "$venv/quality.json" teamlint-quality.json
      exit $status
  artifacts:
    when: always
    reports:
      codequality: teamlint-quality.json
      junit: teamlint-junit.xml
"""
_INCLUDE = f"include:\n  - local: {_JOB_FILE}\n"


def find_forge(site: Site) -> Forge | None:
    """By the remote's host, else by the CI files that the repo has."""
    remotes = site.git("remote").split()
    url = site.git("config", f"remote.{'origin' if 'origin' in remotes else remotes[0]}.url") if remotes else ""
    host = re.match(r"(?:\w+://)?(?:[^/@]*@)?([^/:]*)", url.lower())
    forges: dict[Forge, str] = {"gitlab": _PIPELINE, "github": _WORKFLOWS}
    by_host = (forge for forge in forges if host and forge in host[1])
    by_files = (forge for forge, path in forges.items() if (site.top / path).exists())
    return next(by_host, None) or next(by_files, None)


def existing_job(site: Site, forge: Forge | None) -> str | None:
    """The CI file that runs teamlint already, for this forge or for either."""
    workflows = [] if forge == "gitlab" else sorted((site.top / _WORKFLOWS).glob("*.y*ml"))
    files = workflows if forge == "github" else [*workflows, site.top / _PIPELINE]
    return next((site.name(file) for file in files if _has_job(site.read(file))), None)


def _has_job(text: str) -> bool:
    """Whether a script in it runs teamlint, or it takes in an action or a file that is named for teamlint."""
    root = parse_yaml("", text, FRONTMATTER)
    if not isinstance(root, Node):  # a pipeline may hold tags that only its forge knows
        return any(_JOB_FILE in line.partition("#")[0] for line in text.splitlines()) or runs_teamlint(text)
    pending, seen = [("", root)], set[tuple[str, int]]()
    for key, node in pending:
        if (key, id(node)) in seen:
            continue
        seen.add((key, id(node)))
        if node.string and (
            runs_teamlint(node.text) if key in _SCRIPT_KEYS else key in _IMPORT_KEYS and "teamlint" in node.text
        ):
            return True
        pending += [(key, item) for item in node.items]
        pending += [(key if key == "include" else name, value) for name, value in node.entries.items()]
    return False


def add_job(site: Site, forge: Forge, origin: Origin) -> None:
    if forge == "github":
        site.create("ci", f"{_WORKFLOWS}/teamlint.yml", _workflow(site, origin), "a check on pull requests")
        return
    site.create("ci", _JOB_FILE, gitlab_job(origin, site.argument), "a check on merge requests")
    if not os.path.lexists(site.top / _PIPELINE):
        site.create("ci", _PIPELINE, _INCLUDE, "a pipeline that includes it")
    else:
        site.skip("ci", _PIPELINE, "it exists, and does not run teamlint", Step(f"Add this to {_PIPELINE}:", _INCLUDE))


def gitlab_job(origin: Origin, argument: str = "") -> str:
    return _JOB.format(requirement=origin.requirement, argument=argument)


def _workflow(site: Site, origin: Origin) -> str:
    default = site.git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD").removeprefix("refs/remotes/origin/")
    text = _WORKFLOW.format(branches=json.dumps([default] if default else ["main", "master"]))
    text += (
        f"      - uses: {origin.action}\n" if origin.action else _CLONED_ACTION.format(url=origin.url, rev=origin.rev)
    )
    if site.target:
        text += f"        with:\n          path: {json.dumps(site.target, ensure_ascii=False)}\n"
    return text
