"""The host driver and one Pico, with nothing above them."""

from towerkeeper_hw import config
from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.drivers.pico import Pico
from towerkeeper_hw.ports import Ports

STEP_COUNTS = 1001
FIRST_COUNTS = -200 * STEP_COUNTS


class Ramp:
    """A cell whose every reading tells when it was made."""

    def __init__(self, clock):
        self._clock = clock
        self._taken = 0
        self.period_s = 1 / 83
        self.silent = False

    def take(self):
        first, self._taken = self._taken, int(self._clock.now() / self.period_s)
        numbers = () if self.silent else range(first + 1, self._taken + 1)
        return [(number * self.period_s, FIRST_COUNTS + number * STEP_COUNTS) for number in numbers]


def numbers(samples):
    return [(sample.counts - FIRST_COUNTS) / STEP_COUNTS for sample in samples]


def missing(samples):
    found = numbers(samples)
    return found[-1] - found[0] + 1 - len(found)


def rig_config(chip="hx711", **pico):
    return config.RigConfig(
        scale=config.ScaleSection(chip=chip), pico=config.PicoSection(**{"strip_leds": 8} | pico)
    )


class Bench:
    def __init__(self, make_board, **settings):
        rig = rig_config(**settings)
        self.clock = VirtualClock()
        self.cell = Ramp(self.clock)
        self.faults = set()
        self.board = make_board(rig, self.clock, lambda: self.cell.take(), self.faults)
        self.driver = Pico(rig, Ports(self.clock, None, None, self.board.list_serial, self.board.open_serial))
        self.lost = 0

    def connect(self):
        self.driver.close()
        for wait_s in self.driver.connect():
            self.clock.sleep(wait_s)
        return self

    def run(self, seconds):
        samples = []
        until = self.clock.now() + seconds
        while self.clock.now() < until:
            self.clock.sleep(self.driver.due_at - self.clock.now())
            batch = self.driver.read()
            assert all(sample.time_s <= self.clock.now() for sample in batch.samples)
            samples += batch.samples
            self.lost += batch.lost
        return samples

    def show(self, *bands):
        self.driver.show(bands)
        self.run(0.1)
        return self.board.strip()

    def worst_time_error_s(self, samples):
        true_times = (number * self.cell.period_s for number in numbers(samples))
        return max(abs(sample.time_s - true) for sample, true in zip(samples, true_times, strict=True))
