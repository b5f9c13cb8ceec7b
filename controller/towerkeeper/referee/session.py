"""Where players meet the referee: what each order does, and what there is to show."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace as changed
from math import inf
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect import Event, Reading
from towerkeeper.referee.backlog import Backlog
from towerkeeper.referee.commands import (
    Answer,
    Calibrate,
    Command,
    Matches,
    Pause,
    Play,
    Reassign,
    Resume,
    TakeBack,
)
from towerkeeper.referee.judge import Judge
from towerkeeper.referee.menu import Boxes, Menu
from towerkeeper.referee.referee import OpenCase, Referee
from towerkeeper.referee.scoresheet import Scoresheet
from towerkeeper.referee.snapshot import Calls, Opened, Snapshot
from towerkeeper.referee.verdicts import Ask, Call, Choice, Verdict, is_move, offer
from towerkeeper.referee.view import Question, View
from towerkeeper.rules import Move, Refused, Roll, Start, Tare

_PAUSED = "Paused. Move or tidy what you like, then press Roll. Hold Roll for another game."
_CALIBRATING = "The rig is being calibrated or drilled. Finish that on the page, or hold Undo to give it up."
_OR_ELSE = "Or hold Roll to fix the score, or to keep the table as it is."
_AGAIN = "Clear the table, then press Roll to play again. Hold Roll for another game."


class Session:
    def __init__(
        self,
        judges: Mapping[str, Judge[Any]],
        notice: str | None = None,
        last_id: int = 0,
        hidden: Collection[str] = (),
        boxes: Boxes | None = None,
    ) -> None:
        """Questions' ids follow `last_id`, which should be far from any that an earlier run gave out."""
        self.judges = judges
        self.notice = notice
        """What became of a game that has a bug. It stands until the next start."""
        self.referee: Referee | None = None
        offered = [judge for name, judge in judges.items() if name not in hidden] or judges.values()
        self._first_menu = Menu(tuple(offered), boxes or {})
        self.menu: Menu | None = self._first_menu
        self.calibrating = False
        self.serial = 0
        self.now = 0.0
        self.overtaken_at = -inf
        """When the table last changed what any press means, or did what Roll was being asked to do."""
        self.sensed_at = -inf
        """When the rig last made a call by itself."""
        self._weighing = False
        self._opened = Opened()
        self._list: Ask | None = None
        """Calls by hand, of which players are choosing one."""
        self._question: Question | None = None
        self._last_id = last_id

    @property
    def weighing(self) -> bool:
        """The scale works, and is calibrated."""
        return self._weighing

    @weighing.setter
    def weighing(self, weighing: bool) -> None:
        self._weighing = weighing
        if self.referee:
            self.referee.weighing = weighing

    @property
    def game(self) -> str:
        """The name of the game on the table, or "" if there is none."""
        return self.referee.judge.rules.name if self.referee else ""

    @property
    def in_play(self) -> Referee:
        if self.referee is None:
            raise Refused("No game has started. Begin with a `start` move.")
        return self.referee

    @property
    def situation(self) -> str:
        if self.calibrating:
            return "calibrating"
        if self.menu or not self.referee:
            return "menu"
        if self.referee.state.over:
            return "over"
        if self.referee.case.paused:
            return "paused"
        if self.question:
            return "list" if self._list else "question"
        return "mismatch" if self.referee.mismatch else "playing"

    @property
    def question(self) -> Question | None:
        if not (ask := self.referee and (self._list or self.referee.question)):
            return None
        if not self._question or self._question.ask is not ask:
            self._last_id += 1
            self._question = Question(self._last_id, ask)
        return self._question

    def books(self) -> Snapshot:
        referee, question = self.in_play, self.question
        case = replace(referee.case, backlog=Backlog(referee.case.backlog.events))
        asked = question.id if question and not self._list else 0
        return Snapshot(referee.sheet.moves, referee.ledger, case, asked, self._opened)

    def restore(self, calls: Calls, books: Snapshot, notes: dict[str, float], now: float) -> Referee:
        referee = self._seat(books.reopen(self.judges, calls, notes, now), books.opened)
        if referee.question and books.question:
            self._question = Question(books.question, referee.question)
        return referee

    def give_up(self, game: str, why: str) -> None:
        """That game has a bug. If it is the one on the table, the menu takes its place."""
        self.notice = why
        if game == self.game:
            self.notice = f"{why} It cannot go on, so choose a game."
            self.referee, self.menu = None, self._first_menu
            self.serial += 1

    def see(self, event: Event, now: float) -> None:
        with self._table_speaks(now) as referee:
            referee.see(event, now)

    def wait(self, reading: Reading, settle_s: float, now: float) -> bool:
        """True if anything fell due."""
        with self._table_speaks(now) as referee:
            before = _affairs(referee)
            referee.go_on(now)  # A restart closes the list, and events may have been waiting behind it.
            referee.wait(reading, settle_s, now)
        return before != _affairs(referee)

    def obey(self, order: Command, now: float) -> None:
        """Raises `Refused`, and then nothing has changed."""
        self.now = now
        if isinstance(order, Calibrate):
            self.calibrate(order.under_way)
            return
        self._check_fresh(order)
        match order:
            case Play(move=Start() as start):
                self.start(start, "api", order.after)
            case Play():
                self.play((order.move, *order.then), "api")
            case TakeBack():
                if self.in_play.question:
                    raise Refused("Answer the question first. The call before it is not in doubt.")
                self.play(self.in_play.sheet.undoing(), "api")
            case Reassign():
                self.in_play.reassign(order.player, "api", now)
                self._show_list(None)
            case Answer():
                self.answer(order.choice, "api")
            case Pause() | Resume():
                self.pause(isinstance(order, Pause))
            case Matches():
                self.take(Call((Tare(),) if self.in_play.has_something_to_keep else ()), "api")
        self.menu = None

    def open_menu(self) -> None:
        self.menu = changed(self._first_menu, last_game=self.in_play.state)

    def start(self, start: Start, source: str, after: int | None = None) -> None:
        sheet = Scoresheet(self.judges, self._boxed(start), source)
        sheet.judge.notes = {}
        self._seat(Referee(sheet, OpenCase(), self.now), Opened(start.first, after))
        self.notice = None

    def play(self, moves: Sequence[Move], source: str) -> None:
        referee = self.in_play
        if (
            referee.question
            and referee.judge.hangs_on_the_plate(referee.state)
            and isinstance(moves[0], Roll)
        ):
            raise Refused("Answer the question first. It may decide the game.")
        referee.play(moves, source, self.now)
        self._show_list(None)

    def take(self, verdict: Verdict, source: str) -> None:
        """Carries out what players have chosen: a call, or a list of them."""
        if is_move(verdict):
            self.play(verdict.moves, source)
        else:
            self._show_list(verdict if isinstance(verdict, Ask) else None)

    def answer(self, choice: int, source: str) -> None:
        if not self._list:
            self.in_play.answer(choice, source, self.now)
        elif choice in range(len(self._list.choices)):
            self.take(self._list.choices[choice].verdict, source)
        else:
            raise Refused("There is no such answer.")

    def select(self, choice: int) -> None:
        assert self.question
        self._question = self.question._replace(selected=choice)

    def pause(self, paused: bool) -> None:
        referee = self.in_play
        referee.case.paused = paused and not referee.state.over
        referee.go_on(self.now)

    def calibrate(self, under_way: bool) -> None:
        """The game stays paused afterwards, since the tower may have to go back on the plate."""
        self.calibrating = under_way
        if under_way and self.referee:
            self.pause(True)

    def view(self) -> View:
        shown = View(
            serial=self.serial,
            menu=self.menu,
            prompt=self._prompt(),
            notice=self.notice,
            calibrating=self.calibrating,
        )
        if not (referee := self.referee):
            return shown
        state, judge, standing = referee.state, referee.judge, referee.sheet.standing
        return replace(
            shown,
            state=state,
            title=judge.rules.title,
            moves=referee.sheet.moves,
            paused=referee.case.paused,
            mismatch=None if self._list else referee.mismatch,
            question=self.question,
            call=referee.sheet.last,
            by_hand=() if state.over else (*judge.progress(state), *judge.setbacks(state)),
            undoes=standing and standing.text,
            suggestion=self.suggestion,
            counts=tuple(judge.counts(state)) if judge.rules.house and not state.over else None,
            rematch=self.rematch,
        )

    @property
    def suggestion(self) -> Choice | None:
        """In a mismatch, the call that would bring the game into line with the scale."""
        referee = self.in_play
        if not referee.mismatch:
            return None
        judge, sheet, change = referee.judge, referee.sheet, referee.sheet.change()
        with suppress(Refused):
            if is_move(verdict := judge.weigh(referee.state, change)):
                return offer(judge.narrate(sheet.match, verdict.moves).removesuffix("."), *verdict.moves)
            if (choice := judge.suggest(referee.state, change)) and is_move(choice.verdict):
                return choice if sheet.after(choice.verdict.moves).state != referee.state else None
        return None

    @property
    def rematch(self) -> Start:
        """The same game again, for those who are at the table and with the pieces that there are now."""
        referee = self.in_play
        opening, players = referee.sheet.match.opening, referee.state.present
        totals = {
            each.field: each.value for each in referee.judge.counts(referee.state) if each.role == "total"
        }
        asked = referee.judge.rules.read_options(opening.options)
        options = opening.options | {
            name: total for name, total in totals.items() if getattr(asked, name, total) != total
        }
        return Start(
            opening.game,
            players,
            self._opened.first if self._opened.first in players else None,
            None,
            options,
        )

    @property
    def unwatched(self) -> Choice | None:
        """The next move, if no sensor is going to call it and Roll is free to."""
        referee = self.in_play
        overruled = referee.awaits_settling and referee.sheet.last.kind == "undo"
        if (self.weighing and not overruled) or referee.judge.press(referee.state, self.weighing):
            return None
        return next(iter(referee.judge.progress(referee.state)), None)

    def _prompt(self) -> str:
        if self.calibrating:
            return _CALIBRATING
        if self.menu:
            return self.menu.prompt
        referee = self.in_play
        if referee.state.over:
            return f"{referee.judge.result(referee.state)} {_AGAIN}"
        if referee.case.paused:
            return _PAUSED
        if self.question:
            return self.question.text
        if mismatch := referee.mismatch:
            return f"{mismatch} {_OR_ELSE}"
        sentences = [referee.judge.prompt(referee.state)]
        if unwatched := self.unwatched:
            sentences.append(f'Then press Roll for "{unwatched.label}".')
        if not self.weighing and len(referee.judge.progress(referee.state)) > 1:
            sentences.append("Hold Roll to call another move.")
        return " ".join(sentences)

    def _check_fresh(self, order: Play | TakeBack | Reassign | Answer | Pause | Resume | Matches) -> None:
        if self.calibrating and not isinstance(order, Pause):
            raise Refused("The rig is being calibrated or drilled. Finish or cancel that first.")
        if isinstance(order, Answer):
            if not self.question or self.question.id != order.question:
                raise Refused("That question is no longer open.")
        elif order.after not in (None, moves := self.referee.sheet.moves if self.referee else 0):
            raise Refused(f"The game has gone on: it is at move {moves}, not {order.after}.")
        elif (
            isinstance(order, Play)
            and isinstance(order.move, Start)
            and self._began_with(order.move, order.after)
        ):
            raise Refused("That game has been started already.")

    def _began_with(self, start: Start, after: int | None) -> bool:
        """A new game counts its moves from 1 again, so `after` cannot tell a `start` that came twice."""
        if after is None or not self.referee or self.referee.state.over:
            return False
        opening = self.referee.sheet.match.opening
        seed = opening.seed if start.seed is None else start.seed
        return (Opened(start.first, after), replace(self._boxed(start), first=opening.first, seed=seed)) == (
            self._opened,
            opening,
        )

    def _boxed(self, start: Start) -> Start:
        return replace(start, options={**self._first_menu.boxes.get(start.game, {}), **start.options})

    def _seat(self, referee: Referee, opened: Opened) -> Referee:
        self.referee, self._opened, self.menu, self._list = referee, opened, None, None
        referee.weighing = self.weighing
        self.serial += 1
        return referee

    def _show_list(self, calls: Ask | None) -> None:
        self._list, self.in_play.holding = calls, calls is not None
        self.in_play.go_on(self.now)

    @contextmanager
    def _table_speaks(self, now: float) -> Iterator[Referee]:
        """Notes whether a press that is under way has been overtaken."""
        referee = self.in_play
        state, last, question = referee.state, referee.sheet.last, referee.question
        yield referee
        if referee.question is not question:
            self.overtaken_at = now
        if referee.sheet.last is not last:
            self.sensed_at = now
            if referee.state.over or referee.judge.press(state, True) == Call(referee.sheet.last.moves):
                self.overtaken_at = now


def _affairs(referee: Referee) -> object:
    return referee.sheet.moves, referee.case.matter, referee.case.unchecked, len(referee.case.backlog.events)
