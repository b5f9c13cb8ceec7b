"""The whole rig, as the service sees it: samples and presses in, lights and sound out."""

import os
import sys
import threading
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Self

from msgspec.structs import replace

from towerkeeper_hw.config import ImuPlace, RigConfig
from towerkeeper_hw.connection import Connection
from towerkeeper_hw.drift import USUAL_COUNTS_PER_GRAM
from towerkeeper_hw.drivers import mpu6050
from towerkeeper_hw.drivers.console import Console
from towerkeeper_hw.drivers.ht16k33 import Ht16k33
from towerkeeper_hw.drivers.nau7802 import Nau7802
from towerkeeper_hw.drivers.pico import Pico
from towerkeeper_hw.drivers.source import UNHURRIED_S
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.feed import Feed, ScaleFeed
from towerkeeper_hw.health import Health, SensorHealth
from towerkeeper_hw.i2c import GuardedBus
from towerkeeper_hw.outputs import Outputs
from towerkeeper_hw.ports import Bus, Ports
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
# Ten seconds of passes. A reader that is further behind has hung.
_QUEUE_PASSES = 800
# With no sensor to set the pace, the display and the strip still follow within a frame or two.
_IDLE_S = 0.02
# Between reads at rest. One read can fail without the part counting as gone.
_GLANCE_S = 0.2
_USB_REMEDY = "Reseat the Pico's USB cable, or try a shorter one."
_GARBAGE_REMEDY = "Close other programs on its port, try another USB cable, or flash it again."
_SLOW_I2C = "Run the I2C bus at 400 kHz, and stop other programs that keep the Pi busy."
_SLOW_HX711 = "Tie the HX711's RATE pin high for 80, or set scale.rate_hz to what the board gives."
_NOT_FITTED = SensorHealth(detail="Not fitted.")


