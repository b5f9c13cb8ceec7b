import re
from pathlib import Path

import pytest

from towerkeeper.config import Config, load_config
from towerkeeper.games import find_game, installed_games
from towerkeeper.service.tuning import Tuning
from towerkeeper.store.calibration import Calibration

MANUAL = re.search(r"```toml\n(.*?)```", (Path(__file__).parents[1] / "docs/config.md").read_text(), re.S)[1]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "rig.toml").write_bytes(text.encode(encoding))
        return path

    return save


def test_the_manual_shows_the_defaults(saved):
    assert load_config(saved(MANUAL)) == Config()


def test_the_manual_shows_the_guessed_weights(saved):
    config = load_config(saved(re.sub(r"^# (?=\[|\S+ = )", "", MANUAL, flags=re.M)))

    assert config.weights == {name: game.grams for name, game in installed_games().items()}


@pytest.mark.parametrize(
    ("newline", "encoding"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8")]
)
def test_it_may_be_saved_by_any_editor(saved, newline, encoding):
    path = saved(newline.join(["[table]", 'name = "Küche"', ""]), encoding)

    assert load_config(path).table.name == "Küche"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[imu]\nadress = 0x69", "unknown key imu.adress. Did you mean imu.address?"),
        ("[pins.rings]\nbleu = 23", "Did you mean pins.rings.blue?"),
        ("[zzz]", "unknown key zzz. The keys here are"),
        ("[pins]\nroll = 18", "GPIO 18 is used twice, by pins.roll and by pins.buzzer"),
        ("[pins]\nundo = 3", "by the I2C bus (SCL) and by pins.undo"),
        ("[imu]\naddress = 0x70", "address 0x70 is used twice, by imu.address and by display.address"),
        ("[imu]\naddress = 0x2a", "address 0x2a is used twice, by the NAU7802 and by imu.address"),
        ("[display]\naddress = 0x2a", "by the NAU7802 and by display.address"),
        ("[pins]\nroll = 40", "pins.roll: Expected `int` <= 27"),
        ('[web]\nport = "80"', "web.port: Expected `int`, got `str`"),
        ("[thresholds]\nsettle_s = nan", "thresholds.settle_s"),
        ("[scale]\nchip = hx711", "line 2"),
        ('[scale]\nchip = "hx710"', "scale.chip is one of 'nau7802', 'hx711', not 'hx710'"),
        ('[web]\nhost = ""', "web.host"),
        (f"[table]\nhidden_games = {list(installed_games())}", "table.hidden_games hides every game"),
        ("[boxes.tipsy-tower]\npawn = 22", "Did you mean boxes.tipsy-tower.pawns?"),
        ("[boxes.tipsy-tower]\nball = false", "The keys here are pawns."),
        ("[boxes.teeter-tower]\ndice = 43", "boxes.teeter-tower.dice: Expected `int` <= 42"),
        ("[boxes.tower-of-power]\ncups = 3", "no option that counts its pieces"),
        ("[boxes]\npawns = 22", "boxes"),
        ('[speech]\nvoice = "--stdout"', "speech.voice"),
        ("[weights.tipsy-tower]\npwan = 2", "weights.tipsy-tower.pwan"),
        ("[weights.tipsy-tower]\npawn = -2", "weights.tipsy-tower.pawn"),
    ],
)
def test_a_mistake_gets_one_message_that_names_the_place(towerkeeper, saved, text, said):
    ran = towerkeeper("run", "--mock", "--port", 0, "--config", saved(text))

    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "rig.toml" in ran.err
    assert said in ran.err


def test_a_broken_line_is_not_quoted_if_it_holds_the_password(towerkeeper, saved):
    ran = towerkeeper("run", "--mock", "--config", saved("[mqtt]\npassword = sesame\n"))

    assert ("line 2" in ran.err, "sesame" in ran.err) == (True, False)


def test_weights_for_a_game_that_is_not_installed_are_only_warned_of(saved, caplog):
    config = load_config(saved("[weights.tipsy]\npawn = 3\n[weights.teeter-tower]\ndie = 4"))

    [warning] = caplog.messages
    assert "rig.toml: weights: there is no game 'tipsy'. The games are tipsy-tower," in warning
    assert Tuning(config, Calibration()).grams(find_game("teeter-tower"))["die"] == 4


def test_a_part_that_is_not_on_the_bus_leaves_its_address_free(saved):
    text = '[scale]\nchip = "hx711"\n[imu]\naddress = 0x2a\n[display]\nfitted = false\naddress = 0x2a'

    assert load_config(saved(text)).imu.address == 0x2A


def test_the_config_overrides_the_calibration_which_overrides_the_guesses():
    calibration = Calibration(grams={"teeter-tower": {"die": 4.0, "tile": 11.0}}, tip_degrees=11)
    tuning = Tuning(Config(weights={"teeter-tower": {"die": 2.5}}), calibration)
    game = find_game("teeter-tower")

    assert tuning.grams(game) == {"die": 2.5, "tile": 11.0, "capstone-tile": 9.0, "capstone-die": 3.6}
    assert (tuning.settings(game).piece_grams, tuning.settings(game).tip_degrees) == (2.5, 11)
