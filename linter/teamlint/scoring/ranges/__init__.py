"""Judging a branch with no workflow run. Its verdicts never enter the label store."""
