"""The text of each forge's CI job."""

import json
from collections.abc import Collection

from teamlint.scaffold.origin import Origin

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
    """`named` holds each branch and event whose pipelines must be a mapping, and not a list."""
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
