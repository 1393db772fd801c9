"""`teamlint labels`."""

from teamlint.cli.group import subcommands

labels = subcommands(
    "labels", "Read, set, publish and verify labels.", "list", "set", "publish", "verify", "report", "case"
)
