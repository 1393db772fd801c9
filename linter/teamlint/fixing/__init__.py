"""Changing a working copy: `--fix`, `--diff` and `--update-baseline`."""
