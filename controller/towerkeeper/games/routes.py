"""What a game's own route is given."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from towerkeeper.errors import UserError, plainly

T = TypeVar("T")


class Request(NamedTuple):
    folder: Path
    """The state folder, in which the owner may keep files for the game."""
    fields: dict[str, Any]
    """The JSON object of a POST, or the query of a GET."""

    def read(self, shape: type[T]) -> T:
        """The fields as a `msgspec.Struct` or a dataclass. Raises `UserError` if they do not fit it."""
        try:
            return msgspec.convert(self.fields, shape)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise UserError(f"{plainly(error)}.") from error


Route = Callable[[Request], object]
"""Returns the answer, to be sent as JSON. `UserError` answers 400, and `Refused` 409."""
