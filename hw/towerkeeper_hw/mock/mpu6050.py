"""An MPU6050's registers and FIFO. The numbers are spelt out again, so that a slip in the driver's shows."""

import math
import struct
from random import Random

from towerkeeper_hw.clock import Clock
from towerkeeper_hw.world import Sensed

_SELF_TEST, _SMPLRT_DIV, _CONFIG, _GYRO_CONFIG, _ACCEL_CONFIG = 0x0D, 0x19, 0x1A, 0x1B, 0x1C
_FIFO_EN, _ACCEL_OUT, _GYRO_OUT, _SIGNAL_PATH_RESET = 0x23, 0x3B, 0x43, 0x68
_USER_CTRL, _PWR_MGMT_1, _FIFO_COUNT, _FIFO_R_W, _WHO_AM_I = 0x6A, 0x6B, 0x72, 0x74, 0x75
_DEVICE_RESET, _SLEEP, _FIFO_ON, _FIFO_RESET = 0x80, 0x40, 0x40, 0x04
_NOT_STORED = (_WHO_AM_I, _SIGNAL_PATH_RESET)
# Each bit of FIFO_EN, with the bytes of a frame that it lets in.
_FIFO_PARTS = ((0x08, slice(0, 6)), (0x40, slice(6, 8)), (0x20, slice(8, 10)), (0x10, slice(10, 12)))
_COUNTS_PER_DPS = (131.0, 65.5, 32.8, 16.4)
_RESET_S = 0.03
_FRAME = struct.Struct(">6h")
_NOISE_BITS = 12
_LOCK_UPS = ("imu-frozen", "imu-jammed")


