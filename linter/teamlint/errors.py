"""The errors that end a command early."""


class CannotRun(Exception):
    """The command could not run. The message is one line that gives the cause and the remedy."""


class NoTeam(CannotRun):
    """The error for a place that holds no team repo, as opposed to one that does not open."""

    @classmethod
    def caused(cls, error: BaseException | None) -> bool:
        """Callers reword it on its way up."""
        return error is not None and (isinstance(error, cls) or cls.caused(error.__cause__))


class NotInClone(CannotRun):
    """The error for a version of a file that a partial or damaged clone lacks."""


def reason_of(error: OSError) -> str:
    """The cause of an error, worded to follow a colon in a message."""
    return (error.strerror or str(error)).lower()


def explained(error: Exception) -> str:
    """The message for any error. An unexpected one's own text is left out, since it may quote a secret."""
    if isinstance(error, CannotRun):
        return str(error)
    if isinstance(error, OSError):
        return (
            f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}. Fix that, and run it again."
        )
    return f"Internal error ({type(error).__name__}). Please report it; TEAMLINT_DEBUG=1 shows where it arose."
