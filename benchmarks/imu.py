"""What a sample of the IMU costs, beside a loop over Adafruit's `acceleration` and `gyro`."""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from adafruit_mpu6050 import MPU6050

from benchmarks.canned import CannedBus
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import RigConfig
from towerkeeper_hw.connection import Connection
from towerkeeper_hw.drivers.adafruit import BusAdapter
from towerkeeper_hw.drivers.mpu6050 import RATE_HZ, Mpu6050
from towerkeeper_hw.feed import Feed

SAMPLES = 20_000
ROUNDS = 7
CPU_SHARE, TRANSACTION_SHARE = 1 / 3, 1 / 5


class Cost(NamedTuple):
    cpu_us: float
    transactions: float


class Reader:
    """`read` waits for its turn on a virtual clock, and returns how many samples it got."""

    def __init__(self, set_up: Callable[[CannedBus, VirtualClock], Callable[[], int]]) -> None:
        clock = VirtualClock()
        self._bus = CannedBus(clock)
        self._read = set_up(self._bus, clock)

    def cost(self) -> Cost:
        read, samples = self._read, 0
        transactions, began = self._bus.transactions, time.process_time()
        while samples < SAMPLES:
            samples += read()
        cpu_s = time.process_time() - began
        return Cost(1e6 * cpu_s / samples, (self._bus.transactions - transactions) / samples)


def adafruit(bus: CannedBus, clock: VirtualClock) -> Callable[[], int]:
    chip = MPU6050(BusAdapter(bus))

    def read() -> int:
        clock.sleep(1 / RATE_HZ)
        return len([chip.acceleration + chip.gyro])

    return read


def towerkeeper(bus: CannedBus, clock: VirtualClock) -> Callable[[], int]:
    """The driver with its supervision and its accounts, read once a conversion of the scale as in play."""
    config = RigConfig()
    feed = Feed("IMU", Connection("IMU", Mpu6050(config, bus, clock), clock), RATE_HZ, "")
    pass_s = 1 / config.scale.rate_hz
    while not feed.step().samples:
        clock.sleep(feed.connection.due_at - clock.now())

    def read() -> int:
        clock.sleep(pass_s)
        return len(feed.step().samples)

    return read


def main() -> int:
    readers = Reader(adafruit), Reader(towerkeeper)
    # Taking turns, and the best of each, keeps other programs' work out of the ratio.
    rounds = [[reader.cost() for reader in readers] for _ in range(ROUNDS)]
    baseline, ours = (min(costs) for costs in zip(*rounds, strict=True))
    print(f"{'Per IMU sample':<18}{'Adafruit':>10}{'Towerkeeper':>13}{'Share':>8}{'Target':>8}")
    missed = False
    for name, theirs, mine, target in (
        ("CPU, µs", baseline.cpu_us, ours.cpu_us, CPU_SHARE),
        ("Bus transactions", baseline.transactions, ours.transactions, TRANSACTION_SHARE),
    ):
        miss = mine / theirs > target
        missed |= miss
        print(f"{name:<18}{theirs:>10.2f}{mine:>13.2f}{mine / theirs:>8.0%}{target:>8.0%}{'  MISSED' * miss}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
