import math
from random import Random

import pytest

from tests.hw.bench import HX711, NAU7802, Bench
from towerkeeper_hw.drift import DriftWatch
from towerkeeper_hw.samples import LoadSample


def rates(grams, seconds, *, hz=80, noise_grams=0.08):
    """What is said of the drift at the end of each second."""
    drift, rng, said = DriftWatch(), Random(0), []
    for index in range(seconds * hz):
        drift.add(LoadSample(index / hz, 1000 * rng.gauss(grams(index / hz), noise_grams)))
        if index % hz == hz - 1:
            said.append(drift.grams_per_s)
    return said


@pytest.mark.parametrize("config", [NAU7802, HX711], ids=["nau7802", "hx711"])
@pytest.mark.parametrize("seed", range(2))
def test_a_drifting_scale_works_and_is_named_with_its_rate_until_it_stands(config, seed):
    bench = Bench(config, seed=seed)
    bench.rig.use_gain(bench.mock.counts_per_gram)
    bench.run(2)
    bench.mock.inject("scale-drifting")
    bench.run(7)
    drifting = bench.health.scale
    bench.mock.repair()
    bench.run(11)

    assert (drifting.ok, drifting.faulty, drifting.lost) == (True, True, 0)
    assert "drifting by about 0.2 g a second" in drifting.detail
    assert bench.health.scale.detail == ""


@pytest.mark.parametrize(("size", "period_s"), [(1, 20), (1, 40), (0.5, 20)])
def test_slow_waves_are_one_drift_and_not_many(size, period_s):
    assert all(rates(lambda at: size * math.sin(math.tau * at / period_s), 120)[15:])


def test_a_drift_is_not_forgotten_while_pieces_go_on():
    assert all(rates(lambda at: -0.2 * at + 2 * (max(at - 10, 0) // 3), 60)[7:])


@pytest.mark.parametrize(
    "grams",
    [
        lambda at: 2 * (at // 2),
        lambda at: 3.6 * (at // 1),
        lambda at: 15 * min(max(at - 10, 0), 12),
        lambda at: 4 * at / 600,
    ],
    ids=["pawns", "a-die-a-second", "a-pour", "warming-up"],
)
def test_play_is_no_drift(grams):
    assert not any(rates(grams, 60))


@pytest.mark.parametrize("hz", [5, 11])
def test_a_noisy_cell_that_is_seldom_read_is_not_called_drifting(hz):
    assert not any(rates(lambda at: 0, 3600, hz=hz, noise_grams=0.6))
