"""The MPU6050 and its substitutes: set up through Adafruit's driver, then read from the FIFO in bursts."""

import struct

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import ImuPlace, RigConfig
from towerkeeper_hw.drivers.adafruit import BusAdapter, without_blinka_pins
from towerkeeper_hw.drivers.imu_monitor import ImuMonitor, RawFrame
from towerkeeper_hw.drivers.source import NOTHING, UNHURRIED_S, Source, Waits
from towerkeeper_hw.drivers.timing import FrameClock
from towerkeeper_hw.errors import HardwareError, NeedsReset
from towerkeeper_hw.i2c import check_sda
from towerkeeper_hw.ports import Bus, answers
from towerkeeper_hw.samples import Batch, ImuSample

with without_blinka_pins():
    from adafruit_bus_device.i2c_device import I2CDevice  # type: ignore[import-untyped]
    from adafruit_mpu6050 import MPU6050, Bandwidth, ClockSource, GyroRange, Range

RATE_HZ = 200
CHIPS = {
    0x68: "MPU6050",
    0x70: "MPU6500",
    0x71: "MPU9250",
    0x72: "MPU6500 clone",
    0x73: "MPU9255",
    0x74: "MPU6515",
    0x75: "MPU9250 clone",
    0x78: "MPU6880",
    0x98: "ICM-20689",
}
"""By WHO_AM_I. All but the first have the MPU6500's registers, and at least its 512 bytes of FIFO."""
GENUINE = 0x68

SMPLRT_DIV = 0x19
ACCEL_CONFIG_2 = 0x1D
FIFO_EN = 0x23
ACCEL_OUT = 0x3B
SIGNAL_PATH_RESET = 0x68
USER_CTRL = 0x6A
FIFO_COUNT = 0x72
FIFO_R_W = 0x74
WHO_AM_I = 0x75

_GYRO_AND_ACCEL = 0x78
_FIFO_ON = 0x40
_FIFO_RESET = 0x04
_ALL_PATHS = 0x07

_DIVIDER = 1000 // RATE_HZ - 1
# What SMPLRT_DIV, CONFIG, GYRO_CONFIG and ACCEL_CONFIG hold once the chip is set up.
_SETTINGS = bytes([_DIVIDER, Bandwidth.BAND_94_HZ, GyroRange.RANGE_500_DPS << 3, Range.RANGE_4_G << 3])
_G_PER_COUNT = 1 / 8192
_DPS_PER_COUNT = 1 / 65.5
_FRAME = struct.Struct(">6h")
# In the data registers, the temperature lies between the two sensors.
_REGISTERS = struct.Struct(">3h2x3h")

# Six frames hold a 100 kHz bus for 7 ms, so a backlog never costs the scale a conversion.
_BURST_FRAMES = 6
_UNHURRIED_FRAMES = round(UNHURRIED_S * RATE_HZ) + 2
# A little over a conversion of the scale, so that beside one the IMU never needs a wake-up of its own.
_POLL_S = 0.015
_SILENT_S = 0.1
_POWER_REMEDY = "Check its VCC and ground wires: a dip in power puts it back to sleep."
PLUG_IN = {"plate": "Plug in the IMU under the plate.", "tower": "Plug in the IMU on the tower."}


class _Adafruit(MPU6050):  # type: ignore[misc]
    """Adafruit's driver, less its constructor, which sleeps, can hang, and refuses the substitutes."""

    def __init__(self, bus: Bus, address: int) -> None:
        self.i2c_device = I2CDevice(BusAdapter(bus), address, probe=False)

    def restart(self) -> Waits:
        self._reset = True
        yield 0.1
        if self._reset:
            raise HardwareError("The IMU does not come out of reset.", _POWER_REMEDY)
        self.clock_source = ClockSource.CLKSEL_INTERNAL_X
        self.sleep = False
        # Adafruit's own `_signal_path_reset` is three bits too high, and resets nothing.
        self.i2c_device.write(bytes([SIGNAL_PATH_RESET, _ALL_PATHS]))
        yield 0.1

    def configure(self) -> None:
        self.sample_rate_divisor = _DIVIDER
        self._filter_bandwidth = Bandwidth.BAND_94_HZ
        self._gyro_range = GyroRange.RANGE_500_DPS
        self._accel_range = Range.RANGE_4_G


