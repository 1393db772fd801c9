"""A read-only view of a team repo: the working copy, the git index or a commit."""
