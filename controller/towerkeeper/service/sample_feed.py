"""Internal: hands the rig's raw samples to `towerkeeper record`, which asks for them again and again."""

from collections.abc import Callable
from math import inf
from typing import Any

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
    """It disturbs no game, and costs nothing until it is read."""

    def __init__(self, core: Core, idle: IdleMode, imu: ImuSelector) -> None:
        self._core, self._idle, self._imu = core, idle, imu
        self._buffer = SampleBuffer(MAX_BYTES)
        self._read_at = -inf
        self._unsubscribe: Callable[[], None] | None = None

    def read(self, game: Game, after: float | None) -> dict[str, Any]:
        """The samples since that time on the service's clock. The first request gives none."""
        core, self._read_at = self._core, self._core.stepped_at
        self._idle.stay_awake()
        self._imu.prefer("tower" if game.tower.rocks else "plate")
        self._unsubscribe = self._unsubscribe or core.subscribe(self._on_samples, Samples)
        settings = core.tuning.settings(game)
        setup = Setup(
            game=game.rules.name,
            piece_grams=settings.piece_grams,
            counts_per_gram=core.calibration.counts_per_gram,
            tip_degrees=settings.tip_degrees,
        )
        samples = [] if after is None else list(self._buffer.samples(after))
        return {"now": core.stepped_at, "setup": setup, "health": core.health(), "samples": samples}

    def _on_samples(self, samples: Samples) -> None:
        self._buffer.add(samples)
        self._idle.stay_awake()
        if self._unsubscribe and self._core.stepped_at - self._read_at > PATIENCE_S:
            self._unsubscribe()
            self._unsubscribe = None
            self._imu.prefer(None)
