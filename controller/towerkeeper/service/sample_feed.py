"""Internal: hands the rig's raw samples to `towerkeeper record`, which asks for them again and again."""

from math import inf
from typing import Any

from msgspec.structs import replace

from towerkeeper.detect import Memory
from towerkeeper.games import Game
from towerkeeper.recordings.buffer import SampleBuffer
from towerkeeper.recordings.setup import Setup
from towerkeeper.service.core import Core
from towerkeeper.service.idle import IdleMode
from towerkeeper.service.imu_selection import ImuSelector
from towerkeeper.service.messages import Samples

PATIENCE_S = 60.0
"""Samples are kept for this long after the last request, in case the reader's disk stalls."""

MAX_BYTES = 1 << 19


class SampleFeed:
    """It disturbs no game, and keeps no samples until it is read."""

    def __init__(self, core: Core, idle: IdleMode, imu: ImuSelector) -> None:
        self._core, self._idle, self._imu = core, idle, imu
        self._buffer = SampleBuffer(MAX_BYTES)
        self._read_at = -inf
        core.subscribe(self._on_samples, Samples)

    def read(self, game: Game, after: float | None) -> dict[str, Any]:
        """The samples since that time on the service's clock. The first request gives none."""
        core, self._read_at = self._core, self._core.stepped_at
        self._idle.stay_awake()
        self._imu.preferred = "tower" if game.tower.rocks else "plate"
        setup = Setup.of(game.rules.name, core.tuning.settings(game), Memory())
        setup = replace(setup, counts_per_gram=core.calibration.counts_per_gram)  # None, if it is not known.
        samples = [] if after is None else list(self._buffer.samples(after))
        return {"now": core.stepped_at, "setup": setup, "health": core.health(), "samples": samples}

    def _on_samples(self, samples: Samples) -> None:
        if self._core.stepped_at - self._read_at < PATIENCE_S:
            self._buffer.add(samples)
            self._idle.stay_awake()
        else:
            self._imu.preferred = None
