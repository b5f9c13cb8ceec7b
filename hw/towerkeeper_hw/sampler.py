"""The one owner of the bus and the serial port."""

from queue import Empty, SimpleQueue

from towerkeeper_hw.config import ImuPlace, RigConfig
from towerkeeper_hw.connection import Connection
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
            self._imu = Feed("IMU", Connection("IMU", self._mpu, clock), mpu6050.RATE_HZ)
        if bus and config.has_nau7802:
            self._scale = ScaleFeed(
                Connection("scale", Nau7802(config, bus, clock), clock), config.scale.rate_hz
            )
        if bus and config.display.fitted:
            self._display = Connection("display", Ht16k33(config, bus, clock), clock)
        if config.has_pico:
            self._pico = Connection("Pico", Pico(config, ports), clock, _USB_REMEDY, _GARBAGE_REMEDY)
        if self._pico and config.has_hx711:
            self._scale = ScaleFeed(self._pico, config.scale.rate_hz)
        self._feeds = [feed for feed in (self._scale, self._imu) if feed]
        self._pacers = [feed.connection for feed in self._feeds]
        self._others = [
            connection
            for connection in (self._display, self._pico)
            if connection and connection not in self._pacers
        ]
        self._strip: tuple[Rgb, ...] = ()
        self._strip_sent: tuple[float, tuple[Rgb, ...]] | None = None
        self._two_imus = config.imu.tower_address is not None
        self._longest_s = _IDLE_S
        self.alive_at = clock.now()
        self.resting = False
        """Nobody wants samples. The sensors are only glanced at, unless one needs watching."""
        self.glancing = False

    def poll(self) -> float:
        """Serves whatever is due, and returns when to come again."""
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
        for connection in self._pacers:
            if (at := connection.due_at) < due_at and not (self.glancing and connection.connected):
                due_at = at
        return due_at

    def hurry(self, hurried: bool) -> None:
        self._longest_s = _IDLE_S if hurried else UNHURRIED_S
        for connection in self._pacers:
            connection.source.unhurried = not hurried

    def use_imu(self, place: ImuPlace | None) -> None:
        if self._mpu:
            self._mpu.place = place

    def use_gain(self, counts_per_gram: float) -> None:
        if self._scale:
            self._scale.drift.counts_per_gram = counts_per_gram

    def take(self, timeout_s: float) -> list[Batch]:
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
        others = all(connection.connected or connection.problem for connection in self._others)
        return others and all(feed.tried(self._clock.now()) for feed in self._feeds)

    def health(self) -> Health:
        now = self._clock.now()
        parts = (self._imu, self._scale, self._display, self._pico)
        return Health(*(part.health(now) if part else _NOT_FITTED for part in parts))

    def close(self) -> None:
        self.show(Outputs())
        if self._display and self._display.connected:
            self._display.step()
        for connection in self._pacers + self._others:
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
