"""Internal: how long a queued press or command waits for the scale."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from towerkeeper.referee.commands import Command, Matches, Play, Resume
from towerkeeper.referee.referee import Referee
from towerkeeper.rules import Start

# A press waits for what happened on the table before it: a fall must go to whoever had rolled, and dice
# must be counted before the bag is passed. A mere hand on the tower must not hold up the die for long.
WAIT_FOR_FALL_S = 2.0
WAIT_FOR_WEIGHT_S = 1.0
# Where the order of the two decides the game, a hand that lingers on the piece is waited for too.
WAIT_FOR_DECIDER_S = 4.0


class QueuedCommand(NamedTuple):
    run: Callable[[], None]
    waits_from: float = -inf
    """When it came, if it should wait for the table."""


def waits_for_scale(command: Command, referee: Referee | None) -> bool:
    """A move that itself says what happened on the table need not wait for the scale to."""
    if not referee or not isinstance(command, Play):
        return isinstance(command, Matches | Resume)
    return not isinstance(command.move, (Start, *referee.judge.table_moves))


def longest_wait_s(referee: Referee | None, untold_grams: float) -> float:
    if not referee or referee.state.over:
        return 0.0
    if referee.queue.falling:
        return WAIT_FOR_FALL_S
    if referee.judge.negligible(untold_grams):
        return 0.0
    on_roll = referee.judge.press(referee.state, referee.weighing)
    decides = referee.judge.hangs_on_the_plate(referee.state) or referee.ends_game(on_roll)
    return WAIT_FOR_DECIDER_S if decides else WAIT_FOR_WEIGHT_S
