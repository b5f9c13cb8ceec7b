import pytest

from tests.hw.bench import HX711, NAU7802, Bench
from towerkeeper_hw.config import RigConfig, ScaleSection


def test_a_chip_that_gives_no_revision_until_it_is_powered_up_works():
    bench = Bench(faults=["scale-cold"])
    assert bench.mock.bus.read(0x2A, 0x1F, 1) == b"\0"

    bench.run(2)

    assert (bench.health.scale.ok, bench.health.scale.detail) == (True, "")


@pytest.mark.parametrize(("fitted", "register"), [(False, b"\0"), (True, b"\x80")])
def test_the_pga_capacitor_is_used_only_if_the_board_has_one(fitted, register):
    bench = Bench(RigConfig(scale=ScaleSection(pga_capacitor=fitted)))
    bench.run(2)

    assert bench.mock.bus.read(0x2A, 0x1C, 1) == register


@pytest.mark.parametrize(("config", "remedy"), [(NAU7802, "keep the Pi busy"), (HX711, "RATE pin")])
def test_a_slow_scale_gets_its_own_chips_remedy(config, remedy):
    bench = Bench(config, faults=["scale-slow"])
    bench.run(3)

    assert remedy in bench.health.scale.remedy
