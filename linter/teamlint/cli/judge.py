"""`teamlint judge`."""

from teamlint.cli.group import subcommands

judge = subcommands(
    "judge", "Judge work on this machine, and verify that judges are confined.", "range", "drain", "verify"
)
