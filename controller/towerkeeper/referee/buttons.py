"""Raw button levels -> gestures, on the passed-in clock."""

from dataclasses import dataclass
from typing import NamedTuple

DEBOUNCE_S = 0.03  # Worn contacts chatter for 20 ms.
HOLD_S = 0.8
STUCK_S = 4.0  # Nobody holds a button this long: it is stuck, or something lies on it.
TOGETHER_S = 0.4
SHUT_DOWN_S = 3.0

CONSOLE = ("roll", "undo")


class Gesture(NamedTuple):
    name: str
    """A button's name, "hold " and that name, "hold both", or "mute"."""
    down_at: float
    up_at: float


@dataclass(slots=True)
class _Press:
    down_at: float
    seen_at: float
    spent: bool = False
    """Both buttons went down together, so its release means nothing."""


class Buttons:
    """One button acts on release, because only then is a hold told from a button that has stuck."""

    def __init__(self) -> None:
        self._down: dict[str, _Press] = {}
        self.holding = False
        """Letting go now would make a hold, which the lights can show."""

    @property
    def idle(self) -> bool:
        return not self._down

    def read(self, pressed: frozenset[str], now: float) -> list[Gesture]:
        if not pressed and not self._down:
            return []
        for name in pressed:
            self._down.setdefault(name, _Press(now, now)).seen_at = now
        released = [name for name, press in self._down.items() if now - press.seen_at >= DEBOUNCE_S]
        gestures = self._both(released)
        for name in released:
            gestures += _gesture(name, self._down.pop(name))
        self.holding = any(
            HOLD_S <= now - press.down_at < STUCK_S and not press.spent for press in self._down.values()
        )
        return gestures

    def _both(self, released: list[str]) -> list[Gesture]:
        roll, undo = (self._down.get(name) for name in CONSOLE)
        if not roll or not undo or roll.spent or undo.spent or abs(roll.down_at - undo.down_at) > TOGETHER_S:
            return []
        down_at, up_at = max(roll.down_at, undo.down_at), min(roll.seen_at, undo.seen_at)
        if up_at - down_at < SHUT_DOWN_S and not any(name in CONSOLE for name in released):
            return []
        roll.spent = undo.spent = True
        if up_at - down_at < HOLD_S:
            return []  # A hand fell on both.
        return [Gesture("hold both" if up_at - down_at >= SHUT_DOWN_S else "mute", down_at, up_at)]


def _gesture(name: str, press: _Press) -> list[Gesture]:
    held_s = press.seen_at - press.down_at
    if press.spent or not DEBOUNCE_S <= held_s < STUCK_S:
        return []
    return [Gesture(name if held_s < HOLD_S else f"hold {name}", press.down_at, press.seen_at)]
