"""Where players meet the referee: what each press and each order does, and what there is to show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from towerkeeper.referee.buttons import CONSOLE
from towerkeeper.referee.judge import Judge
from towerkeeper.referee.menu import Menu
from towerkeeper.referee.orders import Answer, Matches, Order, Pause, Play, Resume, TakeBack
from towerkeeper.referee.referee import Referee
from towerkeeper.referee.verdicts import Ask, Choice, offer
from towerkeeper.referee.view import Question, View
from towerkeeper.rules import Move, Refused, Start

# The press that ends a game often comes twice, and the second must not wipe the result.
REMATCH_GUARD_S = 1.5

_PAUSED = "Paused. Move or tidy what you like, then press Roll."
_AS_IT_IS = "Or press Roll to go on with the table as it is."
_AGAIN = "Clear the table, then press Roll to play again."


class Desk:
    def __init__(self, judges: Mapping[str, Judge[Any]], notice: str | None = None) -> None:
        self.judges = judges
        self.notice = notice
        """What became of a game that has a bug. It stands until the next start."""
        self.referee: Referee | None = None
        self.menu: Menu | None = Menu(tuple(judges.values()))
        self.weighing = False
        """The scale works, and is calibrated."""
        self.serial = 0
        self._question: Question | None = None
        self._questions = 0
        self._now = 0.0

    def restore(self, calls: Iterable[tuple[Sequence[Move], str]], now: float) -> Referee:
        """Plays a journalled game again, from its start."""
        (opening, source), *later = calls
        if not isinstance(opening[0], Start):
            raise Refused("The saved game has no start.")
        referee = Referee(self.judges, opening[0], source, now)
        for moves, source in later:
            referee.sheet.make(moves, source)
        referee.calls.clear()
        self._seat(referee)
        return referee

    def obey(self, order: Order, now: float) -> None:
        """Raises `Refused`, and then nothing has changed."""
        self._now = now
        moves = self.referee.sheet.moves if self.referee else 0
        match order:
            case Play(after=int(after)) | TakeBack(after=int(after)) if after != moves:
                raise Refused(f"The game has gone on: it is at move {moves}, not {after}.")
            case Play(move=Start() as start):
                self._start(start, "api")
            case Play():
                self._game.play([order.move], "api", now)
            case TakeBack():
                self._game.play(self._game.sheet.undoing(), "api", now)
            case Answer():
                if not self.question or self.question.id != order.question:
                    raise Refused("That question is no longer open.")
                self._answer(order.choice, "api")
            case Pause():
                self.pause()
            case Resume():
                self.resume()
            case Matches():
                self.accept_table()
        self.menu = None

    def press(self, gesture: str, down_at: float, now: float) -> None:
        """Raises `Refused` if the gesture means nothing now."""
        self._now = now
        overtaken = self.situation in ("question", "mismatch", "over") and self._game.judged_at > down_at
        forestalled = self.situation == "playing" and self._game.forestalled_at > down_at
        if (overtaken or forestalled) and gesture in CONSOLE:
            raise Refused("That press was meant for the game as it stood before.")
        if action := PRESSES[self.situation].get(gesture):
            action(self)
        elif gesture.startswith("racer-") and self.situation == "playing":
            self._seat_press(int(gesture.removeprefix("racer-")))
        else:
            raise Refused("That press means nothing now.")

    def give_up(self, game: str, why: str) -> None:
        """That game has a bug. If it is the one on the table, the menu takes its place."""
        self.notice = why
        if game == self.game:
            self.notice = f"{why} It cannot go on, so choose a game."
            self.referee = None
            self.serial += 1
            self.open_menu()

    @property
    def game(self) -> str:
        """The name of the game on the table, or "" if there is none."""
        return self.referee.judge.rules.name if self.referee else ""

    @property
    def situation(self) -> str:
        if self.menu or not self.referee:
            return "menu"
        if self.referee.state.over:
            return "over"
        if self.referee.paused:
            return "paused"
        if self.referee.question:
            return "question"
        return "mismatch" if self.referee.mismatch else "playing"

    @property
    def question(self) -> Question | None:
        ask = self.referee and self.referee.question
        if not ask:
            return None
        if not self._question or self._question.ask is not ask:
            self._questions += 1
            self._question = Question(self._questions, ask)
        return self._question

    def view(self) -> View:
        if not (referee := self.referee):
            return View(serial=self.serial, menu=self.menu, prompt=self._prompt(), notice=self.notice)
        state, judge = referee.state, referee.judge
        return View(
            state=state,
            serial=self.serial,
            title=judge.rules.title,
            moves=referee.sheet.moves,
            paused=referee.paused,
            prompt=self._prompt(),
            mismatch=referee.mismatch,
            question=self.question,
            call=referee.sheet.last,
            by_hand=() if state.over else (*judge.progress(state), *judge.setbacks(state)),
            menu=self.menu,
            notice=self.notice,
        )

    def _prompt(self) -> str:
        if self.menu:
            return self.menu.prompt
        referee = self._game
        if referee.state.over:
            return f"{referee.judge.result(referee.state)} {_AGAIN}"
        if referee.paused:
            return _PAUSED
        if referee.question:
            return referee.question.text
        if referee.mismatch:
            return f"{referee.mismatch} {_AS_IT_IS}"
        sentences = [referee.judge.prompt(referee.state)]
        if unwatched := self._unwatched():
            sentences.append(f'Then press Roll for "{unwatched.label}".')
        if not self.weighing and len(referee.judge.progress(referee.state)) > 1:
            sentences.append("Hold Roll to call another move.")
        return " ".join(sentences)

    def _unwatched(self) -> Choice | None:
        """The next move, if no sensor is going to call it and Roll is free to."""
        referee = self._game
        overruled = referee.awaits_settling and referee.sheet.last.kind == "undo"
        if (self.weighing and not overruled) or referee.judge.press(referee.state, self.weighing):
            return None
        return next(iter(referee.judge.progress(referee.state)), None)

    @property
    def _game(self) -> Referee:
        if self.referee is None:
            raise Refused("No game has started. Begin with a `start` move.")
        return self.referee

    def _start(self, start: Start, source: str) -> None:
        self._seat(Referee(self.judges, start, source, self._now))
        self.notice = None

    def _seat(self, referee: Referee) -> None:
        self.referee, self.menu = referee, None
        self.serial += 1

    def _answer(self, choice: int, source: str) -> None:
        self._game.answer(choice, source, self._now)
        if not self.weighing and not self._game.question:
            self.accept_table()  # No scale will ever see a leftover tidied away.

    def _seat_press(self, seat: int) -> None:
        referee = self._game
        players = referee.state.players
        verdict = referee.judge.seat_press(referee.state, players[seat - 1]) if seat <= len(players) else None
        referee.pressed(verdict, self._now)

    def _by_hand(self, choices: Sequence[Choice]) -> None:
        if len(choices) > 1:
            self._game.pressed(Ask("What happened?", (*choices, offer("Nothing"))), self._now)
        else:
            self._game.pressed(choices[0].verdict if choices else None, self._now)

    # What follows is what PRESSES names. Each docstring is its cell in the manual's table.

    def open_menu(self) -> None:
        """Open the menu"""
        self.menu = Menu(tuple(self.judges.values()))

    def take_choice(self) -> None:
        """Take this choice"""
        assert self.menu
        chosen = self.menu.accept()
        if isinstance(chosen, Start):
            self._start(chosen, "button")
        else:
            self.menu = chosen

    def next_choice(self) -> None:
        """Next choice"""
        assert self.menu
        self.menu = self.menu.next()

    def go_back(self) -> None:
        """Go back"""
        assert self.menu
        self.menu = self.menu.back() or (None if self.referee else self.menu)

    def take_turn(self) -> None:
        """Roll, pass or go on"""
        referee, unwatched = self._game, self._unwatched()
        verdict = unwatched.verdict if unwatched else referee.judge.press(referee.state, self.weighing)
        referee.pressed(verdict, self._now)

    def undo(self) -> None:
        """Undo the last call"""
        self._game.play(self._game.sheet.undoing(), "button", self._now)

    def call_move(self) -> None:
        """Call a move by hand"""
        self._by_hand(self._game.judge.progress(self._game.state))

    def call_fall(self) -> None:
        """Call a fall by hand"""
        self._by_hand(self._game.judge.setbacks(self._game.state))

    def accept_table(self) -> None:
        """The table is right"""
        self._game.overrule(self._now)

    def first_answer(self) -> None:
        """Yes, or this answer"""
        assert self.question
        self._answer(self.question.selected, "button")

    def other_answer(self) -> None:
        """No, or next answer"""
        question = self.question
        assert question
        if len(question.choices) == 2:
            self._answer(1, "button")
        else:
            self._question = question._replace(selected=(question.selected + 1) % len(question.choices))

    def pause(self) -> None:
        """Pause"""
        self._game.paused = not self._game.state.over

    def resume(self) -> None:
        """Resume"""
        if self._game.paused:
            self._game.paused = False
            self.accept_table()

    def play_again(self) -> None:
        """Play again"""
        referee = self._game
        if referee.sheet.last.source == "button" and self._now - referee.called_at < REMATCH_GUARD_S:
            raise Refused("The game has only just ended.")
        self._start(replace(referee.sheet.match.opening, seed=None, first=None), "button")


_IN_PLAY = {"undo": Desk.undo, "hold roll": Desk.call_move, "hold undo": Desk.pause}

# Holding both buttons shuts the rig down in every situation.
PRESSES: dict[str, dict[str, Callable[[Desk], None]]] = {
    "menu": {"roll": Desk.take_choice, "undo": Desk.next_choice, "hold undo": Desk.go_back},
    "playing": {"roll": Desk.take_turn, **_IN_PLAY, "both": Desk.call_fall},
    "mismatch": {"roll": Desk.accept_table, **_IN_PLAY, "both": Desk.call_fall},
    "question": {"roll": Desk.first_answer, "undo": Desk.other_answer, "hold undo": Desk.pause},
    "paused": {
        "roll": Desk.resume,
        "undo": Desk.undo,
        "hold roll": Desk.open_menu,
        "hold undo": Desk.resume,
    },
    "over": {"roll": Desk.play_again, "undo": Desk.undo, "hold roll": Desk.open_menu},
}
