"""Bots play a whole game, and each call is compared with what happened on the virtual table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from towerkeeper.detect import Event
from towerkeeper.errors import UserError
from towerkeeper.games import Ask, advance, find_game
from towerkeeper.referee.call_log import OWN_SOURCES, LoggedCall
from towerkeeper.referee.commands import Matches, Play, TakeBack
from towerkeeper.referee.view import View
from towerkeeper.rules import Fell, Start
from towerkeeper.sim.bots import Turn
from towerkeeper.sim.mock.harness import Harness

NAMES = ("Red", "Blue", "Green", "Yellow", "Purple", "Orange", "Pink", "Teal", "Gold", "Grey", "Lime", "Navy")
LONGEST_GAME_S = 7200.0


class Miss(NamedTuple):
    from_s: float
    to_s: float
    """The turn's span, since the game began."""
    text: str
    false_call: bool = False
    """The sensors made a move that was not true, rather than failed to make one."""

    def __str__(self) -> str:
        return f"{self.to_s:.1f} s: {self.text}"


@dataclass
class GameResult:
    calls: int = 0
    """Everything that the bots did, bumps and touches too: saying nothing is a call as well."""
    sensed: int = 0
    """The calls in which the sensors made a move. The others are presses, answers and silences."""
    questions: int = 0
    doubted: list[str] = field(default_factory=list)
    """The questions that were asked because the sensors were unsure, each with the truth."""
    tips: int = 0
    falls: int = 0
    false_falls: int = 0
    seconds: float = 0.0
    misses: list[Miss] = field(default_factory=list)

    @property
    def wrong_calls(self) -> int:
        return len(self.misses)

    @property
    def doubts(self) -> int:
        return len(self.doubted)

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "seconds": round(self.seconds, 1),
            "misses": [str(miss) for miss in self.misses],
            "wrong_calls": self.wrong_calls,
            "doubts": self.doubts,
        }


def opening(game: str, players: int | None, seed: int, options: Mapping[str, Any]) -> Start:
    """Without `players`, as near to three as the game allows. Raises `Refused` if it cannot start so."""
    if not find_game(game).bots:
        raise UserError(f"The game {game} has no bots.")
    if players is None:
        players = min(find_game(game).rules.players, key=lambda count: abs(count - 3))
    names = tuple(NAMES[seat] if seat < len(NAMES) else f"Player {seat + 1}" for seat in range(players))
    advance(None, start := Start(game, names, seed=seed, options=dict(options)))
    return start


def autoplay(harness: Harness, start: Start) -> GameResult:
    harness.order(Play(start))
    return _Scorer(harness).play()


class _Scorer:
    def __init__(self, harness: Harness) -> None:
        self._harness, self._result = harness, GameResult()
        self._heard: dict[int, LoggedCall] = {}
        self._asked: dict[int, Ask] = {}
        self._scored = 0
        self._agreed, self._agreed_s = harness.view.state, 0.0

    def play(self) -> GameResult:
        harness, simulation, result = self._harness, self._harness.simulation, self._result
        simulation.bots()
        stop_listening, began = harness.core.subscribe(self._hear, View, Event), harness.clock.now()
        while simulation.bots_playing and result.seconds < LONGEST_GAME_S:
            harness.step()
            result.seconds = harness.clock.now() - began
            if simulation.turns:
                self._score(simulation.turns.pop())
        stop_listening()
        self._count_questions("no move")
        # After the last turn the tower may still be called settled, and that is all.
        if any(call.kind != "settled" for call in self._heard.values()):
            self._miss("no move", behind=False)
        if not (harness.state and harness.state.over):
            text = f"the game did not end. {harness.view.prompt}"
            result.misses.append(Miss(self._agreed_s, result.seconds, text))
        return result

    def _hear(self, news: View | Event) -> None:
        if isinstance(news, Event):
            self._result.tips += news.event == "tipped"
            return
        if news.call and news.call.number > self._scored:
            self._heard[news.call.number] = news.call
        if news.question:
            self._asked[news.question.id] = news.question.ask

    def _score(self, turn: Turn) -> None:
        result, heard = self._result, list(self._heard.values())
        fell = any(isinstance(move, Fell) for move in turn.moves)
        result.calls += 1
        result.sensed += any(call.source in OWN_SOURCES for call in heard)
        self._count_questions(turn.truth)
        result.falls += fell
        result.false_falls += not fell and any(
            (call.kind, call.source) == ("fell", "sensor") for call in heard
        )
        # Bots take each turn from the referee's state, so a call between two turns would pass as true.
        if not turn.right or turn.before != self._agreed:
            self._miss(turn.truth, behind=turn.behind and turn.before == self._agreed)
            self._put_right(turn)
        self._scored = max(self._heard, default=self._scored)
        self._heard.clear()
        self._agreed, self._agreed_s = self._harness.view.state, result.seconds

    def _count_questions(self, truth: str) -> None:
        """Each counts once it has been shown, even if it was withdrawn before anybody answered."""
        result = self._result
        new = list(self._asked.values())[result.questions :]
        result.questions += len(new)
        asked = f"{result.seconds:.1f} s: it was {truth}, and the referee asked:"
        result.doubted += [f"{asked} {ask.text}" for ask in new if ask.doubt]

    def _miss(self, truth: str, behind: bool) -> None:
        result, heard = self._result, self._heard.values()
        said = " ".join([*(call.text for call in heard), self._harness.view.prompt])
        text = f"it was {truth}, and the referee said: {said}"
        false_call = not behind and any(call.source in OWN_SOURCES for call in heard)
        result.misses.append(Miss(self._agreed_s, result.seconds, text, false_call))

    def _put_right(self, turn: Turn) -> None:
        """Corrects the game as players would on a phone, so that one miss counts once."""
        self._harness.simulation.bots(())
        while self._harness.view.state != turn.before:
            self._harness.order(TakeBack())
        for move in turn.moves:
            self._harness.order(Play(move))
        self._harness.order(Matches())
        self._harness.simulation.bots()
