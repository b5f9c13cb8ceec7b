"""Internal: picks the IMU that the game needs, and notices one that is not where it should be."""

from math import inf

from towerkeeper.detect import Event
from towerkeeper.referee.view import View
from towerkeeper.service.core import Core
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
        self._lent_to: ImuPlace | None = None
        self._preferred: ImuPlace | None = None
        self._serial: int | None = None
        self._pieces, self._swayed = 0, False
        self._looked_at = self._level_at = -inf
        self._follow(core.view)
        core.subscribe(self._hear, View, Event)

    def lend(self, place: ImuPlace | None) -> None:
        """A calibration needs the IMU of this place, whatever the game. None gives it back."""
        self._lent_to = place
        self._rig.use_imu(place or self._place or self._preferred)

    def prefer(self, place: ImuPlace | None) -> None:
        """`record` reads the IMU of this place, unless a game or a calibration needs the other."""
        self._preferred = place
        self.lend(self._lent_to)

    def step(self, now: float) -> None:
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

    def _hear(self, news: View | Event) -> None:
        if isinstance(news, View):
            self._follow(news)
        elif news.event == "placed" and news.sure and not self._core.view.paused:
            self._pieces += self._core.reading.tilt_degrees is not None

    def _follow(self, view: View) -> None:
        place: ImuPlace | None = None
        if view.state and not view.state.over:
            place = "tower" if self._core.games[view.state.game].tower.rocks else "plate"
        if (view.serial, place) != (self._serial, self._place):
            self._serial, self._place = view.serial, place
            self._pieces, self._swayed, self._level_at = 0, False, self._core.stepped_at
            self._rig.imu_misplaced = None
            self.lend(self._lent_to)
