name: teamlint
description: Lint a TeamAI team repo. On a pull request or a branch of `teamai push`, report only what the branch introduces.
branding:
  icon: check-circle
  color: green

inputs:
  path:
    description: The team repo's folder.
    default: .
  base:
    description: The branch that the change will merge into. If it is empty, the whole team is linted.
    default: >-
      ${{ github.base_ref || github.event.merge_group.base_ref
      || startsWith(github.ref, 'refs/heads/teamai/push/') && github.event.repository.default_branch || '' }}
  only-new:
    description: With `false`, also report findings that the base branch already has.
    default: "true"
  fail-on:
    description: The mildest level that fails the step, `fail`, `warn` or `info`.
    default: fail
  args:
    description: More options for `teamlint check`, split at white space. Quotes are not read.
    default: ""
  sarif-file:
    description: Where to write a SARIF report of the whole team. If it is empty, none is written.
    default: ""
  plugins:
    description: Packages of rules to install beside teamlint, as pip requirements between white space.
    default: ""
  python-version:
    description: The Python that runs teamlint. The job's own Python stays as it is.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install teamlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PLUGINS: ${{ inputs.plugins }}
      run: |
        set -f
        venv=$(mktemp -d "$RUNNER_TEMP/teamlint.XXXXXX")
        # Without -I, Python would import a venv.py or pip.py from the branch.
        "$PYTHON" -I -m venv "$venv"
        bin=$venv/bin
        [ -d "$bin" ] || bin=$venv/Scripts
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH" $PLUGINS
        echo "command=$bin/teamlint" >> "$GITHUB_OUTPUT"

    - id: lint
      name: Lint
      shell: bash
      env:
        TEAMLINT: ${{ steps.install.outputs.command }}
        TEAM: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        ONLY_NEW: ${{ inputs.only-new }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        set -f
        stop() { echo "::error title=teamlint did not run::$1"; exit 2; }
        [[ $ONLY_NEW == true || $ONLY_NEW == false ]] || stop "The input only-new must be true or false."
        [ -d "$TEAM" ] || stop "The input path names no folder. Run actions/checkout first."
        whole=(--fail-on "$FAIL_ON" $ARGS)
        since=()

        if [ -n "$BASE" ]; then
          branch=${BASE#refs/heads/}
          base=refs/remotes/origin/$branch
          git check-ref-format "$base" || stop "The input base must name a branch."
          shallow=$(git -C "$TEAM" rev-parse --is-shallow-repository) || stop "The input path is not in a git clone."
          # Part of the history can hide commits, or give a merge base that is too old, so all of it is fetched.
          depth=
          [[ $shallow == true ]] && depth=--unshallow
          if [ -n "$depth" ] || ! git -C "$TEAM" show-ref --quiet --verify "$base"; then
            git -C "$TEAM" fetch --quiet --no-tags $depth origin "+refs/heads/$branch:$base" ||
              stop "The base branch could not be fetched. Check its name, or give actions/checkout fetch-depth: 0."
          fi
          whole+=(--config-from "origin/$branch")
          since=(--commits-since "origin/$branch")
          [[ $ONLY_NEW == true ]] && since+=(--base "origin/$branch")
        fi

        summary=$(mktemp "$RUNNER_TEMP/teamlint-summary.XXXXXX")
        status=0
        "$TEAMLINT" check "${whole[@]}" "${since[@]}" --format github --report "markdown=$summary" -- "$TEAM" ||
          status=$?
        [ "$status" -le 1 ] || stop "The log above gives the cause."
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        if [ -n "$BASE" ]; then
          "$TEAMLINT" impact --format markdown --path "$TEAM" "origin/$branch" HEAD > "$summary" ||
            stop "The branch's impact could not be worked out. The log above gives the cause."
          { echo; cat "$summary"; } >> "$GITHUB_STEP_SUMMARY"
        fi

        # Code scanning takes an alert that a report lacks for fixed, so this one covers the whole team.
        if [ -n "$SARIF_FILE" ]; then
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          "$TEAMLINT" check "${whole[@]}" --report "sarif=$SARIF_FILE" -- "$TEAM" > /dev/null ||
            [ $? -eq 1 ] || stop "The SARIF report could not be written."
        fi
        exit "$status"
