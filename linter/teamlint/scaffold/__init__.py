"""What `teamlint init` puts into a team repo."""
