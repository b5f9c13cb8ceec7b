"""The whole rig, as the service sees it: samples and presses in, lights and sound out."""

import os
import sys
import threading
from contextlib import ExitStack, suppress
from typing import Self

from msgspec.structs import replace

from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.drivers.console import Console
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.health import Health
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.ports import Ports
from towerkeeper_hw.sampler import Sampler
from towerkeeper_hw.samples import Batch

# Each bus transaction gives up the GIL. At the default 5 ms, getting it back from a busy thread four
# times a pass takes longer than the scale keeps a result.
_SWITCH_INTERVAL_S = 0.0005
# On Linux this moves one thread only. Where it is not allowed, the service's unit sets Nice= instead.
_SAMPLER_NICE = -10
# A plain sleep costs less than one that can be cut short.
_PLAIN_SLEEP_S = 0.021
_JOIN_S = 2.0
_COLLECT_S = 0.1


class Rig(Sampler):
    """Adds the console's pins and a thread. Raises HardwareError without its bus or its pins.

    An absent chip is only retried, and reported.
    """

    def __init__(self, config: RigConfig, ports: Ports) -> None:
        self._ports = ports
        self.imu_misplaced: HardwareError | None = None
        """Set by whoever knows what the IMU should have felt. Health tells of it."""
        self.test_pattern: Outputs | None = None
        """While it is set, `show` shows this instead. Any thread may set it."""
        self._open(config)

    def refit(self, config: RigConfig) -> None:
        """Opens everything anew if the parts differ. It belongs to the thread that calls `show`."""
        if any(getattr(config, key) != getattr(self._config, key) for key in RigConfig.__struct_fields__):
            started, place = self._thread, self._mpu and self._mpu.place
            self.close()
            self._open(config)
            self.use_imu(place)
            if started:
                self.start()

    def _open(self, config: RigConfig) -> None:
        self._config, ports = config, self._ports
        with ExitStack() as opened:
            bus = ports.open_bus() if config.needs_i2c else None
            if bus:
                opened.callback(bus.close)
            # The pins are claimed before any chip is touched, so a second copy cannot disturb the first.
            self._console = Console(config.pins, ports.open_pins())
            opened.callback(self._console.close)
            super().__init__(config, ports, bus)
            opened.callback(super().close)
            self._opened = opened.pop_all()
        self._shown = Outputs()
        self._thread: threading.Thread | None = None
        self._hurried = True
        self._wake = threading.Event()

    def start(self) -> None:
        """Calls `poll` on a thread of its own, in real time."""
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_INTERVAL_S))
        self._thread = threading.Thread(target=self._run, name="sampler", daemon=True)
        self._thread.start()

    def collect(self, seconds: float) -> list[Batch]:
        """Lets this much time pass, real or virtual, started or not, and takes all that was sampled."""
        clock, batches = self._clock, []
        until = clock.now() + seconds
        while clock.now() < until:
            wake_at = clock.now() + _COLLECT_S if self._thread else self.poll()
            clock.sleep(min(wake_at, until) - clock.now())
            batches += self.take()
        return batches

    def rest(self, resting: bool) -> None:
        """At rest no samples are handed on, and next to no time is spent. Health goes on."""
        if resting != self.resting:
            self.resting = resting
            self._wake.set()

    def hurry(self, hurried: bool) -> None:
        if hurried != self._hurried:
            self._hurried = hurried
            super().hurry(hurried)
            if hurried:
                self._wake.set()

    def pressed(self) -> frozenset[str]:
        """The buttons whose contacts are closed at this instant."""
        return self._console.pressed()

    def show(self, outputs: Outputs) -> None:
        """The pins change at once; the display and the strip with the sampler's next pass."""
        if (outputs := self.test_pattern or outputs) != self._shown:
            before, self._shown = self._shown, outputs
            self._console.show(outputs)
            super().show(outputs)
            if (outputs.display, outputs.strip) != (before.display, before.strip):
                self._wake.set()

    def health(self) -> Health:
        health, error = super().health(), self.imu_misplaced
        if not (error and health.imu.ok):
            return health
        imu = replace(health.imu, ok=False, faulty=True, detail=error.detail, remedy=error.remedy)
        return replace(health, imu=imu)

    def close(self) -> None:
        """Turns everything off and lets go of it."""
        thread, self._thread, self.test_pattern = self._thread, None, None
        self._wake.set()
        if thread:
            thread.join(_JOIN_S)
        self.show(Outputs())
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _SAMPLER_NICE)
        while self._thread is threading.current_thread():
            wait_s = self.poll() - self._clock.now()
            if wait_s > _PLAIN_SLEEP_S:
                self._wake.wait(wait_s)
                self._wake.clear()
            else:
                self._clock.sleep(wait_s)
