# One run over the whole staged tree: deleting a file can break another that the commit does not touch.
- id: teamlint
  name: teamlint
  description: Lint a TeamAI team repo, exactly as the commit will hold it.
  entry: teamlint check --staged
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
