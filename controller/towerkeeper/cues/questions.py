"""How a question looks and sounds. What its answers would call says what it is about, in any game."""

from enum import Enum
from typing import NamedTuple

from towerkeeper.cues import signals
from towerkeeper.cues.signals import Beeps
from towerkeeper.games.verdicts import Ask, Call, Verdict
from towerkeeper.referee.view import Question
from towerkeeper.rules import Fell, Join, Leave, Move, Next, Placed, Removed
from towerkeeper_hw.outputs import RINGS, Outputs

LONGEST_NUMBER = 99


class Topic(Enum):
    """The die's colour, and the display's letter."""

    FALL = ("red", "F")
    MOVE = ("cyan", "A")
    SEAT = ("purple", "P")
    NOTHING = ("white", "n")

    def __init__(self, colour: str, letter: str) -> None:
        self.colour, self.letter = colour, letter


class Sign(NamedTuple):
    topic: Topic
    number: int
    display: str

    def outputs(self, seconds: float) -> Outputs:
        """A fall is told by more than colour: the die burns steadily, and a light drops down the rings."""
        shown = Outputs(pips=self.number, colour=self.topic.colour, display=self.display)
        if self.topic is Topic.FALL:
            return shown._replace(rings=(RINGS[-1 - int(seconds * 5) % len(RINGS)],))
        return shown if signals.blink(seconds, 2) else shown._replace(colour=None)

    def beeps(self, counting: bool) -> Beeps:
        asking = signals.ASKING_OF_A_FALL if self.topic is Topic.FALL else signals.ASKING
        return (*asking, signals.PAUSE_S, *signals.count_out(self.number)) if counting else asking


def sign_of(question: Question) -> Sign:
    """For the answer that Roll would give."""
    answers = [_moves(choice.verdict) for choice in question.ask.choices]
    topic = _topic(answers[question.selected])
    if len(answers) > 2 and not question.ask.paired:
        if topic is Topic.NOTHING:
            return Sign(topic, 0, "nonE")
        place = [*map(_topic, answers[: question.selected + 1])].count(topic)
        return Sign(topic, place, f"{topic.letter} {place:2}")
    number, other = _count(answers[0]), _count(answers[:2][-1])
    if topic is Topic.FALL:
        return Sign(topic, number, f"F?{number:2}")
    if question.choices[0] != "Yes" and 0 < number < 10 and 0 < other < 10:
        return Sign(Topic.MOVE, number, f"{number}or{other}")
    return Sign(Topic.MOVE, number, f"C?{number:2}" if number else "Y  n")


def _moves(verdict: Verdict) -> tuple[Move, ...]:
    if isinstance(verdict, Ask):
        return _moves(verdict.choices[0].verdict)
    return verdict.moves if isinstance(verdict, Call) else ()


def _topic(moves: tuple[Move, ...]) -> Topic:
    if any(isinstance(move, Fell) for move in moves):
        return Topic.FALL
    if any(isinstance(move, Next | Leave | Join) for move in moves):
        return Topic.SEAT
    return Topic.MOVE if moves else Topic.NOTHING


def _count(moves: tuple[Move, ...]) -> int:
    counts = [move.count for move in moves if isinstance(move, Placed | Removed | Fell)]
    return min(counts[-1], LONGEST_NUMBER) if counts else 0
