"""Playing again, and the score of an evening."""

from typing import Any

from msgspec import Struct, field

from towerkeeper.games import Judge
from towerkeeper.rules import Match, Start, State

# A game that begins this long after the last one began belongs to another evening.
LONGEST_GAP_S = 6 * 3600


class Series(Struct, frozen=True):
    """The run of games of one kind that the same players have just played."""

    wins: dict[str, int] = field(default_factory=dict)
    games: int = 0
    date: float = 0.0
    """When its latest game began, in Unix time."""

    def including(self, state: State) -> "Series":
        """With that game's result, if it has one."""
        wins = {name: self.wins.get(name, 0) + (name in state.winners) for name in state.players}
        return Series(wins, self.games + state.over, self.date)

    def before(self, new: State, last: State | None, date: float) -> "Series":
        """The score as `new` begins. `last` is the game that this series has yet to count."""
        same = last and (last.game, set(last.present)) == (new.game, set(new.players))
        if not last or not same or date - self.date > LONGEST_GAP_S:
            return Series(date=date)
        score = self.including(last)
        # Only this game's players are kept, since erasing a name looks in no other game's notes.
        return Series({name: score.wins[name] for name in new.players}, score.games, date)


def rematch_of(judge: Judge[Any], match: Match[Any]) -> Start:
    """For those who are at the table, with the pieces that there are now. The next seat begins."""
    opening, state = match.opening, match.state
    asked = judge.rules.read_options(opening.options)
    totals = (count for count in judge.counts(state) if count.role == "total")
    changed = {name: total for name, _, total, _ in totals if getattr(asked, name, total) != total}
    first = None if judge.rules.random_first else state.but(turn=opening.first).next_player
    return Start(opening.game, state.present, first, None, opening.options | changed)
