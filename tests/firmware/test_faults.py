"""The scale's faults look the same to the rig through an HX711 as through a NAU7802."""

from types import SimpleNamespace

import pytest

from towerkeeper_hw.clock import VirtualClock
from towerkeeper_hw.config import Display, Imu, RigConfig, ScaleSection
from towerkeeper_hw.mock.rig import MockRig
from towerkeeper_hw.rig import Rig
from towerkeeper_hw.world import Sensed

STILL = SimpleNamespace(sense=lambda time_s: Sensed(grams=100))


def story(chip, fault):
    """Whether the scale is ok, and whether there is a remedy: before the fault, in it, and after repair."""
    config = RigConfig(scale=ScaleSection(chip=chip), imu=Imu(fitted=False), display=Display(fitted=False))
    clock = VirtualClock()
    chips = MockRig(config, STILL, clock, seed=3)
    seen = []
    with Rig(config, chips.ports) as rig:
        for change, seconds in [(chips.repair, 2), (lambda: chips.inject(fault), 3), (chips.repair, 6)]:
            change()
            until = clock.now() + seconds
            while clock.now() < until:
                clock.sleep(rig.poll() - clock.now())
                rig.take()
            seen.append((rig.health().scale.ok, bool(rig.health().scale.remedy)))
    return seen


# The firmware only passes readings on, so these are the faults that it could hide: silence, and full scale.
@pytest.mark.parametrize("fault", ["scale-missing", "scale-overload", "scale-slow"])
def test_a_scale_fault_is_noticed_and_mended_as_on_a_nau7802(firmware, monkeypatch, fault):
    monkeypatch.setattr("towerkeeper_hw.mock.rig.MockPico", firmware)
    before, (_, has_remedy), after = seen = story("hx711", fault)

    assert before == after == (True, False)
    assert has_remedy
    assert seen == story("nau7802", fault)
