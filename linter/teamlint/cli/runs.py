"""`teamlint runs`."""

from teamlint.cli.group import subcommands

runs = subcommands(
    "runs", "Record finished agent work, and see how it was judged.", "import", "record", "list", "show", "tests"
)
