"""Everything that makes one game."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

import msgspec

from towerkeeper.detect.events import Tower
from towerkeeper.games.host import Host
from towerkeeper.games.judge import Judge
from towerkeeper.games.look import Look
from towerkeeper.games.routes import Route
from towerkeeper.rules import Move, Rules

if TYPE_CHECKING:
    from towerkeeper.sim import Bots, Playlist, Scenery, VirtualTable

T = TypeVar("T")


class _Lazy(Generic[T]):
    """A field that may be given as "module:name", which is then imported only when it is read."""

    def __init__(self, default: str | None) -> None:
        self._default = default

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, game: object, _: type) -> T:
        if game is None:
            return cast(T, self._default)
        given = vars(game)[self._name]
        return cast(T, resolve_name(given) if isinstance(given, str) else given)

    def __set__(self, game: object, given: T | str) -> None:
        vars(game)[self._name] = given


@dataclass(frozen=True, kw_only=True)
class Game:
    judge: type[Judge[Any]]
    """Holds the rules, too."""
    look: Look[Any]
    tower: Tower
    grams: Mapping[str, float]
    """A guess at each piece's weight, until calibration knows better."""
    handfuls: Mapping[str, int] = field(default_factory=dict)
    """How many of each piece calibration weighs at once. One, if not given."""
    footing: tuple[str, ...] = ()
    """What a drill puts on first, for the pieces of the largest handful to stand on."""
    cautions: Callable[[Mapping[str, float]], Iterable[str]] = lambda _: ()
    """What calibration should tell the owner of pieces that weigh so much."""
    host: Host[Any] = field(default_factory=Host)
    """Its short calls and its remarks, for the speaker."""
    routes: Mapping[str, Route] = field(default_factory=dict)
    """By method and path, such as "GET /api/dice"."""
    page: Path | None = None
    """The folder that holds `look.js`, which draws the game on the page."""
    table: "_Lazy[type[VirtualTable]]" = _Lazy("towerkeeper.sim:VirtualTable")
    bots: "_Lazy[type[Bots[Any, Any]] | None]" = _Lazy(None)
    playlist: "_Lazy[Playlist]" = _Lazy("towerkeeper.sim.playlists:PLAIN")
    scenery: "_Lazy[type[Scenery]]" = _Lazy("towerkeeper.sim:Scenery")

    def __post_init__(self) -> None:
        if strangers := [kind for kind in self.rules.vocabulary if not issubclass(kind, Move)]:
            raise ValueError(f"The rules' table names {strangers[0]!r}, which is no kind of `Move`.")
        for line in self.routes:
            if not re.fullmatch(r"(GET|POST) /api(/[\w.-]+)+", line, re.ASCII):
                raise ValueError(f'A route is named like "GET /api/dice" or "POST /api/dice", not {line!r}.')

    @property
    def rules(self) -> Rules[Any]:
        return self.judge.rules

    def setup_steps(self, options: Mapping[str, Any]) -> list[str]:
        """Raises `Refused` if the options are not this game's."""
        self.judge.check_options(checked := self.rules.read_options(options))
        return self.judge.setup_steps(checked)

    def describe(self) -> dict[str, Any]:
        rules = self.rules
        _, schemas = msgspec.json.schema_components([rules.options])
        return {
            "name": rules.name,
            "title": rules.title,
            "players": [rules.players[0], rules.players[-1]],
            "house": rules.house is not None,
            "options": schemas[rules.options.__name__],
            "variants": [
                {"label": label, "options": options} for label, options in self.judge.variants.items()
            ],
        }
