"""Internal: the error that is the user's to mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Says what is wrong, where, and what to do. A command prints it without a traceback and exits with 2."""


@contextmanager
def os_error_as(failure: str, remedy: str = "") -> Iterator[None]:
    """Turns an OSError into a UserError such as "Cannot write a.svg: Permission denied. Use sudo."."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{failure}: {error.strerror}. {remedy}".rstrip()) from error


def plainly(error: Exception) -> str:
    """msgspec's message, without the `$.` that it puts before a field's name."""
    return str(error).replace("`$.", "`")
