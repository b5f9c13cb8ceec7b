"""Works out the `amend` that players mean. It is journalled in full, so the rules need not guess."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec.structs import replace

from towerkeeper.games import Change, Choice, Judge, offer
from towerkeeper.games.verdicts import is_move
from towerkeeper.referee.call_log import CallLog, Handover
from towerkeeper.rules import Amend, Fell, Join, Leave, Match, Move, Next, Refused, Roll, State

_UNDER_WAY = "That turn is still under way. Finish it first, or give them the turn to start it again."


def completed(log: CallLog, amend: Amend, change: Change) -> Amend:
    """Counts that are just what the player was about to reach complete that turn."""
    judge, match = log.judge, log.match
    amend = judge.fill_in(match.state, amend, change)
    with suppress(Refused):
        counted = match.play(replace(amend, turn=None)).state
        for target in upcoming(judge, match):
            if judge.counts(target) == judge.counts(counted) and amend.turn in (None, target.turn):
                implied = _differences(type(amend), counted, target) | {"turn": target.turn}
                whole = replace(amend, **{k: v for k, v in implied.items() if getattr(amend, k) is None})
                return whole if match.play(whole).state.phase == target.phase else amend
    return amend


def upcoming(judge: Judge[Any], match: Match[Any], steps: int = 2) -> Iterator[State]:
    """Where the next piece leads. It may follow one move that needs no report, such as a pass."""
    for _, verdict in () if match.state.over else judge.progress(match.state):
        if not is_move(verdict) or any(
            isinstance(m, Roll) and (m.player or not m.face) for m in verdict.moves
        ):
            continue
        after = match.play(*verdict.moves)
        if judge.counts(after.state) != judge.counts(match.state):
            yield after.state
        elif steps > 1 and after.state.phase != match.state.phase:
            yield from upcoming(judge, after, steps - 1)


def suggested(log: CallLog) -> Choice | None:
    """The call that would bring the game into line with the scale."""
    judge, match, change = log.judge, log.match, log.change()
    with suppress(Refused):
        if is_move(verdict := judge.weigh(match.state, change)):
            return offer(judge.narrate(match, verdict.moves).removesuffix("."), *verdict.moves)
        if (choice := judge.suggest(match.state, change)) and is_move(choice.verdict):
            return choice if match.play(*choice.verdict.moves).state != match.state else None
    return None


class _Turn(NamedTuple):
    player: str
    before: Match[Any]
    moves: list[Move]
    since: int
    """The number of its first call."""


def reassigning(log: CallLog, player: str) -> tuple[tuple[Move, ...], Handover]:
    """The moves to where the game would be, had the last turn been `player`'s. Raises `Refused`."""
    if not (house := log.judge.rules.house):
        raise Refused("This game cannot hand a turn to someone else.")
    now, turn = log.match.state, _last_turn(log)
    if turn is None:
        raise Refused("No turn has been played since the start, or since the last change of seats or score.")
    unused_rolls = _anonymous(turn) if all(isinstance(move, Roll) for move in turn.moves) else []
    # Someone who has only rolled has not played yet, so the turn before is meant, if it matters whose it was.
    if unused_rolls and now.turn == turn.player and (earlier := _last_turn(log, len(turn.moves))):
        then = _replayed(earlier, player)
        if log.judge.counts(then) != log.judge.counts(now):
            amend = house.amend(**_differences(house.amend, now, then) | {"turn": then.turn})
            rolls = unused_rolls if (then.phase, Roll) in log.judge.rules.table else []
            return (amend, *rolls), Handover(player, earlier.player, earlier.since)
    if turn.player == player and now.turn_known:
        raise Refused(f"The last turn is down to {player} already.")
    then = _replayed(turn, player)
    moves: tuple[Move, ...] = (house.amend(**_differences(house.amend, now, then) | {"turn": then.turn}),)
    # An amend starts the turn afresh, and nobody should lose a roll that they have yet to use.
    if then.turn == player and unused_rolls:
        moves = house.amend(turn=player), *unused_rolls
    if log.match.play(*moves).state.phase != then.phase:
        raise Refused(_UNDER_WAY)
    return moves, Handover(player, turn.player if turn.before.state.turn_known else None, turn.since)


def _differences(kind: type[Amend], old: State, new: State) -> dict[str, Any]:
    fields = (name for name in kind.__struct_fields__ if getattr(new, name, None) != getattr(old, name, None))
    return {name: getattr(new, name) for name in fields}


def _anonymous(turn: _Turn) -> list[Move]:
    return [replace(move, player=None) if isinstance(move, Roll) else move for move in turn.moves]


def _replayed(turn: _Turn, player: str) -> State:
    given = turn.before.play(Amend(turn=player))
    try:
        state: State = given.play(*_anonymous(turn)).state
    except Refused:
        raise Refused(_UNDER_WAY) from None
    return state


def _last_turn(log: CallLog, skip: int = 0) -> _Turn | None:
    """With the moves since, but for the last `skip`. A late fall belongs to the turn before it."""
    played = ((logged.number, move) for logged in reversed(log.calls) for move in reversed(logged.moves))
    match, turn = log.match, None
    moves: list[Move] = []
    since_house_move = takewhile(lambda each: not isinstance(each[1], Amend | Join | Leave | Next), played)
    for index, (number, move) in enumerate(since_house_move):
        assert match.before
        earlier, later, match = match.before.state, match.state, match.before
        if index < skip:
            continue
        moves = [move, *moves]
        if isinstance(move, Roll) and move.player:  # With their own dice, players need not report every turn.
            return _Turn(move.player, match, moves, number)
        goes_on = (earlier.turn, earlier.phase) != (later.turn, later.phase)
        if turn and (turn.player != earlier.turn or (isinstance(move, Fell) and not goes_on)):
            break
        if turn or goes_on:
            turn = _Turn(earlier.turn, match, moves, number)
    return turn