class MockMpu6050:
    missing_with: tuple[str, ...] = ("imu-missing",)

    def __init__(self, clock: Clock, rng: Random, faults: set[str]) -> None:
        self._clock, self._rng, self._faults = clock, rng, faults
        self._mounting = _any_rotation(rng)
        self._gain = [rng.uniform(0.985, 1.02) for _ in range(6)]
        self._bias = [rng.uniform(-limit, limit) for limit in (0.03, 0.03, 0.03, 4.5, 4.5, 4.5)]
        self._noise_g, self._noise_dps = rng.uniform(0.003, 0.007), rng.uniform(0.05, 0.11)
        self._clock_error = rng.uniform(0.98, 1.02)
        self._trims = [rng.randint(8, 24) for _ in range(6)]
        self.substitute_id = rng.choice((0x70, 0x72, 0x98))
        # Drawing six normal numbers a frame would be most of the mock's cost.
        self._normal = [rng.gauss() for _ in range(2**_NOISE_BITS + 6)]
        self._substitute = self._offset = False
        self.offset_g = 0.16
        """What `imu-offset` adds."""
        self._lock_up: str | None = None
        self._last_byte = b"\0"
        self._resetting_until = -math.inf
        self._reset()
        self.next_at = clock.now() + rng.random() * self._period_s

    @property
    def streams(self) -> bool:
        return bool(self._registers[_USER_CTRL] & _FIFO_ON)

    def skip_to(self, time_s: float) -> None:
        """Leaves out conversions that nobody will read."""
        self.next_at += max((time_s - self.next_at) // self._period_s, 0) * self._period_s

    def convert(self, sensed: Sensed) -> None:
        self.next_at += self._period_s
        if self._faults or self._substitute or self._offset:
            self._apply_faults()
            sensed = Sensed() if "imu-misplaced" in self._faults else sensed
        if self._registers[_PWR_MGMT_1] & _SLEEP:
            return
        frame = self._measure(sensed)
        self._frame = frame = self._locked_up(frame) if self._lock_up else frame
        if self._registers[_USER_CTRL] & _FIFO_ON:
            enabled = self._registers[_FIFO_EN]
            if enabled != 0x78:
                frame = b"".join(frame[part] for bit, part in _FIFO_PARTS if enabled & bit)
            self._fifo += frame
            del self._fifo[: -self._fifo_bytes]  # An overflow drops the oldest bytes.

    def write(self, data: bytes) -> None:
        self._apply_faults()
        for register, value in enumerate(data[1:], start=data[0]):
            if register == _PWR_MGMT_1 and value & _DEVICE_RESET:
                self._reset()
                self._resetting_until = self._clock.now() + _RESET_S
            elif register == _USER_CTRL:
                if value & _FIFO_RESET and not value & _FIFO_ON:
                    self._fifo.clear()
                self._registers[register] = value & ~_FIFO_RESET
            elif register not in _NOT_STORED and self._clock.now() > self._resetting_until:
                self._registers[register] = value
        self._apply_settings()

    def read(self, register: int, length: int) -> bytes:
        if register == _FIFO_R_W:
            return self._pop(length)
        if register == _FIFO_COUNT and length == 2:
            return len(self._fifo).to_bytes(2)
        self._apply_faults()
        registers = self._registers.copy()
        registers[_ACCEL_OUT : _ACCEL_OUT + 6] = self._frame[:6]
        registers[_GYRO_OUT : _GYRO_OUT + 6] = self._frame[6:]
        registers[_FIFO_COUNT : _FIFO_COUNT + 2] = len(self._fifo).to_bytes(2)
        if self._clock.now() < self._resetting_until:
            registers[_PWR_MGMT_1] |= _DEVICE_RESET
        return bytes(registers[register : register + length])

    def _pop(self, length: int) -> bytes:
        data = bytes(self._fifo[:length])
        del self._fifo[:length]
        self._last_byte = data[-1:] or self._last_byte
        return data.ljust(length, self._last_byte)

    def _locked_up(self, frame: bytes) -> bytes:
        if self._lock_up == "imu-frozen":
            return self._frame if any(self._frame) else frame
        at = self._trims[0] % 6 * 2
        return frame[:at] + (b"\x7f\xff" if self._trims[1] % 2 else b"\x80\x00") + frame[at + 2 :]

    def _apply_faults(self) -> None:
        # A chip that has locked up stays so after the repair, until it is reset.
        self._lock_up = next((fault for fault in _LOCK_UPS if fault in self._faults), self._lock_up)
        if self._offset != ("imu-offset" in self._faults):
            self._offset = not self._offset
            self._apply_settings()
        if self._substitute != ("imu-substitute" in self._faults):
            self._substitute = not self._substitute
            self._reset()
        if "imu-reset" in self._faults and self._registers[_USER_CTRL] & _FIFO_ON:
            self._faults.discard("imu-reset")
            self._reset()

    def _reset(self) -> None:
        self._registers = registers = bytearray(128)
        registers[_PWR_MGMT_1] = _SLEEP
        registers[_WHO_AM_I] = self.substitute_id if self._substitute else 0x68
        accel, gyro = self._trims[:3], self._trims[3:]
        for axis in range(3):
            registers[_SELF_TEST + axis] = accel[axis] >> 2 << 5 | gyro[axis]
            registers[_SELF_TEST + 3] |= (accel[axis] & 3) << 4 - 2 * axis
        self._fifo_bytes = 512 if self._substitute else 1024
        self._fifo, self._frame = bytearray(), bytes(12)
        self._lock_up = None
        self._apply_settings()

    def _apply_settings(self) -> None:
        """Folds mounting, gain, range, bias and self-test into one row of factors for each axis."""
        registers = self._registers
        base_hz = 8000 if registers[_CONFIG] & 7 in (0, 7) else 1000
        # Asleep it measures nothing, but the table's time must still pass.
        rate_hz = 200 if registers[_PWR_MGMT_1] & _SLEEP else base_hz / (1 + registers[_SMPLRT_DIV])
        self._period_s = self._clock_error / rate_hz
        self._rows, offsets = [], self._offsets()
        for axis in range(6):
            config = registers[_ACCEL_CONFIG if axis < 3 else _GYRO_CONFIG]
            full_range = config >> 3 & 3
            counts = 16384 >> full_range if axis < 3 else _COUNTS_PER_DPS[full_range]
            push = self._self_test_push(axis) if config & 0x80 >> axis % 3 else 0.0
            noise = self._noise_g if axis < 3 else self._noise_dps
            x, y, z = (counts * self._gain[axis] * share for share in self._mounting[axis % 3])
            self._rows.append((x, y, z, counts * (self._bias[axis] + offsets[axis] + push), counts * noise))

    def _offsets(self) -> list[float]:
        """On the most upright axis, where owners notice it, and adding to the chip's own error."""
        up = [row[2] for row in self._mounting]
        axis = max(range(3), key=lambda each: abs(up[each]))
        error_g = math.hypot(*(up[each] * self._gain[each] + self._bias[each] for each in range(3))) - 1
        offsets = [0.0] * 6
        offsets[axis] = math.copysign(self.offset_g, up[axis] * error_g) if self._offset else 0.0
        return offsets

    def _self_test_push(self, axis: int) -> float:
        """In g or degrees a second, by the register map's formulas for the factory trim."""
        step = self._trims[axis] - 1
        if axis < 3:
            return 0.34 * math.pow(0.92 / 0.34, step / 30) * self._gain[axis]
        return (-25 if axis == 4 else 25) * 1.046**step * self._gain[axis]

    def _measure(self, sensed: Sensed) -> bytes:
        _, ax, ay, az, gx, gy, gz = sensed
        start = self._rng.getrandbits(_NOISE_BITS)
        n0, n1, n2, n3, n4, n5 = self._normal[start : start + 6]
        a, b, c, d, e, f = self._rows
        counts = (
            round(a[0] * ax + a[1] * ay + a[2] * az + a[3] + a[4] * n0),
            round(b[0] * ax + b[1] * ay + b[2] * az + b[3] + b[4] * n1),
            round(c[0] * ax + c[1] * ay + c[2] * az + c[3] + c[4] * n2),
            round(d[0] * gx + d[1] * gy + d[2] * gz + d[3] + d[4] * n3),
            round(e[0] * gx + e[1] * gy + e[2] * gz + e[3] + e[4] * n4),
            round(f[0] * gx + f[1] * gy + f[2] * gz + f[3] + f[4] * n5),
        )
        try:
            return _FRAME.pack(*counts)
        except struct.error:
            return _FRAME.pack(*(min(max(count, -32768), 32767) for count in counts))


def _any_rotation(rng: Random) -> tuple[tuple[float, float, float], ...]:
    """Uniform over all rotations, since four normal numbers point any way alike."""
    quaternion = [rng.gauss() for _ in range(4)]
    w, x, y, z = (part / math.hypot(*quaternion) for part in quaternion)
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
