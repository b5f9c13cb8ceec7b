"""Tells a press that is meant from one that comes from habit."""

from math import inf

from towerkeeper.referee.buttons import Gesture
from towerkeeper.referee.view import View

# Someone who expects nothing takes about this long to see a light, and to stop a hand that is on its way.
NOTICE_S = 1.0
RESULT_S = 1.5
# A finger that comes down again sooner than this is still tapping.
TAPPING_S = 0.4


class HabitGuard:
    """Players have noticed what the rig shows once it has stood a while, and they have stopped tapping."""

    def __init__(self) -> None:
        self._shown: object = None
        self._noticed_at = inf

    def show(self, view: View, now: float) -> None:
        if (shown := _what_is_shown(view)) != self._shown:
            over = view.state and view.state.over
            self._shown, self._noticed_at = shown, now + (RESULT_S if over else NOTICE_S)

    def had_noticed(self, view: View, gesture: Gesture) -> bool:
        """`view` is what the gesture would act on. On a slow disk it may not have been shown yet."""
        if _what_is_shown(view) == self._shown and gesture.down_at >= self._noticed_at:
            return True
        self._noticed_at = max(self._noticed_at, gesture.up_at + TAPPING_S)
        return False


def _what_is_shown(view: View) -> object:
    question = view.question and view.question.id
    return view.serial, view.state and view.state.phase, question, view.paused, view.calibrating
