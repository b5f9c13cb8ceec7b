"""Choosing a game with two buttons."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Any

from towerkeeper.games.judge import Judge
from towerkeeper.rules import Start, State

Boxes = Mapping[str, Mapping[str, int]]
"""By game, the options that say how many pieces its box has left."""


@dataclass(frozen=True)
class Menu:
    """Its pages are the game, the number of players, the variant and, if asked for, who begins."""

    judges: tuple[Judge[Any], ...]
    boxes: Boxes = field(default_factory=dict)
    last_game: State | None = None
    """Its players keep their names and their order."""
    picks: tuple[int, ...] = (0,)
    """One for each page so far. The last is still being chosen."""
    steps: tuple[str, ...] = ()
    """On the variant's page, how to set the table up."""

    @property
    def judge(self) -> Judge[Any]:
        return self.judges[self.picks[0]]

    @property
    def page(self) -> str:
        return ("game", "players", "variant", "first")[len(self.picks) - 1]

    @property
    def labels(self) -> list[str]:
        if self.page == "game":
            return [judge.rules.title for judge in self.judges]
        if self.page == "players":
            return [f"{seats} player{'s' * (seats > 1)}" for seats in self.judge.rules.players]
        return list(self.judge.variants if self.page == "variant" else self._players)

    @property
    def number(self) -> int:
        """What the pips show."""
        return self.judge.rules.players[self.picks[-1]] if self.page == "players" else self.picks[-1] + 1

    @property
    def prompt(self) -> str:
        label = self.labels[self.picks[-1]]
        if self.page == "variant":
            return (
                f"{label}? Roll starts the game, once the table is set up. Undo for another way to play. "
                "Hold Roll to choose who begins."
            )
        if self.page == "first":
            return f"{label} begins? Roll starts the game. Undo for someone else."
        who = f" {', '.join(self._players)}." if self.page == "players" and self.last_game else ""
        return f"{label}?{who} Roll for yes, Undo for no."

    def next(self) -> "Menu":
        return self._at(*self.picks[:-1], (self.picks[-1] + 1) % len(self.labels))

    def back(self) -> "Menu | None":
        return self._at(*self.picks[:-1]) if len(self.picks) > 1 else None

    def choose_first(self) -> "Menu":
        return self._at(*self.picks, 0)

    def accept(self) -> "Menu | Start":
        if self.page in ("variant", "first"):
            first = self.labels[self.picks[-1]] if self.page == "first" else None
            return Start(self.judge.rules.name, self._players, first, options=self._options)
        if self.page == "players":
            return self._at(*self.picks, 0)
        seats, company = self.judge.rules.players, len(self.last_game.present) if self.last_game else 0
        return self._at(*self.picks, seats.index(min(seats, key=lambda each: abs(each - company))))

    @property
    def _players(self) -> tuple[str, ...]:
        """Those at the table have a seat first, then those who had left, then newcomers."""
        seats, last = self.judge.rules.players[self.picks[1]], self.last_game
        staying = (*last.present, *last.absent)[:seats] if last else ()
        known = [name for name in last.players if name in staying] if last else []
        unnamed = (f"Player {seat}" for seat in count(len(known) + 1))
        return (*known, *islice((name for name in unnamed if name not in known), seats - len(known)))

    @property
    def _options(self) -> dict[str, Any]:
        variant = list(self.judge.variants.values())[self.picks[2]]
        return {**self.boxes.get(self.judge.rules.name, {}), **variant}

    def _at(self, *picks: int) -> "Menu":
        menu = replace(self, picks=picks, steps=())
        if menu.page != "variant":
            return menu
        return replace(
            menu, steps=tuple(menu.judge.setup_steps(menu.judge.rules.read_options(menu._options)))
        )