class Mpu6050(Source):
    due_at = 0.0

    def __init__(self, config: RigConfig, bus: Bus, clock: Clock) -> None:
        self._bus, self._clock = bus, clock
        self._config, self._bus_number = config.imu, config.i2c.bus
        self._address = config.imu.address
        self._frames, self._monitor = FrameClock(RATE_HZ), ImuMonitor(_G_PER_COUNT)
        self._fifo_frames = self._lost = 0
        self._odd = self._streaming = False
        self.identity: int | None = None
        self.place: ImuPlace | None = None
        """Which of two IMUs to connect to."""
        self._burst_frames = _BURST_FRAMES
        self.resting = False
        """The FIFO is off, and a read gives the latest sample alone."""

    @property
    def is_in_place(self) -> bool:
        return self._address in self._config.addresses(self.place)

    @property
    def note(self) -> str | None:
        notes = []
        if (identity := self.identity) and identity != GENUINE:
            notes.append(
                f"It is a substitute chip ({CHIPS[identity]}, WHO_AM_I {identity:#04x}), which works."
            )
        if gravity_g := self._monitor.odd_gravity_g:
            notes.append(
                f"Its accelerometer has an offset, and reads {gravity_g:.2f} g at rest. "
                "That is calibrated away whenever the tower stands upright."
            )
        return " ".join(notes) or None

    def connect(self) -> Waits:
        check_sda(self._bus)
        identity = self._identify()
        chip = _Adafruit(self._bus, self._address)
        # After a mere bus error the chip is as it was left, and a reset would lose a quarter of a second.
        reset = identity != self.identity or chip.sleep or self._settings() != _SETTINGS
        if reset:
            self.identity = None
            yield from chip.restart()
            chip.configure()
            if identity != GENUINE:  # These filter the accelerometer apart from the gyro.
                self._write(ACCEL_CONFIG_2, Bandwidth.BAND_94_HZ)
            self._write(FIFO_EN, _GYRO_AND_ACCEL)
            yield 0.05  # The gyro takes 30 ms to settle.
        self.identity = identity
        self._fifo_frames = (1024 if identity == GENUINE else 512) // _FRAME.size
        self._monitor.restart(self._clock.now(), reset=reset)
        # The chip's clock tells what a bus error cost. The measured rate cannot, since errors lower it.
        interrupted = self._streaming and not reset
        unread = self._empty_fifo()
        self._lost += unread if interrupted else 0

    def read(self) -> Batch:
        try:
            if self.resting:
                return self._read_registers()
            if self._streaming:
                return self._read_fifo()
            self._empty_fifo()
            return NOTHING
        except NeedsReset:
            self.identity = None  # So that connecting again resets it.
            raise

    def _read_registers(self) -> Batch:
        if self._streaming:
            self._write(USER_CTRL, 0)
            self._streaming = False
        frame, now = _REGISTERS.unpack(self._bus.read(self._address, ACCEL_OUT, 14)), self._clock.now()
        samples = [_sample(now, frame)]
        return Batch(samples) if self._monitor.passes(frame, now) else NOTHING

    def _read_fifo(self) -> Batch:
        now, frames = self._clock.now, self._frames
        asked_at = now()
        waiting, odd_bytes = divmod(int.from_bytes(self._bus.read(self._address, FIFO_COUNT, 2)), _FRAME.size)
        answered_at = now()
        burst_frames, behind = self._burst_frames, waiting > self._burst_frames
        unhurried = self.unhurried and not behind
        self._burst_frames = _UNHURRIED_FRAMES if unhurried else _BURST_FRAMES
        self.due_at = asked_at + (UNHURRIED_S if unhurried else 0.0 if behind else _POLL_S)
        # Once, the chip may be in mid-frame. Twice, bytes have gone astray and every frame is shifted.
        shifted, self._odd = self._odd and odd_bytes > 0, odd_bytes > 0
        if shifted:
            self._lost += self._empty_fifo()
        if odd_bytes:
            return NOTHING
        if not waiting:
            if asked_at - frames.last_at > _SILENT_S:
                raise _asleep()
            return NOTHING
        data = self._bus.read(self._address, FIFO_R_W, min(waiting, burst_frames) * _FRAME.size)
        # An overflow drops bytes, not frames, and the host may have stalled since it read the count.
        if waiting + (now() - asked_at) * RATE_HZ + 1 >= self._fifo_frames:
            self._lost += self._empty_fifo()
            return NOTHING
        spacing_s, samples = frames.spacing_s(waiting, asked_at, answered_at), []
        for frame in _FRAME.iter_unpack(data):
            frames.last_at += spacing_s
            samples.append(_sample(frames.last_at, frame))
        lost, self._lost = self._lost, 0
        return Batch(samples, lost) if self._monitor.passes(frame, asked_at) else NOTHING

    def _empty_fifo(self) -> int:
        """Returns how many frames have gone unread."""
        for command in (0, _FIFO_RESET, _FIFO_ON):  # The reset works only while the FIFO is off.
            self._write(USER_CTRL, command)
        now, last_at = self._clock.now(), self._frames.last_at
        self._frames.restart(now)
        self.due_at, self._streaming = now + _POLL_S, True
        return round((self._frames.last_at - last_at) / self._frames.period_s)

    def _identify(self) -> int:
        place = self.place
        for address in self._config.addresses(place):
            try:
                (identity,) = self._bus.read(address, WHO_AM_I, 1)
            except OSError:
                continue
            if identity not in CHIPS:
                raise HardwareError(
                    f"The chip at {address:#04x} is no MPU6050: its WHO_AM_I is {identity:#04x}.",
                    "Fit an MPU6050, or set imu.address to where it is.",
                )
            self._address = address
            return identity
        raise self._absent(place)

    def _absent(self, place: ImuPlace | None) -> HardwareError:
        config, wanted = self._config, self._config.addresses(place)
        missing = f"No MPU6050 at {' or '.join(f'{at:#04x}' for at in wanted)} on I2C bus {self._bus_number}"
        for other, level in ((0x68, "3.3 V"), (0x69, "ground")):
            if other in wanted or not answers(self._bus, other):
                continue
            if place and other in config.addresses():
                return HardwareError(
                    f"This game needs the {place}'s IMU, and only the other answers. {missing}.",
                    PLUG_IN[place],
                )
            return HardwareError(
                f"{missing}, but something answers at {other:#04x}.",
                f"Set imu.address = {other:#04x}, or tie AD0 to {level}.",
            )
        return HardwareError(
            f"{missing}.", "Check its four wires (3.3 V, ground, SDA, SCL), or set imu.fitted = false."
        )

    def _settings(self) -> bytes:
        return self._bus.read(self._address, SMPLRT_DIV, len(_SETTINGS))

    def _write(self, register: int, value: int) -> None:
        self._bus.write(self._address, bytes([register, value]))


def _sample(time_s: float, frame: RawFrame) -> ImuSample:
    ax, ay, az, gx, gy, gz = frame
    if not (ax or ay or az):  # Even in free fall there is noise.
        raise _asleep()
    g, dps = _G_PER_COUNT, _DPS_PER_COUNT
    return ImuSample(time_s, ax * g, ay * g, az * g, gx * dps, gy * dps, gz * dps)


def _asleep() -> NeedsReset:
    return NeedsReset("The IMU has stopped measuring, or reads zeros.", _POWER_REMEDY)