class Rig:
    """Polls every part, and queues their samples. Raises HardwareError without its bus or its pins.

    An absent chip is only retried, and reported. `poll` belongs to one thread, and `show` to one.
    """

    def __init__(self, config: RigConfig, ports: Ports) -> None:
        self._ports, self._clock = ports, ports.clock
        self.imu_misplaced: HardwareError | None = None
        """Set by the service when the IMU does not feel what the game needs. `health` reports it."""
        self.test_pattern: Outputs | None = None
        """While it is set, `show` shows this instead. Any thread may set it."""
        self._open(config)

    def _open(self, config: RigConfig) -> None:
        self._config, ports = config, self._ports
        with ExitStack() as opened:
            bus = ports.open_bus() if config.needs_i2c else None
            if bus:
                opened.callback(bus.close)
            # The pins are claimed before any chip is touched, so a second copy cannot disturb the first.
            self._console = Console(config.pins, ports.open_pins())
            opened.callback(self._console.close)
            self._connect(config, bus and GuardedBus(bus, ports.clock))
            opened.callback(self._disconnect)
            self._opened = opened.pop_all()
        self._shown = Outputs()
        self._thread: threading.Thread | None = None
        self._hurried = True
        self._wake = threading.Event()
        self._queue: SimpleQueue[list[Batch]] = SimpleQueue()
        self.alive_at = ports.clock.now()
        """When the last pass began."""
        self._resting = self._glancing = False

    def _connect(self, config: RigConfig, bus: Bus | None) -> None:
        clock, ports = self._clock, self._ports
        self._mpu = self._imu = self._scale = self._display = self._pico = None
        if bus and config.imu.fitted:
            self._mpu = mpu6050.Mpu6050(config, bus, clock)
            self._imu = Feed("IMU", Connection("IMU", self._mpu, clock), mpu6050.RATE_HZ, _SLOW_I2C)
        if bus and config.has_nau7802:
            self._scale = ScaleFeed(
                Connection("scale", Nau7802(config, bus, clock), clock), config.scale.rate_hz, _SLOW_I2C
            )
        if bus and config.display.fitted:
            self._display = Connection("display", Ht16k33(config, bus, clock), clock)
        if config.has_pico:
            self._pico = Connection("Pico", Pico(config, ports), clock, _USB_REMEDY, _GARBAGE_REMEDY)
        if self._pico and config.has_hx711:
            self._scale = ScaleFeed(self._pico, config.scale.rate_hz, _SLOW_HX711)
        self._feeds = [feed for feed in (self._scale, self._imu) if feed]
        self._sensors = [feed.connection for feed in self._feeds]
        self._others = [each for each in (self._display, self._pico) if each and each not in self._sensors]

    def _disconnect(self) -> None:
        if self._display and self._display.connected:
            self._display.step()
        for connection in self._sensors + self._others:
            connection.source.close()

    def refit(self, config: RigConfig) -> None:
        """Opens everything anew if the parts differ. It belongs to the thread that calls `show`."""
        if any(getattr(config, key) != getattr(self._config, key) for key in RigConfig.__struct_fields__):
            started, place = self._thread, self._mpu.place if self._mpu else None
            self.close()
            self._open(config)
            self.use_imu(place)
            if started:
                self.start()

    def start(self) -> None:
        """Calls `poll` on a thread of its own, in real time."""
        sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH_INTERVAL_S))
        self._thread = threading.Thread(target=self._run, name="sampler", daemon=True)
        self._thread.start()

    def poll(self) -> float:
        """Serves whatever is due. Returns when the next pass is due, which may be past."""
        self.alive_at = now = self._clock.now()
        self._glancing = self._resting and not any(feed.needs_watching(now) for feed in self._feeds)
        if self._mpu and self._imu:
            self._mpu.resting = self._glancing
            if self._imu.connection.connected and not self._mpu.is_in_place:
                self._imu.connection.start_over()
        self._sample(now)
        # These never wake the sampler, and are served in the sensors' passes.
        for connection in self._others:
            if connection.due_at <= now:
                connection.step()
        due_at = now + (_GLANCE_S if self._glancing else _IDLE_S if self._hurried else UNHURRIED_S)
        for connection in self._sensors:
            if (at := connection.due_at) < due_at and not (self._glancing and connection.connected):
                due_at = at
        return due_at

    def use_imu(self, place: ImuPlace | None) -> None:
        """Which of two IMUs to read. With None, as at first, it is whichever answers."""
        if self._mpu:
            self._mpu.place = place

    def use_gain(self, counts_per_gram: float | None) -> None:
        """Gives the scale's gain, so that health can report its drift in grams."""
        if self._scale:
            self._scale.drift.counts_per_gram = counts_per_gram or USUAL_COUNTS_PER_GRAM

    def take(self, timeout_s: float = 0.0) -> list[Batch]:
        """All that has been sampled. Waits up to `timeout_s` of real time for the first."""
        try:
            batches = self._queue.get(timeout_s > 0, max(timeout_s, 0.0))
        except Empty:
            return []
        while not self._queue.empty():
            batches += self._queue.get()
        return batches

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
        """At rest no samples are handed on. Sensors are read just often enough to report their health."""
        if resting != self._resting:
            self._resting = resting
            self._wake.set()

    def hurry(self, hurried: bool) -> None:
        """Unhurried, samples come twenty times a second, or at once if a NAU7802's reading jumps."""
        if hurried != self._hurried:
            self._hurried = hurried
            for connection in self._sensors:
                connection.source.unhurried = not hurried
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
            if self._display and isinstance(display := self._display.source, Ht16k33):
                display.text = outputs.display
            if self._pico and outputs.strip != before.strip and isinstance(pico := self._pico.source, Pico):
                pico.show(outputs.strip)
            if (outputs.display, outputs.strip) != (before.display, before.strip):
                self._wake.set()

    @property
    def ready(self) -> bool:
        """Start-up is over: each fitted part works, or has failed. It takes about a second."""
        others = all(connection.connected or connection.problem for connection in self._others)
        return others and all(feed.has_started(self._clock.now()) for feed in self._feeds)

    def health(self) -> Health:
        now, parts = self._clock.now(), (self._imu, self._scale, self._display, self._pico)
        imu, *others = (part.health(now) if part else _NOT_FITTED for part in parts)
        if (error := self.imu_misplaced) and imu.ok:
            imu = replace(imu, ok=False, faulty=True, detail=error.detail, remedy=error.remedy)
        return Health(imu, *others)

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

    def _sample(self, now: float) -> None:
        """The IMU is read along with each reading of the scale, so that the reader wakes once for both."""
        taken: list[Batch] = []
        # A weight that waited in the Pico's port while later frames were handed on would be dated late.
        imu_due = self._imu and self._imu.connection.due_at <= now
        for feed in self._feeds:
            along = taken or self._glancing or (imu_due and feed.connection is self._pico)
            if (along and feed.connection.connected) or feed.connection.due_at <= now:
                batch = feed.step(self._glancing)
                if batch.samples and self._queue.qsize() >= _QUEUE_PASSES:
                    feed.discard(batch)
                elif batch.samples:
                    taken.append(batch)
        if taken and not (self._resting or self._glancing):
            self._queue.put(taken)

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
