"""The shell scripts that teamlint installs as git hooks.

They hold no path of one machine, since `core.hooksPath` may name a folder that is committed. They call no program but
git and teamlint.
"""

import re
import shlex

from teamlint.engine.results import digest
from teamlint.machine.hook_config import COMMIT, PRE_COMMIT_CONFIG, PUSH, RECEIVE, Stage
from teamlint.machine.hooks import OWN_HOOKS, PYTHON_KEY

# Beside the hooks folder and at its depth, so that a hook that is a relative link still leads to its file.
EARLIER_HOOKS = "hooks-before-teamlint"
# Read by both Python and grep.
LISTED = r"^[^#]*id: *.?teamlint([^-]|$)"

_HEAD = f"""\
#!/bin/sh
# Written by teamlint. `teamlint hook uninstall` takes it out.
team=@TEAM@
earlier=${{0%/*}}/../{EARLIER_HOOKS}/@HOOK@
python=$(git config --local {PYTHON_KEY})
program=$(command -v teamlint)

teamlint() {{
  if [ -x "$python" ]; then
    "$python" -P -m teamlint "$@"
  elif [ -n "$program" ]; then
    "$program" "$@"
  else
    echo "teamlint: not found, so nothing was checked. Install it, and run 'teamlint hook install'." >&2
    return 2
  fi
}}

"""
_COMMIT = f"""\
# It goes first, since it may change what is staged.
if [ -x "$earlier" ]; then
  "$earlier" "$@" || exit
fi
# pre-commit runs this script before its own hooks. Once is enough.
if [ -n "$PRE_COMMIT_RUNNING_LEGACY" ] && git grep -qE --no-index '{LISTED}' -- {PRE_COMMIT_CONFIG}; then
  exit 0
fi
# Hooks serve every branch, even one that holds only reports.
if [ -z "$(git ls-files -- '*teamai.yaml')$(git diff --cached --name-only -- '*teamai.yaml')" ]; then
  echo "teamlint: not run, since this commit holds no teamai.yaml." >&2
  exit 0
fi
# Nobody is stopped by a fault that was there before.
teamlint check --staged --base=HEAD ${{team:+"$team"}}
"""
_READ_REFS = """\
refs=
while IFS= read -r line || [ -n "$line" ]; do
  refs="$refs$line
"
done
"""
_PUSH = """\
printf %s "$refs" | teamlint hook pre-push ${team:+--path "$team"} -- "$@" || {
  status=$?
  # teamai cannot pull while its clone is on a push branch. teamlint sees to that too, if it ran at all.
  case $(git rev-parse --show-toplevel):$(git symbolic-ref --quiet HEAD) in
    */.teamai/team-repo:refs/heads/teamai/push/* | */.teamai/projects/*/team-repo:refs/heads/teamai/push/*)
      git checkout --quiet - ;;
  esac
  exit $status
}
"""
_RECEIVE = """\
printf %s "$refs" | teamlint hook pre-receive ${team:+--path "$team"} || exit
"""
_THEN_EARLIER = """\
# It goes second, since it may upload files, as Git LFS does.
if [ -x "$earlier" ]; then
  printf %s "$refs" | "$earlier" "$@"
fi
"""
_BODIES = {COMMIT: _COMMIT, PUSH: _READ_REFS + _PUSH + _THEN_EARLIER, RECEIVE: _READ_REFS + _RECEIVE + _THEN_EARLIER}

FORWARD = f"""\
#!/bin/sh
# Written by teamlint. Runs the hook that git would run without this folder.
folder=$(git rev-parse --git-common-dir)/hooks
while IFS= read -r each; do
  case $each in "" | */{OWN_HOOKS}) ;; *) folder=$each ;; esac
done <<END
$(git config --type=path --get-all core.hooksPath)
END
[ -x "$folder/${{0##*/}}" ] || exit 0
exec "$folder/${{0##*/}}" "$@"
"""

# Of the commit hook that earlier releases wrote.
_RELEASED = "021d6c81268c60e49658970ca0492f09"


def hook_script(stage: Stage, target: str) -> str:
    return (_HEAD.replace("@HOOK@", stage.hook) + _BODIES[stage]).replace("@TEAM@", shlex.quote(target))


def is_own_script(text: str, stage: Stage) -> bool:
    """Whether teamlint wrote this hook, for whichever folder, and nobody has edited it."""
    if re.sub(r"(?m)^team=.*", "team=''", text, count=1) == hook_script(stage, ""):
        return True
    return digest(re.sub(r"(?m)(check --staged) '?\./.*", r"\1", text)) == _RELEASED
