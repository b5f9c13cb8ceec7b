"""The score of an evening."""

from msgspec import Struct, field

from towerkeeper.rules import State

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
