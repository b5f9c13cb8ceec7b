"""The moves that no rulebook has: passing a seat by, leaving, joining, and putting the score right."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic

from towerkeeper.rules.moves import Amend, Join, Leave, Move, Next
from towerkeeper.rules.state import Refused, S, check_players


class House(ABC, Generic[S]):
    """Given to `Rules`, it allows the house moves in every phase. It keeps the seats, and a game the rest."""

    amend: ClassVar[type[Amend]] = Amend
    """A game's subclass adds the counts that `recount` sets, each None by default."""

    @abstractmethod
    def afresh(self, state: S) -> S:
        """`state.turn` has just been given the turn, in whatever phase: the state in which they begin."""

    def recount(self, state: S, move: Any) -> S:
        """Sets the counts, with `move.turn` still to follow. Refuses what play could not go on from."""
        return state

    def welcome(self, state: S, player: str) -> S:
        """A newcomer has just been seated last."""
        return state

    def farewell(self, state: S, player: str) -> S:
        """A player is now `absent`, and it is not their turn."""
        return state

    @property
    def moves(self) -> tuple[type[Move], ...]:
        return Next, Leave, Join, self.amend

    def apply(self, state: S, move: Move, seats: range) -> S:
        match move:
            case Leave():
                return self._leave(state, move.player, seats[0])
            case Join():
                return self._join(state, move.player, seats[-1])
            case Amend():
                return self._amend(state, move)
        return self.afresh(state.but(turn=state.next_player))

    def _leave(self, state: S, player: str, fewest: int) -> S:
        _check_present(state, player)
        if len(state.present) <= fewest:
            raise Refused(f"{player} cannot leave: the game needs {fewest} at the table.")
        state = state.but(absent=tuple(name for name in state.players if name in (player, *state.absent)))
        if state.turn == player:
            state = self.afresh(state.but(turn=state.next_player))
        return self.farewell(state, player)

    def _join(self, state: S, player: str, most: int) -> S:
        if player in state.absent:
            return state.but(absent=tuple(name for name in state.absent if name != player))
        if player in state.players:
            raise Refused(f"{player} is at the table already.")
        if len(state.players) >= most:
            raise Refused(f"All {most} seats are taken, or kept for those who left.")
        check_players((*state.players, player))
        return self.welcome(state.but(players=(*state.players, player)), player)

    def _amend(self, state: S, move: Amend) -> S:
        counts = {name: value for name, value in move.as_json().items() if name not in ("move", "turn")}
        known = self.amend.__struct_fields__
        if not (counts or move.turn) or counts.keys() - known:
            raise Refused(f"`amend` sets one or more of {', '.join(known)}.")
        if counts:
            state = self.recount(state, move)
        if move.turn is None:
            return state
        _check_present(state, move.turn)
        return self.afresh(state.but(turn=move.turn))


def _check_present(state: S, player: str) -> None:
    if player not in state.present:
        raise Refused(f"{player!r} is not at the table. The players are {', '.join(state.present)}.")
