"""The two ways in which work stops without a fault in the program."""

from os import PathLike


class InputError(Exception):
    """A user's mistake or a bad file. The message is shown as it is, so it says what to do next."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, place: str = "") -> None:
        where = ", ".join(str(part) for part in (path, place) if part)
        super().__init__(f"{where}: {cause}" if where else cause)
        self.cause = cause


class Cancelled(Exception):
    """The user pressed Cancel."""


def describe(error: InputError | OSError) -> str:
    """The message for a user, which names the file where the system did."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
