"""Judging a range of commits or an agent's session at once, with no workflow and no lease."""
