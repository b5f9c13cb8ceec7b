"""Runs players' commands against the menu or the game in play, and builds the view."""

import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect import Event, Memory, Reading
from towerkeeper.games.judge import Judge
from towerkeeper.games.verdicts import Ask, Call, Choice, Verdict, is_move
from towerkeeper.referee.amends import completed, reassigning, suggested, upcoming
from towerkeeper.referee.call_log import CallLog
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
from towerkeeper.referee.menu import Boxes, Menu
from towerkeeper.referee.recap import recap_of
from towerkeeper.referee.referee import Referee
from towerkeeper.referee.series import Series, rematch_of
from towerkeeper.referee.snapshot import VERSION, Snapshot
from towerkeeper.referee.states import Deferring, Overruled, Waiting
from towerkeeper.referee.view import Question, View
from towerkeeper.rules import Amend, Move, Refused, Roll, Start, Tare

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
        date: Callable[[], float] = float,
    ) -> None:
        """Questions' ids follow `last_id`, which should be far from any that an earlier run gave out."""
        self.judges = judges
        self.notice = notice
        """What became of a game that has a bug. It stands until the next start."""
        self.referee: Referee | None = None
        self._first_menu = self._menu_of(hidden, boxes or {})
        self.menu: Menu | None = self._first_menu
        self.calibrating = False
        self.serial = 0
        self.now = 0.0
        self.overtaken_at = -inf
        """When the table last changed what any press means, or did what Roll was being asked to do."""
        self.sensed_at = -inf
        """When the rig last made a call by itself."""
        self._weighing = False
        self._request: tuple[Start, int | None] | None = None
        """The `start` of this game as it was sent, and its `after`."""
        self._box: dict[str, int] = {}
        """What the settings said of this game's box when it began."""
        self._list: Ask | None = None
        """Calls by hand, of which players are choosing one."""
        self._question: Question | None = None
        self._last_id = last_id
        self._series, self._date = Series(), date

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
            raise Refused("No game has started. Start one first.")
        return self.referee

    @property
    def situation(self) -> str:
        if self.calibrating:
            return "calibrating"
        if self.menu or not self.referee:
            return "menu"
        if self.referee.state.over:
            return "over"
        if self.referee.paused:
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

    def snapshot(self, memory: Memory) -> Snapshot:
        """`memory` is the detector's."""
        referee, question = self.in_play, self.question
        status = referee.status
        return Snapshot(
            VERSION,
            memory,
            referee.call_log.moves,
            referee.ledger,
            status if isinstance(status, Waiting | Overruled) else status.observation,
            list(referee.queue),
            referee.paused,
            question.id if question and not self._list else 0,
            self._request,
            self._series,
            dict(referee.call_log.placements),
            {call.number: call.handover for call in referee.call_log.calls if call.handover},
            self._box,
        )

    def restore(
        self, calls: Iterable[tuple[Sequence[Move], str]], snapshot: Snapshot | None, now: float
    ) -> Memory:
        """Replays a journalled game from its calls and their sources. Returns the detector's memory."""
        saved = snapshot or Snapshot(VERSION)
        ((start, *_), source), *later = calls
        assert isinstance(start, Start)
        call_log = CallLog(self.judges, start, source)
        for number, (moves, source) in enumerate(later, start=1):
            call_log.make(moves, source, handover=saved.handovers.get(number))
        call_log.take_new()
        if call_log.moves == saved.moves:
            call_log.ledger, call_log.placements = saved.ledger, saved.placements
        else:
            call_log.rebuild_ledger(saved.level_grams)
        self._begin(referee := Referee(call_log, now, saved.status))
        referee.queue += saved.queue
        referee.paused, referee.ledger.zeroed = saved.paused, True
        referee.ledger.zero_lost |= not snapshot and bool(call_log.calls)
        self._request, self._series, self._box = saved.request, saved.series, saved.box
        if saved.memory.level_counts is None:
            referee.lose_zero()
        if referee.question and saved.question:
            self._question = Question(saved.question, referee.question)
        return saved.memory

    def abandon(self, game: str, why: str) -> None:
        """That game has a bug. If it is the one on the table, the menu takes its place."""
        self.notice = why
        if game == self.game:
            self.notice = f"{why} It cannot go on, so choose a game."
            self.referee, self.menu = None, self._first_menu
            self.serial += 1

    def see(self, event: Event, now: float) -> None:
        with self._sensor_input(now) as referee:
            referee.see(event, now)

    def wait(self, reading: Reading, settle_s: float, now: float) -> bool:
        """True if anything fell due."""
        with self._sensor_input(now) as referee:
            before = _progress(referee)
            referee.catch_up(now)  # A restart closes the list, and events may have been waiting behind it.
            referee.wait(reading, settle_s, now)
        return before != _progress(referee)

    def stop_deferring(self, now: float) -> bool:
        """Comes before any press or command. True if a doubt was waiting."""
        if not (self.referee and isinstance(self.referee.status, Deferring)):
            return False
        with self._sensor_input(now) as referee:
            referee.stop_deferring(now)
        return True

    def execute(self, command: Command, now: float) -> None:
        """Raises `Refused`, and then nothing has changed."""
        self.now = now
        if isinstance(command, Calibrate):
            self.calibrate(command.under_way)
            return
        self._check_fresh(command)
        match command:
            case Play(move=Start() as start):
                self.start(start, "api", command.after)
            case Play():
                self.play((command.move, *command.then), "api")
            case TakeBack():
                self.take_back("api", command.earlier)
            case Reassign():
                moves, handover = reassigning(self.in_play.call_log, command.player)
                self.in_play.play(moves, "api", now, handover)
                self._show_list(None)
            case Answer():
                self.answer(command.choice, "api")
            case Pause() | Resume():
                self.pause(isinstance(command, Pause))
            case Matches():
                self.take(Call((Tare(),) if self.in_play.needs_tare else ()), "api")
        self.menu = None

    def offer(self, hidden: Collection[str], boxes: Boxes) -> None:
        """If that changes the menu, one that is open goes back to its first page."""
        if (menu := self._menu_of(hidden, boxes)) != self._first_menu:
            self._first_menu = menu
            self.menu = self.menu and dataclasses.replace(menu, last_game=self.menu.last_game)

    def open_menu(self) -> None:
        self.menu = dataclasses.replace(self._first_menu, last_game=self.in_play.state)

    def start(self, start: Start, source: str, after: int | None = None) -> None:
        last = self.referee.state if self.referee else None
        # A new game counts its moves from 1 again, so `after` cannot tell a `start` that came twice.
        if after is not None and (start, after) == self._request and last and not last.over:
            raise Refused("That game has been started already.")
        box = dict(self._first_menu.boxes.get(start.game, {}))
        boxed = replace(start, options=box | start.options)
        log = CallLog(self.judges, boxed, source)
        log.judge.check_options(log.judge.rules.read_options(boxed.options))
        self._series = self._series.before(log.match.state, last, self._date())
        self._begin(Referee(log, self.now))
        self._request, self._box, self.notice = (start, after), box, None

    def play(self, moves: Sequence[Move], source: str) -> None:
        referee = self.in_play
        decides = isinstance(moves[0], Roll) and referee.judge.hangs_on_the_plate(referee.state)
        if decides and referee.question:
            raise Refused("Answer the question first. It may decide the game.")
        if len(moves) == 1 and isinstance(moves[0], Amend):
            change = referee.call_log.change(referee.queue.grams)._replace(sure=self.weighing)
            moves = [completed(referee.call_log, moves[0], change)]
        referee.play(moves, source, self.now)
        self._show_list(None)

    def take_back(self, source: str, earlier: bool = False) -> None:
        log = self.in_play.call_log
        if self.in_play.question:
            raise Refused("Answer the question first. The call before it is not in doubt.")
        if not (undoing := log.undoing_earlier() if earlier else log.undoing()):
            raise Refused("No earlier call can be taken back by itself.")
        self.play(undoing[1], source)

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
        referee.paused = paused and not referee.state.over
        referee.catch_up(self.now)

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
        state, judge, log = referee.state, referee.judge, referee.call_log
        (undone, _), earlier = log.undoing(), log.undoing_earlier()
        amendable = judge.rules.house and not state.over
        ends = upcoming(judge, log.match) if amendable else ()
        return replace(
            shown,
            state=state,
            title=judge.rules.title,
            moves=referee.call_log.moves,
            paused=referee.paused,
            mismatch=None if self._list else referee.mismatch,
            question=self.question,
            call=referee.call_log.last,
            placement=log.placements.get(log.last.number),
            recap=recap_of(log) if state.over else None,
            by_hand=() if state.over else (*judge.progress(state), *judge.setbacks(state)),
            undoes=undone and undone.text,
            undoes_earlier=earlier and earlier[0].text,
            suggestion=self.suggestion,
            counts=tuple(judge.counts(state)) if amendable else None,
            amend_turns=tuple((tuple(judge.counts(end)), end.turn) for end in ends if end.turn != state.turn),
            rematch=self.rematch,
            series=self._series.including(state),
        )

    @property
    def suggestion(self) -> Choice | None:
        return suggested(self.in_play.call_log) if self.in_play.mismatch else None

    @property
    def rematch(self) -> Start:
        """Keeps this game's options, except a count of pieces that has since been changed in the settings."""
        start = rematch_of(self.in_play.judge, self.in_play.call_log.match)
        box = self._first_menu.boxes.get(self.game, {})
        stale = {name for name, _ in box.items() ^ self._box.items()}
        return replace(start, options={k: v for k, v in start.options.items() if k not in stale})

    @property
    def unsensed_move(self) -> Choice | None:
        """The next move, if no sensor is going to call it and Roll is free to."""
        referee = self.in_play
        overruled = referee.awaits_settling and referee.call_log.last.kind == "undo"
        if (self.weighing and not overruled) or referee.judge.press(referee.state, self.weighing):
            return None
        return next(iter(referee.judge.progress(referee.state)), None)

    def _menu_of(self, hidden: Collection[str], boxes: Boxes) -> Menu:
        offered = [judge for name, judge in self.judges.items() if name not in hidden] or self.judges.values()
        return Menu(tuple(offered), boxes)

    def _prompt(self) -> str:
        if self.calibrating:
            return _CALIBRATING
        if self.menu:
            return self.menu.prompt
        referee = self.in_play
        if referee.state.over:
            return f"{referee.judge.result(referee.state)} {_AGAIN}"
        if referee.paused:
            return _PAUSED
        if self.question:
            return self.question.text
        if mismatch := referee.mismatch:
            return f"{mismatch} {_OR_ELSE}"
        sentences = [referee.judge.prompt(referee.state)]
        if unsensed_move := self.unsensed_move:
            sentences.append(f'Then press Roll for "{unsensed_move.label}".')
        if not self.weighing and len(referee.judge.progress(referee.state)) > 1:
            sentences.append("Hold Roll to call another move.")
        return " ".join(sentences)

    def _check_fresh(self, command: Play | TakeBack | Reassign | Answer | Pause | Resume | Matches) -> None:
        if self.calibrating and not isinstance(command, Pause):
            raise Refused("The rig is being calibrated or drilled. Finish or cancel that first.")
        if isinstance(command, Answer):
            if not self.question or self.question.id != command.question:
                raise Refused("That question is no longer open.")
        elif command.after not in (None, self.referee.call_log.moves if self.referee else 0):
            raise Refused("Someone else moved first. Look at the game, and try again.")

    def _begin(self, referee: Referee) -> None:
        self.referee, self.menu, self._list = referee, None, None
        referee.weighing = self.weighing
        self.serial += 1

    def _show_list(self, calls: Ask | None) -> None:
        self._list, self.in_play.choosing = calls, calls is not None
        self.in_play.catch_up(self.now)

    @contextmanager
    def _sensor_input(self, now: float) -> Iterator[Referee]:
        """Notes whether a press that is under way has been overtaken."""
        referee = self.in_play
        state, last, question = referee.state, referee.call_log.last, referee.question
        yield referee
        if referee.question is not question:
            self.overtaken_at = now
        if referee.call_log.last is not last:
            self.sensed_at = now
            if referee.state.over or referee.judge.press(state, True) == Call(referee.call_log.last.moves):
                self.overtaken_at = now


def _progress(referee: Referee) -> object:
    return referee.call_log.moves, referee.status, referee.ledger.stale, len(referee.queue)
