"""The one error that ends a command early."""


class CannotRun(Exception):
    """The command could not run. The message is one line that gives the cause and the remedy."""
