"""Internal: lets the rig rest while no game is on and nobody is looking."""

from collections.abc import Callable
from math import inf

from towerkeeper.service.core import Core
from towerkeeper_hw.rig import Rig

REST_S = 0.05
"""Shorter than a press, so that a rig which rests misses none."""
LINGER_S = 5.0
"""After a press, a request or a look. Long enough to measure the sensors' rates afresh."""
AFTER_A_GAME_S = 30.0
"""The table is watched for this long after a game, since its last call may still be undone."""


class IdleMode:
    """`step` belongs to the core's thread. Unless someone calls it, the rig never rests."""

    def __init__(self, rig: Rig, core: Core) -> None:
        self._rig, self._core = rig, core
        self._played_until = -inf
        self.resting = False
        self.stay_awake()

    def stay_awake(self) -> None:
        """For any thread. Whoever wants samples with no game on calls it every second or so."""
        self._wanted_until = self._core.stepped_at + LINGER_S

    def doze(self, sleep: Callable[[float], None]) -> None:
        """Until the next frame of the lights. The buttons are looked at in between, which costs far less."""
        sleep(REST_S)
        if not self._rig.pressed() and self._core.stepped_at > self._wanted_until:
            sleep(REST_S)

    def step(self) -> None:
        now, view = self._core.stepped_at, self._core.view
        if view.state and not view.state.over:
            self._played_until = now + AFTER_A_GAME_S
        elif self._rig.pressed():
            self.stay_awake()
        self.resting = now > self._wanted_until and now > self._played_until
        self._rig.rest(self.resting)
