"""The NAU7802 bridge converter. It keeps one result, so it is polled in step with its conversions."""

from contextlib import suppress

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.config import NAU7802_ADDRESS, RigConfig
from towerkeeper_hw.drivers.source import NOTHING, UNHURRIED_S, Source, Waits
from towerkeeper_hw.drivers.timing import PollSchedule
from towerkeeper_hw.errors import HardwareError
from towerkeeper_hw.i2c import check_sda
from towerkeeper_hw.ports import Bus, answers
from towerkeeper_hw.samples import FULL_SCALE, Batch, LoadSample

ADDRESS = NAU7802_ADDRESS

PU_CTRL = 0x00
CTRL1 = 0x01
CTRL2 = 0x02
ADCO = 0x12
ADC = 0x15
POWER = 0x1C

# PU_CTRL
_RESET = 0x01
_DIGITAL_ON = 0x02
_ANALOGUE_ON = 0x04
_POWERED = 0x08
_CYCLE_START = 0x10
_READY = 0x20
_LDO_ON = 0x80
_RUNNING = _DIGITAL_ON | _ANALOGUE_ON | _LDO_ON
# CTRL2
_CALIBRATING = 0x04
_CALIBRATION_FAILED = 0x08
_RATES = {10: 0x00, 20: 0x10, 40: 0x20, 80: 0x30}

_LDO_3V0_GAIN_128 = 0b101 << 3 | 0b111
_CHOPPER_OFF = 0x30
_PGA_CAPACITOR = 0x80

_LDO_RAMP_S = 0.25
_SETTLING_CONVERSIONS = 6
_CALIBRATION_POLL_S = 0.02
_CALIBRATION_POLLS = 100
# Five conversions at the slowest rate.
_STUCK_S = 0.5
# A step of this many times the usual one is four standard deviations of noise, and is never kept back.
_JUMP_STEPS = 5
_STEP_WEIGHT = 1 / 32
_POWER_REMEDY = "Check the scale board's power and the cell's four wires, then switch the rig off and on."


class Nau7802(Source):
    def __init__(self, config: RigConfig, bus: Bus, clock: Clock) -> None:
        self._bus, self._clock = bus, clock
        self._rate_hz, self._bus_number = config.scale.rate_hz, config.i2c.bus
        self._schedule = PollSchedule(self._rate_hz)
        self._power = _PGA_CAPACITOR if config.scale.pga_capacitor else 0
        self._needs_reset = False
        self._counts = 0
        self._changed_at = self._read_at = self._handed_at = self._usual_step = 0.0
        self._held: list[LoadSample] = []
        self._lost = 0
        self._holding = False

    @property
    def due_at(self) -> float:
        return self._schedule.due_at

    def connect(self) -> Waits:
        check_sda(self._bus)
        # Its revision is not checked, since some boards give none until they are powered up.
        if not answers(self._bus, ADDRESS):
            raise HardwareError(
                f"No NAU7802 at {ADDRESS:#04x} on I2C bus {self._bus_number}.",
                "Check its four wires (3.3 V, ground, SDA, SCL), or set scale.fitted = false.",
            )
        # The zero moves with each power-up, so a chip that still runs as we left it is left alone.
        if self._needs_reset or not self._is_set_up():
            self._needs_reset = True
            yield from self._power_up()
            yield from self._calibrate()
            self._needs_reset = False
        self._bus.read(ADDRESS, ADCO, 3)  # Of unknown age.
        self._changed_at = self._clock.now()
        self._schedule.restart(self._changed_at)

    def read(self) -> Batch:
        asked_at = self._clock.now()
        status = self._bus.read(ADDRESS, PU_CTRL, 1)[0]
        if status & _RUNNING != _RUNNING:
            raise HardwareError("The NAU7802 has lost its settings.", _POWER_REMEDY)
        if not status & _READY:
            self._schedule.too_early(asked_at)
            self._check_stuck(asked_at, "it never has a reading ready")
            return NOTHING
        counts = int.from_bytes(self._bus.read(ADDRESS, ADCO, 3), signed=True)
        at, lost = self._schedule.ready(self._clock.now())
        if (step := abs(counts - self._counts)) or abs(counts) >= FULL_SCALE:  # A reset cures no overload.
            self._counts, self._changed_at = counts, at
        else:
            self._check_stuck(at, "it gives one value for ever")
        self._held.append(LoadSample(at, counts))
        self._lost += lost
        jumped = step > _JUMP_STEPS * self._usual_step
        self._usual_step += (min(step, 2 * self._usual_step + 1) - self._usual_step) * _STEP_WEIGHT
        next_at, self._read_at = 2 * at - self._read_at, at
        if self._holding and self.unhurried and not jumped and next_at - self._handed_at < UNHURRIED_S:
            return NOTHING
        batch = Batch(self._held, self._lost)
        self._held, self._lost, self._handed_at = [], 0, at
        self._holding = self.unhurried  # From a batch on, as the IMU does, so that the two stay in step.
        return batch

    def close(self) -> None:
        self._held, self._lost = [], self._lost + len(self._held)

    def _check_stuck(self, now: float, symptom: str) -> None:
        if now - self._changed_at > _STUCK_S:
            self._needs_reset = True
            raise HardwareError(f"The scale is stuck: {symptom}.", _POWER_REMEDY)

    def _is_set_up(self) -> bool:
        return (
            self._get(PU_CTRL) & _RUNNING == _RUNNING
            and self._get(CTRL1) == _LDO_3V0_GAIN_128
            and self._get(CTRL2) == _RATES[self._rate_hz]
            and self._get(POWER) == self._power
        )

    def _power_up(self) -> Waits:
        self._set(PU_CTRL, _RESET)
        yield 0.01
        self._set(PU_CTRL, _DIGITAL_ON)
        yield 0.001
        if not self._get(PU_CTRL) & _POWERED:
            raise HardwareError("The NAU7802 does not power up.", _POWER_REMEDY)
        self._set(CTRL1, _LDO_3V0_GAIN_128)
        self._set(CTRL2, _RATES[self._rate_hz])
        self._set(ADC, _CHOPPER_OFF)
        self._set(POWER, self._power)
        self._set(PU_CTRL, _RUNNING | _CYCLE_START)
        yield _LDO_RAMP_S + _SETTLING_CONVERSIONS / self._rate_hz

    def _calibrate(self) -> Waits:
        """The internal offset calibration, which shorts the inputs and so ignores what is on the plate."""
        self._set(CTRL2, _RATES[self._rate_hz] | _CALIBRATING)
        status = _CALIBRATING
        for _ in range(_CALIBRATION_POLLS):
            yield _CALIBRATION_POLL_S
            with suppress(OSError):  # On a poor bus, starting over at each error might never end.
                status = self._get(CTRL2)
            if not status & _CALIBRATING:
                break
        if status & (_CALIBRATING | _CALIBRATION_FAILED):
            raise HardwareError("The NAU7802 fails its own calibration.", _POWER_REMEDY)

    def _get(self, register: int) -> int:
        return self._bus.read(ADDRESS, register, 1)[0]

    def _set(self, register: int, value: int) -> None:
        self._bus.write(ADDRESS, bytes([register, value]))
