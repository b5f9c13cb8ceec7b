"""Play, with every gram coming through the shipped firmware under MicroPython."""

import pytest

from towerkeeper.config import Config
from towerkeeper.sim.mock.autoplay import autoplay, opening
from towerkeeper.sim.mock.harness import Harness
from towerkeeper_hw.config import PicoSection, ScaleSection

CONFIG = Config(scale=ScaleSection(chip="hx711"), pico=PicoSection(strip_leds=30))


@pytest.fixture
def harness(firmware, monkeypatch, tmp_path):
    monkeypatch.setattr("towerkeeper_hw.mock.rig.MockPico", firmware)
    with Harness(tmp_path, CONFIG, seed=1) as harness:
        [port] = harness.simulation.chips.ports.list_serial()
        assert port.device.startswith("/dev/pts/")
        yield harness


def test_the_firmware_referees_a_whole_game(harness):
    tally = autoplay(harness, opening("teeter-tower", players=2, seed=1, options={}))

    assert harness.view.state.over
    assert tally.calls > 5
    assert tally.misses == []
    health = harness.service.rig.health()
    assert (health.scale.ok, health.scale.lost, health.pico.dropouts) == (True, 0, 0)


def test_a_game_goes_on_after_the_pico_is_unplugged_and_its_strip_lights_again(harness):
    harness.start("tipsy-tower", "Red", "Blue", seed=1)
    harness.wait(3)
    harness.simulation.do({"do": "press", "button": "roll"})
    harness.wait(3)
    assert harness.simulation.outputs().strip

    harness.simulation.do({"do": "fault", "name": "pico-unplugged"})
    harness.wait(2)
    assert not harness.service.rig.health().scale.ok
    harness.simulation.do({"do": "repair"})
    harness.wait(3)
    assert harness.simulation.outputs().strip
    assert harness.view.question is None

    harness.simulation.do({"do": "place", "piece": "pawn"})
    harness.wait(4)
    assert harness.view.state.piles == {"Red": 11, "Blue": 12}
