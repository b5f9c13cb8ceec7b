"""It was someone else's turn: the one correction that puts the last turn down to whoever played it."""

from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from towerkeeper.referee.scoresheet import Scoresheet
from towerkeeper.rules import Amend, Join, Leave, Match, Move, Next, Refused, Roll


def reassigning(sheet: Scoresheet, player: str) -> tuple[Move, ...]:
    """An `amend` to where the game would be, had the last turn been `player`'s. Raises `Refused`."""
    if not (house := sheet.judge.rules.house):
        raise Refused("This game cannot hand a turn to someone else.")
    whose, before, turn = _last_turn(sheet)
    if whose == player:
        raise Refused(f"The last turn is down to {player} already.")
    turn = [replace(move, player=None) if isinstance(move, Roll) else move for move in turn]
    match = before.play(Amend(turn=player))
    for move in turn:
        match = match.play(move)
    now, then = sheet.match.state, match.state
    # An amend starts the turn afresh, and nobody should lose a roll that they have yet to use.
    if then.turn == player and all(isinstance(move, Roll) for move in turn):
        return house.amend(turn=player), *turn
    counts = {
        name: getattr(then, name)
        for name in house.amend.__struct_fields__
        if getattr(then, name, None) != getattr(now, name, None)
    }
    return (house.amend(**counts | {"turn": then.turn}),)


def _last_turn(sheet: Scoresheet) -> tuple[str, Match[Any], list[Move]]:
    """Whose it was, where it began, and the moves since. A late fall belongs to it."""
    played = (move for made in reversed(sheet.calls) for move in reversed(made.moves))
    match, whose = sheet.match, None
    moves: list[Move] = []
    for move in takewhile(lambda move: not isinstance(move, Amend | Join | Leave | Next), played):
        assert match.before
        earlier, later = match.before.state, match.state
        if isinstance(move, Roll) and move.player:  # With their own dice, players need not report every turn.
            return move.player, match.before, [move, *moves]
        if whose not in (None, earlier.turn):
            break
        if (earlier.turn, earlier.phase) != (later.turn, later.phase):
            whose = earlier.turn
        match, moves = match.before, [move, *moves]
    if whose is None:
        raise Refused("No turn has been played since the start, or since the last change of seats or score.")
    return whose, match, moves
