"""Whole games, with every gram coming through the shipped firmware under MicroPython."""

import pytest

from towerkeeper.config import Config
from towerkeeper.mock.autoplay import autoplay, opening
from towerkeeper.mock.evening import Evening
from towerkeeper_hw.config import PicoSection, ScaleSection

CONFIG = Config(scale=ScaleSection(chip="hx711"), pico=PicoSection(strip_leds=30))


@pytest.fixture
def evening(firmware, monkeypatch, tmp_path):
    monkeypatch.setattr("towerkeeper_hw.mock.rig.MockPico", firmware)
    with Evening(tmp_path, CONFIG, seed=1) as evening:
        [port] = evening.stage.chips.ports.list_serial()
        assert port.device.startswith("/dev/pts/")
        yield evening


@pytest.mark.parametrize("game", ["tipsy-tower", "teeter-tower", "tower-of-power"])
def test_the_firmware_referees_a_whole_game(evening, game):
    tally = autoplay(evening, opening(game, players=2, seed=1, options={}))

    assert evening.view.state.over
    assert tally.calls > 5
    assert tally.misses == []
    health = evening.service.rig.health()
    assert (health.scale.ok, health.scale.lost, health.pico.dropouts) == (True, 0, 0)


def test_a_game_goes_on_after_the_pico_is_unplugged_and_its_strip_lights_again(evening):
    evening.start("tipsy-tower", "Red", "Blue", seed=1)
    evening.wait(3)
    evening.stage.do({"do": "press", "button": "roll"})
    evening.wait(3)
    assert evening.stage.outputs().strip

    evening.stage.do({"do": "fault", "name": "pico-unplugged"})
    evening.wait(2)
    assert not evening.service.rig.health().scale.ok
    evening.stage.do({"do": "repair"})
    evening.wait(3)
    assert evening.stage.outputs().strip
    assert evening.view.question is None

    evening.stage.do({"do": "place", "piece": "pawn"})
    evening.wait(4)
    assert evening.view.state.piles == {"Red": 11, "Blue": 12}
