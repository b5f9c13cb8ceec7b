"""What each press of the rig's buttons does. A docstring is its cell in the manual's table."""

from collections.abc import Callable

from towerkeeper.referee.buttons import CONSOLE
from towerkeeper.referee.desk import Desk
from towerkeeper.referee.verdicts import Ask, Call, Choice, Verdict, is_move, offer
from towerkeeper.rules import Join, Leave, Next, Refused, Roll, Start, Tare

_NOT_NOW = "Not now."
_NOTHING = offer("Nothing")


class Overtaken(Refused):
    """The press was meant for the game as it stood before."""


def press(desk: Desk, gesture: str, down_at: float, now: float) -> None:
    """Raises `Refused` if the gesture means nothing now."""
    desk.now, situation = now, desk.situation
    action = PRESSES[situation].get(gesture)
    # Whoever corrects the rig has not seen a call that it made after their finger went down.
    corrects = action in (undo, open_list)
    if (corrects and desk.sensed_at > down_at) or (
        desk.overtaken_at > down_at and (corrects or gesture in CONSOLE)
    ):
        raise Overtaken("That press was meant for the game as it stood before.")
    if action:
        action(desk)
    else:
        _take(desk, _seat_press(desk, gesture))


def decides(desk: Desk, gesture: str) -> bool:
    """Whether it would answer a question, end the game or wipe its result. Habit must do none of these."""
    action = PRESSES[desk.situation].get(gesture)
    if action is take_turn:
        return _ends(desk, desk.in_play.judge.press(desk.in_play.state, desk.weighing))
    if verdict := _seat_press(desk, gesture):
        return not _rolls(verdict) and _ends(desk, verdict)
    steps = desk.question is not None and not desk.question.ask.paired
    return action in (first_answer, neither, play_again) or (action is other_answer and not steps)


def open_menu(desk: Desk) -> None:
    """Choose another game"""
    desk.open_menu()


def take_choice(desk: Desk) -> None:
    """Yes"""
    assert desk.menu
    chosen = desk.menu.accept()
    if isinstance(chosen, Start):
        desk.start(chosen, "button")
    else:
        desk.menu = chosen


def next_choice(desk: Desk) -> None:
    """No: the next choice"""
    assert desk.menu
    desk.menu = desk.menu.next()


def go_back(desk: Desk) -> None:
    """Go back"""
    assert desk.menu
    desk.menu = desk.menu.back() or (None if desk.referee else desk.menu)


def take_turn(desk: Desk) -> None:
    """Roll, pass or go on"""
    referee, unwatched = desk.in_play, desk.unwatched
    _take(desk, unwatched.verdict if unwatched else referee.judge.press(referee.state, desk.weighing))


def undo(desk: Desk) -> None:
    """Undo the last call"""
    desk.play(desk.in_play.sheet.undoing(), "button")


def open_list(desk: Desk) -> None:
    """Tell it what happened"""
    referee = desk.in_play
    choices = list(referee.judge.progress(referee.state))
    if referee.mismatch:
        suggested = [desk.suggestion] if desk.suggestion else []
        others = [each for each in choices if each.verdict not in dict(suggested).values()]
        choices = [*suggested, offer("Keep the table as it is", Tare()), *others]
    falls = list(referee.judge.setbacks(referee.state))
    choices += [Choice("Something fell", Ask("What fell?", (*falls, _NOTHING)))] if len(falls) > 1 else falls
    choices += _comings_and_goings(desk)
    _take(desk, Ask("What happened?", (*choices, _NOTHING)) if choices else None)


def close_list(desk: Desk) -> None:
    """Go back"""
    desk.take(None, "button")


def first_answer(desk: Desk) -> None:
    """Yes"""
    assert desk.question
    desk.answer(desk.question.selected, "button")


def other_answer(desk: Desk) -> None:
    """No, or the next answer"""
    question = desk.question
    assert question
    if question.ask.paired:
        desk.answer(1, "button")
    else:
        desk.select((question.selected + 1) % len(question.choices))


def neither(desk: Desk) -> None:
    """Neither, if offered"""
    assert desk.question
    if desk.question.choices[2:] != ["Neither"]:
        raise Refused(_NOT_NOW)
    desk.answer(2, "button")


def pause(desk: Desk) -> None:
    """Pause"""
    desk.pause(True)


def resume(desk: Desk) -> None:
    """Resume"""
    desk.pause(False)


def play_again(desk: Desk) -> None:
    """Play again"""
    desk.start(desk.rematch, "button")


def give_up_calibration(desk: Desk) -> None:
    """Give it up"""
    desk.calibrate(False)


def _seat_press(desk: Desk, gesture: str) -> Verdict:
    """A racer's roll is the one thing that a question does not hold up."""
    if not gesture.startswith("racer-") or desk.situation not in ("playing", "mismatch", "question"):
        return None
    referee, seat = desk.in_play, int(gesture.removeprefix("racer-"))
    players = referee.state.players
    verdict = referee.judge.seat_press(referee.state, players[seat - 1]) if seat <= len(players) else None
    return verdict if not desk.question or _rolls(verdict) else None


def _rolls(verdict: Verdict) -> bool:
    return is_move(verdict) and isinstance(roll := verdict.moves[0], Roll) and roll.player is not None


def _ends(desk: Desk, verdict: Verdict) -> bool:
    return is_move(verdict) and bool(desk.in_play.sheet.after(verdict.moves).state.over)


def _comings_and_goings(desk: Desk) -> list[Choice]:
    referee = desk.in_play
    state, rules = referee.state, referee.judge.rules
    if not rules.house:
        return []
    choices = [offer(f"Skip {state.turn}'s turn", Next())] if len(state.present) > 1 else []
    if len(state.present) > rules.players[0]:
        choices.append(offer(f"{state.turn} has left", Leave(player=state.turn)))
    return choices + [offer(f"{name} is back", Join(player=name)) for name in state.absent]


def _take(desk: Desk, verdict: Verdict) -> None:
    if not isinstance(verdict, Call | Ask):
        raise Refused(_NOT_NOW)
    desk.take(verdict, "button")


_Actions = dict[str, Callable[[Desk], None]]
_IN_PLAY: _Actions = {"roll": take_turn, "undo": undo, "hold roll": open_list, "hold undo": pause}

# Holding both buttons shuts the rig down in every situation.
PRESSES: dict[str, _Actions] = {
    "menu": {"roll": take_choice, "undo": next_choice, "hold undo": go_back},
    "playing": _IN_PLAY,
    "mismatch": _IN_PLAY,
    "question": {"roll": first_answer, "undo": other_answer, "hold roll": neither, "hold undo": pause},
    "list": {"roll": first_answer, "undo": other_answer, "hold undo": close_list},
    "paused": {"roll": resume, "undo": undo, "hold roll": open_menu},
    "over": {"roll": play_again, "undo": undo, "hold roll": open_menu},
    "calibrating": {"hold undo": give_up_calibration},
}
