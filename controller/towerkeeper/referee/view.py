"""Internal: all that players can be shown of the game at one moment."""

from typing import Any, NamedTuple

from msgspec import Struct, to_builtins

from towerkeeper.games.verdicts import Ask, Call, Choice, Count
from towerkeeper.referee.call_log import LoggedCall, Placement
from towerkeeper.referee.menu import Menu
from towerkeeper.referee.recap import Recap
from towerkeeper.referee.series import Series
from towerkeeper.rules import Start, State


class Question(NamedTuple):
    id: int
    ask: Ask
    selected: int = 0
    """The choice that Roll would take."""

    @property
    def text(self) -> str:
        return self.ask.text

    @property
    def choices(self) -> list[str]:
        return [choice.label for choice in self.ask.choices]

    def as_json(self) -> dict[str, Any]:
        fields = {"id": self.id, "text": self.text, "choices": self.choices, "selected": self.selected}
        return fields | {"doubt": self.ask.doubt}


class View(Struct, frozen=True, kw_only=True):
    state: State | None = None
    serial: int = 0
    """Counts the games since the service started, so that a rematch is told from the game before it."""
    title: str = ""
    moves: int = 0
    saved: bool = True
    paused: bool = False
    prompt: str = ""
    mismatch: str | None = None
    question: Question | None = None
    call: LoggedCall | None = None
    placement: Placement | None = None
    """If `call` is one that the sensors measured."""
    recap: Recap | None = None
    by_hand: tuple[Choice, ...] = ()
    undoes: str | None = None
    """What the call said that an undo would take back."""
    undoes_earlier: str | None = None
    """Likewise for the call before the racers' rolls, if it can be taken back by itself."""
    suggestion: Choice | None = None
    """In a mismatch, the call that would bring the game into line with the scale."""
    counts: tuple[Count, ...] | None = None
    """What an `amend` can set beside the turn, in a game that takes the house moves."""
    amend_turns: tuple[tuple[tuple[Count, ...], str], ...] = ()
    """The counts that would complete this turn, each with whose turn would follow."""
    rematch: Start | None = None
    series: Series = Series()
    calibrating: bool = False
    menu: Menu | None = None
    notice: str | None = None
    """What became of a game that has a bug."""

    def has_new_call(self, before: "View") -> bool:
        """A call that only reads differently, because a name has been erased, is not new."""
        return (self.serial, self.call and self.call.number) != (
            before.serial,
            before.call and before.call.number,
        )

    def as_json(self) -> dict[str, Any]:
        news = {"notice": self.notice, "calibrating": self.calibrating}
        notice = {name: value for name, value in news.items() if value}
        if self.state is None or self.call is None:
            return {"game": None, **notice}
        call = self.call
        return self.state.as_json() | {
            **notice,
            "title": self.title,
            "moves": self.moves,
            "saved": self.saved,
            "paused": self.paused,
            "prompt": self.prompt,
            "mismatch": self.mismatch,
            "question": self.question and self.question.as_json(),
            "call": {"number": call.number, "text": call.text, "source": call.source, "kind": call.kind},
            "steadiness": self.placement and self.placement.steadiness,
            "recap": to_builtins(self.recap),
            "by_hand": [_offer(choice) for choice in self.by_hand if isinstance(choice.verdict, Call)],
            "undoes": self.undoes,
            "undoes_earlier": self.undoes_earlier,
            "turn_known": self.state.turn_known,
            "series": {"wins": self.series.wins, "games": self.series.games},
            "amend_turns": [
                {"counts": {count.field: count.value for count in counts}, "turn": turn}
                for counts, turn in self.amend_turns
            ],
            "suggestion": self.suggestion and _offer(self.suggestion),
            "counts": None if self.counts is None else [count._asdict() for count in self.counts],
            "rematch": self.rematch and self.rematch.as_json(),
        }


def _offer(choice: Choice) -> dict[str, Any]:
    assert isinstance(choice.verdict, Call)
    return {"label": choice.label, "moves": [move.as_json() for move in choice.verdict.moves]}
