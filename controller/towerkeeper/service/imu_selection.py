"""Internal: picks the IMU that the game needs, and notices one that is not where it should be."""

from math import inf

from towerkeeper.detect import Event
from towerkeeper.referee.view import View
from towerkeeper.service.core import Core
from towerkeeper.service.messages import Tick
from towerkeeper_hw.config import ImuPlace
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.rig import Rig

_LOOK_EVERY_S = 0.1
# One piece swings a tower that rocks by degrees. An IMU that lies still wavers by a tenth of one.
_PIECES, _SWAY_DEGREES = 3, 0.5
# A plate gives by a degree or two at most. For less time than this, someone may be moving the rig.
_LEAN_DEGREES, _LEAN_S = 10.0, 2.0

NOT_ON_THE_TOWER = HardwareError(
    "The IMU is not on the tower: pieces go on, and it feels no sway. Tips are being missed.",
    "Fix it to the tower's base, and start the game again. With two IMUs, check imu.tower_address.",
)
NOT_UNDER_THE_PLATE = HardwareError(
    "The IMU is not under the plate: it leans, which the plate cannot.",
    "Put it back under the plate, and start the game again. With two IMUs, check imu.address.",
)


class ImuSelector:
    def __init__(self, rig: Rig, core: Core) -> None:
        self._rig, self._core = rig, core
        self._place: ImuPlace | None = None
        self.required: ImuPlace | None = None
        """A calibration or a drill needs the IMU of this place, whatever the game."""
        self.preferred: ImuPlace | None = None
        """`record` reads this one, unless a game needs the other."""
        self._serial: int | None = None
        self._pieces, self._swayed = 0, False
        self._looked_at = self._level_at = -inf
        self._on_view(core.view)
        core.subscribe(self._on_view, View)
        core.subscribe(self._on_event, Event)
        core.subscribe(self._on_tick, Tick)

    def _on_tick(self, now: float) -> None:
        self._rig.use_imu(self.required or self._place or self.preferred)
        if not self._place or self._swayed or now - self._looked_at < _LOOK_EVERY_S:
            return
        self._looked_at = now
        if self._core.view.paused or (tilt_degrees := self._core.reading.tilt_degrees) is None:
            self._level_at = now
        elif self._place == "tower":
            self._swayed = tilt_degrees > _SWAY_DEGREES
            self._rig.imu_misplaced = (
                NOT_ON_THE_TOWER if self._pieces >= _PIECES and not self._swayed else None
            )
        else:
            self._level_at = now if tilt_degrees < _LEAN_DEGREES else self._level_at
            self._rig.imu_misplaced = NOT_UNDER_THE_PLATE if now - self._level_at > _LEAN_S else None

    def _on_event(self, event: Event) -> None:
        if event.event == "placed" and event.sure and not self._core.view.paused:
            self._pieces += self._core.reading.tilt_degrees is not None

    def _on_view(self, view: View) -> None:
        place: ImuPlace | None = None
        if view.state and not view.state.over:
            place = "tower" if self._core.games[view.state.game].tower.rocks else "plate"
        if (view.serial, place) != (self._serial, self._place):
            self._serial, self._place = view.serial, place
            self._pieces, self._swayed, self._level_at = 0, False, self._core.stepped_at
            self._rig.imu_misplaced = None
