"""What each press of the rig's buttons does. A docstring is its cell in the manual's table."""

from collections.abc import Callable, Sequence

from towerkeeper.referee.buttons import CONSOLE
from towerkeeper.referee.desk import Desk
from towerkeeper.referee.verdicts import Ask, Call, Choice, Verdict, offer
from towerkeeper.rules import Refused, Start, Tare

# The press that ends a game often comes twice, and the second must not wipe the result.
REMATCH_GUARD_S = 1.5


def press(desk: Desk, gesture: str, down_at: float, now: float) -> None:
    """Raises `Refused` if the gesture means nothing now."""
    desk.now, situation = now, desk.situation
    action = PRESSES[situation].get(gesture)
    # Whoever corrects the rig has not seen a call that it made after their finger went down.
    corrects = action in (undo, call_move, call_fall, put_right)
    if (corrects and desk.sensed_at > down_at) or (
        desk.overtaken_at > down_at and (corrects or gesture in CONSOLE)
    ):
        raise Refused("That press was meant for the game as it stood before.")
    if action:
        action(desk)
    elif gesture.startswith("racer-") and situation in ("playing", "mismatch"):
        _seat_press(desk, int(gesture.removeprefix("racer-")))
    else:
        raise Refused("That press means nothing now.")


def open_menu(desk: Desk) -> None:
    """Open the menu"""
    desk.menu = desk.first_menu


def take_choice(desk: Desk) -> None:
    """Take this choice"""
    assert desk.menu
    chosen = desk.menu.accept()
    if isinstance(chosen, Start):
        desk.start(chosen, "button")
    else:
        desk.menu = chosen


def next_choice(desk: Desk) -> None:
    """Next choice"""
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


def call_move(desk: Desk) -> None:
    """Call a move by hand"""
    _choose(desk, desk.in_play.judge.progress(desk.in_play.state))


def call_fall(desk: Desk) -> None:
    """Call a fall by hand"""
    _choose(desk, desk.in_play.judge.setbacks(desk.in_play.state))


def put_right(desk: Desk) -> None:
    """Fix the score, or keep the table"""
    referee, suggested = desk.in_play, [desk.suggestion] if desk.suggestion else []
    others = [
        each for each in referee.judge.progress(referee.state) if each.verdict not in dict(suggested).values()
    ]
    _choose(desk, [*suggested, offer("Keep the table as it is", Tare()), *others])


def first_answer(desk: Desk) -> None:
    """Yes, or this answer"""
    assert desk.question
    desk.answer(desk.question.selected, "button")


def other_answer(desk: Desk) -> None:
    """No, or next answer"""
    question = desk.question
    assert question
    if len(question.choices) == 2:
        desk.answer(1, "button")
    else:
        desk.select((question.selected + 1) % len(question.choices))


def pause(desk: Desk) -> None:
    """Pause"""
    desk.pause(True)


def resume(desk: Desk) -> None:
    """Resume"""
    desk.pause(False)


def play_again(desk: Desk) -> None:
    """Play again"""
    referee = desk.in_play
    if referee.sheet.last.source == "button" and desk.now - referee.called_at < REMATCH_GUARD_S:
        raise Refused("The game has only just ended.")
    desk.start(desk.rematch, "button")


def give_up_calibration(desk: Desk) -> None:
    """Give it up"""
    desk.calibrate(False)


def _seat_press(desk: Desk, seat: int) -> None:
    referee = desk.in_play
    players = referee.state.players
    _take(desk, referee.judge.seat_press(referee.state, players[seat - 1]) if seat <= len(players) else None)


def _choose(desk: Desk, choices: Sequence[Choice]) -> None:
    if len(choices) > 1:
        _take(desk, Ask("What happened?", (*choices, offer("Nothing"))))
    else:
        _take(desk, choices[0].verdict if choices else None)


def _take(desk: Desk, verdict: Verdict) -> None:
    if not isinstance(verdict, Call | Ask):
        raise Refused("That press means nothing now.")
    desk.take(verdict, "button")


_IN_PLAY = {"roll": take_turn, "undo": undo, "hold undo": pause, "both": call_fall}

# Holding both buttons shuts the rig down in every situation.
PRESSES: dict[str, dict[str, Callable[[Desk], None]]] = {
    "menu": {"roll": take_choice, "undo": next_choice, "hold undo": go_back},
    "playing": {**_IN_PLAY, "hold roll": call_move},
    "mismatch": {**_IN_PLAY, "hold roll": put_right},
    "question": {"roll": first_answer, "undo": other_answer, "hold undo": pause},
    "paused": {"roll": resume, "undo": undo, "hold roll": open_menu, "hold undo": resume},
    "over": {"roll": play_again, "undo": undo, "hold roll": open_menu},
    "calibrating": {"hold undo": give_up_calibration},
}
