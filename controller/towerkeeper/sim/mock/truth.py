"""Turns what a virtual table did into the lines of `truth.jsonl`."""

from typing import Any

from towerkeeper.sim import REARM_DEGREES, TIP_DEGREES
from towerkeeper.sim.pieces import Deed

# No attitude filter is better than this, so a tilt that comes nearer to a limit is not judged.
MARGIN_DEGREES = 1.0

# What an act is called when nothing was put on or lifted off in it. The rest are `touch`.
_ACTIONS = {
    **dict.fromkeys(("knock", "drop", "hop"), "knock"),
    **dict.fromkeys(("bump", "lean-on", "roll-dice", "move-rig"), "bump"),
    **dict.fromkeys(("wait", "lean"), "idle"),
}


class TipLabeller:
    """Follows the true tilt, to say whether each call holds a tip."""

    def __init__(self) -> None:
        self._surely_armed = True
        self._armed_when_near: bool | None = None
        self._peak = 0.0

    def see(self, degrees: float) -> None:
        self._peak = max(self._peak, degrees)
        if degrees < TIP_DEGREES - REARM_DEGREES - MARGIN_DEGREES:
            self._surely_armed = True
        elif degrees > TIP_DEGREES - MARGIN_DEGREES:
            if self._armed_when_near is None:
                self._armed_when_near = self._surely_armed
            self._surely_armed = False

    def end_call(self) -> bool | None:
        """Whether the call held a tip, or None if a good detector could go either way."""
        peak, armed = self._peak, self._armed_when_near
        self._peak, self._armed_when_near = 0.0, None
        if armed is None:
            return False
        return True if armed and peak > TIP_DEGREES + MARGIN_DEGREES else None


def truth_line(act: str, start: float, end: float, deeds: list[Deed], tip: bool | None) -> dict[str, Any]:
    def times(*whats: str) -> list[float]:
        return [round(deed.at, 3) for deed in deeds if deed.what in whats]

    line = {
        "from": round(start, 3),
        "to": round(end, 3),
        "action": "place" if times("placed") else "lift" if times("removed") else _ACTIONS.get(act, "touch"),
        "released_at": max(times("placed", "removed"), default=None),
        "net_grams": round(sum((deed.grams for deed in deeds), 0.0), 3),
        "fell_pieces": len(times("fell")),
        "fell_at": min(times("fell"), default=None),
        "tip": tip,
        "tipped_at": min(times("tipped")) if tip else None,
    }
    return line | {"gradual": True} if act == "pour" else line
