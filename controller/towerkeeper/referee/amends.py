"""It was someone else's turn: the one correction that puts the last turn down to whoever played it."""

from itertools import takewhile
from typing import Any, NamedTuple

from msgspec.structs import replace

from towerkeeper.referee.call_log import CallLog, Handover
from towerkeeper.rules import Amend, Fell, Join, Leave, Match, Move, Next, Refused, Roll


class _Turn(NamedTuple):
    player: str
    before: Match[Any]
    moves: list[Move]
    since: int
    """The number of its first call."""


def reassigning(call_log: CallLog, player: str) -> tuple[tuple[Move, ...], Handover]:
    """An `amend` to where the game would be, had the last turn been `player`'s. Raises `Refused`."""
    if not (house := call_log.judge.rules.house):
        raise Refused("This game cannot hand a turn to someone else.")
    turn = _last_turn(call_log)
    if turn.player == player:
        raise Refused(f"The last turn is down to {player} already.")
    played = [replace(move, player=None) if isinstance(move, Roll) else move for move in turn.moves]
    match = turn.before.play(Amend(turn=player))
    for move in played:
        match = match.play(move)
    now, then = call_log.match.state, match.state
    counts = {
        name: getattr(then, name)
        for name in house.amend.__struct_fields__
        if getattr(then, name, None) != getattr(now, name, None)
    }
    moves: tuple[Move, ...] = (house.amend(**counts | {"turn": then.turn}),)
    # An amend starts the turn afresh, and nobody should lose a roll that they have yet to use.
    if then.turn == player and all(isinstance(move, Roll) for move in played):
        moves = house.amend(turn=player), *played
    if call_log.after(moves).state.phase != then.phase:
        raise Refused("That turn is still under way. Finish it, and then say whose it was.")
    return moves, Handover(player, turn.since)


def _last_turn(call_log: CallLog) -> _Turn:
    """With the moves since. A late fall belongs to the turn before it."""
    played = ((made.number, move) for made in reversed(call_log.calls) for move in reversed(made.moves))
    match, turn = call_log.match, None
    moves: list[Move] = []
    for number, move in takewhile(lambda each: not isinstance(each[1], Amend | Join | Leave | Next), played):
        assert match.before
        earlier, later = match.before.state, match.state
        match, moves = match.before, [move, *moves]
        if isinstance(move, Roll) and move.player:  # With their own dice, players need not report every turn.
            return _Turn(move.player, match, moves, number)
        goes_on = (earlier.turn, earlier.phase) != (later.turn, later.phase)
        if turn and (turn.player != earlier.turn or (isinstance(move, Fell) and not goes_on)):
            break
        if turn or goes_on:
            turn = _Turn(earlier.turn, match, moves, number)
    if turn is None:
        raise Refused("No turn has been played since the start, or since the last change of seats or score.")
    return turn
