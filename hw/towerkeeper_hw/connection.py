"""Keeps one part connected: sets it up, reads it, and reconnects after any failure."""

import logging
import math
from collections import deque

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.drivers.source import NOTHING, Source, Waits
from towerkeeper_hw.errors import HardwareError, LockedUp
from towerkeeper_hw.health import Finding, SensorHealth
from towerkeeper_hw.samples import Batch

log = logging.getLogger(__name__)

# A glitch is over in milliseconds. A part that is gone is tried four times a second.
_FIRST_RETRY_S = 0.004
_LAST_RETRY_S = 0.25
GRACE_S = 0.5
"""A part that is back within this time never counted as gone. It is five periods of the slowest scale."""
RECENT_S = 5.0
"""For this long, passing trouble is still reported."""

I2C_REMEDY = "Reseat the I2C wires, keep them under 50 cm, and route them away from the LEDs' wires."


class Connection:
    """`flaky_remedy` is the advice for repeated dropouts. With a `note_remedy`, a note counts as a fault."""

    def __init__(
        self, name: str, source: Source, clock: Clock, flaky_remedy: str = I2C_REMEDY, note_remedy: str = ""
    ) -> None:
        self.name, self.source = name, source
        self._clock, self._flaky_remedy, self._note_remedy = clock, flaky_remedy, note_remedy
        self._setup: Waits | None = source.connect()
        self._wake_at = -math.inf
        self._retry_s = _FIRST_RETRY_S
        self._dropped_at = deque([-math.inf] * 2, maxlen=2)
        self.connected_at = self._locked_up_at = -math.inf
        self.dropouts = 0
        self.problem: HardwareError | None = None
        """Why it last failed."""

    @property
    def connected(self) -> bool:
        return self._setup is None

    @property
    def due_at(self) -> float:
        return self.source.due_at if self._setup is None else self._wake_at

    def step(self) -> Batch:
        """Reads the part, or takes its set-up one step further."""
        try:
            if self._setup is None:
                return self.source.read()
            if (wait_s := next(self._setup, None)) is not None:
                self._wake_at = self._clock.now() + wait_s
            else:
                self._setup, self._retry_s = None, _FIRST_RETRY_S
                self.connected_at = self._clock.now()
        except (OSError, HardwareError) as error:
            self._fail(error)
        return NOTHING

    def start_over(self) -> None:
        """Connects again, without counting a failure."""
        self.source.close()
        self._setup, self._wake_at = self.source.connect(), -math.inf

    def _fail(self, error: OSError | HardwareError) -> None:
        now = self._clock.now()
        if self.connected:
            log.debug("The %s dropped out: %s", self.name, error)
            self.dropouts += 1
            if isinstance(error, LockedUp):
                self._locked_up_at = now
            else:
                self._dropped_at.append(now)
        if isinstance(error, OSError):
            error = HardwareError(f"The {self.name} does not answer ({error}).", self._flaky_remedy)
        self.problem = error.with_traceback(None)
        self.start_over()
        self._wake_at = now + self._retry_s
        self._retry_s = min(2 * self._retry_s, _LAST_RETRY_S)

    def finding(self, now: float) -> Finding:
        """What to report while the part works."""
        if now - self._dropped_at[0] < RECENT_S:
            detail = f"The {self.name} keeps dropping out, with errors on its wires."
            return Finding(detail, self._flaky_remedy, faulty=True)
        if isinstance(self.problem, LockedUp):
            return self.failure()
        if now - self._locked_up_at < RECENT_S:  # A reset can be quicker than anyone looks.
            return Finding(f"The {self.name} was frozen or jammed, and a reset has cured it.")
        note = self.source.note
        return Finding(note, self._note_remedy, faulty=bool(self._note_remedy)) if note else Finding()

    def failure(self) -> Finding:
        """What to report while it does not."""
        if problem := self.problem:
            return Finding(problem.detail, problem.remedy, faulty=True)
        return Finding(f"The {self.name} is starting.")

    def health(self, now: float) -> SensorHealth:
        ok = self.connected or now - self._dropped_at[-1] < GRACE_S
        finding = self.finding(now) if ok else self.failure()
        return SensorHealth(True, ok, 0.0, 0, *finding, dropouts=self.dropouts)
