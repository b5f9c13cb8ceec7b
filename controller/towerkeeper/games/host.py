"""What a game adds to the rig's speech: short words for routine calls, and remarks on how play stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

from towerkeeper.rules import Move
from towerkeeper.rules.state import S

# A record lower than this is from a game that was given up, and is not worth a remark.
LOWEST_RECORD = 5


@dataclass(frozen=True, kw_only=True)
class Moment(Generic[S]):
    """One call, and all that a host may know about it."""

    before: S
    state: S
    moves: tuple[Move, ...]
    text: str
    """The call in full, as the page shows it."""
    number: int = 0
    """It differs from call to call, and from game to game."""
    close_call: bool = False
    """The tower came nearer to falling than it has so far in this game."""
    record: int = 0
    """The greatest height that this table has seen in this game, or 0 once it has been broken."""
    recap: tuple[str, ...] = ()
    """Sentences that sum the game up. They follow its result."""

    @property
    def kind(self) -> str:
        """The last move's word, such as "placed"."""
        return self.moves[-1].word()

    def pick(self, *wordings: str) -> str:
        """One of these. The same moment always gets the same one, so that it can be rendered ahead."""
        return wordings[(self.number * 2654435761 >> 16) % len(wordings)]


class Host(Generic[S]):
    """A line is the `call`, then the `remarks`, then the `cue`. Every method must be pure."""

    def call(self, moment: Moment[S]) -> str:
        """What has happened, for players who know the game. It may be empty."""
        return moment.text

    def cue(self, moment: Moment[S]) -> str | None:
        """What comes next, for players who know the game. None stands for the judge's whole prompt."""
        state = moment.state
        return f"{state.turn}." if state.turn_known and state.turn != moment.before.turn else None

    def remarks(self, moment: Moment[S]) -> Iterator[str]:
        """What is worth saying about the call, the most important first. Only the first two are said."""
        height, record = moment.state.height, moment.record
        if record >= LOWEST_RECORD and height > moment.before.height:
            if height > record:
                yield f"A new record: {height} {moment.state.height_unit}!"
            elif height == record:
                yield moment.pick("That equals the record!", "One more for the record!")
        if moment.close_call and moment.kind == "placed":
            yield moment.pick("That was close!", "What a wobble!", "Only just!")

    def farewell(self, moment: Moment[S]) -> str:
        """A kind word for those who have lost. It follows the result."""
        if not moment.state.winners:
            return moment.pick("That was a brave tower.", "Better luck next time.", "Good try.")
        return moment.pick("Well played, all.", "Good game.", "Nicely done.")

    def patience_s(self, state: S) -> float:
        """How long players may take over their next move before they hear the whole prompt."""
        return 20.0
