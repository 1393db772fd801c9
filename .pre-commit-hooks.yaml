# One run over the whole staged tree: deleting a file can break another that the commit does not touch.
- id: teamlint
  name: teamlint
  description: Lint a TeamAI team repo, exactly as the commit will hold it.
  entry: teamlint check --staged
  language: python
  always_run: true
  pass_filenames: false
  verbose: true  # or else pre-commit hides the warnings of a run that passes
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: teamlint-push
  name: teamlint (push)
  description: Stop a push that introduces a failure, or has a leak in any of its commits.
  entry: teamlint hook pre-push
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
