"""Polls every part on the I2C bus and the serial port, and queues their samples."""

from queue import Empty, SimpleQueue

from towerkeeper_hw.config import ImuPlace, RigConfig
from towerkeeper_hw.connection import Connection
from towerkeeper_hw.drift import USUAL_COUNTS_PER_GRAM
from towerkeeper_hw.drivers import mpu6050
from towerkeeper_hw.drivers.ht16k33 import Ht16k33
from towerkeeper_hw.drivers.nau7802 import Nau7802
from towerkeeper_hw.drivers.pico import Pico
from towerkeeper_hw.drivers.source import UNHURRIED_S
from towerkeeper_hw.feed import Feed, ScaleFeed
from towerkeeper_hw.health import Health, SensorHealth
from towerkeeper_hw.i2c import GuardedBus
from towerkeeper_hw.outputs import Outputs, Rgb
from towerkeeper_hw.ports import Bus, Ports
from towerkeeper_hw.samples import Batch

# Ten seconds of passes. A reader that is further behind has hung.
_QUEUE_PASSES = 800
# With no sensor to set the pace, the display and the strip still follow within a frame or two.
_IDLE_S = 0.02
# At rest. One glance can miss without the part counting as gone.
_GLANCE_S = 0.2
_USB_REMEDY = "Reseat the Pico's USB cable, or try a shorter one."
_GARBAGE_REMEDY = "Close other programs on its port, try another USB cable, or flash it again."
_SLOW_I2C = "Run the I2C bus at 400 kHz, and stop other programs that keep the Pi busy."
_SLOW_HX711 = "Tie the HX711's RATE pin high for 80, or set scale.rate_hz to what the board gives."
_NOT_FITTED = SensorHealth(detail="Not fitted.")


class Sampler:
    """`poll` belongs to one thread. The rest may be called from any."""

    def __init__(self, config: RigConfig, ports: Ports, bus: Bus | None) -> None:
        self._clock = clock = ports.clock
        self._queue: SimpleQueue[list[Batch]] = SimpleQueue()
        self._mpu = self._imu = self._scale = self._display = self._pico = None
        bus = bus and GuardedBus(bus, clock)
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
        self._others = [
            connection
            for connection in (self._display, self._pico)
            if connection and connection not in self._sensors
        ]
        self._strip: tuple[Rgb, ...] = ()
        self._strip_sent: tuple[float, tuple[Rgb, ...]] | None = None
        self._two_imus = config.imu.tower_address is not None
        self._longest_s = _IDLE_S
        self.alive_at = clock.now()
        """When the last pass began."""
        self.resting = False
        """Nobody wants samples. The sensors are only glanced at, unless one needs watching."""
        self.glancing = False

    def poll(self) -> float:
        """Serves whatever is due. Returns when the next pass is due, which may be past."""
        self.alive_at = now = self._clock.now()
        self.glancing = self.resting and not any(feed.needs_watching(now) for feed in self._feeds)
        if self._mpu and self._imu:
            self._mpu.resting = self.glancing
            if self._two_imus and self._imu.connection.connected and not self._mpu.is_in_place:
                self._imu.connection.start_over()
        if self._pico:
            self._send_strip(self._pico)
        self._sample(now)
        # These never wake the sampler: they ride on the sensors' passes.
        for connection in self._others:
            if connection.due_at <= now:
                connection.step()
        due_at = now + (_GLANCE_S if self.glancing else self._longest_s)
        for connection in self._sensors:
            if (at := connection.due_at) < due_at and not (self.glancing and connection.connected):
                due_at = at
        return due_at

    def hurry(self, hurried: bool) -> None:
        """Unhurried, samples come twenty times a second, or at once if a NAU7802's reading jumps."""
        self._longest_s = _IDLE_S if hurried else UNHURRIED_S
        for connection in self._sensors:
            connection.source.unhurried = not hurried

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

    def show(self, outputs: Outputs) -> None:
        self._strip = outputs.strip
        if self._display and isinstance(display := self._display.source, Ht16k33):
            display.text = outputs.display

    @property
    def ready(self) -> bool:
        """Start-up is over: each fitted part works, or has failed. It takes about a second."""
        others = all(connection.connected or connection.problem for connection in self._others)
        return others and all(feed.tried(self._clock.now()) for feed in self._feeds)

    def health(self) -> Health:
        now = self._clock.now()
        parts = (self._imu, self._scale, self._display, self._pico)
        return Health(*(part.health(now) if part else _NOT_FITTED for part in parts))

    def close(self) -> None:
        if self._display and self._display.connected:
            self._display.step()
        for connection in self._sensors + self._others:
            connection.source.close()

    def _sample(self, now: float) -> None:
        """The IMU is read along with each reading of the scale, so that the reader wakes once for both."""
        taken: list[Batch] = []
        # A weight that waited in the Pico's port while later frames were handed on would be dated late.
        imu_due = self._imu and self._imu.connection.due_at <= now
        for feed in self._feeds:
            along = taken or self.glancing or (imu_due and feed.connection is self._pico)
            if (along and feed.connection.connected) or feed.connection.due_at <= now:
                batch = feed.step(self.glancing)
                if batch.samples and self._queue.qsize() >= _QUEUE_PASSES:
                    feed.give_back(batch)
                elif batch.samples:
                    taken.append(batch)
        if taken and not (self.resting or self.glancing):
            self._queue.put(taken)

    def _send_strip(self, connection: Connection) -> None:
        wanted = (connection.connected_at, self._strip)
        if wanted != self._strip_sent and connection.connected and isinstance(connection.source, Pico):
            self._strip_sent = wanted
            connection.source.show(wanted[1])
