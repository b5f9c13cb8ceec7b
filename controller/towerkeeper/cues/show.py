"""Picks what the console shows and sounds at each instant."""

from collections.abc import Callable, Mapping
from functools import partial
from math import inf

from towerkeeper.cues import signals
from towerkeeper.cues.questions import sign_of
from towerkeeper.cues.signals import Beeps, Status
from towerkeeper.games import Game
from towerkeeper.referee.menu import Menu
from towerkeeper.referee.view import View
from towerkeeper.rules import Face, Roll, State
from towerkeeper_hw.outputs import RINGS, Outputs

# Shares of the tip angle. The gap keeps a tower that leans on the line from chirping for ever.
NEAR_TIP_FROM = 0.75
NEAR_TIP_UNTIL = 0.6

LIVELY_FRAME_S = 0.01
RESTING_FRAME_S = 0.1


class Show:
    """At most one animation and one sound run, and news replaces them: nothing stale outlives an undo."""

    def __init__(self, games: Mapping[str, Game]) -> None:
        self._games = games
        self._view = View()
        self._steady = Outputs()
        self._changed_at = 0.0
        self._animation: Callable[[float], Outputs] = signals.tip
        self._animated_from, self._animated_until = 0.0, -inf
        self._beeps: Beeps = ()
        self._beeped_from = 0.0
        self._near_tip = False
        self.counting = False
        """With no display, beeps count out whose turn it is, and a question's number."""

    def see(self, view: View, now: float) -> None:
        before, self._view = self._view, view
        self._changed_at = now
        if view.state:
            self._steady = steady = self._games[view.state.game].look.steady(view.state)
            if view.call and view.call.kind == "roll" and (die := self._die(view.state, view.state.face)):
                colour, rings = die.colour or steady.colour, die.rings or steady.rings
                self._steady = steady._replace(pips=die.pips, colour=colour, rings=rings)
        if view.state and view.has_new_call(before):
            self._announce(view, view.state, before, now)
        elif (view.menu, view.paused, view.question) != (before.menu, before.paused, before.question):
            self._animated_until = -inf
            self.beep(signals.TICK, now)
        if view.notice and view.notice != before.notice:
            self._animate(signals.bug, signals.BUG_S, now)
            self.beep(signals.NO, now)
        if view.question and view.question.id != (before.question and before.question.id):
            self._animated_until = -inf
            self.beep(sign_of(view.question).beeps(self.counting), now)
        elif view.mismatch and view.mismatch != before.mismatch:
            self.beep(signals.ASKING, now)

    def too_soon(self, now: float) -> None:
        """A press came from habit. What it would have cut short is still being said."""
        question = self._view.question
        self.beep(sign_of(question).beeps(self.counting) if question else signals.NO, now)

    def sound_switched(self, on: bool, now: float) -> None:
        self._animate(lambda _: Outputs(display="  on" if on else " oFF"), signals.SWITCHED_S, now)
        self.beep(signals.TICK, now)

    def tipped(self, now: float) -> None:
        if not self._falling(now):
            self._animate(signals.tip, signals.TIP_S, now)
            self.beep(signals.TIP, now)

    def fell(self, now: float) -> None:
        if not self._falling(now):
            self._animate(signals.fall, signals.FALL_S, now)
            self.beep(signals.FALL, now)

    def beep(self, beeps: Beeps, now: float) -> None:
        self._beeps, self._beeped_from = beeps, now

    def frame_s(self, now: float) -> float:
        """How long a frame may stand. Beeps and tumbles are quick, and a waiting rig's blinks are not."""
        lively = now < max(self._animated_until, self._beeped_from + sum(self._beeps))
        return LIVELY_FRAME_S if lively else RESTING_FRAME_S

    def frame(self, now: float, status: Status, tilt_share: float, holding: bool) -> Outputs:
        """`tilt_share` is the tilt over the tip angle; `holding` that a button is down long enough."""
        self._watch_tilt(tilt_share, now)
        seconds = now - self._changed_at
        if now < self._animated_until:
            shown = self._animation(now - self._animated_from)
        else:
            shown = self._with_status(self._resting(seconds), status, now)
        pips = 7 if holding else signals.pips_for(shown.pips, seconds)
        shown = shown._replace(pips=pips, buzzer=signals.sounding(self._beeps, now - self._beeped_from))
        return shown._replace(strip=shown.strip or signals.strip_for(shown, tilt_share * self._near_tip))

    def _announce(self, view: View, state: State, before: View, now: float) -> None:
        assert view.call
        new_turn = not before.state or (before.state.turn, before.serial) != (state.turn, view.serial)
        beeps = self._beeps_for(state, new_turn)
        if view.call.kind == "fell":
            self.fell(now)  # It runs already, unless the fall was called by hand.
            if state.over or new_turn:
                self.beep((*signals.FALL, signals.BREATH_S, *beeps), self._animated_from)
            return
        self._animated_until = -inf
        if view.call.kind == "undo":
            self.beep(signals.TAKEN_BACK, now)
        elif view.call.kind == "roll" and self._die(state, state.face):
            game = self._games[state.game]
            dice = [game.look.die(face) for face in game.rules.faces(state)]
            self._animate(partial(signals.tumble, dice), signals.TUMBLE_S, now)
            self.beep(beeps, now + signals.TUMBLE_S)
        elif (
            isinstance(first := view.call.moves[0], Roll)
            and not first.player
            and (die := self._die(state, first.face))
        ):
            # The piece went on before the roll, and players must still see what the die says.
            self._animate(lambda _: die, signals.LATE_ROLL_S, now)
            self.beep(beeps, now)
        else:
            if view.placement and not (state.over or view.mismatch):
                score = signals.steadiness(view.placement.steadiness)._replace(pips=self._steady.pips)
                self._animate(lambda _: score, signals.STEADINESS_S, now)
            self.beep(beeps, now)

    def _die(self, state: State, face: Face | None) -> Outputs | None:
        """How that face looks, if the rig's die has it."""
        game = self._games[state.game]
        return game.look.die(face) if face is not None and face in game.rules.faces(state) else None

    def _beeps_for(self, state: State, new_turn: bool) -> Beeps:
        if state.over:
            return signals.WIN if state.winners else signals.LOSS
        return signals.count_out(state.seat(state.turn) if self.counting else 2) if new_turn else signals.TICK

    def _resting(self, seconds: float) -> Outputs:
        view = self._view
        if view.calibrating:
            return Outputs(colour="yellow" if signals.blink(seconds, 0.5) else None, display=" CAL")
        if view.menu:
            return self._menu(view.menu)
        if view.state is None:
            return Outputs()
        if view.state.over:
            return _result(view.state, seconds)
        if view.paused:
            return Outputs(colour="blue" if signals.blink(seconds, 0.5) else None, display="HoLd")
        if view.question:
            return sign_of(view.question).outputs(seconds)
        if view.mismatch:
            on = signals.blink(seconds, 1)
            return Outputs(colour="white", rings=RINGS[::2] if on else RINGS[1::2], display="OOPS")
        if self._near_tip:
            return self._steady._replace(pips=4 if signals.blink(seconds, 2) else 1)
        return self._steady

    def _menu(self, menu: Menu) -> Outputs:
        words = {
            "game": self._games[menu.judge.rules.name].look.short_name,
            "players": f"P {menu.number:2}",
            "variant": f"o {menu.number:2}",
            "first": f"1st{menu.number}" if menu.number < 10 else f"1 {menu.number}",
        }
        return Outputs(pips=menu.number, rings=RINGS[: len(menu.picks)], display=words[menu.page])

    def _with_status(self, shown: Outputs, status: Status, now: float) -> Outputs:
        """The die's colour is lent to the status only while the game has no use for it."""
        view = self._view
        busy = shown.colour or view.paused or view.calibrating or view.question
        if busy or (status is Status.READY and not view.menu) or not status.lit(now):
            return shown
        return shown._replace(colour=status.colour, display=status.word or shown.display)

    def _watch_tilt(self, tilt_share: float, now: float) -> None:
        was_near = self._near_tip
        self._near_tip = tilt_share > (NEAR_TIP_UNTIL if was_near else NEAR_TIP_FROM)
        if self._near_tip and not was_near and now >= self._animated_until:
            self.beep(signals.NEAR_TIP, now)

    def _falling(self, now: float) -> bool:
        return self._animation is signals.fall and now < self._animated_until

    def _animate(self, animation: Callable[[float], Outputs], seconds: float, now: float) -> None:
        self._animation, self._animated_from, self._animated_until = animation, now, now + seconds


def _result(state: State, seconds: float) -> Outputs:
    if not state.winners:
        return Outputs(colour="red", display="LOSt")
    shown = signals.celebration(seconds) if seconds < signals.CELEBRATION_S else Outputs(colour="green")
    # Point at whoever stands out: the one winner, or else the one loser.
    for mark, players in (("P", state.winners), ("L", state.losers)):
        if len(players) == 1 < len(state.players):
            seat = state.seat(players[0])
            return shown._replace(pips=seat, display=f"{mark} {seat:2}")
    return shown._replace(pips=7, display=" YES")
