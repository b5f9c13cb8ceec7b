import math

import pytest

from tests.hw.bench import Bench
from towerkeeper_hw.config import Display, Imu, RigConfig

TWO = RigConfig(imu=Imu(tower_address=0x69))


def gravity(bench, place):
    bench.rig.use_imu(place)
    bench.run(0.5)
    imu, _ = bench.run(0.1)
    return imu[-1][1:4]


def test_each_place_has_its_own_imu_and_a_change_is_no_fault():
    bench = Bench(TWO)
    bench.run(1)

    plate, tower, plate_again = (gravity(bench, place) for place in ("plate", "tower", "plate"))

    assert math.dist(plate, plate_again) < 0.05 < 0.2 < math.dist(plate, tower)  # Mounted differently.
    assert (bench.health.imu.detail, bench.health.imu.dropouts) == ("", 0)


@pytest.mark.parametrize(("plugged", "there", "wanted"), [(0x68, "plate", "tower"), (0x69, "tower", "plate")])
def test_an_unplugged_imu_is_missed_only_by_a_game_that_needs_it(plugged, there, wanted):
    bench = Bench(TWO, wired=RigConfig(imu=Imu(address=plugged)))
    seen = []
    for place in (None, wanted, there):
        bench.rig.use_imu(place)
        bench.run(1)
        seen.append(bench.health.imu)

    assert [health.ok for health in seen] == [True, False, True]
    assert f"needs the {wanted}'s IMU" in seen[1].detail
    assert wanted in seen[1].remedy


def test_one_imu_serves_every_place():
    bench = Bench()
    bench.run(1)

    assert math.dist(gravity(bench, "plate"), gravity(bench, "tower")) < 0.05
    assert bench.health.imu.lost == 0


@pytest.mark.parametrize(("address", "owner"), [(0x68, "imu.address"), (0x70, "display.address")])
def test_the_second_imu_needs_an_address_of_its_own(address, owner):
    with pytest.raises(ValueError, match=f"used twice.*{owner}"):
        RigConfig(imu=Imu(tower_address=address), display=Display())
