"""What each press of the rig's buttons does. A docstring is its cell in the manual's table."""

from collections.abc import Callable

from towerkeeper.games.verdicts import Ask, Call, Choice, Verdict, is_move, offer
from towerkeeper.referee.buttons import CONSOLE
from towerkeeper.referee.session import Session
from towerkeeper.rules import Join, Leave, Next, Refused, Roll, Start, Tare

_NOT_NOW = "Not now."
_NOTHING = offer("Nothing")


class Overtaken(Refused):
    """The press was meant for the game as it stood before."""


def press(session: Session, gesture: str, down_at: float, now: float) -> None:
    """Raises `Refused` if the gesture means nothing now."""
    session.now, situation = now, session.situation
    action = PRESSES[situation].get(gesture)
    # Whoever corrects the rig has not seen a call that it made after their finger went down.
    corrects = action in (undo, open_list)
    if (corrects and session.sensed_at > down_at) or (
        session.overtaken_at > down_at and (corrects or gesture in CONSOLE)
    ):
        raise Overtaken("That press was meant for the game as it stood before.")
    if action:
        action(session)
    else:
        _take(session, _seat_press(session, gesture))


def decides(session: Session, gesture: str) -> bool:
    """Whether it would answer a question, end the game or wipe its result. Habit must do none of these."""
    action = PRESSES[session.situation].get(gesture)
    if action is take_turn:
        return session.in_play.ends_game(session.in_play.judge.press(session.in_play.state, session.weighing))
    if verdict := _seat_press(session, gesture):
        return not _rolls(verdict) and session.in_play.ends_game(verdict)
    steps = session.question is not None and not session.question.ask.paired
    return action in (first_answer, neither, play_again) or (action is other_answer and not steps)


def open_menu(session: Session) -> None:
    """Choose another game"""
    session.open_menu()


def take_choice(session: Session) -> None:
    """Yes"""
    assert session.menu
    chosen = session.menu.accept()
    if isinstance(chosen, Start):
        session.start(chosen, "button")
    else:
        session.menu = chosen


def next_choice(session: Session) -> None:
    """No: the next choice"""
    assert session.menu
    session.menu = session.menu.next()


def choose_first(session: Session) -> None:
    """Choose who begins"""
    if not session.menu or session.menu.page != "variant":
        raise Refused(_NOT_NOW)
    session.menu = session.menu.choose_first()


def go_back(session: Session) -> None:
    """Go back"""
    assert session.menu
    session.menu = session.menu.back() or (None if session.referee else session.menu)


def take_turn(session: Session) -> None:
    """Roll, pass or go on"""
    referee, unsensed_move = session.in_play, session.unsensed_move
    _take(
        session,
        unsensed_move.verdict if unsensed_move else referee.judge.press(referee.state, session.weighing),
    )


def undo(session: Session) -> None:
    """Undo the last call"""
    session.take_back("button")


def open_list(session: Session) -> None:
    """Tell it what happened"""
    referee = session.in_play
    choices = list(referee.judge.progress(referee.state))
    if referee.mismatch:
        suggested = [session.suggestion] if session.suggestion else []
        others = [each for each in choices if each.verdict not in dict(suggested).values()]
        choices = [*suggested, offer("Keep the table as it is", Tare()), *others]
    falls = list(referee.judge.setbacks(referee.state))
    choices += (
        [Choice("Something fell", Ask("What fell?", (*falls, _NOTHING), doubt=False))]
        if len(falls) > 1
        else falls
    )
    if earlier := referee.call_log.undoing_earlier():
        choices.append(offer(f"Take back: {earlier[0].text.removesuffix('.')}", *earlier[1]))
    choices += _seat_changes(session)
    _take(session, Ask("What happened?", (*choices, _NOTHING), doubt=False) if choices else None)


def close_list(session: Session) -> None:
    """Go back"""
    session.take(None, "button")


def first_answer(session: Session) -> None:
    """Yes"""
    assert session.question
    session.answer(session.question.selected, "button")


def other_answer(session: Session) -> None:
    """No, or the next answer"""
    question = session.question
    assert question
    if question.ask.paired:
        session.answer(1, "button")
    else:
        session.select((question.selected + 1) % len(question.choices))


def neither(session: Session) -> None:
    """Neither, if offered"""
    assert session.question
    if session.question.choices[2:] != ["Neither"]:
        raise Refused(_NOT_NOW)
    session.answer(2, "button")


def pause(session: Session) -> None:
    """Pause"""
    session.pause(True)


def resume(session: Session) -> None:
    """Resume"""
    session.pause(False)


def play_again(session: Session) -> None:
    """Play again"""
    session.start(session.rematch, "button")


def give_up_calibration(session: Session) -> None:
    """Give it up"""
    session.calibrate(False)


def _seat_press(session: Session, gesture: str) -> Verdict:
    """A racer's roll is the one thing that a question does not hold up."""
    if not gesture.startswith("racer-") or session.situation not in ("playing", "mismatch", "question"):
        return None
    referee, seat = session.in_play, int(gesture.removeprefix("racer-"))
    players = referee.state.players
    verdict = referee.judge.seat_press(referee.state, players[seat - 1]) if seat <= len(players) else None
    return verdict if not session.question or _rolls(verdict) else None


def _rolls(verdict: Verdict) -> bool:
    return is_move(verdict) and isinstance(roll := verdict.moves[0], Roll) and roll.player is not None


def _seat_changes(session: Session) -> list[Choice]:
    referee = session.in_play
    state, rules = referee.state, referee.judge.rules
    if not rules.house or not state.turn_known:
        return []
    choices = [offer(f"Skip {state.turn}'s turn", Next())] if len(state.present) > 1 else []
    if len(state.present) > rules.players[0]:
        choices.append(offer(f"{state.turn} has left", Leave(player=state.turn)))
    return choices + [offer(f"{name} is back", Join(player=name)) for name in state.absent]


def _take(session: Session, verdict: Verdict) -> None:
    if not isinstance(verdict, Call | Ask):
        raise Refused(_NOT_NOW)
    session.take(verdict, "button")


_Actions = dict[str, Callable[[Session], None]]
_IN_PLAY: _Actions = {"roll": take_turn, "undo": undo, "hold roll": open_list, "hold undo": pause}

# Holding both buttons shuts the rig down in every situation.
PRESSES: dict[str, _Actions] = {
    "menu": {"roll": take_choice, "undo": next_choice, "hold roll": choose_first, "hold undo": go_back},
    "playing": _IN_PLAY,
    "mismatch": _IN_PLAY,
    "question": {"roll": first_answer, "undo": other_answer, "hold roll": neither, "hold undo": pause},
    "list": {"roll": first_answer, "undo": other_answer, "hold undo": close_list},
    "paused": {"roll": resume, "undo": undo, "hold roll": open_menu},
    "over": {"roll": play_again, "undo": undo, "hold roll": open_menu},
    "calibrating": {"hold undo": give_up_calibration},
}
