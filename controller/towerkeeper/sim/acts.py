"""How acts are named, checked and run one after another."""

import functools
import inspect
import math
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Annotated, Any, ParamSpec, get_type_hints

import msgspec
from msgspec import Meta

from towerkeeper.errors import plainly

Doing = Iterator[float]
"""A script: a generator that changes the table, and yields the seconds to wait before it goes on."""

HowMany = Annotated[int, Meta(ge=1, le=50)]
Grams = Annotated[float, Meta(ge=0.1, le=5000)]
Seconds = Annotated[float, Meta(ge=0.1, le=43_200)]

P = ParamSpec("P")


def act(method: Callable[P, None]) -> Callable[P, None]:
    """Makes a method an act. Its fields may come as JSON, and are checked against its annotations."""
    signature = inspect.signature(method)
    types = get_type_hints(method, include_extras=True)
    name = method.__name__.replace("_", "-")
    known = list(signature.parameters)[1:]

    @functools.wraps(method)
    def checked(*args: P.args, **kwargs: P.kwargs) -> None:
        if unknown := [field for field in kwargs if field not in known]:
            raise ValueError(
                f"`{name}` has no field {unknown[0][:40]!r}. It takes {', '.join(known) or 'none'}."
            )
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise ValueError(f"Bad fields for `{name}`: {error}.") from error
        for field in given.keys() & known:
            try:
                given[field] = msgspec.convert(given[field], types[field])
            except (msgspec.ValidationError, UnicodeError) as error:
                raise ValueError(f"Bad `{field}` for `{name}`: {plainly(error)}.") from error
        call: Callable[..., None] = method
        call(**given)

    checked.__dict__["act"] = name
    return checked


def acts_of(table: Any) -> dict[str, Callable[..., None]]:
    """The table's acts by name, beginning with those that every table has."""
    members = (item for kind in reversed(type(table).__mro__) for item in vars(kind).items())
    return {member.act: getattr(table, key) for key, member in members if hasattr(member, "act")}


class Timeline:
    """Runs scripts side by side, each at the exact moments that it asks for."""

    def __init__(self) -> None:
        self.due = math.inf
        self._waiting: list[tuple[float, int, Doing]] = []
        self._order = count()

    def add(self, script: Doing, at: float = -math.inf) -> None:
        heappush(self._waiting, (at, next(self._order), script))
        self.due = self._waiting[0][0]

    def run(self, now: float) -> None:
        while self._waiting and self._waiting[0][0] <= now:
            script = heappop(self._waiting)[2]
            if (seconds := next(script, None)) is not None:
                self.add(script, now + seconds)
        self.due = self._waiting[0][0] if self._waiting else math.inf
