name: teamlint
description: Lint a TeamAI team repo. On a pull request or a branch of `teamai push`, report only what the branch introduces. It can also judge a pull request by the team's scorers.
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
  lint:
    description: With `false`, only judge, as in a repo that holds no team.
    default: "true"
  scorers:
    description: Scorers that judge the pull request, between white space. Give the judge's key in the step's `env`.
    default: ""
  scorers-path:
    description: A checkout of the team that has them. If it is empty, they come from `path` on the base branch.
    default: ""
  task:
    description: What the change was meant to do.
    default: |-
      ${{ github.event.pull_request.title }}

      ${{ github.event.pull_request.body }}
  judge-args:
    description: More options for `teamlint judge range`, such as `--model`, split at white space.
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
      if: ${{ inputs.lint != 'false' }}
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

    - id: judge
      name: Judge
      if: ${{ !cancelled() && inputs.scorers != '' && inputs.base != '' && steps.install.outcome == 'success' }}
      shell: bash
      env:
        TEAMLINT: ${{ steps.install.outputs.command }}
        TEAM: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        SCORERS: ${{ inputs.scorers }}
        SCORERS_PATH: ${{ inputs.scorers-path }}
        TASK: ${{ inputs.task }}
        ARGS: ${{ inputs.judge-args }}
      run: |
        set -f
        stop() { echo "::error title=teamlint did not judge::$1"; exit 2; }
        branch=${BASE#refs/heads/}
        base=refs/remotes/origin/$branch
        git check-ref-format "$base" || stop "The input base must name a branch."
        shallow=$(git -C "$TEAM" rev-parse --is-shallow-repository) || stop "The input path is not in a git clone."
        depth=
        [[ $shallow == true ]] && depth=--unshallow
        if [ -n "$depth" ] || ! git -C "$TEAM" show-ref --quiet --verify "$base"; then
          git -C "$TEAM" fetch --quiet --no-tags $depth origin "+refs/heads/$branch:$base" ||
            stop "The base branch could not be fetched. Check its name, or give actions/checkout fetch-depth: 0."
        fi

        scratch=$(mktemp -d "$RUNNER_TEMP/teamlint-judge.XXXXXX")
        printf '%s' "$TASK" > "$scratch/task"
        # A pull request can edit its own rubric, so the base's is used.
        if [ -z "$SCORERS_PATH" ]; then
          git -C "$TEAM" worktree add --quiet --detach "$scratch/base" "$base" || stop "The base could not be checked out."
          SCORERS_PATH=$scratch/base/$(git -C "$TEAM" rev-parse --show-prefix)
        fi
        scorers=()
        for name in $SCORERS; do scorers+=("--scorer=$name"); done
        status=0
        "$TEAMLINT" judge range "origin/$branch..HEAD" "${scorers[@]}" --repo "$TEAM" --team "$SCORERS_PATH" \
          --task "@$scratch/task" --format github --report "markdown=$scratch/summary" $ARGS || status=$?
        [ -f "$scratch/summary" ] || stop "The log above gives the cause."
        { echo; cat "$scratch/summary"; } >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
