"""The real drivers on the mock chips, on a virtual clock."""

from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import PicoSection, RigConfig, ScaleSection
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.samples import ImuSample, LoadSample
from towerkeeper_hw.world import Sensed

NAU7802 = RigConfig()
HX711 = RigConfig(scale=ScaleSection(chip="hx711"), pico=PicoSection(strip_leds=4))


class Script:
    """A world that is a function of time, and that holds the mock to its promise of order."""

    def __init__(self, sensed=lambda time_s: Sensed(grams=150)):
        self.sensed = sensed
        self.time_s = 0.0

    def sense(self, time_s):
        assert time_s >= self.time_s
        self.time_s = time_s
        return self.sensed(time_s)


class Bench:
    def __init__(self, config=NAU7802, *, seed=0, world=None, faults=(), wired=None):
        """`wired` is how the rig really is, where that differs from `config`."""
        self.clock = VirtualClock()
        self.world = world or Script()
        self.mock = MockRig(wired or config, self.world, self.clock, seed)
        for fault in faults:
            self.mock.inject(fault)
        self.rig = Rig(config, self.mock.ports)
        self.batches = []

    def run(self, seconds):
        """Returns the IMU's samples and the scale's."""
        batches = self.rig.collect(seconds)
        self.batches += batches
        samples = [sample for batch in batches for sample in batch.samples]
        return tuple([s for s in samples if isinstance(s, kind)] for kind in (ImuSample, LoadSample))

    def reported_lost(self, kind):
        return sum(batch.lost for batch in self.batches if isinstance(batch.samples[0], kind))

    @property
    def health(self):
        return self.rig.health()
